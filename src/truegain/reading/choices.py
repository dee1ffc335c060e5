"""Judges that choose instead of grading: a class for each item, or the better of two answers."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, quoted
from truegain.reading.class_labels import checked_labels
from truegain.reading.grades import CANNOT_TELL, GAPS
from truegain.reading.groups import count_groups, find_columns
from truegain.reading.human_choices import want_choices
from truegain.reading.request import Request
from truegain.reading.run_columns import fetch_runs, want_answers
from truegain.reading.runs import Cells, Remarks, Runs, cells, choose, is_in
from truegain.reading.score_columns import ScoreTable

_TIE = re.compile(r"tie\b.*|tied|draw|equal|same|both\b.*|neither|a ?= ?b|=")


def _human_labels(table: ScoreTable, remarks: Remarks) -> Callable[[Runs], dict[str, Cells]]:
    """People's classes or preferences are one more judge's, until `_without_human` takes them out."""
    request = table.request
    key = None if request.human_column is None else table.want(table.source.position(request.human_column))
    apart = (
        None if request.human_file is None else want_choices(table, remarks, partial(_is_sideless, request))
    )

    def later(runs: Runs) -> dict[str, Cells]:
        labels = table[key] if apart is None else apart(runs)
        return {} if labels is None else {request.human: labels}

    if request.human in (*request.labels, *request.preference, *request.systems):
        raise ValueError(f"{setting('human')} needs a column of its own, not {quoted(request.human)}")
    return later


def _without_human(runs: Runs, name: Any, written: Mapping[str, Cells]) -> Runs:
    if name not in written:
        return runs
    scores = dict(runs.scores)
    pairs = zip(scores.pop(name), written[name], strict=True)
    grades = cells(
        cell if canonical(cell) in CANNOT_TELL else "" if np.isnan(x) else f"{x:g}" for x, cell in pairs
    )
    return replace(runs, scores=scores, fields={**runs.fields, name: grades})


def read_classes(table: ScoreTable, remarks: Remarks) -> list[Runs]:
    request, source = table.request, table.source
    positions = find_columns(source, request.label_columns)
    keys = {name: table.want(positions[role]) for role, name in request.label_columns.items()}
    human_labels = _human_labels(table, remarks)
    runs = fetch_runs(table, needs_id=False)
    human = human_labels(runs)
    decided = {
        name: Counter(cell for cell in by if canonical(cell) not in CANNOT_TELL) for name, by in human.items()
    }
    gold = next(iter(decided.items()), None)
    labels = checked_labels(source, count_groups(source, positions), positions, request, gold)
    remarks.notes += labels.notes
    remarks.blockers += labels.blockers
    remarks.classes = tuple(map(str, labels.classes))
    columns = {name: table[key] for name, key in keys.items()} | human
    systems = _class_scores(runs, columns, labels.class_of, request.systems)
    return [_without_human(own, request.human, human) for own in systems]


def read_preferences(table: ScoreTable, remarks: Remarks) -> list[Runs]:
    request, source = table.request, table.source
    if set(map(canonical, request.sides)) == set(map(canonical, request.systems)) and not any(
        map(_is_side_mark, request.sides)
    ):
        request = replace(request, sides=())  # A system's name means that system, whichever side it is on.
    judges = {name: table.want(source.position(name)) for name in request.preference}
    human_labels, naming = _human_labels(table, remarks), table.naming(request.systems)
    pair = table.pair_columns()
    # Columns that bear the systems' own names may hold their answers.
    if pair and set(map(source.find, pair)) == set(map(source.find, request.systems)) - set(naming):
        pair = ()
    if not pair and request.sides and len(naming) > 1:
        raise ValueError(
            f"{table.file}: the systems may change sides from row to row, as they are named in "
            f"{listed(source.names[j] for j in naming)}. Call the columns that name the two sides model_a "
            f"and model_b, or remove those columns if {setting('sides')} holds for every row"
        )
    sides = [name[-1] for name in pair] or request.systems
    players = [table.want_name(source.position(name)) for name in pair]
    add_answers = [want_answers(table, side, table.answer_column(side, request.answer)) for side in sides]
    runs = fetch_runs(table, needs_id=False)
    shown, human = [add(runs) for add in add_answers], human_labels(runs)

    swapped, keep = np.zeros(len(runs.ids), bool), np.ones(len(runs.ids), bool)
    if pair:
        first, second = (table[key] for key in players)
        pick = partial(choose, table.file, "system", sorted({*first, *second}), option="incumbent")
        incumbent, candidate = map(pick, request.systems)
        swapped = (first == candidate) & (second == incumbent)
        keep = swapped | ((first == incumbent) & (second == candidate))
        if not keep.any():
            raise ValueError(f"{table.file} has no row that sets {incumbent!r} against {candidate!r}")
        if not keep.all():
            remarks.notes.append(f"Left out the {int((~keep).sum()):,} rows about other pairs of systems.")
    runs = replace(shown[0], scores={name: table[key] for name, key in judges.items()} | human).only(keep)
    texts = [side.answers[keep] for side in shown if side.answers is not None]
    systems = _preference_scores(runs, pair or request.systems, swapped[keep], texts, request)
    return [_without_human(own, request.human, runs.scores if human else {}) for own in systems]


def _class_scores(
    runs: Runs, columns: Mapping[str, Cells], class_of: Mapping[Any, Any], systems: Sequence[str]
) -> list[Runs]:
    """Score each system 1 where it agrees with a judge's class. An empty answer is a crash."""
    spelled = {name: cells(class_of.get(cell, "") for cell in column) for name, column in columns.items()}
    judges = {name: column for name, column in spelled.items() if name not in systems}
    return [
        replace(
            runs,
            system=system,
            answers=spelled[system],
            crashed=spelled[system] == "",
            scores={name: np.where(by == "", np.nan, spelled[system] == by) for name, by in judges.items()},
        )
        for system in systems
    ]


