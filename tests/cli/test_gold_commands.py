import shlex
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from support.commands import COLUMNS, HEADER, fill_sheet, read_csv, truegain, upgrade, write_csv

from truegain import certify_with_gold, sample_disagreements


def draw_and_label(table, *words, out="sheet.csv"):
    """Draw a sheet and fill it in from the truth, which the table carries along."""
    shown = ("--show", read_csv(table)[0][0], "truth")
    assert truegain("sample", table, *COLUMNS, "--n", 40, "--out", out, *shown, *words).status == 0
    return fill_sheet(out, lambda row: row["truth"])


def with_sheet(table, sheet="sheet.csv", *words):
    return truegain("certify", table, *COLUMNS, "--gold", "gold", "--sheet", sheet, *words, "--json")


@pytest.mark.parametrize("clustered", [False, True])
def test_the_commands_agree_with_the_library(clustered):
    rows = [[*row, f"p{i // 4}"] for i, row in enumerate(upgrade())]
    table = write_csv("t.csv", [*rows[:9], [], [""] * 6, *rows[9:]], [*HEADER, "page"])
    _, old, new, judge, truth, pages = zip(*rows, strict=True)
    words, clusters = (("--cluster", "page"), pages) if clustered else ((), None)
    drawn = sample_disagreements(old, new, 40, clusters=clusters, rng=5)
    _, sheet = draw_and_label(table, "--seed", 5, *words)
    assert [row[:2] for row in sheet] == [[str(i + 1), f"T{i}"] for i in drawn]

    gold = [label if i in drawn else None for i, label in enumerate(truth)]
    expected = certify_with_gold(old, new, gold, report=judge, clusters=clusters).to_dict()
    joined = with_sheet(table, "sheet.csv", *words).fields
    del expected["notes"]
    assert {name: joined[name] for name in expected} == expected
    write_csv(
        "in.csv", [[*row, label] for row, label in zip(rows, gold, strict=True)], [*HEADER, "page", "gold"]
    )
    inline = truegain("certify", "in.csv", *COLUMNS, "--gold", "gold", *words, "--json").fields
    assert inline | {"summary": None} == joined | {"summary": None}


def test_the_sheet_hides_who_said_what(table):
    truegain("sample", table, *COLUMNS, "--out", "sheet.csv", "--show", "id")
    header, *rows = read_csv("sheet.csv")
    assert header == ["table_row", "id", "option_1", "option_2", "gold", "truegain_key"]
    assert len(rows) == 100
    assert all(row[2] < row[3] and row[4] == "" for row in rows)


def test_the_suggested_commands_run_as_printed():
    table = write_csv("my table.csv", upgrade(), ["id", "-old", "it's new", "judge", "truth"])
    run = truegain("certify", table, "--incumbent=-old", "--candidate", "it's new", "--report", "judge")
    for status in (0, 3):
        run = truegain(*shlex.split(run.out.rpartition("    truegain ")[2].partition("\n")[0]))
        assert run.status == status


def test_gold_on_agreements_alone_is_refused():
    rows = upgrade()
    write_csv("t.csv", [[*row[:4], row[4] if row[1] == row[2] else ""] for row in rows])
    assert "has no label on any row where" in truegain("certify", "t.csv", *COLUMNS, "--gold", "truth").err


def test_formulas_are_disarmed_and_come_back_through_a_sorted_workbook():
    rows = upgrade(labels=("=1+1", "@é", "-1"))
    table = write_csv("t.csv", [[f"+{row[0]}", *row[1:]] for row in rows], ["=id", *HEADER[1:]])
    header, sheet = draw_and_label(table)
    assert {cell[0] for row in [header, *sheet] for cell in row if cell != "-1"}.isdisjoint("=+-@")
    book = openpyxl.Workbook()
    for row in [header, *sorted(sheet)]:
        book.active.append([-1 if cell == "-1" else cell for cell in row[::-1]])
    book.save("sheet.xlsx")
    assert with_sheet(table, "sheet.xlsx").fields["interval"] == with_sheet(table).fields["interval"]
    assert with_sheet(table).fields["labelled"] == 40


