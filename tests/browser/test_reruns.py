"""The prose stays true under other parameters. These tests follow a build, and reuse its studies."""

import math
import re

import pytest
from support.built_book import ROOT
from support.reruns import cells_of, is_parameters, rerun, run_cells

from truegain.publishing.notebook import ParameterError

pytestmark = pytest.mark.browser

LEVEL = 0.025

# For each chapter: settings that turn its outcomes round, what it must then say, and what it must not.
FLIPPED = {
    "introduction": (
        {"records": 100, "copying": 0.025, "checks": 1},
        ["95% interval", "on 2.5% of the items"],
        [],
    ),
    "betting": ({"items": 20, "gain": 0.01, "stake": 0.9}, ["at most 2.5%", "With probability 97.5%"], []),
    "transport": ({"pairs": 10, "candidate_skill": 0.025}, ["the easiest 2.5%"], []),
    "separation": ({"persistence": "1/16", "success": 0.975}, ["97.5% of the time"], []),
    "separation_broad": ({"persistence": "1/16", "repetitions": 20}, ["at persistence 1/16"], []),
    "identification": ({"signal": 0.05, "lean": 1.0, "random_laws": 1}, [], []),
    "certification": ({"eta": 0.025, "repetitions": 20}, ["a power of 0.975"], []),
    "budgets": ({"epsilon": 0.5, "series": 20}, ["the candidate is not certified"], []),
    "sharper": ({"trials": 20, "repetitions": 20}, ["at level 0.025"], []),
    "monitoring": ({"repetitions": 20}, ["in 20 runs"], []),
    "experiments": ({"altered_cell": 44}, [], []),
    "nous_adapter": ({"n": 10, "method": "betting"}, ["the candidate is not certified"], []),
    "mutable_state": (
        {"runs": 1, "training": 20, "development": 20, "calibration": 20, "test": 20},
        ["gets 1 run.", "applied none"],
        ["which mended"],
    ),
    "minigrid": (
        {"runs": 1, "calibration_episodes": 10, "test_episodes": 10},
        ["has 1 run.", "No replacement was certified"],
        ["A certified policy can still"],
    ),
    "controls": ({"repetitions": 10, "grid_size": 100, "series": 10}, ["accepts 0 every time"], []),
    "witnesses": (
        {"replicates": 1, "calibration_records": 100},
        ["has 1 replicate at", "learned regions 0"],
        [],
    ),
    "limitations": (
        {"confusion": 0.025, "n": 100, "repetitions": 10},
        ["does not certify this"],
        ["is fragile"],
    ),
    "gold": (
        {"copying": 0.025, "gold_labels": 5, "trials": 5, "n_tickets": 200},
        ["reports do not certify it"],
        [],
    ),
    "real_noise": ({"gold_labels": 5, "repetitions": 2, "tied_samples": 2}, ["not exceed 2.5%"], []),
    "panel": ({"copying": 0.0, "records": 20, "win_rate": 0.0}, ["certified by 0 of the three"], []),
    "own_data": ({"n_questions": 200, "flattery": 0.025, "sheet_size": 2}, ["passes 2.5% of"], []),
    "fixed_set": (
        {"items": 20, "tries": 1, "teams": 10, "runs": 1, "seasons": 1},
        ["tries 1 prompt,", "cost of 1 season on", "probability 97.5%"],
        ["Yet the audit"],
    ),
    "audit": (
        {"budget": 3, "runs": 10},
        ["does not certify the candidate", "at level 2.5%"],
        ["finds the candidate worse, "],
    ),
    "audit_existing": (
        {"unsafe": 1, "items": 100, "samples": 2},
        ["With 1 unsafe answer in", "at level 2.5%"],
        [],
    ),
    "audit_trials": ({"runs": 5}, ["we draw 5 pools"], []),
    "corrections": ({"epsilon": 0.025, "random_laws": 2}, ["a budget of 2.5%"], []),
}
# These have no parameter that is a number.
UNCHANGING = {"api", "scorecard"}

ONE_OF_MANY = re.compile(
    r"(?<![\d.,/−-])(?<!class )(?<!source )(?<!state )(?<!Theorem )(?<!and )\b1 (?:\w+ )?"
    r"(?:run|time|label|item|record|sample|pair|cell|table|replicate|episode|answer|judge|grade|model|check)s\b"
)


def test_every_chapter_is_rerun():
    assert {path.stem for path in ROOT.glob("notebooks/*.md")} == FLIPPED.keys() | UNCHANGING


@pytest.mark.parametrize("name", FLIPPED)
@pytest.mark.filterwarnings("error")
def test_the_prose_follows_the_outcome(name, monkeypatch):
    settings, said, unsaid = FLIPPED[name]
    monkeypatch.chdir(ROOT)
    if re.search(r"^alpha =", next(filter(is_parameters, cells_of(name))).source, re.M):
        settings = {"alpha": LEVEL, **settings}
    run = rerun(name, **settings)
    assert [words for words in said if words not in run.prose] == []
    assert [words for words in unsaid if words in run.prose] == []
    assert ONE_OF_MANY.findall(run.prose) == []
    for value, text in run.shown:
        if value in (LEVEL, 1 - LEVEL) and text.endswith("%"):
            assert math.isclose(float(text[:-1]), 100 * value), f"{value} is shown as {text}"


@pytest.mark.parametrize("name", FLIPPED)
def test_a_bad_parameter_is_refused_before_any_work(name):
    cells = [cell for cell in cells_of(name) if cell.cell_type == "code"]
    start = next(position for position, cell in enumerate(cells) if is_parameters(cell))
    numbers = re.findall(r"^(?!seed)(\w+) = [\d.]", cells[start].source, re.M)
    assert numbers
    for parameter in numbers:
        with pytest.raises(ParameterError):
            run_cells(cells[: start + 3], {parameter: -1})


def test_the_check_on_plurals_can_fail():
    assert ONE_OF_MANY.search("over 1 runs of") and ONE_OF_MANY.search("uses 1 gold labels")
    assert not ONE_OF_MANY.search("over 21 runs, 1 run and 0.1 times")
