"""From a user's lists, arrays and data-frame columns to checked class indices."""

import sys
import traceback
import warnings
from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.core.checks import MAX_RECORDS
from truegain.core.label_check import Labels, check_labels
from truegain.core.spelling import in_order as in_order

UNLABELLED = -1

# Integer labels within this span serve as their own codes, which saves sorting the column.
_DIRECT_SPAN = 4096


class LabelWarning(UserWarning):
    """Spellings were merged, or the columns show something that could overturn the verdict."""


@dataclass(frozen=True)
class Column:
    """Row i holds `labels[codes[i]]`. Some of the labels may be unused."""

    codes: NDArray[np.int64]
    labels: list[Hashable]

    def recoded(self, index: Mapping[Hashable, int]) -> NDArray[np.int64]:
        """Each row's number in `index`, or `UNLABELLED` if its label has none."""
        return np.array([index.get(label, UNLABELLED) for label in self.labels], dtype=np.int64)[self.codes]

    def tally(self, weights: NDArray[np.int64]) -> dict[Hashable, int]:
        """The total weight of each label that has any. Missing values are left out."""
        totals = np.bincount(self.codes, weights)
        used = ((self.labels[code], int(totals[code])) for code in np.flatnonzero(totals).tolist())
        return {label: rows for label, rows in used if not is_missing(label)}

    def parts(self) -> dict[Hashable, NDArray[np.int64]]:
        """The rows of each label that has any, with the labels in order."""
        order = np.argsort(self.codes, kind="stable")
        used, starts = np.unique(self.codes[order], return_index=True)
        rows = dict(zip((self.labels[code] for code in used), np.split(order, starts)[1:], strict=True))
        return {label: rows[label] for label in in_order(rows)}

    def ranks(self) -> NDArray[np.int64]:
        """Codes that do not depend on the order of the rows."""
        return self.recoded({label: rank for rank, label in enumerate(in_order(self.labels))})


def common_length(columns: Mapping[str, Column]) -> int:
    """The number of rows, which must be the same in all the named columns."""
    lengths = {name: len(column.codes) for name, column in columns.items()}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"the columns must have the same length, but {listed}")
    return next(iter(lengths.values()))


def is_missing(label: Any) -> bool:
    """True for None, NaN, NaT and pandas' NA."""
    return label is None or (label == label) not in {True, np.True_}


def read_column(values: Any, name: str) -> Column:
    """Encode a list, array or data-frame column, missing values included."""
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise ValueError(f"{name} must be a column with one label per row, got {type(values).__name__}")
    is_nullable = hasattr(values, "is_null") or (
        hasattr(values, "isna") and not isinstance(getattr(values, "dtype", None), np.dtype)
    )
    if is_nullable and (column := _read_with_nulls(values, name)) is not None:
        return column
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if hasattr(values, "__array__"):
        values = np.asarray(values)
        if values.ndim != 1:
            raise ValueError(f"{name} must be one-dimensional, got shape {values.shape}")
        if values.dtype.kind in "biuf" and values.size:
            return _read_numbers(values)
        values = values.tolist()
    index: dict[Hashable, int] = {}
    try:
        codes = np.array([index.setdefault(label, len(index)) for label in values], dtype=np.int64)
    except TypeError as error:
        raise ValueError(f"{name} must be one-dimensional, with hashable labels: {error}") from None
    return Column(codes, [plain(label) for label in index])


def _read_with_nulls(values: Any, name: str) -> Column | None:
    """None if there are no nulls. NumPy would fill those of an Arrow dictionary with the last category."""
    import narwhals

    if (arrow := sys.modules.get("pyarrow")) and isinstance(values, arrow.Array):
        values = arrow.chunked_array([values])
    series = narwhals.from_native(values, series_only=True, pass_through=True)
    if not isinstance(series, narwhals.Series) or not (nulls := series.is_null()).any():
        return None
    rest = read_column(series.filter(~nulls).to_numpy(), name)
    codes = np.full(len(series), len(rest.labels))
    codes[~nulls.to_numpy()] = rest.codes
    return Column(codes, [*rest.labels, None])


