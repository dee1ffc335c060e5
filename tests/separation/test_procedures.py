from fractions import Fraction as F

import numpy as np
import pytest
from support.validity import holds_level

from truegain.experiments.separation.decisions import audit_law, bayes_policy, excess_risk
from truegain.experiments.separation.measurement import majority_excess_risks
from truegain.planning.power import acceptance_rate
from truegain.separation.guarantees import (
    enough_to_calibrate,
    enough_to_certify,
    enough_to_learn,
    majority_risk_bound,
)
from truegain.separation.procedures import (
    future_label_majority,
    moment_learner,
    oriented_source_estimator,
    source_estimator,
    success_probability,
)
from truegain.separation.worlds import SCALES, decision_hard_pair, family_world

ELL = F(1, 8)


@pytest.mark.parametrize("orientation", [-1, 1])
@pytest.mark.parametrize("scale", SCALES)
def test_each_rule_finds_its_target_in_each_world(orientation, scale):
    world = family_world(ELL, orientation=orientation, scale=scale)
    assert moment_learner().moment(world) == 3 * orientation * ELL / 32
    assert source_estimator(ELL).moment(world) == ELL**2 / (16 * scale**2)
    counts = world.sample(10**10, np.random.default_rng(0))
    assert moment_learner()(counts) == orientation
    assert source_estimator(ELL)(counts) == scale / 4
    assert oriented_source_estimator(ELL, orientation=orientation)(counts) == scale / 4
    assert (future_label_majority(counts) == bayes_policy(world)).all()


@pytest.mark.parametrize("failure", [0.01, 0.2])
@pytest.mark.parametrize("scale", SCALES)
def test_the_sufficient_sizes_suffice_and_a_twentieth_of_them_does_not(failure, scale):
    world = family_world(ELL, scale=scale)
    for rule, n in [
        (moment_learner(), enough_to_learn(ELL, failure=failure)),
        (source_estimator(ELL), enough_to_calibrate(ELL, failure=failure)),
    ]:
        assert success_probability(rule, world, n // 20) < 1 - failure <= success_probability(rule, world, n)
    n = enough_to_certify(ELL, failure=failure)
    for size, holds in [(n, True), (n // 20, False)]:
        rate = acceptance_rate(audit_law(world), size, method="hoeffding", rng=0, repetitions=250)
        assert holds_level(round(250 * (1 - rate)), 250, failure) == holds


def test_majority_meets_its_bound_and_its_risk_is_the_exact_one():
    world, n = decision_hard_pair(ELL)[1], 10**8
    assert majority_excess_risks(world, n, rng=0).max() <= majority_risk_bound(ELL, n, failure=0.1) < 0.1
    policy = future_label_majority(world.sample(5000, np.random.default_rng(1)))
    [simulated] = majority_excess_risks(world, 5000, rng=1, repetitions=1)
    assert simulated == pytest.approx(float(excess_risk(world, policy)))
    assert simulated > 0.1


def test_no_records_give_the_tie_rule():
    nothing = np.zeros((64, 2), int)
    assert moment_learner()(nothing) == 1
    assert not future_label_majority(nothing).any()


@pytest.mark.parametrize("counts", [np.ones(128, int), np.ones((64, 2)), -np.ones((64, 2), int)])
@pytest.mark.parametrize("procedure", [moment_learner(), future_label_majority])
def test_bad_counts_are_named(procedure, counts):
    with pytest.raises(ValueError, match="counts must"):
        procedure(counts)
