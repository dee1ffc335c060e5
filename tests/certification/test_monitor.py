import numpy as np
import pytest
from scipy.stats import binom
from support.validity import holds_level

from truegain import Monitor
from truegain.certification.comparators import paired_agreement
from truegain.certification.monitor import MonitorRule
from truegain.certification.witness_box import chernoff_upper, clopper_pearson_upper, time_uniform_upper
from truegain.experiments.sharper.null_laws import flattering_world

BATCH = [0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]


def ever_accepted(law, verdict, batches, rng):
    counts = rng.multinomial(batches, law.joint.ravel()).cumsum(axis=0)
    return any(verdict(law.table(so_far)) for so_far in counts)


@pytest.mark.parametrize(("signal", "epsilon"), [(1.0, 0.0), (0.6, 0.02)])
def test_the_error_is_bounded_over_all_looks(signal, epsilon):
    law, rng = flattering_world(signal=signal, epsilon=epsilon).law, np.random.default_rng(0)
    batches = np.r_[np.full(12, 8), 100 * 2 ** np.arange(14)]
    wrong = sum(
        ever_accepted(law, lambda t: MonitorRule(t, 0.2).evidence(epsilon) > 0, batches, rng)
        for _ in range(60)
    )
    assert holds_level(wrong, 60, 0.2)
    peeking = sum(
        ever_accepted(law, lambda t: paired_agreement(t, alpha=0.2).verdict == "better", batches, rng)
        for _ in range(60)
    )
    assert not holds_level(peeking, 60, 0.2)


def test_exact_error_when_every_single_record_is_a_look():
    """Fair coin reports, with enough clean witnesses to remove the box: the walk is summed exactly."""
    law, alpha = flattering_world(signal=1.0).law, 0.2

    def monitor(wins, losses):
        return MonitorRule(law.table([10**9, 0, 0, 10**9, losses, wins]), alpha).evidence(0.0) > 0

    def repeated_sign_test(wins, losses):
        return binom.sf(wins - 1, wins + losses, 0.5) <= alpha

    def chance_of_ever_accepting(verdict):
        alive, least = np.ones(1), 0
        for n in range(1, 301):
            alive = np.convolve(alive, [0.5, 0.5])
            while least <= n and not verdict(least, n - least):
                least += 1
            alive[least:] = 0
            least = min(least, n)
        return 1 - alive.sum()

    assert 0.05 < chance_of_ever_accepting(monitor) <= alpha < chance_of_ever_accepting(repeated_sign_test)


def test_the_time_uniform_bound_holds_along_the_path_and_clopper_pearson_does_not():
    sizes = np.arange(1, 601)
    hits = (np.random.default_rng(0).random((150, 600)) < 0.3).cumsum(axis=1)
    assert holds_level((time_uniform_upper(hits, sizes, 0.1) < 0.3).any(axis=1).sum(), 150, 0.1)
    assert not holds_level((clopper_pearson_upper(hits, sizes, 0.1) < 0.3).any(axis=1).sum(), 150, 0.1)


def test_chernoffs_bound_is_never_below_the_exact_one():
    hits = np.arange(51)
    gap = chernoff_upper(hits, 50, 0.01) - clopper_pearson_upper(hits, 50, 0.01)
    assert (gap > -1e-12).all() and gap.max() < 0.06


def test_batching_makes_no_difference_and_the_first_acceptance_is_kept():
    whole, stepwise = Monitor([0, 1], epsilon=0), Monitor([0, 1], epsilon=0)
    assert not stepwise.certificate.accepted
    verdicts = [stepwise.update(*BATCH, counts=[69, 31, 21, 79]).accepted for _ in range(6)]
    assert stepwise.certificate == whole.update(*BATCH, counts=np.array([69, 31, 21, 79]) * 6)
    assert stepwise.first_accepted_at == 200 * (verdicts.index(True) + 1) > 200


def test_a_rejected_batch_loses_nothing():
    monitor = Monitor([0, 1])
    before = monitor.update(*BATCH)
    with pytest.raises(ValueError, match="outside classes"):
        monitor.update([0], [1], [2])
    with pytest.raises(ValueError, match="same labels in every batch"):
        monitor.update(*BATCH, witnesses={1: [True] * 4})
    assert monitor.update([], [], []) == before
