"""The law of a calibration record once a cell's score and regions are locked, by numerical integration.

Policies and regions depend on the first coordinate and the score alone. Those two are jointly normal, so
sixteen dimensions reduce to eight kinds of history: two signs times four ranges of the score.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.polynomial.legendre import leggauss
from scipy.special import expit
from scipy.stats import norm

from truegain.certification.law import RecordLaw
from truegain.certification.table import Floats
from truegain.experiments.learned_witnesses.protocol import (
    BACKGROUND_MASS,
    DECISION_THRESHOLD,
    SIGNAL,
    TRUTH_WEIGHTS,
    unlearned_regions,
)

_REACH = 7.0  # standard deviations; the normal mass beyond is below 1e-11
_NODES, _WEIGHTS = leggauss(40)
_NOISE, _NOISE_WEIGHTS = hermegauss(24)


@dataclass(frozen=True)
class CellPopulation:
    """The record law under each choice of regions, and the locked candidate's true gain."""

    laws: Mapping[str, RecordLaw]
    true_gain: float


def cell_population(lock: Mapping[str, Any]) -> CellPopulation:
    """The population of one entry of `policies.json`."""
    coefficients = np.array(lock["coefficients"])
    against_zero, against_one = (row[j] for row, j in zip(lock["thresholds"], lock["chosen"], strict=True))
    cuts = sorted({1 - against_zero, against_one, DECISION_THRESHOLD})
    kinds = list(product([(-_REACH, 0.0), (0.0, _REACH)], pairwise([-np.inf, *cuts, np.inf])))
    mass, truth, drift = np.array([_integrate(coefficients, *kind) for kind in kinds]).T
    reported = BACKGROUND_MASS * mass + SIGNAL * truth + lock["epsilon"] * drift
    chance = np.clip(np.divide(reported, mass, out=np.zeros_like(mass), where=mass > 0), 0, 1)
    low, high = np.array([scores for _, scores in kinds]).T
    candidate = (low >= DECISION_THRESHOLD).astype(int)
    regions = {
        **unlearned_regions(np.array([sum(first) for first, _ in kinds])),
        "learned": np.column_stack([low >= 1 - against_zero, high <= against_one]),
    }
    report_law = np.column_stack([1 - chance, chance])
    laws = {
        name: RecordLaw(mass / mass.sum(), report_law, 0 * candidate, candidate, inside)
        for name, inside in regions.items()
    }
    return CellPopulation(laws, float(candidate @ (2 * truth - mass)))


def _integrate(
    coefficients: Floats, first_range: tuple[float, float], score_range: tuple[float, float]
) -> list[float]:
    """The integrals of 1, P(Z = 1 | H) and tanh(H₂) over one kind of history."""
    # score = intercept + slope * first + spread * rest, where `rest` is standard normal.
    intercept, slope, spread = *coefficients[:2], np.linalg.norm(coefficients[2:])
    first, first_weight = _normal_nodes(*first_range)
    ends = (np.clip((end - intercept - slope * first) / spread, -_REACH, _REACH) for end in score_range)
    rest, rest_weight = _normal_nodes(*(end[:, None] for end in ends))
    weight = first_weight[:, None] * rest_weight

    def coordinate_given_rest(index: int) -> Floats:
        correlation = coefficients[1 + index] / spread
        return correlation * rest[..., None] + np.sqrt(1 - correlation**2) * _NOISE

    truth = expit(TRUTH_WEIGHTS[0] * first[:, None, None] + TRUTH_WEIGHTS[1] * coordinate_given_rest(1))
    averages = (
        values @ _NOISE_WEIGHTS / _NOISE_WEIGHTS.sum()
        for values in (truth, np.tanh(coordinate_given_rest(2)))
    )
    return [weight.sum(), *((weight * average).sum() for average in averages)]


def _normal_nodes(low: Any, high: Any) -> tuple[Floats, Floats]:
    """Nodes and weights for integrating against the standard normal density from `low` to `high`."""
    nodes = (high + low) / 2 + (high - low) / 2 * _NODES
    return nodes, (high - low) / 2 * _WEIGHTS * norm.pdf(nodes)
