"""The distinct rows of a few columns with their counts. DuckDB counts; spelling is tidied afterwards."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from truegain.core.settings import setting
from truegain.core.spelling import plain_spelling
from truegain.core.wording import listed, quoted
from truegain.reading.runs import Mask as Mask
from truegain.reading.scan import literal
from truegain.reading.source import Source

MOST_GROUPS = 2_000_000
MOST_LABELS = 10_000
_ROWS_SEARCHED_FIRST = 30_000
_EVERY_ID_BYTES = 20_000_000
_LABEL_ROLES = ("incumbent", "candidate", "report", "truth", "gold")


@dataclass(frozen=True)
class Texts:
    """A column in which group i holds `values[codes[i]]`."""

    codes: NDArray[np.int64]
    values: list[str]

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Texts":
        index: dict[str, int] = {}
        return cls(np.array([index.setdefault(cell, len(index)) for cell in cells], np.int64), list(index))

    def where(self, test: Callable[[str], bool]) -> Mask:
        return np.array([test(value) for value in self.values], bool)[self.codes]

    def respelled(self, spelling: Callable[[str], str]) -> "Texts":
        spelled = Texts.of([spelling(value) for value in self.values])
        return Texts(spelled.codes[self.codes], spelled.values)

    def array(self) -> NDArray[np.object_]:
        return np.array(self.values, object)[self.codes]


@dataclass(frozen=True)
class Groups:
    """Cells exactly as the file has them, keyed by their role, and the number of rows in each group."""

    columns: dict[str, Texts]
    counts: NDArray[np.int64]
    ids_repeat: bool = False

    def total(self, groups: Mask) -> int:
        return int(self.counts[groups].sum())

    def only(self, groups: Mask) -> "Groups":
        columns = {role: replace(texts, codes=texts.codes[groups]) for role, texts in self.columns.items()}
        return replace(self, columns=columns, counts=self.counts[groups])

    def tally(self, texts: Texts) -> dict[str, int]:
        """Rows per value of a column, commonest first."""
        totals = np.bincount(texts.codes, self.counts, len(texts.values))
        used = ((texts.values[code], int(totals[code])) for code in np.flatnonzero(totals))
        return dict(sorted(used, key=lambda item: (-item[1], item[0])))


def find_columns(source: Source, names: Mapping[str, str]) -> dict[str, int]:
    """The position of each role's column. None may play two of the main roles, or hold too many labels."""
    positions = {role: source.position(name) for role, name in names.items()}
    taken: dict[int, str] = {}
    for role, position in positions.items():
        other, kind = taken.setdefault(position, role), role.split()[0]
        # A slice may follow a model's answer, but one that follows the labels would be biased.
        sharing = {"witness", "cluster", "by", *(("incumbent", "candidate") if kind == "by" else ())}
        if other != role and not {other.split()[0], kind} <= sharing:
            raise ValueError(
                f"{setting(other.split()[0])} and {setting(kind)} name the same column, "
                f"{quoted(source.names[position])}"
            )
    # The top of the file shows a column of ids, before a count of them all fills the memory.
    if labels := [j for role, j in positions.items() if role.split()[0] in _LABEL_ROLES]:
        distinct = ", ".join(f"count(DISTINCT c{j})" for j in labels)
        top = source.query(f"SELECT {distinct} FROM (FROM cells LIMIT {_ROWS_SEARCHED_FIRST})").fetchall()[0]
        for j, found in zip(labels, top, strict=True):
            check_label_count(source.names[j], found)
    return positions


def check_label_count(name: str, labels: int) -> None:
    if labels > MOST_LABELS:
        raise ValueError(
            f"column {quoted(name)} has more than {MOST_LABELS:,} distinct values, the limit for labels. "
            "It looks like ids, scores or free text"
        )


def count_groups(
    source: Source,
    positions: Mapping[str, int | str],
    *,
    marked_rows: Sequence[int] = (),
    ids: int | None = None,
) -> Groups:
    """Count the rows, blank ones aside. A column is given by its position, or as SQL.

    With `marked_rows`, each of those rows is a group of its own, with its number in the column "row".
    With the position of the `ids`, the same pass looks for repeats: in a large file, among a sample of them.
    """
    cells = {role: f"c{j}" if isinstance(j, int) else j for role, j in positions.items()}
    if marked_rows:
        numbers = ", ".join(map(str, marked_rows))
        cells["row"] = f"CASE WHEN row IN ({numbers}) THEN row::VARCHAR ELSE '' END"
    # Telling a blank row from one that only lacks its labels takes every column. Text is scanned whole in
    # any case; for other formats we look only when it matters.
    table = "numbered" if marked_rows else "filled" if source.scan.reads_whole_rows else "cells"
    groups = _count(source, cells, table, ids)
    blank = (texts.where(lambda cell: not plain_spelling(cell)) for texts in groups.columns.values())
    if table == "cells" and all(column.any() for column in blank):
        groups = _count(source, cells, "filled", ids)
    if not groups.counts.size:
        raise ValueError(f"{source.name} has a header but no rows")
    return groups


def _count(source: Source, cells: Mapping[str, str], table: str, ids: int | None) -> Groups:
    too_many = ValueError(
        f"{source.name} has more than {MOST_GROUPS:,} distinct combinations of {listed(cells)}, "
        "which is the limit"
    )
    if cells.keys() & {"cluster", "id", "by"} and source.size > _EVERY_ID_BYTES:
        # A rough count needs no memory, and saves grouping a file that is far past the limit.
        rough = f"SELECT approx_count_distinct(hash({', '.join(cells.values())})) FROM {table}"
        if source.query(rough).fetchall()[0][0] > 2 * MOST_GROUPS:
            raise too_many
    selected = ", ".join(f"{cell} AS g{j}" for j, cell in enumerate(cells.values()))
    if ids is not None:
        one_in = (
            1 if source.size <= _EVERY_ID_BYTES else 1 << (10 * source.size // _EVERY_ID_BYTES).bit_length()
        )
        selected += f", list(hash(c{ids})) FILTER (hash(c{ids}) & {one_in - 1} = 0 AND c{ids} <> '') AS ids"
    source.store(
        "counted", f"SELECT {selected}, count(*) AS n FROM {table} GROUP BY ALL LIMIT {MOST_GROUPS + 1}"
    )
    found = source.connection.execute("SELECT COLUMNS('^[gn]') FROM counted").fetchnumpy()
    if len(found["n"]) > MOST_GROUPS:
        raise too_many
    repeats = "SELECT count(*) > count(DISTINCT id) FROM (SELECT unnest(ids) AS id FROM counted)"
    return Groups(
        {role: Texts.of(found[f"g{j}"].tolist()) for j, role in enumerate(cells)},
        np.asarray(found["n"], np.int64),
        ids_repeat=ids is not None and source.connection.execute(repeats).fetchall()[0][0],
    )


def find_first_row(source: Source, position: int, cells: Sequence[str]) -> int:
    """Where a column first holds one of these cells, or 0."""
    texts = ", ".join(map(literal, cells[:1000]))
    ((row,),) = source.query(f"SELECT min(row) FROM numbered WHERE c{position} IN ({texts})").fetchall()
    return int(row or 0)


def first_row(source: Source, position: int, cells: Sequence[str]) -> str:
    return f"the first at {source.place(find_first_row(source, position, cells))}"
