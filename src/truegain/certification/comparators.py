"""The two rules that the witness certificate is measured against."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import betainc

from truegain.certification.table import CountTable
from truegain.core.checks import check_level, check_whole
from truegain.core.results import Result, Verdict
from truegain.core.summary import Summary

_SAMPLING = "The records are independent draws from the population, and both policies were fixed beforehand."
_UNBIASED_REPORTS = "The errors in the reports favour neither policy. Nothing here checks this."
_SHARED_BACKGROUND = (
    "Each report is the truth with some probability above zero, and is otherwise drawn from one background "
    "law that depends on neither the truth nor the history."
)


@dataclass(frozen=True)
class Comparison(Result):
    """A comparator's verdict. An exact test fills `p_value`; the categorical rule fills `bound`.

    These rules take the reports on trust and are here to be measured, so their summaries advise nothing.
    """

    method: str
    verdict: Verdict
    n: int
    alpha: float
    assumptions: tuple[str, ...]
    p_value: float | None = None
    bound: float | None = None

    def summary(self) -> Summary:
        """The verdict in words."""
        verdict = "accepts" if self.accepted else "does not accept"
        evidence = f"p = {self.p_value:.2g}" if self.bound is None else f"bound {self.bound:+.4f}"
        statement = (
            f"{self.method.capitalize()} {verdict} the candidate at level {self.alpha:g} "
            f"({self.n:,} records, {evidence})."
        )
        if not self.accepted:
            statement += " That is not evidence that the candidate is worse."
        return Summary(
            "Accepted" if self.accepted else "Not accepted", statement, assumptions=self.assumptions
        )


def sign_test(wins: int, losses: int) -> float:
    """The probability of at least `wins` heads in `wins + losses` fair tosses."""
    wins, losses = check_whole(wins, "wins"), check_whole(losses, "losses")
    return float(betainc(wins, losses + 1, 0.5)) if wins else 1.0


def paired_agreement(table: CountTable, *, alpha: float = 0.05) -> Comparison:
    """McNemar's exact one-sided test that the candidate agrees with the *report* more often.

    It is a test of the proxy gain. With biased reports it can approve a worse candidate almost surely.
    """
    alpha = _check(table, alpha)
    p_value = sign_test(
        int(table.counts[table.contrast > 0].sum()), int(table.counts[table.contrast < 0].sum())
    )
    assumptions = (_SAMPLING, _UNBIASED_REPORTS)
    return Comparison(
        "paired agreement", _verdict(p_value <= alpha), table.n, alpha, assumptions, p_value=p_value
    )


def unrestricted_certificate(
    table: CountTable, *, alpha: float = 0.05, form: Literal["binary", "categorical"] | None = None
) -> Comparison:
    """The earlier certificate, which demands a gain under every background, compatible or not.

    By default it takes the binary form (two exact sign tests) for two classes, and the categorical form
    (one Hoeffding bound per class) otherwise. Neither can accept a one-direction correction.
    """
    alpha = _check(table, alpha)
    classes = len(table.classes)
    if form not in (None, "binary", "categorical"):
        raise ValueError(f"form must be 'binary' or 'categorical', got {form!r}")
    if form == "binary" and classes > 2:
        raise ValueError(f"form='binary' needs at most two classes, but the table has {classes}")
    method, assumptions = "the unrestricted certificate", (_SAMPLING, _SHARED_BACKGROUND)
    if form == "categorical" or classes > 2:
        radius = math.sqrt(8 * math.log(1 / alpha) / max(table.n, 1))
        bound = table.proxy_gain - float(np.max(table.mass_change, initial=0)) - radius
        return Comparison(method, _verdict(bound > 0), table.n, alpha, assumptions, bound=bound)
    wins = table.class_totals(table.report, table.contrast > 0)
    losses = table.class_totals(table.report, table.contrast < 0)
    # Both tests must reject, so neither needs a smaller level. A class never seen has no wins.
    p_value = max(map(sign_test, wins, losses)) if classes == 2 else 1.0
    return Comparison(method, _verdict(p_value <= alpha), table.n, alpha, assumptions, p_value=p_value)


def _verdict(shown: bool) -> Verdict:
    return "better" if shown else "undecided"


def _check(table: CountTable, alpha: float) -> float:
    if table.clusters is not None:
        raise ValueError("table has clusters, but the comparators need independent records")
    return check_level(alpha)
