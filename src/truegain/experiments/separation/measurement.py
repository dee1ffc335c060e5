"""Measuring, by simulation, how many records each task takes as persistence fades."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.stats import linregress

from truegain.certification.certify import accepts
from truegain.core.checks import check_whole
from truegain.experiments.separation.decisions import audit_law
from truegain.planning.power import records_for_power
from truegain.separation.procedures import (
    MomentRule,
    future_label_majority,
    moment_learner,
    oriented_source_estimator,
    source_estimator,
)
from truegain.separation.worlds import SCALES, Number, World, checked_ell, family_world

TASKS = ("learn", "certify", "calibrate", "calibrate_oriented")
ELLS = tuple(Fraction(1, 2**power) for power in range(3, 9))

# A certificate's power climbs far more steeply with n, so fewer trials locate it as precisely.
CERTIFICATE_TRIALS, MOMENT_TRIALS = 800, 32_000

Trial = Callable[[int, np.random.Generator], bool]


@dataclass(frozen=True)
class Curve:
    """The records that one task needs at each persistence, and their least-squares line on log–log axes."""

    task: str
    ells: tuple[Fraction, ...]
    records: tuple[int, ...]
    slope: float
    slope_error: float
    intercept: float

    def fitted(self, ell: np.ndarray | float) -> np.ndarray:
        """The records needed according to the line."""
        return np.exp(self.intercept) * np.asarray(ell, dtype=float) ** self.slope

    def crossing(self, other: "Curve") -> float:
        """The persistence at which the two lines meet."""
        if self.slope == other.slope:
            raise ValueError("other has the same slope, so the lines do not cross")
        return float(np.exp((other.intercept - self.intercept) / (self.slope - other.slope)))


def trial(task: str, ell: Number, *, alpha: float = 0.05, method: str = "hoeffding") -> Trial:
    """A function that draws n records and says whether the task succeeded, at a cost that ignores n.

    It runs at scale 3/2, where the source estimators' statistics vary most. What the learner and the
    certificate see has the same law at both scales.
    """
    world = family_world(ell, scale=SCALES[1])
    match task:
        case "learn":
            return _moment_trial(moment_learner(), world, truth=Fraction(1))
        case "certify":
            law = audit_law(world)
            return lambda n, rng: accepts(law.sample(n, rng), alpha=alpha, method=method)
        case "calibrate":
            return _moment_trial(source_estimator(ell), world, truth=world.informativeness)
        case "calibrate_oriented":
            return _moment_trial(oriented_source_estimator(ell), world, truth=world.informativeness)
    raise ValueError(f"task must be one of {', '.join(TASKS)}, got {task!r}")


def records_needed(
    task: str,
    ell: Number,
    *,
    rng: np.random.Generator | int,
    success: float = 0.9,
    alpha: float = 0.05,
    method: str = "hoeffding",
    trials: int | None = None,
) -> int:
    """The simulated number of records at which a task succeeds with probability `success`.

    `alpha` and `method` choose the certificate. The default `trials` give a standard error of about 2%.
    """
    if not 0.5 < success < 1:
        raise ValueError(f"success must lie between 1/2, which guessing achieves, and 1, got {success}")
    if trials is None:
        trials = CERTIFICATE_TRIALS if task == "certify" else MOMENT_TRIALS
    succeeds = trial(task, ell, alpha=alpha, method=method)
    generator = np.random.default_rng(rng)
    start = _safe_start(succeeds, generator)
    records = records_for_power(succeeds, power=success, rng=generator, start=start, trials=trials)
    if records is None:
        raise ValueError(f"ell = {ell} is too small: {task!r} needs more records than can be counted exactly")
    return records


def separation_curve(
    task: str, ells: Sequence[Number] = ELLS, *, rng: np.random.Generator | int, **options: Any
) -> Curve:
    """Run `records_needed` afresh at each persistence, with these options, and fit a line."""
    exact_ells = tuple(checked_ell(ell) for ell in ells)
    if len(set(exact_ells)) < 3:
        raise ValueError("ells must hold at least three different values, to fit a slope and its error")
    generator = np.random.default_rng(rng)
    records = tuple(records_needed(task, ell, rng=generator, **options) for ell in exact_ells)
    line = linregress(np.log(np.array(exact_ells, dtype=float)), np.log(records))
    return Curve(task, exact_ells, records, float(line.slope), float(line.stderr), float(line.intercept))


def reported_curve(task: str, *, seed: int = 2, success: float = 0.9, alpha: float = 0.05) -> Curve:
    """The curve that both the chapter and the scorecard report. Each task has its own random stream."""
    rng = np.random.default_rng([seed, TASKS.index(task)])
    trials = 450 if task == "certify" else 20_000
    return separation_curve(task, rng=rng, success=success, alpha=alpha, trials=trials)


def majority_excess_risks(
    world: World, n: int, *, rng: np.random.Generator | int, repetitions: int = 500
) -> np.ndarray:
    """The excess risk of future-label majority, in each of several samples of `n` records."""
    repetitions = check_whole(repetitions, "repetitions", least=1)
    policies = future_label_majority(world.sample(n, np.random.default_rng(rng), repetitions=repetitions))
    law = world.state_law.astype(float)
    regret = law.max(axis=1, keepdims=True) - law
    return regret[np.arange(len(law)), policies].sum(axis=1)


def _safe_start(succeeds: Trial, rng: np.random.Generator) -> float:
    """The first power of two with twenty successes running.

    A moment rule is right half the time on no evidence, and the search is slow to leave that plateau.
    """
    return next((2**k for k in range(52) if all(succeeds(2**k, rng) for _ in range(20))), 2**52)


def _moment_trial(rule: MomentRule, world: World, *, truth: Fraction) -> Trial:
    values, probabilities = rule.statistic_law(world)
    threshold, should_reach = float(rule.threshold), truth == rule.high
    return lambda n, rng: bool(rng.multinomial(n, probabilities) @ values >= threshold * n) == should_reach
