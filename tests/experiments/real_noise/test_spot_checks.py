from copy import copy

import numpy as np
import pytest
from support.field_sets import made_up_set
from support.validity import holds_level

from truegain import certify_with_gold, sample_disagreements
from truegain.experiments.real_noise.trials import Comparison, gold_at_ties


@pytest.mark.parametrize("clustered", [True, False])
def test_pooling_the_agreements_changes_no_interval(clustered):
    data = made_up_set()
    policies, clusters = (data.sources["Poor"], data.sources["Fair"]), data.clusters if clustered else None
    gold = np.full(len(data.truth), np.nan)
    rows = sample_disagreements(*policies, 60, clusters=clusters, rng=np.random.default_rng(1))
    gold[rows] = data.truth[rows]
    expected = certify_with_gold(*policies, gold, clusters=clusters).interval
    comparison = Comparison(data, "Poor", "Fair", clustered=clustered)
    found = comparison.check(60, 0.05, np.random.default_rng(1)).interval
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high))


def test_a_tie_is_sometimes_accepted_but_within_the_level():
    accepted = gold_at_ties([made_up_set(rows_each=1)], repetitions=50, alpha=0.2)["accepted"]
    assert accepted.mean() > 0.08 and holds_level(accepted.sum(), len(accepted), 0.2)


@pytest.mark.parametrize("clustered", [True, False])
def test_the_quick_verdict_at_a_tie_is_the_librarys(clustered):
    comparison = Comparison(made_up_set(), "Poor", "Fair", clustered=clustered)
    verdicts = set()
    for seed in range(60):
        quick = comparison.accepts_at_tie(60, 0.49, np.random.default_rng(seed))
        rng, tied = np.random.default_rng(seed), copy(comparison)
        tied.policies = comparison.tied(rng)
        assert quick == tied.check(60, 0.49, rng).accepted
        verdicts.add(quick)
    assert verdicts == {True, False}