def test_gold_overrules_a_judge_that_copies_the_worse_policy():
    rng = np.random.default_rng(0)
    rows = [[i, new, old, old if rng.random() < 0.8 else y, z] for i, old, new, y, z in upgrade()]
    table = write_csv("t.csv", rows)
    assert truegain("certify", table, *COLUMNS, "--epsilon", 0).status == 0
    draw_and_label(table)
    run = with_sheet(table, "sheet.csv", "--epsilon", 0)
    assert (run.status, run.fields["accepted"], run.fields["noisy"]["accepted"]) == (1, False, True)
    assert run.fields["channel"]["contradicted"]
    text = truegain("certify", table, *COLUMNS, "--sheet", "sheet.csv", "--html", "page.html").prose
    assert "Gold contradicts the channel assumption" in text
    assert "which gold contradicts" in Path("page.html").read_text(encoding="utf-8")


def test_gold_needs_no_report_and_its_receipt_covers_the_labels(table):
    header, rows = draw_and_label(table)
    assert truegain("certify", table, *COLUMNS[:4], "--sheet", "sheet.csv", "--receipt", "r.json").status == 0
    assert truegain("verify", "r.json", table, "--sheet", "sheet.csv").status == 0
    assert "give it with --sheet" in truegain("verify", "r.json", table).err
    write_csv("sheet.csv", rows[:-1], header)
    assert truegain("verify", "r.json", table, "--sheet", "sheet.csv").status == 1
    assert [blocker["code"] for blocker in with_sheet(table).fields["blockers"]] == ["missing-rows"]


@pytest.mark.parametrize(
    "rows", [upgrade(seed=1), upgrade()[::-1], upgrade()[:-1]], ids=["other", "moved", "cut"]
)
def test_a_sheet_from_another_table_is_refused(table, rows):
    draw_and_label(table)
    assert "was not drawn from other.csv" in with_sheet(write_csv("other.csv", rows)).fields["error"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda rows: [*rows, rows[0]], "twice"),
        (lambda rows: [*rows, ["7", "T6", "cat", "cat", "dog", "cat", ""]], "not a key"),
        (lambda rows: [[*rows[0][:-1], "tg3-r40-1-0"]], "has version 3"),
        (lambda rows: [[*rows[0][:-2], "wolf", rows[0][-1]]], "holds 'wolf' (1 row), but the labels are"),
    ],
)
def test_a_spoilt_sheet_is_refused(table, edit, message):
    header, rows = draw_and_label(table)
    write_csv("sheet.csv", edit(rows), header)
    assert message in with_sheet(table).fields["error"]


def test_two_draws_cannot_be_mixed_even_at_one_size(table):
    header, first = draw_and_label(table)
    _, second = draw_and_label(table, "--seed", 1, out="second.csv")
    fresh = [row for row in second if row[0] not in {row[0] for row in first}]
    write_csv("sheet.csv", first[:20] + fresh[:20], header)
    assert "several draws" in with_sheet(table).fields["error"]


def test_a_draw_over_rows_cannot_serve_a_verdict_over_clusters(table):
    draw_and_label(table)
    assert "drawn without --cluster" in with_sheet(table, "sheet.csv", "--cluster", "id").fields["error"]


def test_sampling_never_destroys_work(table):
    command = ("sample", table, *COLUMNS, "--n", 40, "--show", "id", "truth", "--out")
    assert [truegain(*command, "sheet.csv").status for _ in range(2)] == [0, 0]
    draw_and_label(table)
    labelled = Path("sheet.csv").read_bytes()
    assert "may hold someone's labels" in truegain(*command, "sheet.csv").err
    assert "is also an input" in with_sheet(table, "sheet.csv", "--receipt", "sheet.csv").err
    assert "is also an input" in truegain(*command, table).err
    assert "must end in" in truegain(*command, "sheet.json").err
    assert Path("sheet.csv").read_bytes() == labelled
