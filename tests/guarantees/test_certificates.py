"""The paper's rule, and the way from each public entry to a rule: the level and budget must arrive whole."""

from fractions import Fraction
from math import comb

import numpy as np
import pytest
from scipy.stats import binom

from truegain import Monitor, certify, certify_with_panel
from truegain.certification.betting import BettingRule
from truegain.certification.certify import accepts, bound_curve, certify_table
from truegain.certification.comparators import paired_agreement, sign_test, unrestricted_certificate
from truegain.certification.hoeffding import HoeffdingRule
from truegain.certification.monitor import MonitorRule
from truegain.certification.releases import certify_releases, release_level
from truegain.certification.tabulation import tabulate

COLUMNS = [0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]
COUNTS = np.array([6900, 3100, 2100, 7900])
OPTIONS = {"alpha": 0.02, "epsilon": 0.01}
WITNESSES = {1: [True] * 4}


def ends(rule, epsilon):
    return rule.gain_floor(epsilon), -type(rule)(rule.table.swapped(), rule.alpha).gain_floor(epsilon)


@pytest.mark.parametrize("epsilon", [0.0, 0.02, 0.9])
def test_the_papers_rule_spends_half_of_alpha_on_the_box_and_half_on_the_radius(epsilon):
    rule = HoeffdingRule(tabulate(*COLUMNS, counts=COUNTS), 0.1)
    upper = rule.witness_bounds[1]
    assert 2 * binom.cdf(3100, 10_000, upper) == pytest.approx(0.05)
    radius = 0.29 - 0.5 * min(upper + epsilon, 1) - 2 * epsilon * 0.5 - rule.evidence(epsilon)
    # Hoeffding's inequality, for scores in a range of length 4 + 2 epsilon.
    assert radius > 0 and np.exp(-2 * 20_000 * (radius / (4 + 2 * epsilon)) ** 2) == pytest.approx(0.05)
    assert rule.gain_floor(epsilon) == (rule.bound(epsilon) if epsilon < 0.9 else -1)


@pytest.mark.parametrize("wins", [3000, 9000])
def test_the_papers_interval_is_the_worst_gain_in_the_box(wins):
    counts = [7000, 3000, 1000, 9000, 10_000 - wins, wins]
    rule = HoeffdingRule(tabulate([0, 0, 1, 1, 0, 0], [0, 0, 1, 1, 1, 1], [0, 1] * 3, counts=counts), 0.1)
    terms, caps = rule.terms(0.02), rule.witness_bounds + 0.02
    left = rule.table.proxy_gain - terms["radius"] - 2 * 0.02 / 3
    gains = [(left - (u1 - u0) / 3) / (1 - u0 - u1) for u0 in (0, caps[0]) for u1 in (0, caps[1])]
    assert rule.gain_floor(0.02) == pytest.approx(min(gains))
    assert HoeffdingRule(tabulate([], [], [], classes=[0, 1]), 0.1).gain_floor(0.0) == -1
    with pytest.raises(ValueError, match="clusters cannot"):
        HoeffdingRule(tabulate(*COLUMNS, clusters=range(4)), 0.1)


@pytest.mark.parametrize(("method", "kind"), [("betting", BettingRule), ("hoeffding", HoeffdingRule)])
def test_a_certificate_is_its_rule_at_the_level_and_budget_asked(method, kind):
    table = tabulate(*COLUMNS, counts=COUNTS, classes=range(3))
    rule, options = kind(table, 0.02), OPTIONS | {"method": method}
    result = certify(*COLUMNS, counts=COUNTS, classes=range(3), **options)
    assert result and result.verdict == "better" and (result.alpha, result.epsilon) == (0.02, 0.01)
    assert (*result.interval, result.interval.confidence) == (*ends(rule, 0.01), 0.96)
    assert result.bound == rule.bound(0.01) == bound_curve(table, [0.01], alpha=0.02, method=method)[0]
    for share, verdict in [(0.999, True), (1.001, False)]:
        assert accepts(table, **options | {"epsilon": share * result.epsilon_max}) == verdict


def test_a_refusal_is_false_and_names_the_budget_that_would_pass():
    table = tabulate(*COLUMNS, counts=COUNTS)
    rule, result = HoeffdingRule(table, 0.05), certify_table(table, epsilon=0.1, method="hoeffding")
    assert not result and rule.evidence(0.1) < 0 < rule.evidence(0.0)
    assert rule.evidence(result.epsilon_max) == pytest.approx(0, abs=1e-9)
    assert certify_table(table.swapped(), epsilon=0.1, method="hoeffding").epsilon_max is None


