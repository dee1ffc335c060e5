"""Two systems on a fixed set: how an audit ends, and what its state may depend on."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.fixed_sets import answer, compared, right_or_wrong, set_of

from truegain.auditing.set_comparison import SetComparison

GRADES = st.sampled_from([0, 0, 1, 1, 0.1, 0.2, 0.3, np.nan])
SCORES = st.sampled_from([0, 1, -7.5, 0.4, 1e9, np.nan])


@st.composite
def cases(draw):
    shape = 2, draw(st.integers(1, 25))
    human, judged, known = (
        draw(arrays(float, shape, elements=each, fill=st.nothing()))
        for each in (GRADES, SCORES, st.sampled_from([0, 0, 0, 1]))
    )
    identical = draw(arrays(bool, shape[1]))
    human[1, identical] = human[0, identical]
    same = [np.zeros(shape[1], int), np.where(identical, 0, 1)]
    options = {"margin": draw(st.sampled_from([0, 0.1])), "tolerance": draw(st.sampled_from([0, 0.2]))}
    return set_of(human, judged, known > 0, same, draw(st.integers(0, 99))), human, identical, options


def exact_gain(human, identical):
    low, high = np.nan_to_num(human, nan=0), np.nan_to_num(human, nan=1)
    return tuple(
        float(np.round((ends * ~identical).mean(), 12)) for ends in (low[1] - high[0], high[1] - low[0])
    )


@given(cases())
def test_grading_everything_gives_the_exact_gain_and_its_verdict(case):
    fixed_set, human, identical, options = case
    comparison = compared(fixed_set, human, to_the_end=True, alpha=0.4, **options)
    low, high = exact_gain(human, identical)
    assert comparison.finished
    assert comparison.certain == pytest.approx((low, high), abs=1e-8)
    assert comparison.bounds == pytest.approx((low, high), abs=1e-8)
    line = -options["margin"]
    assert comparison.verdict == ("better" if low > line else "worse" if high < line else "undecided")


@given(cases(), st.integers(2, 9), st.randoms())
def test_batches_and_the_order_of_answers_change_no_verdict(case, size, random):
    fixed_set, human, _, options = case
    single = compared(fixed_set, human, alpha=0.01, **options)
    batched, asked = SetComparison(fixed_set, 1, alpha=0.01, **options), []
    while rows := batched.next_rows(size):
        for row in random.sample(rows, random.randint(1, len(rows))):
            asked += [(system, row) for system in batched.ungraded(row)]
            answer(batched, human, row)
    assert batched.verdict == single.verdict
    assert len(asked) == len(set(asked))
    assert not any(fixed_set.known[each] for each in asked)
    low, high = batched.bounds
    assert batched.certain[0] <= low <= high <= batched.certain[1]
    assert (low > 1e-9 - options["margin"]) == (batched.verdict == "better")


@pytest.mark.parametrize("times", [1, 7, 1_000])
def test_rounding_does_not_break_a_tie(times):
    human = np.tile([[0.3, 0.0, 0.7], [0.1, 0.2, 0.7]], times)
    for grades in (human, human[::-1]):
        comparison = compared(set_of(grades, grades, known=True), grades)
        assert (comparison.verdict, comparison.bounds) == ("undecided", (0, 0))
    bar = np.tile([[0.9] * 10, [1] * 9 + [0]], times)
    assert compared(set_of(bar, bar, known=True), bar).verdict == "undecided"
    assert compared(set_of(bar, bar, known=True), bar, margin=1e-6).verdict == "better"


def test_the_smallest_win_is_found_in_the_end():
    human, judged = right_or_wrong([0.6, 0.605], 200)
    assert compared(set_of(human, judged), human).verdict == "better"


def test_a_tolerance_ends_a_tie_early():
    human, judged = right_or_wrong([0.6, 0.6], 3_000)
    comparison = compared(set_of(human, judged), human, tolerance=0.1)
    assert (comparison.reason, comparison.verdict) == ("within tolerance", "undecided")
    assert -0.1 <= comparison.bounds[0] < comparison.bounds[1] <= 0.1
    assert len(comparison.answers()[0]) < 400


def test_going_on_keeps_the_verdict_and_narrows_the_interval():
    human, judged = right_or_wrong([0.5, 0.7], 400)
    comparison = compared(set_of(human, judged), human)
    widths = [np.ptp(comparison.bounds)]
    comparison.go_on()
    while rows := comparison.next_rows(100):
        assert comparison.verdict == "better"
        for row in rows:
            answer(comparison, human, row)
        widths.append(np.ptp(comparison.bounds))
    assert widths == sorted(set(widths), reverse=True)
    assert widths[-1] == 0


def test_a_verdict_that_later_grades_prove_false_is_withdrawn():
    fixed_set = set_of(np.zeros((2, 30)), np.zeros((2, 30)))
    human = np.zeros((2, 30))
    human[1, fixed_set.order[:8]] = human[0, fixed_set.order[8:]] = 1
    comparison = compared(fixed_set, human)
    assert comparison.verdict == "better"
    for row in range(30):
        answer(comparison, human, row)
    assert (comparison.verdict, comparison.bounds) == ("worse", (-14 / 30, -14 / 30))


def test_missing_answers_that_could_decide_it_either_way_cost_no_labels():
    human = np.array([[np.nan] * 6 + [0] * 4, [np.nan] * 6 + [1] * 4])
    comparison = SetComparison(set_of(human, human, np.isnan(human)), 1, alpha=0.05)
    assert (comparison.reason, comparison.next_rows(5)) == ("out of reach", [])


def test_a_random_sample_decides_without_new_labels():
    human, judged = right_or_wrong([0.5, 0.8], 1_000)
    sample = np.random.default_rng(1).permutation(1_000) < 150
    comparison = SetComparison(set_of(human, judged, sample, sample=sample), 1, alpha=0.05)
    assert (comparison.verdict, comparison.finished) == ("better", True)
    assert 0.15 < comparison.bounds[0] < 0.3 < comparison.bounds[1] < 0.45


def test_a_changed_grade_is_refused_and_changes_nothing():
    comparison = SetComparison(set_of(np.zeros((2, 4)), np.zeros((2, 4))), 1, alpha=0.05)
    comparison.record(0, {0: (1, 1)})
    with pytest.raises(ValueError, match="different grade"):
        comparison.record(0, {1: (1, 1), 0: (0, 0)})
    assert (comparison.ungraded(0), comparison.certain) == ((1,), (-1, 0.75))


def test_an_unknown_strategy_is_refused():
    with pytest.raises(ValueError, match="set-1"):
        set_of([[0], [0]], [[0], [0]], strategy="set-99")


def test_the_released_strategy_gives_the_same_bits_for_ever():
    items = np.arange(200)
    human = np.array([items * 7 % 10 < 5, items * 3 % 11 < 8]) * 0.9
    fixed_set = set_of(human, human + items * np.array([[5], [9]]) % 13 / 12, items % 9 == [[0], [1]], seed=3)
    comparison = compared(fixed_set, human)
    assert fixed_set.order[:6].tolist() == [34, 168, 187, 28, 128, 13]
    assert [end.hex() for end in comparison.bounds] == ["0x1.bcdc6f571e133p-9", "0x1.6ce3c9dc9597dp-1"]
