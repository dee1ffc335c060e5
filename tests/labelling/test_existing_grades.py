"""Grades from a column and from earlier audit files."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.commands import read_csv, truegain, write_csv
from support.labelling import JUDGE, NEW, OLD, THIRD, write_logs
from support.saved_audits import begin, grade, graded_status, honestly, standing, started, status

from truegain.evidence.audit_file import AuditFile


def with_human(holds, word=lambda good: int(good)):
    def edit(system, row):
        return row | {"human": word("good" in row["answer"]) if holds(system, row) else ""}

    return edit


def earlier_grades(path):
    with AuditFile(Path(path)) as file:
        return {item.id: item.earlier for item in file.items() if item.earlier}


@pytest.mark.parametrize("scope", ["population", "set"])
@pytest.mark.parametrize("word", [int, lambda good: "RIGHT" if good else "wrong"])
def test_the_graded_half_of_an_item_is_not_asked_again(scope, word):
    logs = write_logs(edit=with_human(lambda system, row: not system, word))
    asked = grade(audit := started(logs, "--human", "human", "--scope", scope))
    assert {system for _, system, _ in asked} == {NEW} and status(audit).status == 0


def test_a_random_sample_decides_at_once_with_each_models_own_score():
    logs = write_logs(edit=with_human(lambda system, row: row["topic"] == "rare"))
    run = status(started(logs, "--human", "human", "--human-is-random"), "--json")
    assert (run.status, run.fields["labels"], run.fields["finished"]) == (0, 0, True)
    for role, log in zip(("incumbent", "candidate"), logs, strict=True):
        seen = sum(row[-1] == "1" for row in read_csv(log)) / 100
        assert seen - 0.15 < run.fields["scores"][role]["low"] < seen < run.fields["scores"][role]["high"]


@pytest.mark.parametrize("scope", ["population", "set"])
def test_grades_picked_to_be_all_wins_certify_no_worse_model(scope):
    old, new = (read_csv(path)[1:] for path in write_logs((0.7, 0.6)))
    wins = {a[0] for a, b in zip(old, new, strict=True) if "poor" in a[3] and "good" in b[3]}
    logs = write_logs((0.7, 0.6), edit=with_human(lambda system, row: row["id"] in wins))
    audit = started(logs, "--human", "human", "--scope", scope)
    assert status(audit).status == 3 and graded_status(audit).status == 1


def test_grades_in_another_table_are_joined_by_id():
    logs = write_logs(n=30)
    write_csv("grades.csv", [["case-7", NEW, "cannot tell"], ["case-2", OLD, 0]], ["id", "system", "human"])
    options = ("--human", "human", "--human-file", "grades.csv")
    run = begin(logs, *options)  # A name may stand for another model each week.
    assert run.status == 2 and "--allow stale-grades" in run.prose
    started(logs, *options, "--allow", "stale-grades")
    assert earlier_grades("a.audit") == {"case-2": [0, None], "case-7": [None, "cannot tell"]}


def test_a_judges_own_scores_do_not_pass_for_peoples_grades():
    run = begin(write_logs(n=30), "--human", JUDGE, "--human-is-random")
    assert run.status == 2 and "--allow judge-only" in run.prose


@pytest.mark.parametrize("options", [("--human-is-random",), ("--scope", "set")])
def test_existing_grades_on_a_scale_that_is_upside_down_do_not_ship(options):
    logs = write_logs(
        (0.9, 0.4), edit=with_human(lambda *_: True, lambda good: "Works" if good else "Broken")
    )
    audit = started(logs, "--human", "human", "--grades", "Works", "Broken", *options)
    assert standing(status(audit, "--json")) == (3, ["reversed-grades"])


def test_a_grade_off_the_scale_is_refused():
    run = begin(write_logs(n=30, edit=with_human(lambda *_: True, lambda good: 4)), "--human", "human")
    assert run.status == 2 and "case-0" in run.err and not Path("a.audit").exists()


def test_an_export_is_read_back_as_the_same_grades():
    logs = write_logs()
    grade(started(logs))
    assert truegain("audit", "export", "a.audit", "--out", "grades.csv").status == 0
    started(logs, "--human", "grade", "--human-file", "grades.csv", out="b.audit")
    started(logs, "--reuse", "a.audit", out="c.audit")
    assert earlier_grades("b.audit") == earlier_grades("c.audit") != {}


def test_over_a_season_no_answer_is_asked_twice():
    old, new, third = write_logs((0.5, 0.7, 0.85))
    asked, files = [], []
    for week, logs in enumerate([(old, new), (new, third), (third, old)]):
        reuse = ["--reuse", *files] if files else []
        files.append(started(logs, "--scope", "set", *reuse, out=f"{week}.audit"))
        asked += [text for *_, text in grade(files[-1])]
    assert len(asked) == len(set(asked))
    assert [status(file).status for file in files] == [0, 0, 1]


@pytest.mark.parametrize(
    ("change", "options", "reused"),
    [
        ({}, (), True),
        ({"id": "x{id}"}, (), True),
        ({"answer": "{answer}!"}, (), False),
        ({"question": "{question}!"}, (), False),
        ({"reference": "{reference}!"}, (), False),
        ({}, ("--show", "topic"), False),
        ({}, ("--instructions", "Be strict."), False),
        ({}, ("--grades", "Rude", "Polite"), False),
    ],
)
def test_a_grade_belongs_to_what_was_graded_and_how(change, options, reused):
    grade(started(write_logs(n=40)))
    logs = write_logs(n=40, edit=lambda system, row: row | {k: v.format(**row) for k, v in change.items()})
    started(logs, "--reuse", "a.audit", *options, out="b.audit")
    assert bool(earlier_grades("b.audit")) == reused


def test_a_grade_follows_the_answer_and_not_the_name():
    old, new = write_logs(n=60)
    grade(started([old, new]))
    assert (
        truegain(
            "audit",
            "start",
            new,
            old,
            "--names",
            OLD,
            NEW,
            "--score",
            JUDGE,
            "--reuse",
            "a.audit",
            "--out",
            "b.audit",
        ).status
        == 0
    )
    assert grade("b.audit") is not None and status("b.audit", "--json").fields["verdict"] == "worse"
    texts = {row[0]: row[3] for row in read_csv(new)[1:]}
    assert all(grades[0] == ("good" in texts[id]) for id, grades in earlier_grades("b.audit").items())


def test_without_questions_one_items_answer_does_not_grade_anothers():
    rows = [[i, "yes" if i % 2 else "no", "no" if i % 2 else "yes", 1, 1] for i in range(60)]
    logs = [
        write_csv(f"{name}.csv", [[r[0], r[1 + s], 1] for r in rows], ["id", "answer", JUDGE])
        for s, name in enumerate((OLD, NEW))
    ]
    asked = grade(started(logs), rounds=1)
    refused = begin(logs, "--reuse", "a.audit", out="b.audit")
    assert refused.status == 2 and "--allow different-questions" in refused.err
    started(logs, "--reuse", "a.audit", "--allow", "different-questions", out="b.audit")
    assert set(earlier_grades("b.audit")) == {id for id, *_ in asked}


def test_of_conflicting_grades_the_first_stands_in_any_order_of_files():
    logs = write_logs(n=40)
    grade(started(logs, out="first.audit"), how=lambda text: 1, rounds=1)
    grade(started(logs, out="second.audit"), how=lambda text: 0, rounds=1)
    for files in (("first.audit", "second.audit"), ("second.audit", "first.audit")):
        assert "--allow reversed-grades" in begin(logs, "--reuse", *files).err
        run = begin(logs, "--reuse", *files, "--allow", "reversed-grades", out=f"{files[0]}.next")
        assert (
            list(earlier_grades(f"{files[0]}.next").values()) == [[1, 1]] * 10 and "20 answers" in run.prose
        )


def test_copies_of_a_grade_do_not_hide_a_reversed_audit_and_a_few_slips_are_no_sign_of_one():
    logs = write_logs(n=40)
    grade(started(logs, out="first.audit"), rounds=3)
    started(logs, "--reuse", "first.audit", out="copy.audit")
    turned = {
        "reversed": lambda text: "poor" in text,
        "slips": lambda text: honestly(text) ^ (text[-1] < "3"),
    }
    for name, how in turned.items():
        grade(started(logs, out=f"{name}.audit"), how=lambda text, how=how: int(how(text)), rounds=1)
        run = begin(logs, "--reuse", "first.audit", "copy.audit", f"{name}.audit", out=f"{name}.next")
        assert (run.status, "--allow reversed-grades" in run.err) == (
            (2, True) if name == "reversed" else (0, False)
        )


def test_a_population_report_points_to_the_set_when_the_items_were_audited_before():
    assert "--scope set" not in graded_status(started(write_logs())).out
    started(write_logs(seed=1), "--reuse", "a.audit", out="b.audit")
    assert not earlier_grades("b.audit") and "--scope set" in graded_status("b.audit").out


def test_grades_are_reused_from_version_1_except_a_doubt_about_the_whole_item():
    with closing(sqlite3.connect("old.audit")) as connection:
        connection.executescript((Path(__file__).parent / "version_1/audit.sql").read_text())
    with AuditFile(Path("old.audit")) as file:
        items = list(file.items())
    logs = [
        write_csv(
            f"{name}.csv",
            [[i.id, i.question, i.reference, i.answers[s].text, 1] for i in items],
            ["id", "question", "reference", "answer", JUDGE],
        )
        for s, name in enumerate((THIRD, NEW))
    ]
    started(logs, "--reuse", "old.audit", "--instructions", "Be strict.")
    assert set(earlier_grades("a.audit")) == {items[row].id for row in (45, 47, 5, 28, 6)}


def test_a_random_sample_takes_no_reused_grades():
    logs = write_logs(n=40, edit=with_human(lambda *_: True))
    run = begin(logs, "--human", "human", "--human-is-random", "--reuse", started(logs), out="b.audit")
    assert run.status == 2 and not Path("b.audit").exists()


@pytest.mark.parametrize("table", [False, True])
@pytest.mark.parametrize("scope", ["population", "set"])
def test_equal_answers_and_crashes_do_not_join_a_random_sample(scope, table):
    """The incumbent is graded in full, and the candidate on 60 items. It is 10 points worse."""

    def edit(system, row):
        number = int(row["id"][5:])
        answer = "poor" if system and number % 9 == 0 else "good"
        crashed = not system and number % 91 == 1
        human = "" if crashed or (system and number % 7) else int(answer == "good")
        return row | {"answer": "" if crashed else answer, JUDGE: "" if crashed else 0.5, "human": human}

    logs = write_logs(n=420, edit=edit)
    rows = [[row[0], Path(log).stem, row[3], row[-1]] for log in logs for row in read_csv(log)[1:]]
    apart = (
        ("--human-file", write_csv("grades.csv", rows, ["id", "system", "answer", "human"])) if table else ()
    )
    options = (
        "--human",
        "human",
        "--human-is-random",
        "--margin",
        0.05,
        "--empty",
        "lowest",
        "--scope",
        scope,
    )
    fields = status(started(logs, *options, *apart), "--json").fields
    assert sum(grades[1] is not None for grades in earlier_grades("a.audit").values()) == 60
    assert fields["verdict"] != "better" and fields["interval"]["low"] < -0.1
    assert fields["finished"] or scope == "set"


def test_crashes_that_a_sample_could_not_grade_still_count_against_a_bar():
    def edit(system, row):
        crashed = row["topic"] == "rare"
        return row | (
            {"answer": "", JUDGE: "", "human": ""}
            if crashed
            else {"human": 1 if row["id"] < "case-2" else ""}
        )

    options = ("--at-least", 0.9, "--human", "human", "--human-is-random", "--empty", "lowest")
    assert status(started(write_logs((1,), edit=edit), *options)).status == 1


@pytest.mark.parametrize("question", [("--scope", "set"), ("--best",)])
def test_starting_the_same_audit_again_gives_it_no_second_chance(question):
    logs, files = write_logs((0.6, 0.65), edit=with_human(lambda system, row: row["id"].endswith("7"))), []
    for week, budget in enumerate((20, 20, 40)):
        reuse = ("--reuse", *files) if files else ()
        files.append(
            started(logs, *question, "--human", "human", "--budget", budget, *reuse, out=f"{week}.audit")
        )
        assert len({id for id, *_ in grade(files[-1])}) == (20, 0, 20)[week]
    whole = graded_status(started(logs, *question, "--human", "human", "--budget", 40)).fields
    truegain("audit", "record", files[-1], "--out", "record.json")
    for again in (status(file, "--json").fields for file in (files[-1], "record.json")):
        assert (again.get("interval"), again["scores"], again["labels"]) == (
            whole.get("interval"),
            whole["scores"],
            20,
        )
