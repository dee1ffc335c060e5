import json
from fractions import Fraction
from math import comb

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, multinomial
from support.validity import holds_level

from truegain.gold.sampling import sample_disagreements
from truegain.gold.sign_test import certify_with_gold


def from_counts(wins, losses, neither=0, unlabelled=0, agreements=0, **options):
    return certify_with_gold(
        [0, 0, 0, 0, 0],
        [1, 1, 1, 1, 0],
        [1, 0, 2, None, None],
        counts=[wins, losses, neither, unlabelled, agreements],
        classes=[0, 1, 2],
        **options,
    )


@settings(max_examples=60, deadline=None)
@given(st.integers(0, 60), st.integers(0, 60), st.integers(0, 9), st.integers(0, 500))
def test_verdict_is_the_exact_sign_test_and_the_interval_agrees(wins, losses, neither, agreements):
    result = from_counts(wins, losses, neither, 7, agreements)
    tail = Fraction(sum(comb(wins + losses, j) for j in range(wins, wins + losses + 1)), 2 ** (wins + losses))
    assert result.p_value == pytest.approx(float(tail), rel=1e-9)
    assert result.accepted == (tail <= Fraction(1, 20)) == (result.bound > 0)
    if result.labelled:
        assert result.interval.low <= result.estimate <= result.interval.high


def test_p_value_matches_scipy_and_a_tie_with_the_level_accepts():
    assert from_counts(61, 39).p_value == pytest.approx(binomtest(61, 100, alternative="greater").pvalue)
    assert from_counts(5, 0, alpha=1 / 32).accepted


@pytest.mark.parametrize("law", [(0.2, 0.2, 0.1, 0.5), (0.5, 0.1, 0.1, 0.3), (0.05, 0.6, 0.3, 0.05)])
def test_level_and_coverage_by_enumeration(law):
    n, gain, missed, accepted = 10, law[0] - law[1], 0.0, 0.0
    for cell in np.ndindex(n + 1, n + 1, n + 1):
        if sum(cell) <= n:
            result = from_counts(*cell, 0, n - sum(cell), alpha=0.2)
            chance = multinomial.pmf([*cell, n - sum(cell)], n, law)
            missed += chance * (not result.interval.low <= gain <= result.interval.high)
            accepted += chance * result.accepted
    assert missed <= 0.4
    assert gain > 0 or accepted <= 0.2


def test_clusters_keep_the_level_that_the_row_test_loses():
    rng, trials, by_cluster, by_row = np.random.default_rng(1), 150, 0, 0
    clusters = np.repeat(np.arange(20), 10)
    incumbent, candidate = np.zeros(200, int), np.ones(200, int)
    for _ in range(trials):
        gold = rng.integers(2, size=20)[clusters]
        by_cluster += certify_with_gold(incumbent, candidate, gold, clusters=clusters).accepted
        by_row += certify_with_gold(incumbent, candidate, gold).accepted
    assert holds_level(by_cluster, trials, 0.05)
    assert not holds_level(by_row, trials, 0.05)


def test_clusters_are_weighted_by_their_share_of_disagreements():
    # Most clusters hold one win in ten rows and a few hold ten losses, so the gain is negative.
    losing = np.repeat(np.arange(400) % 8 == 0, 10)
    clusters = np.repeat(np.arange(400), 10)
    candidate = (losing | (np.arange(4000) % 10 == 0)).astype(int)
    incumbent, gold = np.zeros(4000, int), np.full(4000, np.nan)
    rows = sample_disagreements(incumbent, candidate, 400, clusters=clusters, rng=0)
    gold[rows] = ~losing[rows]
    result = certify_with_gold(incumbent, candidate, gold, clusters=clusters)
    assert (result.wins, result.losses, result.n_clusters, result.accepted) == (350, 50, 400, False)
    assert result.estimate == pytest.approx(7 / 8 * 0.1 - 1 / 8)
    assert result.interval.low < result.estimate < result.interval.high


