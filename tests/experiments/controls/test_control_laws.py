import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.validity import holds_level

from truegain.certification.comparators import paired_agreement
from truegain.certification.hoeffding import HoeffdingRule
from truegain.certification.margin import estimate_margin
from truegain.experiments.controls.protocol import Control, Protocol
from truegain.experiments.controls.tables import (
    predicted_acceptance,
    records_needed,
    typical_bound,
)
from truegain.identification.worlds import extreme_worlds


def bounds(law, n, draws=1_500):
    rng = np.random.default_rng(0)
    return np.array([HoeffdingRule(law.sample(n, rng), 0.05).bound(0) for _ in range(draws)])


@settings(max_examples=40)
@given(st.integers(2, 8), st.floats(0.01, 0.99), st.floats(0, 1))
def test_the_closed_forms(classes, signal, background):
    beneficial, null, harmful = (
        Control(kind, classes, signal, background, 1) for kind in ("beneficial", "null", "harmful")
    )
    margin = (signal * (0.8 - 0.4 / (classes - 1)) - (1 - signal) * background) / classes
    assert [beneficial.observed.sharp_numerator, beneficial.law.margin()] == pytest.approx([margin, margin])
    gains = [(0.8 - 0.2 / (classes - 1)) / classes, 0, 1 / classes - 0.8]
    assert [beneficial.true_gain, null.true_gain, harmful.true_gain] == pytest.approx(gains)
    assert not (null.identifiable or harmful.identifiable)


def test_which_cells_cannot_be_identified():
    grid, lag = Protocol().grid_cells(), Protocol().lag_cells()
    assert (len(grid), len(lag)) == (45, 54)
    for cell in grid:
        key = cell.classes, cell.signal, cell.background
        hidden = (
            cell.signal == 0.2 or (cell.signal == 0.4 and cell.background >= 0.5) or key == (2, 0.6, 0.75)
        )
        assert cell.identifiable != hidden
    assert sum(not cell.identifiable for cell in lag if cell.kind == "beneficial") == 14


def test_on_the_threshold_the_certificate_is_valid_and_plain_agreement_is_not():
    edge = Control("beneficial", 3, 0.25 / 0.85, 0.25, 32_000)
    assert extreme_worlds(edge.observed)[0].true_gain == pytest.approx(0, abs=1e-12)
    assert holds_level(int((bounds(edge.law, edge.n, 300) > 0).sum()), 300, 0.05)
    naive = sum(paired_agreement(edge.law.sample(edge.n, seed)).verdict == "better" for seed in range(300))
    assert not holds_level(naive, 300, 0.05)


@pytest.mark.parametrize("cell", [(2, 0.6, 0.5), (3, 0.4, 0.25), (5, 0.6, 0.75)])
def test_the_forecast_matches_simulation(cell):
    law = Control("beneficial", *cell, 1).law
    n = records_needed(law, power=0.8)
    drawn = bounds(law, n)
    assert (drawn > 0).mean() == pytest.approx(0.8, abs=0.035)
    assert drawn.mean() == pytest.approx(typical_bound(law, n), abs=0.1 * drawn.std())
    assert drawn.std() == pytest.approx(estimate_margin(law.exact_table, 0).spread / np.sqrt(n), rel=0.06)


def test_the_one_cell_with_partial_power():
    law = Control("beneficial", 3, 0.4, 0.25, 1).law
    assert predicted_acceptance(law, 32_000) == pytest.approx(0.15, abs=0.005)


def test_no_number_of_records_serves_an_unidentified_cell():
    assert records_needed(Control("beneficial", 2, 0.2, 0.5, 1).law) is None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Control("good", 2, 0.5, 0.5, 1), "kind must be"),
        (lambda: Control("null", 1, 0.5, 0.5, 1), "classes must be"),
        (lambda: Control("null", 2, 0.0, 0.5, 1), "signal must"),
        (lambda: Protocol(repetitions=0), "repetitions must be"),
        (lambda: Protocol(lags=(1, 1)), "lags must hold"),
        (lambda: Protocol(alpha=1.0), "alpha must"),
    ],
)
def test_bad_designs_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
