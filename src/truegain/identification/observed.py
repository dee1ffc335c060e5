"""What unlimited records would reveal: the joint law of history and report, and two policies."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from truegain.core.checks import check_law, check_policy

# Rows of a report law are accepted when they sum to one within 1e-9, so a smaller signal is rounding.
_LEAST_SIGNAL = 1e-9


class ObservedLaw:
    """A finite law of histories and reports. Histories of mass zero play no part in any summary."""

    def __init__(
        self, history_mass: ArrayLike, report_law: ArrayLike, incumbent: ArrayLike, candidate: ArrayLike
    ) -> None:
        self.history_mass, self.report_law, self.incumbent, self.candidate = policy_comparison(
            history_mass, report_law, incumbent, candidate, law_name="report_law"
        )

    @property
    def proxy_gain(self) -> float:
        """How much more often the candidate agrees with the report than the incumbent does."""
        histories = np.arange(len(self.history_mass))
        advantage = self.report_law[histories, self.candidate] - self.report_law[histories, self.incumbent]
        return float(self.history_mass @ advantage)

    @property
    def mass_change(self) -> NDArray[np.float64]:
        """How much more often the candidate predicts each class than the incumbent does."""
        classes = self.report_law.shape[1]
        moved = self.history_mass * (self.candidate != self.incumbent)
        return np.subtract(
            np.bincount(self.candidate, moved, classes), np.bincount(self.incumbent, moved, classes)
        )

    @property
    def report_floor(self) -> NDArray[np.float64]:
        """The least probability of each report over the histories: a cap on its background mass."""
        return self.report_law[self.history_mass > 0].min(axis=0)

    @property
    def sharp_numerator(self) -> float:
        """The proxy gain less the most bias that a compatible channel can hide (the paper's equation 8)."""
        return self.proxy_gain - float(np.maximum(self.mass_change, 0) @ self.report_floor)

    @property
    def unrestricted_numerator(self) -> float:
        """The proxy gain less the most bias that any channel can hide, compatible or not."""
        return self.proxy_gain - float(self.mass_change.max())

    def require_varying_reports(self) -> None:
        """Refuse a report law that is the same at every history."""
        if 1.0 - self.report_floor.sum() < _LEAST_SIGNAL:
            raise ValueError(
                "report_law is constant: it is the same at every history of positive mass, so the reports "
                "may carry an arbitrarily weak signal and the sharp interval's formula does not apply"
            )


def policy_comparison(
    history_mass: ArrayLike, law: ArrayLike, incumbent: ArrayLike, candidate: ArrayLike, *, law_name: str
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.int64], NDArray[np.int64]]:
    """Check that the masses, the conditional law and both policies describe the same histories."""
    mass = check_law(history_mass, "history_mass")
    rows = check_law(law, law_name, ndim=2)
    histories, classes = rows.shape
    if histories != len(mass):
        raise ValueError(f"{law_name} has {histories} rows, but history_mass has {len(mass)} histories")
    return (
        mass / mass.sum(),
        rows / rows.sum(axis=1, keepdims=True),
        check_policy(incumbent, "incumbent", histories=histories, classes=classes),
        check_policy(candidate, "candidate", histories=histories, classes=classes),
    )
