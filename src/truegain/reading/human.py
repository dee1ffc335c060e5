"""Grades that people have given already. A grade belongs to a question and an answer, not to a system."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import dropwhile

from truegain.core.settings import setting
from truegain.core.spelling import canonical, plain_spelling
from truegain.core.transcript import Response, Turn
from truegain.core.wording import counted, listed, quoted
from truegain.reading.alignment import Joined
from truegain.reading.files import local_file
from truegain.reading.formulas import unguarded
from truegain.reading.grades import GAPS, grade_meaning
from truegain.reading.names import USUAL, own_name, words_of
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Remarks, cells
from truegain.reading.table import Plan, Table, open_table

Row = dict[str, str]
GRADE_KEY = "grade_key"
_NOT_A_MODELS = words_of("key id gold correct true reference expected tokens length time judge human")
WHOSE = {GRADE_KEY, "answer_key", "answer", "system"}


def answer_key(response: Response) -> str:
    """A digest of all that a model did and that people were shown, apart from what it was told."""
    contents = repr((response.text, *_conduct(response)))
    return hashlib.sha256(contents.encode(errors="replace")).hexdigest()[:16]


def _conduct(response: Response) -> tuple[list[Turn], tuple[tuple[str, str], ...]]:
    turns = dropwhile(lambda turn: turn.role != "assistant", response.turns)
    own = [turn for turn in turns if turn.role != "system"]
    return [] if own == [Turn("assistant", response.text)] else own, response.shown


def graded_rows(
    request: Request, systems: Sequence[str], items: int, context: Callable[[Table], Plan] = lambda _: {}
) -> list[Row]:
    """The graded rows of the separate table, each with an id, a grade and whatever says whose it is."""
    name = str(request.human)
    plain = Request(score=name, worksheet=request.worksheet, encoding=request.encoding)
    with (
        local_file(request.human_file, encoding=request.encoding) as file,
        open_table(file, file.name, plain) as table,
    ):
        find, shared = table.source.find, context(table)
        titles = [request.answer] if request.answer else list(USUAL["answer"])
        own = {system: j for system in systems if (j := table.own(system, [name])) is not None}
        plans = {
            system: {
                "grade": table.take(j),
                "answer": table.take(table.own(system, titles)) if system else None,
            }
            for system, j in (own or {"": table.source.position(name)}).items()
        }
        for role in ("id", "question", "reference", "answer", "system"):
            position = find(getattr(request, role) or role)
            shared[role] = table.take(table.role(role) if position is None else position)
        if (ids := shared.pop("id")) is None:
            raise table.undecided("id")
        if not (own or shared["answer"] or shared["system"]) and request.kind == "grades":
            shared["answer"] = table.take(_lone_answers(table, titles))
        shared |= {role: table.take(find(role)) for role in (GRADE_KEY, "answer_key", "counts")}
        found = table.fetch({"shared": shared, "own": plans}, ids)
    rows = [
        {role: column[k] for role, column in (found["shared"] | columns).items()}
        | {"id": found["ids"][k]}
        | ({"system": system} if system else {})
        for system, columns in found["own"].items()
        for k, grade in enumerate(columns["grade"])
        if grade.strip()
    ]
    drawn = set(found["ids"])  # unless the table lists every item
    if request.human_is_random and len(drawn) < items and (left := drawn - {row["id"] for row in rows}):
        raise ValueError(
            f"{file.name} has no grade for id {listed(sorted(left), 3)}. A random sample must keep every "
            "item that was drawn: write a grade, or 'cannot tell'"
        )
    if shared["answer_key"] and table.source.scan.reads_whole_rows:  # An export, guarded as CSV is.
        rows = [{role: unguarded(cell) for role, cell in row.items()} for row in rows]
    return [row for row in rows if canonical(row.get("counts", "")) not in ("false", "0")]


def _lone_answers(table: Table, titles: Sequence[str]) -> int | None:
    """A column such as "old_answer" says what was graded, even if no system here is called "old"."""
    found = [j for j, name in table.spare.items() if own_name(name, titles) is not None]
    found = [j for j in found if not words_of(table.source.names[j]) & _NOT_A_MODELS]
    if len(found) > 1:
        raise table.undecided("answer", found)
    return next(map(table.source.use, found), None)


def human_grades(
    joined: Joined,
    answers: Sequence[Cells | None],
    asked: Mapping[str, Cells | None],
    request: Request,
    remarks: Remarks,
) -> list[Cells | None]:
    """For each system, the grade of each run, or "". Equal answers to one question share theirs."""
    if request.human is None or not request.texts:
        return [None] * len(answers)
    beside = [runs.fields.get(request.human) for runs in joined.systems]
    if request.preference and beside[0] is not None:  # It is about the pair, and so cannot be shared.
        return beside
    runs: dict[int, list[tuple[str, Response]]] = defaultdict(list)
    given: list[tuple[int, Response, str, str]] = []
    for system, items, own, grades in zip(joined.systems, joined.codes, answers, beside, strict=True):
        for row, (item, answer) in enumerate(zip(items.tolist(), () if own is None else own, strict=True)):
            if answer is not None:
                runs[item].append((system.system, answer))
                given += [] if grades is None else [(item, answer, grades[row], system.system)]
    if request.human_file is not None and (request.kind == "grades" or beside[0] is None):
        given = list(_matched(joined, runs, asked, request, remarks))
    elif all(column is None for column in beside):
        raise ValueError(
            f"no system has a column {quoted(request.human)}. If the grades are in another table, name it "
            f"with {setting('human_file', 'TABLE')}"
        )
    known: dict[tuple[int, Response], str] = {}
    # "None" may be a word of the scale, so it is kept unless a real grade stands beside it.
    for item, answer, grade, _ in sorted(
        given, key=lambda each: (canonical(each[2]) in GAPS, not each[2].strip())
    ):
        other = known.setdefault((item, answer), grade.strip())
        if canonical(grade) not in GAPS and grade_meaning(other) != grade_meaning(grade):
            raise conflict(joined.ids[item], other, grade)
    sampled = {(item, answer, name) for item, answer, grade, name in given if grade.strip()}

    def grade_of(item: int, answer: Response, name: str) -> str:
        outside = request.human_is_random and (item, answer, name) not in sampled
        return "" if outside else known.get((item, answer), "")

    return [
        None
        if own is None
        else cells(grade_of(*run, system.system) for run in zip(items.tolist(), own, strict=True))
        for system, items, own in zip(joined.systems, joined.codes, answers, strict=True)
    ]


def _matched(
    joined: Joined,
    runs: dict[int, list[tuple[str, Response]]],
    asked: Mapping[str, Cells | None],
    request: Request,
    remarks: Remarks,
) -> Iterator[tuple[int, Response, str, str]]:
    names = [system.system for system in joined.systems]
    places = {name: item for item, name in enumerate(joined.ids)}
    rows = graded_rows(request, names, len(places))
    remarks.exported = [row for row in rows if row.get(GRADE_KEY)]
    if not (rows := [row for row in rows if not row.get(GRADE_KEY)]) and remarks.exported:
        return
    if request.preference:
        raise ValueError(f"grades of single answers cannot stand for {setting('preference')}")
    if (
        request.human_is_random
        and len(names) > 1
        and not all(row.get("system", "").strip() in names for row in rows)
    ):
        raise ValueError(
            f"a random sample needs a column 'system' that says whose each grade is: {listed(names)}"
        )
    unused = 0
    for row in rows:
        item = places.get(row["id"], -1)
        same = all(
            texts is None or not row.get(role) or plain_spelling(row[role]) == plain_spelling(texts[item])
            for role, texts in asked.items()
        )
        found = {answer for system, answer in runs.get(item, ()) if same and _is_of(row, system, answer)}
        if request.human_is_random and item >= 0 and not found and _is_of_a_run(row, runs.get(item, ())):
            raise ValueError(
                f"the grade of id {quoted(row['id'])} is of another question, reference or answer. A random "
                "sample must keep every item that was drawn, so grade this one again"
            )
        if len(found) > 1 and canonical(row["grade"]) not in GAPS:
            raise ValueError(
                f"the grade of id {quoted(row['id'])} could belong to {len(found)} different answers. Say "
                "which in a column called 'system' or, where a system ran an item several times, 'answer'"
            )
        unused += not found
        whose = row["system"].strip() if row.get("system") and len(names) > 1 else names[0]
        yield from ((item, answer, row["grade"], whose) for answer in found)
    if unused == len(rows):
        raise ValueError(
            f"none of the {counted(len(rows), 'grade')} in the table is of these answers, which go by their "
            f"id and by their text or system ({listed(names)})"
        )
    if nameless := sum(not {"answer", "answer_key"} & row.keys() for row in rows):
        remarks.block(
            "stale-grades",
            f"No answer stands beside {counted(nameless, 'grade')}, so grades of an earlier run would count "
            "for today's answers. Add the text that people graded, in a column 'answer', or go ahead only if "
            "they graded this very run.",
        )
    if unused:
        remarks.notes.append(f"Left out {counted(unused, 'grade')} of other items or other answers.")


def _is_of_a_run(row: Row, runs: Sequence[tuple[str, Response]]) -> bool:
    return any(row.get("system", system).strip() == system for system, _ in runs)


def _is_of(row: Row, system: str, answer: Response) -> bool:
    if row.get("answer_key"):
        return row["answer_key"] == answer_key(answer)
    # The last words of an agent do not show what it did, so there the name must agree too.
    by_name = "answer" not in row or any(_conduct(answer))
    return ("answer" not in row or _lines(row["answer"]) == _lines(answer.text)) and (
        not by_name or row.get("system", system).strip() == system
    )


def _lines(text: str) -> list[str]:
    return text.strip().splitlines()


def conflict(name: str, first: str, second: str) -> ValueError:
    return ValueError(
        f"people gave one answer to id {quoted(name)} two grades, {quoted(first)} and {quoted(second)}. Keep "
        "one, by a rule that does not look at whose answer it is"
    )
