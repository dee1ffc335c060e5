"""Checks of the columns and numbers that the user gives."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.sampling import Flags, Floats, Indices
from truegain.core.labels import is_missing, read_column, refuse_differing_indexes
from truegain.core.scores import as_floats
from truegain.core.wording import counted, listed, named

Seed = int | np.random.Generator | None
# A column or None for each system, under the name by which messages call it.
Labelled = Mapping[str, Any]

MOST_JUDGES = 50


def number_within(value: Any, name: str, low: float, high: float) -> float:
    if not isinstance(value, Real | np.bool_):
        raise ValueError(f"{name} must be a number, got {value!r}")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} is {value}, outside the range {low:g} to {high:g}")
    return float(value)


def as_seed(rng: Seed) -> int:
    """Return the whole number from which an audit can be replayed."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**53))
    if isinstance(rng, bool) or not isinstance(rng, Integral) or rng < 0:
        raise ValueError(f"rng must be a whole number of at least 0, a NumPy Generator or None; got {rng!r}")
    return int(rng)


def by_name(columns: Any, names: Collection[str], argument: str) -> Labelled:
    """Return each model's column, from an argument that maps some of the names to theirs."""
    columns = {} if columns is None else columns
    if not isinstance(columns, Mapping) or not set(columns) <= set(names):
        raise ValueError(f"{argument} must map models' names ({listed(names)}) to columns")
    return {f"{argument}[{named(name)}]": columns.get(name) for name in names}


def as_judge_scores(columns: Labelled) -> Floats:
    """Return scores shaped (system, row, judge), with NaN for missing ones."""
    tables, sizes = [], {}
    for name, column in columns.items():
        try:
            table = as_floats(column)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"{name} must hold the judges' scores as numbers, NaN if missing: {error}"
            ) from None
        if table.ndim not in (1, 2) or table.size == 0:
            raise ValueError(
                f"{name} must be non-empty and shaped (items,) or (items, judges), got {table.shape}"
            )
        tables.append(table := table.reshape(len(table), -1))
        sizes[name] = f"{counted(len(table), 'item')} and {counted(table.shape[1], 'judge')}"
        if sizes[name] != sizes[first := next(iter(sizes))]:
            raise ValueError(f"{name} has {sizes[name]}, but {first} has {sizes[first]}")
        if table.shape[1] > MOST_JUDGES:
            raise ValueError(
                f"{name} has {table.shape[1]:,} judges and the limit is {MOST_JUDGES}; items go in rows"
            )
        if (infinite := np.abs(table) > 1e150).any():
            raise ValueError(
                f"{name} has an infinite or enormous score at item {np.argwhere(infinite)[0, 0]}"
            )
    return np.array(tables)


def as_flags(column: ArrayLike | None, rows: int, name: str) -> Flags:
    """Return one flag for each row."""
    if column is None:
        return np.zeros(rows, dtype=bool)
    flags = read_column(column, name)
    if len(flags.codes) != rows or any(is_missing(flag) or flag not in (0, 1) for flag in flags.labels):
        raise ValueError(f"{name} must hold True or False for each of the {rows:,} items")
    return np.array(flags.labels, dtype=bool)[flags.codes]


def group_rows(values: Any, rows: int, name: str) -> tuple[list[Hashable], Indices]:
    """Return the distinct values in order of first appearance, and each row's index among them."""
    column = np.asarray(values, dtype=object)
    if column.shape != (rows,):
        raise ValueError(
            f"{name} must hold one value for each of the {rows:,} items, got shape {column.shape}"
        )
    read, index = read_column(values, name), dict[Hashable, int]()
    # NaN is unequal to itself, and would otherwise make a group of every row.
    labels = [None if is_missing(label) else label for label in read.labels]
    codes = [index.setdefault(labels[code], len(index)) for code in read.codes.tolist()]
    return list(index), np.array(codes, dtype=np.intp)


class ItemIds:
    """What the user calls each row: its id in the inputs' pandas index, or else its position."""

    def __init__(self, rows: int, columns: Labelled):
        self._count, self._ids, self._rows = rows, None, dict[Hashable, int]()
        refuse_differing_indexes(columns)
        first = next(
            (name for name in columns if hasattr(getattr(columns[name], "index", 0), "equals")), None
        )
        self._indexed = {} if first is None else {first: columns[first]}
        if first is None:
            return
        index = columns[first].index
        ids = list(index)
        if ids == list(range(rows)):
            return
        if not index.is_unique:
            raise ValueError(f"the index of {first} repeats an id. Call reset_index(drop=True) first")
        if any(isinstance(each, Real) and 0 <= float(each) < rows for each in ids):
            raise ValueError(
                f"the index of {first} holds ids that could be mistaken for positions. Make them text with "
                "rename(index=str), or drop them with reset_index(drop=True)"
            )
        self._ids, self._rows = np.asarray(index), {each: row for row, each in enumerate(ids)}

    def check(self, columns: Labelled) -> None:
        """Refuse further columns unless any pandas index that they have is the inputs' own."""
        refuse_differing_indexes({**self._indexed, **columns})

    def items(self, rows: Sequence[int] | Indices) -> np.ndarray:
        """Return the names of some rows."""
        positions = np.asarray(rows, dtype=np.intp)
        return positions if self._ids is None else self._ids[positions]

    def row(self, item: Any) -> int:
        """Return the row that a name stands for."""
        if self._ids is not None:
            if not isinstance(item, Hashable) or item not in self._rows:
                raise ValueError(f"item must be an id from the index of the scores, got {item!r}")
            return self._rows[item]
        if isinstance(item, bool) or not isinstance(item, Integral) or not 0 <= int(item) < self._count:
            raise ValueError(f"item must be a position from 0 to {self._count - 1}, got {item!r}")
        return int(item)
