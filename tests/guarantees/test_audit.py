"""The audit: wealth is fair over every pool of a few items, and each stage and slice gets its share."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from truegain.auditing import Audit, AuditFamily
from truegain.auditing.betting import Bettors, safe_guess, wealth_factor
from truegain.auditing.portable import log
from truegain.auditing.sampling import (
    audit_order,
    check_draws,
    draw_schedule,
    key_of,
    read_opinions,
    restrict,
)
from truegain.auditing.strategy import STRATEGIES, STRATEGY

RULE = STRATEGIES[STRATEGY]
# Three kinds of item: the judge's two scores, and the true difference. The last has identical answers.
OLD, NEW, DIFFERENCE = np.array([(0, 1, 1), (0.4, np.nan, -1), (1, 1, 0)], dtype=float).T


def every_audit(law, budget, margin, rule=RULE, items=4, alpha=0.4):
    """Play every pool and pattern of checks to the end; return the chance of each, and the bettors."""
    cases = np.array(list(product(range(5), repeat=items)))
    rows, checked = cases // 2, cases % 2 == 1
    opinions = read_opinions(OLD[rows][None], NEW[rows][None], rows < 2, RULE)
    schedule = draw_schedule(opinions, np.where(checked, 0.0, 1 - 1e-12), budget)
    chances = (np.take(law, rows) * np.where(checked, schedule.chance, 1 - schedule.chance)).prod(axis=1)
    bettors = Bettors(opinions, schedule, alpha, margin, rule)
    while len(live := np.flatnonzero(~bettors.exhausted & (chances > 0))):
        bettors.play(live, DIFFERENCE[rows.take(bettors.round_ends(live))])
    assert chances.sum() == pytest.approx(1)
    return chances, bettors


@pytest.mark.parametrize(("budget", "margin"), [(2, 0.0), (2, 0.2), (4, 0.2)])
def test_on_the_boundary_each_side_expects_to_reach_exactly_alpha_of_its_goal(budget, margin):
    chances, bettors = every_audit([0.3, 0.3 + margin, 0.4 - margin], budget, margin)
    assert np.exp(-bettors.shortfall) @ chances == pytest.approx([0.4, 0.4], abs=1e-10)


@pytest.mark.parametrize(("gain", "margin"), [(0.4, 0.0), (-0.5, 0.2)])
def test_the_interval_rests_on_wealth_that_is_fair_at_the_true_gain(gain, margin):
    chances, bettors = every_audit([0.4 + gain / 2, 0.4 - gain / 2, 0.2], 3, margin)
    truth, null = np.outer([1, -1], [gain]), np.outer([1, -1], [-margin])
    discounted = np.exp(-bettors.shortfall - (truth - null) * bettors._staked)
    assert (discounted @ chances <= 0.4).all()
    assert ((bettors.bounds > truth) @ chances <= 0.4).all()


def test_no_answer_takes_wealth_below_the_floor():
    rng = np.random.default_rng(0)
    guess, null = rng.uniform(-1, 1, (2, 2000))
    chance = np.minimum(10 ** rng.uniform(-4, 0.5, 2000), 1)
    stake = 10 ** rng.uniform(-5, 0, 2000) * 0.95 / (1 + null)
    safe = safe_guess(guess, stake, chance, null, 0.05)
    assert (safe >= -1).all() and wealth_factor(stake, safe, null, 0).min() >= 0.05
    assert wealth_factor(stake, safe, null, (-1 - safe) / chance).min() == pytest.approx(0.05)


def test_the_stages_share_alpha_and_the_logarithm_is_right():
    assert sum(map(RULE.share, range(40))) == pytest.approx(1)
    values = np.geomspace(1e-9, 1e9, 101)
    assert log(values) == pytest.approx(np.log(values), abs=1e-14)


def test_checks_fall_with_their_stated_chance_whatever_the_order():
    scores = np.random.default_rng(0).random((1, 4000))
    draws = check_draws([scores], 3)
    assert np.abs(np.sort(draws) - np.linspace(0, 1, 4000)).max() < 0.03
    for other in (scores[0], np.roll(draws, 1), check_draws([scores], 4), audit_order(4000, None, 3)):
        assert abs(np.corrcoef(draws, other)[0, 1]) < 0.06


def test_each_cluster_gives_one_random_row_at_a_random_place():
    clusters = np.r_[np.repeat(np.arange(200), 8), 200 + np.arange(200)]
    order = audit_order(1800, clusters, 0)
    assert sorted(clusters[order]) == list(range(400))
    assert 75 < (order[:200] < 1600).sum() < 125
    assert np.bincount(order[order < 1600] % 8, minlength=8).min() > 10


def replay(scores, differences, budget, alpha, margin=0.0, members=None, answered=None):
    """The bettors' bounds from the definitions, with the items already in the audit's order."""
    opinions = read_opinions(*scores[:2, None, None], np.ones((1, len(differences)), bool), RULE)
    schedule = draw_schedule(opinions, check_draws([scores], 5)[None], budget)
    if members is not None:
        opinions, schedule = restrict(opinions, schedule, members)
        differences, answered = differences[members], answered[members]
    bettors, run = Bettors(opinions, schedule, alpha, margin, RULE), np.zeros(1, int)
    while not (bettors.stopped if members is None else bettors.exhausted)[0]:
        end = bettors.round_ends(run)
        if members is not None and not answered[end[0]]:
            break
        bettors.play(run, differences[end])
    return bettors.bounds[:, 0]


def test_every_candidate_stage_and_slice_is_bet_on_at_its_share_of_alpha():
    rng = np.random.default_rng(1)
    scores, old, new = rng.random((2, 40))[[0, 1, 1]], rng.uniform(3, 6, 40), rng.uniform(3, 6, 40)
    order = audit_order(40, None, 5, key_of(list(scores[:, None])))
    options = {"alpha": 0.4, "margin": 0.2, "score_range": (2, 6), "rng": 5}
    family = AuditFamily(scores[0], {"a": scores[1], "twin": scores[2]}, budget=7, **options)
    bounds, answered, x = np.full(2, -1.0), np.zeros(40, bool), (new - old)[order] / 4
    for stage in range(2):
        while len(items := family.next_items(7)):
            answered[items] = True
            for item, name in product(items, ("a", "twin")):
                family.record(item, name, incumbent=old[item], candidate=new[item])
        result = family.results()["a"]
        bounds = np.maximum(bounds, replay(scores[:, order], x, 7 << stage, 0.2 * RULE.share(stage), 0.05))
        assert (*result.interval, result.interval.confidence) == pytest.approx([*bounds * [4, -4], 0.6])
        assert not result and result.verdict == "undecided"
        if not stage:
            family.extend(14)
    parts = np.arange(40) % 2
    for piece in family.slices("a", {"parity": parts})["parity"]:
        inside = (parts[order] == piece.name, answered[order])
        stages = [replay(scores[:, order], x, 7 << k, 0.1 * RULE.share(k), 0.0, *inside) for k in range(2)]
        assert tuple(piece.interval) == pytest.approx(np.max(stages, axis=0) * [4, -4])
        assert piece.interval.confidence == pytest.approx(0.2)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_audit_is_true_only_once_the_bettor_on_better_has_won(sign):
    audit = Audit(np.zeros(30), np.zeros(30), budget=30, alpha=0.1, margin=0.1, rng=5)
    while len(items := audit.next_items()):
        assert not audit.result()
        audit.record(items[0], preference="candidate" if sign > 0 else "incumbent")
    result, bounds = (
        audit.result(),
        replay(np.zeros((2, 30)), np.full(30, sign), 30, 0.1 * RULE.share(0), 0.1),
    )
    assert (bool(result), result.verdict) == ((True, "better") if sign > 0 else (False, "worse"))
    assert tuple(result.interval) == pytest.approx(bounds * [1, -1])
    # A tie on the boundary gives this run of answers with more chance than alpha if it is any shorter.
    assert (0.5 - sign * 0.05) ** result.labels <= 0.1


@pytest.mark.parametrize("margin", [0.0, 0.3])
@pytest.mark.parametrize("slope", [-50, 50])
def test_wealth_stays_fair_under_wild_guesses_and_the_boldest_stakes(margin, slope):
    reckless = replace(RULE, slope=slope, cruise=50, landing=1e-6)
    chances, bettors = every_audit([0.3, 0.3 + margin, 0.4 - margin], 3, margin, reckless)
    assert np.exp(-bettors.shortfall) @ chances == pytest.approx([0.4, 0.4], abs=1e-10)


def test_identical_answers_pass_a_margin_but_never_show_a_gain():
    result = Audit(np.zeros(2000), np.zeros(2000), budget=20, margin=0.1, identical=np.ones(2000)).result()
    assert result and -0.1 < result.interval.low < 0 < result.interval.high


def test_only_a_first_answer_within_range_to_an_item_that_was_asked_is_taken():
    scores, clusters = np.zeros(20), np.arange(20) // 2
    family = AuditFamily(scores, {"a": scores, "b": scores}, budget=10, score_range=(1, 5), clusters=clusters)
    first, second = family.next_items(2)
    family.record(first, "a", incumbent=3, candidate=4)
    assert family.wanted(first) == ("b",) and family.wanted(second ^ 1) == ()
    assert family.results()["a"].margin == 0
    for item, name, answer, message in [
        (first, "a", {"incumbent": 3, "candidate": 5}, "different answer"),
        (first, "b", {"incumbent": 2, "candidate": 4}, "different answer"),
        (second, "a", {"preference": 1}, "must be one of"),
        (second, "a", {"incumbent": 0, "candidate": 4}, "outside the range"),
        (second ^ 1, "a", {"preference": "tie"}, "was not asked"),
        (second - 20, "a", {"preference": "tie"}, "must be a position"),
        (second + 0.5, "a", {"preference": "tie"}, "must be a position"),
    ]:
        with pytest.raises(ValueError, match=message):
            family.record(item, name, **answer)
