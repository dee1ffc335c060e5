"""Text separated by commas, tabs, semicolons or bars. DuckDB reads it, once we have found the header."""

import csv
import io
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from truegain.core.spelling import plain_spelling
from truegain.core.wording import quoted
from truegain.reading.files import LocalFile, chunks
from truegain.reading.headers import Header, find_header
from truegain.reading.limits import LONGEST_ROW_BYTES
from truegain.reading.scan import Scan, file_literal, literal

_ALL_BUT_QUOTES_AND_ENDS = bytes(set(range(256)) - set(b'"\r\n'))


def scan_delimited(file: LocalFile, wanted: Sequence[str], scratch: Path) -> Scan:
    csv.field_size_limit(max(LONGEST_ROW_BYTES, csv.field_size_limit()))
    top = file.start(LONGEST_ROW_BYTES)

    def rows(separator: str) -> Iterator[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(top), "utf-8", errors="ignore", newline="")
        with suppress(csv.Error):
            yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)

    header = max((find_header(mark, rows(mark), wanted) for mark in ",\t;|"), key=lambda each: each.merit)
    return DelimitedScan(file, header, scratch) if header.merit[1] else Scan([])


class DelimitedScan(Scan):
    """`header.reading` is the separator. A worksheet's copy is placed by its rows, and text by its lines."""

    def __init__(self, file: LocalFile, header: Header[str], scratch: Path, unit: str = "line") -> None:
        super().__init__(header.names, reads_whole_rows=True)
        self._file, self._separator, self._unit, self._quote = file, header.reading, unit, '"'
        self._path, self._skip, self._parallel = file.path, 1, True
        with file.path.open(encoding="utf-8", newline="") as text:
            top = csv.reader(text, delimiter=self._separator, skipinitialspace=True)
            self._top_rows, self._top_lines = len(list(islice(top, header.rows_above + 1))), top.line_num
        doubtful, mixed_ends = _survey(file.path)
        if self._top_lines > 1 or mixed_ends:  # DuckDB would stumble over either.
            self._path, self._skip = scratch / "body.csv", 0
            with file.path.open(encoding="utf-8") as text, self._path.open("w", encoding="utf-8") as copy:
                list(islice(text, self._top_lines))
                shutil.copyfileobj(text, copy)
        if doubtful:
            self.recover()

    def cells(self, used: object) -> str:
        types = ", ".join(f"c{j}: 'VARCHAR'" for j in range(len(self.names)))
        return (
            f"SELECT coalesce(COLUMNS(*), '') FROM read_csv({file_literal(self._path)}, auto_detect = false, "
            f"header = false, skip = {self._skip}, delim = {literal(self._separator)}, columns = "
            f"{{{types}}}, quote = '{self._quote}', escape = '{self._quote}', null_padding = true, "
            f"compression = 'none', parallel = {self._parallel}, max_line_size = "
            f"{2 * LONGEST_ROW_BYTES + 10**5}, hive_partitioning = false)"
        )

    def place(self, row: int) -> str:
        filled = (first for first, _, cells in self._rows() if plain_spelling("".join(cells)))
        return f"{self._unit} {next(islice(filled, row - 1, None)):,}"

    def recover(self) -> bool:
        """Cells of several lines need a serial scan, in which DuckDB lets a stray quote hide rows."""
        if not self._parallel:
            return False
        self._parallel = False
        try:
            self._check_rows()
        except ValueError:
            # Many programs write tab-separated text with no quoting at all.
            self._quote = ""
            widths = {len(cells) for *_, cells in self._rows() if cells} if self._separator == "\t" else None
            if widths != {len(self.names)}:
                raise
        return True

    def _rows(self) -> Iterator[tuple[int, int, list[str]]]:
        """The first line, the last line and the cells of each row below the header."""
        quoting: Any = csv.QUOTE_MINIMAL if self._quote else csv.QUOTE_NONE
        with self._file.path.open(encoding="utf-8", newline="") as text:
            lines = islice(iter(lambda: text.readline(2 * LONGEST_ROW_BYTES), ""), self._top_lines, None)
            reader = csv.reader(
                lines, delimiter=self._separator, skipinitialspace=True, strict=True, quoting=quoting
            )
            first = self._top_lines + 1
            try:
                for row, cells in enumerate(reader, self._top_rows + 1):
                    last = self._top_lines + reader.line_num
                    if len(self._separator.join(cells).encode()) > LONGEST_ROW_BYTES:
                        raise csv.Error("too long")
                    yield (first, last, cells) if self._unit == "line" else (row, row, cells)
                    first = last + 1
            except csv.Error as error:
                raise ValueError(
                    f"{self._file.name}: the row at line {first:,} has an unmatched double quote, or is over "
                    f"the limit of {LONGEST_ROW_BYTES // 10**6} MB ({error})"
                ) from None

    def _check_rows(self) -> None:
        name, width, spanning, doubtful = self._file.name, len(self.names), 0, []
        for first, last, cells in self._rows():
            if "".join(cells[width:]):
                raise ValueError(
                    f"{name}: line {first:,} has {len(cells):,} cells but the header has {width}. A cell "
                    f"that holds {quoted(self._separator)} must be in double quotes"
                )
            spanning += last > first
            doubtful += [(first, last)] if last > first and self._looks_like_rows(cells) else []
        # Among many cells of prose, a few have two lines with just the right number of commas.
        for first, last in doubtful:
            if last - first > 2 or 2 * len(doubtful) > spanning:
                raise ValueError(
                    f"{name}: a double quote on line {first:,} closes only on line {last:,}, and the lines "
                    "look like rows of their own. Remove the stray quotes or, if it really is one cell, "
                    "save the table as .jsonl, .parquet or .xlsx"
                )

    def _looks_like_rows(self, cells: list[str]) -> bool:
        """Whether a row of several lines would be as many whole rows if its quotes were plain text."""
        mark = self._separator
        joined = mark.join(cell if "\n" in cell or "\r" in cell else cell.replace(mark, "") for cell in cells)
        whole = [line.count(mark) == len(self.names) - 1 for line in joined.splitlines() if line.strip()]
        return len(whole) > 1 and whole[0] and whole[-1] and 2 * sum(whole) > len(whole)


def _survey(path: Path) -> tuple[bool, bool]:
    """Whether some line is very long or leaves a quote open, and whether the lines end in several ways."""
    doubtful, ends = False, set()
    for chunk in chunks(path):
        doubtful |= len(chunk) >= LONGEST_ROW_BYTES  # DuckDB would skip such a line in silence.
        if b'"' in chunk and not doubtful:
            marks = chunk.translate(None, _ALL_BUT_QUOTES_AND_ENDS)
            doubtful = marks.count(b'"') != 2 * marks.count(b'""')
        if b"\r" in chunk:
            ends.add("\r\n" if chunk.count(b"\r") == chunk.count(b"\r\n") == chunk.count(b"\n") else "mixed")
        elif b"\n" in chunk:
            ends.add("\n")
    return doubtful, len(ends) > 1 or "mixed" in ends
