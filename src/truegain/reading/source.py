"""Any table as a DuckDB relation whose cells are all text."""

import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import duckdb
import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineError

from truegain.core.gate import Blocker
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, quoted
from truegain.reading.delimited import scan_delimited
from truegain.reading.files import JSON, PARQUET, WORKBOOKS, File, local_file
from truegain.reading.headers import column_key, locate
from truegain.reading.json_records import JsonScan
from truegain.reading.limits import MOST_COLUMNS
from truegain.reading.parquet import scan_parquet
from truegain.reading.scan import Scan, file_literal, is_empty, literal
from truegain.reading.workbooks import scan_workbook

_MAY_BE_HEADER = "a row may be a header"
_NAMES_WATCHED = 12
_COLUMNS_OF_A_BLANK_ROW = 100


class Source:
    """An open table. Queries read `cells`, `filled` (no blank rows) or `numbered` (the same, with `row`).

    The column at position j of `names` is called cj in a query. Repeats of the header are left out: they are
    known by a column's name in the `watched` column, since testing every cell would be slow.
    """

    def __init__(
        self,
        name: str,
        size: int,
        scan: Scan,
        connection: duckdb.DuckDBPyConnection,
        scratch: Path,
        watched: int | None = None,
    ) -> None:
        self.name, self.size, self.names = name, size, scan.names
        self.notes: list[str] = []
        self.blockers: list[Blocker] = []
        self.unmatched: dict[str, int] = {}
        self.lost = 0
        self.at_stake: dict[Blocker, int] = {}
        self.scan, self.connection, self.scratch = scan, connection, scratch
        self._used: dict[int, None] = {} if watched is None else {watched: None}
        self._is_body = self._is_watched = self._is_kept = "true"
        if watched is not None:
            names = {self.names[watched], *self.names[:_NAMES_WATCHED]} - {""}
            forms = (str, str.strip, str.lower, str.upper, str.capitalize)
            spellings = {mark + form(name) for name in names for form in forms for mark in ("", " ")}
            spellings |= {f"\ufeff{name}" for name in names}
            listing = ", ".join(map(literal, sorted(spellings)))
            longest = max(len(spelling.encode()) for spelling in spellings)
            # The length rules out most ids, and costs far less than the search.
            self._is_watched = f"strlen(c{watched}) <= {longest} AND list_contains([{listing}], c{watched})"
            self._is_body = f"CASE WHEN {self._is_watched} THEN error('{_MAY_BE_HEADER}') ELSE true END"

    def where(self, test: str) -> "Source":
        """The rows that pass an SQL test. They keep their numbers."""
        part = copy(self)
        part._is_kept, part.notes = test, []
        return part

    def find(self, name: str) -> int | None:
        """The position of a column, or None."""
        if (position := locate(name, self.names, self.name)) is not None:
            self.use(position)
        return position

    def use(self, position: int) -> int:
        """Say that queries will read this column."""
        self._used[position] = None
        return position

    def position(self, name: str) -> int:
        if (position := self.find(name)) is None:
            found = listed((other for other in self.names if other.strip()), most=60)
            raise ValueError(f"{self.name} has no column {quoted(name)}. Columns found: {found}")
        return position

    def title(self, position: int) -> str:
        """A column's name in its own file."""
        return self.names[position]

    def place(self, row: int) -> str:
        """Where a person finds a row in the file, such as "line 17". It reads the file again."""
        return self.scan.place(row)

    def place_among_filled(self, index: int) -> str:
        return self.place(self.query(f"SELECT row FROM numbered LIMIT 1 OFFSET {index}").fetchall()[0][0])

    def query(self, sql: str) -> duckdb.DuckDBPyConnection:
        return self._execute("", sql)

    def store(self, table: str, sql: str) -> None:
        """Keep a query's rows as a temporary table, which sources opened beside this one can read too."""
        self._execute(f"CREATE OR REPLACE TEMP TABLE {table} AS ", sql)

    def store_with_ids(self, table: str, ids: str, rest: str) -> None:
        """The same for `SELECT ids AS id, rest`, with the ids spelled as every join compares them.

        Only the spaces around an id are ignored, and the ".0" that a column of floats gives to all of them.
        """
        # Trimming is slow, and few ids need it.
        bare = f"ascii({ids}) BETWEEN 33 AND 126 AND NOT (suffix({ids}, ' ') OR suffix({ids}, chr(160)))"
        self.store(table, f"SELECT CASE WHEN {bare} THEN {ids} ELSE trim({ids}) END AS id, {rest}")
        other = rf"FROM {table} WHERE NOT regexp_full_match(id, '(-?\d+\.0)?') LIMIT 1"
        if not self.connection.execute(other).fetchall():
            self.connection.execute(f"UPDATE {table} SET id = left(id, -2)")

    def _execute(self, statement: str, sql: str) -> duckdb.DuckDBPyConnection:
        seen = sorted({*range(min(len(self.names), _COLUMNS_OF_A_BLANK_ROW)), *self._used})
        everything = f"concat({', '.join(f'c{j}' for j in seen)})"
        visible = f"ascii(c{next(iter(self._used), 0)}) BETWEEN 33 AND 126"
        filled = f"CASE WHEN {visible} THEN true ELSE NOT {is_empty(everything)} END"
        kept = f"{self._is_body} AND {self._is_kept}"
        # A skipped header keeps its number, as sheets count it.
        tables = (
            f"WITH scanned AS NOT MATERIALIZED ({self.scan.cells(self._used)}), "
            f"cells AS NOT MATERIALIZED (FROM scanned WHERE {kept}), "
            f"filled AS NOT MATERIALIZED (FROM cells WHERE {filled}), "
            f"numbered AS NOT MATERIALIZED (FROM (SELECT row_number() OVER () AS row, * FROM scanned "
            f"WHERE {filled}) WHERE {kept}) "
        )
        with _failures_named(self.name):
            try:
                # Stored first: a result that is streamed could meet a faulty row after this call returns.
                self.connection.execute(
                    (statement or "CREATE OR REPLACE TEMP TABLE answer AS ") + tables + sql
                )
            except duckdb.Error as error:
                if isinstance(error, duckdb.InterruptException | duckdb.OutOfMemoryException):
                    raise
                if str(error).endswith(_MAY_BE_HEADER):
                    self._settle_headers()
                elif not self.scan.recover():
                    raise
                return self._execute(statement, sql)
        return self.connection if statement else self.connection.execute("FROM answer")

    def _settle_headers(self) -> None:
        """Skip the rows that repeat the header, and refuse any that has the columns in another order."""
        keys, self._is_body = [canonical(name) for name in self.names], "true"
        listing = ", ".join(map(literal, keys))
        cells = ", ".join(f"lower(trim(c{j}, ' \ufeff'))" for j in range(len(keys)))
        named = f"[coalesce(list_position([{listing}], nullif(cell, '')), 0) FOR cell IN [{cells}]]"
        rows = self.query(
            f"SELECT {named} AS named, count(*), min(row) FROM numbered WHERE {self._is_watched} "
            "GROUP BY named ORDER BY min(row)"
        ).fetchall()
        # Columns A and B may hold the labels A and B. Those then also occur in rows that are no header.
        enough = max(1, sum(map(bool, keys)) / 2)
        labels = {0}.union(*(places for places, *_ in rows if len(set(places) - {0}) <= enough))
        headers = [row for row in rows if not labels.issuperset(row[0])]
        for places, _, first in headers:
            if any(
                place and column_key(keys[place - 1]) != column_key(keys[j]) for j, place in enumerate(places)
            ):
                raise ValueError(
                    f"{self.name}: {self.place(first)} is a second header, with the columns in another "
                    "order. Put every part of the file in the order of the first header"
                )
        if headers:
            patterns = [places for places, *_ in headers]
            self._is_body = (
                f"CASE WHEN {self._is_watched} THEN NOT list_contains({patterns}, {named}) ELSE true END"
            )
            self.notes.append(
                f"Skipped {counted(sum(row[1] for row in headers), 'repeat')} of the header row."
            )

    def find_rows(self, cells: Mapping[str, Iterable[str]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rows, in order, that equal one of these combinations of cells, and which one each equals."""
        listing = self.scratch / "combinations.jsonl"
        with listing.open("w", encoding="utf-8") as file:
            for position, combination in enumerate(zip(*cells.values(), strict=True)):
                print(json.dumps(dict(zip(cells, combination, strict=True), place=position)), file=file)
        types = ", ".join(f"{column}: 'VARCHAR'" for column in cells)
        found = self.query(
            f"SELECT row, place FROM numbered JOIN read_json({file_literal(listing)}, "
            f"columns = {{{types}, place: 'BIGINT'}}) USING ({', '.join(cells)}) ORDER BY row"
        ).fetchnumpy()
        return np.asarray(found["row"]), np.asarray(found["place"])


@contextmanager
def open_source(
    path: File,
    wanted: Sequence[str],
    *,
    likely: Sequence[str] = (),
    worksheet: str | None = None,
    encoding: str | None = None,
    beside: Source | None = None,
) -> Iterator[Source]:
    """Open a table whose header names the `wanted` columns. Every reading failure is a ValueError.

    Args:
        path: A file, a pipe, or "-" for standard input. It may be compressed with gzip.
        wanted: Names by which to find the header, the worksheet and positions in nested lists.
        likely: Further names that mark the header, though it need not have them.
        worksheet: The worksheet to read, if the file is a workbook.
        encoding: That of text which is not UTF-8 and has no byte-order mark.
        beside: An open source whose stored tables this one's queries may read.
    """
    with ExitStack() as stack:
        file = stack.enter_context(local_file(path, encoding=encoding))
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="truegain-")))
        connection = stack.enter_context(_connect(scratch)) if beside is None else beside.connection
        stack.enter_context(_failures_named(file.name))
        if file.suffix in PARQUET:
            scan = scan_parquet(file, wanted, connection)
        elif file.suffix in JSON:
            scan = JsonScan(file, wanted, connection, scratch)
        elif file.suffix in WORKBOOKS:
            scan = scan_workbook(file, [*wanted, *likely], worksheet, scratch)
        else:
            scan = scan_delimited(file, [*wanted, *likely], scratch)
        if not "".join(scan.names).strip():
            raise ValueError(f"{file.name} is empty: it has no column names")
        if len(scan.names) > MOST_COLUMNS:
            raise ValueError(
                f"{file.name} has {len(scan.names):,} columns, and the limit is {MOST_COLUMNS:,}"
            )
        keys = list(map(column_key, scan.names))
        watched = next((keys.index(key) for key in map(column_key, [*wanted, *likely]) if key in keys), 0)
        yield Source(file.name, file.path.stat().st_size, scan, connection, scratch, watched)


def _connect(scratch: Path) -> duckdb.DuckDBPyConnection:
    spill = str(scratch / "spill")
    settings = {"autoinstall_known_extensions": False, "temp_directory": spill, "memory_limit": "600MB"}
    connection = duckdb.connect(config=settings)  # type: ignore[arg-type]
    # In Jupyter without ipywidgets there is no bar, and DuckDB refuses even to turn it off.
    with suppress(duckdb.InvalidInputException):
        connection.execute("SET enable_progress_bar = false")
    return connection


@contextmanager
def _failures_named(name: str) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, CalamineError, BadZipFile, zlib.error) as error:
        cause = re.sub(r"^[\w ]+ Error: ", "", str(error).splitlines()[0]).strip()
        raise ValueError(f"{name} cannot be read: {cause}") from None
