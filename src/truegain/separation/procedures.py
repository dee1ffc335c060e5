"""Learners and source estimators, which read only counts of records, and their exact chances of success."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy.stats import binom

from truegain.core.checks import MAX_RECORDS, check_level, check_whole
from truegain.separation.worlds import (
    ANCHOR,
    CURRENT,
    EARLIER,
    PARITY,
    SCALES,
    SIGNS,
    Number,
    World,
    evidence,
    family_world,
    scale_pair,
)


@dataclass(frozen=True, eq=False)
class MomentRule:
    """Average one statistic over the records, and answer `high` if it reaches `threshold`, else `low`."""

    statistic: np.ndarray
    threshold: Fraction
    low: Fraction
    high: Fraction

    def __call__(self, counts: np.ndarray) -> Fraction:
        """The answer for one sample."""
        counts = _checked_counts(counts).astype(object)
        reached = (counts * self.statistic).sum() >= self.threshold * counts.sum()
        return self.high if reached else self.low

    def moment(self, world: World) -> Fraction:
        """The mean of the statistic in a world."""
        return (world.record_law * self.statistic).sum()

    def statistic_law(self, world: World) -> tuple[np.ndarray, np.ndarray]:
        """The few values that the statistic takes, ascending, and their probabilities in a world."""
        masses = [world.record_law[cells].sum() for cells in self._cells_by_value.values()]
        return np.array(list(self._cells_by_value), dtype=float), np.array(masses, dtype=float)

    @cached_property
    def _cells_by_value(self) -> dict[Fraction, np.ndarray]:
        return {value: self.statistic == value for value in sorted(set(self.statistic.flat))}


def moment_learner() -> MomentRule:
    """Learn the orientation from the sign of the mean of χ(X1)·Y."""
    return MomentRule(np.outer(PARITY[CURRENT], SIGNS), Fraction(0), low=Fraction(-1), high=Fraction(1))


def source_estimator(ell: Number) -> MomentRule:
    """The paper's estimate of the informativeness, from the anchor's first and last reports."""
    return _midpoint_rule(np.outer(ANCHOR[EARLIER], SIGNS), *scale_pair(ell))


def oriented_source_estimator(ell: Number, *, orientation: int = 1) -> MomentRule:
    """A more efficient estimate, from the mean of η_s(X0)·Y. It must be told the orientation."""
    pair = (family_world(ell, orientation=orientation, scale=scale) for scale in SCALES)
    return _midpoint_rule(np.outer(evidence(orientation)[EARLIER], SIGNS), *pair)


def future_label_majority(counts: np.ndarray) -> np.ndarray:
    """The policy that answers each history with its commonest report; ties go to class 0.

    Leading axes of `counts` hold separate samples.
    """
    return _checked_counts(counts, stacked=True).argmax(axis=-1)


def success_probability(rule: MomentRule, world: World, n: int) -> float:
    """The probability that a mean of `n` signs falls on the same side of the threshold as its expectation."""
    values, probabilities = rule.statistic_law(world)
    if values.tolist() != [-1, 1]:
        raise ValueError("rule must average a statistic that is -1 or +1")
    most_below = math.ceil(check_whole(n, "n") * (1 + rule.threshold) / 2) - 1
    tail = binom.sf if rule.moment(world) >= rule.threshold else binom.cdf
    return float(tail(most_below, n, probabilities[1]))


def binomial_records(rule: MomentRule, pair: tuple[World, World], *, success: float = 0.9) -> int:
    """The odd number of records at which the rule reaches `success` in both worlds, found by bisection.

    Odd sizes have no ties at zero. Other thresholds leave a sawtooth, which blurs the fourth figure.
    """
    success = check_level(success, "success")

    def reaches(n: int) -> bool:
        return all(success_probability(rule, world, n) >= success for world in pair)

    ceiling = 1
    while not reaches(ceiling):
        ceiling = 4 * ceiling + 1
        if ceiling > MAX_RECORDS:
            raise ValueError("pair is too close for this rule: it needs more records than can be counted")
    sizes = range(1, ceiling + 1, 2)
    return sizes[bisect_left(sizes, True, key=reaches)]


def _midpoint_rule(statistic: np.ndarray, weaker: World, stronger: World) -> MomentRule:
    midpoint = ((weaker.record_law + stronger.record_law) * statistic).sum() / 2
    # The weaker source sits on the more persistent chain, so it has the larger two-step moment.
    return MomentRule(statistic, midpoint, low=stronger.informativeness, high=weaker.informativeness)


def _checked_counts(counts: np.ndarray, *, stacked: bool = False) -> np.ndarray:
    counts = np.asarray(counts)
    if (counts.shape[-2:] if stacked else counts.shape) != (len(CURRENT), len(SIGNS)):
        raise ValueError(f"counts must have 64 histories by 2 reports, got shape {counts.shape}")
    if counts.dtype.kind not in "iu" or (counts < 0).any():
        raise ValueError("counts must be whole numbers, none of them negative")
    return counts
