"""The constants inside the proofs of the separation (Appendices A and B), recomputed from the laws."""

import math
from fractions import Fraction

import numpy as np
from scipy.special import rel_entr

from truegain.experiments.claims.claim import TOO_LOOSE, Claim, shown_in
from truegain.experiments.separation.decisions import (
    accuracy,
    agreement,
    anchor_policy,
    audit_law,
    bayes_policy,
    excess_risk,
    parity_policy,
)
from truegain.experiments.separation.measurement import majority_excess_risks
from truegain.separation import divergence, worlds
from truegain.separation.guarantees import majority_risk_bound
from truegain.separation.procedures import source_estimator
from truegain.separation.worlds import ANCHOR, CURRENT, EARLIER, SCALES, SIGNS, World

# The largest persistence that the theorems allow, where their inequalities are tightest.
ELL = Fraction(1, 8)
A, B = Fraction(1, 4), Fraction(3, 8)
FAILURE = 0.1
_HALF_THE_MARGIN = "It follows from the least margin."


def claims() -> list[Claim]:
    floors = _floors()
    return [
        *shown_in("sec-separation-worlds", _four_worlds(), "algebra"),
        *shown_in("sec-separation-theorem", floors[:2], "algebra"),
        *shown_in(
            "sec-separation-broad", [*_broad_class(), *_calibration_hard_pair(), *floors[2:]], "algebra"
        ),
        *shown_in("sec-separation-broad", [_majority_risk()], "simulation"),
    ]


def _identity(claim: str, source: str, reported: str, holds: object) -> Claim:
    return Claim.statement(claim, source, reported, "equal" if holds else "not equal", holds=bool(holds))


def _at_least(claim: str, source: str, reported: str, ours: Fraction) -> Claim:
    return Claim.statement(
        claim, source, f"≥ {reported}", f"{float(ours):.3g}", holds=ours >= Fraction(reported)
    )


def _four_worlds() -> list[Claim]:
    source = "Appendix A"
    family = {(s, c): worlds.family_world(ELL, orientation=s, scale=c) for s in (1, -1) for c in SCALES}
    members, pair, estimator = family.items(), worlds.scale_pair(ELL), source_estimator(ELL)
    inside = sum(world.in_class(ELL) for world in family.values())
    bayes = sum(np.array_equal(bayes_policy(world), parity_policy(s)) for (s, _), world in members)
    printed = [
        _printed_law(worlds.evidence(s), ELL, ELL * A, ELL**2 * A / c**2) == worlds.law_by_hidden_paths(world)
        for (s, c), world in members
    ]
    difference = ELL**2 * Fraction(5, 9) * A * np.outer(worlds.evidence(1)[EARLIER], SIGNS) / 128
    accuracies = [
        [accuracy(world, policy) for policy in (parity_policy(s), anchor_policy())]
        == [(1 + c * B) / 2, (1 + c * A) / 2]
        for (s, c), world in members
    ]
    misread = [
        accuracy(world, parity_policy(-s)) - accuracy(world, anchor_policy()) == -c * (A + B) / 2
        for (s, c), world in members
    ]
    signals = [_reports_are_symmetric(world, ELL * A / c) for (_, c), world in members]
    return [
        Claim.statement(
            "The four worlds lie in the broad class",
            "Section 3",
            "4 of 4",
            f"{inside} of 4",
            holds=inside == 4,
        ),
        _identity(
            "Informativeness of the anchor",
            "Section 3",
            "c/4",
            all(w.informativeness == c / 4 for (_, c), w in members),
        ),
        _identity(
            "Mass change in the four worlds",
            "Section 3",
            "0",
            all(abs(audit_law(w).mass_change).max() < 1e-12 for w in family.values()),
        ),
        _identity(
            "The 128-cell law, against a sum over hidden paths", source, "closed form", np.all(printed)
        ),
        _identity(
            "Change in the law with c, which has no term of order ℓ",
            "Table 1 and Appendix A",
            "5ℓ²Ayη/1152",
            np.all(pair[0].record_law - pair[1].record_law == difference),
        ).uncounted("It follows from the closed form."),
        Claim.exact(
            "Largest lean of an emission",
            source,
            "15/16",
            max(8 * max(w.emission) - 1 for w in family.values()),
        ),
        Claim.exact("Mean square of η", source, "13/64", (worlds.evidence(1) ** 2).sum() / 8),
        Claim.statement(
            "The parity rule is the Bayes rule", source, "4 of 4", f"{bayes} of 4", holds=bayes == 4
        ),
        _at_least(
            "Least posterior margin, divided by c",
            source,
            "3/64",
            min(_margin(w) / c for (_, c), w in members),
        ),
        _at_least(
            "Least regret of a policy that misreads s",
            source,
            "3/128",
            min(map(_misreading_regret, family.values())),
        ).uncounted(_HALF_THE_MARGIN),
        _identity(
            "Accuracies of the candidate and the incumbent", source, "(1 + cB)/2, (1 + cA)/2", all(accuracies)
        ),
        _identity("Gain with the wrong orientation", source, "−c(A + B)/2", all(misread)).uncounted(
            "It follows from the two accuracies."
        ),
        _identity("Signal of the future report", source, "ℓA/c", all(signals)),
        Claim.exact(
            "Source moment at c = 1, divided by ℓ²", source, "1/16", estimator.moment(pair[0]) / ELL**2
        ),
        Claim.exact(
            "Source moment at c = 3/2, divided by ℓ²", source, "1/36", estimator.moment(pair[1]) / ELL**2
        ),
    ]


