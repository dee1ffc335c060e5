"""A certificate that may be checked after every batch."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from truegain.certification.betting import BettingRule
from truegain.certification.certificate import Certificate
from truegain.certification.certify import issue
from truegain.certification.table import Floats
from truegain.certification.tabulation import tabulate, tabulate_slices
from truegain.certification.wealth import LARGEST_STAKE, Bet
from truegain.certification.witness_box import ladder_weights, time_uniform_upper
from truegain.core.checks import check_alpha
from truegain.core.gate import checked_codes

_RUNGS = 14


class MonitorRule(BettingRule):
    """Betting with a ladder of stakes fixed in advance, so that the wealth is a supermartingale."""

    method = "monitor"

    box_share = 0.2

    def rate_upper(self, hits: ArrayLike, sizes: ArrayLike, error: float) -> Floats:
        return time_uniform_upper(hits, sizes, error)

    def stakes(self) -> list[float]:
        return (LARGEST_STAKE * 2.0 ** -np.arange(_RUNGS)).tolist()

    def bets(self, aim: float) -> list[Bet]:
        return [
            Bet(weight, stake) for weight, stake in zip(ladder_weights(_RUNGS), self.stakes(), strict=True)
        ]


class Monitor:
    """Takes independent records in batches, and may be checked after each one.

    If the candidate is no better, the probability that any look ever certifies it is at most ``alpha``.
    Stop at the first acceptance, or whenever you like. How the records are batched makes no difference.

    Args:
        classes: Every label that can occur.
        alpha: The level, over all looks together.
        epsilon: The budget, as in ``certify``. Without one no look accepts, though its ``verdict`` may be
            ``"better"``.
        allow: The codes of blockers that you accept.

    Attributes:
        first_accepted_at: The number of records at the first look that certified; None until then.

    Notes:
        The stakes are fixed in advance, so the wealth is a supermartingale and Ville's inequality bounds
        the chance that it ever passes the threshold. The price is more records than ``certify`` needs.
        Labels must be spelled exactly as in ``classes``.

    See Also:
        ``certify``: The test for a number of records that is fixed beforehand.

    References:
        Waudby-Smith and Ramdas (2024), "Estimating means of bounded random variables by betting".

    Examples:
        >>> from truegain import Monitor
        >>> monitor = Monitor(classes=[0, 1], epsilon=0)
        >>> batch = [0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]
        >>> looks = [monitor.update(*batch, counts=[69, 31, 21, 79]).accepted for _ in range(4)]
        >>> print(looks, monitor.first_accepted_at)
        [False, False, True, True] 600
    """

    def __init__(
        self,
        classes: Any,
        *,
        alpha: float = 0.05,
        epsilon: float | None = None,
        allow: str | Iterable[str] = (),
    ) -> None:
        if classes is None:
            raise ValueError("classes must list every label that can occur")
        self._alpha, self._epsilon, self._allow = check_alpha(alpha), epsilon, checked_codes(allow)
        self._table = tabulate([], [], [], classes=classes)
        self._certificate = issue(MonitorRule(self._table, self._alpha), self._epsilon)
        self.first_accepted_at: int | None = None

    @property
    def certificate(self) -> Certificate:
        """The verdict on all records so far."""
        return self._certificate

    def __bool__(self) -> bool:
        return self._certificate.accepted

    def update(
        self,
        incumbent: Any,
        candidate: Any,
        report: Any,
        *,
        witnesses: Mapping[Any, Any] | None = None,
        counts: Any = None,
    ) -> Certificate:
        """Add a batch of new records and return the verdict so far. A malformed batch changes nothing.

        Args:
            incumbent: The incumbent's prediction for each new record.
            candidate: The candidate's prediction for each new record.
            report: The noisy label of each new record.
            witnesses: The witness regions, as in ``certify``. Every batch must draw them by the same rule.
            counts: A whole-number frequency for each row.

        Returns:
            The ``Certificate`` of all records so far.
        """
        # One batch cannot show whether another spelling is another class, so none is merged.
        batch, _ = tabulate_slices(
            incumbent,
            candidate,
            report,
            witnesses=witnesses,
            counts=counts,
            classes=self._table.classes,
            exact=True,
        )
        if self._table.n and batch.n and set(batch.regions) != set(self._table.regions):
            raise ValueError("witnesses must cover the same labels in every batch")
        if batch.n:
            table = self._table + batch
            certificate = issue(MonitorRule(table, self._alpha), self._epsilon)
            self._table, self._certificate = table, certificate.with_blockers(allow=self._allow)
        if self._certificate.accepted and self.first_accepted_at is None:
            self.first_accepted_at = self._certificate.n
        return self._certificate
