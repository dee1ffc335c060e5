"""The bounds on a rate and on a mean, on which every verdict rests."""

from itertools import product

import numpy as np
import pytest
from scipy.special import ndtr, rel_entr
from support.exact_errors import chances, miss_at_some_look, samples, worst_miss

from truegain.certification import witness_box
from truegain.certification.witness_box import (
    chernoff_upper,
    clopper_pearson_upper,
    ladder_weights,
    largest_bias,
    time_uniform_upper,
)
from truegain.core.bounded_mean import lower_bound, mean_interval, upper_bound
from truegain.core.interval import Interval
from truegain.core.slices import Slice


def test_clopper_pearson_spends_exactly_its_error():
    for n in (1, 2, 30):
        assert worst_miss(clopper_pearson_upper(np.arange(n + 1), n, 0.03)) == pytest.approx(0.03)
    assert clopper_pearson_upper(0, 0, 0.03) == 1


def test_on_huge_samples_the_rate_bound_is_beyond_chernoffs():
    n, hits = 1e12, np.array([0, 1, 3, 10, 30, 1e4, 2e11, 9e11])
    upper = clopper_pearson_upper(hits, n, 1e-3)
    divergence = rel_entr(hits, n * upper) + (n - hits) * np.log1p((upper - hits / n) / (1 - upper))
    assert (upper > hits / n).all() and (divergence > 0.999 * np.log(1e3)).all()
    assert (divergence < 5 * np.log(1e3)).all()
    assert ndtr((0.2 - upper[-2]) / np.sqrt(0.16 / n)) < 1e-3


def test_chernoffs_bound_is_where_the_divergence_pays_for_the_error():
    for n in (0.6, 7.5, 4000):
        share = np.array([0, 0.1, 0.5])
        upper = chernoff_upper(n * share, n, 0.3)
        paid = n * (rel_entr(share, upper) + rel_entr(1 - share, 1 - upper)) / -np.log(0.3)
        assert ((paid >= 1 - 1e-9) & (paid < 1.05)).all()
    assert chernoff_upper([0, 5], [0, 5], 0.3).tolist() == [1, 1]


def test_the_time_uniform_bound_holds_at_every_look_and_a_fixed_sample_bound_does_not():
    assert 0 < miss_at_some_look(time_uniform_upper, 0.4, 0.1) <= 0.1
    assert miss_at_some_look(clopper_pearson_upper, 0.4, 0.1) > 0.1


def test_at_the_time_uniform_bound_a_martingale_has_paid_for_its_share_of_the_error():
    tilts = witness_box._COARSE_TILTS
    weights = ladder_weights(len(tilts))
    assert (weights > 0).all() and weights.sum() == pytest.approx(1)
    for hits, n in [(0, 5), (3, 20), (400, 1000)]:
        rate = time_uniform_upper(hits, n, 0.1)
        martingales = np.exp(-tilts * hits - n * np.log1p(rate * np.expm1(-tilts)))
        assert (weights * martingales).max() == pytest.approx(1 / 0.1)


def test_the_largest_bias_is_that_of_the_worst_background_on_a_grid():
    rng, grid = np.random.default_rng(0), np.array(list(product(range(6), repeat=4)))
    for _ in range(25):
        slopes, caps = rng.normal(0.4, size=4), rng.integers(6, size=4)
        backgrounds = grid[(grid <= caps).all(axis=1) & (grid.sum(axis=1) <= 5)] / 5
        assert largest_bias(slopes, caps / 5) == pytest.approx((backgrounds @ slopes).max())


def test_each_bound_on_a_mean_spends_exactly_its_level_when_all_draws_are_equal():
    # A law on the draw and the far end of the range gives this sample with chance share ** 8.
    options = {"alpha": 0.1, "value_range": (-2, 5)}
    both = mean_interval([1], counts=[8], **options)
    lows = np.array([lower_bound([1] * 8, **options), both.low])
    highs = np.array([upper_bound([1, 4], counts=[8, 0], **options), both.high])
    for share in ((lows + 2) / 3, (5 - highs) / 4):
        assert share**8 == pytest.approx([0.1, 0.05])
    for bound in (lower_bound, upper_bound, mean_interval):
        assert bound([0.5] * 3) == bound([0.5] * 3, alpha=0.05, value_range=(0, 1))


def test_at_the_bound_on_a_mean_the_best_stake_has_just_paid_for_the_level():
    stakes = np.linspace(0, 1 - 1e-9, 2001)[:, None]
    for values, counts in [([0, 0.3, 1], [4, 2, 9]), ([0, 0.5], [1, 1]), ([0.2, 0.9], [30, 10])]:
        low = lower_bound(values, counts=counts, alpha=0.1)
        growth = np.log1p(stakes * (np.divide(values, low) - 1)) @ counts
        assert growth.max() == pytest.approx(np.log(10), rel=1e-4)
    assert lower_bound([]) == lower_bound([0, 0]) == 0 < lower_bound([1]) == pytest.approx(0.05)
    assert upper_bound([]) == 1


def test_the_bound_on_a_mean_holds_over_every_sample():
    counts, law = samples(4, 3), [0.1, 0.2, 0.7]
    wrong = [lower_bound([0, 0.5, 1], counts=row, alpha=0.45) > 0.8 for row in counts]
    assert 0 < chances(counts, law) @ wrong <= 0.45


def test_a_slice_has_a_finding_only_when_its_interval_excludes_zero():
    ends = [(0.1, 0.2), (0, 0.2), (-0.2, 0.2), (-0.2, 0), (-0.2, -0.1)]
    verdicts = [Slice("part", 1, Interval(*pair)).verdict for pair in ends]
    assert verdicts == ["better", "undecided", "undecided", "undecided", "worse"]