def _broad_class() -> list[Claim]:
    source, world = "Appendix B.2", worlds.decision_hard_pair(ELL)[0]
    leaning, signal = Fraction(3, 10) * ANCHOR + Fraction(1, 2) * worlds.PARITY, ELL * Fraction(3, 10)
    printed = _printed_law(leaning, ELL, signal, ELL * signal) == worlds.law_by_hidden_paths(world)
    policies = np.random.default_rng(0).integers(2, size=(10, len(CURRENT)))
    best = agreement(world, bayes_policy(world))
    scaled = all(
        best - agreement(world, policy) == signal * excess_risk(world, policy) for policy in policies
    )
    return [
        _identity(
            "Excess risk on future reports, over that on the truth", "Section 3", "λa", scaled
        ).uncounted("It follows from the signal of the future report."),
        _identity(
            "The decision-hard law, against a sum over hidden paths",
            "Equation 10",
            "closed form",
            printed.all(),
        ),
        _at_least(
            "Smallest cell of the decision-hard law", source, "1/256", world.record_law.min()
        ).uncounted(TOO_LOOSE),
        _at_least("Least posterior margin in the decision-hard law", source, "0.1", _margin(world)),
        _at_least(
            "Least regret of a policy that misreads its sign", source, "0.05", _misreading_regret(world)
        ).uncounted(_HALF_THE_MARGIN),
    ]


def _majority_risk() -> Claim:
    world, size = worlds.decision_hard_pair(ELL)[0], 10_000_000
    worst = majority_excess_risks(world, size, rng=0).max()
    bound = majority_risk_bound(ELL, size, failure=FAILURE)
    return Claim.statement(
        f"Excess risk of future-label majority at {size:,} records",
        "Equation 3",
        f"≤ {bound:.2f}",
        f"at most {worst:.2g}",
        holds=worst <= bound,
    ).uncounted("We evaluate the formula in one decision-hard world, where it is too loose to fail.")


def _calibration_hard_pair() -> list[Claim]:
    source, pair = "Appendix B.3", worlds.calibration_hard_pair(ELL)
    triples = [_anchor_triple(world) for world in pair]
    lag_one = [SIGNS @ triple.sum(axis=2) @ SIGNS for triple in triples]
    lag_two = [SIGNS @ triple.sum(axis=1) @ SIGNS for triple in triples]
    anchor_kl = rel_entr(*(triple.astype(float) for triple in triples)).sum()
    same_kl = math.isclose(anchor_kl, divergence.kl_divergence(*pair), rel_tol=1e-8)
    return [
        _identity(
            "Lag-one coefficient in both calibration-hard worlds", source, "ℓ/4", lag_one == [ELL / 4] * 2
        ),
        Claim.exact(
            "Gap in the lag-two coefficient, divided by ℓ²",
            source,
            "5/36",
            (lag_two[0] - lag_two[1]) / ELL**2,
        ),
        _at_least(
            "Smallest cell of the anchor's three reports", source, "1/16", min(t.min() for t in triples)
        ).uncounted(TOO_LOOSE),
        _identity("KL of the whole record, against the anchor's alone", source, "equal", same_kl),
    ]


def _floors() -> list[Claim]:
    stated = [
        ("Appendix A", "16/(9ℓ²)", Fraction(16, 9)),
        ("Appendix A", "20736/(325ℓ⁴)", Fraction(20736, 325)),
        ("Appendix B.2", "1/(64a²b²ℓ²)", 1 / (64 * Fraction(3, 20) ** 2)),
        ("Appendix B.3", "324/(25ℓ⁴)", Fraction(324, 25)),
    ]
    rows = []
    for pair, (source, size, constant) in zip(divergence.HARD_PAIRS, stated, strict=True):
        pinsker = math.sqrt(constant / ELL**pair.order * pair.kl(ELL) / 2)
        claim = f"Total variation of the {pair.name} pair at n = {size}"
        row = Claim.statement(claim, source, "≤ 1/2", f"≤ {pinsker:.3f}", holds=pinsker <= 0.5)
        rows.append(row.uncounted("It follows from the bound on the KL divergence."))
    return rows


def _printed_law(
    leaning: np.ndarray, snapshots: Fraction, lag_one: Fraction, lag_two: Fraction
) -> np.ndarray:
    """The paper's closed form, from the coefficients of its three terms."""
    earlier, current = leaning[EARLIER], leaning[CURRENT]
    history = 1 + snapshots * earlier * current
    return (history[:, None] + np.outer(lag_one * current + lag_two * earlier, SIGNS)) / 128


def _reports_are_symmetric(world: World, signal: Fraction) -> bool:
    background = (1 - signal) / 2 * world.state_law.sum(axis=1, keepdims=True)
    return bool(np.all(world.record_law == signal * world.state_law + background))


def _regrets(world: World) -> np.ndarray:
    """The accuracy lost by answering each history wrongly, least first."""
    return np.sort(abs(world.state_law @ SIGNS))


def _margin(world: World) -> Fraction:
    return _regrets(world)[0] * len(CURRENT)


def _misreading_regret(world: World) -> Fraction:
    """The decoder errs only on a policy that is wrong at half the histories: take the cheapest half."""
    return _regrets(world)[: len(CURRENT) // 2].sum()


def _anchor_triple(world: World) -> np.ndarray:
    triple = np.full((2, 2, 2), Fraction(0))
    np.add.at(triple, ((ANCHOR[EARLIER] + 1) // 2, (ANCHOR[CURRENT] + 1) // 2), world.record_law)
    return triple
