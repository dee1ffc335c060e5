"""An audit that goes on until it knows, and the advice of one that has a budget."""

import numpy as np
import pytest
from support.audits import Pool, label, make_pool

from truegain.auditing import Audit
from truegain.core.gate import Status

pytestmark = pytest.mark.filterwarnings("error")


def pool_of(wins, losses, items, seed=0):
    x = np.random.default_rng(seed).permutation(np.repeat([1, -1, 0], [wins, losses, items - wins - losses]))
    return Pool(1.0 * (x < 0), 1.0 * (x > 0), (np.zeros(items), np.zeros(items)))


@pytest.mark.parametrize("seed", range(5))
def test_38_wins_to_18_in_450_items_is_decided(seed):
    pool = pool_of(38, 18, 450, seed)
    audit = Audit(*pool.judged)
    label(audit, pool, 50)
    assert audit and audit.result().budget is None


def test_a_tie_runs_out_of_items_and_gives_the_gain_on_them():
    pool = pool_of(21, 20, 200)
    audit = Audit(*pool.judged)
    assert audit.result().gate.status is Status.PERSON_NEEDED and audit.result().graded_gain is None
    label(audit, pool, 7)
    result = audit.result()
    assert (result.verdict, result.reason, result.labels) == ("undecided", "items exhausted", 200)
    assert (result.next_budget, result.gate.status) == (None, Status.NOT_CERTIFIED)
    assert (*result.graded_gain, result.estimate) == pytest.approx([1 / 200] * 3)
    assert dict(result.summary().facts)["Gain on these items"].startswith("+0.5 ")
    with pytest.raises(ValueError, match="no budget"):
        audit.extend(400)


def test_a_large_pool_is_sampled_and_batches_change_nothing():
    pool = make_pool(0.12, items=3000)
    single, batched = Audit(*pool.judged), Audit(*pool.judged)
    assert len(Audit(*pool.judged).next_items(3000)) < 2900
    needed = label(single, pool)
    assert set(needed) <= set(label(batched, pool, 90, np.random.default_rng(0).permutation))
    assert single and single.result().interval == batched.result().interval


@pytest.mark.parametrize("seed", range(4))
def test_an_extension_is_advised_only_if_some_answers_would_make_it_succeed(seed):
    pool, outcomes = pool_of(22, 22, 100, seed), []
    for hope in (1, 0):
        audit = Audit(*pool.judged, budget=(45, 98)[seed % 2])
        label(audit, pool)
        advice = audit.result().next_budget
        audit.extend(advice or 2 * audit.budget)
        while len(items := audit.next_items()):
            audit.record(items[0], incumbent=1 - hope, candidate=hope)
        outcomes.append(audit.result().verdict != "undecided")
    assert (advice is not None) == any(outcomes) == (seed % 2 == 0)


@pytest.mark.parametrize(
    "options",
    [{"strategy": "paced-1"}, {"strategy": "open-1", "budget": 9}, {"strategy": "open-1", "scope": "set"}],
)
def test_a_strategy_must_suit_the_audit(options):
    with pytest.raises(ValueError, match="no strategy"):
        Audit([0, 1], [1, 1], **options)
