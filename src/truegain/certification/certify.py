"""Certifying a candidate against an incumbent."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import brentq

from truegain.certification.assumptions import SLICE_ASSUMPTION, doubts_about_a_judge, list_assumptions
from truegain.certification.betting import BettingRule
from truegain.certification.certificate import Certificate
from truegain.certification.diagnosis import diagnose
from truegain.certification.hoeffding import HoeffdingRule
from truegain.certification.rule import Rule
from truegain.certification.table import CountTable, Floats
from truegain.certification.tabulation import tabulate_slices
from truegain.core.checks import check_alpha, check_fraction, check_level
from truegain.core.interval import Interval
from truegain.core.results import verdict_of
from truegain.core.slices import Slice, slice_blockers

METHODS: dict[str, type[Rule]] = {"betting": BettingRule, "hoeffding": HoeffdingRule}
_CELLS_WORTH_CONDENSING = 2000


def certify(
    incumbent: Any,
    candidate: Any,
    report: Any,
    *,
    witnesses: Mapping[Any, Any] | None = None,
    counts: Any = None,
    classes: Any = None,
    alpha: float = 0.05,
    epsilon: float | None = None,
    method: str = "betting",
    clusters: Any = None,
    by: Any = None,
    allow: str | Iterable[str] = (),
) -> Certificate:
    """Test whether the candidate is more accurate than the incumbent, from noisy reports alone.

    If the assumptions listed in the result hold, a candidate that is no better is found better with
    probability at most ``alpha``, at every sample size. Reports cannot confirm those assumptions, so nothing
    is accepted until you state ``epsilon``. Columns may be lists, NumPy arrays, or pandas, Polars or Arrow
    columns of any hashable labels; rows are matched by position.

    Args:
        incumbent: The incumbent's prediction for each record.
        candidate: The candidate's prediction for each record.
        report: The noisy label of each record.
        witnesses: Maps a label to a boolean mask of rows where that label is unlikely to be true. A mask must
            not depend on the reports. A label without one gets the rows where neither policy predicts it.
        counts: A whole-number frequency for each row.
        classes: The label set. By default it is the labels seen. Declared classes are never merged.
        alpha: The level, strictly between 0 and 0.5.
        epsilon: The budget: how far, in total variation, any item's noise may be from the assumed channel.
            Without one, you get the finding at zero, ``epsilon_max`` and the blocker ``judge-only``.
        method: ``"betting"``, or ``"hoeffding"`` for Theorems 4 and 5 of Singh (2026) as printed.
        clusters: A cluster for each row, such as a patient or document, if rows are not independent. The
            gain is then averaged within each cluster first. Needs ``method="betting"``.
        by: A slice for each row, such as its language, to get the gain on each slice as well. It must not
            depend on the reports. A slice shown worse is a blocker.
        allow: The codes of blockers that you accept, such as ``"slice-worse"``.

    Returns:
        A ``Certificate``, which is true exactly when the candidate is certified and no blocker stands.

    Raises:
        ValueError: If an argument is malformed, or the columns seem not to share one set of labels. The
            message names the cause.

    Warns:
        LabelWarning: If spellings were merged, or the labels raise a blocker.

    Notes:
        The columns hold answers, not grades: a policy is right where its answer equals the true label.
        Real judges often break the noise assumption, so check a certified gain with gold labels.

        The records of one slice are independent draws from that slice, and the noise assumption is made
        item by item, so it holds there too. Each end of each of m slices' intervals is taken at level
        ``alpha / m``. By the union bound, any lower end is wrong with probability at most ``alpha``, and
        likewise any upper end. With clusters, each cluster that has rows in a slice counts equally in it.

    See Also:
        ``certify_with_gold``: A verdict that assumes nothing about the noise.

        ``plan_from_pilot``: The number of records that a certificate will need.

    References:
        Singh (2026), Theorems 4 and 5. The betting method is derived in the chapter on sharper certificates.

    Examples:
        >>> from truegain import certify
        >>> incumbent, candidate = [0, 0, 0, 0], [0, 0, 1, 1]
        >>> report, counts = [0, 1, 0, 1], [345, 155, 105, 395]
        >>> result = certify(incumbent, candidate, report, counts=counts)
        >>> print(result.verdict, result.accepted, result.blockers[0].code)
        better False judge-only
        >>> print(certify(incumbent, candidate, report, counts=counts, epsilon=0.02).accepted)
        True
    """
    table, parts = tabulate_slices(
        incumbent,
        candidate,
        report,
        witnesses=witnesses,
        counts=counts,
        classes=classes,
        clusters=clusters,
        by=by,
    )
    result = certify_table(table, alpha=alpha, epsilon=epsilon, method=method, allow=allow)
    if not parts:
        return result
    slices = []
    for name, part in parts.items():
        low, high = _interval(make_rule(part, alpha / len(parts), method), result.epsilon or 0.0)
        slices.append(Slice(name, part.n, Interval(low, high, result.interval.confidence)))
    result = replace(result, slices=tuple(slices), assumptions=(*result.assumptions, SLICE_ASSUMPTION))
    return result.with_blockers(slice_blockers(slices) if result.verdict == "better" else (), allow=allow)


def certify_table(
    table: CountTable,
    *,
    alpha: float = 0.05,
    epsilon: float | None = None,
    method: str = "betting",
    allow: str | Iterable[str] = (),
) -> Certificate:
    """``certify`` for records that have already been counted."""
    return issue(make_rule(table, check_alpha(alpha), method), epsilon).with_blockers(allow=allow)


def accepts(table: CountTable, *, alpha: float = 0.05, epsilon: float = 0.0, method: str = "betting") -> bool:
    """Whether the rule finds a gain under this budget, which is all that a simulation needs."""
    return make_rule(table, alpha, method).evidence(check_fraction(epsilon)) > 0


def bound_curve(
    table: CountTable, epsilons: Iterable[float], *, alpha: float = 0.05, method: str = "betting"
) -> Floats:
    """The certificate's bound under each budget."""
    rule = make_rule(table, alpha, method)
    return np.array([rule.bound(check_fraction(epsilon)) for epsilon in epsilons])


