"""`Audit` as a user drives it."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.audits import Pool, label, make_pool

from truegain.auditing import Audit
from truegain.core.summary import Names

pytestmark = pytest.mark.filterwarnings("error")


def audited(pool, batch=10, **options):
    audit = Audit(*pool.judged, **{"budget": 200, **options})
    label(audit, pool, batch)
    return audit.result()


@pytest.mark.parametrize(("gain", "verdict"), [(0.25, "better"), (-0.25, "worse")])
def test_a_plain_difference_stops_early(gain, verdict):
    result = audited(make_pool(gain))
    assert (result.verdict, result.reason, bool(result)) == (verdict, "decided", gain > 0)
    assert result.labels < 100
    assert gain in result.interval and 0 not in result.interval


def test_batches_and_order_change_only_the_spare_labels():
    pool, rng = make_pool(0.15), np.random.default_rng(0)
    single = Audit(*pool.judged, budget=150)
    needed = label(single, pool)
    for batch in (7, 150):
        audit = Audit(*pool.judged, budget=150)
        answered = label(audit, pool, batch, rng.permutation)
        assert set(needed) <= set(answered) and len(answered) < len(needed) + batch
        assert audit.result().interval == single.result().interval


def test_two_labellers_get_different_items_and_the_verdict_waits_for_the_first_gap():
    pool = make_pool(0.4)
    audit = Audit(*pool.judged, budget=80)
    held = audit.next_items(1)
    assert np.array_equal(held, audit.next_items(1))
    for item in audit.next_items(80, skip=held):
        audit.record(item, incumbent=pool.old[item], candidate=pool.new[item])
    assert not audit.finished and np.array_equal(audit.outstanding, held)
    assert tuple(audit.result().interval) == (-1, 1)
    label(audit, pool)
    assert audit.result().accepted and not len(audit.outstanding)


def test_an_extension_reuses_labels_and_can_reach_a_verdict():
    pool = make_pool(0.12, items=6000)
    audit = Audit(*pool.judged, budget=10)
    answered = label(audit, pool)
    assert audit.result().verdict == "undecided"
    while budget := audit.result().next_budget:
        assert budget in (2 * audit.budget, 4 * audit.budget)
        audit.extend(budget)
        answered += label(audit, pool)
        assert len(answered) == len(set(answered)) <= budget
    assert audit.result().accepted


def test_the_budget_granted_sets_no_bet():
    pool, results = make_pool(0.06, items=6000, seed=1), []
    for budgets in ([320], [30, 55, 320]):
        audit = Audit(*pool.judged, budget=20)
        label(audit, pool)
        for budget in budgets:
            audit.extend(budget)
            label(audit, pool)
        results.append(audit.result())
    assert results[0].labels > 80 and results[0].interval == results[1].interval


def test_a_margin_certifies_an_equal_candidate_and_the_interval_is_for_the_gain():
    result = audited(make_pool(0.0, flips=0.02), budget=400, margin=0.12)
    assert result.accepted and -0.12 < result.interval.low < 0 < result.interval.high
    assert "not worse than the incumbent by 12 percentage points or more" in result.summary().statement


def test_identical_answers_are_never_asked():
    pool = make_pool(0.2)
    same = pool.old == pool.new
    audit = Audit(*pool.judged, budget=100, identical=same)
    assert not same[label(audit, pool)].any()
    assert audit.result().accepted and 0.2 in audit.result().interval


@pytest.mark.parametrize(("margin", "verdict"), [(0.0, "undecided"), (0.3, "better")])
def test_all_answers_identical_needs_no_label(margin, verdict):
    scores = np.ones(300_000)
    result = Audit(scores, scores, budget=50, identical=scores, margin=margin).result()
    assert (result.verdict, result.finished, result.labels, result.next_budget) == (verdict, True, 0, None)
    assert 0 in result.interval and result.interval.high < 0.1


def test_the_scales_of_grades_and_scores_change_only_the_units():
    pool = make_pool(0.2)
    stars = Pool(1 + 4 * pool.old, 1 + 4 * pool.new, tuple(64 * scores - 8 for scores in pool.judged))
    plain, scaled = audited(pool, margin=1 / 64), audited(stars, score_range=(1, 5), margin=1 / 16)
    assert scaled.labels == plain.labels
    assert tuple(scaled.interval) == pytest.approx([4 * end for end in plain.interval])
    assert scaled.judges[0].gain is None and scaled.judges[0].agreement == plain.judges[0].agreement


def test_a_preference_is_a_difference_of_the_whole_range():
    pool = make_pool(0.2)
    audit = Audit(*pool.judged, budget=200)
    while len(items := audit.next_items(10)):
        for item in items:
            audit.record(
                item, preference=("tie", "candidate", "incumbent")[int(pool.new[item] - pool.old[item])]
            )
    assert audit.result() == audited(pool)


@pytest.mark.parametrize("spoil", [np.zeros_like, lambda s: s * np.nan, lambda s: 1 - s])
def test_a_constant_missing_or_inverted_judge_still_reaches_the_right_verdict(spoil):
    pool = make_pool(0.25)
    result = audited(pool._replace(judged=tuple(map(spoil, pool.judged))), budget=300)
    assert result.verdict == "better" and 0.25 in result.interval
    json.loads(result.to_json(), parse_constant=pytest.fail)


def test_it_reports_how_far_each_judge_flatters():
    pool = make_pool(0.0, items=4000, flips=0.02)
    flattering = np.maximum(pool.new, np.random.default_rng(1).random(4000) < 0.6)
    judged = np.column_stack([pool.judged[0], pool.old]), np.column_stack([pool.judged[1], flattering])
    judged[0][::9, 0] = np.nan
    result = audited(pool._replace(judged=judged), budget=400)
    fair, flatterer = result.judges
    assert not result.accepted and result.labels_saved > result.labels
    assert fair.flattery == pytest.approx(0, abs=0.05) and fair.agreement == pytest.approx(0.96, abs=0.04)
    assert flatterer.flattery == pytest.approx(0.27, abs=0.05) and flatterer.correlation < fair.correlation
    text = str(result.summary(Names("v1", "v2"), judges=["fair", "kind"]))
    assert "'v2'" in text and "kind" in text and "no evidence of harm" in " ".join(text.split())


def test_one_row_of_each_cluster_is_used_and_large_clusters_do_not_come_first():
    ids = np.array(["large"] * 91 + list("abcdefghi"))
    firsts = []
    for seed in range(100):
        items = Audit(np.zeros(100), np.zeros(100), budget=50, clusters=ids, rng=seed).next_items(50)
        assert sorted(ids[items]) == sorted(set(ids))
        firsts.append(ids[items[0]] == "large")
    assert 2 < sum(firsts) < 22


def test_a_drawn_seed_replays():
    pool = make_pool(0.1)
    audit = Audit(*pool.judged, budget=30, rng=np.random.default_rng(1))
    assert np.array_equal(audit.next_items(30), Audit(*pool.judged, budget=30, rng=audit.seed).next_items(30))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"incumbent": 0, "candidate": 2}, "candidate's grade .* outside the range 0 to 1"),
        ({"incumbent": np.nan, "candidate": 1}, "incumbent's grade .* outside"),
        ({"incumbent": "1", "candidate": 1}, "must be a number"),
        ({"candidate": 1}, "both grades"),
        ({"preference": 1}, "must be one of 'candidate'"),
        ({"preference": 0}, "must be one of"),
        ({"preference": "tie", "candidate": 1}, "not both"),
    ],
)
def test_a_bad_answer_names_its_cause_and_changes_nothing(answer, cause):
    audit = Audit(*make_pool(0.1).judged, budget=50)
    (item,) = audit.next_items()
    before = pickle.dumps(audit)
    with pytest.raises(ValueError, match=cause):
        audit.record(item, **answer)
    assert pickle.dumps(audit) == before


def test_only_items_asked_are_answered_and_only_once():
    audit = Audit(*make_pool(0.1).judged, budget=50)
    (item,) = audit.next_items()
    audit.record(item, incumbent=0, candidate=0)
    audit.record(item, incumbent=0, candidate=0)
    before = pickle.dumps(audit)
    for position, grades, cause in [
        (item, (0, 1), "different answer"),
        (item, (1, 1), "different answer"),
        (item + 1, (0, 1), "not asked"),
        (-1, (0, 1), "position from 0 to 1499"),
    ]:
        with pytest.raises(ValueError, match=cause):
            audit.record(position, incumbent=grades[0], candidate=grades[1])
    assert pickle.dumps(audit) == before and audit.labels == 1


@pytest.mark.parametrize(
    ("gain", "items", "budget", "cause"),
    [(0.4, 500, 200, "has its verdict"), (0.0, 500, 40, "must exceed"), (0.0, 20, 200, "every item")],
)
def test_a_pointless_extension_is_refused(gain, items, budget, cause):
    pool = make_pool(gain, items)
    audit = Audit(*pool.judged, budget=40)
    label(audit, pool)
    with pytest.raises(ValueError, match=cause):
        audit.extend(budget)
    assert audit.budget == 40


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"candidate": [1, 0]}, "candidate has 2 items"),
        ({"candidate": [1, np.inf, 0]}, "infinite"),
        ({"incumbent": ["a", "b", "c"]}, "as numbers"),
        ({"incumbent": []}, "non-empty"),
        ({"budget": 0}, "budget"),
        ({"alpha": 0.95}, "alpha"),
        ({"margin": -0.1}, "margin"),
        ({"margin": 1}, "margin"),
        ({"score_range": (5, 1)}, "score_range"),
        ({"identical": [0, 2, 1]}, "identical"),
        ({"clusters": [1, np.nan, 2]}, "no value for item 1"),
        ({"clusters": [1, 2]}, "one value for each"),
        ({"rng": 0.5}, "rng"),
        ({"strategy": "paced-0"}, "no strategy"),
    ],
)
def test_a_bad_argument_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        Audit(**{"incumbent": [0, 1, 0], "candidate": [1, 1, 0], "budget": 2, **options})


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    items=st.integers(1, 60),
    budgets=st.lists(st.integers(1, 70), min_size=1, max_size=3, unique=True).map(sorted),
    batch=st.integers(1, 30),
    gain=st.sampled_from([-0.5, 0.0, 0.4]),
    margin=st.sampled_from([0.0, 0.1, 0.95]),
    identical=st.sampled_from([0.0, 0.5, 1.0]),
    seed=st.integers(0, 100),
)
def test_every_audit_ends_within_budget_with_an_interval_that_only_narrows(
    items, budgets, batch, gain, margin, identical, seed
):
    pool, rng = make_pool(gain, items, seed=seed), np.random.default_rng(seed)
    same = rng.random(items) < identical
    audit = Audit(*pool.judged, budget=budgets[0], alpha=0.2, margin=margin, identical=same, rng=seed)
    high = 1
    for budget in budgets:
        if budget > audit.budget and audit.result().next_budget:
            audit.extend(budget)
        label(audit, pool, batch, rng.permutation)
        result = audit.result()
        assert result.finished and result.labels <= result.budget
        assert -1 <= result.interval.low <= result.interval.high <= high
        high = result.interval.high
        assert (result.verdict == "better") == (result.interval.low > -margin)
        assert (result.verdict == "worse") == (high < -margin)
        assert str(result)


@pytest.mark.parametrize("gain", [0.2, -0.2])
def test_an_audit_is_true_only_once_it_certifies(gain):
    pool = make_pool(gain)
    audit = Audit(*pool.judged, budget=200)
    assert not audit
    while len(items := audit.next_items(10)):
        for item in items:
            audit.record(item, incumbent=pool.old[item], candidate=pool.new[item])
    assert audit.finished and bool(audit) == (gain > 0)
