from functools import partial

import numpy as np
import pytest

from truegain.certification.betting import BettingRule
from truegain.certification.certify import accepts
from truegain.certification.comparators import paired_agreement, unrestricted_certificate
from truegain.certification.law import RecordLaw
from truegain.certification.monitor import MonitorRule
from truegain.certification.wealth import LARGEST_STAKE, Bet, worst_log_wealth
from truegain.certification.witness_box import witness_bounds
from truegain.experiments import verdicts
from truegain.experiments.sharper.efficiency import one_way_upgrade, upgrade_laws
from truegain.experiments.verdicts import Samples


def plain_bet(table, alpha):
    caps, goal = witness_bounds(table, alpha / 5), -np.log(0.8 * alpha)
    stakes = np.minimum(np.array([1.0, 1.6]) * np.sqrt(2 * goal / max(table.disagreements, 1)), LARGEST_STAKE)
    logs = [worst_log_wealth(table, Bet(1, stake), caps, 0.0, 0.0) for stake in stakes]
    return np.logaddexp.reduce(np.log([0.6, 0.4]) + logs) > goal


LIBRARY = {
    verdicts.mcnemar: lambda table, alpha: paired_agreement(table, alpha=alpha).verdict == "better",
    verdicts.unrestricted: lambda table, alpha: (
        unrestricted_certificate(table, alpha=alpha).verdict == "better"
    ),
    verdicts.hoeffding: lambda table, alpha: accepts(table, alpha=alpha, method="hoeffding"),
    partial(verdicts.hoeffding, epsilon=0.04): lambda table, alpha: accepts(
        table, alpha=alpha, epsilon=0.04, method="hoeffding"
    ),
    verdicts.betting: lambda table, alpha: accepts(table, alpha=alpha),
    verdicts.plain_bet: plain_bet,
    verdicts.monitor: lambda table, alpha: MonitorRule(table, alpha).evidence(0.0) > 0,
}


def samples_of(law, sizes, rng):
    samples = Samples(law, rng.multinomial(sizes.astype(int), law.joint.ravel()))
    return samples, [law.table(row) for row in samples.counts]


@pytest.mark.parametrize("seed", range(30))
def test_the_wealth_is_the_librarys_on_any_law(seed):
    rng = np.random.default_rng(seed)
    classes, histories = rng.integers(2, 9), rng.integers(2, 9)
    law = RecordLaw(
        rng.dirichlet(np.ones(histories)),
        rng.dirichlet(np.ones(classes), histories),
        *rng.integers(classes, size=(2, histories)),
        rng.random((histories, classes)) < 0.4 if seed % 2 else None,
    )
    alpha, epsilon = rng.choice([0.01, 0.05, 0.6]), rng.choice([0, 0.1])
    samples, tables = samples_of(law, np.geomspace(1, 1e7, 12), rng)
    expected = [BettingRule(table, alpha).evidence(epsilon) for table in tables]
    assert verdicts.betting_evidence(samples, alpha, epsilon) == pytest.approx(expected, rel=1e-7, abs=1e-7)


@pytest.mark.parametrize("rule", LIBRARY)
def test_every_verdict_is_the_librarys(rule):
    rng, seen = np.random.default_rng(0), set()
    for law in (one_way_upgrade(0.2), *list(upgrade_laws(0.2).values())[:2]):
        samples, tables = samples_of(law, np.geomspace(100, 50_000, 120), rng)
        found = rule(samples, 0.05).tolist()
        assert found == [LIBRARY[rule](table, 0.05) for table in tables]
        seen.update(found)
    assert seen == {True, False}
