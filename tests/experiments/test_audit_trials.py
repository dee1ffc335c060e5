"""The baselines and protocol by which the audit is measured."""

import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import binomtest, multinomial

from truegain.auditing.simulation import simulate_audits
from truegain.experiments.audit_trials import baselines, protocol
from truegain.experiments.audit_trials.laws import from_rows, right_or_wrong
from truegain.experiments.audit_trials.trace import trace_audit

LAW = right_or_wrong(0.2, 0.4, 0.1, 0.1)


def test_the_sign_tests_rate_matches_enumeration_with_scipy():
    certified = [
        multinomial.pmf([wins, losses, 15 - wins - losses], 15, [0.3, 0.1, 0.6])
        for wins in range(1, 16)
        for losses in range(16 - wins)
        if binomtest(wins, wins + losses, alternative="greater").pvalue <= 0.05
    ]
    assert baselines.sign_test_rate(LAW, 15) == pytest.approx(sum(certified))


def test_the_controls_ppi_is_ppi_pythons():
    ppi_py = pytest.importorskip("ppi_py")
    rows = LAW.draw((5, 300), np.random.default_rng(0))
    truth, judged = LAW.difference[rows], baselines.judged_difference(LAW)[rows]
    theirs = [
        ppi_py.ppi_mean_ci(x[:40], d[:40], d[40:], alpha=0.1)[0].item()
        for x, d in zip(truth, judged, strict=True)
    ]
    estimate, error = baselines.ppi_estimates(truth, judged, 40)
    assert estimate + ndtri(0.05) * error == pytest.approx(theirs)


def test_a_tilted_pair_is_a_true_tie():
    for law in (
        protocol.population_of(protocol.chosen_pairs("xstest")[0]),
        from_rows([(0, 1, 1, 0.5), (1, 1, 0, 0.5)]),
    ):
        assert law.gain > 0.01
        assert protocol.tied(law).gain == pytest.approx(0, abs=1e-9)


def test_a_trace_ends_where_the_simulation_does():
    last = trace_audit(LAW, items=500, budget=80, rng=3).iloc[-1]
    audits = simulate_audits(LAW, items=500, budget=80, runs=1, rng=3)
    assert (last.labels, last.high, last.better > last.goal) == (
        audits.labels[0],
        audits.high[0],
        audits.better[0],
    )
