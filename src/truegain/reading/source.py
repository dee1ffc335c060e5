"""Any table as a DuckDB relation whose cells are all text."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineError

from truegain.core.wording import listed, quoted
from truegain.reading import json_records, parquet, workbooks
from truegain.reading.delimited import scan_delimited
from truegain.reading.files import File, LocalFile, local_file
from truegain.reading.headers import locate
from truegain.reading.scan import Scan, file_literal, is_empty, literal

__all__ = ["Source", "literal", "open_source"]


class Source:
    """An open table. Queries read `cells`, `filled` (no blank rows) or `numbered` (the same, with `row`).

    The column at position j of `names` is called cj in a query.
    """

    def __init__(
        self, name: str, size: int, scan: Scan, connection: duckdb.DuckDBPyConnection, scratch: Path
    ) -> None:
        self.name, self.path, self.size = name, Path(name), size
        self.names, self.notes = scan.names, list(scan.notes)
        self.warnings: list[str] = []
        self.unmatched: dict[str, int] = {}
        self.scan, self.connection, self.scratch = scan, connection, scratch
        self._used: dict[int, None] = {}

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

    def query(self, sql: str) -> duckdb.DuckDBPyConnection:
        return self._execute("", sql)

    def store(self, table: str, sql: str) -> None:
        """Keep a query's rows as a temporary table, which sources opened beside this one can read too."""
        self._execute(f"CREATE OR REPLACE TEMP TABLE {table} AS ", sql)

    def store_with_ids(self, table: str, ids: str, rest: str) -> None:
        """The same for `SELECT ids AS id, rest`, with the ids spelled as every join compares them.

        Only the spaces around an id are ignored, and the ".0" that a column of floats gives to all of them.
        """
        self.store(table, f"SELECT trim({ids}) AS id, {rest}")
        other = rf"FROM {table} WHERE NOT regexp_full_match(id, '(-?\d+\.0)?') LIMIT 1"
        if not self.connection.execute(other).fetchall():
            self.connection.execute(f"UPDATE {table} SET id = left(id, -2)")

    def _execute(self, statement: str, sql: str) -> duckdb.DuckDBPyConnection:
        everything = f"concat({', '.join(f'c{j}' for j in range(len(self.names)))})"
        visible = f"ascii(c{next(iter(self._used), 0)}) BETWEEN 33 AND 126"
        filled = f"CASE WHEN {visible} THEN true ELSE NOT {is_empty(everything)} END"
        tables = (
            f"WITH cells AS NOT MATERIALIZED ({self.scan.cells(self._used)}), "
            f"filled AS NOT MATERIALIZED (FROM cells WHERE {filled}), "
            f"numbered AS NOT MATERIALIZED ({self.scan.numbered()}) "
        )
        with _failures_named(self.name):
            try:
                # Stored first: a result that is streamed could meet a faulty row after this call returns.
                self.connection.execute(
                    (statement or "CREATE OR REPLACE TEMP TABLE answer AS ") + tables + sql
                )
            except duckdb.InvalidInputException:
                if (careful := self.scan.careful()) is None:
                    raise
                self.scan = careful
                self.notes += careful.notes
                return self._execute(statement, sql)
        return self.connection if statement else self.connection.execute("FROM answer")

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
        scan = _scan(
            file,
            wanted if file.suffix in (*parquet.SUFFIXES, *json_records.SUFFIXES) else [*wanted, *likely],
            worksheet,
            connection,
            scratch,
        )
        if not "".join(scan.names).strip():
            raise ValueError(f"{file.name} is empty: it has no column names")
        yield Source(file.name, file.path.stat().st_size, scan, connection, scratch)


def _scan(
    file: LocalFile,
    wanted: Sequence[str],
    worksheet: str | None,
    connection: duckdb.DuckDBPyConnection,
    scratch: Path,
) -> Scan:
    if file.suffix in workbooks.SUFFIXES:
        return workbooks.scan_workbook(file, wanted, worksheet, scratch)
    if file.suffix in parquet.SUFFIXES:
        return parquet.scan_parquet(file, wanted, connection)
    if file.suffix in json_records.SUFFIXES:
        return json_records.scan_json(file, wanted, connection, scratch)
    return scan_delimited(file, wanted, scratch)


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
    except (duckdb.Error, CalamineError) as error:
        cause = re.sub(r"^[\w ]+ Error: ", "", str(error).splitlines()[0]).strip()
        raise ValueError(f"{name} cannot be read: {cause}") from None
