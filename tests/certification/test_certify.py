import dataclasses
import html
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import truegain
from truegain import certify
from truegain.certification.certify import accepts, bound_curve, certify_table
from truegain.certification.tabulation import tabulate

ALARM = [0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]
COUNTS = [3450, 1550, 1050, 3950]
METHODS = ["betting", "hoeffding"]


def test_the_papers_rule_gives_the_reference_values():
    history = np.array(ALARM[1])
    options = {"counts": COUNTS, "witnesses": {0: history != 0, 1: history != 1}, "method": "hoeffding"}
    certificate = certify(*ALARM, **options)
    assert certificate.terms["witness_bounds"] == pytest.approx((0.2232237614, 0.3248972940), abs=1e-10)
    assert certificate.bound == pytest.approx(0.0732272924, abs=1e-10)
    assert certificate.epsilon_max == pytest.approx(0.0479499169, abs=1e-10)
    assert certify(*ALARM, **options, epsilon=0.03).bound == pytest.approx(0.0274124315, abs=1e-10)


def test_betting_is_the_default():
    assert certify(*ALARM, counts=COUNTS).method == "betting"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("columns", [([], [], []), ([0, 1], [0, 1], [1, 1]), (["a"], ["a"], ["a"])])
def test_nothing_to_compare_is_a_plain_refusal(columns, method):
    certificate = certify(*columns, method=method, epsilon=0)
    assert not certificate
    assert certificate.bound < 0 and certificate.epsilon_max is None
    assert certificate.diagnosis.kind == "no_disagreement"
    assert json.loads(json.dumps(certificate.to_dict(), allow_nan=False))["accepted"] is False


@pytest.mark.parametrize("method", METHODS)
def test_an_empty_region_bounds_nothing(method):
    certificate = certify(*ALARM, counts=COUNTS, witnesses={1: np.zeros(4, bool)}, method=method, epsilon=0)
    assert certificate.terms["witness_bounds"][1] == 1
    assert not certificate.accepted


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    size, scale = draw(st.integers(2, 4)), 10 ** draw(st.integers(1, 9))
    incumbent, candidate, report = np.indices((size,) * 3).reshape(3, -1)
    mass = rng.dirichlet(np.full(size**3, 0.6)) * np.where(
        candidate == report, draw(st.sampled_from([1, 12])), 1
    )
    witnesses = {0: rng.random(size**3) < 0.5} if draw(st.booleans()) else None
    clusters = rng.integers(9, size=size**3) if draw(st.integers(0, 4)) == 0 else None
    counts = rng.multinomial(scale, mass / mass.sum())
    return tabulate(
        incumbent,
        candidate,
        report,
        counts=counts,
        witnesses=witnesses,
        classes=range(size),
        clusters=clusters,
    )


@given(
    tables(), st.sampled_from(METHODS), st.sampled_from([0.0, 0.02, 1.0]), st.sampled_from([1e-9, 0.05, 0.49])
)
def test_the_parts_of_a_certificate_never_contradict_each_other(table, method, epsilon, alpha):
    options = {"alpha": alpha, "method": "betting" if table.clusters is not None else method}
    certificate = certify_table(table, epsilon=epsilon, **options)
    assert certificate.accepted == (certificate.bound > 0) == (certificate.interval.low > 0)
    assert (
        certificate.accepted == accepts(table, epsilon=epsilon, **options) == (certificate.diagnosis is None)
    )
    assert -1 <= certificate.interval.low <= certificate.interval.high <= 1
    assert (certificate.epsilon_max is not None) == accepts(table, **options)
    budgets = np.linspace(0, 1, 12) ** 3
    tolerated = budgets < (certificate.epsilon_max or 0)
    np.testing.assert_array_equal(bound_curve(table, budgets, **options) > 0, tolerated)


@pytest.mark.parametrize("method", METHODS)
def test_acceptance_ends_at_epsilon_max(method):
    limit = certify(*ALARM, counts=COUNTS, method=method).epsilon_max
    assert certify(*ALARM, counts=COUNTS, method=method, epsilon=limit - 1e-9).accepted
    assert not certify(*ALARM, counts=COUNTS, method=method, epsilon=limit + 1e-9).accepted


def test_a_certificate_is_frozen_and_always_shows_its_assumptions():
    for counts in (COUNTS, [3, 2, 1, 4]):
        certificate = certify(*ALARM, counts=counts)
        text = " ".join(str(certificate).split())
        assert all(assumption in text for assumption in certificate.assumptions)
        assert all(item in html.unescape(certificate._repr_html_()) for item in certificate.assumptions)
        assert set(certificate.to_dict()) >= {field.name for field in dataclasses.fields(certificate)}
    assert "Nor do they show harm" in text
    with pytest.raises(dataclasses.FrozenInstanceError):
        certificate.accepted = True


def test_the_public_names_load_no_heavy_package():
    heavy = [
        "duckdb",
        "gymnasium",
        "IPython",
        "jinja2",
        "joblib",
        "matplotlib",
        "minigrid",
        "narwhals",
        "nous",
        "pandas",
        "polars",
        "sphinx",
    ]
    # The audit file's functions read tables and write pages; the rest only compute.
    names = [name for name in truegain.__all__ if ".workflows." not in getattr(truegain, name).__module__]
    script = f"import sys; from truegain import {', '.join(names)}; "
    script += f"print([m for m in {heavy} if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
    assert all(callable(getattr(truegain, name)) for name in truegain.__all__)


def test_the_betting_certificate_is_not_retuned_by_accident():
    """Stored receipts are verified by recomputing them, so these values are part of their format."""
    certificate = certify(*ALARM, counts=COUNTS)
    found = certificate.interval.low, certificate.interval.high, certificate.epsilon_max
    assert found == pytest.approx((0.165991826, 0.517448035, 0.0766288), abs=1e-8)
