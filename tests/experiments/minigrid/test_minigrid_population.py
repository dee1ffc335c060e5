import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truegain.certification.certify import certify_table
from truegain.certification.comparators import unrestricted_certificate
from truegain.certification.law import RecordLaw
from truegain.experiments.minigrid.population import enumerate_population
from truegain.experiments.minigrid.protocol import Protocol, count_calibration, draw_audit, draw_reports
from truegain.experiments.verdicts import Samples, judge_samples, rerun

POPULATION = enumerate_population(Protocol())


@pytest.mark.parametrize(
    ("incumbent", "expected", "acceptance"),
    [
        ("constant_zero", [0.196872508, 0.339683, 0.339683, 0.122142248], 1.0),
        ("last_write_wins", [0.108872508, -0.160317, 0.221861625, 0.073602768], 0.166),
    ],
)
def test_population_values_match_a_separate_implementation(incumbent, expected, acceptance):
    law = POPULATION.law(incumbent)
    assert [law.proxy_gain, law.mass_change[1], law.disagreement, law.margin()] == pytest.approx(
        expected, abs=5e-7
    )
    reruns = rerun(law, 5_000, draws=20_000)
    assert reruns.acceptance == pytest.approx(acceptance, abs=0.009)
    assert not reruns.unrestricted.any()


def test_the_studys_own_draws_follow_the_enumerated_law():
    cues = np.random.default_rng(0).integers(2, size=200_000)
    calibration = {**draw_reports(Protocol(), cues, 1), "audit": draw_audit(Protocol(), cues, 2)}
    table, law = count_calibration(calibration, "last_write_wins"), POPULATION.law("last_write_wins")
    sizes, hits = table.region_counts()
    assert [table.proxy_gain, *table.mass_change, *hits / sizes] == pytest.approx(
        [law.proxy_gain, *law.mass_change, *law.witness_rates], abs=0.004
    )


def test_ties_that_ignore_the_reports_leave_accuracy_alone_but_move_the_mass():
    answers = [POPULATION.candidate(rule) for rule in ("zero", "coin", "one")]
    assert [POPULATION.accuracy(said) for said in answers] == pytest.approx([0.746091] * 3, abs=1e-6)
    half_ties = POPULATION.tie_rate / 2
    assert [POPULATION.share(said == 1) for said in answers] == pytest.approx(
        [0.5 - half_ties, 0.5, 0.5 + half_ties]
    )


@settings(max_examples=30, deadline=None)
@given(st.integers(0, 2**32), st.sampled_from([1, 30, 3_000, 10**6]), st.sampled_from([0.01, 0.05, 0.2]))
def test_the_array_form_of_both_gates_equals_the_certificates(seed, n, alpha):
    rng = np.random.default_rng(seed)
    report_law = rng.dirichlet([0.4, 0.4], 6)
    law = RecordLaw(
        rng.dirichlet(np.ones(6)),
        report_law,
        rng.integers(2, size=6),
        report_law.argmax(axis=1),
        rng.random((6, 2)) < 0.4,
    )
    counts = rng.multinomial(n, law.joint.ravel(), 2).reshape(2, 6, 2)
    reruns = judge_samples(Samples(law, counts.reshape(2, -1)), alpha)
    for index, table in enumerate(map(law.table, counts)):
        certificate = certify_table(table, alpha=alpha, method="hoeffding")
        assert reruns.bound[index] == pytest.approx(certificate.bound)
        assert reruns.epsilon_max[index] == pytest.approx(certificate.epsilon_max or np.nan, nan_ok=True)
        assert reruns.unrestricted[index] == (
            unrestricted_certificate(table, alpha=alpha).verdict == "better"
        )


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("tie_rule", lambda: POPULATION.candidate("dice")),
        ("policy", lambda: POPULATION.law("oracle")),
        ("draws", lambda: rerun(POPULATION.law("constant_zero"), 100, draws=10**9)),
    ],
)
def test_bad_input_names_the_argument(name, call):
    with pytest.raises(ValueError, match=name):
        call()
