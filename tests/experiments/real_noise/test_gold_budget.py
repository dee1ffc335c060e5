import numpy as np
import pytest
from ppi_py import ppi_mean_ci
from support.field_sets import made_up_set
from support.validity import holds_level

from truegain.experiments.real_noise.gold_budget import (
    count_kinds,
    gold_power,
    make_tie,
    ppi_lower_bounds,
    sign_accepts,
)
from truegain.gold.sign_test import certify_with_gold


@pytest.mark.parametrize("wins", range(5, 12))
def test_the_fast_verdict_is_the_gold_routes(wins):
    gold = np.array([1] * wins + [0] * 2 + [2])
    expected = certify_with_gold([0] * len(gold), [1] * len(gold), gold).accepted
    by_gold = (gold == 1) * 1.0 - (gold == 0)
    assert sign_accepts(count_kinds(by_gold, -by_gold), 0.05) == expected


@pytest.mark.parametrize("wins", [6, 7])
def test_a_tie_is_exact_and_changes_as_few_rows_as_it_can(wins):
    contrast = np.array([1.0] * wins + [-1, -1, 0])
    tied = make_tie(contrast, np.random.default_rng(0))
    assert (tied.sum(), np.sum(tied != contrast)) == (0, (wins - 1) // 2)


@pytest.mark.parametrize("seed", range(20))
def test_the_ppi_bound_is_that_of_its_authors_package(seed):
    rng = np.random.default_rng(seed)
    by_gold = rng.integers(-1, 2, 500) * 1.0
    by_report = np.where(rng.random(500) < rng.random(), by_gold, rng.integers(-1, 2, 500))
    n = rng.choice([5, 30, 200])
    # The package loses its one-sided option when it tunes, so this is the low end of a two-sided interval.
    expected, _ = ppi_mean_ci(by_gold[:n], by_report[:n], by_report[n:], alpha=0.1)
    labelled, unlabelled = (
        count_kinds(by_gold[rows], by_report[rows]) for rows in (slice(n), slice(n, None))
    )
    assert ppi_lower_bounds(labelled[None], unlabelled, 0.05) == pytest.approx(expected)


def test_a_constant_report_leaves_the_plain_normal_interval():
    by_gold, silent = np.array([1.0, 1, 1, -1]), np.zeros(4)
    found = ppi_lower_bounds(count_kinds(by_gold, silent)[None], count_kinds(silent, silent), 0.05)
    assert found == pytest.approx(0.5 - 1.644854 * by_gold.std() / 2, abs=1e-6)


def test_gold_on_disagreements_has_more_power_and_keeps_its_level():
    result = gold_power([made_up_set()], budgets=(20, 400, 10**6), repetitions=200)
    assert set(result["labels"]) == {20, 400}
    power = result.set_index(["route", "labels"])["power"]
    assert power["disagreements", 20] > power["uniform", 20] + 0.1
    assert power["ppi", 400] > 0.8 and power["ppi_disagreements", 20] > power["ppi", 20]
    for row in result[~result["route"].str.contains("ppi")].itertuples():
        assert holds_level(round(row.false_acceptance * row.trials), row.trials, 0.05)
