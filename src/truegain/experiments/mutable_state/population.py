"""Exact accuracies under the study's known law, to hold the simulated ones against."""

import numpy as np
from scipy.stats import binom

from truegain.experiments.mutable_state.protocol import SNAPSHOTS, SOURCES, Protocol
from truegain.memory.hmm import Floats, HiddenMarkovModel
from truegain.memory.learners import HiddenMarkovFilter
from truegain.memory.reports import COPIED_SOURCE


def true_filter(protocol: Protocol, regime: str) -> HiddenMarkovFilter:
    """The joint-emission filter with the true parameters. Like the fitted one, it ignores the roots."""
    patterns, likelihood = protocol.sources(regime).snapshot_law()
    symbols = patterns.values[:, 0] @ 2 ** np.arange(SOURCES)
    emission = np.array([[np.bincount(symbols, column, 2**SOURCES) for column in likelihood.T]])
    return HiddenMarkovFilter(True, HiddenMarkovModel(np.full(2, 0.5), _transition(protocol), emission))


def best_accuracy(protocol: Protocol, regime: str, *, snapshots: int = SNAPSHOTS) -> float:
    """The most that a policy can get from the values of the latest `snapshots`, summed over every history."""
    if snapshots not in range(1, SNAPSHOTS + 1):
        raise ValueError(f"snapshots must be from 1 to {SNAPSHOTS}, got {snapshots}")
    model = true_filter(protocol, regime).model
    emission = model.emission[0].T
    mass = emission * model.initial
    for _ in range(snapshots - 1):
        mass = ((mass @ model.transition)[:, None] * emission).reshape(-1, 2)
    return float(np.maximum(mass[:, 0], mass[:, 1]).sum())


def last_write_accuracy(protocol: Protocol, regime: str) -> float:
    """The last report's own accuracy, worn down by the changes since the snapshot it describes."""
    sources = protocol.sources(regime)
    copied = sources.copy_probability
    fresh = copied * sources.accuracies[COPIED_SOURCE] + (1 - copied) * sources.accuracies[-1]
    age = SNAPSHOTS - 1 if sources.delayed else 0
    return 0.5 + (fresh - 0.5) * (1 - 2 * protocol.change_probability) ** age


def share_from_time(protocol: Protocol, regime: str) -> float:
    """How much of the gap from last-write-wins to the best policy is closed by attending to time.

    That is the part due to the earlier snapshots and, with a late report, to passing over it.
    """
    best, last = best_accuracy(protocol, regime), last_write_accuracy(protocol, regime)
    earlier = best - best_accuracy(protocol, regime, snapshots=1)
    lateness = last_write_accuracy(protocol, "copied") - last if regime == "delayed" else 0.0
    return (earlier + lateness) / (best - last)


def anchor_slope(protocol: Protocol) -> float:
    """Next-anchor accuracy above one half, per unit of true accuracy above one half, for any policy."""
    return (1 - 2 * protocol.change_probability) * (2 * protocol.accuracies[0] - 1)


def chance_agreement_accepts_constant_one(protocol: Protocol, regime: str) -> float:
    """Exactly. The two policies differ where last-write-wins says 0, which is half of the time."""
    accuracy = last_write_accuracy(protocol, regime)
    win_rate = accuracy * protocol.audit_rates[0] + (1 - accuracy) * protocol.audit_rates[1]
    disagreements = np.arange(1, protocol.calibration + 1)
    enough = binom.sf(binom.isf(protocol.alpha, disagreements, 0.5), disagreements, win_rate)
    return float(binom.pmf(disagreements, protocol.calibration, 0.5) @ enough)


def _transition(protocol: Protocol) -> Floats:
    change = protocol.change_probability
    return np.array([[1 - change, change], [change, 1 - change]])
