"""`audit start`: from the models' answers to an audit file."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from truegain.core.checks import check_fraction, check_whole
from truegain.core.gate import checked_codes
from truegain.core.results import json_value
from truegain.core.settings import setting
from truegain.evidence.audit_design import Design
from truegain.evidence.audit_file import already_exists, create_audit_file
from truegain.labelling.reuse import reuse_grades
from truegain.labelling.starting import lay_out
from truegain.reading.items import read_items
from truegain.reporting.audit_words import describe_start
from truegain.workflows import FilePath
from truegain.workflows.audit_status import audit_status
from truegain.workflows.done import Done, allowed_or_refused
from truegain.workflows.saved_audit import SavedAudit

MOST_INSTRUCTIONS = 30_000
_LIKE_A_FILE = re.compile(r".*\.(txt|md)|\S+\.[a-z]{2,4}", re.IGNORECASE)
_QUESTION = ("incumbent", "candidates", "scope", "bar", "best", "alpha", "margin", "tolerance", "blockers")
_LABELLING = ("ask", "choices", "grades", "budget", "seed")


def start_audit(
    sources: Any,
    out: FilePath,
    *,
    scope: str | None = None,
    at_least: float | None = None,
    at_most: float | None = None,
    best: bool = False,
    budget: int | None = None,
    alpha: float = 0.05,
    margin: float = 0.0,
    tolerance: float = 0.0,
    seed: int = 0,
    ask: str | None = None,
    grades: Sequence[object] | None = None,
    instructions: FilePath = "",
    overlap: float = 0.0,
    human_is_random: bool = False,
    reuse: FilePath | Iterable[FilePath] = (),
    allow: str | Iterable[str] = (),
    **reading: Any,
) -> SavedAudit:
    """Make an audit file, as ``truegain audit start`` does. Bad input, or a blocker, leaves no file.

    Args:
        sources: A table, log or dataframe; a list of them, the incumbent's first; or ``{name: source}``.
        out: The file to make. It must not exist.
        scope: ``"population"`` (the default) asks about items like these, and ``"set"`` about these items.
        at_least, at_most: A bar for one model's mean grade, in place of an incumbent.
        best: Ask which of up to 50 models is best on these items.
        budget: The most items to label for each candidate. By default there is no cap.
        alpha: The chance of a false approval.
        margin: A loss that is tolerated, in the units of the grades.
        tolerance: On a set, stop once the models are shown to be this close.
        seed: The seed of the draws.
        ask: Whether labellers ``"grade"`` each answer, pick the ``"better"`` or pick a ``"class"``.
        grades: What labellers may give, from worst to best.
        instructions: What to tell labellers, or a text file that says it.
        overlap: The share of items that a second person grades too. The first grade counts.
        human_is_random: Whether the items with grades in ``human`` were drawn at random.
        reuse: Earlier audit files, whose grades are not asked for again.
        allow: The codes of blockers to go ahead with.
        **reading: How to read the sources, as for `truegain.reading.items.read_items`: ``score``, ``id``,
            ``incumbent``, ``candidate``, ``human``, ``show``, ``by`` and so on.

    Returns:
        The audit, to be labelled and read.

    Examples:
        >>> from pathlib import Path
        >>> for name, every in [("old", 2), ("new", 9)]:
        ...     rows = [f"q{n},What is {n} + {n}?,{2 * n + (n % every == 0)},1" for n in range(200)]
        ...     size = Path(f"{name}.csv").write_text("\\n".join(["id,question,answer,score", *rows]))
        >>> audit = start_audit(["old.csv", "new.csv"], "sums.audit")
        >>> while ids := audit.next_items(10):
        ...     for id in ids:
        ...         answers = audit.wanted(id).items()
        ...         audit.record(id, {name: int(answer.text) % 2 == 0 for name, answer in answers})
        >>> audit.result().verdict
        'better'
    """
    path, codes = Path(out), checked_codes(allow)
    if os.path.lexists(path):
        raise ValueError(already_exists(path))
    earlier = [Path(each) for each in ([reuse] if isinstance(reuse, str | os.PathLike) else reuse)]
    chosen = {
        "scope": scope or ("set" if best else "population"),
        "best": bool(best),
        "bar": _bar(at_least, at_most, reading),
        "budget": None if budget is None else check_whole(budget, setting("budget"), least=1),
        "seed": check_whole(seed, setting("seed"), least=0),
        "human_is_random": bool(human_is_random),
        "instructions": _instructions(instructions),
        "alpha": _number("alpha", alpha),
        "margin": _number("margin", margin),
        "tolerance": _number("tolerance", tolerance),
        "overlap": check_fraction(overlap, setting("overlap")),
    }
    _check_together(chosen | reading | {"reuse": earlier})
    if best and not (reading.get("incumbent") or reading.get("candidate")):
        reading["every_system"] = True
    read = read_items(sources, texts=True, human_is_random=bool(human_is_random), **reading)
    settings, items = lay_out(read, ask=ask, grades=grades, **chosen)
    if earlier:
        settings, items = reuse_grades(settings, items, earlier)
    blockers = allowed_or_refused(settings.blockers, codes, "no audit was started")
    # Whatever the statistics refuse, they refuse before a file is made.
    strategy = Design(settings, items).begin().strategy
    create_audit_file(path, replace(settings, blockers=blockers, strategy=strategy), items)
    return SavedAudit(path)


def start_and_describe(files: Any, out: FilePath, **options: Any) -> Done:
    """Start an audit, and say what it will ask. This is ``truegain audit start``."""
    start_audit(files, out, **options)
    findings = audit_status(out).findings
    state = findings.state
    fields = {name: json_value(getattr(state.settings, name)) for name in (*_QUESTION, *_LABELLING)} | {
        "file": str(out),
        "items": findings.parts[0].items,
        "graded_before": len(state.design.earlier),
        "finished": state.finished,
        "runs": state.settings.accounts,
    }
    return Done(describe_start(findings), fields)


def _number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not abs(float(value)) < float("inf"):
        raise ValueError(f"{setting(name)} must be a number, got {value!r}")
    return float(value)


def _bar(at_least: float | None, at_most: float | None, reading: dict[str, Any]) -> float | None:
    """The bar, if any. Its side says which way is better, so that goes into `reading`."""
    if at_least is None and at_most is None:
        return None
    name, bar, direction, opposite = "at_least", at_least, "higher_is_better", "lower_is_better"
    if at_most is not None:
        name, bar, direction, opposite = "at_most", at_most, opposite, direction
    if reading.get(opposite) or None not in (at_least, at_most):
        other = opposite if reading.get(opposite) else "at_least"
        raise ValueError(f"{setting(name)} and {setting(other)} disagree about which way is better")
    reading |= {direction: True, "alone": True}
    return _number(name, bar)


def _check_together(given: dict[str, Any]) -> None:
    if given["tolerance"] and given["scope"] != "set":
        raise ValueError(f"{setting('tolerance')} goes with {setting('scope', 'set')} or {setting('best')}")
    if given["human_is_random"] and given.get("human") is None:
        raise ValueError(f"{setting('human_is_random')} describes the grades in {setting('human', 'COL')}")
    if any(
        isinstance(g := given.get(name), str | Path) and str(g).endswith(".audit")
        for name in ("human", "human_file")
    ):
        raise ValueError(f"an audit file's grades are taken with {setting('reuse', 'FILE')}")
    if given["human_is_random"] and given["reuse"]:
        raise ValueError(
            f"the grades from {setting('reuse')} are no random sample, so they cannot join one. Leave out "
            f"that or {setting('human_is_random')}"
        )
    if given["bar"] is not None and given["margin"]:
        raise ValueError(f"{setting('margin')} does not apply to a bar. Move the bar instead")
    if given["best"]:
        if given["scope"] != "set" or given["bar"] is not None:
            raise ValueError(f"{setting('best')} asks about these items, and takes no other scope and no bar")
        for name in ("margin", "by", "cluster", "human_is_random"):
            if given.get(name):
                raise ValueError(f"{setting(name)} does not apply to {setting('best')}")


def _instructions(given: FilePath) -> str:
    text = os.fspath(given)
    if text != given or os.path.isfile(text) or _LIKE_A_FILE.fullmatch(text):  # noqa: PTH113 (any text)
        try:
            text = Path(text).read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError(f"{setting('instructions', text)} must be plain text, saved as UTF-8") from None
    if len(text) > MOST_INSTRUCTIONS:
        raise ValueError(
            f"{setting('instructions')} may have at most {MOST_INSTRUCTIONS:,} characters, got {len(text):,}"
        )
    return text.strip()
