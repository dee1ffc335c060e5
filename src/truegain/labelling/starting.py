"""From the items that were read to the settings and items of an audit file."""

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from truegain.auditing import STRATEGY
from truegain.core.reruns import rerun_warning, runs_follow_scores
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, named
from truegain.evidence.audit_file import MOST_ITEMS, Item, Settings
from truegain.labelling.answer_checks import check_answers
from truegain.labelling.sheets import CANNOT_TELL, UNSURE
from truegain.reading.grades import falling_grades
from truegain.reading.items import Items

MOST_CANDIDATES = 8
MOST_GRADES = 11
_USUAL_ASK = {"grades": "grade", "preferences": "better", "classes": "class"}
_NO_GRADES = frozenset(
    {*UNSURE, "unsure", "not sure", "uncertain", "unknown", "don't know", "don’t know"}
    | {"skip", "n/a", "na", "not applicable", "other"}
)
_SHORTEST_NAME = 4  # Shorter names, such as "old" or "a", are everyday words.


def lay_out(
    items: Items,
    *,
    budget: int,
    alpha: float = 0.05,
    margin: float = 0.0,
    seed: int = 0,
    ask: str | None = None,
    grades: Sequence[str] | None = None,
    cluster: str | None = None,
    instructions: str = "",
) -> tuple[Settings, list[Item]]:
    """Fix all that an audit will rest on. `grades` names what a labeller may give, from worst to best."""
    if len(items.ids) > MOST_ITEMS:
        raise ValueError(f"an audit takes at most {MOST_ITEMS:,} items, and these are {len(items.ids):,}")
    if len(items.systems) - 1 > MOST_CANDIDATES:
        raise ValueError(f"an audit takes at most {MOST_CANDIDATES} candidates, as each answer is read")
    ask = ask or _USUAL_ASK[items.kind]
    choices, values = _choices(items, ask, grades)
    if margin >= values[-1] - values[0]:
        raise ValueError(
            f"{setting('margin', str(margin))} would pass any candidate, as grades run from {values[0]:g} to "
            f"{values[-1]:g}. One point in a hundred is {(values[-1] - values[0]) / 100:g}"
        )
    laid_out = [_item(items, row, seed) for row in range(len(items.ids))]
    settings = Settings(
        systems=list(items.systems),
        judges=list(items.judges),
        ask=ask,
        choices=choices,
        grades=values,
        budget=budget,
        alpha=alpha,
        margin=margin,
        seed=seed,
        strategy=STRATEGY,
        cluster=cluster,
        slices=list(items.slices),
        instructions=instructions,
        accounts=[account.to_dict() for account in items.accounts],
        notes=[*items.notes, *_notes(items, laid_out)],
        warnings=list(items.warnings),
    )
    doubts = [*check_answers(items.systems, laid_out, items.score_range[0]), *_unblinded(settings, laid_out)]
    doubts += _uneven_runs(items)
    return replace(settings, warnings=[*settings.warnings, *doubts]), laid_out


def _choices(items: Items, ask: str, grades: Sequence[str] | None) -> tuple[list[str], list[float]]:
    if grades is not None and ask != "grade":
        raise ValueError(f"{setting('grades')} goes only with {setting('ask', 'grade')}")
    if ask == "class":
        if items.kind != "classes":
            raise ValueError(
                f"{setting('ask', 'class')} needs answers that are class labels: name the judge's column "
                f"with {setting('report', 'COL')}"
            )
        return list(items.classes), [0.0, 1.0]
    if ask == "better":
        if len(items.systems) > 2:
            raise ValueError(
                "picking the better answer fits one candidate: with several, the incumbent's answer would "
                f"recur and give itself away. Use {setting('ask', 'grade')}"
            )
        return [], [0.0, 1.0]
    return _scale(_usual_grades(items) if grades is None else [grade.strip() for grade in grades])


def _usual_grades(items: Items) -> list[str]:
    """People grade on the judges' scale."""
    low, high = map(float, items.score_range)
    if (low, high) == (0, 1):
        return ["Wrong", "Right"]
    whole = low.is_integer() and high.is_integer() and high - low < MOST_GRADES
    return [f"{grade:g}" for grade in np.linspace(low, high, int(high - low) + 1 if whole else 5)]


