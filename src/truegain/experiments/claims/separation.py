"""The paper's claims about learning, certifying and calibrating (section 3, appendices A and B)."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from truegain.experiments.claims.claim import TOO_LOOSE, Claim, shown_in
from truegain.experiments.separation.decisions import (
    accuracy,
    agreement,
    anchor_policy,
    audit_law,
    bayes_policy,
    parity_policy,
)
from truegain.experiments.separation.measurement import ELLS, majority_excess_risks, reported_curve
from truegain.planning.power import acceptance_rate
from truegain.separation import divergence
from truegain.separation.guarantees import enough_to_calibrate, enough_to_certify, enough_to_learn
from truegain.separation.procedures import moment_learner, source_estimator, success_probability
from truegain.separation.worlds import SCALES, decision_hard_pair, family_world, scale_pair

ELL = Fraction(1, 8)
FAILURE, SEED = 0.1, 0
SLOPE_TOLERANCE = 0.1
COLLAPSE_TOLERANCE = 0.01


def claims() -> list[Claim]:
    return [
        *algebra(),
        *shown_in("sec-separation-theorem", _sufficient_sizes(), "simulation"),
        *shown_in("sec-separation-measured", _rates(), "simulation"),
        *shown_in(
            "sec-separation-broad",
            [_collapse(2).against("With nℓ fixed instead", _collapse(1))],
            "simulation",
        ),
    ]


def algebra() -> list[Claim]:
    """The rows that need no simulation."""
    (*family, bayes), divergences = _exact_values(), _divergences()
    return [
        *shown_in("sec-separation-worlds", family, "algebra"),
        *shown_in("sec-separation-theorem", divergences[:2], "algebra"),
        *shown_in("sec-separation-broad", [bayes, *divergences[2:]], "algebra"),
    ]


def _exact_values() -> list[Claim]:
    world, (weaker, stronger) = family_world(ELL), scale_pair(ELL)
    candidate, incumbent, estimator = parity_policy(1), anchor_policy(), source_estimator(ELL)
    gain = accuracy(world, candidate) - accuracy(world, incumbent)
    proxy_gain = agreement(world, candidate) - agreement(world, incumbent)
    gap = estimator.moment(weaker) - estimator.moment(stronger)
    smallest = min(family_world(ELL, scale=scale).record_law.min() for scale in SCALES)
    hard = decision_hard_pair(ELL)[0]
    return [
        Claim.exact("True gain Δ in the four worlds, divided by c", "Section 3", "1/16", gain).uncounted(
            "It follows from the two accuracies."
        ),
        Claim.exact(
            "Proxy gain in the four worlds, divided by ℓ", "Section 3", "1/64", proxy_gain / ELL
        ).uncounted("It is the signal times the true gain."),
        Claim.exact(
            "Orientation moment, divided by ℓ", "Appendix A", "3/32", moment_learner().moment(world) / ELL
        ),
        Claim.exact(
            "Gap between the source moments, divided by ℓ²", "Appendix A", "5/144", gap / ELL**2
        ).uncounted("It follows from the two moments."),
        Claim.statement(
            "Smallest cell of the four worlds at ℓ = 1/8",
            "Appendix A",
            "≥ 1/256",
            f"1/{float(1 / smallest):.1f}",
            holds=smallest >= Fraction(1, 256),
        ).uncounted(TOO_LOOSE),
        Claim.exact(
            "Bayes accuracy in the decision-hard worlds",
            "Appendix B.2",
            "0.75",
            accuracy(hard, bayes_policy(hard)),
        ),
    ]


def _divergences() -> list[Claim]:
    sources = ("Appendix A", "Appendix A", "Appendix B.2", "Appendix B.3")
    rows = []
    for pair, source in zip(divergence.HARD_PAIRS, sources, strict=True):
        power = {2: "ℓ²", 4: "ℓ⁴"}[pair.order]
        largest = max(pair.kl(ell) / ell**pair.order for ell in ELLS[::2])
        rows.append(
            Claim.statement(
                f"KL divergence of the {pair.name} pair",
                source,
                f"≤ ({pair.constant}){power}",
                f"{largest:.3g}{power}",
                holds=largest <= pair.constant,
            )
        )
    return rows


def _success_at_size(task: str, size: int, success: Callable[[int], float]) -> Claim:
    """A size that a proof calls sufficient, beside a quarter of it."""

    def check(n: int) -> Claim:
        rate = success(n)
        return Claim.statement(
            f"Success in {task} at the stated sufficient size, ℓ = 1/8",
            "Appendix A",
            f"≥ {1 - FAILURE:.0%}",
            f"{rate:.1%}",
            holds=rate >= 1 - FAILURE,
        )

    return check(size).against("With a quarter of the records", check(size // 4))


def _sufficient_sizes() -> list[Claim]:
    world, estimator = family_world(ELL), source_estimator(ELL)
    return [
        _success_at_size(
            "learning",
            enough_to_learn(ELL, failure=FAILURE),
            lambda n: success_probability(moment_learner(), world, n),
        ),
        _success_at_size(
            "certifying",
            enough_to_certify(ELL, failure=FAILURE),
            lambda n: acceptance_rate(audit_law(world), n, method="hoeffding", rng=SEED),
        ),
        _success_at_size(
            "calibrating",
            enough_to_calibrate(ELL, failure=FAILURE),
            lambda n: min(success_probability(estimator, member, n) for member in scale_pair(ELL)),
        ),
    ]


def _rates() -> list[Claim]:
    slopes = {task: reported_curve(task).slope for task in ("learn", "certify", "calibrate")}

    def check(task: str, order: int, measured: str) -> Claim:
        return Claim.statement(
            f"Exponent of ℓ in the records needed to {task}",
            "Theorem 1",
            f"−{order}",
            f"−{-slopes[measured]:.2f}",
            holds=abs(slopes[measured] + order) <= SLOPE_TOLERANCE,
            note=f"The chapter's slope over {len(ELLS)} values of ℓ, judged to within {SLOPE_TOLERANCE}.",
        )

    return [
        check(task, order, task).against(f"With the records needed to {other}", check(task, order, other))
        for task, order, other in (
            ("learn", 2, "calibrate"),
            ("certify", 2, "calibrate"),
            ("calibrate", 4, "learn"),
        )
    ]


def _collapse(order: int) -> Claim:
    rng = np.random.default_rng(SEED)
    risks = [
        [
            majority_excess_risks(decision_hard_pair(ell)[0], int(size / ell**order), rng=rng).mean()
            for size in (100, 1000, 10_000)
        ]
        for ell in ELLS[:3]
    ]
    spread = np.ptp(risks, axis=0).max()
    return Claim.statement(
        "Risk of future-label majority depends on nℓ² alone",
        "Figure 2",
        "curves collapse",
        f"within {spread:.4f}",
        holds=spread <= COLLAPSE_TOLERANCE,
        note=f"Widest gap in mean excess risk among three values of ℓ, judged against {COLLAPSE_TOLERANCE}.",
    )
