"""From the items that were read to the settings and items of an audit file."""

import hashlib
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from itertools import compress
from pathlib import Path, PurePath
from typing import Any

from truegain.core.settings import setting
from truegain.core.wording import counted, named
from truegain.evidence.audit_contents import (
    CANNOT_TELL,
    Grade,
    Item,
    Settings,
    stand_in_question,
    stored_answer,
)
from truegain.evidence.audit_file import MOST_ITEMS
from truegain.labelling.masking import give_aways
from truegain.labelling.reuse import with_exported
from truegain.labelling.scales import USUAL_ASK, choices_for
from truegain.labelling.start_checks import doubts_at_the_start
from truegain.reading.grades import grade_value
from truegain.reading.items import Items
from truegain.reading.transcripts import without_own_prompts

MOST_CANDIDATES = 8


def lay_out(
    items: Items, *, ask: str | None = None, grades: Sequence[object] | None = None, **chosen: Any
) -> tuple[Settings, list[Item]]:
    """Fix all that an audit will rest on. `chosen` holds the other `Settings` that the user gave."""
    if len(items.ids) > MOST_ITEMS:
        raise ValueError(f"an audit takes at most {MOST_ITEMS:,} items, and these are {len(items.ids):,}")
    ask = ask or USUAL_ASK[items.kind]
    choices, values = choices_for(items, ask, grades)
    settings = Settings(
        systems=list(map(_without_home, items.systems)),
        judges=list(items.judges),
        judge_range=list(items.score_range),
        ask=ask,
        choices=choices,
        grades=values,
        cluster=items.request.cluster,
        slices=list(items.slices),
        accounts=[
            asdict(each) | {"system": _without_home(each.system), "file": PurePath(each.file).name}
            for each in items.accounts
        ],
        **chosen,
    )
    _check_question(settings, items)
    laid_out = [_item(items, row, settings) for row in range(len(items.ids))]
    if items.exported:
        settings, laid_out = with_exported(settings, laid_out, items.exported)
    blockers = [*doubts_at_the_start(settings, items, laid_out), *settings.blockers]
    return replace(
        settings,
        salt=_salt(laid_out) if settings.scope == "set" else 0,
        masked=give_aways(list(zip(items.systems, items.logged_names, strict=True)), laid_out),
        notes=[_without_home(note) for note in (*items.notes, *settings.notes, *_notes(items, laid_out))],
        blockers=[replace(each, message=_without_home(each.message)) for each in blockers],
    ), laid_out


def _check_question(settings: Settings, items: Items) -> None:
    if len(settings.candidates) > MOST_CANDIDATES and not settings.best:
        raise ValueError(
            f"an audit takes at most {MOST_CANDIDATES} candidates, as each answer is read. To find the best "
            f"of more, add {setting('best')}"
        )
    if settings.ask == "better" and (len(settings.systems) != 2 or settings.incumbent is None):
        raise ValueError(
            f"picking the better answer fits an incumbent and one candidate. Use {setting('ask', 'grade')}"
        )
    typed = any(runs.human is not None and any(runs.human) for runs in items.runs)
    if typed and settings.ask != USUAL_ASK[items.kind]:
        raise ValueError(
            f"the grades in {setting('human')} answer another question than {setting('ask', settings.ask)}"
        )


def _item(items: Items, row: int, settings: Settings) -> Item:
    name, systems = str(items.ids[row]), range(len(items.systems))
    # One draw for all systems, so that runs with the same number stay together.
    draw = int.from_bytes(hashlib.sha256(f"{settings.seed} {row}".encode()).digest()[:8])

    def drawn(of: Callable[[int, int], Sequence[Any]], system: int, otherwise: Any = None) -> Any:
        runs = of(system, row)
        if settings.human_is_random:  # The sample has drawn its runs already.
            runs = list(compress(runs, items.human(system, row))) or runs
        return runs[draw % len(runs)] if len(runs) else otherwise

    question = "" if items.questions is None else str(items.questions[row])
    answers = without_own_prompts([drawn(items.answers, system) for system in systems], question)
    explanations = [drawn(items.explanations, system, [""] * len(items.judges)) for system in systems]
    item = Item(
        id=name,
        question=question or (stand_in_question(name) if items.kind == "classes" else ""),
        reference="" if items.references is None else str(items.references[row]),
        answers=answers,
        scores=[
            [None if math.isnan(score) else score for score in by] for by in items.scores[:, row].tolist()
        ],
        cluster=None if items.clusters is None else str(items.clusters[row]),
        columns={column: str(values[row]) for column, values in items.slices.items()},
        explanations=explanations if any(map(any, explanations)) else [],
        absent=[system for system in systems if not items.ran[system, row]],
    )
    if items.request.human is None:
        return item
    return replace(item, earlier=_earlier(item, [drawn(items.human, s, "") for s in systems], settings))


def _earlier(item: Item, cells: list[str], settings: Settings) -> list[Grade | None]:
    """Existing grades on the audit's scale. Equal answers share one, unless it is part of a sample."""
    if not any(cells):
        return []
    scale = (
        (settings.choices, settings.grades) if settings.ask == "grade" else (["0", "0.5", "1"], [0, 0.5, 1])
    )
    shared: dict[int, Grade | None] = {}
    for name, first, cell in zip(settings.systems, item.first_alike(), cells, strict=True):
        try:
            value = grade_value(cell, *scale)
        except ValueError as error:
            raise ValueError(
                f"{setting('human')}, for {named(name)} on item {named(item.id)}: {error}"
            ) from None
        grade: Grade | None = CANNOT_TELL if isinstance(value, str) else value
        if grade is not None and shared.setdefault(first, grade) != grade:
            raise ValueError(
                f"{setting('human')} gives one answer to item {named(item.id)} two different grades"
            )
    return [
        shared.get(first) if cell or not settings.human_is_random else None
        for first, cell in zip(item.first_alike(), cells, strict=True)
    ]


def _salt(items: list[Item]) -> int:
    """A model may have been tuned on the items that the last audit drew, so new answers get new draws."""
    digest = hashlib.sha256()
    for item in items:
        digest.update(ascii([stored_answer(answer) for answer in item.answers]).encode())
    return int.from_bytes(digest.digest()[:6])


def _without_home(text: str) -> str:
    """The name of the home folder is usually the login name."""
    home = Path("~").expanduser()
    return text.replace(f"{home}{os.sep}", f"~{os.sep}") if home.name else text


def _notes(items: Items, laid_out: list[Item]) -> list[str]:
    notes = []
    if not items.judges:
        notes.append(
            f"No judge's scores were found, so none steer. Name them with {setting('score', 'NAME')}."
        )
    if any(account.runs > len(laid_out) for account in items.accounts):
        notes.append("Where an item was run several times, people grade one run, drawn at random.")
    for name, ran in zip(items.systems, items.ran, strict=True):
        if absent := int((~ran).sum()):
            notes.append(f"{named(name)} lacks {counted(absent, 'item')}. That counts against any verdict.")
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
