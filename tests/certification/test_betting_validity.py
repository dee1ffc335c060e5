"""False acceptance on least-favourable laws. Each test also runs a method that must fail it."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import multinomial
from support.validity import holds_level

from truegain.certification.betting import BettingRule
from truegain.certification.certify import accepts
from truegain.certification.comparators import paired_agreement
from truegain.certification.tabulation import tabulate
from truegain.experiments.sharper.null_laws import flattering_channel, flattering_world


class TrustsTheWitnessRates(BettingRule):
    """Invalid: treats the observed witness rates as exact, and so does not hedge."""

    def rate_upper(self, hits, sizes, error):
        return hits / np.maximum(sizes, 1)

    def bets(self, aim):
        return [type(bet)(bet.weight, bet.stake) for bet in super().bets(aim)]


def errors(law, n, verdict, trials, seed=0):
    rng = np.random.default_rng(seed)
    return sum(verdict(law.sample(n, rng)) for _ in range(trials))


@pytest.mark.parametrize("n", [10, 100, 10_000, 1_000_000])
@pytest.mark.parametrize(("classes", "gaining"), [(2, 1), (5, 1), (20, 1), (20, 19)])
@pytest.mark.parametrize(("epsilon", "alpha"), [(0.0, 0.05), (0.0, 0.3), (0.03, 0.3)])
def test_zero_gain_is_rarely_certified(n, classes, gaining, epsilon, alpha):
    world = flattering_world(classes, gaining=gaining, epsilon=epsilon)
    reference = flattering_channel(classes, gaining=gaining)
    assert world.true_gain == pytest.approx(0, abs=1e-15)
    assert epsilon or world.law.margin() == pytest.approx(0, abs=1e-15)
    assert world.distance_from(reference) == pytest.approx(epsilon)
    wrong = errors(world.law, n, lambda table: accepts(table, alpha=alpha, epsilon=epsilon), 150)
    assert holds_level(wrong, 150, alpha)


@pytest.mark.parametrize("n", [10, 1000, 1_000_000])
def test_a_channel_that_spends_its_whole_budget_on_the_disagreements(n):
    law = flattering_world(lean=0.5, both_ways=True, epsilon=0.05).law
    assert law.margin(0.05) == pytest.approx(0, abs=1e-15)
    assert holds_level(errors(law, n, lambda table: accepts(table, alpha=0.3, epsilon=0.05), 200), 200, 0.3)
    understated = errors(law, n, lambda table: accepts(table, alpha=0.3, epsilon=0.045), 200)
    assert holds_level(understated, 200, 0.3) == (n < 1_000_000)


def test_invalid_methods_fail_the_same_test():
    mcnemar = errors(
        flattering_world().law, 10_000, lambda table: paired_agreement(table).verdict == "better", 150
    )
    assert not holds_level(mcnemar, 150, 0.05)
    no_budget = errors(flattering_world(epsilon=0.03).law, 10_000, accepts, 150)
    assert not holds_level(no_budget, 150, 0.05)
    few_witnesses = flattering_world(disagreement=0.99).law
    trusting = errors(few_witnesses, 10_000, lambda t: TrustsTheWitnessRates(t, 0.05).evidence(0) > 0, 300)
    assert not holds_level(trusting, 300, 0.05)
    assert holds_level(errors(few_witnesses, 10_000, accepts, 300), 300, 0.05)


def test_exact_error_rate_over_every_sample_of_twelve_records():
    n, alpha, template = 12, 0.3, flattering_world().law
    bars = np.array([(-1, *cut, n + 5) for cut in combinations(range(n + 5), 5)])
    samples = np.diff(bars) - 1
    tables = [template.table(sample) for sample in samples]
    betting = np.array([accepts(table, alpha=alpha) for table in tables])
    mcnemar = np.array([paired_agreement(table, alpha=alpha).verdict == "better" for table in tables])
    worst = np.zeros(2)
    for signal, lean, share in product([0.05, 0.5, 0.8, 1], [0, 0.5, 1], [0.2, 0.5, 0.8, 0.99]):
        joint = flattering_world(signal=signal, lean=lean, disagreement=share).law.joint.ravel()
        chances = multinomial.pmf(samples, n, joint)
        assert chances.sum() == pytest.approx(1)
        worst = np.maximum(worst, [chances @ betting, chances @ mcnemar])
    assert 0 < worst[0] <= alpha < worst[1]


def clustered_sample(rng, clusters, better):
    """Within a cluster all rows share one truth and one report. Sizes vary from 1 to 40."""
    law = flattering_world(win_rate=0.9 if better else 0.5, lean=0.5, disagreement=0.5).law
    history, report = np.divmod(rng.choice(law.joint.size, size=clusters, p=law.joint.ravel()), 2)
    columns = law.incumbent[history], law.candidate[history], report
    return columns, rng.integers(1, 41, size=clusters)


def test_clusters_keep_the_level_where_treating_rows_as_independent_does_not():
    rng, respected, ignored = np.random.default_rng(1), 0, 0
    for _ in range(200):
        columns, sizes = clustered_sample(rng, 80, better=False)
        respected += accepts(tabulate(*columns, counts=sizes, clusters=np.arange(80)))
        ignored += accepts(tabulate(*columns, counts=sizes))
    assert holds_level(respected, 200, 0.05)
    assert not holds_level(ignored, 200, 0.05)


def test_clusters_still_have_power():
    columns, sizes = clustered_sample(np.random.default_rng(2), 600, better=True)
    assert accepts(tabulate(*columns, counts=sizes, clusters=np.arange(600)))


def test_every_cluster_counts_equally():
    """The candidate wins 300 single-row clusters and loses 30 clusters of 100 rows."""
    truth = np.arange(330) % 2
    wins = np.arange(330) < 300
    columns = np.where(wins, 1 - truth, truth), np.where(wins, truth, 1 - truth), truth
    sizes = np.where(wins, 1, 100)
    clustered = tabulate(*columns, counts=sizes, clusters=np.arange(330))
    assert clustered.proxy_gain == pytest.approx(270 / 330)
    assert accepts(clustered) and not accepts(tabulate(*columns, counts=sizes))
