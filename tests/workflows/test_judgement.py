"""The blockers that only a whole table of class labels shows."""

import numpy as np
import pytest
from support.commands import HEADER, upgrade, write_csv

from truegain.reading.layout import Layout
from truegain.reading.records import read_records
from truegain.workflows.judgement import judge


@pytest.fixture
def codes(tmp_path):
    def standing(rows, header=HEADER, **layout):
        records = read_records(write_csv(tmp_path / "t.csv", rows, header), Layout("old", "new", **layout))
        judgement = judge(records, epsilon=0)
        found = [blocker.code for blocker in judgement.gate.standing]
        assert judgement.verdict == "better" and judgement.to_dict()["accepted"] == (not found)
        assert judge(records, epsilon=0, allow=found).accepted
        return found

    return standing


def test_clean_tables_need_no_flags(codes):
    rows = upgrade()
    assert codes(rows, report="judge") == codes(rows, report="judge", gold="truth") == []
    sampled = [[*row[:4], row[4] if k % 4 == 0 else ""] for k, row in enumerate(rows)]
    assert codes(sampled, gold="truth") == []


def test_a_judge_that_equals_the_candidate_blocks_unless_gold_decides(codes):
    rows = [[id_, old, new, new, truth] for id_, old, new, _, truth in upgrade()]
    assert codes(rows, report="judge") == ["judge-copies"]
    assert codes(rows, report="judge", gold="truth") == []


def test_grades_in_place_of_answers_block(codes):
    assert codes(upgrade(labels=("Correct", "Incorrect")), gold="truth") == ["doubtful-labels"]


def test_a_sheets_column_pasted_at_the_top_of_the_table_blocks(codes):
    rng = np.random.default_rng(0)
    old = rng.choice(["a", "b"], 600)
    new = np.where(rng.random(600) < 0.5, "b", old)
    pasted = [*rng.choice(["a", "b"], 200, p=[0.1, 0.9]), *[""] * 400]
    rows = list(zip(old, new, pasted, strict=True))
    assert codes(rows, ["old", "new", "truth"], gold="truth") == ["misplaced-gold"]


@pytest.mark.parametrize(("lost", "expected"), [(1, []), (200, ["missing-rows"])])
def test_rows_left_out_block_only_if_they_could_hold_the_gain(codes, lost, expected):
    rows = upgrade()
    for row in rows[:lost]:
        row[2] = ""
    assert codes(rows, report="judge", empty="drop") == expected


@pytest.mark.parametrize(("ids", "expected"), [(599, []), (3, ["dependent-items"])])
def test_a_repeating_id_blocks_only_if_the_verdict_needs_independent_rows(codes, ids, expected):
    rows = [[f"T{k % ids}", *row[1:]] for k, row in enumerate(upgrade())]
    assert codes(rows, report="judge", id="id") == expected


@pytest.mark.parametrize("judges", [["judge", "truth"], ["truth", "judge"]])
def test_any_judge_of_a_panel_can_show_that_the_gold_rows_were_chosen(codes, judges):
    rng = np.random.default_rng(0)
    new, right, aimless = rng.integers(2, size=(3, 2000))
    truth = np.where(right, new, 1 - new)
    gold = np.where(right & (np.arange(2000) < 400), truth.astype(str), "")
    rows = list(zip(range(2000), 1 - new, new, aimless, truth, gold, strict=True))
    assert codes(rows, [*HEADER, "checked"], report=judges, gold="checked") == ["not-random"]
