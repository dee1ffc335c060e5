"""Checking the columns that `compare` is given in Python, and numbering their ids."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from truegain.comparison.gain_bounds import Design
from truegain.comparison.pairing import Codes, Floats, Pool, Side
from truegain.core.codes import number_ids
from truegain.core.labels import is_missing, read_column, refuse_differing_indexes
from truegain.core.scores import as_scores
from truegain.core.wording import quoted

Empty = Literal["error", "drop", "lowest"]
Ids = Iterable[Hashable]


def line_up(
    systems: Sequence[tuple[str, str, Ids, ArrayLike]],
    design: Design,
    *,
    empty: Empty = "error",
    clusters: Any = None,
    by: Any = None,
) -> tuple[Pool, list[Side]]:
    """Each system comes as its name, the suffix of its arguments in errors, its ids and its scores."""
    if empty not in ("error", "drop", "lowest"):
        raise ValueError(f"empty must be 'error', 'drop' or 'lowest', got {empty!r}")
    keys: list[NDArray[np.object_]] = []
    values = []
    for _, suffix, ids, scores in systems:
        beside = {f"scores_{suffix}": scores} | ({} if keys else {"clusters": clusters, "by": by})
        refuse_differing_indexes({f"ids_{suffix}": ids, **beside})
        keys.append(_ids(f"ids_{suffix}", ids))
        values.append(_scores(f"scores_{suffix}", scores, design.score_range, empty))
        if len(keys[-1]) != len(values[-1]):
            raise ValueError(
                f"ids_{suffix} has {len(keys[-1]):,} rows but scores_{suffix} has {len(values[-1]):,}"
            )
        for argument, column in beside.items():
            _refuse_keyed_by_id(argument, column, ids, keys[-1])
        _, first_suffix, _, first_scores = systems[0]
        if not hasattr(ids, "iloc") and np.array_equal(keys[0], keys[-1]):
            # The same plain ids on both sides pair the scores by position, whatever their indexes say.
            refuse_differing_indexes({f"scores_{first_suffix}": first_scores, f"scores_{suffix}": scores})
    every_id = np.concatenate(keys)
    codes, firsts = number_ids(every_id)
    pool_ids, items = every_id[firsts], np.split(codes, np.cumsum([len(each) for each in keys])[:-1])
    numbered, slices = None, {}
    if clusters is not None:
        groups = _per_item("clusters", clusters, pool_ids, items[0])
        if lacking := [key for key, group in zip(pool_ids, groups, strict=True) if is_missing(group)]:
            raise ValueError(
                f"clusters gives none for the id {quoted(lacking[0])}. If the incumbent lacks some ids, "
                "pass a dictionary from every id to its cluster"
            )
        numbered = number_ids(groups)[0]
    if by is not None:
        names = ("(empty)" if is_missing(name) else name for name in _per_item("by", by, pool_ids, items[0]))
        slices["slice"] = np.fromiter(names, object, len(pool_ids))
    sides = [Side(system[0], items[k], values[k], len(pool_ids)) for k, system in enumerate(systems)]
    if empty == "lowest":
        worst = design.score_range[not design.higher_is_better]
        sides = [
            replace(side, scores=np.nan_to_num(side.scores, nan=worst), ungraded=np.isnan(side.scores))
            for side in sides
        ]
    return Pool(pool_ids, numbered, slices), sides


def _refuse_keyed_by_id(name: str, column: Any, ids: Any, keys: NDArray[np.object_]) -> None:
    """A pandas column that is indexed by the ids in another order was meant to be looked up, not lined up."""
    index: Any = getattr(column, "index", None)
    if not hasattr(index, "equals") or hasattr(ids, "iloc"):
        return
    if index.name is None and index.dtype.kind in "iu":
        return  # Row numbers that a sort or a filter left behind, which may equal the ids by chance.
    own, wanted = list(index), keys.tolist()
    if own != wanted and set(own) >= set(wanted):
        raise ValueError(
            f"{name} is indexed by the ids in another order, but rows are matched by position. "
            f"Pass {name}.loc[ids].to_numpy() to look them up, or {name}.to_numpy() if they line up already"
        )


def _ids(name: str, ids: Ids) -> NDArray[np.object_]:
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable) or getattr(ids, "ndim", 1) != 1:
        raise ValueError(f"{name} must be one column of ids; got {type(ids).__name__}")
    try:
        column = read_column(list(ids) if isinstance(ids, Mapping | type({}.keys())) else ids, name)
    except ValueError as error:
        raise ValueError(f"{name} must hold hashable ids: {error}") from None
    missing = [code for code, key in enumerate(column.labels) if is_missing(key)]
    if (rows := np.flatnonzero(np.isin(column.codes, missing))).size:
        raise ValueError(f"{name} has {len(rows):,} missing id(s), the first at index {rows[0]}")
    return np.fromiter(column.labels, object, len(column.labels))[column.codes]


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
            "with empty='lowest', or as absent with empty='drop'"
        )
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
