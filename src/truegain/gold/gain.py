"""Intervals for the gain, from gold labels on a sample of the disagreements."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from truegain.certification.comparators import sign_test
from truegain.certification.table import Floats, Mask
from truegain.certification.witness_box import clopper_pearson_upper
from truegain.core.bounded_mean import lower_bound, upper_bound
from truegain.gold.table import GoldTable

# Lower and upper ends: two numbers, or two arrays with an entry for each part of the data.
Bounds = tuple[Floats, Floats]


@dataclass(frozen=True)
class Gain:
    low: float
    high: float
    estimate: float | None
    p_value: float | None


def gain_over_rows(table: GoldTable, alpha: float) -> Gain:
    wins, losses, labelled = (table.total(rows) for rows in (table.wins, table.losses, table.checked))
    n, disagreements = int(table.counts.sum()), table.total(table.disagrees)
    p_value = sign_test(wins, losses)
    low, high = map(float, row_bounds(wins, losses, labelled, disagreements, n, alpha))
    # Rounding must not part the interval from the test when the p-value is next to the level.
    low = max(low, 1e-300) if p_value <= alpha else min(low, 0.0)
    return Gain(low, high, disagreements / n * (wins - losses) / labelled if labelled else None, p_value)


def row_bounds(
    wins: ArrayLike,
    losses: ArrayLike,
    labelled: ArrayLike,
    disagreements: ArrayLike,
    n: ArrayLike,
    alpha: float,
) -> Bounds:
    """The gain is P(disagree) · P(one is right | disagree) · (2 P(candidate | one is right) − 1).

    The bounds miss it with probability at most 2 `alpha`, and are wrongly positive with at most `alpha`.
    """
    decided = np.add(wins, losses)
    share = _rate(wins, decided, alpha, alpha / 2)
    differ = _rate(disagreements, n, alpha / 8, alpha / 8)
    decisive = _rate(decided, labelled, alpha / 8, alpha / 8)
    return product((differ[0] * decisive[0], differ[1] * decisive[1]), (2 * share[0] - 1, 2 * share[1] - 1))


class Clusters:
    """The gain is P(a cluster has a disagreement) times the mean gain within such a cluster."""

    def __init__(self, table: GoldTable) -> None:
        self._table = table
        self.sizes = self.totals(np.ones(len(table.counts), bool))
        disagreements, self._labelled = self.totals(table.disagrees), self.totals(table.checked)
        self._differ = disagreements / self.sizes
        self.disputed, self.seen = int(np.count_nonzero(disagreements)), self._labelled > 0

    def totals(self, rows: Mask) -> Floats:
        return np.bincount(np.asarray(self._table.clusters), self._table.counts * rows).astype(float)

    def scores(self, net_wins: Floats, clusters: ArrayLike) -> Floats:
        """Unbiased estimates of the gain within these labelled clusters."""
        index = np.asarray(clusters)
        return self._differ[index] * net_wins / self._labelled[index]

    def bounds(self, scores: Floats, alpha: float) -> Bounds:
        """Bounds at the levels of `row_bounds`. A labelled cluster without a score has a score of zero."""
        values = np.append(scores, 0)
        counts = np.append(np.ones(len(scores)), np.count_nonzero(self.seen) - len(scores))
        lean = (
            np.asarray(lower_bound(values, counts=counts, alpha=alpha, value_range=(-1, 1))),
            np.asarray(upper_bound(values, counts=counts, alpha=alpha / 2, value_range=(-1, 1))),
        )
        return product(_rate(self.disputed, len(self.sizes), alpha / 4, alpha / 4), lean)


def gain_over_clusters(table: GoldTable, alpha: float) -> Gain:
    clusters = Clusters(table)
    net_wins = clusters.totals(table.wins) - clusters.totals(table.losses)
    scores = clusters.scores(net_wins[clusters.seen], clusters.seen)
    low, high = map(float, clusters.bounds(scores, alpha))
    estimate = (
        clusters.disputed / len(clusters.sizes) * float(np.sort(scores).mean()) if len(scores) else None
    )
    return Gain(low, high, estimate, None)


def product(scale: Bounds, lean: Bounds) -> Bounds:
    """Bounds on a product whose first factor is not negative."""
    return (
        np.minimum(scale[0] * lean[0], scale[1] * lean[0]),
        np.maximum(scale[0] * lean[1], scale[1] * lean[1]),
    )


def _rate(hits: ArrayLike, size: ArrayLike, error_below: float, error_above: float) -> Bounds:
    low = 1 - clopper_pearson_upper(np.subtract(size, hits), size, error_below)
    return low, clopper_pearson_upper(hits, size, error_above)
