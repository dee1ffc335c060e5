from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from truegain.experiments.claims.claim import Claim, Passage

AT = Passage("sec-x", "source")


@pytest.mark.parametrize(
    ("reported", "ours", "shown", "verdict"),
    [
        (".135", 0.1354, "0.135", "reproduced"),
        (".135", 0.1356, "0.136", "differs"),
        ("1.83%", 0.018275, "1.83%", "reproduced"),
        ("1.83%", 0.01487, "1.49%", "differs"),
        ("−.6", -0.6, "−0.6", "reproduced"),
        ("9/46", Fraction(9, 46), "9/46", "reproduced"),
        ("9/46", 0.1957, "0.1957", "differs"),
        ("25,506", 25507, "25,507", "differs"),
        ("1.16e-21", 1.158e-21, "1.16e-21", "reproduced"),
        ("1.16e-21", 2e-21, "2.00e-21", "differs"),
    ],
)
def test_an_exact_figure_is_judged_at_its_printed_precision(reported, ours, shown, verdict):
    claim = AT.exact("claim", reported, ours)
    assert (claim.reported, claim.ours, claim.verdict) == (reported, shown, verdict)


@pytest.mark.parametrize(
    ("ours", "verdict"), [(0.50004, "reproduced"), (0.5195, "within sampling error"), (0.4802, "differs")]
)
def test_a_sampled_figure_is_judged_by_a_two_sided_test(ours, verdict):
    assert AT.sampled("claim", "50.00%", ours, standard_error=0.01).verdict == verdict


@given(st.integers(1, 9), st.floats(0.01, 0.99))
def test_a_draw_is_judged_as_scipys_binomial_test_judges_it(reported, chance):
    claim = AT.draw("claim", reported, 0, chances=[chance] * 9)
    assert (claim.verdict == "differs") == (binomtest(reported, 9, chance).pvalue < 0.05)


def test_a_draw_gives_its_probability_with_unequal_chances():
    claim = AT.draw("claim", 2, 2, chances=[1.0, 0.5, 0.2])
    assert (claim.ours, claim.verdict) == ("2 of 3", "reproduced")
    assert "probability 0.500" in claim.note


def test_matching_an_unlikely_count_is_called_luck():
    notes = [AT.draw("claim", count, count, chances=[0.166] * 9).note for count in (1, 4)]
    assert ["luck" in note for note in notes] == [False, True]


@pytest.mark.parametrize(
    ("ours", "opening"), [(0.5, "match"), (0.51, "are within sampling error"), (0.6, "disagree")]
)
def test_a_fitted_row_says_whether_it_agrees(ours, opening):
    claim = AT.sampled("claim", "50.0%", ours, standard_error=0.01).fitted("We chose it.")
    assert (claim.verdict, claim.disagrees) == ("fitted", opening == "disagree")
    assert claim.note.startswith(f"The figures {opening}.")
    assert claim.note.endswith("We chose it.")


def test_a_failed_statement_differs():
    verdicts = [AT.statement("claim", "< 1", "2", holds=holds).verdict for holds in (True, False)]
    assert verdicts == ["reproduced", "differs"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: AT.exact("claim", "1", 1).fitted(" "), "needs a comparison and a reason"),
        (lambda: AT.not_checkable("claim", "1", note=""), "note is required"),
        (lambda: Claim("claim", "source", "1", "1", "close"), "verdict must be"),
        (lambda: AT.exact("claim", "about 3", 3), "one number as printed"),
        (lambda: AT.exact("claim", "3", float("nan")), "ours must be finite"),
        (lambda: AT.sampled("claim", "3", 3, standard_error=-1), "standard_error"),
        (lambda: AT.draw("claim", 3, 0, chances=[0.5]), "between 0 and the 1 trials"),
        (lambda: AT.draw("claim", 0, 0, chances=[2]), "chances must"),
    ],
)
def test_bad_claims_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
