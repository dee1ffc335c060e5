"""The one sheet format, for gold labels and for audits: writing a sheet, and reading it when it comes back.

A row has what the labeller reads, the cells to fill, and a key that ties it to its item however the sheet is
sorted. The key begins with its kind and version.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from truegain.core.files import save_new
from truegain.core.settings import setting
from truegain.core.spelling import as_number, canonical
from truegain.core.wording import listed, quoted
from truegain.evidence.audit_contents import CANNOT_TELL
from truegain.reading.files import File
from truegain.reading.formulas import guarded, unguarded
from truegain.reading.source import open_source
from truegain.reading.transcripts import as_text

KEY_COLUMN = "truegain_key"
MOST_ROWS = 100_000
MOST_LETTERS = 32_767  # in one cell of a spreadsheet

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_UNSURE = (CANNOT_TELL, "can't tell", "can’t tell", "?")
_LOADED_BY = {"tg": "`truegain certify --sheet`", "ta": "`truegain audit load`"}
_NARROWEST, _WIDEST = 14, 60
_LINE_POINTS, _MOST_LINES = 15, 27  # A row is at most 409 points high.


@dataclass(frozen=True)
class Form:
    """A sheet to be written. `rows` has the cells of `columns` for each key."""

    columns: Sequence[str]
    rows: Mapping[str, Sequence[str]]
    to_fill: Sequence[str]
    choices: Sequence[str]
    instructions: Sequence[str]

    @property
    def has_overlong_cell(self) -> bool:
        return any(len(cell) > MOST_LETTERS for row in self.rows.values() for cell in row)

    @property
    def tall_rows(self) -> int:
        """How many rows a spreadsheet cannot show whole."""
        return sum(_lines(row) > _MOST_LINES for row in self.rows.values())


@dataclass(frozen=True)
class Line:
    """A row that has come back, with those of its columns that were asked for and are still there."""

    number: int
    key: str
    cells: Mapping[str, str]

    def __str__(self) -> str:
        return f"row {self.number:,} below the header"


@dataclass(frozen=True)
class Returned:
    name: str
    lines: list[Line]
    notes: list[str]

    def unknown_key(self, line: Line) -> ValueError:
        return ValueError(
            f"{self.name}: {line} has {quoted(line.key)} in {KEY_COLUMN}, which is not a key that was handed "
            "out. Only the rows that were drawn may be labelled, and their keys must not change"
        )

    def sorted_apart(self, fault: str) -> ValueError:
        return ValueError(
            f"{self.name}: rows and keys disagree: {fault}. Some columns were probably sorted or moved "
            "without the others, which puts labels on the wrong items. Undo that, or write the sheet again"
        )

    def as_typed(self, cells: Collection[str], labels: Collection[str]) -> dict[str, str]:
        """The label that each cell stands for, if any. A spreadsheet makes 1 of 01, and 1.1 of 1.10."""
        spelled = {canonical(label): label for label in labels}
        uses = Counter(map(canonical, labels))
        twins: dict[str, list[str]] = {}
        for label in sorted(spelled):
            twins.setdefault(resaved(label), []).append(label)
        meant, written = {}, set(map(canonical, cells))
        for cell in sorted(cells):
            label = canonical(cell)
            alike = twins.get(resaved(label), [])
            if label not in spelled and label.startswith("'") and label[1:] in spelled:
                meant[cell] = spelled[label[1:]]
            elif len(alike) > 1 and len(label) <= min(map(len, alike)) and written & set(alike) <= {label}:
                raise ValueError(
                    f"{self.name}: the label {quoted(cell)} may be any of {listed(alike)}, as spreadsheets "
                    "drop zeros. Format the column as text and write each label in full, after an apostrophe "
                    "if it is the shortest"
                )
            elif label in spelled or len(alike) == 1:
                meant[cell] = spelled.get(label, spelled[alike[0]])
        # Labels that differ only in case must be written exactly.
        return {
            cell: cell if cell in labels else label
            for cell, label in meant.items()
            if cell in labels or uses[canonical(label)] == 1
        }


def resaved(cell: str) -> str:
    """One spelling for all that a spreadsheet may make of a cell."""
    number = as_number(cell)
    return canonical(cell) if number is None else f"{number.normalize():f}"


def is_unsure(cell: str) -> bool:
    return canonical(cell) in _UNSURE


def check_request(out: Path, n: int) -> None:
    if out.suffix.lower() not in (*_SEPARATORS, ".xlsx"):
        raise ValueError(f"{setting('out')} must end in .xlsx, .csv or .tsv, got {out.name}")
    if not 1 <= n <= MOST_ROWS:
        raise ValueError(f"{setting('n')} must be between 1 and {MOST_ROWS:,}, got {n:,}")


def save_sheet(out: Path, form: Form) -> None:
    """Write a new file, in the format that its name says."""
    rows = [[*form.columns, KEY_COLUMN]]
    rows += [
        [*(as_text(cell).replace("\0", "\ufffd") for cell in row), key] for key, row in form.rows.items()
    ]
    if separator := _SEPARATORS.get(out.suffix.lower()):
        save_new(out, delimited(rows, separator))
    elif form.has_overlong_cell:
        raise ValueError(
            f"a text here has more than {MOST_LETTERS:,} characters, and a workbook would cut it short. "
            "Write a .csv file, or label an audit on its page"
        )
    else:
        save_new(out, _workbook(form, rows))


def delimited(rows: Iterable[Sequence[str]], separator: str = ",") -> bytes:
    """CSV in which a spreadsheet finds only text."""
    text = io.StringIO()
    # Quoting everything stops a spreadsheet that expects another separator from finding a formula mid-cell.
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(map(guarded, row) for row in rows)
    content = text.getvalue()
    # Excel reads other alphabets correctly only after a byte-order mark.
    return content.encode("utf-8" if content.isascii() else "utf-8-sig")


def read_sheet(
    path: File,
    newest_key: str,
    to_fill: Sequence[str],
    shown: Sequence[str],
    *,
    worksheet: str | None = None,
    encoding: str | None = None,
) -> Returned:
    """Read a sheet in any format and order. `newest_key` is a kind and a version, such as "tg2"."""
    with open_source(path, [KEY_COLUMN, to_fill[0]], worksheet=worksheet, encoding=encoding) as source:
        found = {KEY_COLUMN: source.position(KEY_COLUMN)}
        found |= {name: j for name in (*to_fill, *shown) if (j := source.find(name)) is not None}
        columns = ", ".join(f"c{j}" for j in found.values())
        rows = source.query(
            f"SELECT row, {columns} FROM numbered ORDER BY row LIMIT {MOST_ROWS + 1}"
        ).fetchall()
    sheet = Returned(source.name, [], [f"{source.name}: {note}" for note in source.notes])
    numbers: dict[str, int] = {}
    for number, key, *texts in rows:
        cells = {name: unguarded(text).strip() for name, text in zip(list(found)[1:], texts, strict=True)}
        line = Line(number, canonical(key), cells)
        if line.key or any(map(cells.get, to_fill)):  # Anything else is somebody's remark.
            _check_key(sheet, line, newest_key)
            if (first := numbers.setdefault(line.key, number)) != number:
                raise ValueError(
                    f"{sheet.name} lists one item twice, in rows {first:,} and {number:,} below the header"
                )
            sheet.lines.append(line)
    source.position(to_fill[0])  # Only now, since the keys may show that this is another kind of sheet.
    if not sheet.lines or len(rows) > MOST_ROWS:
        raise ValueError(f"{sheet.name} must have between 1 and {MOST_ROWS:,} rows")
    return sheet


def _check_key(sheet: Returned, line: Line, newest: str) -> None:
    if (key := re.match(r"(t[ag])(\d{1,9})-", line.key)) is None:
        raise sheet.unknown_key(line)
    if key[1] != newest[:2]:
        raise ValueError(f"{sheet.name} is a sheet for {_LOADED_BY[key[1]]}")
    if int(key[2]) > int(newest[2:]):
        raise ValueError(f"{sheet.name} has version {key[2]}; this truegain reads up to version {newest[2:]}")


def _workbook(form: Form, rows: list[list[str]]) -> bytes:
    content, choices = io.BytesIO(), [*form.choices, CANNOT_TELL]
    with Workbook(content, {"in_memory": True}) as workbook:
        text = {"text_wrap": True, "valign": "top", "num_format": "@"}
        plain, heading = workbook.add_format(text), workbook.add_format(text | {"bold": True, "bottom": 1})
        to_fill = workbook.add_format(text | {"bg_color": "#FFF6DC", "border": 1, "border_color": "#D9D2BC"})
        sheet, guide = workbook.add_worksheet("Items"), workbook.add_worksheet("Instructions")
        sheet.freeze_panes(1, 0)
        # A true class may be one that no model gave, so another entry is queried, not refused.
        options = {
            "validate": "list",
            "source": f"=Instructions!$B$1:$B${len(choices)}",
            "error_type": "warning",
        }
        for column, (name, *cells) in enumerate(zip(*rows, strict=True)):
            sheet.set_column(column, column, min(max(_NARROWEST, *map(len, cells)), _WIDEST))
            _write_text(sheet, (0, column), name, heading)
            for row, cell in enumerate(cells, start=1):
                _write_text(sheet, (row, column), cell, to_fill if name in form.to_fill else plain)
            if name in form.to_fill:
                sheet.data_validation(1, column, len(cells), column, options)
        for row, texts in enumerate(rows):  # LibreOffice would show only each cell's first line.
            sheet.set_row(row, _LINE_POINTS * min(_lines(texts) + 1, _MOST_LINES))
        guide.set_column(0, 1, _WIDEST)
        for row, pair in enumerate(zip_longest(form.instructions, choices, fillvalue="")):
            guide.set_row(row, _LINE_POINTS * min(_lines(pair), _MOST_LINES))
            for column, cell in enumerate(pair):
                _write_text(guide, (row, column), cell, plain)
    return content.getvalue()


def _lines(row: Sequence[str]) -> int:
    """About how many lines the tallest cell takes, allowing for wide letters and for breaks between words."""
    return max(sum(len(line.encode()) // (_WIDEST - 6) + 1 for line in cell.split("\n")) for cell in row)


def _write_text(sheet: Worksheet, place: tuple[int, int], text: str, style: Format) -> None:
    if not text:
        sheet.write_blank(*place, None, style)
    else:  # XlsxWriter takes text between <r> and </r> for its own markup; the space prevents that.
        sheet.write_string(*place, f" {text}" if text.startswith("<r>") else text, style)
