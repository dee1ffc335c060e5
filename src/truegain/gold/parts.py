"""The gain on each true class and on each slice, from gold labels on a sample of the disagreements.

With m parts, listed beforehand, all their intervals hold together with probability at least 1 − 2 alpha, and
a part that is no worse is called worse with probability at most alpha.

Proof. Each part gets the interval of `gain.py` at level alpha / m, with the policies exchanged and the
ends negated, so that the full level goes to finding a loss. By the union bound it is enough to show that
this interval is valid for one part.

A class k adds P(truth is k and only the candidate is right) − P(truth is k and only the incumbent is right)
to the gain. This is P(truth is k) times the change in its recall. Counting a labelled row as "neither"
unless its gold label is k gives a problem of the same form, with that quantity as its gain.

For a slice of independent records, condition on which records lie in the slice and how many of its
disagreements were drawn. Its records are then independent draws from the slice, and its labelled rows a
simple random sample of its disagreements. The rate of disagreement is bounded before the second conditioning.

A cluster may span slices, so there the slice's gain is a ratio: what the slice adds to the gain, bounded
as for a class at 3/4 of the level, over the mean share of a cluster that lies in the slice. That mean gets
a two-sided interval with error alpha / 2m, and the errors sum to 2 alpha / m.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from truegain.certification.table import Codes, Floats, Mask
from truegain.core.bounded_mean import mean_interval
from truegain.core.interval import Interval
from truegain.core.slices import MOST_SLICES, Slice
from truegain.gold.gain import Bounds, Clusters, product, row_bounds
from truegain.gold.table import GoldTable


@dataclass(frozen=True)
class ClassGain(Slice):
    """What one true class adds to the gain. `n` counts its wins and losses.

    Attributes:
        wins: The labelled rows of this class on which only the candidate is right.
        losses: Those on which only the incumbent is right.
    """

    wins: int = 0
    losses: int = 0


def class_gains(table: GoldTable, alpha: float) -> tuple[ClassGain, ...]:
    """A result for each class."""
    size = table.n_classes
    if not 0 < size <= MOST_SLICES:
        return ()
    wins, losses = (_totals(table, table.gold, size, rows) for rows in (table.wins, table.losses))
    if table.clusters is None:
        sizes = table.total(table.checked), table.total(table.disagrees), int(table.counts.sum())
        harm = row_bounds(losses, wins, *sizes, alpha / size)
    else:
        harm = _cluster_harm(table, table.gold, size, alpha / size)
    return tuple(
        ClassGain(name, won + lost, interval, won, lost)
        for name, won, lost, interval in zip(
            table.labels.classes, wins.tolist(), losses.tolist(), _intervals(harm, alpha), strict=True
        )
    )


def classes_with_more_errors(table: GoldTable) -> Mask:
    """Whether the candidate misses, or wrongly answers, each class more often than the incumbent does."""

    def errors(answers: Codes) -> Codes:
        wrong = table.checked & (answers != table.gold)
        return np.add(*(_totals(table, column, table.n_classes, wrong) for column in (answers, table.gold)))

    return errors(table.candidate) > errors(table.incumbent)


def slice_gains(table: GoldTable, alpha: float) -> tuple[Slice, ...]:
    """A result for each slice of the table."""
    parts, size = table.slices, len(table.slice_names)
    if parts is None or not size:
        return ()
    masks = table.wins, table.losses, table.checked, table.disagrees, np.ones(len(parts), bool)
    wins, losses, labelled, disagreements, n = (_totals(table, parts, size, rows) for rows in masks)
    if table.clusters is None:
        harm = row_bounds(losses, wins, labelled, disagreements, n, alpha / size)
    else:
        added = _cluster_harm(table, parts, size, 0.75 * alpha / size)
        least, most = np.maximum(_cluster_shares(table, parts, size, 0.5 * alpha / size), 1e-300)
        low, high = np.clip(product((1 / most, 1 / least), added), -1, 1)
        harm = low, high
    return tuple(map(Slice, table.slice_names, n.tolist(), _intervals(harm, alpha)))


def _totals(table: GoldTable, parts: Codes, size: int, rows: Mask) -> Codes:
    return np.bincount(parts[rows], table.counts[rows], size).astype(np.int64)


def _intervals(harm: Bounds, alpha: float) -> list[Interval]:
    return [Interval(-high, -low, 1 - 2 * alpha) for low, high in np.transpose(harm).tolist()]


def _cluster_harm(table: GoldTable, parts: Codes, size: int, alpha: float) -> Bounds:
    """Bounds on what each part takes away from the gain."""
    clusters = Clusters(table)
    net_losses = table.counts * (table.losses.astype(np.int64) - table.wins)
    bounds = [
        clusters.bounds(clusters.scores(net, members), alpha)
        for members, net in _by_cluster(table, parts, size, net_losses)
    ]
    low, high = np.transpose(bounds)
    return low, high


def _cluster_shares(table: GoldTable, parts: Codes, size: int, error: float) -> Floats:
    """Lower and upper bounds on the mean share of a cluster that lies in each part."""
    sizes, bounds = Clusters(table).sizes, []
    for members, rows in _by_cluster(table, parts, size, table.counts):
        counts = np.append(np.ones(len(members)), len(sizes) - len(members))
        share = mean_interval(np.append(rows / sizes[members], 0), counts=counts, alpha=error)
        bounds.append((share.low, share.high))
    return np.transpose(bounds)


def _by_cluster(table: GoldTable, parts: Codes, size: int, values: Codes) -> Iterator[tuple[Codes, Floats]]:
    """For each part, the clusters in which it has any of these values, and the sum in each."""
    rows, clusters = values != 0, np.asarray(table.clusters)
    sums = csr_array((values[rows], (parts[rows], clusters[rows])), (size, clusters.max(initial=0) + 1))
    for start, end in pairwise(sums.indptr):
        yield sums.indices[start:end], sums.data[start:end].astype(float)
