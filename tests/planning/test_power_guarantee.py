import math

import numpy as np
import pytest
from support.validity import holds_level

from truegain.certification.certify import certify_table
from truegain.certification.examples import alarm_law, graded_alarm_law
from truegain.certification.hoeffding import hoeffding_radius
from truegain.certification.law import RecordLaw
from truegain.planning.power import acceptance_rate
from truegain.planning.power_guarantee import (
    _margin_at_one_record,
    rarest_report_regions,
    selection_slack,
    sufficient_records,
    with_trained_witnesses,
)

THREE_CLASSES = RecordLaw(
    [0.05, 0.45, 0.5], 0.1 + 0.7 * np.eye(3), [0, 0, 0], [0, 1, 2], ~np.eye(3, dtype=bool)
)


def test_proposition_6_asks_for_the_reference_size():
    assert sufficient_records(alarm_law()) == 25_506


def test_the_required_margin_is_the_papers_formula():
    n, classes, mass, alpha, eta, epsilon = 9000, 3, 0.2, 0.01, 0.2, 0.04
    a = math.sqrt(2 * math.log(10 * (classes + 1) / eta) / n)
    b = math.sqrt(math.log(10 / eta) / (2 * n))
    c = (math.log(5 * classes / eta) ** 0.5 + math.log(2 * classes / alpha) ** 0.5) / math.sqrt(n * mass)
    radius = (4 + 2 * epsilon) * math.sqrt(math.log(2 / alpha) / (2 * n))
    found = _margin_at_one_record(classes, mass, alpha, eta, epsilon) / math.sqrt(n)
    assert found == pytest.approx(radius + (classes + 1) * a + 2 * epsilon * b + c)


@pytest.mark.parametrize(("law", "epsilon"), [(alarm_law(), 0), (alarm_law(), 0.06), (THREE_CLASSES, 0.02)])
def test_proposition_6_delivers_its_power_and_clearing_the_radius_alone_does_not(law, epsilon):
    def refusals(n):
        rate = acceptance_rate(law, n, method="hoeffding", rng=5, epsilon=epsilon, repetitions=200)
        return round(200 * (1 - rate))

    assert holds_level(refusals(sufficient_records(law, epsilon=epsilon)), 200, 0.1)
    radius_alone = math.ceil((hoeffding_radius(1, 0.05, epsilon) / law.margin(epsilon)) ** 2)
    assert not holds_level(refusals(radius_alone), 200, 0.1)


def test_nothing_is_promised_without_a_margin_or_without_records_in_the_regions():
    assert sufficient_records(alarm_law(), epsilon=0.1) is None
    assert selection_slack(100, classes=2, choices=5, region_mass=0.01) == math.inf
    with pytest.raises(ValueError, match="empty witness region for class 0"):
        sufficient_records(graded_alarm_law())


def test_selected_regions_are_within_the_slack_but_are_not_always_the_best():
    ones = np.linspace(0.2, 0.8, 20)
    law = RecordLaw([0.05] * 20, np.column_stack([1 - ones, ones]), [0] * 20, (ones > 0.5) * 1)
    rng = np.random.default_rng(6)
    excess = np.array(
        [(with_trained_witnesses(law, 4000, rng).witness_rates - 0.2).max() for _ in range(200)]
    )
    slack = selection_slack(4000, classes=2, choices=20, region_mass=0.05)
    assert slack == pytest.approx(2 * math.sqrt(math.log(1600) / 200))
    assert holds_level((excess > slack).sum(), 200, 0.1)
    assert not holds_level((excess > 1e-9).sum(), 200, 0.1)


def test_trained_witnesses_reach_the_sharp_numerator_that_default_ones_miss():
    law, rng = graded_alarm_law(), np.random.default_rng(7)
    trained = with_trained_witnesses(law, 10**10, rng)
    assert certify_table(trained.sample(10**10, rng), method="hoeffding").bound == pytest.approx(
        0.0275, abs=2e-4
    )
    assert not certify_table(law.sample(10**10, rng), epsilon=0, method="hoeffding").accepted


def test_an_unseen_history_is_not_chosen_and_ties_go_to_the_first():
    assert rarest_report_regions([[0, 0], [1, 3], [2, 6], [5, 5]]).argmax(axis=0).tolist() == [1, 3]
    with pytest.raises(ValueError, match="training_counts"):
        rarest_report_regions([[1, -1]])


def test_a_margin_that_is_zero_but_for_rounding_has_no_sufficient_size():
    assert sufficient_records(alarm_law(), epsilon=0.09) is None
