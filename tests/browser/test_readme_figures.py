"""Every figure in the README's results is one that the last build computed."""

import re

import numpy as np
import pytest
from support.built_book import ROOT, glued

pytestmark = pytest.mark.browser

# NumPy 2.5 changed its large binomial draws. Of the chapters below, they move only this one's figures.
REDRAWN = ["sharper"] if np.lib.NumpyVersion(np.__version__) >= "2.5.0" else []

CLAIMS = {
    "audit_trials": [
        "real sizes of {real_sizes} items, it labels {real_share} of them, for a power of {real_power}",
        "highest error is {real_audit_error}",
        "PPI++ reaches {real_ppi_error} and the sequential sign test {real_sign_error}",
        "standard error near {noise}",
        "pools of {pool:,}, it takes {coarse_price} times",
        "{fine_price} times on fine ratings",
        "{nq_saving} on NQ301, {xs_saving} on XSTest, and {arena_saving} on Arena",
        "at level {level}",
    ],
    "fixed_set": [
        "the best of {tried}",
        "population {population_error:.0%} of the time",
        "its gain for {set_error:.1%}",
        "takes {season_reusing:,.0f} grades, against {season_afresh:,.0f} afresh and {season_answers:,} to",
    ],
    "real_noise": [
        "Of {pairs} pairs",
        "worse one certified in {wrong_any}",
        "did so in {wrong_best}, and certified {right_best} better",
    ],
    "panel": ["from {llm_wrong_1} to {llm_wrong_3}, but right ones from {llm_right_1} to {llm_right_3}"],
    "sharper": [
        "about {betting_one_way:,} noisy labels against {paper_one_way:,}",
        "{betting_upgrade:,} against the unrestricted certificate's {unrestricted_upgrade:,}",
    ],
    "scorecard": [
        "{algebra_reproduced} of {algebra_claims} claims of algebra",
        "{simulation_reproduced} of {simulation_claims} simulated",
        "{experiment_reproduced} of {experiment_claims} experimental",
        "{algebra_differs} differs outright, and {fitted_disagree} fitted",
    ],
}


def test_the_results_are_the_books():
    results = (ROOT / "README.md").read_text("utf-8").partition("## Results")[2].partition("\n## ")[0]
    for chapter, claims in CLAIMS.items():
        values = glued(chapter)
        for claim in claims:
            if chapter in REDRAWN:
                pattern = r"[\d,]+".join(map(re.escape, re.split(r"\{.*?\}", claim)))
            else:
                pattern = re.escape(claim.format_map(values))
            results, found = re.subn(pattern, "", results)
            assert found, claim.format_map(values)
    assert re.findall(r"\b\d\S*", results) == []
