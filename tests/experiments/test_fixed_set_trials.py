import numpy as np
import pytest

from truegain.experiments.fixed_set.benches import chosen_pairs, load_bench, made_up, simulated_pair
from truegain.experiments.fixed_set.trials import audit_pair, quick_audit, rank, season
from truegain.experiments.fixed_set.tuning import overstatements


@pytest.mark.parametrize("name", ["nq301", "arena", "hanna"])
def test_the_quick_audit_is_the_public_one(name):
    for seed, pair in enumerate(chosen_pairs(name)[::3]):
        assert 0.03 <= np.diff(pair.human.mean(axis=1))[0] <= 0.25
        for each in (pair, pair.only(1, 0).without_judge()):
            assert quick_audit(each, seed) == audit_pair(each, seed)


@pytest.mark.parametrize("kind", ["right or wrong", "ratings", "preferences"])
def test_the_simulated_candidate_is_better(kind):
    assert audit_pair(made_up(*simulated_pair(kind, "fair", 300, 0.8, 0)), 0).verdict == "better"


def test_identical_answers_have_one_grade_and_are_graded_once():
    bench = load_bench("nq301")
    alike = bench.answers[:, None] == bench.answers
    assert (bench.human[:, None] == bench.human)[alike].all()
    assert rank(bench, 0).grades < bench.distinct_answers == 1_265
    afresh, reusing = (
        sum(match.grades for match in season(bench, 0, reuse=reuse)[1]) for reuse in (False, True)
    )
    assert reusing < min(afresh, bench.distinct_answers)


def test_tuning_misleads_the_audit_of_the_population_alone():
    tuned = overstatements(items=150, tries=300, teams=60, alpha=0.05, seed=0).iloc[-1]
    assert tuned["set"] <= 0.1 < 0.25 < tuned["population"]
