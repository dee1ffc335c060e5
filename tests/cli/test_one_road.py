"""Class labels give one answer, whichever command reads them and however they are laid out."""

import json
import string
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import COLUMNS, read_csv, truegain, upgrade, write_csv

from truegain.reading import Layout, read_items, read_records

LOGS = Path(__file__).parents[1] / "reading" / "logs"
ROWS = upgrade(400)
TRUTH = (*COLUMNS[:4], "--truth", "truth", "--json")
GOLD = (*COLUMNS[:4], "--gold", "truth", "--json")


def own_files(old=ROWS, new=ROWS):
    return [
        write_csv(
            f"{name}.csv", [[row[0], row[column], row[4]] for row in rows], ("id", "prediction", "label")
        )
        for name, column, rows in (("old", 1, old), ("new", 2, new))
    ]


def test_a_file_or_a_row_for_each_system_is_the_same_as_a_column():
    wide = truegain("compare", write_csv("wide.csv", ROWS), *TRUTH).fields
    rows = [[row[0], name, row[column], row[4]] for row in ROWS for name, column in (("old", 1), ("new", 2))]
    long = write_csv("long.csv", rows, ("id", "model", "prediction", "truth"))
    for words in ([long, *TRUTH], [*own_files(new=ROWS[::-1]), "--truth", "label", "--json"]):
        run = truegain("compare", *words)
        assert (run.status, run.fields["interval"]) == (0, wide["interval"])


def long_table(edit=lambda row: row, header=("id", "model", "prediction", "judge", "truth")):
    sides = (("old", 1), ("other", 3), ("new", 2))
    rows = [edit([row[0], name, row[column], *row[3:]]) for row in ROWS for name, column in sides]
    return write_csv("long.csv", filter(None, rows), header)


@pytest.mark.parametrize("names", [("old", "new"), ("old.prediction", "new.prediction")])
def test_certify_reads_every_layout_that_compare_does(names):
    wide = truegain("certify", write_csv("wide.csv", ROWS), *GOLD).fields
    models = ("--id", "id", "--incumbent", names[0], "--candidate", names[1])
    for files, truth in (([long_table()], "truth"), (own_files(new=ROWS[::-1]), "label")):
        run = truegain("certify", *files, *models, "--gold", truth, "--json", "--receipt", f"{truth}.json")
        assert (run.status, run.fields["interval"], run.fields["n"]) == (0, wide["interval"], 400)
        assert truegain("verify", f"{truth}.json", *files).status == 0


def test_a_sheet_from_a_row_for_each_system_is_blind_and_comes_back():
    words = (long_table(), "--id", "id", *COLUMNS)
    assert truegain("sample", *words, "--out", "sheet.csv").status == 0
    header, *rows = read_csv("sheet.csv")
    assert header == ["table_row", "old.id", "option_1", "option_2", "gold", "truegain_key"]
    truths = {row[0]: row[4] for row in ROWS}
    write_csv("sheet.csv", [[*row[:4], truths[row[1]], row[5]] for row in rows], header)
    assert truegain("certify", *words, "--sheet", "sheet.csv").status == 0


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda row: [*row[:4], row[2] if row[1] == "new" else row[4]], "'old.truth' or 'new.truth'"),
        (lambda row: [row[0][:2], *row[1:]], "has the id 'T1' at line 7 and again at line 34"),
        (lambda row: [row[0], row[1].replace("new", "newer"), *row[2:]], "has no system 'new'"),
    ],
)
def test_a_row_for_each_system_is_refused_if_it_could_be_read_two_ways(edit, message):
    run = truegain("certify", long_table(edit), "--id", "id", *GOLD)
    assert (run.status, message in run.fields["error"]) == (2, True)


def test_a_systems_rows_count_in_any_letter_case():
    table = long_table(lambda row: [row[0], row[1].title() if row[0].endswith("7") else row[1], *row[2:]])
    assert truegain("certify", table, "--id", "id", *GOLD).fields["n"] == 400
    assert truegain("compare", table, *TRUTH).fields["n"] == 400


def test_a_row_for_each_system_is_joined_with_a_file_of_gold():
    gold = write_csv("gold.csv", [[row[0], row[4]] for row in ROWS], ("id", "checked"))
    run = truegain("certify", long_table(), gold, "--id", "id", *COLUMNS[:4], "--gold", "checked", "--json")
    assert (run.status, run.fields["n"]) == (0, 400)


