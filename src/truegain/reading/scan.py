"""What each format's reader gives: column names, and SQL for cells that are all text."""

import glob
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Scan:
    """A way to read one file. Column names never enter a query: columns are c0, c1, ... by position."""

    names: list[str]
    sql: str = ""
    # Whether reading one column costs as much as reading all of them.
    reads_whole_rows: bool = False

    def cells(self, used: Collection[int]) -> str:
        """A query for every row. The columns at the positions `used` are likely to be read."""
        return self.sql

    def place(self, row: int) -> str:
        return f"record {row:,}"

    def recover(self) -> bool:
        """After DuckDB has failed: name the faulty line, or say whether another try may succeed."""
        return False


def literal(text: str) -> str:
    """Text as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def file_literal(path: Path) -> str:
    return literal(glob.escape(str(path.resolve())))


def is_empty(column: str) -> str:
    """An SQL test that agrees with `plain_spelling(cell) == ""`."""
    return rf"regexp_full_match({column}, '[\s\pZ\x{{0b}}\x{{1c}}-\x{{1f}}\x{{85}}\x{{feff}}\x{{200b}}]*')"


def id_of(position: int) -> str:
    """SQL for an id. Only the spaces around it are ignored, so that two ids are never taken for one."""
    return f"trim(c{position})"


def value_of(cell: str) -> str:
    """SQL for a cell in one spelling, as formats write 1 and true in different ways."""
    return f"coalesce(TRY_CAST({cell} AS DOUBLE)::TEXT, lower(trim({cell})))"


def hashed(text: str) -> str:
    """SQL for a hash that NumPy can hold, and that is 0 for no text.

    DuckDB's hash alone often confuses texts that differ only in every eighth byte, as numbered ids can.
    The shifted copy puts those bytes elsewhere.
    """
    return f"CASE WHEN {text} = '' THEN 0 ELSE (hash({text}, '....' || {text}) >> 1)::BIGINT END"


def fingerprint(text: str) -> str:
    """The same for prose, whatever its spacing."""
    return hashed(rf"trim(regexp_replace(nfc_normalize({text}), '[\s\pZ]+', ' ', 'g'))")
