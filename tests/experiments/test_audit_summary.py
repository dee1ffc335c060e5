"""The comparison of methods on real pairs."""

import numpy as np
import pytest

from truegain.auditing.simulation import simulate_audits
from truegain.experiments.audit_trials import baselines, protocol, samples, summary
from truegain.experiments.audit_trials.laws import right_or_wrong
from truegain.experiments.audit_trials.sizes import find_sizes, load_sizes
from truegain.experiments.field_tables import JUDGED


@pytest.mark.parametrize(("drift", "rate"), [(0.0, 0.05), (baselines.CRITICAL + baselines.FUTILE, 0.8)])
def test_the_five_looks_have_their_level_and_power_on_normal_scores(drift, rate):
    steps = np.random.default_rng(0).normal(drift / 5, np.sqrt(1 / 5), (5, 200_000))
    certified, labels = baselines.decide(steps.cumsum(axis=0) / np.sqrt(baselines.LOOKS[:, None]), 100)
    assert certified.mean() == pytest.approx(rate, abs=0.003)
    assert set(labels) == {20, 40, 60, 80, 100}


def test_populations_simulated_together_keep_their_own_budgets_and_results():
    laws = [right_or_wrong(gain, 0.4, 0.1, 0.1) for gain in (0.35, 0.0, -0.35)]
    audits = simulate_audits(laws, items=200, budget=[80, 10, 80], runs=50)
    assert audits.better.mean(axis=1) == pytest.approx([1, 0, 0], abs=0.1)
    assert audits.labels[1].max() <= 10 < audits.labels[2].max()


def test_the_sizes_found_give_the_power_wanted_above_the_limit():
    law = right_or_wrong(0.25, 0.4, 0.1, 0.1)
    sizes = find_sizes(law, np.random.default_rng(0), items=200)
    audits = simulate_audits(law, items=200, budget=sizes["audit"], runs=500)
    assert audits.better.mean() == pytest.approx(0.8, abs=0.08)
    assert protocol.limit_of(law) < audits.labels.mean() and sizes["audit"] < sizes["no judge"]


@pytest.mark.parametrize("name", JUDGED)
def test_every_pair_has_a_stored_size(name):
    assert {len(sizes) for sizes in load_sizes(name).values()} == {len(protocol.chosen_pairs(name))}


def test_each_method_has_about_its_power_at_the_stored_size():
    table = summary.summarise(summary.with_budget(["arena"], runs=60))
    assert table["power"].to_numpy() == pytest.approx([0.8] * 5, abs=0.08)


def test_without_a_budget_no_method_uses_more_labels_than_the_set_has():
    pairs = summary.without_budget(["hanna"], runs=20, variants=True)
    assert pairs["method"].nunique() == 5 and (pairs["labels"] <= pairs["items"]).all()
    assert pairs["error"].mean() < 0.15 < pairs["power"].mean()


def test_the_exact_interval_is_wider_than_the_normal_one():
    widths = samples.compare_intervals("nq301", runs=2).groupby("method")["width"].mean()
    assert 1 < widths["Audit"] / widths["PPI++"] < 1.5
