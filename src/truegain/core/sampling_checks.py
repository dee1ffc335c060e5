"""Signs that more than chance chose which items were labelled, run again or marked wrong."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

_FEWEST_ODD_ITEMS = 5
_STANDARD_ERRORS = 3
_FALSE_ALARMS = 1e-3
# Beyond this many kinds, several share a group, so that the check stays cheap.
_GROUPS = 10


def differs_from_the_rest(values: ArrayLike, sampled: ArrayLike, counts: ArrayLike | None = None) -> bool:
    """Whether the sampled rows' mean is too far from the others' for a random sample. NaN is left out.

    `values` may have several columns, and `counts` says how often each row occurs. A random sample fails at
    most once in 1,000.
    """
    drawn = np.asarray(sampled, bool)
    rows = np.ones(len(drawn)) if counts is None else np.asarray(counts, float)
    columns = np.atleast_2d(np.asarray(values, float).T)
    known = ~np.isnan(columns) & (rows > 0)
    surprises = (
        _surprise(column[at], rows[at], drawn[at]) for column, at in zip(columns, known, strict=True)
    )
    return any(surprise > math.log(2 * len(columns) / _FALSE_ALARMS) for surprise in surprises)


def memberships(kinds: ArrayLike) -> list[NDArray[np.bool_]]:
    """For each kind, such as a slice, the rows that are of it."""
    groups = np.unique(kinds, return_inverse=True)[1] % _GROUPS
    return [groups == each for each in range(groups.max() + 1)]


def _surprise(values: NDArray[np.float64], rows: NDArray[np.float64], drawn: NDArray[np.bool_]) -> float:
    """Minus the log of a bound on the chance of a mean this far out.

    Bernstein's and Chernoff's bounds both hold without replacement (Hoeffding, 1963), so the better counts.
    """
    # The rest is a random sample too, and the smaller part gives the tighter bound.
    part = min(drawn, ~drawn, key=lambda part: rows[part].sum())
    if not part.any() or np.ptp(values) < 1e-9:
        return 0.0
    values = (values - values.min()) / np.ptp(values)
    mean, seen = np.average(values, weights=rows), np.average(values[part], weights=rows[part])
    spread = np.average((values - mean) ** 2, weights=rows) + max(mean, 1 - mean) * abs(seen - mean) / 3
    divergence = sum(p * math.log(p / q) for p, q in ((seen, mean), (1 - seen, 1 - mean)) if p > 0)
    return float(rows[part].sum() * max((seen - mean) ** 2 / (2 * spread), divergence))


def runs_follow_scores(runs: NDArray[np.intp], means: NDArray[np.float64]) -> bool:
    """Whether the items' numbers of runs are plainly correlated with their mean scores."""
    if runs.max(initial=0) <= 1:
        return False
    runs, means = runs[~np.isnan(means)], means[~np.isnan(means)]
    if len(runs) - np.bincount(runs).max(initial=0) < _FEWEST_ODD_ITEMS or np.ptp(means) == 0:
        return False
    return bool(abs(np.corrcoef(runs, means)[0, 1]) * np.sqrt(len(runs)) > _STANDARD_ERRORS)


def in_long_streaks(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The marked rows in streaks that are far too long beside the other streaks.

    If each mark depends at most on the one before, all ways to split the marks into this many streaks are
    equally likely, and one is found at most once in 1,000. Sorted rows make one streak, which is never found.
    """
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    lengths = edges[1::2] - edges[::2]
    marks, streaks = int(lengths.sum()), len(lengths)

    def log_ways(least: int) -> float:
        """Up to a constant, the splits in which a given streak has at least this length."""
        return math.lgamma(marks - least + 1) - math.lgamma(marks - least - streaks + 2)

    found = np.zeros(len(marked), bool)
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        if log_ways(length) - log_ways(1) <= math.log(_FALSE_ALARMS / streaks):
            for start in edges[::2][lengths == length]:
                found[start : start + length] = True
    return found
