"""Two systems' runs, paired by item, with an account of every run."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.core.codes import means_by

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]


@dataclass(frozen=True)
class Pool:
    """Every item that any system ran. `clusters` numbers them, and each column of `by` names their slices."""

    ids: NDArray[np.object_]
    clusters: Codes | None = None
    by: Mapping[str, NDArray[np.object_]] = field(default_factory=dict)

    def named(self, items: NDArray[np.bool_]) -> tuple[Hashable, ...]:
        return _sorted_ids(self.ids[items].tolist())

    def units(self, values: Floats, items: Any) -> Floats:
        """The independent draws among these items: their values, or the mean of each cluster."""
        if self.clusters is None:
            return values[items]
        used, codes = np.unique(self.clusters[items], return_inverse=True)
        return means_by(codes, values[items], len(used))


@dataclass(frozen=True)
class Side:
    """One system's runs: the position of each one's item in a pool of `size`, and its score or NaN.

    `ungraded` marks the runs that had no score, and were given the worst.
    """

    name: str
    items: Codes
    scores: Floats
    size: int
    ungraded: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(1, bool))

    @cached_property
    def runs(self) -> Codes:
        return np.bincount(self.items, minlength=self.size)

    @cached_property
    def means(self) -> Floats:
        """Each item's score. Runs of one item are not independent draws, so they are averaged."""
        return means_by(self.items, self.scores, self.size)

    @cached_property
    def scored(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.means)

    @cached_property
    def dropped(self) -> int:
        return int(np.isnan(self.scores).sum())

    def means_if(self, absent: float) -> Floats:
        """Each item's score if every absent score were this one."""
        means = self.means
        if self.dropped:
            means = means_by(self.items, np.nan_to_num(self.scores, nan=absent), self.size)
        return means if self.scored.all() else np.nan_to_num(means, nan=absent)


def mean_of(values: Floats) -> float:
    # Sorting first makes the rounding independent of the row order.
    return float(np.sort(values).mean())


def _sorted_ids(ids: Iterable[Any]) -> tuple[Hashable, ...]:
    """Numbers by value, then everything else by its text: an order that the rows do not affect."""
    ids = list(ids)
    if len(kinds := set(map(type, ids))) == 1 and kinds <= {str, int}:
        return tuple(sorted(ids))
    return tuple(
        sorted(ids, key=lambda key: (0, key, "") if isinstance(key, int | float) else (1, 0, repr(key)))
    )
