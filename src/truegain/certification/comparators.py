"""The two rules that the witness certificate is measured against."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import betainc

from truegain.certification.assumptions import doubts_about_a_judge
from truegain.certification.table import CountTable
from truegain.core.checks import check_level, check_whole
from truegain.core.gate import Blocker
from truegain.core.results import Result, Verdict
from truegain.core.summary import Summary

_SAMPLING = "The records are independent draws from the population, and both policies were fixed beforehand."
_UNBIASED_REPORTS = "The errors in the reports favour neither policy. Nothing here checks this."
_SHARED_BACKGROUND = (
    "Each report is the truth with some probability above zero, and is otherwise drawn from one background "
    "law that depends on neither the truth nor the history."
)
_JUDGE_ONLY = Blocker(
    "judge-only",
    "This rests on a judge's labels alone, which cannot confirm what it assumes of them. Have people label a "
    "sample, or state that assumption with trust_judge=True.",
)


@dataclass(frozen=True)
class Comparison(Result):
    """A comparator's verdict. An exact test fills `p_value`; the categorical rule fills `bound`.

    The reports cannot confirm what these rules assume of them. So a verdict of "better" comes with the
    blocker `judge-only`, unless you state that assumption with `trust_judge=True`.
    """

    method: str
    verdict: Verdict
    n: int
    alpha: float
    assumptions: tuple[str, ...]
    p_value: float | None = None
    bound: float | None = None
    trust_judge: bool = False

    def summary(self) -> Summary:
        """The verdict in words."""
        shown = self.verdict == "better"
        verdict = "accepts" if self.accepted else "favours" if shown else "does not accept"
        evidence = f"p = {self.p_value:.2g}" if self.bound is None else f"bound {self.bound:+.4f}"
        statement = (
            f"{self.method.capitalize()} {verdict} the candidate at level {self.alpha:g} "
            f"({self.n:,} records, {evidence})."
        )
        if not shown:
            statement += " That is not evidence that the candidate is worse."
        headline, gate = "Accepted" if self.accepted else "Not accepted", self.gate if self.blockers else None
        return Summary(headline, statement, assumptions=self.assumptions, gate=gate)


def sign_test(wins: int, losses: int) -> float:
    """The probability of at least `wins` heads in `wins + losses` fair tosses."""
    wins, losses = check_whole(wins, "wins"), check_whole(losses, "losses")
    return float(betainc(wins, losses + 1, 0.5)) if wins else 1.0


def paired_agreement(
    table: CountTable, *, alpha: float = 0.05, trust_judge: bool = False, allow: str | Iterable[str] = ()
) -> Comparison:
    """McNemar's exact one-sided test that the candidate agrees with the *report* more often.

    It is a test of the proxy gain. With biased reports it can favour a worse candidate almost surely.
    """
    alpha = _check(table, alpha)
    p_value = sign_test(*(int(table.counts[table.contrast == side].sum()) for side in (1, -1)))
    assumptions = (_SAMPLING, _UNBIASED_REPORTS)
    found = Comparison("paired agreement", _verdict(p_value <= alpha), table.n, alpha, assumptions, p_value)
    return _gated(found, table, trust_judge, allow)


def unrestricted_certificate(
    table: CountTable,
    *,
    alpha: float = 0.05,
    form: Literal["binary", "categorical"] | None = None,
    trust_judge: bool = False,
    allow: str | Iterable[str] = (),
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
        found = Comparison(method, _verdict(bound > 0), table.n, alpha, assumptions, bound=bound)
    else:
        wins, losses = (table.class_totals(table.report, table.contrast == side) for side in (1, -1))
        # Both tests must reject, so neither needs a smaller level. A class never seen has no wins.
        p_value = max(map(sign_test, wins, losses)) if classes == 2 else 1.0
        found = Comparison(method, _verdict(p_value <= alpha), table.n, alpha, assumptions, p_value)
    return _gated(found, table, trust_judge, allow)


def _gated(found: Comparison, table: CountTable, trust_judge: bool, allow: str | Iterable[str]) -> Comparison:
    blockers = list(table.blockers)
    if found.verdict == "better":
        blockers += [] if trust_judge is True else [_JUDGE_ONLY]
        blockers += doubts_about_a_judge(table, stated_budget=0.0)
    return replace(found, trust_judge=trust_judge is True).with_blockers(blockers, allow=allow)


def _verdict(shown: bool) -> Verdict:
    return "better" if shown else "undecided"


def _check(table: CountTable, alpha: float) -> float:
    if table.clusters is not None:
        raise ValueError("table has clusters, but the comparators need independent records")
    return check_level(alpha)
