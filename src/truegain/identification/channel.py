"""The shared-background report channel, and finite populations whose truth is known."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from truegain.core.checks import check_fraction, check_law, check_policy
from truegain.identification.observed import ObservedLaw, policy_comparison


class Channel:
    """Report the truth with probability ``signal``; otherwise draw the report from ``background``."""

    def __init__(self, signal: float, background: ArrayLike) -> None:
        if check_fraction(signal, "signal") == 0:
            raise ValueError("signal must be above zero, or the reports would say nothing of the truth")
        self.signal = float(signal)
        self.background = check_law(background, "background").copy()

    @classmethod
    def from_background_mass(cls, background_mass: ArrayLike) -> "Channel":
        """Build the channel from the paper's u, which is ``(1 - signal) * background``."""
        mass = np.asarray(background_mass, dtype=float)
        noise = float(mass.sum())
        if mass.ndim != 1 or mass.size == 0 or not ((mass >= 0).all() and noise < 1):
            raise ValueError("background_mass needs one non-negative entry per class, with a sum below one")
        # A noiseless channel never consults its background, so any law will do.
        return cls(1 - noise, mass / noise if noise > 0 else np.full(mass.size, 1 / mass.size))

    @classmethod
    def binary(cls, false_positive: float, true_positive: float) -> "Channel":
        """Build the channel from P(report 1 | truth 0) and P(report 1 | truth 1), the paper's (q0, q1)."""
        if not 0 <= false_positive < true_positive <= 1:
            raise ValueError(
                "false_positive and true_positive must be probabilities with false_positive the smaller, "
                f"but are {false_positive} and {true_positive}"
            )
        return cls.from_background_mass([1 - true_positive, false_positive])

    @property
    def background_mass(self) -> NDArray[np.float64]:
        """The probability of reporting each class without looking at the truth."""
        return (1 - self.signal) * self.background

    @property
    def matrix(self) -> NDArray[np.float64]:
        """``matrix[z, y]`` is the probability of report ``y`` when the truth is ``z``."""
        return self.signal * np.eye(self.background.size) + self.background_mass

    def __repr__(self) -> str:
        return f"Channel(signal={self.signal!r}, background={self.background.tolist()!r})"


class Population:
    """Finitely many histories, the law of the truth at each, and two policies.

    ``truth_law[h, k]`` is the probability that the truth is class ``k`` at history ``h``.
    """

    def __init__(
        self, history_mass: ArrayLike, truth_law: ArrayLike, incumbent: ArrayLike, candidate: ArrayLike
    ) -> None:
        self.history_mass, self.truth_law, self.incumbent, self.candidate = policy_comparison(
            history_mass, truth_law, incumbent, candidate, law_name="truth_law"
        )

    def accuracy(self, policy: ArrayLike) -> float:
        """The probability that a policy, given as one class index per history, predicts the truth."""
        histories, classes = self.truth_law.shape
        predictions = check_policy(policy, "policy", histories=histories, classes=classes)
        return float(self.history_mass @ self.truth_law[np.arange(histories), predictions])

    @property
    def true_gain(self) -> float:
        """The candidate's accuracy minus the incumbent's."""
        return self.accuracy(self.candidate) - self.accuracy(self.incumbent)

    def report_law(self, channel: Channel) -> NDArray[np.float64]:
        """The probability of each report at each history, when reports pass through ``channel``."""
        classes = self.truth_law.shape[1]
        if channel.background.size != classes:
            raise ValueError(f"channel has {channel.background.size} classes, but truth_law has {classes}")
        return channel.signal * self.truth_law + channel.background_mass

    def observe(self, channel: Channel) -> ObservedLaw:
        """Everything that records from this population would reveal through ``channel``."""
        return ObservedLaw(self.history_mass, self.report_law(channel), self.incumbent, self.candidate)
