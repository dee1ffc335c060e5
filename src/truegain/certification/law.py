"""A finite law of records, from which a sample of any size costs one multinomial draw."""

import numpy as np
from numpy.typing import ArrayLike

from truegain.certification.table import CountTable, Floats, Mask
from truegain.core.checks import check_fraction, check_whole
from truegain.identification.observed import ObservedLaw


class RecordLaw(ObservedLaw):
    """What can be observed of a population with finitely many histories.

    `report_law[h, k]` is P(Y = k | H = h), the policies give a class index per history, and `regions[h, k]`
    says whether history h witnesses class k. By default it does when neither policy predicts k.
    """

    def __init__(
        self,
        history_mass: ArrayLike,
        report_law: ArrayLike,
        incumbent: ArrayLike,
        candidate: ArrayLike,
        regions: ArrayLike | None = None,
    ) -> None:
        super().__init__(history_mass, report_law, incumbent, candidate)
        histories, classes = self.report_law.shape
        self.classes = tuple(range(classes))
        self.has_default_regions = regions is None
        if regions is None:
            regions = (self.incumbent[:, None] != self.classes) & (self.candidate[:, None] != self.classes)
        self.regions: Mask = np.asarray(regions)
        if self.regions.shape != (histories, classes) or self.regions.dtype != bool:
            raise ValueError(f"regions must be a boolean array of shape {(histories, classes)}")
        joint = self.history_mass[:, None] * self.report_law
        self.joint: Floats = joint / joint.sum()

    @property
    def contrast(self) -> Floats:
        """1{candidate = report} - 1{incumbent = report}, by history and report."""
        return (self.candidate[:, None] == self.classes) * 1.0 - (self.incumbent[:, None] == self.classes)

    @property
    def disagreement(self) -> float:
        """The probability that the policies differ."""
        return float(self.history_mass @ (self.incumbent != self.candidate))

    @property
    def witness_rates(self) -> Floats:
        """P(Y = k | H in A_k) for each class; 1 for a region without mass."""
        mass = self.history_mass @ self.regions
        hits = (self.joint * self.regions).sum(axis=0)
        return np.divide(hits, mass, out=np.ones(len(self.classes)), where=mass > 0)

    def margin(self, epsilon: float = 0.0) -> float:
        """The population margin M: the gain left once the worst bias that the witnesses allow is removed."""
        epsilon = check_fraction(epsilon)
        bias = np.maximum(self.mass_change, 0) @ np.minimum(1, self.witness_rates + epsilon)
        return float(self.proxy_gain - bias - 2 * epsilon * self.disagreement)

    def table(self, counts: ArrayLike) -> CountTable:
        """The count table with `counts[h, k]` records of history h and report k."""
        cells = np.asarray(counts, dtype=np.int64).reshape(self.joint.shape)
        history, report = np.nonzero(cells)
        regions = {} if self.has_default_regions else {k: self.regions[history, k] for k in self.classes}
        return CountTable(
            self.classes,
            self.incumbent[history],
            self.candidate[history],
            report,
            cells[history, report],
            regions,
        )

    @property
    def exact_table(self) -> CountTable:
        """A table so large that its frequencies are the law's."""
        return self.table(np.rint(self.joint * 1e15))

    def sample(self, n: int, rng: np.random.Generator | int) -> CountTable:
        """Draw `n` independent records."""
        return self.table(np.random.default_rng(rng).multinomial(check_whole(n, "n"), self.joint.ravel()))
