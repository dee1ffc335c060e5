"""No option is dropped, and several judges and slices give the library's results."""

import pytest
from support.commands import COLUMNS, HEADER, fill_sheet, next_step, truegain, upgrade, write_csv

from truegain import certify, certify_with_gold
from truegain.certification.panel import certify_with_panel
from truegain.reading import Layout, read_records

ROWS = [[*row, row[1], "en" if i % 3 else "fr", i // 2, i % 2] for i, row in enumerate(upgrade())]
_, OLD, NEW, JUDGE, TRUTH, LOYAL, LANGUAGE, _, _ = zip(*ROWS, strict=True)


@pytest.fixture
def wide():
    return write_csv("t.csv", ROWS, [*HEADER, "loyal", "language", "page", "odd"])


def test_the_printed_steps_keep_every_option(wide):
    options = ["--alpha", 0.01, "--epsilon", 0.02, "--method", "hoeffding", "--witness", "cat", "odd"]
    options += ["--report", "truth", "--by", "language", "--id", "id", "--empty", "drop"]
    options += ["--missing=-", "--missing", "n/a", "--classes", "cat", "dog", "fox", "--classes=-x"]
    drawn = next_step(truegain("certify", wide, *COLUMNS, *options, "--json"))
    fill_sheet("sheet.csv", lambda row: TRUTH[int(row["table_row"]) - 1])
    fields = next_step(drawn).fields
    assert (fields["alpha"], fields["noisy"]["epsilon"], fields["classes"][0]) == (0.01, 0.02, "-x")
    assert fields == truegain("certify", wide, *COLUMNS, *options, "--sheet", "sheet.csv", "--json").fields
    assert truegain("certify", wide, *COLUMNS, "--json").fields["summary"]["command"][-1] == "sheet-2.csv"


@pytest.mark.parametrize(
    "words", [("--alpha", 0.01, "--alpha", 0.1), ("--candidate", "truth"), ("--by", "odd", "--by", "page")]
)
def test_an_option_with_two_values_is_refused(wide, words):
    assert f"{words[0]} is given more than once" in truegain("certify", wide, *COLUMNS, *words).err


def test_a_plan_is_for_one_judge(wide):
    assert "more than once" in truegain("plan", wide, *COLUMNS, "--report", "truth").err


@pytest.mark.parametrize(("second", "labels", "status"), [("truth", TRUTH, 0), ("loyal", LOYAL, 1)])
def test_every_judge_must_certify(wide, second, labels, status):
    expected = certify_with_panel(OLD, NEW, {"judge": JUDGE, second: labels}, epsilon=0)
    for judges in (("judge", second), (second, "judge")):
        words = [word for judge in judges for word in ("--report", judge)]
        run = truegain("certify", wide, *COLUMNS[:4], *words, "--epsilon", 0, "--receipt", "r.json", "--json")
        assert (run.status, run.fields["dissenting"]) == (status, list(expected.dissenting))
        assert run.fields["interval"]["low"] == pytest.approx(expected.interval.low)
        assert truegain("verify", "r.json", wide, "--json").fields["accepted"] is (status == 0)
    edited = [[*row[:3], row[4], *row[4:]] for row in ROWS]
    write_csv(wide, edited, [*HEADER, "loyal", "language", "page", "odd"])
    assert truegain("verify", "r.json", wide, "--json").fields["mismatch"] == "data"


def test_slices_and_classes_are_the_librarys(wide):
    command = ("certify", wide, *COLUMNS, "--by", "language", "--receipt", "r.json", "--json")
    noisy = truegain(*command).fields["slices"]
    expected = certify(OLD, NEW, JUDGE, by=LANGUAGE).slices
    assert [part["interval"]["low"] for part in noisy] == pytest.approx(
        [part.interval.low for part in expected]
    )
    fields, gold = (
        truegain(*command, "--gold", "truth").fields,
        certify_with_gold(OLD, NEW, TRUTH, by=LANGUAGE).to_dict(),
    )
    assert (fields["slices"], fields["per_class"]) == (gold["slices"], gold["per_class"])
    assert truegain("verify", "r.json", wide).status == 0


def codes_of(table, *words):
    return truegain("certify", table, *COLUMNS, "--epsilon", 0, *words, "--json").codes


@pytest.mark.parametrize("name", ["id", "Question ID", "ticket_id"])
def test_an_item_on_many_rows_is_a_blocker(name):
    table = write_csv("t.csv", upgrade(15) * 20, [name, *HEADER[1:]])
    assert codes_of(table) == ["dependent-items"]
    assert codes_of(table, "--cluster", name) == codes_of(table, "--allow", "dependent-items") == []


@pytest.mark.parametrize(
    ("name", "sources", "blocks"), [("chat_id", 4, 1), ("chat_id", 300, 0), ("run_id", 1, 0)]
)
def test_a_source_beside_the_ids_blocks_if_the_verdict_depends_on_it(name, sources, blocks):
    table = write_csv("t.csv", [[*row, i % sources] for i, row in enumerate(upgrade())], [*HEADER, name])
    assert codes_of(table) == ["dependent-items"] * blocks


def test_repeats_are_found_in_a_sample_of_a_large_files_ids(monkeypatch):
    monkeypatch.setattr("truegain.reading.groups._EVERY_ID_BYTES", 20_000)
    monkeypatch.setattr("truegain.reading.repeats._ROWS_SEARCHED_FIRST", 10)
    layout, rows = Layout("old", "new", "judge"), upgrade(2000)
    assert read_records(write_csv("t.csv", rows), layout).doubts == {}
    (by_id,) = read_records(write_csv("t.csv", rows * 2), layout).doubts.values()
    assert len(set(by_id.clusters)) == 2000


@pytest.mark.parametrize(
    ("column", "gaps", "codes"), [(2, 1, []), (2, 250, ["missing-rows"]), (3, 400, ["missing-rows"])]
)
def test_dropped_rows_block_only_if_they_could_overturn_the_gain(column, gaps, codes):
    rows = upgrade()
    for row in rows[:gaps]:
        row[column] = ""
    assert codes_of(write_csv("t.csv", rows), "--empty", "drop") == codes


def test_a_slice_is_one_however_it_is_spelled():
    names = ["histoire é", " histoire é ", "histoire e\u0301", "Histoire É"]
    table = write_csv("t.csv", [[*row, names[i % 4]] for i, row in enumerate(upgrade())], [*HEADER, "topic"])
    (only,) = truegain("certify", table, *COLUMNS, "--by", "topic", "--json").fields["slices"]
    assert only["n"] == 600


@pytest.mark.parametrize(
    ("doubt", "words"), [("?", ()), ("?", ("--missing", "?")), ("unsure", ("--missing", "unsure"))]
)
def test_gold_that_cannot_tell_counts_against_the_candidate(doubt, words):
    def run(mark):
        rows = [[*row[:4], row[4] if i % 3 == 0 else mark] for i, row in enumerate(upgrade())]
        return truegain(
            "certify", write_csv("t.csv", rows), *COLUMNS[:4], "--gold", "truth", *words, "--json"
        )

    assert (run("").fields["accepted"], run(doubt).fields["accepted"]) == (True, False)


def test_declared_classes_and_clusters_are_never_merged():
    rows = [[f"{'kK'[i % 2]}{i // 2}", *row[1:]] for i, row in enumerate(upgrade(labels=("m", "M", "x")))]
    command = ("certify", write_csv("t.csv", rows), *COLUMNS, "--cluster", "id", "--json")
    assert "ambiguous" in truegain(*command).err
    fields = truegain(*command, "--classes", "m", "M", "x").fields
    assert fields["terms"]["clusters"] == 600
    assert fields["bound"] == pytest.approx(certify(OLD, NEW, JUDGE, clusters=range(600)).bound)


def test_a_renamed_class_is_refused_without_a_judge():
    rows = [[i, old.replace("cat", "feline"), old, judge, truth] for i, old, _, judge, truth in upgrade()]
    run = truegain("certify", write_csv("t.csv", rows), *COLUMNS[:4], "--gold", "truth")
    assert (run.status, "'feline'" in run.err) == (2, True)


@pytest.mark.parametrize("column", ["judge", "truth"])
def test_slices_may_not_follow_the_labels(wide, column):
    run = truegain("certify", wide, *COLUMNS, "--gold", "truth", "--by", column)
    assert "and --by name the same column" in run.err
