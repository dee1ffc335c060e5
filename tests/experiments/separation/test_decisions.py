from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.validity import holds_level

from truegain.certification.certify import accepts
from truegain.experiments.separation.decisions import (
    accuracy,
    agreement,
    anchor_policy,
    audit_law,
    bayes_policy,
    excess_risk,
    parity_policy,
)
from truegain.identification.interval import identified_interval
from truegain.separation.worlds import SCALES, decision_hard_pair, family_world, orientation_pair

ELL = F(1, 8)


@pytest.mark.parametrize("ell", [ELL, F(1, 100)])
@pytest.mark.parametrize("orientation", [-1, 1])
@pytest.mark.parametrize("scale", SCALES)
def test_gains(ell, orientation, scale):
    world = family_world(ell, orientation=orientation, scale=scale)
    candidate, incumbent = parity_policy(orientation), anchor_policy()
    assert (bayes_policy(world) == candidate).all()
    assert accuracy(world, candidate) - accuracy(world, incumbent) == scale / 16
    assert accuracy(world, 1 - candidate) - accuracy(world, incumbent) == -5 * scale / 16
    assert agreement(world, candidate) - agreement(world, incumbent) == ell / 64
    law = audit_law(world)
    assert law.margin() == pytest.approx(float(ell / 64), abs=1e-14)
    assert law.mass_change == pytest.approx([0, 0], abs=1e-14)


@pytest.mark.parametrize(("scale", "high"), [(1, 179 / 1920), (1.5, 4833 / 48640)])
def test_reference_sharp_intervals(scale, high):
    law = audit_law(family_world(ELL, scale=scale))
    interval = identified_interval(law.history_mass, law.report_law, law.incumbent, law.candidate)
    assert (interval.low, interval.high) == pytest.approx((1 / 512, high), rel=1e-10)


def test_the_checkor_sees_the_same_law_in_all_four_worlds():
    def seen(world):
        cells = 2 * anchor_policy() + bayes_policy(world)
        return tuple(tuple(world.record_law[cells == cell].sum(axis=0)) for cell in range(4))

    assert len({seen(family_world(ELL, orientation=s, scale=c)) for s in (-1, 1) for c in SCALES}) == 1


@settings(max_examples=20, deadline=None)
@given(st.lists(st.integers(0, 1), min_size=64, max_size=64))
def test_no_policy_is_good_under_both_orientations(policy):
    assert max(excess_risk(world, policy) for world in orientation_pair(ELL)) >= F(3, 128)
    assert max(excess_risk(world, policy) for world in decision_hard_pair(ELL)) >= F(1, 20)


def test_the_decision_hard_worlds_have_bayes_accuracy_three_quarters():
    for orientation, world in zip((1, -1), decision_hard_pair(ELL), strict=True):
        assert (bayes_policy(world) == parity_policy(orientation)).all()
        assert accuracy(world, bayes_policy(world)) == F(3, 4)


def test_the_certificate_holds_its_level_on_a_wrongly_learned_candidate():
    law, rng = audit_law(family_world(ELL), parity_policy(-1)), np.random.default_rng(0)
    tables = [law.sample(1000, rng) for _ in range(300)]
    assert holds_level(sum(accepts(table, method="hoeffding") for table in tables), 300, 0.05)
    assert not holds_level(sum(table.proxy_gain > 0 for table in tables), 300, 0.05)


def test_a_policy_of_signs_is_refused():
    with pytest.raises(ValueError, match="policy must hold whole class indices"):
        accuracy(family_world(ELL), 2 * anchor_policy() - 1)
