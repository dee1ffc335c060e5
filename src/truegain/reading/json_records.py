"""JSON Lines, and an array of objects, bare or inside an object."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import duckdb

from truegain.core.spelling import plain_spelling
from truegain.core.wording import listed
from truegain.reading.files import LocalFile, write_records
from truegain.reading.headers import count_found
from truegain.reading.json_stream import faults_named, json_lines, parsed, record_too_large
from truegain.reading.label_studio import grade_rows
from truegain.reading.limits import DEEPEST, LARGEST_DOCUMENT_BYTES, LARGEST_RECORD_BYTES, too_deep
from truegain.reading.nesting import Steps, dotted, fields_of
from truegain.reading.scan import Scan, file_literal, literal

_ROWS_SEARCHED_FIRST = 10_000
_MOST_SHAPES = 1000


class JsonScan(Scan):
    def __init__(
        self, file: LocalFile, wanted: Sequence[str], connection: duckdb.DuckDBPyConnection, scratch: Path
    ) -> None:
        super().__init__([])
        self._file, self._wanted, self._path, self._copy = file, wanted, file.path, scratch / "copy.jsonl"
        with faults_named(file.name):
            if (annotations := grade_rows(file.path)) is not None:
                self._path = write_records(self._copy, annotations)
        with suppress(duckdb.InvalidInputException):
            # A lone object may hold the whole table.
            if len(connection.execute(f"SELECT 1 FROM {self._objects} LIMIT 2").fetchall()) > 1:
                self._find_fields(connection)
                return
        self.recover()
        self._find_fields(connection)

    @property
    def _objects(self) -> str:
        sound = f"json ^@ '{{' AND strlen(json) <= {LARGEST_RECORD_BYTES}"
        return (
            f"(FROM read_json_objects({file_literal(self._path)}, format = 'auto', hive_partitioning = "
            f"false, compression = 'uncompressed') WHERE CASE WHEN {sound} THEN true ELSE error('not a "
            "record') END)"
        )

    def _find_fields(self, connection: duckdb.DuckDBPyConnection) -> None:
        for limit in (f"LIMIT {_ROWS_SEARCHED_FIRST}", ""):
            shapes = connection.execute(
                f"SELECT json_structure(json) AS shape FROM (FROM {self._objects} {limit}) "
                f"GROUP BY shape ORDER BY count(*) DESC, shape LIMIT {_MOST_SHAPES}"
            ).fetchall()
            for (shape,) in shapes:
                marks = re.findall(r"[\[\]{}]", re.sub(r'"(?:\\.|[^"\\])*"', "", shape))
                if max(accumulate(1 if mark in "[{" else -1 for mark in marks), default=0) > DEEPEST:
                    raise too_deep(self._file.name)
            fields = fields_of([json.loads(shape) for (shape,) in shapes], self._wanted)
            self.names, self._pointers = list(map(dotted, fields)), list(map(_pointer, fields))
            if count_found(self.names, self._wanted) == len(self._wanted):
                break

    def cells(self, used: Collection[int]) -> str:
        # Each call parses the record again, so the columns in use are taken out in one.
        together, cells = sorted({0, *used}), []
        for j, pointer in enumerate(self._pointers):
            text = f"taken[{together.index(j) + 1}]" if j in together else f"(json ->> {pointer})"
            absent = f"CASE WHEN {text} = 'NaN' THEN json_type(json, {pointer}) <> 'VARCHAR' END"
            cells.append(f"CASE WHEN {absent} THEN '' ELSE coalesce({text}, '') END AS c{j}")
        pointers = ", ".join(self._pointers[j] for j in together)
        taken = f"SELECT json, json_extract_string(json, [{pointers}]) AS taken FROM {self._objects}"
        return f"SELECT {', '.join(cells)} FROM ({taken})"

    def recover(self) -> bool:
        """DuckDB refuses half of an emoji, which models do write, and names no line."""
        if self._path == self._copy:
            return False
        self._path = write_records(self._copy, (record for _, record in self._records()))
        return True

    def place(self, row: int) -> str:
        places = (place for place, record in self._records() if not all(map(_is_blank, record.values())))
        return next(islice(places, row - 1, None), f"record {row:,}")

    def _records(self) -> Iterator[tuple[str, dict[str, Any]]]:
        with faults_named(self._file.name):
            for place, record in self._values():
                if not isinstance(record, dict):
                    raise ValueError(f"{place} is not an object with named fields")
                if len(json.dumps(record, ensure_ascii=False)) > LARGEST_RECORD_BYTES:
                    raise record_too_large(place, LARGEST_RECORD_BYTES)
                yield place, record

    def _values(self) -> Iterator[tuple[str, Any]]:
        path, top = self._file.path, self._file.start(LARGEST_RECORD_BYTES)
        if self._file.suffix != ".json" or re.match(rb"\s*(\{.*\}[ \t\r]*\n\s*\S|\Z)", top):
            return ((f"line {line:,}", value) for line, value in json_lines(path, LARGEST_RECORD_BYTES))
        self._file.check_size(LARGEST_DOCUMENT_BYTES, "JSON of this form", "Save it as JSON Lines")
        document = parsed(path.read_text("utf-8"))
        records = self._table_in(document) if isinstance(document, dict) else document
        records = records if isinstance(records, list) else [records]
        return ((f"record {number:,}", record) for number, record in enumerate(records, 1))

    def _table_in(self, document: dict[str, Any]) -> list[Any]:
        """The list of records that has the most of the wanted columns, or else the object as one record."""
        lists = {key: rows for key, rows in document.items() if isinstance(rows, list) and rows}
        lists = {key: rows for key, rows in lists.items() if all(isinstance(row, dict) for row in rows)}
        if not lists and all(isinstance(value, dict | list) for value in document.values()):
            raise ValueError("it is not a list of records. From pandas, save it with orient='records'")
        found = {
            key: count_found(map(dotted, fields_of(lists[key][:100], self._wanted)), self._wanted)
            for key in lists
        }
        best = [key for key in lists if found[key] == max(found.values())]
        if len(best) > 1:
            raise ValueError(f"it holds several tables, {listed(best)}. Keep one")
        return lists[best[0]] if best else [document]


def _is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not plain_spelling(value))


def _pointer(steps: Steps) -> str:
    return literal("".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps))
