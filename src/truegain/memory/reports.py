"""Noisy reports of a binary state from several sources, some of which copy another."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_ENUMERATED_SOURCES = 10
COPIED_SOURCE = 1


@dataclass(frozen=True)
class Reports:
    """All that a memory policy may see of a batch of histories. It holds no truth.

    `values[i, t, s]` is what source s said at snapshot t of history i, and `roots[i, t, s]` is the
    source in which that statement began. `arrival` lists the flat positions `t * sources + s` in the
    order of delivery, which is the same for every history.
    """

    values: NDArray[np.int8]
    roots: NDArray[np.int8]
    arrival: NDArray[np.intp]

    def __post_init__(self) -> None:
        if self.values.ndim != 3 or 0 in self.values.shape[1:]:
            raise ValueError(
                f"values must have shape (histories, snapshots, sources), not {self.values.shape}"
            )
        if self.roots.shape != self.values.shape:
            raise ValueError(
                f"roots must have the shape of values, {self.values.shape}, not {self.roots.shape}"
            )
        if not np.isin(self.values, (0, 1)).all():
            raise ValueError("values must be 0 or 1")
        if not np.isin(self.roots, range(self.sources)).all():
            raise ValueError(f"roots must be source numbers from 0 to {self.sources - 1}")
        if sorted(self.arrival.tolist()) != list(range(self.snapshots * self.sources)):
            raise ValueError("arrival must list each report's position exactly once")

    def __len__(self) -> int:
        return len(self.values)

    @property
    def snapshots(self) -> int:
        return self.values.shape[1]

    @property
    def sources(self) -> int:
        return self.values.shape[2]

    def in_arrival_order(self) -> NDArray[np.int8]:
        """The values as delivered: one row per history."""
        return self.values.reshape(len(self), len(self.arrival))[:, self.arrival]

    def first_of_root(self) -> NDArray[np.bool_]:
        """For each delivered report, whether it is the first from its root in its snapshot."""
        rows = np.arange(len(self))
        seen = np.zeros(self.values.shape, dtype=bool)
        first = np.empty((len(self), len(self.arrival)), dtype=bool)
        for turn, position in enumerate(self.arrival):
            snapshot, source = divmod(position, self.sources)
            root = self.roots[:, snapshot, source]
            first[:, turn] = ~seen[rows, snapshot, root]
            seen[rows, snapshot, root] = True
        return first


@dataclass(frozen=True, kw_only=True)
class Sources:
    """How reports arise. Source s is right with probability `accuracies[s]` when it looks for itself.

    At each snapshot every source after `COPIED_SOURCE` independently repeats that source instead, with
    probability `copy_probability`. Reports arrive by snapshot, then by source, except that `delayed`
    holds back the last source's first report until the very end.
    """

    accuracies: tuple[float, ...]
    copy_probability: float = 0.0
    delayed: bool = False

    def __post_init__(self) -> None:
        if not self.accuracies or not all(0 <= accuracy <= 1 for accuracy in self.accuracies):
            raise ValueError(f"accuracies must be one or more numbers in [0, 1], not {self.accuracies}")
        if not 0 <= self.copy_probability <= 1:
            raise ValueError(f"copy_probability must lie in [0, 1], not {self.copy_probability}")

    def draw(self, states: ArrayLike, rng: np.random.Generator) -> Reports:
        """Report on `states`, of shape (histories, snapshots), or (histories,) for a single snapshot."""
        truth = np.asarray(states)
        if truth.ndim not in (1, 2) or not np.isin(truth, (0, 1)).all():
            raise ValueError("states must be a one- or two-dimensional array of 0s and 1s")
        if truth.ndim == 1:
            truth = truth[:, None]
        shape = (*truth.shape, len(self.accuracies))
        wrong = rng.random(shape) >= self.accuracies
        copies = rng.random(shape) < self._copy_chances()
        return self._assemble(truth[:, :, None] != wrong, copies)

    def snapshot_law(self) -> tuple[Reports, NDArray[np.float64]]:
        """Every possible single snapshot, and `likelihood[pattern, state]`, its probability in each state."""
        if len(self.accuracies) > MAX_ENUMERATED_SOURCES:
            raise ValueError(f"accuracies: at most {MAX_ENUMERATED_SOURCES} sources can be enumerated")
        chances = self._copy_chances()
        copy = 2
        patterns = np.array(list(product(*[(0, 1, copy) if chance else (0, 1) for chance in chances])))
        accuracies = np.array(self.accuracies)
        likelihood = np.empty((len(patterns), 2))
        for state in (0, 1):
            own = (1 - chances) * np.where(patterns == state, accuracies, 1 - accuracies)
            likelihood[:, state] = np.where(patterns == copy, chances, own).prod(axis=1)
        return self._assemble(patterns[:, None] == 1, patterns[:, None] == copy), likelihood

    def _copy_chances(self) -> NDArray[np.float64]:
        return np.where(np.arange(len(self.accuracies)) > COPIED_SOURCE, self.copy_probability, 0.0)

    def _assemble(self, own_values: NDArray[np.bool_], copies: NDArray[np.bool_]) -> Reports:
        _, snapshots, sources = own_values.shape
        roots = np.where(copies, COPIED_SOURCE, np.arange(sources))
        arrival = np.arange(snapshots * sources)
        if self.delayed:
            arrival = np.append(np.delete(arrival, sources - 1), sources - 1)
        values = np.take_along_axis(own_values, roots, axis=2)
        return Reports(values.astype(np.int8), roots.astype(np.int8), arrival)
