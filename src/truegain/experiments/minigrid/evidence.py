"""The noisy interface between the cue and everything that remembers or certifies.

The clean cue goes into this module's two drawing functions, and only noise-laden arrays come out.
"""

import numpy as np
from numpy.typing import NDArray

from truegain.certification.table import CountTable
from truegain.certification.tabulation import tabulate
from truegain.experiments.minigrid.protocol import CANDIDATE, POLICIES, Protocol, witness_regions
from truegain.experiments.records import Arrays
from truegain.memory.reports import Reports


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


def recall(arrays: Arrays) -> Arrays:
    """Every policy's answer in each of one run's episodes."""
    reports = reports_in(arrays)
    return {name: policy(reports) for name, policy in POLICIES.items()}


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
