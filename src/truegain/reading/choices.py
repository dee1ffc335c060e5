"""Judges that choose instead of grading: a class for each item, or the better of two answers."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, quoted
from truegain.reading.grades import CANNOT_TELL, GAPS
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Runs, among, cells

_TIE = re.compile(r"tie\b.*|tied|draw|equal|same|both\b.*|neither|a ?= ?b|=")


def class_scores(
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


def preference_scores(
    runs: Runs, sides: Sequence[str], swapped: NDArray[np.bool_], answers: Sequence[Cells], request: Request
) -> list[Runs]:
    """Score a win 1, a tie 0.5 and a loss 0. The incumbent is the first side, except in `swapped` rows."""
    wins, only_sides = {}, set(map(canonical, sides)) - set(map(canonical, request.systems))
    tie, missing = (
        None if request.tie is None else canonical(str(request.tie)),
        set(map(canonical, request.missing)),
    )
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
            rows = among(column, unclear)
            raise ValueError(
                f"{runs.file}: {quoted(judge)} has {counted(int(rows.sum()), 'cell')} that name neither "
                f"side, such as {listed(sorted(unclear), 3)}, {runs.first(rows)}. Write {listed(sides)} or "
                "'tie', or say what stands for a win of each, in that order, with "
                f"{setting('sides', 'FIRST', 'SECOND')}, for a tie with {setting('tie', 'CODE')}, and for "
                f"a failed grading with {setting('missing', 'CODE')}"
            )
        second = np.array([by_side.get(cell, neutral.get(cell, by_name.get(cell))) for cell in column])
        wins[judge] = np.where(swapped & among(column, by_side), 1 - second, second)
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


def is_side_mark(name: str) -> bool:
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
