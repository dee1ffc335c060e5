"""Sheets, as people hand them back."""

import csv
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
from support.commands import read_csv, truegain
from support.labelling import SECRETS, Labeller, audit_of, fill, label_by_sheets, save, start, write_logs

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.labelling.desk import Desk

AWKWARD = ("=1+1", "@SUM(A1)", "-2+3", "007", "1/2", "<r>x</r>", 'two\nlines, "quoted"', "مرحبا")


def sheet(audit, out="sheet.csv", *options, n=8):
    run = truegain("audit", "sheet", audit, "--n", n, "--out", out, *options)
    assert run.status == 0, run.err
    return out


def load(audit, path, *options):
    return truegain("audit", "load", audit, path, "--json", *options)


def grades(audit):
    with Desk(audit) as desk:
        return {task.row: answer.grades for task, answer in desk.state.final.items()}


def check_true_grades(audit, n):
    with Desk(audit) as desk:
        truth = {
            row: [float("good" in run.text) for run in desk.file.item(row).answers]
            for row, *_ in desk.state.final
        }
    assert grades(audit) == truth and len(truth) == n


def test_a_sheet_and_what_is_printed_with_it_are_blind(audit):
    audit = audit.rename("a.audit")
    printed = truegain("audit", "sheet", audit, "--out", "sheet.csv").out
    printed += truegain("audit", "load", audit, save(fill("sheet.csv"))).out
    assert [word for word in SECRETS if word in (Path("sheet.csv").read_text() + printed).lower()] == []


@pytest.mark.parametrize(
    ("right", "wrong", "dialect"),
    [
        ("Right", "Wrong", {}),
        (" right ", "WRONG", {"delimiter": ";"}),
        ("1.0", "0", {}),
        ("TRUE", "no", {"delimiter": "\t"}),
    ],
)
def test_sorting_respelling_and_resaving_change_nothing(audit, right, wrong, dialect):
    rows = fill(sheet(audit), lambda answer: right if "good" in answer else wrong)
    rows = [dict(reversed(row.items()), remark="") for row in sorted(rows, key=lambda row: row["grade_1"])]
    assert load(audit, save(rows, **dialect)).fields["new"] == 8
    check_true_grades(audit, 8)


def test_a_workbook_makes_the_round_trip(audit):
    book = openpyxl.load_workbook(sheet(audit, "sheet.xlsx"))
    for row in book["Items"].iter_rows(min_row=2):
        row[4].value, row[5].value = (int("good" in cell.value) for cell in row[2:4])
        row[7].value = "Ana"
    book.save("sheet.xlsx")
    assert load(audit, "sheet.xlsx").fields["new"] == 8
    check_true_grades(audit, 8)
    assert truegain("audit", "status", audit, "--json").fields["labellers"] == {"Ana": 8}


def test_a_workbooks_rows_are_tall_enough_or_say_so():
    run = truegain("audit", "sheet", audit_of("line\n" * 9, "short"), "--out", "a.xlsx", "--json")
    assert (
        openpyxl.load_workbook("a.xlsx")["Items"].row_dimensions[2].height >= 9 * 15
        and not run.fields["notes"]
    )
    assert truegain(
        "audit", "sheet", audit_of("line\n" * 99, "", out="b"), "--out", "b.xlsx", "--json"
    ).fields["notes"]


def test_models_text_stays_text():
    def awkward(system, row):
        return row | {"answer": AWKWARD[(int(row["id"][5:]) + system) % len(AWKWARD)]}

    audit = start(write_logs(edit=awkward))
    cells = [
        cell
        for row in openpyxl.load_workbook(sheet(audit, "a.xlsx", n=40))["Items"]["C:D"]
        for cell in row[1:]
    ]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {cell.value.strip() for cell in cells} == set(AWKWARD)
    rows = read_csv(sheet(audit, "a.csv", "--reclaim", n=40))
    assert not any(cell.startswith(("=", "@", "-")) for row in rows for cell in row)
    assert load(audit, save(fill("a.csv"))).fields["new"] == 40