def _read_numbers(values: NDArray[Any]) -> Column:
    if values.dtype.kind == "b":
        return Column(values.astype(np.int64), [False, True])
    if values.dtype.kind in "iu":
        low, high = int(values.min()), int(values.max())
        if high - low < _DIRECT_SPAN and high < 2**63:
            codes = values.astype(np.int64, copy=False)
            return Column(codes - low if low else codes, list(range(low, high + 1)))
    labels, inverse = np.unique(values, return_inverse=True)
    return Column(inverse.astype(np.int64, copy=False), labels.tolist())


def read_complete_column(values: Any, name: str) -> Column:
    """Encode a column in which every row must have a label."""
    column = read_column(values, name)
    missing = [code for code, label in enumerate(column.labels) if is_missing(label)]
    if missing:
        rows = np.flatnonzero(np.isin(column.codes, missing))
        raise ValueError(f"{name} has {rows.size} missing label(s), the first at position {rows[0]}")
    return column


def plain(label: Any) -> Hashable:
    """Unwrap a NumPy scalar, so that labels print and serialise as the user wrote them."""
    return label.item() if isinstance(label, np.generic) else label


def read_counts(counts: Any, rows: int) -> NDArray[np.int64]:
    """Check a column of whole-number frequencies."""
    weights = np.asarray(counts)
    if weights.shape != (rows,):
        raise ValueError(
            f"counts must have the same length as the labels ({rows}), got shape {weights.shape}"
        )
    is_whole = weights.dtype.kind in "iuf" and np.isfinite(weights).all() and not (weights % 1).any()
    if not is_whole or np.ma.is_masked(counts):
        raise ValueError("counts must be whole numbers below 2**53, with none missing")
    if (weights < 0).any():
        raise ValueError(f"counts has a negative entry at position {int(np.argmax(weights < 0))}")
    if weights.sum(dtype=float) > MAX_RECORDS:
        raise ValueError("counts add up to more than 2**53 records, the most that can be counted exactly")
    return weights.astype(np.int64)


def classify(
    columns: Mapping[str, Column],
    weights: NDArray[np.int64],
    classes: Any,
    *,
    given: Mapping[str, Any],
    exact: bool = False,
) -> tuple[Labels, dict[str, NDArray[np.int64]]]:
    """Check the label columns, and give each row the index of its class, or `UNLABELLED`.

    `given` holds every column as the user passed it. Merges and blockers are also issued as `LabelWarning`,
    because a program may never print its result.
    """
    refuse_differing_indexes(given)
    tallies = {name: column.tally(weights) for name, column in columns.items()}
    gold = "gold" if "gold" in columns else None
    labels = check_labels(tallies, classes=_declared(classes), gold=gold, exact=exact)
    for remark in (*labels.merges, *(blocker.message for blocker in labels.blockers)):
        warnings.warn(remark, LabelWarning, stacklevel=depth_of_caller())
    position = {label: k for k, label in enumerate(labels.classes)}
    index = {cell: position[label] for cell, label in labels.class_of.items()}
    return labels, {name: column.recoded(index) for name, column in columns.items()}


def _declared(classes: Any) -> list[Hashable] | None:
    if classes is None:
        return None
    column = read_complete_column(in_order(classes) if isinstance(classes, Set) else classes, "classes")
    return [column.labels[code] for code in column.codes]


def refuse_differing_indexes(columns: Mapping[str, Any]) -> None:
    """pandas would match these columns by index, and we match by position, so the two must agree."""
    indexes = [(name, x.index) for name, x in columns.items() if hasattr(getattr(x, "index", None), "equals")]
    for (first, ours), (name, theirs) in pairwise(indexes):
        if not ours.equals(theirs):
            raise ValueError(
                f"{first} and {name} have different indexes, but rows are matched by position. Put them in "
                "one data frame first, or pass .to_numpy() if they line up already"
            )


def depth_of_caller() -> int:
    """The stack level of the first frame outside this library."""
    frames = enumerate(traceback.walk_stack(sys._getframe(1)), 1)
    return next(
        (n for n, (at, _) in frames if not at.f_globals.get("__name__", "").startswith("truegain.")), 1
    )
