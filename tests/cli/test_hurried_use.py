"""Ordinary slips, each of which could approve the worse model."""

import shutil
from pathlib import Path

import pytest
from support.commands import COLUMNS, HEADER, truegain, upgrade, write_csv

LOGS = Path(__file__).parents[1] / "reading" / "logs"
PAIR = ("--incumbent", "old", "--candidate", "new", "--preference", "winner")
N = 200


def battles(header, winner):
    """The candidate is on the first side in nine rows of ten, and wins three of ten."""
    sides = [("new", "old") if i >= N // 10 else ("old", "new") for i in range(N)]
    rows = [(*pair, winner(pair, "new" if i % 10 < 3 else "old")) for i, pair in enumerate(sides)]
    return write_csv("battles.csv", rows, (*header, "winner"))


@pytest.mark.parametrize("sides", [(), ("--sides", "old", "new"), ("--sides", "new", "old")])
def test_a_winners_name_means_that_system_on_either_side(sides):
    table = battles(("model_a", "model_b"), lambda pair, name: name)
    assert truegain("compare", table, *PAIR, *sides, "--json").fields["gain"] == pytest.approx(-0.4)


def test_systems_that_change_sides_in_unknown_columns_are_not_read_as_fixed():
    table = battles(("on_left", "on_right"), lambda pair, name: ("left", "right")[pair.index(name)])
    run = truegain("compare", table, *PAIR, "--sides", "left", "right")
    assert (run.status, "change sides" in run.prose, "'on_left', 'on_right'" in run.prose) == (2, True, True)
    table = battles(("on_left", "on_right"), lambda pair, name: name)
    assert truegain("compare", table, *PAIR, "--json").fields["gain"] == pytest.approx(-0.4)


def test_folders_of_inspect_logs_read_as_their_files_do():
    logs = [LOGS / f"inspect_{name}.eval" for name in ("old", "new")]
    for folder, held in (("a", logs[:1]), ("b", logs[1:]), ("both", logs)):
        Path(folder, "logs").mkdir(parents=True)
        for log in held:
            shutil.copy(log, Path(folder, "logs"))
    options = ("--score", "includes", "--empty", "lowest", "--json")
    found, expected = (truegain("compare", *inputs, *options).fields for inputs in (("a", "b"), logs))
    assert [found[key] for key in ("names", "n", "gain")] == [expected[key] for key in ("names", "n", "gain")]
    assert "several logs of the task" in truegain("compare", "both", "b", *options).prose


def with_abstentions():
    """The column `judge` is blank wherever the worse model, `old`, is wrong."""
    return write_csv("gaps.csv", [[*row[:3], row[3] * (row[1] == row[4]), row[4]] for row in upgrade()])


def test_a_judges_gaps_never_choose_the_rows_that_gold_decides_on():
    labels = ("--gold", "truth")
    words = ("certify", with_abstentions(), "--incumbent", "new", "--candidate", "old", "--report", "judge")
    assert truegain(*words, *labels, "--empty", "drop", "--json").codes == ["missing-rows"]
    assert truegain(*words, *labels, "--empty", "label").status == 1


def test_every_judge_is_checked_against_gold():
    table = write_csv("t.csv", [[*row, row[1]] for row in upgrade()], [*HEADER, "echo"])
    notes = truegain("certify", table, *COLUMNS, "--report", "echo", "--gold", "truth", "--json").fields[
        "notes"
    ]
    checks = {note.split(":")[0]: "does not contradict" in note for note in notes if "': " in note}
    assert checks == {"'judge'": True, "'echo'": False}


def preferences(rows, header):
    return write_csv("t.csv", [(i, *row) for i, row in enumerate(rows)], ("id", *header))


def test_sides_are_named_by_their_generators_and_a_tie_has_a_code():
    table = preferences(
        [("new", "old", x) for x in [1] * 6 + [2, 0, 0, 1.5]], ("generator_1", "generator_2", "winner")
    )
    assert "--tie CODE" in truegain("compare", table, *PAIR, "--sides", 1, 2).err
    assert truegain("compare", table, *PAIR, "--sides", 1, 2, "--tie", 0, "--json").fields["gain"] == 0.5


def test_both_orders_cancel_a_judges_taste_for_a_side():
    table = preferences(
        [("old", "new", "model_2", "model_1")] * 40, ("model_1", "model_2", "winner", "again")
    )
    assert truegain("compare", table, *PAIR, "--json").codes == ["judge-only"]
    assert truegain("compare", table, *PAIR, "--preference", "again", "--json").fields["gain"] == 0


def test_a_failed_grading_can_be_declared():
    table = preferences([(-1 if i % 2 else 8, 8) for i in range(40)], ("old_score", "new_score"))
    words = ("compare", table, *PAIR[:4], "--range", 1, 10)
    assert "--missing -1" in truegain(*words).err
    run = truegain(*words, "--missing", -1, "--json")
    assert (run.status, run.fields["gain"], run.fields["accounts"][0]["ungraded"]) == (1, 0, 20)
