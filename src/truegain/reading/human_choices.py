"""People's classes or preferences. They are read as one more judge's, and become grades once scored."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from truegain.core.settings import setting
from truegain.core.spelling import canonical, plain_spelling
from truegain.core.wording import counted, quoted
from truegain.reading.grades import CANNOT_TELL
from truegain.reading.human import WHOSE, Row, conflict, graded_rows
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Remarks, Runs, cells
from truegain.reading.table import Plan, Table


def with_choices(
    table: Table, systems: list[Runs], remarks: Remarks, is_sideless: Callable[[str], bool] = bool
) -> list[Runs]:
    """The runs of a table's rows, with the choices in people's own table, unless that grades answers.

    `is_sideless` says of a cell whether it means the same on whichever side each system stood.
    """
    request, ids = table.request, systems[0].ids
    if request.kind == "grades" or request.human_file is None:
        return systems
    rows = graded_rows(request, request.systems, len(set(ids)), lambda theirs: _context(request, theirs))
    if any(row.keys() & WHOSE for row in rows):
        return systems
    plan = _context(request, Table(table.source, request, table.file))
    own, places = table.fetch({"context": plan})["context"], defaultdict(list)
    for place, name in enumerate(ids):
        places[name].append((place, {role: column[place] for role, column in own.items()}))
    labels, unused = dict[int, str](), 0
    for row in rows:
        sides = _sides(row, ())
        pairs = [each for each in places[row["id"]] if set(sides) <= set(_sides(each[1], request.systems))]
        found = [(place, judged) for place, judged in pairs if _is_same(row, judged, request)]
        if pairs and not found and request.human_is_random:
            raise ValueError(
                f"the choice for id {quoted(row['id'])} is about another question or other answers. A "
                "random sample must keep every item that was drawn, so ask about this one again"
            )
        unused += not found
        for place, judged in found:
            if sides not in ((), _sides(judged, request.systems)) and not is_sideless(row["grade"]):
                raise ValueError(
                    f"for id {quoted(row['id'])}, {setting('human_file')} has the systems the other way "
                    f"round, so {quoted(row['grade'])} would name the wrong one. Write the winner's name"
                )
            if canonical(other := labels.setdefault(place, row["grade"])) != canonical(row["grade"]):
                raise conflict(row["id"], other, row["grade"])
    if unused == len(rows):
        raise ValueError(f"nothing in {setting('human_file')} is about these ids, questions and answers")
    if unused:
        remarks.notes.append(f"Left out {counted(unused, 'choice')} about other items or other answers.")
    choices = {request.human: cells(labels.get(place, "") for place in range(len(ids)))}
    return [replace(runs, scores=runs.scores | choices) for runs in systems]


def scored(runs: Runs, scores: dict[str, Cells], human: str | None) -> Runs:
    """The runs with these scores in place of the choices. People's are set apart, as grades."""
    if human is None or human not in scores:
        return replace(runs, scores=scores)
    pairs = zip(scores.pop(human), runs.scores[human], strict=True)
    grades = (
        cell if canonical(cell) in CANNOT_TELL else "" if np.isnan(x) else f"{x:g}" for x, cell in pairs
    )
    return replace(runs, scores=scores, fields=runs.fields | {human: cells(grades)})


def _context(request: Request, table: Table) -> Plan:
    """An id alone does not say what was judged. The question does, with each side's name and answer."""
    question = table.source.find(request.question or "question")
    positions = {"question": table.role("question") if question is None else question}
    if request.preference:
        pair = table.sides()
        if set(map(canonical, pair)) == set(map(canonical, request.systems)):
            pair = ()  # Columns that bear the systems' own names hold their answers.
        positions |= {f"side {k}": table.source.find(name) for k, name in enumerate(pair)}
        for k, side in enumerate([name[-1] for name in pair] or request.systems):
            positions[f"text {k}"] = table.answers(side)
    return {role: f"c{j}" for role, j in positions.items() if j is not None}


def _sides(row: Row, otherwise: Sequence[str]) -> Sequence[str]:
    return (row["side 0"], row["side 1"]) if "side 0" in row else otherwise


def _is_same(first: Row, second: Row, request: Request) -> bool:
    """Whether the question and each system's answer agree, as far as both rows hold them."""
    one, other = (
        {None: row.get("question")}
        | {name: row.get(f"text {k}") for k, name in enumerate(_sides(row, request.systems))}
        for row in (first, second)
    )
    texts = ((text, other.get(name)) for name, text in one.items())
    return all(plain_spelling(a) == plain_spelling(b) for a, b in texts if a and b)
