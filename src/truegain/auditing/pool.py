"""The user's scores, checked and put in the audit's order."""

import hashlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.betting import Indices
from truegain.auditing.portable import shuffled, uniforms
from truegain.auditing.sampling import Flags, Floats
from truegain.core.checks import check_level
from truegain.core.labels import is_missing, read_column, refuse_differing_indexes
from truegain.core.scores import as_floats, as_range

Seed = int | np.random.Generator | None
Grade = float | Literal["cannot tell"]
CANNOT_TELL: Literal["cannot tell"] = "cannot tell"


@dataclass(frozen=True)
class Question:
    """What is tested: the level of each one-sided error, the margin, and the range of people's grades."""

    alpha: float
    margin: float
    low: float
    high: float

    @classmethod
    def checked(cls, alpha: float, margin: float, score_range: tuple[float, float]) -> "Question":
        low, high = as_range("score_range", score_range)
        if check_level(alpha) >= 0.5:
            raise ValueError(f"alpha must be below 0.5, got {alpha}: it is the chance of a false verdict")
        if not isinstance(margin, Real) or not 0 <= float(margin) < high - low:
            raise ValueError(
                f"margin must be at least 0 and less than the width of score_range, {high - low:g}; "
                f"got {margin!r}"
            )
        return cls(float(alpha), float(margin), low, high)

    @property
    def width(self) -> float:
        return self.high - self.low

    def grade(self, value: Any, name: str) -> float:
        """Return a person's grade, if it is a number within the range."""
        return number_within(value, name, self.low, self.high)

    def bounds(self, grade: Any, name: str = "the grade") -> tuple[float, float]:
        """Return the least and the most that a grade may be. They differ only for "cannot tell"."""
        if isinstance(grade, str):
            if grade != CANNOT_TELL:
                raise ValueError(f"{name} must be a number or {CANNOT_TELL!r}, got {grade!r}")
            return self.low, self.high
        value = self.grade(grade, name)
        return value, value

    def grades(self, column: ArrayLike | None, rows: int, name: str) -> tuple[Floats, Floats]:
        """Return `bounds` for a column of grades, with NaN where it has none."""
        if column is None:
            return np.full(rows, np.nan), np.full(rows, np.nan)
        cells = read_column(column if hasattr(column, "__array__") else np.array(column, dtype=object), name)
        if len(cells.codes) != rows:
            raise ValueError(f"{name} must hold a grade or NaN for each of the {rows:,} items")
        ends = [
            (np.nan, np.nan) if is_missing(cell) else self.bounds(cell, f"a grade in {name}")
            for cell in cells.labels
        ]
        low, high = np.array(ends)[cells.codes].T
        return low, high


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


def seed_for_a_set(rng: Seed | Literal["auto"], scores: Floats) -> int:
    """As `as_seed`, given scores shaped (system, row, judge). "auto" is 0 if they can key the draws.

    With no judge, a new model would get the order of last week's audit, whose first items its authors saw.
    """
    if not isinstance(rng, str) or rng != "auto":
        return as_seed(rng)
    varies = np.fmax.reduce(scores, axis=1) > np.fmin.reduce(scores, axis=1)
    return as_seed(0 if varies.any(axis=1).all() else None)


def as_judge_scores(scores: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> Floats:
    """Return scores shaped (rows, judges), with NaN for missing ones."""
    try:
        values = as_floats(scores)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold the judges' scores as numbers, NaN if missing: {error}") from None
    if values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(
            f"{name} must be non-empty and shaped (items,) or (items, judges), got {values.shape}"
        )
    values = values.reshape(len(values), -1)
    if shape is not None and values.shape != shape:
        raise ValueError(
            f"{name} has {len(values):,} items and {values.shape[1]} judge(s), "
            f"but the incumbent has {shape[0]:,} and {shape[1]}"
        )
    if (infinite := np.abs(values) > 1e150).any():
        raise ValueError(f"{name} has an infinite or enormous score at item {np.argwhere(infinite)[0, 0]}")
    return values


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

    def __init__(self, rows: int, columns: Mapping[str, Any]):
        self._count, self._ids, self._rows = rows, None, dict[Hashable, int]()
        refuse_differing_indexes(columns)
        indexed = (each for each in columns.items() if hasattr(getattr(each[1], "index", None), "equals"))
        self._indexed = dict(islice(indexed, 1))
        if not self._indexed:
            return
        [(first, index)] = ((name, column.index) for name, column in self._indexed.items())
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

    def check(self, columns: Mapping[str, Any]) -> None:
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


def audit_order(rows: int, clusters: ArrayLike | None, seed: int, key: str = "") -> Indices:
    """Return the rows in random order; with clusters, one random row of each."""
    if clusters is None:
        return shuffled(seed, f"order{key}", rows)
    names, codes = group_rows(clusters, rows, "clusters")
    if None in names:
        raise ValueError(f"clusters has no value for item {np.argmax(codes == names.index(None))}")
    # The clusters get a shuffle of their own, or large ones would tend to come first.
    mixed = shuffled(seed, f"rows{key}", rows)
    chosen = mixed[np.unique(codes[mixed], return_index=True)[1]]
    return chosen[shuffled(seed, f"order{key}", len(names))]


def key_of(scores: list[Floats]) -> str:
    """Return a hash of where scores shaped (judge, item) rise and fall.

    The level is an average over the random draws. From the seed alone, every audit that kept the default seed
    would share one lucky or unlucky set. This key differs from one data set to the next, but not with the
    scores' units. It leaves out earlier grades, so that the choice of them cannot reroll a verdict.
    """
    steps = np.diff(np.concatenate(scores), axis=1)
    pattern = np.packbits([steps > 0, steps < 0, np.isnan(steps)])
    return f"/{hashlib.sha256(pattern.tobytes()).hexdigest()}"


def check_draws(scores: list[Floats], seed: int) -> Floats:
    """Return the uniform draws that decide which items are checked, given scores shaped (judge, item)."""
    return uniforms(seed, f"checks{key_of(scores)}", scores[0].shape[1])
