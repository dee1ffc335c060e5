"""Two systems on a fixed set: how an audit ends, and what its state may depend on."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.audits import grade_what_is_wanted
from support.fixed_sets import answer, asking, compared, right_or_wrong, set_of

from truegain import Audit, Ranking
from truegain.auditing.set_contest import SetContest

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
    assert comparison.bounds == pytest.approx((low, high), abs=1e-8)
    line = -options["margin"]
    assert comparison.verdict == ("better" if low > line else "worse" if high < line else "undecided")


@given(cases(), st.integers(2, 9), st.randoms())
def test_batches_and_the_order_of_answers_change_no_verdict(case, size, random):
    fixed_set, human, _, options = case
    single = compared(fixed_set, human, alpha=0.01, **options)
    batched, asked = SetContest(asking(fixed_set, 0.01, **options), 1), []
    while rows := batched.next_rows(size):
        for row in random.sample(rows, random.randint(1, len(rows))):
            asked += [(system, row) for system in answer(batched, human, row)]
    assert batched.verdict == single.verdict
    assert len(asked) == len(set(asked))
    assert not any(fixed_set.book.known[each] for each in asked)
    low, high = batched.bounds
    least, most, _ = batched.book.differences(1)
    assert least.mean() - 1e-8 <= low <= high <= most.mean() + 1e-8
    if batched.reason != "within tolerance":  # Grades past that stop narrow the bounds, and decide nothing.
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
    comparison = SetContest(set_of(human, human, np.isnan(human)), 1)
    assert (comparison.reason, comparison.next_rows(5)) == ("out of reach", [])


def test_a_random_sample_decides_without_new_labels():
    human, judged = right_or_wrong([0.5, 0.8], 1_000)
    sample = np.random.default_rng(1).permutation(1_000) < 150
    comparison = SetContest(set_of(human, judged, sample, random=True), 1)
    assert (comparison.verdict, comparison.finished) == ("better", True)
    assert 0.15 < comparison.bounds[0] < 0.3 < comparison.bounds[1] < 0.45


def test_a_changed_grade_is_refused_and_changes_nothing():
    audit = Audit(*np.zeros((2, 4)), scope="set")
    audit.record_grades(0, {0: 1})
    with pytest.raises(ValueError, match="different answer"):
        audit.record_grades(0, {1: 1, 0: 0})
    assert (audit.ungraded(0), tuple(audit.result().interval)) == ((1,), (-1, 0.75))


def test_an_unknown_strategy_is_refused():
    with pytest.raises(ValueError, match="set-1"):
        Audit([0], [0], scope="set", strategy="set-99")


def test_the_released_strategy_gives_the_same_bits_for_ever():
    items = np.arange(200)
    human = np.array([items * 7 % 10 < 5, items * 3 % 11 < 8]) * 0.9
    fixed_set = set_of(human, human + items * np.array([[5], [9]]) % 13 / 12, items % 9 == [[0], [1]], seed=3)
    comparison = compared(fixed_set, human)
    assert fixed_set.order[:6].tolist() == [34, 168, 187, 28, 128, 13]
    assert [end.hex() for end in comparison.bounds] == ["0x1.bcdc6f571e133p-9", "0x1.6ce3c9dc9597dp-1"]


def restarted(begin, human, starts):
    """The results of audits that each take the grades of those before."""
    known = np.full_like(human, np.nan)
    for _ in range(starts):
        audit = begin(known)
        for item in audit.next_items(40):
            known[:, item] = human[:, item]
            audit.record_grades(item, dict(enumerate(human[:, item])))
        yield audit.result()


@pytest.mark.parametrize("ranking", [False, True])
def test_starting_again_with_its_own_grades_is_no_second_chance(ranking):
    def begin(known):
        if ranking:
            return Ranking(dict(enumerate(judged)), human=dict(enumerate(known)), rng=0)
        return Audit(*judged, scope="set", human=tuple(known), rng=0)

    found = accepted = 0
    for seed in range(60):
        human, judged = right_or_wrong([0.6, 0.6], 600, seed)[0], np.zeros((2, 600))
        results = [each for each in restarted(begin, human, 8) if getattr(each, "best", (1,)) == (1,)]
        found += any(result.verdict == "better" for result in results)
        accepted += any(results)
    assert accepted <= 6 and found >= 2 * accepted + 2


def test_a_real_gain_passes_with_earlier_grades_and_labelling_on_clears_the_doubt():
    human, judged = right_or_wrong([0.5, 0.7], 600)
    for earlier, codes in ((np.arange(600) < 40, []), (human[1] < human[0], ["second-chance"])):
        earlier &= earlier.cumsum() <= 40
        audit = Audit(*judged, scope="set", human=tuple(np.where(earlier, human, np.nan)))
        grade_what_is_wanted(audit, *human)
        assert (audit.result().verdict, [each.code for each in audit.gate.blockers]) == ("better", codes)
    audit.go_on()
    for item in audit.next_items(400):
        audit.record_grades(item, dict(enumerate(human[:, item])))
    assert audit and not audit.finished