def test_unfilled_rows_hold_up_the_verdict_and_come_first_on_the_next_sheet(audit):
    whole = fill(sheet(audit, n=60))
    part = [whole[0] | {"grade_1": "", "grade_2": ""}, whole[1] | {"grade_2": ""}, *whole[2:]]
    fields = load(audit, save(part)).fields
    assert (fields["new"], fields["empty"], fields["half_filled"]) == (len(whole) - 2, 1, 1)
    status = truegain("audit", "status", audit)
    assert status.status == 3 and "Waiting for an earlier item" in status.prose
    assert fill(sheet(audit, "next.csv")) == whole[:2]
    fields = load(audit, save(whole)).fields
    assert (fields["new"], fields["repeated"]) == (2, len(whole) - 2)
    assert truegain("audit", "status", audit).status == 0


def test_two_sheets_share_no_item_unless_the_first_is_reclaimed(audit):
    first, second = fill(sheet(audit, "1.csv")), fill(sheet(audit, "2.csv"))
    assert not any(row in first for row in second)
    assert fill(sheet(audit, "3.csv", "--reclaim")) == first


def test_a_sheet_never_replaces_another_and_then_hands_nothing_out(audit):
    before = Path(sheet(audit)).read_bytes(), audit.read_bytes()
    run = truegain("audit", "sheet", audit, "--out", "sheet.csv")
    assert run.status == 2 and "already exists" in run.err
    assert (Path("sheet.csv").read_bytes(), audit.read_bytes()) == before


def swap_answers(rows):
    return [row | {"answer_1": row["answer_2"], "answer_2": row["answer_1"]} for row in rows]


def sort_keys_alone(rows):
    return [
        row | {"truegain_key": other["truegain_key"]} for row, other in zip(rows, rows[::-1], strict=True)
    ]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: [*rows[:-1], rows[-1] | {"grade_2": "7"}], "row 8 below the header has '7' in grade_2"),
        (lambda rows: [*rows, rows[0]], "rows 1 and 9"),
        (lambda rows: [*rows, rows[0] | {"truegain_key": ""}], "not a key that was handed out"),
        (lambda rows: [rows[0] | {"truegain_key": "ta2-000000-00000000000000"}], "version 2"),
        (lambda rows: [rows[0] | {"truegain_key": "ta1-000000-00000000000000"}], "another audit"),
        (swap_answers, "no longer go with its key"),
        (sort_keys_alone, "no longer go with its key"),
    ],
)
def test_a_faulty_sheet_loads_nothing(audit, spoil, cause):
    run = load(audit, save(spoil(fill(sheet(audit)))))
    assert run.status == 2 and cause in run.err
    assert grades(audit) == {}


def test_an_answer_that_has_counted_cannot_be_changed(audit):
    rows = fill(sheet(audit))
    load(audit, save(rows[:4]))
    run = load(audit, save([rows[0] | {"grade_1": "?"}, *rows[1:]]))
    assert run.status == 2 and "changes 1 answer" in run.err
    check_true_grades(audit, 4)


def test_an_item_answered_on_the_page_meanwhile_keeps_that_answer(audit):
    rows = fill(sheet(audit))
    with Desk(audit) as desk:
        with desk.turn():
            desk.release(desk.on_sheets())
        ana = Labeller(desk)
        ana.answer(ana.send("next"), lambda card: [None, None])
    fields = load(audit, save(rows)).fields
    assert (fields["new"], fields["overtaken"]) == (7, 1)


def test_numbers_that_a_spreadsheet_respelled_still_go_with_their_rows():
    def number(system, row):
        place = int(row["id"][5:])
        return row | {"answer": f"{place % 3 + system}" + ".0" * (place % 2)}

    audit = start(write_logs(edit=number))
    rows = fill(sheet(audit, n=30))
    respelled = [{name: cell.removesuffix(".0") for name, cell in row.items()} for row in rows]
    assert load(audit, save(respelled)).fields["new"] == 30


def test_a_copied_tab_can_be_chosen(audit):
    rows, book = fill(sheet(audit)), openpyxl.Workbook()
    for title, count in (("first", 2), ("done", 8)):
        tab = book.create_sheet(title)
        for cells in (rows[0], *(row.values() for row in rows[:count])):
            tab.append(list(cells))
    book.save("both.xlsx")
    assert "--worksheet" in load(audit, "both.xlsx").err
    assert load(audit, "both.xlsx", "--worksheet", "done").fields["new"] == 8


def test_a_digit_is_no_grade_where_wrong_counts_as_one():
    audit = audit_of("poor", "good", grades=[1.0, 0.0])
    assert load(audit, save(fill(sheet(audit), lambda answer: "1"))).status == 2


