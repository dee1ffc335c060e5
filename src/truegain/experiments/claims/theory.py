"""The paper's claims about the sharp interval, the certificate and the laws of its controls."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.stats import binomtest

from truegain.certification import examples
from truegain.certification.budgets import copying_budget, with_copying
from truegain.certification.certify import accepts
from truegain.certification.hoeffding import HoeffdingRule, hoeffding_radius
from truegain.certification.law import RecordLaw
from truegain.certification.releases import release_level
from truegain.experiments.claims.claim import OUR_EXAMPLE, Claim, Passage
from truegain.experiments.controls.protocol import Protocol
from truegain.identification.channel import Channel, Population
from truegain.identification.cross_checks import compare_routes
from truegain.identification.examples import alarm, random_world
from truegain.identification.interval import sharp_interval
from truegain.identification.worlds import extreme_worlds
from truegain.planning.exact_power import acceptance_by_enumeration, acceptance_probability
from truegain.planning.power import acceptance_rate
from truegain.planning.power_guarantee import selection_slack, sufficient_records, with_trained_witnesses

ALPHA, EPSILON, SAMPLES = 0.05, 0.1, 500
_ROUNDING = 1e-7


def identification() -> Iterator[Claim]:
    at, law = Passage("sec-identification-binary", "Appendix C", "algebra"), alarm().observed
    follows = "It follows from the three rows above."
    yield at.exact("Example: report rate r(0)", "0.31", law.report_law[0, 1])
    yield at.exact("Example: report rate r(1)", "0.79", law.report_law[1, 1])
    yield at.exact("Example: mass change m", "0.5", law.mass_change[1])
    yield at.exact("Example: proxy gain", "0.29", law.proxy_gain).uncounted(follows)
    yield at.exact("Example: sharp numerator", "0.135", law.sharp_numerator).uncounted(follows)
    claim = "Example: the unrestricted rule cannot accept"
    ours = f"{law.proxy_gain:.2f} against {law.mass_change.max():.2f}"
    yield at.statement(claim, "proxy gain ≤ |m|", ours, law.unrestricted_numerator <= 0).uncounted(follows)

    at, rng = Passage("sec-identification-sorting", "Theorem 3", "algebra"), np.random.default_rng(0)
    routes = [compare_routes(classes, laws=20, rng=rng) for classes in (2, 3, 5)]
    attained = [_ends_are_attained(route.classes, rng) for route in routes for _ in range(route.laws)]
    agree = max(route.gap_to_vertices + route.gap_to_linear_program for route in routes) < _ROUNDING
    yield at.citing("Appendix C").statement(
        "The linear program and the vertices give the same ends, K = 2, 3, 5",
        "they agree",
        f"they {'agree' if agree else 'disagree'} on {len(attained)} random laws",
        holds=agree,
        note="Both are compared with our sorting rule, which needs no program.",
    )
    signs, total = sum(route.sign_vertex_has_sign for route in routes), len(attained)
    claim = "Equation 8 decides the sign of the interval's low end"
    yield at.statement(claim, "always", f"{signs} of {total} random laws", signs == total)
    claim = "Both ends are attained by worlds with the observed law"
    yield at.always(claim, "always", attained, "random laws")


def _ends_are_attained(classes: int, rng: np.random.Generator) -> bool:
    law = random_world(classes, rng=rng).observed
    return all(
        abs(world.true_gain - end) < _ROUNDING and np.allclose(world.observed.report_law, law.report_law)
        for world, end in zip(extreme_worlds(law), sharp_interval(law), strict=True)
    )


def certification() -> Iterator[Claim]:
    at = Passage("sec-certification-budget", "Section 5", "algebra")
    yield from two_worlds(at)
    world = alarm()
    copied = with_copying(world.population, world.channel, 0.1).law
    added, stated = copied.proxy_gain - world.observed.proxy_gain, 0.1 * copied.disagreement
    yield at.statement(
        "Copying a share β of reports adds β·P(g ≠ b) to the proxy gain",
        f"β·P(g ≠ b) = {stated:.3f}",
        f"{added:.3f}",
        holds=math.isclose(added, stated),
        note="Copies displace honest reports, scaling the old gain by 1 − β. "
        "The paper's Appendix C at β = 0.1.",
    )
    at, tight = at.citing("Appendix H"), examples.edge_world(EPSILON, ringing=0)
    flattery = tight.law.proxy_gain - tight.population.observe(examples.EDGE_REFERENCE).proxy_gain
    hidden = examples.EDGE_REFERENCE.background_mass[1] - tight.law.witness_rates[1]
    for name, reported, ours in (
        ("Bias attained per disagreement", "2", flattery / tight.law.disagreement),
        ("Witness shortfall attained", "1", hidden),
    ):
        yield at.exact(f"{name}, in units of ε", reported, ours / EPSILON).uncounted(OUR_EXAMPLE)

    yield from _power(Passage("sec-certification-power", "Appendix G", "simulation"))

    honest = examples.useless_alarm_law().sample(100_000, 0)
    rigged = examples.with_label_chosen_witnesses(honest)
    yield _only_the_first_accepts(
        Passage("sec-certification-choosing", "Appendix G", "simulation"),
        "Zero gain: label-chosen witnesses accept, fixed ones do not",
        [accepts(table, method="hoeffding") for table in (rigged, honest)],
    )
    straying = examples.edge_world(EPSILON).law.sample(100_000, 0)
    yield _only_the_first_accepts(
        Passage("sec-certification-budget", "Appendix H", "simulation"),
        "Zero gain, straying channel: accepted at ε = 0, not at the true budget",
        [accepts(straying, epsilon=budget, method="hoeffding") for budget in (0, EPSILON)],
    )


def two_worlds(at: Passage) -> Iterator[Claim]:
    better, worse = examples.indistinguishable_worlds()
    rates = [float(rate) for world in (better, worse) for rate in world.law.report_law[:, 1]]
    furthest, mirrors = max(rates, key=lambda rate: abs(rate - 0.5)), "The second world mirrors the first."
    yield at.exact("Two worlds: gain in the first", "0.6", better.true_gain)
    yield at.exact("Two worlds: gain in the second", "−0.6", worse.true_gain).uncounted(mirrors)
    yield at.exact("Two worlds: report rate at every history of both", "0.5", furthest)


def _power(at: Passage) -> Iterator[Claim]:
    yield at.not_checkable(
        "Largest acceptance probability among 18 null or harmful laws",
        "1.16e-21",
        note="The laws are not given. Ours is one zero-gain law with a pure witness, at n = 512.",
        ours=f"{acceptance_probability(examples.useless_alarm_law(), 512, negligible=0):.2e}",
    )
    easy = RecordLaw([0.25, 0.75], [[0.95, 0.05], [0.03, 0.97]], [0, 0], [0, 1])
    summed = acceptance_probability(easy, 24, alpha=0.9)
    listed = acceptance_by_enumeration(easy, 24, alpha=0.9)
    claim, ours = (
        "Binomial summation matches enumeration of the certificate",
        f"{summed:.9f} and {listed:.9f}",
    )
    agree = listed > 0 and math.isclose(summed, listed)
    yield at.statement(claim, "they agree", ours, agree).uncounted(OUR_EXAMPLE)

    def power(n: int) -> Claim:
        rate = acceptance_rate(examples.alarm_law(), n, method="hoeffding", rng=0, repetitions=200)
        claim, ours = "Power at the sufficient sample size, η = 0.1", f"{rate:.0%} at n = {n:,}"
        note = "200 samples from the example of the paper's Appendix C."
        return at.citing("Proposition 6").statement(claim, "≥ 90%", ours, rate >= 0.9, note)

    sufficient = sufficient_records(examples.alarm_law(), eta=0.1)
    assert sufficient is not None, "the example's margin is positive"
    yield power(sufficient).against("With a quarter of the records", power(sufficient // 4))


def _only_the_first_accepts(at: Passage, claim: str, accepted: list[bool]) -> Claim:
    ours = "; ".join("accepted" if verdict else "refused" for verdict in accepted)
    return at.statement(claim, "accepted; refused", ours, accepted == [True, False]).uncounted(OUR_EXAMPLE)


def guarantees() -> Iterator[Claim]:
    yield _bound_at_a_tie(Passage("sec-certification-theorem", "Theorem 4", "simulation"), 0.0)
    yield _bound_at_a_tie(Passage("sec-certification-budget", "Theorem 5", "simulation"), EPSILON)
    yield _selection(Passage("sec-certification-choosing", "Appendix I", "simulation"))

    at = Passage("sec-certification-releases", "Section 5", "algebra")
    spent = math.fsum(release_level(ALPHA, release + 1) for release in range(10_000)) / ALPHA
    note = "Summed over the first 10,000 releases."
    row = at.statement("Sum of the release levels", "≤ α", f"{spent:.4f}α", spent <= 1, note)
    yield row.uncounted("The series telescopes, so this can hardly fail.")

    # A perfect reporter that already strays towards the candidate's class, and then copies it.
    deviation, copying = 0.1, 0.2
    world = with_copying(Population([1.0], [[0.5, 0.5]], [0], [1]), Channel.binary(deviation, 1), copying)
    distance, budget = world.distance_from(Channel.binary(0, 1)), copying_budget(copying, deviation=deviation)
    at = Passage("sec-certification-budget", "Appendix H", "algebra")
    yield at.statement(
        "Distance from the reference channel after copying",
        "≤ γ + β − γβ",
        f"{distance:.2f} against {budget:.2f}",
        holds=distance <= budget + 1e-12,
        note=f"At γ = {deviation} and β = {copying}, on a channel that attains it.",
    ).uncounted(OUR_EXAMPLE)


def _rarely(at: Passage, claim: str, failures: np.ndarray, level: float, note: str) -> Claim:
    ours = f"{failures.sum():,} of {failures.size:,}"
    return at.statement(claim, f"≤ {level:.0%}", ours, failures.mean() <= level, note)


def _bound_at_a_tie(at: Passage, epsilon: float) -> Claim:
    """With no mass change there is no bias allowance, so only the radius guards against sampling error."""
    flattering = [[0.5 + epsilon, 0.5 - epsilon], [0.5 - epsilon, 0.5 + epsilon]]
    law, n, rng = RecordLaw([0.5, 0.5], flattering, [1, 0], [0, 1]), 10_000, np.random.default_rng(0)
    bounds = np.array([HoeffdingRule(law.sample(n, rng), ALPHA).bound(epsilon) for _ in range(SAMPLES)])
    budget = f", with a budget of {epsilon} spent on flattering the candidate" if epsilon else ""
    whole, cut = (
        _rarely(at, "Samples whose bound exceeds ρΔ", bounds + returned > 0, ALPHA, f"At zero gain{budget}.")
        for returned in (0.0, hoeffding_radius(n, ALPHA, epsilon))
    )
    return whole.against("Without the radius", cut)


def _selection(at: Passage) -> Claim:
    law, size, failure, rng = examples.graded_alarm_law(), 2_000, 0.1, np.random.default_rng(0)
    (choices, classes), least = law.report_law.shape, law.history_mass.min()
    slack = selection_slack(size, classes=classes, choices=choices, region_mass=least, eta=failure)
    rates = np.array([with_trained_witnesses(law, size, rng).witness_rates for _ in range(SAMPLES)])
    excess = (rates - law.report_law.min(axis=0)).max(axis=1)
    claim = "Selections whose witness rate exceeds the stated slack"
    note = f"Choosing among {choices} regions on {size:,} records."
    stated, none = (_rarely(at, claim, excess > room, failure, note) for room in (slack, 1e-12))
    return stated.against("Without the slack", none)


def control_laws() -> Iterator[Claim]:
    at, lagged = Passage("sec-controls-laws", "Appendix F", "algebra"), Protocol().lag_cells()
    for kind, reported, formula in (
        ("beneficial", "(0.8 − 0.2/(K − 1))/K", lambda classes: (0.8 - 0.2 / (classes - 1)) / classes),
        ("harmful", "1/K − 0.8", lambda classes: 1 / classes - 0.8),
    ):
        error = max(abs(cell.true_gain - formula(cell.classes)) for cell in lagged if cell.kind == kind)
        ours = "equal in every cell" if error < 1e-12 else f"off by {error:.2g}"
        yield at.statement(f"True gain of the {kind} candidate", reported, ours, error < 1e-12)
    at, grid = at.citing("Figure 1"), Protocol().grid_cells()
    least, unidentified = min(cell.true_gain for cell in grid), sum(not cell.identifiable for cell in grid)
    row = at.statement("True gains on the grid", "all positive", f"at least {least:.2f}", least > 0)
    yield row.uncounted("It follows from the gain of the beneficial candidate.")

    at = Passage("sec-controls-threshold", "Section 6.3", "algebra")
    yield at.exact("Grid cells whose sharp lower end is not positive", "16", unidentified)

    at, note = Passage("sec-corrections-two-sided", "Appendix F", "algebra"), "End of a two-sided interval."
    series, none, every = (binomtest(*count).proportion_ci() for count in ((0, 200), (0, 100), (100, 100)))
    yield at.citing("Section 6.3").exact("95% upper bound after 0 of 200", "1.83%", series.high, note)
    yield at.exact("95% upper bound after 0 of 100", "3.62%", none.high, note)
    row = at.exact("95% lower bound after 100 of 100", "96.38%", every.low)
    yield row.uncounted("It is one minus the row above.")
