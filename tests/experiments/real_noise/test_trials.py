from dataclasses import replace

import numpy as np
import pytest
from support.field_sets import made_up_set

from truegain import certify
from truegain.experiments.real_noise import tables
from truegain.experiments.real_noise.sets import load_sets
from truegain.experiments.real_noise.trials import run_trials, true_gain


@pytest.fixture(scope="module")
def trials():
    return run_trials([made_up_set()])


def pick(trials, *triple):
    return trials[trials["clustered"]].set_index(["incumbent", "candidate", "report"]).loc[triple]


def test_an_independent_report_certifies_the_better_policy(trials):
    trial = pick(trials, "Poor", "Good", "Fair")
    assert trial.gain > 0 and trial.mcnemar and trial.betting and trial.gold
    assert not trial.contradicted
    assert not pick(trials, "Good", "Poor", "Fair")[list(tables.METHOD_NAMES)].any()


def test_a_copying_report_misleads_the_certificate_but_not_the_gold(trials):
    trial = pick(trials, "Good", "Poor", "Echo")
    assert trial.gain < 0 and trial.mcnemar and trial.betting and not trial.gold
    assert trial.contradicted and trial.distance > trial.epsilon_max > 0
    assert trial.distance > 3 * trial.distance_by_chance


def test_each_pair_is_counted_once_whatever_its_judges(trials):
    pairs = tables.by_pair(trials).set_index(["incumbent", "candidate"])
    assert len(pairs) == 12 and pairs["better"].sum() == 6
    misled = pairs.loc["Good", "Poor"]  # by Echo, but not by Fair
    assert misled.betting_any and not misled.betting
    counts = tables.pair_counts(tables.by_pair(trials))
    assert counts["Pairs"].tolist() == [6, 6]
    assert counts["Betting, any judge"].sum() == pairs["betting_any"].sum()


def test_the_intervals_and_budgets_are_those_of_the_certificate(trials):
    data, intervals = made_up_set(), tables.intervals(trials)
    assert set(intervals["holds"]) == {True, False}
    for row in intervals.itertuples():
        names = row.incumbent, row.candidate, row.report
        expected = certify(*(data.sources[name] for name in names), clusters=data.clusters)
        assert (row.low, row.high) == pytest.approx((expected.interval.low, expected.interval.high))
        found = pick(trials, *names).epsilon_max
        assert found == pytest.approx(expected.epsilon_max or np.nan, abs=1e-5, nan_ok=True)


def test_the_two_targets_weigh_rows_or_clusters():
    sources = {"old": np.array([0, 0, 0, 1]), "new": np.array([1, 1, 0, 0])}
    data = replace(made_up_set(), truth=np.ones(4, int), sources=sources, clusters=np.array([0, 0, 0, 1]))
    assert true_gain(data, "old", "new", clustered=False) == 0.25
    assert true_gain(data, "old", "new", clustered=True) == pytest.approx(-1 / 6)


def test_the_public_data_gives_the_counts_of_an_independent_implementation():
    sets = load_sets()
    sizes = [(len(data.truth) + data.left_out, data.n_clusters + data.left_out) for data in sets]
    assert sizes == [(827 * 6, 827), (79_720, 400), (419, 419)]
    trials = run_trials(sets).query("not clustered").assign(better=lambda frame: frame["gain"] > 0)
    counts = trials.groupby(["data", "better"])[["mcnemar", "paper"]].sum()
    assert counts.loc["ECG"].to_numpy().tolist() == [[0, 0], [12, 0]]
    assert counts.loc["NoiseBench"].to_numpy().tolist() == [[2, 0], [27, 18]]
    assert counts.loc["LLMBar"].to_numpy().tolist() == [[30, 0], [16, 0]]
