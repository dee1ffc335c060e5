import datetime
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from truegain.comparison.matched import compare
from truegain.transport.laws import worst_gain

IDS = [f"item {number}" for number in range(300)]
OLD = [0.0] * 100 + [1.0] * 200
NEW = [0.0] * 40 + [1.0] * 260
rows = st.lists(st.tuples(st.integers(0, 12), st.floats(0, 1)), max_size=30).map(lambda r: [(0, 0.5), *r])


def prose(result):
    return " ".join(str(result).split())


def test_a_clear_gain_is_reported_with_its_assumptions():
    result = compare(IDS, OLD, IDS[::-1], NEW[::-1])
    assert (result.winner, result.n, result.gain) == ("b", 300, pytest.approx(0.2))
    assert result.evaluator_drift == result.task_shift == result.low / 2
    assert "B scores higher than A." in str(result) and "false approval is at most 2.5%" in prose(result)
    assert all(assumption in prose(result) for assumption in result.assumptions)


def test_equal_scores_are_undecided_and_survive_nothing():
    result = compare(IDS, OLD, IDS, OLD)
    assert (result.winner, result.evaluator_drift, result.task_shift) == (None, None, None)
    assert not result.survives()
    assert "nor that they are equal" in prose(result)


@pytest.mark.parametrize("column", [np.array, pd.Series, pl.Series, tuple])
def test_every_kind_of_column_gives_the_same_result(column):
    assert compare(column(IDS), column(OLD), column(IDS), column(NEW)) == compare(IDS, OLD, IDS, NEW)


@given(rows, rows, st.randoms())
def test_row_order_changes_nothing_and_swapping_mirrors(side_a, side_b, random):
    def run(first, second):
        return compare(*zip(*first, strict=True), *zip(*second, strict=True))

    result = run(side_a, side_b)
    assert result == run(random.sample(side_a, len(side_a)), random.sample(side_b, len(side_b)))
    mirrored = run(side_b, side_a)
    assert (mirrored.low, mirrored.worst_case_low) == pytest.approx((-result.high, -result.worst_case_high))
    assert result.n + len(result.only_in_a) == len(dict(side_a))


def test_unmatched_and_repeated_ids_are_all_reported():
    result = compare([1, 2, 2, 3, 10, 9], [1, 0, 1, 0, 0, 0], [1, 2, 3, 3, 4], [1, 1, 1, 0, 1])
    assert (result.only_in_a, result.only_in_b) == ((9, 10), (4,))
    assert (result.repeated_in_a, result.repeated_in_b) == ((2,), (3,))
    assert (result.n, result.gain) == (3, pytest.approx(1 / 3))
    assert "2 ids scored only for A" in str(result) and "1 id repeated in B" in str(result)


def test_repeating_every_row_adds_no_evidence():
    assert compare(IDS * 5, OLD * 5, IDS, NEW).low == compare(IDS, OLD, IDS, NEW).low


@pytest.mark.parametrize("method", ["betting", "exact"])
def test_one_lost_row_in_400_does_not_block_a_plain_win(method):
    old, new = np.random.default_rng(3).random((2, 400)) < [[0.6], [0.8]]
    assert compare(range(400), old, range(1, 400), new[1:], method=method)
    assert compare(range(1, 400), old[1:], range(400), new, method=method)


@pytest.mark.parametrize("method", ["betting", "exact"])
def test_items_that_one_side_never_ran_show_neither_a_gain_nor_a_loss(method):
    full, part = (range(100), [0] * 30 + [1] * 70), (range(30), [1] * 30)
    for result in (compare(*full, *part, method=method), compare(*part, *full, method=method)):
        assert (result.verdict, result.gate.status) == ("undecided", 1)
        assert result.p_value is None or result.p_value > 0.05


def test_retrying_only_the_failures_blocks():
    old, new, retry = np.random.default_rng(4).random((3, 1000)) < 0.5
    ids, failed = np.arange(1000), np.flatnonzero(~new)
    honest = compare(ids, old, ids, new)
    retried = compare(ids, old, np.append(ids, failed), np.append(new, retry[failed]))
    assert (honest.winner, retried.winner) == (None, "b")
    assert not retried and [blocker.code for blocker in retried.blockers] == ["retried"]


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.sampled_from(["a", "b", "ab"])), max_size=30))
def test_the_worst_case_interval_contains_the_one_with_nothing_lost(items):
    old, new, sides = map(np.array, zip((0.5, 0.5, "ab"), *items, strict=True))
    in_a, in_b = np.flatnonzero(sides != "b"), np.flatnonzero(sides != "a")
    complete = compare(range(len(old)), old, range(len(new)), new)
    lossy = compare(in_a, old[in_a], in_b, new[in_b])
    assert lossy.worst_case_low <= complete.low + 1e-9
    assert lossy.worst_case_high >= complete.high - 1e-9


def test_the_stated_shift_is_survived_in_the_units_of_the_scores():
    result = compare(IDS, np.multiply(OLD, 10), IDS, np.multiply(NEW, 10), score_range=(0, 10))
    drift, shift = result.evaluator_drift, result.task_shift
    assert drift == pytest.approx(10 * shift)
    # The least favourable law inside the interval loses its whole gain at exactly that shift.
    edge = [result.low / 10, 1 - result.low / 10, 0]
    assert worst_gain(edge, [0, 1, 1], [1, 1, 0], shift=shift) == pytest.approx(0, abs=1e-12)
    assert result.survives(drift=0.49 * drift, shift=0.49 * shift)
    assert not result.survives(drift=0.51 * drift, shift=0.51 * shift)


def test_the_dictionary_is_versioned_json():
    day = datetime.date(2020, 1, 2)
    content = json.loads(json.dumps(compare([1, day], [0, 1], np.array([1, 7]), [1, 1]).to_dict()))
    assert (content["version"], content["only_in_a"], content["only_in_b"]) == (2, ["2020-01-02"], [7])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ids_a": [1]}, "ids_a has 1 rows but scores_a has 2"),
        ({"ids_a": [1, None]}, "ids_a has 1 missing id.*index 1"),
        ({"ids_a": np.array([np.nan, np.nan])}, "ids_a has 2 missing"),
        ({"ids_a": pd.Series([1, None], dtype="Int64")}, "ids_a has 1 missing"),
        ({"ids_a": "ab"}, "ids_a must be one column"),
        ({"ids_a": [[1], [2]]}, "ids_a must hold hashable"),
        ({"ids_a": ["1", "2"]}, "share no id.*'1', '2'.*1, 2"),
        ({"scores_b": pl.Series([1, None])}, "scores_b has 1 missing"),
        ({"scores_b": [0, 7]}, r"scores_b.*outside the declared range \[0, 1\]"),
        ({"score_range": (1, 1)}, "score_range"),
        ({"alpha": 0}, "alpha"),
    ],
)
def test_bad_input_is_named(arguments, message):
    good = {"ids_a": [1, 2], "scores_a": [0, 1], "ids_b": [1, 2], "scores_b": [1, 1]}
    with pytest.raises(ValueError, match=message):
        compare(**good | arguments)
