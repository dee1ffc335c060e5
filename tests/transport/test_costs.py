import pytest
from hypothesis import given
from hypothesis import strategies as st

from truegain.transport.cells import Plan

cents = st.integers(0, 10_000)


@given(st.lists(cents, min_size=1, max_size=6), cents, cents)
def test_a_further_stage_fits_exactly_when_the_slack_covers_it(costs, slack, extra):
    plan = Plan({str(stage): cost / 100 for stage, cost in enumerate(costs)})
    budget = (sum(costs) + slack) / 100
    assert plan.slack(budget) == slack / 100
    assert plan.append("extra", extra / 100).fits(budget) == (extra <= slack)


def test_decimal_costs_meet_their_budget_exactly():
    assert Plan({"first": 0.1, "second": 0.2}).fits(0.3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda plan: plan.append("audit", 1), "already in the plan"),
        (lambda plan: plan.append("refund", -1), "stage 'refund' must be finite and nonnegative"),
        (lambda plan: plan.fits(float("nan")), "budget must be finite"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(Plan({"audit": 40}))
