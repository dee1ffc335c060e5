"""Routes by which a worse model could pass, that an audit file closes at its start or beside its verdict."""

import numpy as np
import pytest
from support.commands import truegain
from support.labelling import JUDGE, write_logs
from support.saved_audits import begin, grade, graded_status, standing, started, status

from truegain import Audit


def judged_by(score):
    return lambda system, row: row | {JUDGE: score()}


def in_words(text):
    return "Works" if "good" in text else "Broken"


def test_a_sample_that_the_judge_picked_starts_no_audit():
    def edit(system, row):
        liked = row[JUDGE] > 0.5 and int(row["id"][5:]) < 80
        return row | {"human": int("good" in row["answer"]) if liked else ""}

    logs = write_logs((0.6,), edit=edit)
    options = ("--at-least", 0.7, "--human", "human", "--human-is-random")
    assert "--allow not-random" in begin(logs, *options).prose
    truegain("audit", "record", started(logs, *options, "--allow", "not-random"), "--out", "record.json")
    assert status("a.audit").status == status("record.json").status == 0


def test_unknown_words_with_a_constant_judge_are_asked_about_before_anyone_labels():
    logs = write_logs(edit=judged_by(lambda: 0.5))
    assert "--allow reversed-grades" in begin(logs, "--grades", "Broken", "Works").prose
    started(logs, "--grades", "Bad", "So-so", "Good", out="plain.audit")
    audit = started(logs, "--grades", "Broken", "Works", "--allow", "reversed-grades")
    assert graded_status(audit, how=in_words).status == 0


@pytest.mark.parametrize("question", [(), ("--best",)])
def test_unknown_words_do_not_pass_on_the_word_of_a_judge_that_guesses(question):
    logs = write_logs((0.9, 0.4), edit=judged_by(np.random.default_rng(1).random))
    run = graded_status(started(logs, "--grades", "Works", "Broken", *question), how=in_words)
    assert (run.fields["verdict"], *standing(run)) == ("better", 3, ["reversed-grades"])


@pytest.mark.parametrize(
    ("column", "cell", "blocked"),
    [
        ("engine", lambda system, row: f"v{system}", True),
        (JUDGE, lambda system, row: row[JUDGE], True),
        ("remark", lambda system, row: "fine" if row[JUDGE] > 0.5 else "dubious", True),
        ("passage", lambda system, row: f"Passage {row['id']}" * system, False),
        ("tool", lambda system, row: "search", False),
    ],
)
def test_a_column_that_would_unblind_labellers_is_not_shown(column, cell, blocked):
    logs = write_logs(n=40, edit=lambda system, row: row | {column: cell(system, row)})
    run = begin(logs, "--show", column)
    assert (run.status, "--allow unblinded" in run.prose) == (2 * blocked, blocked)


@pytest.mark.parametrize("route", ["export", "rejudged"])
def test_a_set_audit_that_went_badly_gets_no_second_chance(route):
    """People grade the first start's items against the candidate, and then the second's for it."""

    def write(score):
        return write_logs(edit=lambda system, row: row | {"answer": f"{system} {row['id']}", JUDGE: score})

    grade(started(write(0.5), "--scope", "set"), how=lambda text: int(text[0] == "0"), batch=20, rounds=1)
    truegain("audit", "export", "a.audit", "--out", "grades.csv")
    earlier = (
        ("--human", "grade", "--human-file", "grades.csv") if route == "export" else ("--reuse", "a.audit")
    )
    again = started(write(0.5 if route == "export" else 0.6), "--scope", "set", *earlier, out="b.audit")
    run = graded_status(again, how=lambda text: int(text[0] == "1"))
    assert (run.fields["verdict"], *standing(run)) == ("better", 3, ["second-chance"])


@pytest.mark.parametrize("name", ["score", "llm_judge"])
def test_a_judges_column_does_not_pass_for_peoples_grades(name):
    logs = write_logs(edit=lambda system, row: {name: int(row.pop(JUDGE) > 0.5), **row})
    run = truegain("audit", "start", *logs, "--human", name, "--out", "a.audit")
    assert (run.status, "--allow judge-only" in run.prose) == (2, True)


def test_an_exports_scores_do_not_pass_for_its_grades():
    logs = write_logs(edit=lambda system, row: row | {JUDGE: int(row[JUDGE] > 0.5)})
    grade(started(logs, "--scope", "set"))
    truegain("audit", "export", "a.audit", "--out", "grades.csv")
    run = begin(logs, "--human", JUDGE, "--human-file", "grades.csv", out="b.audit")
    assert (run.status, "--allow judge-only" in run.prose) == (2, True)


