"""Grades come out of an audit, and go back into the next one exactly."""

import json
from pathlib import Path

import duckdb
import pytest
from support.commands import read_csv, truegain, upgrade, write_csv
from support.labelling import JUDGE, audit_of, fill, save, write_logs
from support.saved_audits import begin, grade, started

from truegain import open_audit, start_audit
from truegain.labelling.desk import Desk
from truegain.reading.formulas import guarded, unguarded
from truegain.workflows.audit_export import export_audit

AWKWARD = ("=1+1", "'=1+1", "-x", "@a", "007", "1.0", ' two\r\nlines, "quoted" ', "مرحبا", "NA", "+")
LOGS = Path(__file__).parents[1] / "reading" / "logs"


def exported(audit, **options):
    Path("out.jsonl").unlink(missing_ok=True)
    export_audit(audit, "out.jsonl", **options)
    return [json.loads(line) for line in Path("out.jsonl").read_bytes().splitlines()]


def grades(audit):
    with Desk(Path(audit)) as desk:
        return {
            (desk.file.item(one.row).id, one.system): one.grade
            for one in desk.state.grades()
            if not one.second
        }


def fill_and_load(audit, *options, who="Ana", **cells):
    Path("s.csv").unlink(missing_ok=True)
    assert truegain("audit", "sheet", audit, "--n", 6, "--out", "s.csv", *options).status == 0
    run = truegain("audit", "load", audit, save([row | cells for row in fill("s.csv")]), "--who", who)
    assert run.status == 0, run.err


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
@pytest.mark.parametrize("scale", [(), ("--grades", "-", "=", "+")], ids=["usual", "like formulas"])
def test_an_export_comes_back_as_the_same_grades(suffix, scale):
    def awkward(system, row):
        k = int(row["id"][5:])
        texts = {
            "id": f"{'=-@a'[k % 4]}x{k}",
            "question": f"=Q{k}",
            "answer": AWKWARD[(k + system) % len(AWKWARD)],
        }
        return row | texts

    paths, words = write_logs(n=60, edit=awkward), [*(scale[1:] or ("Wrong", "Right")), "cannot tell"]
    first = started(paths, *scale)
    grade(first, lambda text: words[AWKWARD.index(text) % len(words)], rounds=3)
    assert truegain("audit", "export", first, "--out", f"grades{suffix}").status == 0
    second = started(paths, *scale, "--human", "grade", "--human-file", f"grades{suffix}", out="b.audit")
    assert grades(second) == grades(first) and len(grades(first)) >= 40
    if suffix == ".csv":
        assert not any(cell.startswith(tuple("=+-@")) for row in read_csv("grades.csv") for cell in row)


@pytest.mark.parametrize("text", AWKWARD)
def test_the_guard_against_formulas_can_be_undone(text):
    assert unguarded(guarded(text)) == text


def test_a_row_has_the_labeller_and_the_judges_view_and_disagreements_can_be_picked():
    audit = started(write_logs(edit=lambda system, row: row | {"explanation": f"Why {row['answer']}"}))
    grade(audit, rounds=3)
    rows = exported(audit)
    assert len(rows) == len(grades(audit)) and {row["labeller"] for row in rows} == {"Ana"}
    for row in rows:
        assert (row["grade"], row["value"]) == (("Right", 1) if "good" in row["answer"] else ("Wrong", 0))
        assert row[f"{JUDGE}_explanation"] == f"Why {row['answer']}"
    against = [row for row in rows if round(row[JUDGE]) != row["value"]]
    assert exported(audit, disagreements=True) == against and 0 < len(against) < len(rows)


def test_a_grade_follows_all_that_an_agent_did():
    old, new = LOGS / "agent_old.eval", LOGS / "agent_new.eval"
    audit = start_audit({"old": old, "new": new}, "a.audit", scope="set")
    (only,) = audit.next_items(5)
    audit.record(only, {"old": "Right", "new": "Wrong"})
    assert ["delete" in row["transcript"] for row in exported("a.audit")] == [False, True]
    start_audit(
        {"old": new, "new": old},
        "b.audit",
        allow="swapped",
        scope="set",
        human="grade",
        human_file="out.jsonl",
    )
    assert grades("b.audit") == {(only, 0): 0, (only, 1): 1}


def test_a_second_grading_is_exported_but_does_not_come_back():
    paths = write_logs()
    audit = started(paths, "--overlap", 1)
    fill_and_load(audit)
    fill_and_load(audit, "--second", who="Ben", grade_1="Wrong", grade_2="Wrong")
    assert {(row["labeller"], row["counts"]) for row in exported(audit)} == {("Ana", True), ("Ben", False)}
    assert grades(started(paths, "--human", "grade", "--human-file", "out.jsonl", out="b.audit")) == grades(
        audit
    )


def test_true_classes_come_back():
    table, usual = write_csv("t.csv", upgrade()), {"incumbent": "old", "candidate": "new", "report": "judge"}
    audit = start_audit(table, "a.audit", question="id", **usual).path
    fill_and_load(audit, **{"class": "cat"})
    assert all(row["value"] == (row["answer"] == "cat") for row in exported(audit))
    start_audit(table, "b.audit", question="id", human="grade", human_file="out.jsonl", **usual)
    assert grades("b.audit") == grades(audit) and len(grades(audit)) == 12