def make_rule(table: CountTable, alpha: float, method: str) -> Rule:
    """The named method, applied to a table."""
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(map(repr, METHODS))}, got {method!r}")
    is_large = len(table.counts) >= _CELLS_WORTH_CONDENSING
    return METHODS[method](table.condensed() if is_large else table, check_level(alpha))


def issue(rule: Rule, stated_budget: float | None) -> Certificate:
    """Gather a rule's verdict, interval, tolerance and diagnosis."""
    table, epsilon = rule.table, 0.0 if stated_budget is None else check_fraction(stated_budget)
    shown = rule.evidence(epsilon) > 0
    interval = _interval(rule, epsilon)
    terms = {
        "proxy_gain": table.proxy_gain,
        "mass_change": tuple(table.mass_change.tolist()),
        "disagreements": table.disagreements,
        **({} if table.clusters is None else {"clusters": round(table.units)}),
        **rule.terms(epsilon),
    }
    return Certificate(
        verdict=verdict_of(shown, interval.high),
        bound=rule.bound(epsilon),
        epsilon_max=_epsilon_max(rule, epsilon, shown),
        n=table.n,
        alpha=rule.alpha,
        epsilon=None if stated_budget is None else epsilon,
        method=rule.method,
        terms=terms,
        assumptions=list_assumptions(epsilon, clustered=table.clusters is not None),
        interval=interval,
        diagnosis=None if shown else diagnose(rule, epsilon, interval),
        classes=table.classes,
        notes=table.notes,
        blockers=(*table.blockers, *(doubts_about_a_judge(table, stated_budget) if shown else ())),
    )


def _interval(rule: Rule, epsilon: float) -> Interval:
    high = -rule.on(rule.table.swapped()).gain_floor(epsilon)
    return Interval(rule.gain_floor(epsilon), high, max(1 - 2 * rule.alpha, 0.0))


def _epsilon_max(rule: Rule, epsilon: float, shown: bool) -> float | None:
    if not shown and (epsilon == 0 or rule.evidence(0.0) <= 0):
        return None
    low, high = (epsilon, 1.0) if shown else (0.0, epsilon)
    return float(brentq(rule.evidence, low, high, xtol=1e-14))
