"""`certify` and `sample` on separate files that are matched by id."""

import json
from pathlib import Path

import pytest
from support.commands import COLUMNS, fill_sheet, next_step, truegain, upgrade, write_csv

ROWS = upgrade(300)
FILES = ("old.jsonl", "new.jsonl", "judge.csv")
NAMES = ("--id", "id", "--incumbent", "old.out.answer", "--candidate", "new.out.answer", "--report", "label")
NAMES += ("--epsilon", 0)


def write_files(old=ROWS, new=ROWS[::-1], judge=ROWS[7:] + ROWS[:7]):
    for name, rows, column in (("old", old, 1), ("new", new, 2)):
        records = (
            {
                "id": row[0],
                "text": f"about {row[0]}",
                "ms": len(name) + column,
                "out": {"answer": row[column]},
            }
            for row in rows
        )
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    write_csv("judge.csv", [[row[0], row[3]] for row in judge], ["id", "label"])


def figures(run):
    return [run.fields[name] for name in ("accepted", "n", "bound", "interval")]


def on_one_table(rows):
    return figures(truegain("certify", write_csv("one.csv", rows), *COLUMNS, "--epsilon", 0, "--json"))


def test_files_in_any_order_give_the_verdict_of_one_table_and_a_receipt():
    write_files()
    run = truegain("certify", *FILES, *NAMES, "--receipt", "r.json", "--json")
    assert (figures(run), run.codes) == (on_one_table(ROWS), [])
    Path("old.jsonl").rename("archived.jsonl")
    assert truegain("verify", "r.json", "archived.jsonl", *FILES[1:]).status == 0
    assert truegain("verify", "r.json", "new.jsonl", "archived.jsonl", "judge.csv").status == 1
    assert "3 files, in this order: old, new, judge" in truegain("verify", "r.json", "new.jsonl").err


def test_every_unmatched_row_is_counted_in_every_form():
    write_files(new=ROWS[20:], judge=ROWS[:-5])
    run = truegain("certify", *FILES, *NAMES, "--json", "--html", "page.html")
    assert figures(run)[1:] == on_one_table(ROWS[20:-5])[1:]
    assert run.fields["unmatched"] == {"old": 25, "new": 5, "judge": 20}
    texts = [truegain("certify", *FILES, *NAMES, *form).prose for form in ((), ("--markdown",))]
    for text in (*texts, run.fields["notes"][0], Path("page.html").read_text()):
        assert "Left out 25 rows of old.jsonl" in text


def test_a_file_of_gold_labels_may_cover_a_few_items():
    write_files()
    disputed = [row for row in ROWS if row[1] != row[2]][:30]
    write_csv("people.csv", [[row[0], row[4]] for row in disputed], ["id", "truth"])
    fields = truegain("certify", *FILES, "people.csv", *NAMES, "--gold", "truth", "--json").fields
    assert (fields["n"], fields["wins"]) == (300, sum(row[2] == row[4] for row in disputed))


def test_a_sheet_drawn_by_id_is_blind_and_survives_a_new_order_of_the_files():
    write_files()
    drawn = truegain("sample", *FILES, *NAMES, "--n", 30, "--out", "sheet.csv", "--json")
    truth = {row[0]: row[4] for row in ROWS}
    header, _ = fill_sheet("sheet.csv", lambda row: truth[row["old.id"]])
    assert header[1:-4] == ["old.id", "old.text"]
    wins = sum(ROWS[row - 1][2] == ROWS[row - 1][4] for row in drawn.fields["rows"])
    write_files(old=ROWS[::-1])
    assert next_step(drawn).fields["wins"] == wins


@pytest.mark.parametrize(("lost", "codes"), [(1, []), (120, ["missing-rows"])])
def test_items_that_a_model_lacks_block_only_if_they_could_overturn_the_gain(lost, codes):
    write_files(new=ROWS[lost:])
    assert truegain("certify", *FILES, *NAMES, "--json").codes == codes


@pytest.mark.parametrize(("shift", "codes"), [(0, []), (1, ["different-questions"])])
def test_an_id_stands_for_one_question_as_in_a_comparison(shift, codes):
    write_csv("a.csv", [[i, f"Text {i}", row[1]] for i, row in enumerate(ROWS)], ["id", "text", "old"])
    rows = [[i, f"Text  {i + shift}", *row[2:4]] for i, row in enumerate(ROWS)]
    write_csv("b.csv", rows, ["id", "Text", "new", "judge"])
    words = ("--id", "id", "--incumbent", "old", "--candidate", "new", "--report", "judge", "--epsilon", 0)
    assert truegain("certify", "a.csv", "b.csv", *words, "--json").codes == codes


def test_ids_are_matched_as_in_a_comparison():
    rows = [[i, *row[1:]] for i, row in enumerate(ROWS)]
    write_files(rows, rows, [[f" {row[0]}.0", *row[1:]] for row in rows])
    assert figures(truegain("certify", *FILES, *NAMES, "--json")) == on_one_table(ROWS)


@pytest.mark.parametrize(("items", "codes"), [(300, []), (20, ["dependent-items"])])
def test_one_judge_file_may_repeat_ids_unless_the_verdict_needs_the_repeats(items, codes):
    write_files(ROWS[:items], ROWS[:items], ROWS[:items] * 10)
    assert truegain("certify", *FILES, *NAMES, "--json").codes == codes
    assert truegain("certify", *FILES, *NAMES, "--cluster", "id", "--json").codes == []


@pytest.mark.parametrize(
    ("files", "words", "message"),
    [
        ({}, NAMES[2:], "name it with --id"),
        ({}, (*NAMES[:3], "out.answer", *NAMES[4:]), "Say which: 'old.out.answer' or 'new.out.answer'"),
        (
            {"new": ROWS * 2, "judge": ROWS * 2},
            NAMES,
            "judge.csv has the id 'T0' at line 2 and again at line 302",
        ),
        (
            {"judge": [[row[0].lower(), *row[1:]] for row in ROWS]},
            NAMES,
            "judge.csv has 't0'",
        ),
        ({"judge": [*ROWS, ["", *ROWS[0][1:]]]}, NAMES, "1 row with no id, the first at line 302"),
        (
            {"judge": [*ROWS[9:], *([f"T{i}", "", "", ""] for i in range(9))]},
            NAMES,
            "9 empty cells, the first at id 'T0'",
        ),
    ],
)
def test_what_cannot_be_matched_is_named(files, words, message):
    write_files(**files)
    assert message in truegain("certify", *FILES, *words).err
