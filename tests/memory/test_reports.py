import numpy as np
import pytest
from scipy.stats import chisquare

from truegain.memory.reports import Reports, Sources

COPYING = Sources(accuracies=(0.85, 0.6, 0.7, 0.65, 0.7), copy_probability=0.9)


def pattern_codes(reports):
    digits = np.where(reports.roots == np.arange(5), reports.values, 2)[:, 0]
    return digits @ 3 ** np.arange(5)


@pytest.mark.parametrize("state", [0, 1])
def test_draws_follow_the_enumerated_law(state):
    patterns, likelihood = COPYING.snapshot_law()
    drawn = COPYING.draw(np.full(400_000, state), np.random.default_rng(state))
    counts = np.bincount(pattern_codes(drawn), minlength=3**5)[pattern_codes(patterns)]
    assert counts.sum() == len(drawn)
    assert chisquare(counts, len(drawn) * likelihood[:, state]).pvalue > 0.001


def test_marginal_accuracies_mix_own_and_copied_statements():
    patterns, likelihood = COPYING.snapshot_law()
    assert likelihood[:, 1] @ patterns.values[:, 0] == pytest.approx([0.85, 0.6, 0.61, 0.605, 0.61])


def test_a_copy_repeats_its_root():
    reports = COPYING.draw(np.zeros((500, 4), dtype=int), np.random.default_rng(0))
    assert (np.take_along_axis(reports.values, reports.roots, axis=2) == reports.values).all()
    assert (reports.roots[:, :, :2] == [0, 1]).all()


def test_a_delayed_report_from_the_first_snapshot_arrives_last():
    sources = Sources(accuracies=(1.0,) * 5, delayed=True)
    delivered = sources.draw([[1, 0, 0, 0]], np.random.default_rng(0)).in_arrival_order()
    assert delivered.tolist() == [[1] * 4 + [0] * 15 + [1]]


def test_each_root_counts_once_per_snapshot():
    sources = Sources(accuracies=(1.0,) * 3, copy_probability=1.0, delayed=True)
    first = sources.draw([[1, 0]], np.random.default_rng(0)).first_of_root()
    assert first.tolist() == [[True, True, True, True, False, False]]


@pytest.mark.parametrize(
    ("name", "build"),
    [
        ("accuracies", lambda: Sources(accuracies=(0.5, 1.5))),
        ("accuracies", lambda: Sources(accuracies=(0.5,) * 11).snapshot_law()),
        ("copy_probability", lambda: Sources(accuracies=(0.5, 0.5), copy_probability=-1)),
        ("states", lambda: COPYING.draw([0, 2], np.random.default_rng(0))),
        ("values", lambda: Reports(np.zeros((1, 2)), np.zeros((1, 2)), np.arange(2))),
        ("roots", lambda: Reports(np.zeros((1, 1, 2)), np.full((1, 1, 2), 2), np.arange(2))),
        ("arrival", lambda: Reports(np.zeros((1, 1, 2)), np.zeros((1, 1, 2)), np.array([0, 0]))),
    ],
)
def test_bad_input_names_the_argument(name, build):
    with pytest.raises(ValueError, match=name):
        build()
