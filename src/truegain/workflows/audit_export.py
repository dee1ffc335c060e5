"""`audit export`: an audit's grades as a table, which can come back as existing grades."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from truegain.core.files import save_new
from truegain.core.settings import setting
from truegain.core.summary import Summary
from truegain.core.wording import counted
from truegain.evidence.audit_contents import CANNOT_TELL, Grade, Item, Settings
from truegain.evidence.audit_state import AuditState
from truegain.labelling.desk import Desk
from truegain.labelling.reuse import grade_key, scale_in_words
from truegain.labelling.sheets import delimited
from truegain.reading.human import GRADE_KEY, answer_key
from truegain.reading.transcripts import as_text
from truegain.reporting.transcript_text import response_text
from truegain.workflows import FilePath
from truegain.workflows.done import Done

_SUFFIXES = (".csv", ".jsonl", ".parquet")


def export_audit(path: FilePath, out: FilePath, *, disagreements: bool = False) -> Done:
    """Write a row for each grade, with its item, system, answer, labeller and the judges' view.

    Args:
        path: The audit file.
        out: A new .csv, .jsonl or .parquet file. Like the audit file, only its owner can read it.
        disagreements: Keep only the grades from which a judge's score is nearer to another grade.
    """
    if (suffix := (out := Path(out)).suffix.lower()) not in _SUFFIXES:
        raise ValueError(f"{setting('out')} must end in .csv, .jsonl or .parquet, got {out.name}")
    with Desk(Path(path)) as desk:
        if desk.file.is_record:
            raise ValueError(f"{path} is an audit's record, which holds no text. Give the audit file")
        if disagreements and not desk.settings.judges:
            raise ValueError(f"{path} has no judge, so {setting('disagreements')} does not apply")
        desk.settle_overdue()
        columns, pending = _columns(desk.settings), len(desk.state.pending)
        every = list(_rows(desk.state))
    rows = [row for row, disagrees in every if disagrees or not disagreements]
    save_new(out, _content(columns, rows, suffix), private=True)
    held = f"the {len(rows):,} of {counted(len(every), 'grade')} on which a judge disagrees with people"
    notes = [f"Left out, as they can still be undone: {counted(pending, 'answer')}."] if pending else []
    summary = Summary(
        "Grades written",
        f"{out} holds {held if disagreements else counted(len(rows), 'grade')}. It names the systems, so "
        "keep it from labellers.",
        notes=notes,
    )
    return Done(summary, {"table": str(out), "rows": len(rows), "grades": len(every)})


def _columns(settings: Settings) -> dict[str, str]:
    """Each column's type, in the order of a row."""
    texts = ("id", "system", "question", "reference", "answer", "transcript", "grade")
    columns = dict.fromkeys(texts, "VARCHAR") | {"value": "DOUBLE", "counts": "BOOLEAN"}
    columns |= dict.fromkeys(("labeller", "graded_at", "answer_key", GRADE_KEY), "VARCHAR")
    for judge in settings.judges:
        while {judge.lower(), f"{judge}_explanation".lower()} & set(map(str.lower, columns)):
            judge = f"judge_{judge}"
        columns |= {judge: "DOUBLE", f"{judge}_explanation": "VARCHAR"}
    return columns


def _rows(state: AuditState) -> Iterator[tuple[list[Any], bool]]:
    """Each grade's cells, and whether a judge disagrees. Nobody graded a crash, so it has no row."""
    settings, by_item = state.settings, defaultdict(list)
    for graded in state.grades():
        by_item[graded.row, graded.second].append(graded)
    for (row, _), grades in sorted(by_item.items()):
        item = state.file.item(row)
        for graded in sorted(grades, key=lambda graded: graded.system):
            if (answer := item.answers[graded.system]) is None:
                continue
            # Version 1 wrote a tie as two losses.
            tie = settings.ask == "better" and [each.grade for each in grades] == [0, 0]
            word, value = _verdict(settings, 0.5 if tie else graded.grade)
            at = graded.at and datetime.fromtimestamp(graded.at, UTC).isoformat(timespec="seconds")
            transcript = response_text(answer) if answer.turns or answer.shown else ""
            texts = (item.id, settings.systems[graded.system], item.question, item.reference, answer.text)
            cells = [*map(as_text, (*texts, transcript, word)), value, not graded.second]
            cells += [as_text(graded.who), at or "", answer_key(answer)]
            cells += [grade_key(settings, item, graded.system), *_judges_view(item, graded.system)]
            judged = {settings.judges_grade(item, graded.system, j) for j in range(len(settings.judges))}
            yield cells, value is not None and bool(judged - {None, value})


def _verdict(settings: Settings, grade: Grade) -> tuple[str, float | None]:
    """A grade in the words of its scale, and as a number."""
    if isinstance(grade, str):
        return CANNOT_TELL, None
    words, values = scale_in_words(settings)
    return words[values.index(grade)] if grade in values else repr(grade).removesuffix(".0"), float(grade)


def _judges_view(item: Item, system: int) -> Iterator[Any]:
    for judge, score in enumerate(item.scores[system]):
        yield from (score, as_text(item.explanations[system][judge]) if item.explanations else "")


def _content(columns: dict[str, str], rows: list[list[Any]], suffix: str) -> bytes:
    if suffix == ".csv":
        return delimited([list(columns), *(list(map(as_text, row)) for row in rows)])
    lines = [json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False).encode() for row in rows]
    content = b"".join(line + b"\n" for line in lines)
    if suffix == ".jsonl":
        return content
    with TemporaryDirectory(prefix="truegain-") as scratch, duckdb.connect() as connection:
        (source := Path(scratch, "grades.jsonl")).write_bytes(content)
        longest = max(2**24, *map(len, lines), 0) + 1
        table = connection.read_json(
            str(source), columns=columns, format="newline_delimited", maximum_object_size=longest
        )
        table.write_parquet(str(target := source.with_suffix(".parquet")))
        return target.read_bytes()
