"""The guarantee: exactly on one step and on tiny pools, then by simulation against misleading judges."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from support.audits import Pool, label
from support.validity import holds_level

from truegain.auditing import Audit
from truegain.auditing.betting import BETTER, Bettors, safe_guess, wealth_factor
from truegain.auditing.sampling import draw_stage
from truegain.auditing.simulation import simulate_audits
from truegain.auditing.strategy import STRATEGIES
from truegain.experiments.audit_trials.baselines import control_rates
from truegain.experiments.audit_trials.laws import from_rows, misleading_ties, right_or_wrong

TIES = misleading_ties()
pytestmark = pytest.mark.filterwarnings("error")


def exceeds(errors, level):
    return not holds_level(np.sum(errors), len(errors), level)


def test_one_step_has_the_mean_of_a_bet_on_the_true_grade():
    grid = [Fraction(n, 7) for n in (-7, -2, 0, 3, 7)]
    for x, guess, null, chance in product(grid, grid, grid[1:4], [Fraction(1, 50), Fraction(2, 3), 1]):
        stake = Fraction(1, 90)
        checked = wealth_factor(stake, guess, null, (x - guess) / chance)
        unchecked = wealth_factor(stake, guess, null, 0)
        assert chance * checked + (1 - chance) * unchecked == 1 + stake * (x - null)


def test_no_answer_can_take_wealth_below_the_floor():
    rng = np.random.default_rng(0)
    guess, null = rng.uniform(-1, 1, (2, 20_000))
    chance = np.minimum(10 ** rng.uniform(-6, 0.5, 20_000), 1)
    stake = 10 ** rng.uniform(-7, 0, 20_000) * 0.95 / (1 + null)
    safe = safe_guess(guess, stake, chance, null, 0.05)
    assert (safe >= -1).all()
    assert wealth_factor(stake, safe, null, (-1 - safe) / chance).min() > 0.05 - 1e-6
    assert wealth_factor(stake, guess, null, (-1 - guess) / chance).min() < 0


@pytest.mark.parametrize("strategy", STRATEGIES.values())
def test_the_shares_of_alpha_never_add_to_more_than_one(strategy):
    assert sum(map(strategy.share, range(30))) == pytest.approx(1, abs=1e-12)
    assert strategy.boldest <= 1 - strategy.floor


def enumerate_audits(law, items, budget, alpha, margin, strategy, spoil=lambda schedule, opinions: schedule):
    """Play every pool and pattern of checks; return their chances, final wealth, and whether it won."""
    cases = np.array(list(product(range(2 * len(law.difference)), repeat=items)))
    rows, checked = cases // 2, cases % 2 == 1
    opinions = law.opinions(rows, strategy)
    schedule = draw_stage(opinions, np.where(checked, 0.0, 1.0), budget, 0, strategy)
    chances = (law.probability[rows] * np.where(checked, schedule.chance, 1 - schedule.chance)).prod(axis=1)
    bettors = Bettors(opinions, spoil(schedule, opinions), alpha, margin, strategy)
    won = np.zeros(len(rows), dtype=bool)
    while len(live := np.flatnonzero(~bettors.exhausted & (chances > 0))):
        bettors.play(live, law.difference[rows.take(bettors.round_ends(live))])
        won |= bettors.shortfall[BETTER] < 0
    return chances, np.exp(-bettors.shortfall) / alpha, won


def tiny_law(margin):
    rows = [(0, 1, 1, 0.3), (0.4, np.nan, -1, 0.3 + margin), (1, 1, 0, 0.4 - margin)]
    return replace(from_rows(rows), identical=np.array([False, False, True]))


# A pool of six would be checked in full, so this one skips items as a large pool does.
SKIPPING = replace(STRATEGIES["open-1"], small_pool=1.0, ramp=1.0)


@pytest.mark.parametrize(
    ("strategy", "budget", "margin"),
    [
        (STRATEGIES["paced-1"], 2, 0.0),
        (STRATEGIES["paced-1"], 6, 0.2),
        (STRATEGIES["paced-2"], 4, 0.0),
        (STRATEGIES["paced-2"], 3, 0.2),
        (STRATEGIES["open-1"], None, 0.0),
        (SKIPPING, None, 0.0),
        (SKIPPING, None, 0.2),
    ],
)
def test_by_enumeration_wealth_is_fair_and_the_level_holds(strategy, budget, margin):
    chances, wealth, won = enumerate_audits(tiny_law(margin), 6, budget, 0.3, margin, strategy)
    assert chances.sum() == pytest.approx(1)
    assert wealth @ chances == pytest.approx([1, 1], abs=1e-10)
    assert 0 < chances @ won <= 0.3


def test_enumeration_catches_a_stake_that_looks_at_the_item():
    def peek(schedule, opinions):
        return replace(schedule, rate=schedule.rate * np.where(opinions.signal[0] > 0, 1.0, 0.5))

    chances, wealth, _ = enumerate_audits(tiny_law(0), 5, 3, 0.3, 0.0, STRATEGIES["paced-1"], peek)
    assert wealth[BETTER] @ chances > 1.05


@pytest.mark.parametrize("name", TIES)
def test_a_misleading_judge_gets_no_false_verdict_even_with_extensions(name):
    assert TIES[name].gain == pytest.approx(0, abs=1e-12)
    audits = simulate_audits(TIES[name], items=400, budget=50, runs=1000, extensions=2)
    assert not exceeds(audits.better, 0.05)
    assert not exceeds(audits.worse, 0.05)


def test_a_misleading_judge_gets_no_false_verdict_without_a_budget():
    skipping = replace(SKIPPING, small_pool=50.0, ramp=0.8)
    audits = simulate_audits(list(TIES.values()), items=300, budget=None, runs=800, strategy=skipping)
    assert audits.labels.max() < 300
    assert not any(exceeds(errors, 0.05) for errors in (*audits.better, *audits.worse))


@pytest.mark.parametrize(
    ("control", "name"),
    [
        ("trusting the judge's ties", "losses hidden among the judge's ties"),
        ("peeking at the sign test", "a judge that always favours the candidate"),
        ("peeking at PPI++", "a judge that always favours the candidate"),
        ("peeking at PPI++", "rare disasters"),
    ],
)
def test_the_invalid_controls_fail_the_same_check(control, name):
    rate = control_rates(TIES[name], items=400, labels=50, runs=1000)[control]
    assert not holds_level(round(1000 * rate), 1000, 0.05)


@pytest.mark.parametrize("identical", [None, np.array([False, False, True])])
def test_the_level_holds_on_the_margins_boundary(identical):
    law = replace(from_rows([(0, 1, 1, 0.1), (1, 1, -1, 0.15), (1, 1, 0, 0.75)]), identical=identical)
    audits = simulate_audits(law, items=400, budget=50, runs=1500, margin=0.05, extensions=1)
    assert audits.better.any() and not exceeds(audits.better, 0.05)
    assert audits.worse.any() and not exceeds(audits.worse, 0.05)


@pytest.mark.parametrize(("gain", "margin"), [(0.2, 0.0), (-0.1, 0.0), (0.03, 0.1), (-0.25, 0.1)])
def test_each_end_of_the_interval_holds_and_agrees_with_the_verdict(gain, margin):
    law = right_or_wrong(gain, 0.3, 0.1, 0.3)
    audits = simulate_audits(law, items=400, budget=60, runs=800, margin=margin, extensions=1)
    assert not exceeds(audits.low > gain, 0.05)
    assert not exceeds(audits.high < gain, 0.05)
    assert np.array_equal(audits.better, audits.low > -margin)
    assert np.array_equal(audits.worse, audits.high < -margin)
    assert np.median(audits.high - audits.low) < 0.5


def test_a_labeller_who_answers_wins_first_and_extends_when_close_gains_nothing():
    law, rng, accepted = TIES["a judge that always favours the candidate"], np.random.default_rng(0), []
    for seed in range(150):
        rows = law.draw(80, rng)
        x = law.difference[rows]
        pool = Pool(x < 0, x > 0, (law.incumbent[rows], law.candidate[rows]))
        audit = Audit(*pool.judged, budget=12, alpha=0.2, rng=seed)
        for _ in range(2):
            label(audit, pool, batch=12, arrange=lambda items, x=x: [max(items, key=x.__getitem__)])
            if (result := audit.result()).next_budget and result.estimate > 0:
                audit.extend(result.next_budget)
        accepted.append(audit.result().accepted)
    assert any(accepted) and not exceeds(accepted, 0.2)


def test_repeated_runs_fool_the_audit_unless_they_are_declared():
    rng, accepted = np.random.default_rng(0), {True: [], False: []}
    ids = np.repeat(np.arange(6), 40)
    for seed, declared in product(range(80), accepted):
        wins = (rng.random(6) < 0.5)[ids]
        pool = Pool(~wins, wins, (np.zeros(240), np.zeros(240)))
        audit = Audit(*pool.judged, budget=40, clusters=ids if declared else None, rng=seed)
        label(audit, pool, batch=40)
        accepted[declared].append(audit.result().accepted)
    assert not exceeds(accepted[True], 0.05)
    assert exceeds(accepted[False], 0.05)


def test_audits_of_different_data_do_not_share_their_draws_under_one_seed():
    # Shared draws would check the same positions in every pool, and the level would depend on their luck.
    rng = np.random.default_rng(0)
    pools = [np.repeat(rng.random((1, 1000)), 2, axis=0) for _ in range(2)]  # the judge ties every item
    first, second = (set(Audit(*scores, budget=100).next_items(100)) for scores in pools)
    assert len(first & second) < 30


def tied_pool(law, rng, items):
    rows = law.draw(items, rng)
    x = law.difference[rows]
    return Pool(np.maximum(-x, 0), np.maximum(x, 0), (law.incumbent[rows], law.candidate[rows]))


def test_earlier_grades_that_are_all_wins_certify_no_tie_unless_they_are_called_random():
    rng, accepted = np.random.default_rng(0), {False: [], True: []}
    for seed, called_random in [*product(range(100), [False]), *product(range(15), [True])]:
        pool = tied_pool(TIES["a judge that always favours the candidate"], rng, 30)
        wins = tuple(np.where(pool.new > pool.old, grades, np.nan) for grades in pool[:2])
        audit = Audit(*pool.judged, human=wins, human_is_random=called_random, alpha=0.25, rng=seed)
        label(audit, pool, batch=50)
        accepted[called_random].append(bool(audit))
    assert not exceeds(accepted[False], 0.25) and exceeds(accepted[True], 0.25)


def test_losses_that_nobody_can_grade_certify_no_tie_unless_they_are_called_ties():
    rng, accepted = np.random.default_rng(0), {"cannot tell": [], "tie": []}
    for seed, word in product(range(100), accepted):
        pool = tied_pool(TIES["a judge that always favours the candidate"], rng, 30)
        audit = Audit(*pool.judged, alpha=0.25, rng=seed)
        for item in audit.next_items(50):
            audit.record(item, preference=("tie", "candidate", word)[int(pool.new[item] - pool.old[item])])
        accepted[word].append(bool(audit))
    assert not exceeds(accepted["cannot tell"], 0.25) and exceeds(accepted["tie"], 0.25)


@pytest.mark.parametrize(("bar", "budget"), [(0.3, None), (0.9, None), (0.9, 20)])
def test_a_model_exactly_at_the_bar_passes_no_more_often_than_alpha(bar, budget):
    rng, verdicts = np.random.default_rng(0), []
    for seed in range(100):
        grades = 1.0 * (rng.random(30) < bar)
        flattering = np.maximum(grades, rng.random(30) < 0.7)
        audit = Audit(bar, flattering, human=grades, budget=budget, alpha=0.25, rng=seed)
        verdicts.append(audit.result().verdict)
    assert not any(exceeds(np.equal(verdicts, wrong), 0.25) for wrong in ("better", "worse"))
    assert set(verdicts) > {"undecided"}
