"""Checking the columns that `compare` is given, and lining them up by id."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from truegain.comparison.pairing import Codes, Floats, Pool, Side, sorted_ids
from truegain.core.codes import number_ids
from truegain.core.labels import Column, is_missing, read_column, refuse_reordering
from truegain.core.scores import as_scores
from truegain.core.wording import quoted

Empty = Literal["error", "drop", "lowest"]
Ids = Iterable[Hashable]


@dataclass(frozen=True)
class ItemScores:
    """One score for each id. An id listed in `repeated` had several rows, which were averaged."""

    by_id: dict[Hashable, float]
    repeated: tuple[Hashable, ...]


def score_items(side: str, ids: Ids, scores: ArrayLike, score_range: tuple[float, float]) -> ItemScores:
    """Check one side's columns and reduce them to a score per id."""
    pool, (runs,) = line_up([(side, side, ids, scores)], score_range)
    by_id = dict(zip(pool.ids.tolist(), runs.means.tolist(), strict=True))
    return ItemScores(by_id, sorted_ids(pool.ids[runs.runs > 1].tolist()))


def line_up(
    systems: Iterable[tuple[str, str, Ids, ArrayLike]],
    score_range: tuple[float, float],
    *,
    empty: Empty = "error",
    clusters: Any = None,
    by: Any = None,
) -> tuple[Pool, list[Side]]:
    """Each system comes as its name, the suffix of its arguments in errors, its ids and its scores."""
    if empty not in ("error", "drop", "lowest"):
        raise ValueError(f"empty must be 'error', 'drop' or 'lowest', got {empty!r}")
    index: dict[Hashable, int] = {}
    columns = []
    for name, suffix, ids, scores in systems:
        keys, values = _ids(f"ids_{suffix}", ids), _scores(f"scores_{suffix}", scores, score_range, empty)
        if len(keys.codes) != len(values):
            raise ValueError(
                f"ids_{suffix} has {len(keys.codes):,} rows but scores_{suffix} has {len(values):,}"
            )
        beside = {f"scores_{suffix}": scores} | ({} if index else {"clusters": clusters, "by": by})
        for argument, column in beside.items():
            refuse_reordering(argument, column, f"ids_{suffix}", ids)
            _refuse_keyed_by_id(argument, column, ids, keys)
        for code in np.unique(keys.codes).tolist():
            index.setdefault(keys.labels[code], len(index))
        columns.append((name, keys.recoded(index), values))
    pool_ids, first = np.fromiter(index, object, len(index)), columns[0][1]
    numbered = None
    if clusters is not None:
        groups = _per_item("clusters", clusters, pool_ids, first)
        if lacking := [key for key, group in zip(index, groups, strict=True) if is_missing(group)]:
            raise ValueError(
                f"clusters gives none for the id {quoted(lacking[0])}. If the incumbent lacks some ids, "
                "pass a dictionary from every id to its cluster"
            )
        numbered = number_ids(groups)[0]
    slices = {}
    if by is not None:
        names = ("(empty)" if is_missing(name) else name for name in _per_item("by", by, pool_ids, first))
        slices["slice"] = np.fromiter(names, object, len(index))
    return Pool(pool_ids, numbered, slices), [Side(*column, len(index)) for column in columns]


def _refuse_keyed_by_id(name: str, column: Any, ids: Any, keys: Column) -> None:
    """A pandas column that is indexed by the ids in another order was meant to be looked up, not lined up."""
    index: Any = getattr(column, "index", None)
    if not hasattr(index, "equals") or (hasattr(ids, "iloc") and index.equals(ids.index)):
        return
    if index.name is None and index.dtype.kind in "iu":
        return  # Row numbers that a sort or a filter left behind, which may equal the ids by chance.
    own, wanted = list(index), [keys.labels[code] for code in keys.codes.tolist()]
    if own != wanted and set(own) >= set(wanted):
        raise ValueError(
            f"{name} is indexed by the ids in another order, but rows are matched by position. "
            f"Pass {name}.loc[ids].to_numpy() to look them up, or {name}.to_numpy() if they line up already"
        )


def _ids(name: str, ids: Ids) -> Column:
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable) or getattr(ids, "ndim", 1) != 1:
        raise ValueError(f"{name} must be one column of ids; got {type(ids).__name__}")
    try:
        column = read_column(list(ids) if isinstance(ids, Mapping | type({}.keys())) else ids, name)
    except ValueError as error:
        raise ValueError(f"{name} must hold hashable ids: {error}") from None
    missing = [code for code, key in enumerate(column.labels) if is_missing(key)]
    if (rows := np.flatnonzero(np.isin(column.codes, missing))).size:
        raise ValueError(f"{name} has {len(rows):,} missing id(s), the first at index {rows[0]}")
    return column


def _scores(name: str, scores: Any, score_range: tuple[float, float], empty: Empty) -> Floats:
    if getattr(scores, "ndim", 1) != 1 or isinstance(scores, str) or not isinstance(scores, Iterable):
        return as_scores(name, scores, score_range)
    # NumPy alone would fill a masked or dictionary-encoded null with some other row's score.
    column = read_column(scores, name)
    absent = np.array([is_missing(score) for score in column.labels], bool)
    filled = [score_range[0] if gap else score for score, gap in zip(column.labels, absent, strict=True)]
    values = as_scores(name, np.fromiter(filled, object, len(filled))[column.codes], score_range)
    gaps = np.flatnonzero(absent[column.codes])
    if gaps.size and empty == "error":
        raise ValueError(
            f"{name} has {gaps.size:,} missing value(s), the first at index {gaps[0]}. Count them as wrong "
            "with empty='lowest', or leave them out with empty='drop'"
        )
    if empty == "drop":
        values[gaps] = np.nan
    return values


def _per_item(name: str, values: Any, ids: NDArray[np.object_], first: Codes) -> NDArray[np.object_]:
    """A value for each id, from a dictionary or from a column beside the incumbent's ids. None if absent."""
    if isinstance(values, Mapping):
        return np.fromiter(map(values.get, ids), object, len(ids))
    column = read_column(values, name)
    if len(column.codes) != len(first):
        raise ValueError(f"{name} has {len(column.codes):,} rows but the incumbent has {len(first):,}")
    labels = [*(None if is_missing(label) else label for label in column.labels), None]
    rows = np.fromiter(labels, object, len(labels))[column.codes]
    per_item = np.full(len(ids), None, object)
    per_item[first] = rows
    if (differs := per_item[first] != rows).any():
        raise ValueError(f"{name} gives two values for the id {quoted(ids[first[differs.argmax()]])}")
    return per_item
