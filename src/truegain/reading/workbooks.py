"""Excel and OpenDocument workbooks."""

import csv
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from python_calamine import CalamineWorkbook

from truegain.core.settings import setting
from truegain.core.wording import listed, quoted
from truegain.reading.delimited import DelimitedScan
from truegain.reading.files import WORKBOOKS, LocalFile
from truegain.reading.headers import find_header
from truegain.reading.limits import LARGEST_UNPACKED_WORKBOOK_BYTES, LARGEST_WORKBOOK_BYTES
from truegain.reading.scan import Scan

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]*? )?r="([A-Z]+)(\d+)"[^>/]*>')
_FAR_ODS_CELL = re.compile(
    rb'number-rows-repeated="\d{6,}"(?:(?!</table:table>).)*?office:value-type', re.DOTALL
)
_SMALL_AREA = 2_000_000
_LEAST_SHARE_FILLED = 0.05


def worksheet_names(file: LocalFile) -> list[str]:
    """The worksheets of a file; none unless it is a workbook."""
    if file.suffix not in WORKBOOKS:
        return []
    with CalamineWorkbook.from_path(file.path) as book:
        return book.sheet_names


def scan_workbook(file: LocalFile, wanted: Sequence[str], worksheet: str | None, scratch: Path) -> Scan:
    file.check_size(LARGEST_WORKBOOK_BYTES, "a workbook", "Save it as CSV")
    if zipfile.is_zipfile(file.path):
        _check_parts(file)
    with CalamineWorkbook.from_path(file.path) as book:
        if worksheet is not None and worksheet not in book.sheet_names:
            raise ValueError(
                f"{file.name} has no worksheet {quoted(worksheet)}. It has {listed(book.sheet_names)}"
            )
        names = book.sheet_names if worksheet is None else [worksheet]
        sheets = {name: book.get_sheet_by_name(name) for name in names}

    def rows(name: str) -> Iterator[list[str]]:
        return ([_text(cell) for cell in row] for row in sheets[name].to_python())

    headers = [find_header(name, rows(name), wanted) for name in names]
    header = max(headers, key=lambda option: option.merit)
    if not header.merit[1]:
        return Scan([])
    rivals = [option.reading for option in headers if option.found == header.found and option.merit[1] > 1]
    if len(rivals) > 1 and (header.found or not wanted):
        raise ValueError(
            f"{file.name} has these columns on several worksheets, {listed(rivals)}. "
            f"Choose one with {setting('worksheet')}"
        )
    copy, above = scratch / "worksheet.csv", (sheets[header.reading].start or (0, 0))[0]
    with copy.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows([*[[]] * above, *rows(header.reading)])
    header = replace(header, reading=",", rows_above=header.rows_above + above)
    return DelimitedScan(replace(file, path=copy), header, scratch, "row")


def _check_parts(file: LocalFile) -> None:
    """The reader fills in every cell up to the last one, and takes a formula's stored value on trust."""
    with zipfile.ZipFile(file.path) as book:
        if sum(part.file_size for part in book.infolist()) > LARGEST_UNPACKED_WORKBOOK_BYTES:
            limit = LARGEST_UNPACKED_WORKBOOK_BYTES // 10**6
            raise ValueError(
                f"{file.name} unpacks to over {limit} MB, the limit for a workbook. Save it as CSV"
            )
        names = book.namelist()
        # Programs that write formulas without working them out ask the spreadsheet to do so.
        pending = "xl/workbook.xml" in names and re.search(
            rb'fullCalcOnLoad="[1t]', book.read("xl/workbook.xml")
        )
        for xml in (
            book.read(name) for name in names if re.match(r"xl/worksheets/[^/]+\.xml|content\.xml", name)
        ):
            if (pending and re.search(rb"<(\w+:)?f[ >]", xml)) or b"</f></c>" in xml:
                raise ValueError(
                    f"{file.name} has formulas that were never calculated. Open it in a spreadsheet, have it "
                    "recalculate, and save it"
                )
            if _is_sparse(xml) or _FAR_ODS_CELL.search(xml):
                raise ValueError(
                    f"{file.name} has a stray cell far beyond its table, past the limit of {_SMALL_AREA:,} "
                    "mostly empty cells. Ctrl+End finds it: delete it, or copy the table to a new workbook"
                )


def _is_sparse(xml: bytes) -> bool:
    filled, columns, last_row = 0, {b"A"}, b"0"
    for cell in _FILLED_CELL.finditer(xml):
        filled, last_row = filled + 1, cell[2]
        columns.add(cell[1])
    width = max(reduce(lambda number, letter: 26 * number + letter - 64, column, 0) for column in columns)
    return width * int(last_row) > max(_SMALL_AREA, filled / _LEAST_SHARE_FILLED)


def _text(cell: object) -> str:
    """A workbook keeps the id 12 as 12.0, and a text file does not."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
