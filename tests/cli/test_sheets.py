"""What happens to a sheet between `sample` and `certify` does not approve the wrong model."""

import json
from pathlib import Path

import openpyxl
import pandas
import pytest
from support.commands import COLUMNS, HEADER, fill_sheet, next_step, read_csv, truegain, upgrade, write_csv
from support.labelling import audit_of

from truegain.workflows.sample import sample

FROZEN = Path(__file__).parent


def draw(rows, *words, n=40, header=HEADER):
    return truegain(
        "sample", write_csv("t.csv", rows, header), *COLUMNS, "--n", n, "--out", "s.csv", *words, "--json"
    )


def duel(old, new, truths):
    """Rows on which the models differ, with these true labels, and some on which they agree."""
    rows = [(old, new, truth, truth) for truth in truths] + [(label,) * 4 for label in (old, new)] * 15
    return [[f"T{i}", *row] for i, row in enumerate(rows)]


TIE = duel("no", "yes", ["no", "yes"] * 20)
SWEEP = duel("no", "yes", ["yes"] * 40)


@pytest.mark.parametrize("order", [lambda row: 0, lambda row: not row[-2]], ids=["as drawn", "gaps last"])
def test_skipped_rows_count_against_the_candidate_however_the_sheet_is_sorted(order):
    drawn = draw(TIE, "--show", "truth")
    header, rows = fill_sheet("s.csv", lambda row: row["truth"] if row["truth"] == "yes" else "")
    rows[-1][-2] = rows[-1][-2] or "?"
    write_csv("s.csv", sorted(rows, key=order), header)
    run = next_step(drawn)
    assert [run.status, *map(run.fields.get, ("wins", "losses", "skipped"))] == [1, 20, 20, 20]


@pytest.mark.parametrize(
    ("labelled", "kept", "status"),
    [(slice(-1, None), 40, 1), (slice(12), 40, 3), (slice(38), 40, 0), (slice(38), 38, 3)],
    ids=["the last alone", "stopped early", "nearly all", "the rest deleted"],
)
def test_every_row_drawn_and_not_labelled_counts_against_the_claim(labelled, kept, status):
    drawn = draw(SWEEP)
    header, *rows = read_csv("s.csv")
    filled = [[*row[:-2], "yes" if row in rows[labelled] else "", row[-1]] for row in rows]
    write_csv("s.csv", filled[:kept], header)
    run = next_step(drawn)
    assert run.status == status and run.fields["verdict"] != "worse"
    assert [blocker["code"] for blocker in run.fields["blockers"]] == ["missing-rows"] * (kept < 40)


def test_a_workbook_shows_chats_as_text_and_comes_back():
    chat = json.dumps([{"role": "user", "content": "Is it a cat?"}])
    frame = pandas.DataFrame([[*row, chat] for row in SWEEP], columns=[*HEADER, "messages"])
    done = sample(frame, "s.xlsx", incumbent="old", candidate="new", id="id", show="messages", n=40)
    book = openpyxl.load_workbook("s.xlsx")
    assert len(done["rows"]) == 40 and book["Items"]["B2"].value == "User:\n    Is it a cat?"
    for cell in book["Items"]["E"][1:]:
        cell.value = "yes"
    book.save("s.xlsx")
    assert (
        truegain("certify", write_csv("t.csv", SWEEP), *COLUMNS, "--id", "id", "--sheet", "s.xlsx").status
        == 0
    )
    assert "a sheet for `truegain certify" in truegain("audit", "load", audit_of("a", "b"), "s.xlsx").err


def test_deleting_hard_rows_is_refused():
    drawn = draw(TIE, "--show", "truth")
    header, rows = fill_sheet("s.csv", lambda row: row["truth"])
    write_csv("s.csv", [row for row in rows if row[-2] == "yes"], header)
    assert "drawn before its last label" in next_step(drawn).err


@pytest.mark.parametrize("first_column", [0, 1], ids=["with table_row", "without"])
def test_a_sort_that_leaves_the_keys_behind_is_refused(first_column):
    drawn = draw(upgrade(), "--show", "truth")
    header, rows = fill_sheet("s.csv", lambda row: row["truth"])
    moved = [[*row[first_column:-1], other[-1]] for row, other in zip(sorted(rows), rows, strict=True)]
    write_csv("s.csv", moved, header[first_column:])
    assert "rows and keys disagree" in next_step(drawn).err