def _preference_scores(
    runs: Runs, sides: Sequence[str], swapped: NDArray[np.bool_], answers: Sequence[Cells], request: Request
) -> list[Runs]:
    """Score a win 1, a tie 0.5 and a loss 0. The incumbent is the first side, except in `swapped` rows."""
    wins, only_sides = {}, set(map(canonical, sides)) - set(map(canonical, request.systems))
    tie = None if request.tie is None else canonical(str(request.tie))
    missing = set(map(canonical, request.missing))
    for judge, column in runs.scores.items():
        written = {cell: canonical(cell) for cell in set(column)}
        by_name = _winners(written, request.systems) if not request.sides else {}
        by_side = _winners(written, request.sides or sides) | _between(written, request.sides)
        neutral = {cell: 0.5 for cell, text in written.items() if _TIE.fullmatch(text) or text == tie}
        by_side = {cell: side for cell, side in by_side.items() if written[cell] not in {tie, *missing}}
        neutral |= {
            cell: math.nan for cell, text in written.items() if text in {*GAPS, *CANNOT_TELL, *missing}
        }
        if unclear := written.keys() - {*by_name, *by_side, *neutral}:
            rows = is_in(column, unclear)
            raise ValueError(
                f"{runs.file}: {quoted(judge)} has {counted(int(rows.sum()), 'cell')} that name neither "
                f"side, such as {listed(sorted(unclear), 3)}, {runs.first(rows)}. Write {listed(sides)} or "
                "'tie', or say what stands for a win of each, in that order, with "
                f"{setting('sides', 'FIRST', 'SECOND')}, for a tie with {setting('tie', 'CODE')}, and for "
                f"a failed grading with {setting('missing', 'CODE')}"
            )
        second = np.array([by_side.get(cell, neutral.get(cell, by_name.get(cell))) for cell in column])
        wins[judge] = np.where(swapped & is_in(column, by_side), 1 - second, second)
        for cell in sorted(by_name.keys() & by_side.keys()):
            if (
                written[cell] in only_sides
                or not (rows := (column == cell) & (wins[judge] != by_name[cell])).any()
            ):
                continue
            raise ValueError(
                f"{runs.file}: {quoted(cell)} in {quoted(judge)} could name a side or a system, and the two "
                f"differ, {runs.first(rows)}. If the cells name sides, give them with "
                f"{setting('sides', 'FIRST', 'SECOND')}. If they name systems, give the systems other names"
            )
    texts = (
        [np.where(swapped, *answers[::-1]), np.where(swapped, *answers)] if len(answers) == 2 else [None] * 2
    )
    losses = {judge: 1 - column for judge, column in wins.items()}
    return [
        replace(runs, system=system, answers=text, scores=scores)
        for system, text, scores in zip(request.systems, texts, (losses, wins), strict=True)
    ]


def _is_sideless(request: Request, cell: str) -> bool:
    """Whether a preference means the same on whichever side each system stood."""
    text = canonical(cell)
    neutral = {*GAPS, *CANNOT_TELL, *(canonical(str(code)) for code in (request.tie, *request.missing))}
    named = text in map(canonical, request.systems) and not _is_side_mark(cell)
    return named or text in neutral or bool(_TIE.fullmatch(text))


def _is_side_mark(name: str) -> bool:
    """Whether this could name a side, as "A" and "model_2" do, and not only a system."""
    return _mark(canonical(name)) is not None


def _mark(name: str) -> str | None:
    match = re.fullmatch(r"(?:(?:model|system|answer|response|output|assistant)[ _.-]?)?([ab12])", name)
    return match[1] if match else None


def _winners(written: Mapping[str, str], sides: Sequence[str]) -> dict[str, float]:
    """0 for the cells that name the first side and 1 for the second. "A" and "model_a" name "answer_a"."""
    names = [canonical(side) for side in sides]
    marks = [_mark(name) for name in names]
    known = {cell: float(names.index(text)) for cell, text in written.items() if text in names}
    if None not in marks and marks[0] != marks[1]:
        known |= {
            cell: float(marks.index(_mark(text))) for cell, text in written.items() if _mark(text) in marks
        }
    return known


def _between(written: Mapping[str, str], sides: Sequence[str]) -> dict[str, float]:
    """Where the two sides are numbers, a number between them is a preference of that strength."""
    shares = {}
    for cell, text in written.items():
        with suppress(ValueError, ZeroDivisionError):
            first, second = map(float, sides)
            if 0 <= (share := (float(text.replace(",", ".")) - first) / (second - first)) <= 1:
                shares[cell] = share
    return shares
