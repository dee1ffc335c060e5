"""What is fixed before any episode runs: sizes, noise, policies and witnesses.

The clean cue goes into the two drawing functions, and only noise-laden arrays come out.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from truegain.certification.table import CountTable
from truegain.certification.tabulation import tabulate
from truegain.core.checks import check_fraction, check_level, check_whole
from truegain.experiments.records import Arrays
from truegain.memory import policies
from truegain.memory.reports import Reports, Sources

ENVIRONMENTS = ("S7", "S13", "S17Random")

POLICIES: Mapping[str, Callable[[Reports], NDArray[np.int8]]] = {
    "constant_zero": partial(policies.constant, label=0),
    "last_write_wins": policies.last_write_wins,
    "native_nous": partial(policies.nous_policy, on_tie=0),
    "root_capped_nous": partial(policies.nous_policy, root_capped=True, on_tie=0),
    "source_0": partial(policies.single_source, source=0),
}
CANDIDATE = "root_capped_nous"
INCUMBENTS = ("constant_zero", "last_write_wins")

LOCK = {
    "policies": list(POLICIES),
    "candidate": CANDIDATE,
    "incumbents": INCUMBENTS,
    "nous": {"start": "even odds", "reliability": policies.DECLARED_RELIABILITY, "on_tie": 0},
    "witness_of_class_k": "source 0 reports a label other than k",
}


@dataclass(frozen=True)
class Protocol:
    """Section 6.2 of Singh (2026). `audit_rates` are P(Y = 1 | Z = 0) and P(Y = 1 | Z = 1)."""

    environments: tuple[str, ...] = ENVIRONMENTS
    runs: int = 3
    calibration_episodes: int = 5_000
    test_episodes: int = 1_000
    accuracies: tuple[float, ...] = (0.85, 0.60, 0.70, 0.65, 0.70)
    copy_probability: float = 0.9
    audit_rates: tuple[float, ...] = (0.1, 0.9)
    alpha: float = 0.05

    def __post_init__(self) -> None:
        chosen = set(self.environments)
        if not chosen or not chosen <= set(ENVIRONMENTS) or len(chosen) < len(self.environments):
            raise ValueError(
                f"environments must be distinct names from {ENVIRONMENTS}, got {self.environments}"
            )
        check_whole(self.runs, "runs", least=1)
        check_whole(self.calibration_episodes, "calibration_episodes", least=1)
        check_whole(self.test_episodes, "test_episodes", least=2)
        check_level(self.alpha)
        rates = [check_fraction(rate, "audit_rates") for rate in self.audit_rates]
        if len(rates) != 2 or rates[0] >= rates[1]:
            raise ValueError(f"audit_rates must be two rates, the smaller first, got {self.audit_rates}")
        self.sources()

    def sources(self) -> Sources:
        return Sources(accuracies=self.accuracies, copy_probability=self.copy_probability)

    def run_names(self) -> list[tuple[str, int]]:
        """Each run's environment and number, in the order in which the records hold them."""
        return [(environment, run) for environment in self.environments for run in range(self.runs)]


def witness_regions(reports: Reports) -> NDArray[np.bool_]:
    """`regions[i, k]`: whether source 0 speaks against class k in history i."""
    return policies.single_source(reports, 0)[:, None] != np.arange(2)


def draw_reports(protocol: Protocol, cues: NDArray[np.int8], seed: int) -> Arrays:
    """What the sources say about each cue, and who copied."""
    reports = protocol.sources().draw(cues, np.random.default_rng(seed))
    return {"values": reports.values, "roots": reports.roots}


def draw_audit(protocol: Protocol, cues: NDArray[np.int8], seed: int) -> NDArray[np.int8]:
    """The later noisy label of each cue, drawn with no regard to the sources or the policies."""
    chance_of_one = np.array(protocol.audit_rates)[cues]
    return (np.random.default_rng(seed).random(len(cues)) < chance_of_one).astype(np.int8)


def reports_in(arrays: Arrays) -> Reports:
    """One run's stored reports. They arrive in the order of their sources."""
    return Reports(arrays["values"], arrays["roots"], np.arange(arrays["values"].shape[-1]))


def count_calibration(calibration: Arrays, incumbent: str) -> CountTable:
    """One run's calibration records, counted for the comparison of the candidate with `incumbent`."""
    reports = reports_in(calibration)
    return tabulate(
        POLICIES[incumbent](reports),
        POLICIES[CANDIDATE](reports),
        calibration["audit"],
        witnesses=dict(enumerate(witness_regions(reports).T)),
        classes=(0, 1),
    )
