"""Grades that exist already, and answers that have none: "cannot tell" and items that were not run."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.audits import grade_what_is_wanted, label, make_pool

from truegain.auditing import Audit, AuditFamily

pytestmark = pytest.mark.filterwarnings("error")
SCOPES = ["population", "set"]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(seed=st.integers(0, 99), budget=st.sampled_from([None, 30]), shares=st.tuples(*[st.floats(0, 1)] * 2))
def test_however_grades_were_chosen_they_save_labels_and_change_nothing_else(seed, budget, shares):
    pool, rng = make_pool(0.2, items=700, seed=seed), np.random.default_rng(seed)
    had = [(pool.new >= pool.old) & (rng.random(700) < share) for share in shares]
    human = tuple(np.where(known, grades, np.nan) for known, grades in zip(had, pool[:2], strict=True))
    fresh, helped = (Audit(*pool.judged, budget=budget, human=each, rng=seed) for each in (None, human))
    needed, asked = (grade_what_is_wanted(audit, *pool[:2], batch=1) for audit in (fresh, helped))
    assert asked == [(item, side) for item, side in needed if not had[side == "candidate"][item]]
    first, second = fresh.result(), helped.result()
    assert (first.verdict, first.interval) == (second.verdict, second.interval)
    assert (second.labels, second.reused) == (helped.labels, first.labels - helped.labels)


@pytest.mark.parametrize("scope", SCOPES)
def test_a_graded_half_is_never_asked_and_cannot_be_changed(scope):
    pool = make_pool(0.3, items=300)
    audit = Audit(*pool.judged, human=(pool.old, None), scope=scope)
    (item,) = audit.next_items()
    with pytest.raises(ValueError, match="different answer"):
        audit.record(item, incumbent=1 - pool.old[item], candidate=1)
    assert {side for _, side in grade_what_is_wanted(audit, *pool[:2])} == {"candidate"}
    assert audit
    assert any("scope='set'" in note for note in audit.result().summary().notes) == (scope == "population")


def test_the_incumbents_grade_serves_every_candidate():
    pool = make_pool(0.3, items=300)
    family = AuditFamily(pool.judged[0], dict.fromkeys("ab", pool.judged[1]))
    (item,) = family.next_items()
    assert family.ungraded(item) == (0, 1, 2)
    family.record_grades(item, {0: "cannot tell", 2: 1})
    assert (family.ungraded(item), family.incumbent_grade(item)) == ((1,), "cannot tell")
    with pytest.raises(ValueError, match="outside the range"):
        family.record_grades(item, {1: 7})
    with pytest.raises(ValueError, match="numbered 0 to 2"):
        family.record_grades(item, {3: 1})


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize(
    ("old", "new", "margin", "verdict"),
    [
        ("cannot tell", "cannot tell", 0.3, "undecided"),
        (1, "cannot tell", 0.3, "undecided"),
        (0, "cannot tell", 0.3, "better"),
        (0, "cannot tell", 0.0, "undecided"),
        ("cannot tell", 0, 0.0, "undecided"),
        ("cannot tell", 1, 0.3, "better"),
    ],
)
def test_doubt_is_about_one_answer_and_counts_against_either_claim(scope, old, new, margin, verdict):
    audit = Audit(np.zeros(40), np.zeros(40), margin=margin, scope=scope, rng=0)
    grade_what_is_wanted(audit, [old] * 40, [new] * 40)
    result = audit.result()
    assert result.verdict == verdict and result.cannot_tell == result.labels > 0


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize(("lost", "accepted"), [(1, True), (280, False)])
def test_items_that_the_candidate_did_not_run_count_against_it(scope, lost, accepted):
    pool, missing = make_pool(0.3, items=400), np.arange(400) < lost
    audit = Audit(*pool.judged, missing=(None, missing), scope=scope)
    graded = grade_what_is_wanted(audit, *pool[:2])
    assert bool(audit) == accepted
    assert not any(missing[item] for item, side in graded if side == "candidate")


def test_identical_answers_share_a_grade_but_two_missing_ones_are_not_identical():
    same, nothing = np.ones(50, dtype=bool), np.zeros(50)
    assert Audit(nothing, nothing, identical=same, margin=0.3)
    assert not Audit(nothing, nothing, identical=same, missing=(same, same), margin=0.3)
    with pytest.raises(ValueError, match="different grades to identical answers"):
        Audit(nothing, nothing, identical=same, human=(nothing, nothing + 1))


def test_a_list_of_grades_may_hold_gaps_and_words():
    audit = Audit([0, 0, 0], [1, 1, 1], human=([0, None, "cannot tell"], [1.0, float("nan"), None]))
    assert [audit.wanted(item) for item in range(3)] == [(), ("incumbent", "candidate"), ("candidate",)]
    label(audit, make_pool(0.0, items=3)._replace(old=[0, 0, None], new=[1, 1, 1]))
    assert tuple(audit.result().graded_gain) == pytest.approx([2 / 3, 1])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"human": [0, 1, 1]}, "pair of columns"),
        ({"human": ([0, 1], None)}, "each of the 3 items"),
        ({"human": ([0, 1, 2], None)}, "outside the range"),
        ({"human": ([0, 1, "yes"], None)}, "a number or 'cannot tell'"),
        ({"missing": (None, [0, 1, 2])}, "True or False"),
        ({"human_is_random": True}, "needs grades"),
        ({"human": ([0, 1, 1], [1, 1, 1]), "human_is_random": True, "budget": 2}, "decides at once"),
    ],
)
def test_bad_grades_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        Audit([0, 1, 0], [1, 1, 0], **options)


@pytest.mark.parametrize("scope", SCOPES)
def test_grades_and_preferences_are_never_mixed(scope):
    nothing, marks = np.zeros(9), np.where(np.arange(9) < 2, 3, np.nan)
    graded = Audit(nothing, nothing, human=(marks, marks - 1), score_range=(1, 5), scope=scope, rng=0)
    first, second = graded.next_items(2)
    with pytest.raises(ValueError, match="never both"):
        graded.record(first, preference="candidate")
    graded.record(second, preference="cannot tell")
    preferred = Audit(nothing, nothing, score_range=(1, 5), scope=scope, rng=0)
    first, second = preferred.next_items(2)
    preferred.record(first, preference="candidate")
    with pytest.raises(ValueError, match="never both"):
        preferred.record(second, incumbent=3, candidate=2)
    assert graded.labels == preferred.labels == 1
