"""The library raises the blockers that the command raises for the same table."""

import numpy as np
import pytest

from truegain import Monitor, certify, certify_with_gold, certify_with_panel

OLD, NEW = [0, 0, 0, 0], [0, 0, 1, 1]
JUDGE, COUNTS = [0, 1, 0, 1], [345, 155, 105, 395]


def codes(result):
    assert result.accepted == (result.verdict == "better" and not result.gate.standing)
    return [blocker.code for blocker in result.gate.standing]


def test_a_judge_that_equals_the_candidate_blocks_a_gain():
    options = {"counts": COUNTS, "epsilon": 0}
    assert codes(certify(OLD, NEW, NEW, **options)) == ["judge-copies"]
    assert certify(OLD, NEW, NEW, **options, allow="judge-copies")
    assert codes(Monitor([0, 1], epsilon=0).update(OLD, NEW, NEW, counts=COUNTS)) == ["judge-copies"]
    assert codes(certify_with_panel(OLD, NEW, {"a": JUDGE, "b": NEW}, **options)) == ["judge-copies"]
    assert certify_with_panel(OLD, NEW, {"a": JUDGE[::-1], "b": NEW}, **options).gate.status == 1


def test_grades_in_place_of_answers_block_a_gain():
    columns = np.array(["Incorrect", "Correct"])[[OLD, NEW, JUDGE]]
    assert codes(certify(*columns, counts=COUNTS, epsilon=0)) == ["doubtful-labels"]
    assert codes(certify_with_gold(*columns, counts=COUNTS)) == ["doubtful-labels"]


def test_a_sheets_column_pasted_at_the_top_blocks_a_gain():
    rng = np.random.default_rng(0)
    old = rng.choice(["a", "b"], 600)
    new = np.where(rng.random(600) < 0.5, "b", old)
    pasted = [*rng.choice(["a", "b"], 200, p=[0.1, 0.9]), *[None] * 400]
    assert codes(certify_with_gold(old, new, pasted)) == ["misplaced-gold"]
    assert codes(certify_with_gold(old, new, [*new[:200], *[None] * 400])) == []


def test_a_confidence_given_as_alpha_is_refused():
    for test in (certify, certify_with_gold):
        with pytest.raises(ValueError, match=r"such as 0\.05"):
            test(OLD, NEW, JUDGE, alpha=0.95)


def test_a_question_mark_as_gold_counts_against_the_claim_unless_it_is_a_class():
    gold = ["b"] * 8 + ["a", "?", "Cannot tell"]
    assert certify_with_gold(["a"] * 11, ["b"] * 11, gold).skipped == 2
    assert certify_with_gold(["?"] * 11, ["b"] * 11, gold).skipped == 1
