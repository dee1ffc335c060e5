"""The index that book/_static/search.js reads: every passage of the book, with an anchor of its own.

Sphinx's index knows only which pages hold a word, so it cannot match a phrase or land on a passage.
"""

import json
import re
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from docutils.utils.math import tex2unichar
from sphinx.application import Sphinx

_HEADINGS = ["h1", "h2", "h3", "h4"]
_PASSAGES = [*_HEADINGS, "p", "dt", "tr", "caption", "pre"]
_UNSEARCHED = ".print-only, .toctree-wrapper, form, summary"

_SYMBOLS = {
    command: symbol
    for kind in ("alpha", "bin", "close", "op", "open", "ord", "rel")
    for command, symbol in getattr(tex2unichar, f"math{kind}").items()
} | {"mid": "|", "dots": "…", "sqrt": "√"}
_ONLY_LAYOUT = re.compile(
    r"\\(begin|end|label|tag)\{[^}]*\}"
    r"|\\(math[a-z]+|text[a-z]*|operatorname|left|right|[bB]igg?[lr]?|q?quad|(wide)?(hat|tilde)|bar)(?![a-zA-Z])"
)


def formula_as_text(tex: str) -> str:
    r"""A formula as one would type it: `\varepsilon_{\max}` becomes ε_max."""
    text = _ONLY_LAYOUT.sub("", re.sub(r"^\\[(\[]|\\[)\]]$", "", tex.strip()))
    text = re.sub(r"\\\\|\\[,;:! ]|&", " ", text)
    text = re.sub(r"\\[td]?frac(?:(\d)(\d)|\{([^{}]*)\}\{([^{}]*)\})", _fraction, text)
    text = re.sub(r"\\sqrt\{([^{}]{2,})\}", r"√(\1)", text)
    text = re.sub(r"\\([a-zA-Z]+)", lambda command: _SYMBOLS.get(command[1]) or command[1], text)
    return re.sub(r"\\(.)|[{}]", lambda mark: mark[1] or "", text)


def _fraction(match: re.Match[str]) -> str:
    return "/".join(f"({part})" if re.search(r"[-+]", part) else part for part in match.groups() if part)


def index_page(
    app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Give each passage of the page an id, and store its text for as long as the page is reused."""
    if doctree is None:
        return
    body = BeautifulSoup(context["body"], "html.parser")
    for number, passage in enumerate(found := _passages(body), start=1):
        passage["id"] = passage.get("id") or f"passage-{number}"
    context["body"] = str(body)

    for permalink in body.select(".headerlink, .eqno"):
        permalink.decompose()
    for formula in body.select(".math"):
        formula.string = formula_as_text(formula.get_text())
    passages, heading = [], ""
    for passage in found:
        text = " ".join(passage.get_text().split())
        heading = text if passage.name in _HEADINGS else heading
        passages.append({"id": passage["id"], "kind": _kind(passage), "section": heading, "text": text})
    title = passages[0]["section"] if passages else ""
    entry = {"url": app.builder.get_target_uri(pagename), "title": title, "passages": passages}
    _stored(app, pagename).write_text(json.dumps(entry, ensure_ascii=False), encoding="utf-8")


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    names = [name for name in app.env.collect_relations() if "nosearch" not in app.env.metadata[name]]
    pages = ", ".join(_stored(app, name).read_text(encoding="utf-8") for name in names)
    Path(app.outdir, "passages.js").write_text(f"const BOOK_PAGES = [{pages}];\n", encoding="utf-8")


def _stored(app: Sphinx, pagename: str) -> Path:
    return Path(app.doctreedir, f"{pagename}.passages.json")


def _passages(body: BeautifulSoup) -> list[Tag]:
    """The outermost blocks of text, so that a table's row is one passage."""
    skipped = {id(inner) for box in body.select(_UNSEARCHED) for inner in box.find_all(True)}
    return [
        block
        for block in body.select(", ".join([*_PASSAGES, "div.math"]))
        if id(block) not in skipped and not block.find_parent(_PASSAGES) and block.get_text().strip()
    ]


def _kind(passage: Tag) -> str:
    if passage.name != "pre" and passage.find_parent(class_=["exercise", "solution"]):
        return "exercise"
    if passage.name in _HEADINGS or "admonition-title" in passage.get_attribute_list("class"):
        return "title"
    return {"dt": "title", "pre": "code", "tr": "row", "div": "formula"}.get(passage.name, "prose")
