"""The library raises the blockers that the command raises for the same table."""

from dataclasses import replace

import numpy as np
import pytest

from truegain import Monitor, certify, certify_with_gold, certify_with_panel, sample_disagreements
from truegain.core.labels import UNLABELLED
from truegain.gold.sampling import seems_hand_picked
from truegain.gold.table import read_rows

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


def test_gold_that_is_a_copy_of_the_judge_blocks_a_gain():
    assert codes(certify_with_gold(OLD, NEW, JUDGE, report=JUDGE, counts=COUNTS)) == ["judge-only"]
    assert codes(certify_with_gold(OLD, NEW, JUDGE, report=[1, *JUDGE[1:]], counts=COUNTS)) == []


def test_a_confidence_given_as_alpha_is_refused():
    for test in (certify, certify_with_gold):
        with pytest.raises(ValueError, match=r"such as 0\.05"):
            test(OLD, NEW, JUDGE, alpha=0.95)


def test_a_question_mark_as_gold_counts_against_the_claim_unless_it_is_a_class():
    gold = ["b"] * 8 + ["a", "?", "Cannot tell"]
    assert certify_with_gold(["a"] * 11, ["b"] * 11, gold).skipped == 2
    assert certify_with_gold(["?"] * 11, ["b"] * 11, gold).skipped == 1


def worse_candidate(rng, n=3000):
    """It is right on 45% of the disagreements, but on most of those where it answers 1."""
    new = (rng.random(n) < 0.5).astype(int)
    truth = np.where(rng.random(n) < np.where(new, 0.8, 0.1), new, 1 - new)
    return 1 - new, new, truth


def labelled(truth, rows):
    return np.where(np.isin(np.arange(len(truth)), rows), truth, np.nan)


@pytest.mark.parametrize("cluster_size", [None, 1, 10, 100])
@pytest.mark.parametrize("sign", ["answer", "judge", "slice"])
def test_labels_on_chosen_rows_block_a_gain(sign, cluster_size):
    rng = np.random.default_rng(1)
    old, new, truth = worse_candidate(rng)
    options = {} if cluster_size is None else {"clusters": np.arange(len(new)) // cluster_size}
    chosen = new == 1
    if sign != "answer":
        truth = np.where(rng.random(len(new)) < 0.45, new, old)
        judge = np.where(rng.random(len(new)) < 0.9, truth, 1 - truth)
        chosen = judge == new
        options |= {"report": judge} if sign == "judge" else {"by": chosen}
    gold = labelled(truth, rng.choice(np.flatnonzero(chosen), 200, replace=False))
    assert np.mean(new == truth) < 0.5
    assert "not-random" in codes(certify_with_gold(old, new, gold, **options))
    assert certify_with_gold(old, new, gold, **options, allow=["not-random", "slice-worse"])


def test_chosen_rows_block_nothing_but_a_gain():
    old, new, truth = worse_candidate(np.random.default_rng(2))
    assert codes(certify_with_gold(old, new, labelled(truth, np.flatnonzero(new == 0)[:100]))) == []


@pytest.mark.parametrize("labels", [60, 600])
@pytest.mark.parametrize("clustered", [False, True])
def test_a_random_draw_passes_although_quotas_favour_small_clusters(clustered, labels):
    rng = np.random.default_rng(3)
    clusters = np.repeat(np.arange(150), [5] * 148 + [1000] * 2)
    new = np.where(clusters < 148, rng.integers(2, size=len(clusters)), 2)
    old, options = (new + 1) % 3, {"clusters": clusters if clustered else None}
    table = read_rows(old, new, report=np.where(rng.random(len(new)) < 0.6, new, old), **options)
    for _ in range(100):
        gold = np.full(len(new), UNLABELLED)
        gold[sample_disagreements(old, new, labels, rng=rng, **options)] = 0
        drawn = replace(table, gold=gold)
        assert not seems_hand_picked(drawn.collapsed())
    assert seems_hand_picked(replace(drawn, clusters=None)) == clustered