def test_a_clear_gain_is_certified_over_clusters():
    gold = (np.arange(100) % 5 > 0).astype(int)
    assert certify_with_gold([0] * 100, [1] * 100, gold, clusters=np.arange(100) // 2).accepted


@pytest.mark.parametrize(
    "column", [list, np.array, pd.Series, pl.Series, lambda v: pd.Series(v).convert_dtypes()]
)
@pytest.mark.parametrize("labels", [(0, 1), ("old", "new"), (False, True)])
def test_every_kind_of_column_gives_the_same_result(column, labels):
    old, new = labels
    columns = [old] * 12, [new] * 10 + [old] * 2, [new] * 8 + [old, None, old, None]
    result = certify_with_gold(*map(column, columns), allow="misplaced-gold")
    assert (result.wins, result.losses, result.labelled_agreements, result.disagreements) == (8, 1, 1, 10)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["accepted"] is True
    assert "The gold labels are right" in str(result)


@pytest.mark.parametrize("clusters", [None, []])
def test_no_records_is_not_certified(clusters):
    result = certify_with_gold([], [], [], report=[], clusters=clusters)
    assert (result.accepted, result.estimate, result.channel.contradicted) == (False, None, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gold": [1]}, "same length"),
        ({"gold": None}, "gold must be a column"),
        ({"gold": ["1", "0"]}, "gold shares no label"),
        ({"gold": [1, 7], "classes": [0, 1]}, "gold has labels outside"),
        ({"alpha": 0.5}, "alpha must be below"),
        ({"report": [1, None]}, "report has 1 missing"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        certify_with_gold(**{"incumbent": [0, 1], "candidate": [1, 0], "gold": [1, 0], **options})


def test_the_draw_is_seeded_uniform_and_on_disagreements():
    incumbent, candidate = [0] * 20, [0, 1] * 10
    draws = np.array([sample_disagreements(incumbent, candidate, 3, rng=seed) for seed in range(500)])
    assert (draws % 2 == 1).all()
    assert all(len(set(rows)) == 3 for rows in draws)
    assert np.abs(np.bincount(draws.ravel())[1::2] - 150).max() < 40
    assert (sample_disagreements(incumbent, candidate, 3, rng=7) == draws[7]).all()
    assert len(sample_disagreements(incumbent, candidate, 50)) == 10
    assert len(sample_disagreements(incumbent, incumbent, 5, clusters=candidate)) == 0


def test_a_large_cluster_has_no_more_chance_than_a_small_one():
    clusters = np.array([0] * 30 + [1, 2, 3])
    draws = [
        clusters[sample_disagreements([0] * 33, [1] * 33, 2, clusters=clusters, rng=s)] for s in range(400)
    ]
    assert all(first != second for first, second in draws)
    assert np.abs(np.bincount(np.ravel(draws)) - 200).max() < 40
    rows = sample_disagreements([0] * 33, [1] * 33, 13, clusters=clusters, rng=0)
    assert np.bincount(clusters[rows]).tolist() == [3, 1, 1, 1]


def test_stopping_early_favours_no_cluster():
    # Large clusters win and single rows lose, so the gain is zero and most drawn rows are wins.
    rng, trials, in_order, shuffled = np.random.default_rng(2), 60, 0, 0
    for _ in range(trials):
        large = rng.random(60) < 0.5
        clusters = np.repeat(np.arange(60), np.where(large, 8, 1))
        policies = np.zeros(len(clusters), int), np.ones(len(clusters), int)
        rows = sample_disagreements(*policies, 480, clusters=clusters, rng=rng)

        def certifies(labelled, policies=policies, clusters=clusters, large=large):
            gold = np.where(np.isin(np.arange(len(clusters)), labelled), large[clusters], np.nan)
            return certify_with_gold(*policies, gold, clusters=clusters).accepted

        in_order += certifies(rows[:40])
        shuffled += certifies(rng.permutation(rows)[:40])
    assert holds_level(in_order, trials, 0.05)
    assert not holds_level(shuffled, trials, 0.05)