@pytest.mark.parametrize("direction", ["--higher-is-better", "--lower-is-better"])
@pytest.mark.parametrize("pick", ["1", "tie", "?"])
def test_preferences_come_back_whichever_side_their_answers_are_on(direction, pick):
    paths, options = write_logs(), ("--ask", "better", direction)
    fill_and_load(audit := started(paths, *options), better=pick)
    assert exported(audit)
    again = (*options, "--human", "out.jsonl", "--allow", "swapped")
    assert grades(started(paths, *again, out="b.audit")) == grades(audit)
    swapped = {(name, 1 - system): grade for (name, system), grade in grades(audit).items()}
    assert grades(started(paths[::-1], *again, out="c.audit")) == swapped


def test_half_of_a_preference_is_refused():
    paths = write_logs()
    fill_and_load(audit := started(paths, "--ask", "better"), better="1")
    Path("half.jsonl").write_text(json.dumps(exported(audit)[0]))
    run = begin(paths, "--ask", "better", "--human", "half.jsonl", out="b.audit")
    assert run.status == 2 and "one preference" in run.err


@pytest.mark.parametrize(
    "change",
    [
        ("--grades", 0, 1, 2),
        ("--grades", 1, 0, "--lower-is-better"),
        ("--grades", 0, 1, "--instructions", "Is it polite?"),
        ("--ask", "better"),
        ("--grades", 0, 1, "--human-is-random"),
    ],
    ids=lambda change: " ".join(map(str, change)),
)
def test_an_export_is_refused_under_other_terms(change):
    paths = write_logs()
    fill_and_load(audit := started(paths, "--grades", 0, 1), grade_1="1", grade_2="0")
    assert exported(audit)
    run = begin(paths, "--human", "out.jsonl", *change, out="b.audit")
    assert run.status == 2 and "grade_key" in run.err


def test_without_its_key_an_export_is_any_table_of_grades():
    paths = write_logs()
    fill_and_load(audit := started(paths))
    Path("plain.json").write_text(json.dumps([row | {"grade_key": ""} for row in exported(audit)]))
    second = started(paths, "--human", "plain.json", "--instructions", "Reworded", out="b.audit")
    assert grades(second) == grades(audit)


def test_an_exported_grade_is_left_out_once_its_reference_changes():
    fill_and_load(audit := started(write_logs(edit=lambda system, row: row | {"reference": "old"})))
    changed = exported(audit)[0]["id"]
    paths = write_logs(edit=lambda system, row: row | {"reference": "new" if row["id"] == changed else "old"})
    kept = {place: grade for place, grade in grades(audit).items() if place[0] != changed}
    assert grades(started(paths, "--human", "out.jsonl", out="b.audit")) == kept != {}


def test_a_record_has_nothing_to_export():
    open_audit(audit_of("one", "other")).save_record("r.json")
    assert truegain("audit", "export", "r.json", "--out", "g.csv").status == 2


def test_an_empty_export_has_its_columns_and_nothing_is_overwritten():
    audit = audit_of("one", "other")
    export_audit(audit, "a.parquet")
    assert {"id", "system", "answer", "grade"} <= set(duckdb.read_parquet("a.parquet").columns)
    Path("mine.csv").write_text("notes")
    assert truegain("audit", "export", audit, "--out", "mine.csv").status == 2
    assert Path("mine.csv").read_text() == "notes"


def annotation(choice, **fields):
    result = {"from_name": "verdict", "to_name": "answer", "type": "choices", "value": {"choices": [choice]}}
    return {
        "id": 1,
        "result": [result] if choice else [],
        "was_cancelled": False,
        "completed_by": 10,
    } | fields


def label_studio(paths, annotations):
    """An export as https://labelstud.io/guide/task_format lays it out. The tasks' own ids mean nothing."""
    header, *rows = read_csv(paths[1])
    tasks = [
        {
            "id": 900 + k,
            "annotations": own,
            "drafts": [annotation("Wrong")],
            "predictions": [annotation("Wrong")],
            "data": {"verdict": "Wrong", "id": row[0], "answer": row[header.index("answer")]},
        }
        for k, (row, own) in enumerate(zip(rows, annotations, strict=False))
    ]
    Path("project.json").write_text(json.dumps(tasks))
    return begin(paths, "--human", "verdict", "--human-file", "project.json")


def test_label_studio_gives_only_finished_annotations():
    rejected = annotation("Wrong", reviews=[{"accepted": False}])
    skipped = annotation("Wrong", was_cancelled=True)
    twice = [annotation("Wrong"), annotation("Wrong", completed_by={"id": 11})]
    run = label_studio(
        write_logs(), [[annotation("Right"), rejected], [skipped], [], [annotation("")], twice]
    )
    assert run.status == 0, run.err
    assert grades("a.audit") == {("case-0", 1): 1, ("case-4", 1): 0}
    assert open_audit("a.audit").next_items(1)


def test_label_studio_annotators_who_disagree_are_refused():
    run = label_studio(write_logs(), [[annotation("Right"), annotation("Wrong", completed_by=11)]])
    assert run.status == 2 and "two grades" in run.err
