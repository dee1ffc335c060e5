"""Judges that choose the better of two answers."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, quoted
from truegain.reading.grades import CANNOT_TELL, GAPS
from truegain.reading.human_choices import scored, with_choices
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Mask, Remarks, Runs, choose, is_in
from truegain.reading.scan import literal
from truegain.reading.table import Table
from truegain.reading.table_plans import plan_choices
from truegain.reading.table_runs import fetch_runs

_TIE = re.compile(r"tie\b.*|tied|draw|equal|same|both\b.*|neither|a ?= ?b|=")


def read_preferences(table: Table, remarks: Remarks) -> list[Runs]:
    """The incumbent's runs and the candidate's. A win scores 1, a tie 0.5 and a loss 0."""
    request = table.request
    if set(map(canonical, request.sides)) == set(map(canonical, request.systems)) and not any(
        map(_is_side_mark, request.sides)
    ):
        request = replace(request, sides=())  # A system's name means that system, whichever side it is on.
    pair = _side_columns(table, request)
    players = {name: table.names(table.source.position(name)) for name in pair}
    sides = [name[-1] for name in pair] or request.systems
    shown = fetch_runs(table, {side: plan_choices(table, side) | {"setup": players} for side in sides})
    shown = with_choices(table, shown, remarks, partial(_is_sideless, request))
    swapped = np.zeros(len(shown[0].ids), bool)
    if pair:
        first, second = shown[0].setup.values()
        pick = partial(choose, table.file, "system", sorted({*first, *second}), option="incumbent")
        incumbent, candidate = map(pick, request.systems)
        swapped = (first == candidate) & (second == incumbent)
        keep = swapped | ((first == incumbent) & (second == candidate))
        if not keep.any():
            raise ValueError(f"{table.file} has no row that sets {incumbent!r} against {candidate!r}")
        if not keep.all():
            remarks.notes.append(f"Left out the {int((~keep).sum()):,} rows about other pairs of systems.")
        shown, swapped = [replace(runs, settings={}).only(keep) for runs in shown], swapped[keep]
    runs, texts = shown[0], [side.answers for side in shown if side.answers is not None]
    wins = {judge: _wins(runs, judge, pair or request.systems, swapped, request) for judge in runs.scores}
    losses = {judge: 1 - column for judge, column in wins.items()}
    answers = [np.where(swapped, *texts[::-1]), np.where(swapped, *texts)] if len(texts) == 2 else [None] * 2
    return [
        scored(replace(runs, system=system, answers=own), scores, request.human)
        for system, own, scores in zip(request.systems, answers, (losses, wins), strict=True)
    ]


def _side_columns(table: Table, request: Request) -> tuple[str, ...]:
    """The two columns that say which system stood on which side, if that changes from row to row."""
    source, pair = table.source, table.sides()
    judges = set(map(source.find, (*request.preference, request.human_column or request.preference[0])))
    others = [j for j in table.spare if j not in judges]
    names = ", ".join(literal(name.lower()) for name in request.systems)
    tests = "".join(f", bool_or(lower(trim(c{j})) IN ({names}))" for j in others)
    naming = list(compress(others, source.query(f"SELECT count(*){tests} FROM filled").fetchall()[0][1:]))
    # Columns that bear the systems' own names may hold their answers.
    if pair and set(map(source.find, pair)) != set(map(source.find, request.systems)) - set(naming):
        return pair
    if request.sides and len(naming) > 1:
        raise ValueError(
            f"{table.file}: the systems may change sides from row to row, as they are named in "
            f"{listed(source.names[j] for j in naming)}. Call the columns that name the two sides model_a "
            f"and model_b, or remove those columns if {setting('sides')} holds for every row"
        )
    return ()


def _wins(runs: Runs, judge: str, sides: Sequence[str], swapped: Mask, request: Request) -> Cells:
    """The candidate's score in each row. The incumbent is the first side, except in `swapped` rows."""
    column = runs.scores[judge]
    written = {cell: canonical(cell) for cell in set(column)}
    neutral = {
        cell: score for cell, text in written.items() if (score := _neutral(text, request)) is not None
    }
    declared = {canonical(str(code)) for code in (request.tie, *request.missing) if code is not None}
    by_name = _winners(written, request.systems) if not request.sides else {}
    by_side = _winners(written, request.sides or sides) | _between(written, request.sides)
    by_side = {cell: side for cell, side in by_side.items() if written[cell] not in declared}
    if unclear := written.keys() - {*by_name, *by_side, *neutral}:
        rows = is_in(column, unclear)
        raise ValueError(
            f"{runs.file}: {quoted(judge)} has {counted(int(rows.sum()), 'cell')} that name neither "
            f"side, such as {listed(sorted(unclear), 3)}, {runs.first(rows)}. Write {listed(sides)} or "
            "'tie', or say what stands for a win of each, in that order, with "
            f"{setting('sides', 'FIRST', 'SECOND')}, for a tie with {setting('tie', 'CODE')}, and for "
            f"a failed grading with {setting('missing', 'CODE')}"
        )
    second = np.array(list(map((by_name | neutral | by_side).get, column)))
    wins = np.where(swapped & is_in(column, by_side), 1 - second, second)
    only_sides = set(map(canonical, sides)) - set(map(canonical, request.systems))
    for cell in sorted(by_name.keys() & by_side.keys()):
        if written[cell] not in only_sides and (rows := (column == cell) & (wins != by_name[cell])).any():
            raise ValueError(
                f"{runs.file}: {quoted(cell)} in {quoted(judge)} could name a side or a system, and the two "
                f"differ, {runs.first(rows)}. If the cells name sides, give them with "
                f"{setting('sides', 'FIRST', 'SECOND')}. If they name systems, give the systems other names"
            )
    return wins


def _neutral(text: str, request: Request) -> float | None:
    """The score of a tie or of a gap, and None for anything else."""
    if text in (*GAPS, *CANNOT_TELL, *map(canonical, request.missing)):
        return math.nan
    is_declared = request.tie is not None and text == canonical(str(request.tie))
    return 0.5 if is_declared or _TIE.fullmatch(text) else None


def _is_sideless(request: Request, cell: str) -> bool:
    """Whether a preference means the same on whichever side each system stood."""
    is_name = canonical(cell) in map(canonical, request.systems) and not _is_side_mark(cell)
    return is_name or _neutral(canonical(cell), request) is not None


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
