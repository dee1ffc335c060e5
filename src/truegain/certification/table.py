"""The count table: all that any certificate needs to know about a sample."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.core.counting import count_rows
from truegain.core.gate import Blocker, allowing
from truegain.core.labels import in_order

Codes = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class CountTable:
    """Occupied cells and their counts. Build one with `tabulate`, and merge two with `+`.

    The three label columns hold indices into `classes`. `regions` maps a class index to the cells of its
    witness region; a class without an entry has the default region, "neither policy predicts it".

    A *unit* is what was drawn independently: a record, or a whole cluster if `clusters` numbers each cell's
    cluster. Every unit has weight one, shared equally among its records.

    `notes` and `blockers` are what the check of the labels had to say.
    """

    classes: tuple[Hashable, ...]
    incumbent: Codes
    candidate: Codes
    report: Codes
    counts: Codes
    regions: Mapping[int, Mask] = field(default_factory=dict)
    clusters: Codes | None = None
    cluster_repeats: Floats | None = None
    notes: tuple[str, ...] = ()
    blockers: tuple[Blocker, ...] = ()

    @cached_property
    def n(self) -> int:
        """The number of records."""
        if self.cluster_repeats is None:
            return int(self.counts.sum())
        return int(self.counts @ self.spread(self.cluster_repeats))

    @cached_property
    def unit_counts(self) -> Floats:
        """How often each distinct unit occurs: one entry per cell, or per cluster."""
        if self.clusters is None:
            return self.counts.astype(float)
        return (
            np.ones(self.clusters.max(initial=-1) + 1)
            if self.cluster_repeats is None
            else self.cluster_repeats
        )

    @cached_property
    def units(self) -> float:
        """The number of independent units."""
        return float(self.unit_counts.sum())

    @cached_property
    def weights(self) -> Floats:
        """Each cell's weight; without clusters, its count."""
        return self.spread(self.unit_counts) * (1 if self.clusters is None else self._shares)

    @cached_property
    def _shares(self) -> Floats:
        assert self.clusters is not None
        return self.counts / np.bincount(self.clusters, self.counts)[self.clusters]

    def pool(self, per_cell: NDArray[Any]) -> Floats:
        """Average a value over the records of each distinct unit."""
        if self.clusters is None:
            return per_cell
        return np.bincount(self.clusters, per_cell * self._shares).astype(float, copy=False)

    def spread(self, per_unit: Floats) -> Floats:
        """Give each cell the value of its unit."""
        return per_unit if self.clusters is None else per_unit[self.clusters]

    @cached_property
    def disagrees(self) -> Mask:
        """The cells on which the policies differ."""
        return self.incumbent != self.candidate

    @cached_property
    def contrast(self) -> Codes:
        """Per cell: +1 if the report sides with the candidate alone, -1 with the incumbent alone, else 0."""
        return (self.candidate == self.report).astype(np.int64) - (self.incumbent == self.report)

    @cached_property
    def witnessed(self) -> Mask:
        """The cells that lie in the witness region of their own report."""
        inside = (self.report != self.incumbent) & (self.report != self.candidate)
        for k, region in self.regions.items():
            inside = np.where(self.report == k, region, inside)
        return inside

    @property
    def disagreements(self) -> int:
        """The number of records on which the policies differ."""
        if self.cluster_repeats is None:
            return int(self.counts[self.disagrees].sum())
        return int((self.counts * self.disagrees) @ self.spread(self.cluster_repeats))

    @property
    def proxy_gain(self) -> float:
        """The gain in agreement with the report; 0 without records."""
        return float(self.weights @ self.contrast) / max(self.units, 1)

    @cached_property
    def mass_change(self) -> Floats:
        """Per class, how much more often the candidate predicts it than the incumbent."""
        gained, lost = (
            self.class_totals(policy, self.disagrees) for policy in (self.candidate, self.incumbent)
        )
        return (gained - lost) / max(self.units, 1)

    def class_totals(self, column: Codes, factors: NDArray[Any] | float = 1.0) -> Floats:
        """Weight per class of one label column, each cell multiplied by its factor (or mask)."""
        return np.bincount(column, self.weights * factors, len(self.classes)).astype(float, copy=False)

    def region(self, k: int) -> Mask:
        """The cells in the witness region of class index `k`."""
        return self.regions[k] if k in self.regions else (self.incumbent != k) & (self.candidate != k)

    def region_totals(self, factors: Floats | float = 1.0) -> Floats:
        """Per class, the weight in its witness region, each cell multiplied by its factor."""
        weights = self.weights * factors
        totals = weights.sum() - self.class_totals(self.incumbent, factors)
        totals -= self.class_totals(self.candidate, self.disagrees * factors)
        for k, region in self.regions.items():
            totals[k] = weights @ region
        return np.maximum(totals, 0)

    def region_sums(self, per_class: Floats) -> Floats:
        """Per cell, the sum of a value over the classes whose regions hold the cell."""
        default = per_class.copy()
        default[list(self.regions)] = 0
        sums = default.sum() - default[self.incumbent] - default[self.candidate] * self.disagrees
        for k, region in self.regions.items():
            sums += per_class[k] * region
        return sums

    def region_counts(self) -> tuple[Floats, Floats]:
        """Per class: the weight in its witness region, and how much of it reports that class."""
        return self.region_totals(), self.class_totals(self.report, self.witnessed)

    def swapped(self) -> "CountTable":
        """The same records with the two policies exchanged."""
        return replace(self, incumbent=self.candidate, candidate=self.incumbent)

    def resampled(self, unit_counts: NDArray[Any]) -> "CountTable":
        """The same distinct units with other frequencies, for projections and the bootstrap."""
        if self.clusters is None:
            return replace(self, counts=unit_counts)
        return replace(self, cluster_repeats=unit_counts.astype(float))

    def condensed(self) -> "CountTable":
        """The same records with one copy of each distinct cluster, and each cluster's cells side by side."""
        if self.clusters is None or self.cluster_repeats is not None:
            return self
        order = np.argsort(self.clusters, kind="stable")
        cells = np.column_stack([*self._label_columns(), self.counts, *self.regions.values()])[order]
        ends = np.cumsum(np.bincount(self.clusters)).tolist()
        firsts: dict[bytes, int] = {}
        spans = enumerate(pairwise([0, *ends]))
        repeats = np.bincount(
            [firsts.setdefault(cells[a:b].tobytes(), j) for j, (a, b) in spans], None, len(ends)
        )
        kept = order[repeats[self.clusters[order]] > 0]
        return replace(
            self,
            incumbent=self.incumbent[kept],
            candidate=self.candidate[kept],
            report=self.report[kept],
            counts=self.counts[kept],
            regions={k: region[kept] for k, region in self.regions.items()},
            clusters=(np.cumsum(repeats > 0) - 1)[self.clusters[kept]],
            cluster_repeats=repeats[repeats > 0].astype(float),
        )

    def __add__(self, other: "CountTable") -> "CountTable":
        if self.clusters is not None or other.clusters is not None:
            raise ValueError("clustered tables cannot be merged, since a cluster may span both")
        classes = self.classes if self.classes == other.classes else in_order(self.classes + other.classes)
        index = {label: k for k, label in enumerate(classes)}
        parts = [table._recoded(classes, index) for table in (self, other)]
        total = collapse(
            classes,
            [np.concatenate(pair) for pair in zip(*(part._label_columns() for part in parts), strict=True)],
            np.concatenate([part.counts for part in parts]),
            {
                k: np.concatenate([part.region(k) for part in parts])
                for k in sorted({*parts[0].regions, *parts[1].regions})
            },
        )
        return replace(total, blockers=allowing(self.blockers + other.blockers))

    def _label_columns(self) -> list[Codes]:
        return [self.incumbent, self.candidate, self.report]

    def _recoded(self, classes: tuple[Hashable, ...], index: Mapping[Hashable, int]) -> "CountTable":
        codes = np.array([index[label] for label in self.classes], dtype=np.int64)
        regions = {int(codes[k]): region for k, region in self.regions.items()}
        incumbent, candidate, report = (codes[column] for column in self._label_columns())
        return CountTable(classes, incumbent, candidate, report, self.counts, regions)


def collapse(
    classes: tuple[Hashable, ...],
    labels: list[Codes],
    counts: Codes,
    regions: Mapping[int, Mask],
    clusters: Codes | None = None,
) -> CountTable:
    """Sum equal cells and sort them, so that the table is the same for every order of the rows."""
    columns: list[NDArray[Any]] = [*labels, *regions.values()]
    sizes = [len(classes)] * 3 + [2] * len(regions)
    if clusters is not None:
        columns.append(clusters)
        sizes.append(int(clusters.max(initial=0)) + 1)
    cells, totals = count_rows(columns, sizes, counts)
    masks = {k: cells[3 + position].astype(bool) for position, k in enumerate(regions)}
    return CountTable(
        classes, cells[0], cells[1], cells[2], totals, masks, None if clusters is None else cells[-1]
    )
