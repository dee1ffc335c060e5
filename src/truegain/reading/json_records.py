"""JSON Lines, arrays of objects, and the tables that pandas writes as one object."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from truegain.core.spelling import tidy
from truegain.core.wording import listed
from truegain.reading.files import LocalFile
from truegain.reading.headers import count_found
from truegain.reading.nesting import Steps, dotted, fields_of
from truegain.reading.scan import DOUBT, AmbiguousFileError, Scan, file_literal, literal

SUFFIXES = (".jsonl", ".ndjson", ".json")
_ROWS_SEARCHED_FIRST = 10_000
_MOST_SHAPES = 1000
_SPACE = re.compile(r"[\s\ufeff]*")


def scan_json(
    file: LocalFile, wanted: Sequence[str], connection: duckdb.DuckDBPyConnection, scratch: Path
) -> Scan:
    scan = _JsonScan(file, wanted, scratch)
    with suppress(duckdb.InvalidInputException):
        # A lone object may be a whole table.
        if len(connection.execute(f"SELECT 1 FROM {scan.objects} LIMIT 2").fetchall()) > 1:
            return scan.with_fields(connection)
    scan.careful()
    return scan.with_fields(connection)


class _JsonScan(Scan):
    def __init__(self, file: LocalFile, wanted: Sequence[str], scratch: Path) -> None:
        super().__init__([])
        self._file, self._wanted, self._copy = file, wanted, scratch / "copy.jsonl"
        self._path, self._pointers = file.path, list[str]()

    @property
    def objects(self) -> str:
        return (
            f"(FROM read_json_objects({file_literal(self._path)}, format = 'auto', "
            "hive_partitioning = false, compression = 'uncompressed') "
            f"WHERE CASE WHEN json ^@ '{{' THEN true ELSE {DOUBT} END)"
        )

    def with_fields(self, connection: duckdb.DuckDBPyConnection) -> Scan:
        for limit in (f"LIMIT {_ROWS_SEARCHED_FIRST}", ""):
            shapes = connection.execute(
                f"SELECT json_structure(json) AS shape FROM (FROM {self.objects} {limit}) "
                f"GROUP BY shape ORDER BY count(*) DESC, shape LIMIT {_MOST_SHAPES}"
            ).fetchall()
            fields = fields_of([json.loads(shape) for (shape,) in shapes], self._wanted)
            self.names, self._pointers = list(map(dotted, fields)), list(map(_pointer, fields))
            if count_found(self.names, self._wanted) == len(self._wanted):
                break
        return self

    def cells(self, used: Collection[int]) -> str:
        # Each call parses the record again, so the columns in use are taken out in one.
        together, cells = sorted({0, *used}), []
        for j, pointer in enumerate(self._pointers):
            text = f"taken[{together.index(j) + 1}]" if j in together else f"(json ->> {pointer})"
            absent = f"CASE WHEN {text} = 'NaN' THEN json_type(json, {pointer}) <> 'VARCHAR' END"
            cells.append(f"CASE WHEN {absent} THEN '' ELSE coalesce({text}, '') END AS c{j}")
        pointers = ", ".join(self._pointers[j] for j in together)
        taken = f"SELECT json, json_extract_string(json, [{pointers}]) AS taken FROM {self.objects}"
        return f"SELECT {', '.join(cells)} FROM ({taken})"

    def careful(self) -> Scan | None:
        if self._path == self._copy:
            return None
        # Half of an emoji, left by cutting text short, is kept as a question mark.
        with self._copy.open("w", encoding="utf-8", errors="replace") as copy:
            for _, record in self._records():
                print(json.dumps(record, ensure_ascii=False), file=copy)
        self._path = self._copy
        return self

    def place(self, row: int) -> str:
        places = (place for place, record in self._records() if not all(map(_is_blank, record.values())))
        return next(islice(places, row - 1, None))

    def _records(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for place, record in self._values():
            if not isinstance(record, dict):
                raise ValueError(f"{self._file.name}: {place} is not an object with named fields")
            yield place, record

    def _values(self) -> Iterator[tuple[str, Any]]:
        with self._file.path.open(encoding="utf-8-sig") as text:
            top = list(islice(filter(str.strip, text), 2))
            text.seek(0)
            if len(top) == 2 and re.fullmatch(r"\s*\{.*\}\s*", top[0]):
                for number, line in enumerate(text, 1):
                    yield from ((f"line {number:,}", value) for value in self._parsed(line, number))
                return
            self._file.check_size(500_000_000, "JSON of this form", "Save it as JSON Lines")
            values = self._parsed(text.read(), 1)
        if len(values) == 1 and isinstance(values[0], dict):
            if (table := self._table_in(values[0])) != values:
                self.corrections = ["it reads the file's one object as a table, not as one record"]
            values = table
        records = (record for value in values for record in (value if isinstance(value, list) else [value]))
        yield from ((f"record {number:,}", record) for number, record in enumerate(records, 1))

    def _parsed(self, text: str, line: int) -> list[Any]:
        values, end = [], 0
        try:
            while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
                value, end = _DECODER.raw_decode(text.rstrip("\n") if line > 1 else text, start)
                values.append(value)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"{self._file.name} cannot be read: line {line + error.lineno - 1:,} is not JSON "
                f"({error.msg}, at character {error.colno:,})"
            ) from None
        return values

    def _table_in(self, document: dict[str, Any]) -> list[Any]:
        """The records in a lone object, by whichever reading has the most of the wanted columns."""
        lists = {key: value for key, value in document.items() if _is_records(value)}
        readings = [*_pandas_readings(document), *lists.values(), [document]]

        def found(records: list[Any]) -> int:
            return count_found(map(dotted, fields_of(records[:100], self._wanted)), self._wanted)

        best = max(readings, key=found)
        rivals = [key for key, records in lists.items() if found(records) == found(best)]
        if len(rivals) > 1 and found(best):
            raise AmbiguousFileError(
                f"{self._file.name} holds several tables with these columns, {listed(rivals)}. Keep one"
            )
        return best


_DECODER = json.JSONDecoder(strict=False)


def _pandas_readings(document: dict[str, Any]) -> Iterator[list[Any]]:
    values, names, rows = list(document.values()), document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            yield [dict(zip(map(str, names), row, strict=True)) for row in rows]
    elif all(isinstance(value, dict) for value in values):
        keys = dict.fromkeys(key for column in values for key in column)
        by_column = [{name: document[name].get(key) for name in document} for key in keys]
        readings = [_indexed(by_column, keys), _indexed(values, document)]
        yield from reversed(readings) if all(map(str.isdecimal, document)) else readings
    elif len(values) > 1 and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        yield [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]


def _indexed(records: list[dict[str, Any]], keys: Collection[str]) -> list[dict[str, Any]]:
    return [{**record, "index": record.get("index", key)} for record, key in zip(records, keys, strict=True)]


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _is_blank(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not tidy(value))


def _pointer(steps: Steps) -> str:
    return literal("".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps))