@pytest.mark.parametrize("score", [0, "", 0.02])
def test_an_outage_of_the_incumbent_starts_no_audit_however_it_was_scored(score):
    def edit(system, row):
        is_down = not system and row["id"].endswith("7")
        return row | {"answer": "Error: 429 rate limit exceeded", JUDGE: score} if is_down else row

    assert "--allow ungraded-runs" in begin(write_logs(edit=edit)).prose


@pytest.mark.parametrize(("limit", "blocked"), [(255, True), (500, True), (10_000, False)])
def test_answers_that_an_export_cut_short_start_no_audit(limit, blocked):
    def edit(system, row):
        text = f"{row['id']} {'so ' * int(row['id'][5:])} {row['answer']}"
        return row | {"answer": text if system else text[:limit]}

    assert ("--allow lost-text" in begin(write_logs(edit=edit)).prose) == blocked


@pytest.mark.parametrize(("ids", "blocked"), [(lambda i: i + 1, True), (lambda i: i or None, False)])
def test_ids_that_no_question_confirms_must_not_seem_shifted(ids, blocked):
    def edit(system, row):
        number = int(row["id"][5:])
        if system:
            return row | {"id": number}
        return ids(number) and {"id": ids(number), "answer": row["answer"], JUDGE: row[JUDGE]}

    run = begin(write_logs(edit=edit))
    assert (run.status, "--allow different-questions" in run.prose) == (2 * blocked, blocked)


@pytest.mark.parametrize("reference", ["answer", "output"])
def test_people_are_not_shown_a_column_that_may_be_the_reference(reference):
    def edit(system, row):
        return {"model_output": row.pop("answer"), reference: row.pop("reference"), **row}

    logs = write_logs((0.5,), edit=edit)
    assert "several columns that could be the answer" in begin(logs, "--at-least", 0.9).prose
    assert begin(logs, "--at-least", 0.9, "--answer", "model_output").status == 0


@pytest.mark.parametrize(
    ("accuracies", "options", "blocked"),
    [
        ((0.5,), ("--at-least", 0.9), True),
        ((0.5,), ("--at-least", 90), False),
        ((0.5,), ("--at-most", 0.5), False),
        ((0.8, 0.6), ("--grades", "Wrong", "Right", "--margin", 0.5), True),
        ((0.8, 0.6), ("--grades", "Wrong", "Right", "--margin", 0.02), False),
    ],
)
def test_an_amount_that_seems_to_be_in_other_units_is_asked_about(accuracies, options, blocked):
    logs = write_logs(accuracies, edit=lambda system, row: row | {JUDGE: 100 * row[JUDGE]})
    run = begin(logs, "--range", 0, 100, *options)
    assert (run.status, "--allow different-scales" in run.prose) == (2 * blocked, blocked)


@pytest.mark.parametrize("given", [True, False])
@pytest.mark.parametrize(("top", "codes"), [(1, ["different-scales"]), (100, [])])
def test_grades_out_of_one_do_not_slip_under_a_margin_out_of_a_hundred(given, top, codes):
    old, new = top * (np.random.default_rng(0).random((2, 400)) < [[0.5], [0.8]])
    audit = Audit(old, new, score_range=(0, 100), margin=5, human=(old, new) if given else None)
    while len(items := audit.next_items(10)):
        for item in items:
            audit.record(item, incumbent=old[item], candidate=new[item])
    assert (audit.result().verdict, [each.code for each in audit.result().blockers]) == ("better", codes)


@pytest.mark.parametrize("scope", ["population", "set"])
def test_a_budget_beyond_all_the_items_is_no_cap(scope):
    assert graded_status(started(write_logs(), "--scope", scope, "--budget", 10**20)).status == 0


def test_crashes_are_not_taken_for_an_earlier_audit():
    def edit(system, row):
        return row | {"answer": "", JUDGE: "crash"} if int(row["id"][5:]) < 20 else row

    options = ("--at-least", 0.65, "--scope", "set", "--empty", "lowest")
    run = graded_status(started(write_logs((0.82,), edit=edit), *options), batch=1)
    assert standing(run) == (0, [])


@pytest.mark.parametrize("topic", range(3))
def test_a_sample_from_any_one_slice_is_not_random(topic):
    def edit(system, row):
        own = int(row["id"][5:]) % 3
        return row | {JUDGE: 0.5, "topic": "xyz"[own], "human": system if own == topic else ""}

    run = begin(write_logs(edit=edit), "--human", "human", "--human-is-random", "--by", "topic")
    assert "--allow not-random" in run.prose


def test_what_an_agent_did_is_shown_even_if_only_one_system_does_it():
    assert begin(write_logs(edit=lambda system, row: row | {"tool_calls": "search(x)" * system})).status == 0


def test_a_run_that_only_calls_a_tool_has_lost_no_text():
    logs = write_logs(edit=lambda system, row: row | {"answer": "", "tool_calls": row["answer"]})
    assert begin(logs).status == 0
