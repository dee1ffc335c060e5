"""Keeping a spreadsheet from running users' text as a formula, in a way that can be undone exactly."""

import re

# Text that already begins with apostrophes gains one too, or it could not be told from guarded text.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


def guarded(cell: str) -> str:
    """The cell as it is written to CSV: after an apostrophe, if it would be run."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