def test_doubt_is_about_one_answer(audit):
    rows = fill(sheet(audit, n=2), lambda answer: "Right")
    fields = load(audit, save([rows[0] | {"grade_1": "?"}, rows[1] | {"grade_1": "?", "grade_2": ""}])).fields
    assert (fields["new"], fields["half_filled"]) == (1, 1)
    assert [set(pair) for pair in grades(audit).values()] == [{"cannot tell", 1.0}]


def test_a_half_that_is_graded_already_is_not_asked():
    audit = audit_of("A poor answer", "A good answer", earlier=[0.0, None])
    rows = fill(sheet(audit))
    assert {(row["answer_1"], row["answer_2"]) for row in rows} == {("A good answer", "")}
    assert "no answer with that number" in load(audit, save([rows[0] | {"grade_2": "Wrong"}])).err
    assert load(audit, save(rows)).fields["new"] == 8


@pytest.mark.parametrize(
    ("answers", "settings"),
    [
        (["good"], {"bar": 0.8}),
        ([*(f"poor {k}" for k in range(7)), "good"], {"best": True, "scope": "set"}),
    ],
    ids=["bar", "ranking"],
)
def test_a_bar_and_a_ranking_finish_by_sheets(answers, settings):
    audit = audit_of(*answers, n=60, **settings)
    assert len(fill(sheet(audit))[0]) == 5 + 2 * len(answers)
    assert load(audit, save(fill("sheet.csv"))).fields["new"] == 8
    assert label_by_sheets(audit).status == 0


def test_a_second_person_grades_the_overlap_blind_to_the_first():
    audit = audit_of("poor", "good", overlap=1.0)
    load(audit, save(first := fill(sheet(audit))), "--who", "Ana")
    second = fill(sheet(audit, "second.csv", "--second"), lambda answer: "")
    assert sorted(row["question"] for row in second) == sorted(row["question"] for row in first)
    again = save(fill("second.csv", lambda answer: "Wrong"))
    assert "someone else" in load(audit, again, "--who", "ana").err
    assert load(audit, again, "--who", "Ben").fields["new"] == 8
    assert truegain("audit", "sheet", audit, "--second", "--out", "third.csv").status == 1


def test_transcripts_are_readable_masked_and_hide_nothing():
    def run(action, words):
        turns = (
            Turn("system", "Be kind."),
            Turn("user", "Help."),
            Turn("assistant", calls=(ToolCall(action, "{}"),)),
        )
        return Response(words, (*turns, Turn("tool", "ok"), Turn("assistant", words)), (("passages", "P1"),))

    answers = run("cancel", "Done.\u202e"), run("delete", "Done (Orion).")
    (row,) = fill(sheet(audit_of(*answers, question="Help.", masked=["orion"]), n=1))
    assert row["question"] == "System:\n    Be kind.\n\nUser:\n    Help."
    first, second = sorted(row[f"answer_{side}"] for side in "12")
    assert (
        " ".join(first.split())
        == "Tool call: cancel {} Tool result: ok passages: P1 Final answer: Done.⟨U+202E⟩"
    )
    assert "delete {}" in second and "Orion" not in second


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_workbook_goes_through_libreoffice_and_back(tmp_path):
    def awkward(system, row):
        return row | {"answer": AWKWARD[(int(row["id"][5:]) + system) % len(AWKWARD)]}

    def convert(path, kind):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", "saved", path]
        subprocess.run(command, check=True, capture_output=True, timeout=240)

    audit = start(write_logs(edit=awkward))
    book = openpyxl.load_workbook(sheet(audit, "sheet.xlsx", n=30))
    for row in book["Items"].iter_rows(min_row=2):
        row[4].value, row[5].value = (int(cell.value == "=1+1") for cell in row[2:4])
    book.save("sheet.xlsx")
    convert("sheet.xlsx", "ods")
    convert("saved/sheet.ods", "csv:Text - txt - csv (StarCalc):59,34,76")
    with Path("saved/sheet.csv").open(encoding="utf-8", newline="") as file:
        texts = {
            row[name].strip()
            for row in csv.DictReader(file, delimiter=";")
            for name in ("answer_1", "answer_2")
        }
    assert texts == set(AWKWARD)
    assert load(audit, "saved/sheet.ods").fields["new"] == 30
    assert load(audit, "saved/sheet.csv").fields["repeated"] == 30
    with Desk(audit) as desk:
        for task, answer in desk.state.final.items():
            assert answer.grades == [run.text == "=1+1" for run in desk.file.item(task.row).answers]
