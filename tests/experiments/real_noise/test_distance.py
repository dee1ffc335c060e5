import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.validity import holds_level

from truegain.certification.certify import accepts
from truegain.certification.law import RecordLaw
from truegain.experiments.real_noise.distance import measured_distance, nearest_channel, obedient_reports

generators = st.integers(0, 10**6).map(np.random.default_rng)


def test_a_channel_of_the_assumed_form_is_recovered():
    channel = nearest_channel(np.arange(3), 0.6 * np.eye(3) + [0.3, 0.1, 0])
    assert (channel.distance, channel.signal, *channel.background_mass) == pytest.approx(
        (0, 0.6, 0.3, 0.1, 0)
    )


@given(generators)
def test_two_classes_have_a_closed_form(rng):
    when_zero, when_one = rng.random((2, 3))
    ones = np.concatenate([when_zero, when_one])
    # Each truth's rates need a common centre, and the centres must be in order.
    expected = max(np.ptp(when_zero), np.ptp(when_one), when_zero.max() - when_one.min()) / 2
    found = nearest_channel(np.repeat([0, 1], 3), np.column_stack([1 - ones, ones]))
    assert found.distance == pytest.approx(expected, abs=1e-7)


@given(generators)
def test_the_distance_is_attained_and_no_random_channel_is_nearer(rng):
    truths, laws = rng.integers(4, size=6), rng.dirichlet([1] * 4, size=6)

    def worst(signal, *mass):
        return np.abs(laws - signal * np.eye(4)[truths] - mass).sum(axis=1).max() / 2

    found = nearest_channel(truths, laws)
    assert worst(found.signal, *found.background_mass) == pytest.approx(found.distance, abs=1e-7)
    assert min(worst(*channel) for channel in rng.dirichlet([1] * 5, size=50)) >= found.distance - 1e-7


def test_copying_is_measured_and_the_obedient_control_is_near_zero():
    rng = np.random.default_rng(0)
    incumbent, candidate, truth = rng.integers(2, size=(3, 40_000))
    report = np.where(rng.random(len(truth)) < 0.3, candidate, truth)
    control = obedient_reports(report, truth, n_classes=2, rng=rng)

    def distance(reports, least_rows=20):
        return measured_distance(incumbent, candidate, reports, truth, n_classes=2, least_rows=least_rows)

    assert distance(report) == pytest.approx(0.15, abs=0.01)
    assert distance(control) < 0.01
    assert np.mean(control == truth) == pytest.approx(np.mean(report == truth), abs=0.01)
    assert np.isnan(distance(report, least_rows=10**6))


def test_at_zero_gain_only_uncovered_acceptances_are_common():
    # The truth is a fair coin whatever the policies say, and three reports in ten copy the candidate.
    incumbent, candidate = [0, 0, 1, 1], np.array([0, 1, 0, 1])
    given_truth = np.stack([0.7 * np.eye(2)[truth] + 0.3 * np.eye(2)[candidate] for truth in (0, 1)])
    distance = nearest_channel(np.repeat([0, 1], 4), given_truth.reshape(8, 2)).distance
    law, rng = RecordLaw([0.25] * 4, given_truth.mean(axis=0), incumbent, candidate), np.random.default_rng(0)
    samples = [law.sample(20_000, rng) for _ in range(200)]
    assert holds_level(sum(accepts(table, epsilon=distance) for table in samples), 200, 0.05)
    assert not holds_level(sum(accepts(table, epsilon=0.7 * distance) for table in samples), 200, 0.05)
