"""Each rule's verdict on many samples at once, for simulation.

The library judges one table at a time, and a simulation would spend its time on the calls. These are the same
formulas with a row per sample. The tests hold them to the library's values.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc

from truegain.certification.betting import BettingRule
from truegain.certification.hoeffding import hoeffding_radius
from truegain.certification.law import RecordLaw
from truegain.certification.monitor import MonitorRule
from truegain.certification.table import Floats, Mask
from truegain.certification.wealth import LARGEST_LOSS, LARGEST_STAKE
from truegain.certification.witness_box import clopper_pearson_upper, time_uniform_upper
from truegain.core.checks import check_level, check_whole

MAX_DRAWS = 5_000_000


class Samples:
    """A row of `counts` per sample, and a column per cell of the law. Totals have a row per sample too."""

    def __init__(self, law: RecordLaw, counts: NDArray[np.int64]) -> None:
        self.law, self.counts = law, counts.astype(float)
        self.cells = cells = law.table(np.ones(law.joint.shape))
        one_hot = np.eye(len(law.classes))
        # These three have a row per cell and a column per class.
        self.moved = one_hot[cells.candidate] - one_hot[cells.incumbent]
        self.reported = one_hot[cells.report]
        self.in_region = np.repeat(law.regions, len(law.classes), axis=0).astype(float)

    @classmethod
    def draw(cls, law: RecordLaw, n: int, repetitions: int, rng: np.random.Generator) -> "Samples":
        return cls(law, rng.multinomial(n, law.joint.ravel(), size=repetitions))

    @cached_property
    def n(self) -> Floats:
        return self.counts.sum(axis=1)

    @cached_property
    def disagreements(self) -> Floats:
        return self.counts @ self.cells.disagrees

    @cached_property
    def lead(self) -> Floats:
        """The proxy gain, in records."""
        return self.counts @ self.cells.contrast

    @cached_property
    def mass_change(self) -> Floats:
        """Per class, in records."""
        return self.counts @ self.moved

    @cached_property
    def region_sizes(self) -> Floats:
        return self.counts @ self.in_region

    @cached_property
    def region_hits(self) -> Floats:
        return self.counts @ (self.in_region * self.reported)

    @cached_property
    def classes_predicted(self) -> NDArray[np.int64]:
        by_incumbent = np.eye(len(self.law.classes))[self.cells.incumbent]
        return np.count_nonzero(self.counts @ (2 * by_incumbent + self.moved), axis=1)

    def reports_siding(self, side: int) -> Floats:
        """Per reported class, the records that side with the candidate (+1) or the incumbent (-1) alone."""
        return self.counts @ (self.reported * (self.cells.contrast == side)[:, None])


def sign_tests(wins: Floats, losses: Floats) -> Floats:
    return np.where(wins > 0, betainc(np.maximum(wins, 1), losses + 1, 0.5), 1.0)


def mcnemar(samples: Samples, alpha: float) -> Mask:
    return sign_tests(*(samples.reports_siding(side).sum(axis=1) for side in (1, -1))) <= alpha


def unrestricted(samples: Samples, alpha: float) -> Mask:
    if len(samples.law.classes) == 2:
        return sign_tests(samples.reports_siding(1), samples.reports_siding(-1)).max(axis=1) <= alpha
    return samples.lead - samples.mass_change.max(axis=1) > np.sqrt(-8 * math.log(alpha) * samples.n)


def hoeffding(samples: Samples, alpha: float, epsilon: float = 0.0) -> Mask:
    return _hoeffding_bound(samples, alpha, epsilon) > 0


def _hoeffding_bound(samples: Samples, alpha: float, epsilon: float) -> Floats:
    """The paper's bound, in records."""
    bias = (np.maximum(samples.mass_change, 0) * _caps(samples, alpha / 2, epsilon)).sum(axis=1)
    return samples.lead - bias - 2 * epsilon * samples.disagreements - _radius(samples, alpha, epsilon)


def _radius(samples: Samples, alpha: float, epsilon: float = 0.0) -> Floats:
    return hoeffding_radius(1, alpha, epsilon) * np.sqrt(samples.n)


def betting(
    samples: Samples, alpha: float, epsilon: float = 0.0, rule: type[BettingRule] = BettingRule
) -> Mask:
    return betting_evidence(samples, alpha, epsilon, rule) > 0


def betting_evidence(
    samples: Samples, alpha: float, epsilon: float = 0.0, rule: type[BettingRule] = BettingRule
) -> Floats:
    """`rule(table, alpha).evidence(epsilon)` for each sample. Only the rule's constants are used."""
    caps = _caps(samples, rule.box_share * alpha, epsilon)
    stake = rule.boldness * np.sqrt(-2 * math.log(min(alpha, 0.5)) / (samples.disagreements + 10))
    stake = np.minimum(stake, LARGEST_STAKE)
    sizes = samples.region_sizes
    exposure = np.maximum(samples.mass_change, 0) * (sizes >= 1) / np.maximum(sizes, 1)
    shortfall = rule.hedge_shortfall / np.clip(samples.classes_predicted, 2, 6)
    hedges = np.minimum((stake * (1 - shortfall * stake))[:, None] * exposure, 1)
    logs = [_log_wealth(samples, stake, caps, epsilon, hedges), _log_wealth(samples, stake, caps, epsilon)]
    weights = [1 - rule.unhedged_weight, rule.unhedged_weight]
    return _mixed(logs, weights) + math.log(alpha * (1 - rule.box_share - rule.rate_share))


