"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from truegain.core.settings import setting
from truegain.core.wording import listed, quoted
from truegain.reading.files import LocalFile
from truegain.reading.grids import Grid, GridCopy, Rows
from truegain.reading.headers import find_header
from truegain.reading.scan import Scan

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
LARGEST_BYTES = 50_000_000


def worksheet_names(file: LocalFile) -> list[str]:
    """The worksheets of a file; none unless it is a workbook."""
    if file.suffix not in SUFFIXES:
        return []
    with _open(file) as book:
        return book.sheet_names


def scan_workbook(file: LocalFile, wanted: Sequence[str], worksheet: str | None, scratch: Path) -> Scan:
    with _open(file) as book:
        if worksheet is not None and worksheet not in book.sheet_names:
            raise ValueError(
                f"{file.name} has no worksheet {quoted(worksheet)}. It has {listed(book.sheet_names)}"
            )
        names = book.sheet_names if worksheet is None else [worksheet]
        sheets = {name: book.get_sheet_by_name(name) for name in names}

    def rows(name: str) -> Rows:
        first = (sheets[name].start or (0, 0))[0] + 1
        return enumerate(([_text(cell) for cell in row] for row in sheets[name].to_python()), first)

    headers = [find_header(name, (row for _, row in rows(name)), wanted) for name in names]
    header = max(headers, key=lambda option: option.merit)
    if not header.merit[1]:
        return Scan([])
    rivals = [option.reading for option in headers if option.found == header.found and option.merit[1] > 1]
    if len(rivals) > 1 and (header.found or not wanted):
        raise ValueError(
            f"{file.name} has these columns on several worksheets, {listed(rivals)}. "
            f"Choose one with {setting('worksheet')}"
        )
    return GridCopy(Grid(file.name, header, partial(rows, header.reading), wanted, "row"), scratch)


def _open(file: LocalFile) -> CalamineWorkbook:
    file.check_size(LARGEST_BYTES, "a workbook", "Save it as CSV")
    try:
        return CalamineWorkbook.from_path(file.path)
    except CalamineError as error:
        raise ValueError(f"{file.name} cannot be read: {error}") from None


def _text(cell: object) -> str:
    """A workbook keeps the id 12 as 12.0, and a text file does not."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