@pytest.mark.parametrize(
    ("old", "new", "typed"), [("007", "008", "8"), ("1.20", "1.10", "1.1"), ("1.20", "1.10", "1,1")]
)
def test_zeros_that_a_spreadsheet_dropped_are_restored(old, new, typed):
    drawn = draw(duel(old, new, [new] * 40))
    fill_sheet("s.csv", lambda row: typed)
    assert next_step(drawn).fields["wins"] == 40


def test_dropped_zeros_are_refused_where_both_spellings_are_classes():
    drawn = draw(duel("01", "1", ["01"] * 40), "--classes", "01", "1")
    fill_sheet("s.csv", lambda row: "1")
    assert "may be any of '01', '1'" in next_step(drawn).err
    fill_sheet("s.csv", lambda row: "'1")
    assert next_step(drawn).fields["wins"] == 40


def test_the_worksheet_of_a_sheet_can_be_chosen():
    draw(SWEEP)
    book = openpyxl.Workbook()
    for title, label in (("first try", "no"), ("final", "yes")):
        tab = book.create_sheet(title)
        header, rows = fill_sheet("s.csv", lambda row, label=label: label)
        for row in [header, *rows]:
            tab.append(row)
    book.save("s.xlsx")
    command = ("certify", "t.csv", *COLUMNS, "--sheet", "s.xlsx", "--json")
    assert "Choose one with --worksheet" in truegain(*command).err
    assert "no worksheet 'last'" in truegain(*command, "--worksheet", "last").err
    assert truegain(*command, "--worksheet", "final", "--receipt", "r.json").fields["wins"] == 40
    assert truegain("verify", "r.json", "t.csv", "--sheet", "s.xlsx").status == 0


def test_the_default_sheet_gives_nothing_away():
    rows = [
        [i, old, f"{new.title()}.", judge, truth, "0.9", "Because", f"Is {i} wild?"]
        for i, old, new, judge, truth in upgrade()
    ]
    run = draw(rows, header=[*HEADER[:4], "gpt", "new_p", "JudgeRationale", "question"])
    header, *sheet = read_csv("s.csv")
    assert header == ["table_row", "id", "question", "option_1", "option_2", "gold", "truegain_key"]
    assert {option for row in sheet for option in row[3:5]} == {"cat", "dog", "fox"}
    assert "'gpt', 'new_p', 'JudgeRationale'" in " ".join(run.fields["notes"])


def test_the_frozen_version_2_sheet_and_receipt_still_verify():
    folder = FROZEN / "version_2"
    run = truegain(
        "verify",
        folder / "receipt.json",
        FROZEN / "version_1/table.csv",
        "--sheet",
        folder / "sheet.csv",
        "--json",
    )
    assert (run.status, run.fields["accepted"]) == (0, True)


def test_a_doubt_that_depends_on_the_verdict_is_shown_by_sample_and_plan():
    rows = [[id_, old if i % 9 else "I cannot say", *rest] for i, (id_, old, *rest) in enumerate(upgrade())]
    assert any("doubtful-labels" in note for note in draw(rows).fields["notes"])
    planned = truegain("plan", "t.csv", *COLUMNS, "--method", "hoeffding", "--json").fields
    assert any("'I cannot say'" in note for note in planned["notes"])


def test_a_blocker_in_the_table_stops_the_draw_before_anyone_labels():
    rows = [[*row[:3], row[3] if i % 9 else "I cannot say", row[4]] for i, row in enumerate(upgrade())]
    (code,) = truegain("certify", write_csv("t.csv", rows), *COLUMNS, "--epsilon", 0, "--json").codes
    refused = draw(rows)
    assert (refused.status, f"--allow {code}" in refused.err, Path("s.csv").exists()) == (2, True, False)
    allowed = draw(rows, "--allow", code).fields
    assert [(each["code"], each["allowed"]) for each in allowed["blockers"]] == [(code, True)]
    assert code in allowed["notes"][0] and code in allowed["summary"]["command"]
