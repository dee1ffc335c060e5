"""Planning, and the information limit."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import ndtr, rel_entr

from truegain.auditing import plan_audit
from truegain.auditing.limit import information_limit, lowest_mean
from truegain.auditing.simulation import simulate_audits, size_for_power
from truegain.experiments.audit_trials.laws import right_or_wrong

LAW = right_or_wrong(0.16, 0.3, 0.05, 0.05)
ROWS = LAW.draw(600, np.random.default_rng(0))
SCORES = LAW.incumbent[ROWS], LAW.candidate[ROWS]


def test_a_budget_planned_from_a_pilot_has_about_the_power_promised():
    pilot = {row: (max(-x, 0), max(x, 0)) for row, x in enumerate(LAW.difference[ROWS[:300]])}
    plan = plan_audit(*SCORES, gain=0.16, pilot=pilot, agreement=0.3)
    audits = simulate_audits(LAW, items=600, budget=plan.budget, runs=600)
    assert audits.better.mean() == pytest.approx(0.8, abs=0.1)
    assert audits.labels.mean() == pytest.approx(plan.labels, rel=0.2)
    assert "pilot's 300 items" in " ".join(str(plan).split())
    uncapped = simulate_audits(LAW, items=600, budget=None, runs=300)
    assert uncapped.better.mean() == pytest.approx(plan.power_without_budget, abs=0.03)
    assert uncapped.labels.mean() == pytest.approx(plan.labels_without_budget, rel=0.2)


def test_a_better_judge_or_a_margin_lowers_the_budget():
    options = [{"agreement": 0.5}, {"agreement": 0.9}, {"agreement": 0.9, "margin": 0.1}]
    budgets = [plan_audit(*SCORES, gain=0.2, **each).budget for each in options]
    assert budgets[0] > budgets[1] > budgets[2]


@pytest.mark.parametrize("steepness", [1, 3, 6])
@pytest.mark.parametrize("start", [10, 45, 150, 900])
def test_the_search_finds_the_size_however_fast_power_rises(steepness, start):
    def power(size):
        return ndtr(2.4865 * (size / 100) ** (steepness / 2) - 1.6449)

    size = size_for_power(power, start=start, most=1000, power=0.8, alpha=0.05)
    assert power(size) == pytest.approx(0.8, abs=0.07)


def test_too_few_items_are_said_to_be():
    plan = plan_audit(SCORES[0][:80], SCORES[1][:80], gain=0.03)
    assert not plan and plan.budget is None and plan.power < 0.3
    assert plan.summary().headline == "These items are too few"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gain": 0}, "nothing to certify"),
        ({"gain": 5}, "outside the range"),
        ({"gain": 0.2, "identical": np.arange(600) > 50}, "out of reach"),
        ({"gain": 0.1, "pilot": {600: (0, 1)}}, "position from 0 to 599"),
        ({"gain": 0.1, "pilot": {0: (0, 3)}}, "pilot grade"),
    ],
)
def test_a_bad_plan_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        plan_audit(*SCORES, **options)


@pytest.mark.parametrize("law", [[0.1, 0.6, 0.3], [0.0, 0.7, 0.3], [0.0, 0.02, 0.98]])
def test_the_lowest_mean_matches_a_direct_search(law):
    values, law = np.array([-1.0, 0.0, 1.0]), np.array(law)
    constraints = [
        {"type": "eq", "fun": lambda q: q.sum() - 1},
        {"type": "ineq", "fun": lambda q: 0.05 - rel_entr(law, q).sum()},
    ]
    search = minimize(
        values.dot, 0.97 * law + 0.01, bounds=[(1e-9, 1)] * 3, constraints=constraints, tol=1e-10
    )
    assert lowest_mean(values, law, 0.05) == pytest.approx(search.fun, abs=1e-5)


def test_the_limit_has_its_closed_forms():
    needed = 0.8 * np.log(0.8 / 0.05) + 0.2 * np.log(0.2 / 0.95)
    assert information_limit([-1, 0, 1], [0, 1, 2], [0.1, 0.75, 0.15]) == pytest.approx(needed / np.log(1.05))
    assert information_limit([-1, 1], [0, 0], [0.3, 0.7]) == pytest.approx(
        needed / rel_entr([0.3, 0.7], 0.5).sum()
    )
    assert information_limit([-1, 1], [0, 0]) == np.inf


@pytest.mark.parametrize("seed", range(4))
def test_a_plan_has_at_least_the_power_that_was_asked(seed):
    old, new = np.random.default_rng(0).random((2, 600)) < 0.7
    assert 0.8 <= plan_audit(old, new, gain=0.25, rng=seed).power < 0.88
