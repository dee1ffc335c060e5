import numpy as np
import pytest

from truegain.core.gate import checked_codes
from truegain.core.sampling_checks import differs_from_the_rest, in_long_streaks


@pytest.mark.parametrize(("share", "size"), [(0.01, 20), (0.5, 20), (0.3, 390)])
def test_a_random_sample_is_almost_never_doubted(share, size):
    rng = np.random.default_rng(0)
    values = np.arange(400) < 400 * share
    assert sum(differs_from_the_rest(values, rng.permutation(400) < size) for _ in range(2000)) <= 2


def test_a_sample_that_follows_any_column_is_doubted():
    liked = np.arange(400) < 160
    values = np.column_stack([np.full(400, 0.1), np.where(np.arange(400) % 7, liked, np.nan)])
    assert differs_from_the_rest(values, np.arange(400) < 14)
    assert not differs_from_the_rest(values[:, 0], np.arange(400) < 30)
    assert not differs_from_the_rest(values, np.ones(400))


def test_counts_stand_for_repeated_rows():
    values, sampled = np.array([1, 1, 0, 0]), np.array([True, False, True, False])
    for counts, expected in (([30, 130, 0, 240], True), ([12, 148, 18, 222], False)):
        assert differs_from_the_rest(values, sampled, counts) is expected
        assert differs_from_the_rest(values.repeat(counts), sampled.repeat(counts)) is expected


@pytest.mark.parametrize("stay", [0.1, 0.5, 0.9])
def test_marks_that_depend_on_the_last_one_almost_never_make_a_long_streak(stay):
    flips = np.random.default_rng(0).random((4000, 500)) > stay
    assert sum(in_long_streaks(marks).any() for marks in flips.cumsum(axis=1) % 2 == 1) <= 8


def test_every_burst_is_found_and_nothing_else():
    scattered, bursts = np.arange(600) % 4 == 2, np.isin(np.arange(600), [*range(0, 41), *range(300, 361)])
    assert (in_long_streaks(scattered | bursts) == bursts).all()
    assert not in_long_streaks(np.sort(scattered | bursts)).any()
    assert not in_long_streaks(np.zeros(5, bool)).any()


def test_allowing_everything_is_refused_with_the_codes():
    with pytest.raises(ValueError, match="not-random"):
        checked_codes(True)
