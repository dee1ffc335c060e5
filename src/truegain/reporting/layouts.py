"""A summary laid out for people: as text, Markdown or HTML."""

import re
import textwrap
from collections.abc import Sequence
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from tabulate import tabulate

from truegain import __version__
from truegain.core.settings import setting
from truegain.core.summary import SensitivityChart, Summary, Table, Tone
from truegain.reporting.charts import draw
from truegain.reporting.shells import command_lines

WIDTH = 78
# "card" is the HTML that a notebook shows.
_TEMPLATES = {"text": "summary.txt", "markdown": "summary.md", "html": "page.html", "card": "card.html"}
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NEGATIVE = re.compile(r"(?<!\S)-(?=\d+\.\d)")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~#$]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )", re.IGNORECASE)


def lay_out(summary: Summary, form: str) -> str:
    if form not in _TEMPLATES:
        raise ValueError(f"form must be 'text', 'markdown', 'html' or 'json', got {form!r}")
    rendered = _ENVIRONMENT.get_template(_TEMPLATES[form]).render(
        vars(summary),
        opening=summary.action or summary.headline,
        statement=f"{summary.headline}. {summary.statement}" if summary.action else summary.statement,
        blockers=_blockers(summary),
        tone=_tone(summary),
        commands=command_lines(summary.command),
        today=date.today().isoformat(),
        version=__version__,
    )
    return rendered.strip() + ("" if form == "text" else "\n")


def _blockers(summary: Summary) -> list[tuple[str, str, str]]:
    """A heading, a sentence and any way to allow it for each blocker, the standing ones first."""
    blockers = () if summary.gate is None else summary.gate.blockers
    return [
        (f"Allowed ({each.code})", each.message, "")
        if each.allowed
        else (f"Blocker ({each.code})", each.message, setting("allow", each.code))
        for each in sorted(blockers, key=lambda each: each.allowed)
    ]


def _tone(summary: Summary) -> Tone:
    if summary.gate is None:
        return summary.tone
    if summary.gate.accepted or summary.gate.standing:
        return "good" if summary.gate.accepted else "caution"
    return "bad" if summary.tone == "bad" else "neutral"


def _printable(text: object) -> str:
    """Control characters spelled out, so that a cell can neither steer a terminal nor start a line."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def _wrap(text: str, lead: str = "") -> str:
    return textwrap.fill(
        _printable(text),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
        break_long_words=False,
    )


def _aligned(table: Table) -> list[str]:
    rows = [[_printable(cell) for cell in row] for row in (table.columns, *table.rows)]
    return tabulate(rows, tablefmt="plain", disable_numparse=True).splitlines()


def _markdown(text: object) -> str:
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", _printable(text).strip())
    # GitHub finds mentions after it has removed backslashes; a word joiner is invisible and stops them.
    return escaped.replace("@", "@&#8288;")


def _fence(lines: Sequence[str]) -> str:
    return "`" * max([3, *(len(run) + 1 for line in lines for run in re.findall("`+", line))])


_ENVIRONMENT = Environment(
    loader=PackageLoader("truegain.reporting"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters |= {
    "printable": _printable,
    "minus": lambda text: _NEGATIVE.sub("−", text),
    "wrap": _wrap,
    "aligned": _aligned,
    "md": _markdown,
    "fence": _fence,
    "draw": draw,
}
_ENVIRONMENT.tests["sensitivity"] = lambda chart: isinstance(chart, SensitivityChart)