def plain_bet(samples: Samples, alpha: float) -> Mask:
    """Two unhedged stakes, with a fifth of the level spent on the box."""
    caps, error = _caps(samples, alpha / 5, 0.0), 0.8 * alpha
    unit = np.sqrt(-2 * math.log(error) / np.maximum(samples.disagreements, 1))
    logs = [_log_wealth(samples, np.minimum(size * unit, LARGEST_STAKE), caps, 0.0) for size in (1.0, 1.6)]
    return _mixed(logs, [0.6, 0.4]) > -math.log(error)


def monitor(samples: Samples, alpha: float) -> Mask:
    rule = MonitorRule(samples.cells, alpha)
    error = rule.box_share * alpha / len(samples.law.classes)
    caps, bets = time_uniform_upper(samples.region_hits, samples.region_sizes, error), rule.bets(0.0)
    logs = [_log_wealth(samples, bet.stake, caps, 0.0) for bet in bets]
    return _mixed(logs, [bet.weight for bet in bets]) > rule.log_threshold


def _caps(samples: Samples, error: float, epsilon: float) -> Floats:
    # The bound is slow, and many samples repeat a few pairs of counts. A complex number holds each pair.
    pairs, place = np.unique(samples.region_hits + 1j * samples.region_sizes, return_inverse=True)
    bounds = clopper_pearson_upper(pairs.real, pairs.imag, error / len(samples.law.classes))
    return np.minimum(1, bounds + epsilon)[place.reshape(samples.region_hits.shape)]


def _mixed(logs: Sequence[Floats], weights: Sequence[float]) -> Floats:
    return np.logaddexp.reduce(np.log(weights)[:, None] + logs)


def _log_wealth(
    samples: Samples, stakes: ArrayLike, caps: Floats, epsilon: float, hedges: Floats | None = None
) -> Floats:
    """`worst_log_wealth` at a trial gain of zero."""
    # Without a hedge, the cells on which the policies agree return nothing.
    cells = samples.cells
    used = cells.disagrees if hedges is None else slice(None)
    counts, stake = samples.counts[:, used], np.reshape(stakes, (-1, 1)) * cells.disagrees[used]
    scaled = stake / (1 + epsilon)
    at_zero = scaled * (cells.contrast[used] - 2 * epsilon)
    fall, rise = scaled * caps[:, cells.candidate[used]], scaled * caps[:, cells.incumbent[used]]
    if hedges is not None:
        room = LARGEST_LOSS - 2 * stake
        share = room / np.maximum(room, hedges.sum(axis=1, keepdims=True)) / (1 + epsilon)
        at_zero -= share * (hedges @ (samples.in_region * (samples.reported + epsilon)).T)
        rise += share * ((hedges * caps) @ samples.in_region.T)
    lowest = np.maximum(at_zero - fall, -LARGEST_LOSS)
    width = np.maximum(at_zero + rise - lowest, 1e-30)
    slopes = counts * np.log1p(width / (1 + lowest)) / width
    loss_per_mass = (slopes * scaled) @ samples.moved[used]
    if hedges is not None:
        loss_per_mass -= hedges * ((slopes * share) @ samples.in_region)
    at_no_background = (counts * np.log1p(lowest) + slopes * (at_zero - lowest)).sum(axis=1)
    return at_no_background - _largest_biases(loss_per_mass, caps)


def _largest_biases(slopes: Floats, caps: Floats) -> Floats:
    order = np.arange(len(slopes))[:, None], np.argsort(-slopes, axis=1)
    filled = np.minimum(np.cumsum(caps[order], axis=1), 1)
    return (np.maximum(slopes[order], 0) * np.diff(filled, axis=1, prepend=0)).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Reruns:
    """For each sample: the paper's bound, its largest budget (NaN if not certified), the earlier gate."""

    bound: Floats
    epsilon_max: Floats
    unrestricted: Mask

    @property
    def acceptance(self) -> float:
        return float(np.mean(self.bound > 0))

    @property
    def standard_error(self) -> float:
        """The simulation error of `acceptance`."""
        return float(np.sqrt(self.acceptance * (1 - self.acceptance) / len(self.bound)))


def rerun(law: RecordLaw, n: int, *, alpha: float = 0.05, draws: int = 300_000, rng: int = 0) -> Reruns:
    """What other calibration samples would have said: `draws` samples of `n` records from an exact law."""
    if check_whole(draws, "draws", least=1) > MAX_DRAWS:
        raise ValueError(f"draws must be at most {MAX_DRAWS:,}, got {draws:,}")
    samples = Samples.draw(law, check_whole(n, "n", least=1), int(draws), np.random.default_rng(rng))
    return judge_samples(samples, check_level(alpha))


def judge_samples(samples: Samples, alpha: float) -> Reruns:
    """Both gates on samples from a two-class law."""
    if len(samples.law.classes) != 2:
        raise ValueError(f"law must have two classes, got {len(samples.law.classes)}")
    bound, shift = _hoeffding_bound(samples, alpha, 0.0), samples.mass_change.max(axis=1)
    # The bound is the larger of two lines in the budget: one while the cap rises, one after it reaches 1.
    radius = _radius(samples, alpha)
    slope = 2 * samples.disagreements + radius / 2
    root = np.maximum(bound / (slope + shift), (samples.lead - shift - radius) / slope)
    return Reruns(bound / samples.n, np.where(bound > 0, root, np.nan), unrestricted(samples, alpha))