def test_no_file_is_passed_over_for_another_with_the_same_systems():
    Path("more.csv").write_bytes(Path(long_table()).read_bytes())
    run = truegain("certify", "long.csv", "more.csv", "--id", "id", *GOLD)
    assert "several files hold the rows of 'new', 'old'" in run.fields["error"]


def test_failures_that_were_run_again_block_both_commands():
    tie = [[row[0], row[1], row[1], *row[3:]] for row in ROWS]
    files = own_files(tie, tie + [[row[0], "", row[4], *row[3:]] for row in tie if row[1] != row[4]])
    models = ("--id", "id", *COLUMNS[:4])
    assert "retried" in truegain("certify", *files, *models, "--gold", "label", "--json").codes
    assert "retried" in truegain("compare", *files, "--truth", "label", "--json").codes
    files = own_files(new=[*ROWS, ROWS[0]])
    assert truegain("certify", *files, *models, "--gold", "label").status == 0


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("split", lambda row: [[*row, "train" if row[1] == "new" else "test"]], "need the same split"),
        ("version", lambda row: [[*row, v] for v in "ab"[: 1 + (row[1] == "old")]], "under several versions"),
    ],
)
def test_rows_of_another_split_or_version_stop_both_commands(name, rows, message):
    header, *body = read_csv(long_table())
    table = write_csv("t.csv", [each for row in body for each in rows(row)], [*header, name])
    assert truegain("certify", table, "--id", "id", *GOLD).codes == ["different-conditions"]
    assert message in truegain("compare", table, *TRUTH).fields["error"]


def test_rows_that_one_system_lacks_count_against_the_gain():
    table = long_table(lambda row: None if row[1] == "new" and int(row[0][1:]) >= 150 else row)
    assert truegain("certify", table, "--id", "id", *GOLD).codes == ["missing-rows"]


def test_labels_are_checked_across_the_systems_files():
    renamed = [[row[0], row[1].replace("fox", "vulpes"), *row[2:]] for row in ROWS]
    run = truegain("compare", *own_files(old=renamed), "--truth", "label")
    assert (run.status, "'vulpes'" in run.err, "in old.csv at line" in run.err) == (2, True, True)
    own_truth = [[*row[:4], row[2]] for row in upgrade(400)]
    worse = [[row[0], row[2], *row[2:]] for row in ROWS]
    run = truegain("compare", *own_files(worse, own_truth), "--truth", "label", "--json")
    assert "different-references" in run.codes


@pytest.mark.parametrize("column", [1, 2, 3])
@pytest.mark.parametrize(("gaps", "status"), [(1, 0), (4, 0), (5, 2)])
def test_every_command_prices_a_few_gaps_and_refuses_more(column, gaps, status):
    rows = [
        [*row[:column], "" if i < gaps else row[column], *row[column + 1 :]] for i, row in enumerate(ROWS)
    ]
    table = write_csv("t.csv", rows)
    assert truegain("certify", table, *COLUMNS, "--epsilon", 0).status == status
    assert truegain("compare", table, *COLUMNS, "--allow", "judge-only").status == status


def test_a_few_gaps_block_a_gain_that_needs_them():
    rows = [[i, *["ab"[i % 2]] * 4] for i in range(2000)]
    for row in rows[:12]:
        row[1] = "ba"[row[0] % 2]
    assert truegain("certify", write_csv("t.csv", rows), *GOLD).status == 0
    for row in rows[-20:]:
        row[2] = ""
    assert truegain("certify", write_csv("t.csv", rows), *GOLD).codes == ["missing-rows"]
    assert truegain("compare", "t.csv", *TRUTH).status == 1


