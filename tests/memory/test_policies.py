import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nous.dimension import Dimension
from nous.updater import BayesianUpdater

from truegain.memory import policies
from truegain.memory.reports import Sources

COPYING = Sources(accuracies=(0.85, 0.6, 0.7, 0.65, 0.7), copy_probability=0.9)
PATTERNS, LIKELIHOOD = COPYING.snapshot_law()


def accuracy(predictions):
    return LIKELIHOOD[np.arange(len(predictions)), predictions].sum() / 2


def one_dimension_per_history(reports, root_capped, start_unknown):
    for values, roots in zip(reports.values, reports.roots, strict=True):
        dimension, seen = Dimension("state", None if start_unknown else {"0": 0.5, "1": 0.5}), set()
        for position in reports.arrival:
            snapshot, source = divmod(position, reports.sources)
            if not (root_capped and (snapshot, roots[snapshot, source]) in seen):
                BayesianUpdater().update(dimension, str(values[snapshot, source]), "", "", 0.75)
            seen.add((snapshot, roots[snapshot, source]))
        yield [dimension.distribution.get(state, 0.0) for state in "01"]


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 2**32), st.integers(1, 4), st.booleans(), st.booleans(), st.booleans())
def test_sharing_updates_changes_no_bit(seed, snapshots, delayed, root_capped, start_unknown):
    rng = np.random.default_rng(seed)
    sources = Sources(accuracies=COPYING.accuracies, copy_probability=0.6, delayed=delayed)
    reports = sources.draw(rng.integers(2, size=(20, snapshots)), rng)
    belief = policies.nous_belief(reports, root_capped=root_capped, start_unknown=start_unknown)
    assert belief.tolist() == list(one_dimension_per_history(reports, root_capped, start_unknown))


def test_population_accuracies_match_the_reference():
    assert accuracy(policies.nous_policy(PATTERNS, root_capped=True)) == pytest.approx(0.746091, abs=1e-6)
    assert accuracy(policies.last_write_wins(PATTERNS)) == pytest.approx(0.61)
    assert accuracy(policies.single_source(PATTERNS, 0)) == pytest.approx(0.85)
    assert accuracy(policies.constant(PATTERNS, 0)) == pytest.approx(0.5)


def test_on_five_reports_nous_is_a_majority_of_roots_and_the_tie_rule_decides_the_rest():
    lead = ((2 * PATTERNS.values[:, 0] - 1) * (PATTERNS.roots[:, 0] == np.arange(5))).sum(axis=1)
    assert (policies.nous_policy(PATTERNS, root_capped=True) == (lead > 0)).all()
    assert (policies.nous_policy(PATTERNS, root_capped=True, on_tie=1) == (lead >= 0)).all()


def test_pruning_lets_a_recent_minority_win_a_longer_history():
    reports = Sources(accuracies=(1.0,) * 5).draw([[0, 0, 0, 1]], np.random.default_rng(0))
    assert policies.nous_policy(reports).tolist() == [1]


def test_no_histories_give_no_predictions():
    reports = COPYING.draw(np.zeros((0, 4), dtype=int), np.random.default_rng(0))
    assert policies.nous_policy(reports, root_capped=True).shape == (0,)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("label", lambda: policies.constant(PATTERNS, 2)),
        ("source", lambda: policies.single_source(PATTERNS, 5)),
        ("on_tie", lambda: policies.nous_policy(PATTERNS, on_tie=[0, 1])),
    ],
)
def test_bad_input_names_the_argument(name, call):
    with pytest.raises(ValueError, match=name):
        call()
