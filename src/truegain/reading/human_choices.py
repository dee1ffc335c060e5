"""People's classes or preferences in a table of their own. An id alone does not say what they judged."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from truegain.core.settings import setting
from truegain.core.spelling import canonical, plain_spelling
from truegain.core.wording import counted, quoted
from truegain.reading.human import WHOSE, Row, conflict, graded_rows
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Remarks, Runs, cells
from truegain.reading.score_columns import ScoreTable


def want_choices(
    table: ScoreTable, remarks: Remarks, is_sideless: Callable[[str], bool]
) -> Callable[[Runs], Cells | None]:
    """For each row of `table`, once it is fetched, the choice that people made. None if they graded answers.

    `is_sideless` says of a cell whether it means the same on whichever side each system stood.
    """
    request = table.request
    own = _want_context(request, table)

    def later(runs: Runs) -> Cells | None:
        rows = graded_rows(request, request.systems, len(set(runs.ids)), partial(_want_context, request))
        if any(row.keys() & WHOSE for row in rows):
            return None
        places, labels, unused = defaultdict(list), dict[int, str](), 0
        for place, name in enumerate(runs.ids):
            places[name].append((place, {role: table[key][place] for role, key in own.items() if key}))
        for row in rows:
            sides = _sides(row)
            pairs = [each for each in places[row["id"]] if not sides or _is_between(each[1], sides, request)]
            found = [(place, judged) for place, judged in pairs if _is_same(row, judged, request)]
            if pairs and not found and request.human_is_random:
                raise ValueError(
                    f"the choice for id {quoted(row['id'])} is about another question or other answers. A "
                    "random sample must keep every item that was drawn, so ask about this one again"
                )
            unused += not found
            for place, judged in found:
                if sides and sides != (_sides(judged) or request.systems):
                    _check_sideless(row, is_sideless)
                if canonical(other := labels.setdefault(place, row["grade"])) != canonical(row["grade"]):
                    raise conflict(row["id"], other, row["grade"])
        if unused == len(rows):
            raise ValueError(f"nothing in {setting('human_file')} is about these ids, questions and answers")
        if unused:
            remarks.notes.append(f"Left out {counted(unused, 'choice')} about other items or other answers.")
        return cells(labels.get(place, "") for place in range(len(runs.ids)))

    return later


def _want_context(request: Request, table: ScoreTable) -> dict[str, str | None]:
    """The columns that hold the question and, for a preference, each side's name and answer."""
    question = table.source.find(request.question or "question")
    positions = {"question": table.role("question") if question is None else question}
    if request.preference:
        pair = table.pair_columns()
        if set(map(canonical, pair)) == set(map(canonical, request.systems)):
            pair = ()  # Columns that bear the systems' own names hold their answers.
        positions |= {f"side {k}": table.source.find(name) for k, name in enumerate(pair)}
        for k, side in enumerate([name[-1] for name in pair] or request.systems):
            positions[f"text {k}"] = table.answer_column(side, request.answer)
    return {role: table.want_text(f"c{j}") for role, j in positions.items() if j is not None}


def _sides(row: Row) -> tuple[str, ...]:
    return (row["side 0"], row["side 1"]) if "side 0" in row else ()


def _is_between(row: Row, sides: tuple[str, ...], request: Request) -> bool:
    return set(sides) == set(_sides(row) or request.systems)


def _is_same(first: Row, second: Row, request: Request) -> bool:
    """Whether the question and each system's answer agree, as far as both rows hold them."""
    one, other = (
        {None: row.get("question")}
        | {name: row.get(f"text {k}") for k, name in enumerate(_sides(row) or request.systems)}
        for row in (first, second)
    )
    texts = ((text, other.get(name)) for name, text in one.items())
    return all(plain_spelling(a) == plain_spelling(b) for a, b in texts if a and b)


def _check_sideless(row: Row, is_sideless: Callable[[str], bool]) -> None:
    if not is_sideless(row["grade"]):
        raise ValueError(
            f"for id {quoted(row['id'])}, {setting('human_file')} has the systems the other way round, so "
            f"{quoted(row['grade'])} would name the wrong one. Write the winner's name instead"
        )
