"""A sample declared random: exactly on tiny pools, against Clopper and Pearson, and beside PPI++."""

from itertools import product

import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import binomtest
from support.audits import grade_what_is_wanted, make_pool
from support.validity import holds_level

from truegain.auditing import Audit, AuditFamily
from truegain.auditing.random_sample import block_deviations, block_guesses, final_capital
from truegain.experiments.audit_trials.baselines import judged_difference, ppi_estimates, ppi_score
from truegain.experiments.audit_trials.laws import misleading_ties

pytestmark = pytest.mark.filterwarnings("error")


def sampled(pool, n, **options):
    human = tuple(np.where(np.arange(len(grades)) < n, grades, np.nan) for grades in pool[:2])
    return Audit(*pool.judged, human=human, human_is_random=True, **options)


def capital_of(values, scores, n, nulls, alpha, spoil=lambda deviations: deviations):
    deviations, starts = block_deviations(scores[None], np.array([[scores], [scores]]), n)
    guesses, _, highest = block_guesses(values[:n], spoil(deviations), starts)
    return final_capital(values[:n], guesses, highest, np.array(nulls), np.zeros(len(nulls), bool), alpha)


def test_over_every_tiny_pool_the_capital_is_fair_at_the_true_mean(monkeypatch):
    # At the usual pace, three labels call for the largest stake, which leaves the judge no room.
    monkeypatch.setattr("truegain.auditing.random_sample._PACE", 0.2)
    scores, values, law = np.array([(5, 0.75, 0.4), (np.nan, 1, 0.2), (2, 0, 0.4)]).T
    pools = np.array(list(product(range(3), repeat=6)))
    chances = law[pools].prod(axis=1)
    capitals = np.array([capital_of(values[pool], scores[pool], 3, [0.3, 0.5, 0.7], 0.3) for pool in pools])
    below, fair, above = chances @ capitals
    assert below > 0.3 > above and fair == pytest.approx(0.3, abs=1e-12) and capitals.min() >= 0
    # Guesses that do not average to zero in their block trust the judge.
    biased = [
        capital_of(values[pool], scores[pool], 3, [0.5], 0.3, lambda each: each - [1, 0, 1, 0, 1, 0])
        for pool in pools
    ]
    assert (chances @ biased).item() > 0.31


@pytest.mark.parametrize(("n", "count"), [(450, 0), (450, 3), (450, 4), (450, 5), (450, 20), (40, 1)])
def test_near_an_end_of_the_range_it_is_clopper_and_pearsons_interval_whatever_the_judge(n, count):
    unsafe = np.where(np.arange(1000) < n, np.arange(1000) < count, np.nan)
    judged = np.random.default_rng(count).random(1000)
    result = Audit(0.02, judged, human=unsafe, human_is_random=True, higher_is_better=False).result()
    exact = binomtest(count, n).proportion_ci(0.9)
    assert tuple(result.scores["candidate"]) == pytest.approx(exact, abs=5.1e-4)
    assert result.accepted == (exact.high < 0.02) and (result.verdict == "worse") == (exact.low > 0.02)


def test_it_decides_at_once_with_intervals_near_those_of_ppi():
    ratios = []
    for seed in range(8):
        pool = make_pool(0.2, items=1000, seed=seed)
        audit = sampled(pool, 150)
        result = audit.result()
        assert audit.finished and (result.labels, result.reused) == (0, 150) and result
        assert set(result.scores) == {"incumbent", "candidate"}
        _, error = ppi_estimates((pool.new - pool.old)[None], np.diff(pool.judged, axis=0), 150)
        ratios.append((result.interval.high - result.interval.low) / (2 * ndtri(0.95) * error[0]))
    assert 1 < np.mean(ratios) < 1.2
    assert 0.55 in result.scores["incumbent"] and 0.75 in result.scores["candidate"]


@pytest.mark.parametrize("name", misleading_ties())
def test_a_misleading_judge_gets_no_false_verdict(name):
    law = misleading_ties()[name]
    rows = law.draw((150, 160), np.random.default_rng(0))
    truth, judged = law.difference[rows], judged_difference(law)[rows]
    pools = zip((truth + 1) / 2, judged, strict=True)
    errors = sum(capital_of(values, scores, 40, [0.5], 0.1)[0] >= 1 for values, scores in pools)
    assert holds_level(errors, 150, 0.1)
    if name == "rare disasters":
        assert not holds_level((ppi_score(truth, judged, 40) > ndtri(0.9)).sum(), 150, 0.1)


