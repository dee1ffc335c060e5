"""A fixed set: exact sums over every order of a few items, and simulations beside invalid controls."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import chisquare
from support.fixed_sets import compared, raced, right_or_wrong, set_of
from support.validity import holds_level

from truegain import Audit, Ranking

NAN = np.nan
ALPHA = 0.2
RUNS = 200
# People's grades, the judge's scores, and the grades known beforehand. At worst, each is an exact tie.
TINY = {
    "a flattering judge": ([[0, 0, 1, 1, 1], [1, 1, 0, 0, 1]], [[0, 0, 1, 0, 1], [1, 1, 1, 0, 1]], False),
    "one disaster": ([[0.5, 0.5, 0.5, 0.5, 1], [0.75] * 4 + [0]], [[0, 0, 0, 0, 1], [1, 1, 1, 1, 1]], False),
    "known halves": (
        [[0, 0, 1, 1, 0], [1, 1, 0, 0, 0]],
        [[0, 0, 1, 1, 0], [1, 1, 1, 1, 0]],
        [[1, 0, 0, 1, 0], [1, 1, 0, 0, 0]],
    ),
    "cannot tell": (
        [[0, 0, NAN, 1, 0], [1, 1, 0, NAN, 0]],
        [[0, 0, 0, 0, 0], [1, 1, 0, 0, 1]],
        [[0, 0, 1, 0, 0], [0] * 5],
    ),
    "a bar": ([[0.6] * 5, [1, 1, 1, 0, 0]], [[NAN] * 5, [1, 1, 0, 1, 0]], [[1] * 5, [0] * 5]),
}


def every_order(fixed_set):
    """Give the set each order in turn, and yield its chance."""
    for order in permutations(range(fixed_set.size)):
        fixed_set.order = np.array(order)
        weights = fixed_set.weights[fixed_set.order]
        yield np.prod(weights / np.cumsum(weights[::-1])[::-1])


def test_each_order_is_drawn_with_the_chance_that_the_bets_assume():
    human, judged = np.zeros((2, 3)), [[0, 1, 1], [1, 1, 0.6]]
    seen = Counter(tuple(set_of(human, judged, seed=seed).order) for seed in range(3_000))
    counts = [seen[order] for order in permutations(range(3))]
    assert chisquare(counts, 3_000 * np.array(list(every_order(set_of(human, judged))))).pvalue > 0.01
    assert chisquare(counts).pvalue < 1e-6


@pytest.mark.parametrize("name", TINY)
def test_at_a_tie_the_mean_wealth_is_one_after_every_draw(name):
    human, judged, known = TINY[name]
    fixed_set = set_of(human, judged, np.array(known, bool))
    leads = np.nan_to_num(human[1], nan=0) - np.nan_to_num(human[0], nan=1)
    chances, wealths = [], []
    for chance in every_order(fixed_set):
        rows, bettor = fixed_set.duel(1, 0, ALPHA)
        for row in rows:
            bettor.play(leads[row])
        chances.append(chance)
        wealths.append(np.cumprod([bettor.factor(draw, 0) for draw in range(len(rows))]))
    assert np.min(wealths) > 0
    assert np.array(chances) @ wealths == pytest.approx(1, abs=1e-7)
    assert np.mean(wealths, axis=0) != pytest.approx(1, abs=1e-3)  # the wrong chances are noticed


def test_the_exact_chance_of_passing_a_tie_is_within_the_level():
    errors = Counter()
    for name, (human, judged, known) in TINY.items():
        fixed_set = set_of(human, judged, np.array(known, bool))
        for chance in every_order(fixed_set):
            errors[name] += chance * (compared(fixed_set, human, alpha=0.45).verdict == "better")
    assert 0 < max(errors.values()) <= 0.45


def test_the_exact_chance_of_dropping_the_best_is_within_the_level():
    human = [[1, 1, 1, 0, 0], [1, 0, 0, 0.9, 1], [0, 1, 0, 1, 0.9], [0, 0, 1, 0.9, 0.9]]
    fixed_set = set_of(human, 1 - np.array(human))
    error = sum(
        chance * (0 not in raced(fixed_set, human, alpha=0.45).systems) for chance in every_order(fixed_set)
    )
    assert 0 < error <= 0.45


def misleading_tie(seed):
    """The judge sees every win and no loss."""
    human, _ = right_or_wrong([0.6, 0.6], 120, seed)
    return human, np.array([human[0], human.max(axis=0)])


def rare_disasters(seed):
    human = np.array([[0.5] * 117 + [1] * 3, [0.5 + 3 / 117] * 117 + [0] * 3])
    return human, np.array([np.zeros(120), np.ones(120)]) * (np.arange(120) < 100)


def peeking_t_test(human, seed):
    leads = np.random.default_rng(seed).permutation(human[1] - human[0])
    return any(leads[:n].mean() > 0.85 * leads[:n].std() / n**0.5 for n in range(10, len(leads), 10))


@pytest.mark.parametrize("tie", [misleading_tie, rare_disasters])
def test_a_tie_is_rarely_passed(tie):
    cases = [(*tie(seed), seed) for seed in range(RUNS)]
    verdicts = Counter(
        compared(set_of(human, judged, seed=seed), human, alpha=ALPHA).verdict
        for human, judged, seed in cases
    )
    assert holds_level(verdicts["better"], RUNS, ALPHA)
    assert holds_level(verdicts["worse"], RUNS, ALPHA)
    assert not holds_level(sum(peeking_t_test(human, seed) for human, _, seed in cases), RUNS, ALPHA)


def audited(human, judged, /, **options):
    audit = Audit(*judged, scope="set", alpha=ALPHA, **options)
    while len(items := audit.next_items(7)):
        for item in items:
            audit.record(item, incumbent=human[0, item], candidate=human[1, item])
    return audit.result().verdict


def test_earlier_grades_that_are_all_wins_bias_nothing_unless_they_are_called_random():
    errors = Counter()
    for seed in range(RUNS):
        human, judged = misleading_tie(seed)
        wins = human[1] > human[0]
        picked = wins & (wins.cumsum() <= 12)
        errors[False] += (
            audited(human, judged, human=tuple(np.where(picked, human, NAN)), rng=seed) == "better"
        )
        as_sample = set_of(human, judged, picked, seed=seed, random=True)
        errors[True] += compared(as_sample, human, alpha=ALPHA).verdict == "better"
    assert holds_level(errors[False], RUNS, ALPHA)
    assert not holds_level(errors[True], RUNS, ALPHA)


def test_a_random_sample_that_left_out_the_missing_answers_does_not_hide_them():
    human, judged = right_or_wrong([0.7, 0.9], 120)
    missing = np.array([[False] * 120, np.arange(120) < 40])
    human[missing], errors = NAN, Counter()
    for seed in range(40):
        sample = np.isin(
            np.arange(120), np.random.default_rng(seed).choice(range(40, 120), 50, replace=False)
        )
        for told in (missing, False):
            fixed_set = set_of(human, judged, sample, seed=seed, missing=told, random=True)
            errors[told is False] += compared(fixed_set, human, alpha=ALPHA).verdict == "better"
    assert errors[False] <= 8 < 20 < errors[True]


def test_a_candidate_that_mends_what_the_last_audit_drew_meets_new_draws():
    """It wins the items that were drawn first, and loses as many others. The judge sees no change."""
    judged, errors = np.zeros((2, 120)), Counter()
    for seed in range(RUNS):
        order = set_of(judged, judged, seed=seed).order
        human, known = np.zeros((2, 120)), np.zeros((2, 120), bool)
        human[1, order[:20]] = human[0, order[100:]] = known[0, order[:20]] = 1
        fixed_set = set_of(human, judged, known, seed=seed)
        errors["new"] += compared(fixed_set, human, alpha=ALPHA).verdict == "better"
        fixed_set.order = order
        errors["old"] += compared(fixed_set, human, alpha=ALPHA).verdict == "better"
    assert holds_level(errors["new"], RUNS, ALPHA)
    assert not holds_level(errors["old"], RUNS, ALPHA)


def test_the_interval_the_slices_and_the_tolerance_hold():
    errors, members = Counter(), np.arange(120) % 2 == 0
    for seed in range(RUNS):
        human, judged = right_or_wrong([0.5, 0.7], 120, seed)
        comparison = compared(set_of(human, judged, seed=seed), human, alpha=ALPHA, tolerance=0.199)
        (low, high), leads = comparison.bounds, human[1] - human[0]
        errors.update(low=low > 0.2, high=high < 0.2, close=comparison.reason == "within tolerance")
        errors.update(slice=comparison.bounds_within(members, ALPHA)[0] > leads[members].mean())
        errors.update(estimate=comparison.estimate()[0] > 0.2)
    assert all(holds_level(errors[claim], RUNS, ALPHA) for claim in ("low", "high", "close", "slice"))
    assert not holds_level(errors["estimate"], RUNS, ALPHA)


def test_the_best_survives_a_judge_that_hates_it_and_the_scores_hold_together():
    errors, accuracies = Counter(), [0.6] + [0.58] * 5
    for seed in range(RUNS):
        human, judged = right_or_wrong(accuracies, 50, seed)
        judged[0] = 0
        fixed_set = set_of(human, judged, seed=seed)
        race = raced(fixed_set, human, alpha=ALPHA)
        bounds = np.array([race.score(system)[0] for system in range(6)])
        errors.update(dropped=0 not in race.systems)
        errors.update(
            scores=bool(
                (
                    (bounds[:, 0] > np.add(accuracies, 1e-9)) | (bounds[:, 1] < np.subtract(accuracies, 1e-9))
                ).any()
            )
        )
        errors.update(any_pair=any(peeking_t_test(human[[0, rival]], seed) for rival in range(1, 6)))
    assert holds_level(errors["dropped"], RUNS, ALPHA)
    assert holds_level(errors["scores"], RUNS, ALPHA)
    assert not holds_level(errors["any_pair"], RUNS, ALPHA)


def test_models_just_outside_the_tolerance_are_rarely_accepted():
    errors = Counter()
    for seed in range(RUNS):
        human, judged = right_or_wrong([0.7, 0.6, 0.6, 0.6], 40, seed)
        judged[0] = 0
        for tolerance in (0.099, 0.4):
            ranking = Ranking(dict(enumerate(judged)), alpha=ALPHA, tolerance=tolerance, rng=seed)
            while len(items := ranking.next_items()):
                ranking.record(
                    items[0], {model: human[model, items[0]] for model in ranking.wanted(items[0])}
                )
            errors[tolerance] += ranking.result().best != (0,)
    assert holds_level(errors[0.099], RUNS, ALPHA)
    assert not holds_level(errors[0.4], RUNS, ALPHA)
