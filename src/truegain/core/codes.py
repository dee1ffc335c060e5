"""Numbering millions of ids, and averaging by those numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def number_ids(ids: NDArray[np.object_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each row's number, counting distinct ids in order of appearance, and the first row of each."""
    return _numbered(ids, np.fromiter(map(hash, ids), np.int64, len(ids)))


def number_keys(keys: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The same for whole numbers."""
    return _numbered(keys, keys)


def _numbered(ids: NDArray[Any], hashes: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    # One sort of integers, each a hash with the row in its low bits, is far quicker than a dictionary.
    rows, bits = np.arange(len(ids)), len(ids).bit_length()
    keys = hashes << bits | rows
    keys.sort()
    order, hashes = keys & ((1 << bits) - 1), keys >> bits
    opens = np.append(True, hashes[1:] != hashes[:-1])[: len(ids)]
    leaders = np.empty(len(ids), np.intp)
    leaders[order] = order[opens][opens.cumsum() - 1]
    followers = np.flatnonzero(leaders != rows)
    collided: dict[object, int] = {}
    for row in followers[ids[leaders[followers]] != ids[followers]].tolist():
        leaders[row] = collided.setdefault(ids[row], row)
    leads = leaders == rows
    return (leads.cumsum() - 1)[leaders], np.flatnonzero(leads)


def means_by(codes: NDArray[np.intp], values: NDArray[np.float64], size: int) -> NDArray[np.float64]:
    """The mean of each code's values, ignoring NaN, and NaN for a code with none. Row order has no effect."""
    known = ~np.isnan(values)
    codes, values, means = codes[known], values[known], np.full(size, np.nan)
    counts = np.bincount(codes, minlength=size)
    if counts.max(initial=0) <= 1:
        means[codes] = values
        return means
    values, used = values[np.lexsort((values, codes))], counts > 0
    ends = counts[used].cumsum()
    starts = ends - counts[used]
    # Rounding must not take a mean outside its values.
    means[used] = np.clip(np.add.reduceat(values, starts) / counts[used], values[starts], values[ends - 1])
    return means