@pytest.mark.parametrize(("strays", "otherwise", "codes"), [(5, 1, []), (50, 2, ["doubtful-labels"])])
def test_the_incumbents_stray_answers_block_only_a_gain_that_needs_them(strays, otherwise, codes):
    stray = range(0, 3 * strays, 3)
    rows = [[row[0], "unsure" if i in stray else row[otherwise], *row[2:]] for i, row in enumerate(ROWS)]
    table = write_csv("t.csv", rows)
    assert truegain("certify", table, *GOLD).codes == truegain("compare", table, *TRUTH).codes == codes


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    kept=st.lists(st.sets(st.integers(10, 25)), min_size=2, max_size=2),
    spellings=st.lists(st.sampled_from(["{}", " {} ", "{}.0"]), min_size=2, max_size=2),
)
def test_counting_and_scoring_match_the_same_ids(kept, spellings):
    frames = [
        pd.DataFrame(
            {"id": spelling.format(i), "prediction": "ab"[i % (k + 2) % 2], "label": "ab"[i % 2]}
            for i in [*range(10), *ids]
        )
        for k, (ids, spelling) in enumerate(zip(kept, spellings, strict=True))
    ]
    items = read_items(frames, truth="label")
    layout = Layout("a.prediction", "b.prediction", gold="a.label", id="id", files=["a", "b"])
    records = read_records(frames, layout)
    assert records.counts.sum() == items.ran.all(axis=0).sum() == 10 + len(kept[0] & kept[1])
    assert list(records.unmatched.values()) == [account.unmatched for account in items.accounts]
    right = records.counts[records.candidate == records.gold].sum()
    assert right == items.scores[1, items.ran.all(axis=0)].sum()


def test_certify_and_sample_read_logs():
    logs = [next((LOGS / f"lm_eval_{name}").glob("samples_pick*")) for name in ("old", "new")]
    for name, log in zip(("old", "new"), logs, strict=True):
        Path(f"{name}.jsonl").write_bytes(log.read_bytes())
    words = ("old.jsonl", "new.jsonl", "--id", "id", "--incumbent", "old.answer", "--candidate", "new.answer")
    documents = [json.loads(line)["doc"] for line in logs[0].read_text("utf-8").splitlines()]
    words += ("--classes", *{option for document in documents for option in document["options"]})
    counted = truegain("certify", *words, "--gold", "old.reference", "--json").fields
    scored = truegain("compare", *words[:2], "--score", "acc", "--method", "exact", "--json").fields
    assert [counted[name] for name in ("n", "wins", "losses")] == [
        scored[name] for name in ("n", "wins", "losses")
    ]
    assert truegain("sample", *words, "--out", "sheet.csv").status == 0
    header = read_csv("sheet.csv")[0]
    assert "old.question" in header and not {"old.reference", "old.answer"} & set(header)


def test_certify_sees_that_a_log_is_incomplete():
    log = json.loads((LOGS / "inspect_old.json").read_text("utf-8"))
    Path("log.json").write_text(json.dumps(log | {"status": "cancelled"}))
    records = read_records("log.json", Layout("answer", "reference", report="target"))
    assert [blocker.code for blocker in records.blockers] == ["incomplete-log"]


def test_a_frame_with_one_name_on_two_columns_is_refused():
    with pytest.raises(ValueError, match="several columns of one name"):
        read_items([pd.DataFrame([[1, 0, 1]], columns=["id", "score", "score"])] * 2)


@pytest.mark.parametrize(
    ("name", "old", "new", "code"),
    [
        ("target", lambda row: row[1], lambda row: row[4], "different-references"),
        ("max_tokens", lambda row: 1, lambda row: 99, "different-conditions"),
        ("error", lambda row: "timeout" * (row[1] != row[4]), lambda row: "", "ungraded-runs"),
        (
            "prompt",
            lambda row: f"Q {row[0]}",
            lambda row: f"Hint: {row[4]}. Q {row[0]}",
            "different-questions",
        ),
    ],
)
def test_files_that_were_not_measured_alike_block_both_commands(name, old, new, code):
    for side, column, cell in (("old", 1, old), ("new", 2, new)):
        own = [[row[0], row[column], row[4], cell(row)] for row in ROWS]
        write_csv(f"{side}.csv", own, ("id", "prediction", "label", name))
    words = (
        "--id",
        "id",
        "--incumbent",
        "old.prediction",
        "--candidate",
        "new.prediction",
        "--gold",
        "new.label",
    )
    assert truegain("certify", "old.csv", "new.csv", *words, "--json").codes == [code]
    if code != "different-references":  # There the truth that is named is the reference.
        assert truegain("compare", "old.csv", "new.csv", "--truth", "label", "--json").codes == [code]


@pytest.mark.parametrize("lead", range(9))
@pytest.mark.parametrize("gap", [7, 15])
def test_ids_that_differ_in_two_characters_stay_apart(lead, gap):
    marks = string.ascii_letters
    ids = [f"{'x' * lead}{a}{'-' * gap}{b}.png" for a in marks for b in marks]
    frame = pd.DataFrame({"id": ids, "score": 1})
    assert read_items([frame, frame[::-1]]).ids.tolist() == ids
