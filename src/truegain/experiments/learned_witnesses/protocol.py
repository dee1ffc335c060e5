"""Appendix J of Singh (2026): its sizes, its simulated world, both policies and the fixed regions."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from truegain.certification.learned_witnesses import QUANTILES, Split
from truegain.certification.table import Floats, Mask
from truegain.core.checks import check_fraction, check_level, check_whole

SPLITS = ("design", "selection", "calibration", "test")
SIGNAL = 0.8
BACKGROUND_MASS = 0.1
TRUTH_WEIGHTS = (2.0, 1.0)
REGIONS = ("whole_space", "fixed", "learned")
DECISION_THRESHOLD = 0.5

Bits = NDArray[np.int8]


@dataclass(frozen=True)
class Protocol:
    """`deviations` are the paper's γ: how far the report's law strays with the history."""

    deviations: tuple[float, ...] = (0.0, 0.03, 0.10)
    replicates: int = 4
    dimensions: int = 16
    design_records: int = 4_000
    selection_records: int = 4_000
    calibration_records: int = 8_000
    test_records: int = 5_000
    quantiles: tuple[float, ...] = QUANTILES
    ridge_penalty: float = 1.0
    alpha: float = 0.05

    def __post_init__(self) -> None:
        deviations = [check_fraction(deviation, "deviations") for deviation in self.deviations]
        if not deviations or max(deviations) > BACKGROUND_MASS or len(set(deviations)) < len(deviations):
            raise ValueError(
                f"deviations must be distinct and at most {BACKGROUND_MASS}, got {self.deviations}"
            )
        check_whole(self.replicates, "replicates", least=1)
        check_whole(self.dimensions, "dimensions", least=3)
        for split in SPLITS:
            check_whole(self.size(split), f"{split}_records", least=2)
        if not self.ridge_penalty > 0:
            raise ValueError(f"ridge_penalty must be positive, got {self.ridge_penalty}")
        check_level(self.alpha)

    def size(self, split: str) -> int:
        return getattr(self, f"{split}_records")

    def cells(self) -> list[tuple[float, int]]:
        """Each cell's deviation and replicate, in the order in which the records hold them."""
        return list(product(self.deviations, range(self.replicates)))


def draw_split(protocol: Protocol, deviation: float, split: str, seed: int) -> Split:
    """The histories and reports of one split. The truth behind them is discarded."""
    histories, _, report = draw(protocol, deviation, protocol.size(split), seed)
    first_id = sum(protocol.size(earlier) for earlier in SPLITS[: SPLITS.index(split)])
    return Split(histories, report, first_id + np.arange(len(report)))


def draw(protocol: Protocol, deviation: float, size: int, seed: int) -> tuple[Floats, Bits, Bits]:
    """Histories, their truth and their reports."""
    rng = np.random.default_rng(seed)
    histories = rng.standard_normal((size, protocol.dimensions))
    truth = rng.random(size) < expit(histories[:, :2] @ TRUTH_WEIGHTS)
    report = rng.random(size) < BACKGROUND_MASS + SIGNAL * truth + deviation * np.tanh(histories[:, 2])
    return histories, truth.astype(np.int8), report.astype(np.int8)


@dataclass(frozen=True, eq=False)
class RidgeScore:
    """A linear estimate of the chance that the report is 1. The intercept comes first."""

    coefficients: Floats

    def __call__(self, histories: Floats) -> Floats:
        """The witness scores of classes 0 and 1."""
        chance_of_one = self.coefficients[0] + histories @ self.coefficients[1:]
        return np.column_stack([1 - chance_of_one, chance_of_one])

    def predict(self, histories: Floats) -> Bits:
        """The candidate: the likelier report."""
        return (self(histories)[:, 1] > DECISION_THRESHOLD).astype(np.int8)


def fit_ridge(histories: Floats, report: Bits, *, penalty: float = 1.0) -> RidgeScore:
    """Least squares on the noisy report, with the intercept penalised like any other coefficient."""
    features = np.column_stack([np.ones(len(histories)), histories])
    gram = features.T @ features + penalty * np.eye(features.shape[1])
    return RidgeScore(np.linalg.solve(gram, features.T @ report))


def constant_zero(histories: Floats) -> Bits:
    """The incumbent."""
    return np.zeros(len(histories), dtype=np.int8)


def unlearned_regions(first_coordinate: Floats) -> dict[str, Mask]:
    """`regions[i, k]` for the two comparators: every history, and the sign of the first coordinate."""
    return {
        "whole_space": np.ones((len(first_coordinate), 2), dtype=bool),
        "fixed": np.column_stack([first_coordinate > 0, first_coordinate <= 0]),
    }
