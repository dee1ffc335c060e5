"""Class labels: the check that every command shares, and scoring answers against them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from truegain.core.label_check import LabelError, Labels, Remedies, check_labels
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, quoted
from truegain.reading.grades import CANNOT_TELL
from truegain.reading.groups import Groups, check_label_count, find_first_row
from truegain.reading.human_choices import scored
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Remarks, Runs, cells, is_in
from truegain.reading.source import Source

# In a shorter table, or among many such rows, a label that occurs once is nothing unusual.
_ENOUGH_ROWS = 30
_MOST_STRAYS = 5
# With more classes than this, answers are open-ended, and both models may well miss the true one.
_MOST_CLOSED_CLASSES = 20


def score_classes(systems: Sequence[Runs], request: Request, remarks: Remarks) -> list[Runs]:
    """Score each system 1 where it agrees with a judge's class. An empty answer is a crash."""
    columns: dict[str, list[tuple[Runs, Cells]]] = {
        runs.system: [(runs, np.asarray(runs.answers))] for runs in systems
    }
    for name in systems[0].scores:
        columns[name] = [(runs, runs.scores[name]) for runs in systems]
    tallies = {name: Counter[str]() for name in columns}
    for name, parts in columns.items():
        for column in {id(column): column for _, column in parts}.values():
            tallies[name] |= Counter(column)
    gold = None
    if request.human in tallies:
        written = tallies.pop(request.human)
        gold = (
            request.human,
            {cell: rows for cell, rows in written.items() if canonical(cell) not in CANNOT_TELL},
        )

    def place(name: str, values: list[str]) -> str | None:
        found = ((runs, is_in(column, values)) for runs, column in columns.get(name, ()))
        return next(
            (
                f"{runs.file} at {runs.place(int(rows.argmax()))}"
                for runs, rows in found
                if rows.any() and runs.place
            ),
            None,
        )

    labels = checked_labels(dict(tallies), gold, request, place)
    remarks.notes += labels.notes
    remarks.blockers += [blocker for blocker in labels.blockers if blocker not in labels.strays]
    remarks.classes = tuple(map(str, labels.classes))
    graded = []
    for runs in systems:
        answers, *judges = (
            cells(labels.class_of.get(cell, "") for cell in column)
            for column in (np.asarray(runs.answers), *runs.scores.values())
        )
        scores = {
            name: np.where(by == "", np.nan, answers == by)
            for name, by in zip(runs.scores, judges, strict=True)
        }
        strays = {each: is_in(np.asarray(runs.answers), own) for each, own in labels.strays.items()}
        classified = replace(runs, answers=answers, crashed=answers == "", flagged=strays)
        graded.append(scored(classified, scores, request.human))
    return graded


def checked_labels(
    tallies: dict[str, Mapping[str, int]],
    gold: tuple[str, Mapping[str, int]] | None,
    request: Request,
    place: Callable[[str, list[str]], str | None],
) -> Labels:
    """Check the rows of each label in the models' columns, then the judges', then people's `gold`.

    `place` says where a column first holds one of some cells.
    """
    classes = request.classes or None
    if gold is not None:
        gold = (f"{gold[0]} (gold)" if gold[0] in tallies else gold[0], gold[1])
        tallies[gold[0]] = gold[1]
    for name, tally in tallies.items():
        check_label_count(name, len(tally))
        tallies[name] = {cell: rows for cell, rows in tally.items() if not request.is_empty(cell)}
    remedies = Remedies(
        classes=f"list them all in {setting('classes')}",
        missing=f"write 'cannot tell' as gold, or else name it with {setting('missing')}",
        scores=f"use `truegain compare` with {setting('score')}",
    )
    try:
        labels = check_labels(tallies, classes=classes, gold=gold[0] if gold else None, remedies=remedies)  # type: ignore[arg-type]
        if classes is None and gold is not None:
            _refuse_new_gold(labels, tallies, gold[0], remedies)
    except LabelError as error:
        if found := error.column and error.values and place(error.column, list(map(str, error.values))):
            error.args = (f"{error}. The first is in {found}",)
        raise
    return labels


def _refuse_new_gold(
    labels: Labels, tallies: Mapping[str, Mapping[str, int]], gold: str, remedies: Remedies
) -> None:
    """A slip of the pen would count as "neither is right"."""
    known = {labels.class_of[cell] for name, tally in tallies.items() if name != gold for cell in tally}
    unknown = [cell for cell in tallies[gold] if labels.class_of[cell] not in known]
    if unknown and len(known) <= _MOST_CLOSED_CLASSES:
        rows = counted(sum(tallies[gold][cell] for cell in unknown), "row")
        raise LabelError(
            f"column {quoted(gold)} holds {listed(unknown)} ({rows}), but the labels are "
            f"{listed(sorted(map(str, known)))}. Mend the spelling or, for a non-answer, {remedies.missing}. "
            f"If it is a class that no model ever gave, {remedies.classes}",
            gold,
            unknown,
        )


def check_stray_rows(source: Source, positions: Mapping[str, int], groups: Groups) -> None:
    """Find rows with two labels that no other row has. Refuse them at the table's ends, or else note them."""
    labels = {role: groups.columns[role].respelled(canonical) for role in positions}
    tallies = [groups.tally(texts) for texts in labels.values()]
    repeated = {""} | {label for tally in tallies for label, rows in tally.items() if rows > 1}
    lone = {role: ~texts.where(repeated.__contains__) for role, texts in labels.items()}
    strays = np.flatnonzero(np.sum(list(lone.values()), axis=0) >= 2)
    if groups.counts.sum() < _ENOUGH_ROWS or not 0 < len(strays) <= _MOST_STRAYS:
        return

    ((last,),) = source.query("SELECT max(row) FROM numbered").fetchall()
    found = []
    for group in strays:
        cells = {role: groups.columns[role].values[groups.columns[role].codes[group]] for role in labels}
        role = next(role for role in labels if lone[role][group])
        found.append((find_first_row(source, positions[role], [cells[role]]), listed(cells.values())))
    for row, held in sorted(found):
        fact = f"{source.place(row)} holds {held}, unlike any other row"
        if row <= len(found) or row > last - len(found):
            raise ValueError(
                f"{source.name}: {fact}. If it gives totals or units, delete it. "
                f"If it is a record, list every label in {setting('classes')}"
            )
        source.notes.append(
            f"{fact[0].upper()}{fact[1:]}. It was counted as a record; delete it if it is a subtotal or a "
            "heading."
        )
