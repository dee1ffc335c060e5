"""Sufficient conditions for the paper's certificate to accept: Proposition 6 and learned regions."""

import math

import numpy as np
from numpy.typing import ArrayLike

from truegain.certification.hoeffding import hoeffding_radius
from truegain.certification.law import RecordLaw
from truegain.certification.table import Mask
from truegain.core.checks import check_fraction, check_level, check_whole

_ROUNDING = 1e-12


def sufficient_records(
    law: RecordLaw, *, alpha: float = 0.05, eta: float = 0.1, epsilon: float = 0.0
) -> int | None:
    """The least n that meets both conditions of Proposition 6; None when the margin is not positive."""
    alpha, eta, margin = check_level(alpha), check_level(eta, "eta"), law.margin(epsilon)
    masses = law.history_mass @ law.regions
    if masses.min() == 0:
        raise ValueError(
            f"law has an empty witness region for class {masses.argmin()}; Proposition 6 needs none"
        )
    if margin <= _ROUNDING:
        return None
    classes, region_mass = len(law.classes), float(masses.min())
    for_margin = (_margin_at_one_record(classes, region_mass, alpha, eta, epsilon) / margin) ** 2
    return max(math.floor(for_margin) + 1, math.ceil(_records_per_region(classes, eta) / region_mass))


def selection_slack(n: int, *, classes: int, choices: int, region_mass: float, eta: float = 0.1) -> float:
    """How far a region chosen on `n` selection records can fall short of the best of its `choices`.

    The bound on the excess witness rate holds for all classes at once with probability at least 1 - `eta`.
    It is infinite when `n` is too small to be sure of filling the regions.
    """
    regions = check_whole(classes, "classes", least=2) * check_whole(choices, "choices", least=1)
    expected = check_whole(n, "n", least=1) * check_fraction(region_mass, "region_mass")
    eta = check_level(eta, "eta")
    if expected < 8 * math.log(2 * regions / eta):
        return math.inf
    return 2 * math.sqrt(math.log(4 * regions / eta) / expected)


def rarest_report_regions(training_counts: ArrayLike) -> Mask:
    """For each class, the one history at which a training sample reports it least often.

    `training_counts[h, k]` counts the records with history h and report k. Ties go to the first history.
    """
    counts = np.asarray(training_counts, dtype=float)
    if counts.ndim != 2 or counts.size == 0 or not (np.isfinite(counts) & (counts >= 0)).all():
        raise ValueError("training_counts must be a matrix of non-negative counts, by history and report")
    totals = counts.sum(axis=1, keepdims=True)
    frequency = np.divide(counts, totals, out=np.full(counts.shape, np.inf), where=totals > 0)
    return np.arange(len(counts))[:, None] == frequency.argmin(axis=0)


def with_trained_witnesses(law: RecordLaw, n: int, rng: np.random.Generator) -> RecordLaw:
    """The same law, witnessed by the `rarest_report_regions` of `n` fresh training records."""
    counts = rng.multinomial(check_whole(n, "n"), law.joint.ravel()).reshape(law.joint.shape)
    return RecordLaw(
        law.history_mass, law.report_law, law.incumbent, law.candidate, rarest_report_regions(counts)
    )


def _records_per_region(classes: int, eta: float) -> float:
    return 8 * math.log(5 * classes / eta)


def _margin_at_one_record(
    classes: int, region_mass: float, alpha: float, eta: float, epsilon: float
) -> float:
    """Every term of B shrinks like one over the root of n, so B is this number over that root."""
    mean_error = math.sqrt(2 * math.log(10 * (classes + 1) / eta))
    disagreement_error = math.sqrt(math.log(10 / eta) / 2)
    witness_error = math.sqrt(math.log(5 * classes / eta)) + math.sqrt(math.log(2 * classes / alpha))
    return (
        hoeffding_radius(1, alpha, epsilon)
        + (classes + 1) * mean_error
        + 2 * epsilon * disagreement_error
        + witness_error / math.sqrt(region_mass)
    )