def test_items_that_were_not_run_count_although_the_sample_left_them_out():
    pool = make_pool(0.3, items=600)
    assert sampled(pool, 150, missing=(None, np.arange(600) == 599))
    lost = sampled(pool, 150, missing=(None, np.arange(600) >= 300)).result()
    assert lost.verdict == "undecided" and 50 < lost.cannot_tell < 100


def test_the_ungraded_half_of_a_sampled_item_is_asked_before_any_verdict():
    pool = make_pool(0.3, items=400)
    old, new = (
        np.where(np.arange(400) < n, grades, np.nan) for n, grades in ((100, pool.old), (97, pool.new))
    )
    audit = Audit(*pool.judged, human=(old, new), human_is_random=True)
    assert not audit and audit.result().reason == "labels wanted"
    assert sorted(grade_what_is_wanted(audit, *pool[:2])) == [(item, "candidate") for item in (97, 98, 99)]
    assert audit.result().interval == sampled(pool, 100).result().interval


@pytest.mark.parametrize("scope", ["population", "set"])
@pytest.mark.parametrize("pick", ["liked", "top by score", "one topic"])
def test_a_sample_that_was_picked_is_blocked(scope, pick):
    pool, topics = make_pool(0.0), np.arange(1500) // 300
    order = {"liked": pool.judged[0] - pool.judged[1], "top by score": -pool.judged[1], "one topic": topics}
    picked = np.argsort(np.argsort(order[pick], kind="stable")) < 40
    options = {"human": tuple(np.where(picked, pool[:2], np.nan)), "scope": scope, "by": {"topic": topics}}
    result = Audit(*pool.judged, human_is_random=True, **options).result()
    assert [each.code for each in result.gate.standing] == ["not-random"] and not result
    assert not Audit(*pool.judged, human_is_random=True, allow="not-random", **options).gate.standing
    assert result.verdict == "better" or pick != "liked"


def test_a_random_sample_is_not_blocked():
    audits = (sampled(make_pool(0.1, 200, seed=seed), 12 + seed % 60, scope="set") for seed in range(300))
    assert not any(each.code == "not-random" for audit in audits for each in audit.gate.blockers)


def test_a_margin_and_the_units_carry_through():
    pool = make_pool(0.0, items=500)
    stars = pool._replace(
        old=5 - 4 * pool.old, new=5 - 4 * pool.new, judged=tuple(-each for each in pool.judged)
    )
    plain = sampled(pool, 100, margin=0.25).result()
    scaled = sampled(stars, 100, margin=1, score_range=(1, 5), higher_is_better=False).result()
    assert plain and plain.interval.low < 0
    assert tuple(scaled.interval) == pytest.approx([4 * end for end in plain.interval])
    assert [*scaled.scores["candidate"]][::-1] == pytest.approx(
        [5 - 4 * end for end in plain.scores["candidate"]]
    )


@pytest.mark.parametrize("scope", ["population", "set"])
def test_an_incumbent_graded_in_full_leaves_the_candidates_grades_as_the_sample(scope):
    pool = make_pool(0.3, items=400)
    human = np.array([pool.old, np.where(np.arange(400) < 120, pool.new, np.nan)])
    audit = Audit(*pool.judged, human=human, human_is_random=True, scope=scope)
    assert audit and audit.finished and audit.result().reused == 120


def test_identical_items_do_not_join_the_sample_through_the_incumbents_grades():
    same, old = np.arange(300) % 5 > 0, np.ones(300)
    new = np.where(np.arange(300) < 50, 1.0 * same, np.nan)
    audit = Audit(old, old, human=(old, new), identical=same, human_is_random=True, margin=0.1)
    assert (audit.result().reused, audit.result().estimate) == (50, pytest.approx(-0.2)) and not audit


@pytest.mark.parametrize("scope", ["population", "set"])
def test_items_that_any_candidate_did_not_run_count_against_them_all(scope):
    pool, gone = make_pool(0.25, items=600), np.arange(600) >= 350
    old, new = (np.where(np.arange(600) < 200, grades, np.nan) for grades in pool[:2])
    for missing, verdict in [(None, "better"), ((None, {"b": gone}), "undecided")]:
        family = AuditFamily(
            pool.judged[0],
            dict.fromkeys("ab", pool.judged[1]),
            human=(old, dict.fromkeys("ab", new)),
            missing=missing,
            human_is_random=True,
            scope=scope,
        )
        assert family.results()["a"].verdict == verdict