def _scale(names: list[str]) -> tuple[list[str], list[float]]:
    """Numbers stand for themselves, and words are spread evenly from 0 to 1."""
    if not (all(names) and 2 <= len({name.casefold() for name in names}) == len(names) <= MOST_GRADES):
        raise ValueError(f"there must be 2 to {MOST_GRADES} different grades, got {listed(names, 12)}")
    if reserved := [name for name in names if canonical(name) in _NO_GRADES]:
        raise ValueError(
            f"{named(reserved[0])} cannot be a grade, as it has no place between worst and best. Labellers "
            f"are always offered '{CANNOT_TELL}', which counts as a tie"
        )
    try:
        values = [float(name) for name in names]
    except ValueError:
        if pair := falling_grades(names):
            raise ValueError(
                f"{setting('grades')} goes from worst to best, but has {named(pair[0])} before "
                f"{named(pair[1])}. That would certify the worse model"
            ) from None
        return names, np.linspace(0, 1, len(names)).tolist()
    if not (np.isfinite(values).all() and (np.diff(values) > 0).all()):
        raise ValueError(f"grades that are numbers must rise from worst to best, got {listed(names, 12)}")
    return names, values


def _item(items: Items, row: int, seed: int) -> Item:
    name = str(items.ids[row])
    # One draw for all systems, so that runs with the same number stay together.
    draw = int.from_bytes(hashlib.sha256(f"{seed} {row}".encode()).digest()[:8])
    runs = [items.answers(system, row) for system in range(len(items.systems))]
    question = "" if items.questions is None else str(items.questions[row])
    return Item(
        id=name,
        question=question or (f"Item {name}" if items.kind == "classes" else ""),
        reference="" if items.references is None else str(items.references[row]),
        answers=[answers[draw % len(answers)] for answers in runs],
        scores=[
            [None if math.isnan(score) else score for score in by] for by in items.scores[:, row].tolist()
        ],
        cluster=None if items.clusters is None else str(items.clusters[row]),
        columns={column: str(values[row]) for column, values in {**items.columns, **items.slices}.items()},
    )


def _notes(items: Items, laid_out: list[Item]) -> list[str]:
    notes = []
    if not items.judges:
        notes.append(
            f"No judge's scores were found, so none steer. Name them with {setting('score', 'NAME')}."
        )
    if any(account.runs > len(laid_out) + account.unmatched for account in items.accounts):
        notes.append("Where an item was run several times, people grade one run, drawn at random.")
    if items.questions is None:
        shown = "each item's id in its place" if items.kind == "classes" else "only the answers"
        notes.append(
            f"No question was found, so labellers see {shown}. Name it with {setting('question', 'COL')}."
        )
    elif unasked := int((items.questions == "").sum()):
        notes.append(
            f"The question is empty for {counted(unasked, 'item')}. Check {setting('question', 'COL')}."
        )
    return notes


def _uneven_runs(items: Items) -> list[str]:
    return [
        rerun_warning(named(name))
        for name, runs, scores in zip(items.systems, items.runs, items.scores, strict=True)
        if any(runs_follow_scores(np.bincount(runs.items)[items.shared], by_judge) for by_judge in scores.T)
    ]


def _unblinded(settings: Settings, items: list[Item]) -> list[str]:
    """A model's text is shown as it is, so say when a model signs its answers."""
    warnings = []
    for system, name in enumerate(settings.systems):
        short = name.rsplit("/", 1)[-1]
        if len(short) < _SHORTEST_NAME:
            continue
        pattern = re.compile(rf"(?<!\w){re.escape(short)}(?!\w)", re.IGNORECASE)
        signed = sum(
            [bool(pattern.search(answer or "")) for answer in item.answers]
            == [answer == item.answers[system] for answer in item.answers]
            and len(set(item.answers)) > 1
            for item in items
        )
        if signed:
            warnings.append(
                f"The name of {named(name)} appears in {counted(signed, 'answer')} of its own and not in the "
                "others beside them, so labellers may tell whose those are."
            )
    return warnings
