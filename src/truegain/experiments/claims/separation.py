"""The paper's claims about learning, certifying and calibrating, and the constants inside their proofs."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np
from scipy.special import rel_entr

from truegain.experiments.claims.claim import TOO_LOOSE, Claim, Passage
from truegain.experiments.separation.decisions import (
    accuracy,
    agreement,
    anchor_policy,
    audit_law,
    bayes_policy,
    excess_risk,
    parity_policy,
)
from truegain.experiments.separation.measurement import ELLS, majority_excess_risks, reported_curve
from truegain.planning.power import acceptance_rate
from truegain.separation import guarantees, worlds
from truegain.separation.divergence import HARD_PAIRS, kl_divergence
from truegain.separation.procedures import moment_learner, source_estimator, success_probability
from truegain.separation.worlds import ANCHOR, CURRENT, EARLIER, SCALES, SIGNS, World

# The largest persistence that the theorems allow, where their inequalities are tightest.
ELL = Fraction(1, 8)
A, B = Fraction(1, 4), Fraction(3, 8)
FAILURE, SEED = 0.1, 0
SLOPE_TOLERANCE, COLLAPSE_TOLERANCE = 0.1, 0.01

FOUR_WORLDS = Passage("sec-separation-worlds", "Appendix A", "algebra")
THEOREM = Passage("sec-separation-theorem", "Appendix A", "algebra")
DECISION_HARD = Passage("sec-separation-broad", "Appendix B.2", "algebra")
CALIBRATION_HARD = DECISION_HARD.citing("Appendix B.3")
_HALF_THE_MARGIN = "It follows from the least margin."
_TWO_ACCURACIES = "It follows from the two accuracies."


def separation() -> Iterator[Claim]:
    yield from algebra()
    yield from _sufficient_sizes(Passage("sec-separation-theorem", "Appendix A", "simulation"))
    yield from _rates(Passage("sec-separation-measured", "Theorem 1", "simulation"))
    yield _collapse(2).against("With nℓ fixed instead", _collapse(1))


def algebra() -> Iterator[Claim]:
    """The rows that need no simulation."""
    at, world, pair = FOUR_WORLDS.citing("Section 3"), worlds.family_world(ELL), worlds.scale_pair(ELL)
    gain, proxy = (
        rate(world, parity_policy(1)) - rate(world, anchor_policy()) for rate in (accuracy, agreement)
    )
    yield at.exact("True gain Δ in the four worlds, divided by c", "1/16", gain).uncounted(_TWO_ACCURACIES)
    row = at.exact("Proxy gain in the four worlds, divided by ℓ", "1/64", proxy / ELL)
    yield row.uncounted("It is the signal times the true gain.")
    at, (weaker, stronger) = FOUR_WORLDS, map(source_estimator(ELL).moment, pair)
    yield at.exact("Orientation moment, divided by ℓ", "3/32", moment_learner().moment(world) / ELL)
    row = at.exact("Gap between the source moments, divided by ℓ²", "5/144", (weaker - stronger) / ELL**2)
    yield row.uncounted("It follows from the two moments.")
    claim, least = "Smallest cell of the four worlds at ℓ = 1/8", min(each.record_law.min() for each in pair)
    yield at.statement(claim, "≥ 1/256", f"1/{float(1 / least):.1f}", 256 * least >= 1).uncounted(TOO_LOOSE)

    for at, hard in zip((THEOREM, THEOREM, DECISION_HARD, CALIBRATION_HARD), HARD_PAIRS, strict=True):
        if at is DECISION_HARD:
            world = hard.worlds(ELL)[0]
            best = accuracy(world, bayes_policy(world))
            yield at.exact("Bayes accuracy in the decision-hard worlds", "0.75", best)
        claim, power = f"KL divergence of the {hard.name} pair", {2: "ℓ²", 4: "ℓ⁴"}[hard.order]
        most = max(hard.kl(ell) / ell**hard.order for ell in ELLS[::2])
        yield at.statement(claim, f"≤ ({hard.constant}){power}", f"{most:.3g}{power}", most <= hard.constant)


def _sufficient_sizes(at: Passage) -> Iterator[Claim]:
    """Each size that a proof calls sufficient, beside a quarter of it."""
    world, estimator = worlds.family_world(ELL), source_estimator(ELL)
    success: dict[str, Callable[[int], float]] = {
        "learning": lambda n: success_probability(moment_learner(), world, n),
        "certifying": lambda n: acceptance_rate(audit_law(world), n, method="hoeffding", rng=SEED),
        "calibrating": lambda n: min(success_probability(estimator, w, n) for w in worlds.scale_pair(ELL)),
    }

    def check(task: str, n: int) -> Claim:
        claim, rate = f"Success in {task} at the stated sufficient size, ℓ = 1/8", success[task](n)
        return at.statement(claim, f"≥ {1 - FAILURE:.0%}", f"{rate:.1%}", rate >= 1 - FAILURE)

    formulas = guarantees.enough_to_learn, guarantees.enough_to_certify, guarantees.enough_to_calibrate
    for task, size in zip(success, (enough(ELL, failure=FAILURE) for enough in formulas), strict=True):
        yield check(task, size).against("With a quarter of the records", check(task, size // 4))


def _rates(at: Passage) -> Iterator[Claim]:
    orders = {"learn": 2, "certify": 2, "calibrate": 4}
    measured = {task: -reported_curve(task).slope for task in orders}
    note = f"The chapter's slope over {len(ELLS)} values of ℓ, judged to within {SLOPE_TOLERANCE}."

    def check(task: str, ours: float) -> Claim:
        claim, order = f"Exponent of ℓ in the records needed to {task}", orders[task]
        return at.statement(claim, f"−{order}", f"−{ours:.2f}", abs(ours - order) <= SLOPE_TOLERANCE, note)

    for task, other in zip(orders, ("calibrate", "calibrate", "learn"), strict=True):
        fault = f"With the records needed to {other}"
        yield check(task, measured[task]).against(fault, check(task, measured[other]))


def _collapse(order: int) -> Claim:
    rng, hard = np.random.default_rng(SEED), {ell: worlds.decision_hard_pair(ell)[0] for ell in ELLS[:3]}
    risks = [
        [majority_excess_risks(world, int(size / ell**order), rng=rng).mean() for size in (100, 1000, 10_000)]
        for ell, world in hard.items()
    ]
    spread = np.ptp(risks, axis=0).max()
    return Passage("sec-separation-broad", "Figure 2", "simulation").statement(
        "Risk of future-label majority depends on nℓ² alone",
        "curves collapse",
        f"within {spread:.4f}",
        holds=spread <= COLLAPSE_TOLERANCE,
        note=f"Widest gap in mean excess risk among three values of ℓ, judged against {COLLAPSE_TOLERANCE}.",
    )


def separation_proofs() -> Iterator[Claim]:
    yield from _four_worlds(FOUR_WORLDS)
    yield _floor(THEOREM, 0, "16/(9ℓ²)", Fraction(16, 9))
    yield _floor(THEOREM, 1, "20736/(325ℓ⁴)", Fraction(20736, 325))
    yield from _decision_hard_pair(DECISION_HARD)
    yield from _calibration_hard_pair(CALIBRATION_HARD)
    yield _floor(DECISION_HARD, 2, "1/(64a²b²ℓ²)", 1 / (64 * Fraction(3, 20) ** 2))
    yield _floor(CALIBRATION_HARD, 3, "324/(25ℓ⁴)", Fraction(324, 25))

    at, size = Passage("sec-separation-broad", "Equation 3", "simulation"), 10_000_000
    worst = majority_excess_risks(worlds.decision_hard_pair(ELL)[0], size, rng=0).max()
    bound = guarantees.majority_risk_bound(ELL, size, failure=FAILURE)
    claim = f"Excess risk of future-label majority at {size:,} records"
    row = at.statement(claim, f"≤ {bound:.2f}", f"at most {worst:.2g}", worst <= bound)
    yield row.uncounted("We evaluate the formula in one decision-hard world, where it is too loose to fail.")


def _four_worlds(at: Passage) -> Iterator[Claim]:
    four = [(s, c, worlds.family_world(ELL, orientation=s, scale=c)) for s in (1, -1) for c in SCALES]
    text, (weaker, stronger) = at.citing("Section 3"), worlds.scale_pair(ELL)
    yield text.always("The four worlds lie in the broad class", "4 of 4", [w.in_class(ELL) for *_, w in four])
    informative = [w.informativeness == c / 4 for _, c, w in four]
    yield text.identity("Informativeness of the anchor", "c/4", informative)
    balanced = [abs(audit_law(w).mass_change) < 1e-12 for *_, w in four]
    yield text.identity("Mass change in the four worlds", "0", balanced)

    printed = [_is_printed_law(w, worlds.evidence(s), ELL * A, ELL**2 * A / c**2) for s, c, w in four]
    yield at.identity("The 128-cell law, against a sum over hidden paths", "closed form", printed)
    change = ELL**2 * Fraction(5, 9) * A * np.outer(worlds.evidence(1)[EARLIER], SIGNS) / 128
    equal = weaker.record_law - stronger.record_law == change
    claim = "Change in the law with c, which has no term of order ℓ"
    row = at.citing("Table 1 and Appendix A").identity(claim, "5ℓ²Ayη/1152", equal)
    yield row.uncounted("It follows from the closed form.")
    yield at.exact("Largest lean of an emission", "15/16", max(8 * max(w.emission) - 1 for *_, w in four))
    yield at.exact("Mean square of η", "13/64", (worlds.evidence(1) ** 2).sum() / 8)

    bayes = [np.array_equal(bayes_policy(w), parity_policy(s)) for s, _, w in four]
    yield at.always("The parity rule is the Bayes rule", "4 of 4", bayes)
    margin, regret = min(_margin(w) / c for _, c, w in four), min(_misreading_regret(w) for *_, w in four)
    yield at.at_least("Least posterior margin, divided by c", "3/64", margin)
    yield at.at_least("Least regret of a policy that misreads s", "3/128", regret).uncounted(_HALF_THE_MARGIN)

    right = [accuracy(w, parity_policy(s)) == (1 + c * B) / 2 for s, c, w in four]
    right += [accuracy(w, anchor_policy()) == (1 + c * A) / 2 for _, c, w in four]
    yield at.identity("Accuracies of the candidate and the incumbent", "(1 + cB)/2, (1 + cA)/2", right)
    gains = [(accuracy(w, parity_policy(-s)) - accuracy(w, anchor_policy())) / c for s, c, w in four]
    row = at.identity("Gain with the wrong orientation", "−c(A + B)/2", set(gains) == {-(A + B) / 2})
    yield row.uncounted(_TWO_ACCURACIES)
    signals = [_reports_are_symmetric(w, ELL * A / c) for _, c, w in four]
    yield at.identity("Signal of the future report", "ℓA/c", signals)
    moment = source_estimator(ELL).moment
    yield at.exact("Source moment at c = 1, divided by ℓ²", "1/16", moment(weaker) / ELL**2)
    yield at.exact("Source moment at c = 3/2, divided by ℓ²", "1/36", moment(stronger) / ELL**2)


def _decision_hard_pair(at: Passage) -> Iterator[Claim]:
    world, signal = worlds.decision_hard_pair(ELL)[0], ELL * Fraction(3, 10)
    policies = np.random.default_rng(0).integers(2, size=(10, len(CURRENT)))
    best = agreement(world, bayes_policy(world))
    scaled = [best - agreement(world, policy) == signal * excess_risk(world, policy) for policy in policies]
    row = at.citing("Section 3").identity(
        "Excess risk on future reports, over that on the truth", "λa", scaled
    )
    yield row.uncounted("It follows from the signal of the future report.")
    leaning = Fraction(3, 10) * ANCHOR + Fraction(1, 2) * worlds.PARITY
    printed = _is_printed_law(world, leaning, signal, ELL * signal)
    claim = "The decision-hard law, against a sum over hidden paths"
    yield at.citing("Equation 10").identity(claim, "closed form", printed)
    least, regret = world.record_law.min(), _misreading_regret(world)
    yield at.at_least("Smallest cell of the decision-hard law", "1/256", least).uncounted(TOO_LOOSE)
    yield at.at_least("Least posterior margin in the decision-hard law", "0.1", _margin(world))
    row = at.at_least("Least regret of a policy that misreads its sign", "0.05", regret)
    yield row.uncounted(_HALF_THE_MARGIN)


def _calibration_hard_pair(at: Passage) -> Iterator[Claim]:
    pair = worlds.calibration_hard_pair(ELL)
    triples = np.array([_anchor_triple(world) for world in pair])
    lag_one, lag_two = (triples.sum(axis=skipped) @ SIGNS @ SIGNS for skipped in (3, 2))
    yield at.identity("Lag-one coefficient in both calibration-hard worlds", "ℓ/4", lag_one == ELL / 4)
    gap, least = (lag_two[0] - lag_two[1]) / ELL**2, triples.min()
    yield at.exact("Gap in the lag-two coefficient, divided by ℓ²", "5/36", gap)
    yield at.at_least("Smallest cell of the anchor's three reports", "1/16", least).uncounted(TOO_LOOSE)
    same = math.isclose(rel_entr(*triples.astype(float)).sum(), kl_divergence(*pair), rel_tol=1e-8)
    yield at.identity("KL of the whole record, against the anchor's alone", "equal", same)


def _floor(at: Passage, index: int, size: str, constant: Fraction) -> Claim:
    """Pinsker's bound for one of `HARD_PAIRS`, at the size below which the paper says that tests fail."""
    pair = HARD_PAIRS[index]
    pinsker = math.sqrt(constant / ELL**pair.order * pair.kl(ELL) / 2)
    claim = f"Total variation of the {pair.name} pair at n = {size}"
    row = at.statement(claim, "≤ 1/2", f"≤ {pinsker:.3f}", pinsker <= 0.5)
    return row.uncounted("It follows from the bound on the KL divergence.")


def _is_printed_law(world: World, leaning: np.ndarray, lag_one: Fraction, lag_two: Fraction) -> np.ndarray:
    """Where the paper's closed form, with these coefficients, equals a sum over the hidden paths."""
    earlier, current = leaning[EARLIER], leaning[CURRENT]
    history, report = 1 + ELL * earlier * current, np.outer(lag_one * current + lag_two * earlier, SIGNS)
    return (history[:, None] + report) / 128 == worlds.law_by_hidden_paths(world)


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
