"""Finite-sample bounds on the mean of independent draws from one bounded law.

A gambler who doubts that the mean is as low as m stakes a fixed share of her wealth on every draw. The
best share may be chosen in hindsight at no cost in level (Ming, Shen and Wang, 2026), so the bounds need
no tuning, ignore the order of the rows and tighten when the variance is small. The Transport chapter has
the proof. The number of draws must not depend on their values.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from truegain.core.checks import check_level
from truegain.core.scores import as_range, as_scores

# Staking everything would make the logarithm of a lost bet infinite.
_LARGEST_STAKE = 1 - 1e-12
_MOST_STEPS, _TOLERANCE = 100, 1e-7
_MAX_COUNT = 2.0**53


@dataclass(frozen=True)
class MeanInterval:
    """An interval that misses the mean with probability at most `alpha`, half on each side.

    With no draws, `estimate` is None and the interval is the whole declared range.
    """

    estimate: float | None
    low: float
    high: float
    n: int
    alpha: float


def mean_interval(
    values: ArrayLike,
    *,
    counts: ArrayLike | None = None,
    alpha: float = 0.05,
    value_range: tuple[float, float] = (0.0, 1.0),
) -> MeanInterval:
    """Two-sided interval for the mean. `counts` gives each value a whole-number frequency.

    >>> interval = mean_interval([0, 1], counts=[900, 100])
    >>> round(interval.low, 3), round(interval.high, 3)
    (0.076, 0.128)
    """
    check_level(alpha)
    floor, ceiling = as_range("value_range", value_range)
    distinct, frequency = _tally(values, counts, (floor, ceiling))
    n = int(frequency.sum())
    return MeanInterval(
        estimate=float(np.clip((frequency / n) @ distinct, distinct[0], distinct[-1])) if n else None,
        low=floor + _bound_above_zero(distinct - floor, frequency, alpha / 2),
        high=ceiling - _bound_above_zero(ceiling - distinct, frequency, alpha / 2),
        n=n,
        alpha=float(alpha),
    )


def lower_bound(
    values: ArrayLike,
    *,
    counts: ArrayLike | None = None,
    alpha: float = 0.05,
    value_range: tuple[float, float] = (0.0, 1.0),
) -> float:
    """A number that exceeds the mean with probability at most `alpha`."""
    check_level(alpha)
    floor, ceiling = as_range("value_range", value_range)
    distinct, frequency = _tally(values, counts, (floor, ceiling))
    return floor + _bound_above_zero(distinct - floor, frequency, alpha)


def upper_bound(
    values: ArrayLike,
    *,
    counts: ArrayLike | None = None,
    alpha: float = 0.05,
    value_range: tuple[float, float] = (0.0, 1.0),
) -> float:
    """A number that falls below the mean with probability at most `alpha`."""
    check_level(alpha)
    floor, ceiling = as_range("value_range", value_range)
    distinct, frequency = _tally(values, counts, (floor, ceiling))
    return ceiling - _bound_above_zero(ceiling - distinct, frequency, alpha)


def _tally(
    values: ArrayLike, counts: ArrayLike | None, value_range: tuple[float, float]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Sorted distinct values and their frequencies, so that even rounding ignores the row order."""
    scores = as_scores("values", values, value_range)
    if counts is None:
        distinct, frequency = np.unique(scores, return_counts=True)
        return distinct, frequency.astype(float)
    weights = as_scores("counts", counts, (0, _MAX_COUNT))
    if len(weights) != len(scores):
        raise ValueError(f"values has {len(scores):,} rows but counts has {len(weights):,}")
    if (weights % 1).any():
        raise ValueError("counts must be whole numbers")
    distinct, position = np.unique(scores[weights > 0], return_inverse=True)
    return distinct, np.bincount(position, weights=weights[weights > 0]).astype(float)


def _bound_above_zero(values: NDArray[np.float64], frequency: NDArray[np.float64], alpha: float) -> float:
    """Maximise alpha^(1/n) * geometric_mean(values + s) - s over s >= 0, for nonnegative values.

    We search over stake = mean / (mean + s). Every s gives a valid bound, so an inexact search can only
    make the answer more cautious.
    """
    n = frequency.sum()
    if n == 0:
        return 0.0
    share = frequency / n
    mean = float(share @ values)
    if mean == 0:
        return 0.0
    excess = np.maximum(values / mean - 1, -1)
    toll = np.log(alpha) / n

    def log_growth(stake: float) -> float:
        return float(toll + share @ np.log1p(stake * excess))

    def log_slope(stake: float) -> float:
        """The logarithm of one plus the objective's derivative in s; it increases with the stake."""
        profit = stake * excess
        return log_growth(stake) + float(np.log1p(share @ (profit**2 / (1 + profit))))

    # The slope is nearly linear in the square of the stake, and its root is often near half of this.
    likely = min(-4 * toll / max(float(share @ excess**2), 1e-300), _LARGEST_STAKE**2)
    stake = _LARGEST_STAKE
    for high in (likely, _LARGEST_STAKE**2):
        if (at_high := log_slope(high**0.5)) > 0:
            stake = _root(lambda square: log_slope(square**0.5), toll, high, at_high) ** 0.5
            break
    return max(0.0, mean * (1 + float(np.expm1(log_growth(stake))) / stake))


def _root(rising: Callable[[float], float], at_zero: float, high: float, at_high: float) -> float:
    """The Illinois method on [0, high]. Importing SciPy would take longer than comparing a million rows."""
    low, at_low, last = 0.0, at_zero, 0.0
    for _ in range(_MOST_STEPS):
        guess = low - at_low * (high - low) / (at_high - at_low)
        value = rising(guess)
        # An end that stays twice in a row has its weight halved, so that both ends close in.
        shrink = 0.5 if value * last > 0 else 1.0
        if value < 0:
            low, at_low, at_high = guess, value, at_high * shrink
        else:
            high, at_high, at_low = guess, value, at_low * shrink
        if abs(value) <= -_TOLERANCE * at_zero or high - low <= _TOLERANCE * high:
            break
        last = value
    return guess