def test_witnesses_and_clusters_reach_the_rule():
    assert not certify(*COLUMNS, counts=COUNTS, witnesses={1: [False] * 4}, method="hoeffding", epsilon=0)
    with pytest.raises(ValueError, match="clusters cannot"):
        certify(*COLUMNS, counts=COUNTS, clusters=range(4), method="hoeffding")


def test_slices_share_alpha():
    columns, counts = [column * 2 for column in COLUMNS], np.r_[COUNTS, 2 * COUNTS]
    result = certify(*columns, counts=counts, by=[0] * 4 + [1] * 4, method="hoeffding", **OPTIONS)
    for piece, scale in zip(result.slices, (1, 2), strict=True):
        rule = HoeffdingRule(tabulate(*COLUMNS, counts=scale * COUNTS), 0.01)
        assert (*piece.interval, piece.interval.confidence) == (*ends(rule, 0.01), 0.96)


def test_the_monitor_judges_all_records_so_far_by_its_own_rule():
    monitor = Monitor([0, 1], **OPTIONS)
    assert not monitor and not monitor.update(*COLUMNS) and monitor.first_accepted_at is None
    result = monitor.update(*COLUMNS, counts=COUNTS - 1)
    rule = MonitorRule(tabulate(*COLUMNS, counts=COUNTS), 0.02)
    assert monitor and monitor.first_accepted_at == 20_000
    assert result.terms["log_wealth"] - result.terms["log_threshold"] == pytest.approx(rule.evidence(0.01))
    with pytest.raises(ValueError, match="same labels in every batch"):
        monitor.update(*COLUMNS, witnesses=WITNESSES)


def test_a_panel_claims_only_what_every_judge_does():
    columns = [column * 2 for column in COLUMNS[:2]]
    counts = np.r_[COUNTS, 0, 0, 0, 1000]
    judges = {"keen": COLUMNS[2] * 2, "cooler": [*COLUMNS[2], 0, 1, 0, 0]}
    options = OPTIONS | {"counts": counts, "method": "hoeffding", "by": [0] * 8}
    keen, cooler = (certify(*columns, report, **options) for report in judges.values())
    panel = certify_with_panel(*columns, judges, **options)
    assert panel and panel.epsilon_max == cooler.epsilon_max < keen.epsilon_max
    for interval in (panel.interval, panel.slices[0].interval):
        assert (*interval, interval.confidence) == (cooler.interval.low, keen.interval.high, 0.96)
    split = certify_with_panel(*columns, judges | {"contrary": [1, 0] * 4}, **options)
    assert (bool(split), split.verdict, split.epsilon_max) == (False, "undecided", None)


def test_a_series_of_releases_spends_alpha_and_no_more():
    levels = [release_level(0.1, release) for release in range(1, 200)]
    assert 0.099 < sum(levels) < 0.1
    tables = [tabulate(*COLUMNS, counts=COUNTS)] * 2
    series = certify_releases(tables, method="hoeffding", alpha=0.1, epsilon=0.01)
    assert [(one.alpha, one.epsilon) for one in series] == [(level, 0.01) for level in levels[:2]]


def test_the_sign_tests_are_exact_tails():
    for wins, losses in [(0, 0), (0, 3), (1, 0), (7, 2)]:
        n = wins + losses
        assert sign_test(wins, losses) == pytest.approx(
            Fraction(sum(comb(n, k) for k in range(wins, n + 1)), 2**n)
        )
    table = tabulate([0, 0, 1, 1, 0], [1, 1, 0, 0, 0], [1, 0, 0, 1, 0], counts=[9, 2, 8, 1, 5])
    worst = max(sign_test(9, 1), sign_test(8, 2))
    for rule, p_value in [(paired_agreement, sign_test(17, 3)), (unrestricted_certificate, worst)]:
        assert [rule(table, alpha=each * p_value).verdict for each in (1.001, 0.999)] == [
            "better",
            "undecided",
        ]
    assert not unrestricted_certificate(tabulate([0], [0], [0]))


def test_the_unrestricted_rule_pays_for_the_worst_class_and_for_hoeffdings_radius():
    result = unrestricted_certificate(tabulate(*COLUMNS, counts=COUNTS), alpha=0.1, form="categorical")
    radius = 0.29 - 0.5 - result.bound
    assert not result and radius > 0 and np.exp(-2 * 20_000 * (radius / 4) ** 2) == pytest.approx(0.1)


def test_a_monitor_keeps_the_classes_among_which_it_shared_alpha():
    for stranger in ("maybe", "Yes"):
        with pytest.raises(ValueError, match="outside classes"):
            Monitor(["no", "yes"]).update(["no", "yes"], ["yes", "no"], ["no", stranger])
