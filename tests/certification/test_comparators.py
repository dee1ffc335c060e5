import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from support.validity import holds_level

from truegain.certification.budgets import record_law
from truegain.certification.comparators import paired_agreement, sign_test, unrestricted_certificate
from truegain.certification.tabulation import tabulate
from truegain.evidence.fingerprints import fingerprint
from truegain.evidence.receipts import issue_receipt
from truegain.identification.channel import Channel, Population
from truegain.identification.examples import help_desk


def rows(classes):
    label = st.integers(0, classes - 1)
    return st.lists(st.tuples(label, label, label, st.integers(1, 60)), min_size=1, max_size=12)


def table_of(cells, classes):
    incumbent, candidate, report, counts = np.array(cells).T
    return tabulate(incumbent, candidate, report, counts=counts, classes=range(classes))


def expand(cells):
    *columns, counts = np.array(cells).T
    return [np.repeat(column, counts) for column in columns]


def p_value_of(scores):
    trials = int((scores != 0).sum())
    return binomtest(int((scores > 0).sum()), trials, alternative="greater").pvalue if trials else 1.0


@given(rows(3))
def test_paired_agreement_is_the_exact_sign_test(cells):
    incumbent, candidate, report = expand(cells)
    expected = p_value_of((candidate == report) * 1 - (incumbent == report))
    assert paired_agreement(table_of(cells, 3)).p_value == pytest.approx(expected)


@given(rows(2))
def test_the_binary_form_is_the_papers_pair_of_sign_tests(cells):
    incumbent, candidate, report = expand(cells)
    change = candidate - incumbent
    expected = max(p_value_of(change * report), p_value_of(-change * (1 - report)))
    assert unrestricted_certificate(table_of(cells, 2)).p_value == pytest.approx(expected)


@given(rows(4))
def test_the_categorical_form_is_the_least_of_the_papers_means(cells):
    incumbent, candidate, report = expand(cells)
    contrast = (candidate == report) * 1 - (incumbent == report)
    least = min((contrast - (candidate == k) + (incumbent == k)).mean() for k in range(4))
    expected = least - math.sqrt(8 * math.log(20) / len(report))
    assert unrestricted_certificate(table_of(cells, 4)).bound == pytest.approx(expected)


@pytest.mark.parametrize("form", ["binary", "categorical"])
def test_a_perfect_correction_passes_only_if_it_runs_both_ways(form):
    def verdict(incumbent):
        table = tabulate(incumbent, [0, 1], [0, 1], counts=[10**9, 10**9])
        return unrestricted_certificate(table, form=form).verdict == "better"

    assert verdict([1, 0])
    assert not verdict([0, 0])


@pytest.mark.parametrize("form", ["binary", "categorical"])
def test_the_unrestricted_certificate_holds_its_level_where_agreement_does_not(form):
    # Upward changes gain what downward changes lose, and the report leans hard towards class 1.
    population = Population([0.75, 0.25], [[0.4, 0.6], [0.2, 0.8]], [0, 1], [1, 0])
    assert population.true_gain == pytest.approx(0)
    law, rng = record_law(population, Channel(0.5, [0, 1])), np.random.default_rng(4)
    tables = [law.sample(2000, rng) for _ in range(300)]
    assert holds_level(
        sum(unrestricted_certificate(t, form=form).verdict == "better" for t in tables), 300, 0.05
    )
    assert not holds_level(sum(paired_agreement(t).verdict == "better" for t in tables), 300, 0.05)


def test_agreement_favours_a_worse_candidate_and_states_the_assumption_that_failed():
    world = help_desk()
    result = paired_agreement(record_law(world.population, world.channel).sample(10_000, 0))
    assert result.verdict == "better" and world.true_gain < 0
    assert "favour neither policy" in " ".join(str(result).split())


@pytest.mark.parametrize("rule", [paired_agreement, unrestricted_certificate])
@pytest.mark.parametrize("columns", [([], [], []), ([1], [1], [1]), ([0, 1, 2], [0, 1, 2], [0, 1, 1])])
def test_no_evidence_is_a_refusal_that_does_not_blame_the_candidate(rule, columns):
    result = rule(tabulate(*columns))
    assert not result.accepted
    assert "not evidence that the candidate is worse" in " ".join(str(result).split())
    assert all(sentence in " ".join(str(result).split()) for sentence in result.assumptions)


def test_the_sign_test_takes_counts_beyond_32_bits():
    assert sign_test(10**11, 10**11) == pytest.approx(0.5, abs=1e-5)


def test_bad_input_names_its_cause():
    table = tabulate([0, 1], [1, 2], [1, 2])
    with pytest.raises(ValueError, match="alpha"):
        paired_agreement(table, alpha=1)
    with pytest.raises(ValueError, match="at most two classes"):
        unrestricted_certificate(table, form="binary")
    with pytest.raises(ValueError, match="form must be"):
        unrestricted_certificate(table, form="exact")
    with pytest.raises(ValueError, match="clusters"):
        paired_agreement(tabulate([0, 1], [1, 0], [1, 0], clusters=["a", "a"]))
    with pytest.raises(ValueError, match="losses"):
        sign_test(3, -1)


@pytest.mark.parametrize("rule", [paired_agreement, unrestricted_certificate])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("count", "accepted"), [(1, False), (500, True)])
def test_a_comparison_is_true_only_when_it_accepts_and_survives_json(rule, classes, count, accepted):
    result = rule(table_of([(0, 1, 1, count), (1, 0, 0, count), (0, 0, 1, 1)], classes), trust_judge=True)
    assert bool(result) is accepted
    stored = json.loads(json.dumps(result.to_dict()))
    assert stored == result.to_dict()
    assert stored.keys() == {
        "method",
        "accepted",
        "verdict",
        "blockers",
        "n",
        "alpha",
        "assumptions",
        "p_value",
        "bound",
        "trust_judge",
    }


@pytest.mark.parametrize("rule", [paired_agreement, unrestricted_certificate])
def test_a_judge_alone_ships_nothing_until_its_assumption_is_stated(rule):
    table = table_of([(0, 1, 1, 500), (1, 0, 0, 500), (0, 0, 1, 50)], 2)
    result = rule(table)
    assert result.verdict == "better" and not result and "judge-only" in str(result)
    assert not issue_receipt(
        result.to_dict(), candidate="new", incumbent="old", calibration=fingerprint(table)
    ).accepted
    assert rule(table, trust_judge=True) and rule(table, allow="judge-only")
    assert not rule(table, trust_judge="no")

    copied = rule(table_of([(0, 1, 1, 500), (1, 0, 0, 500)], 2), trust_judge=True)
    assert [blocker.code for blocker in copied.gate.standing] == ["judge-copies"]
