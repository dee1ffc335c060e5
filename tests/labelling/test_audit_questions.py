"""The fixed set, the bar and the ranking, from the command line."""

from pathlib import Path

import numpy as np
import pytest
from support.commands import read_csv, truegain, write_csv
from support.labelling import JUDGE, NEW, OLD, THIRD, label_by_sheets, write_logs
from support.saved_audits import begin, grade, graded_status, started, status


def accuracy(path):
    return np.mean(["good" in row[3] for row in read_csv(path)[1:]])


@pytest.mark.parametrize(("scope", "words"), [("population", "items like these"), ("set", "these items")])
def test_every_form_says_which_question_it_answers(scope, words):
    for logs in (write_logs(n=100), write_logs((0.3, 0.9, 0.9), n=100)):
        audit = started(logs, "--scope", scope, out=f"{len(logs)}.audit")
        run = graded_status(audit, "--html", "page.html")
        texts = (status(audit).prose, status(audit, "--markdown").prose, Path("page.html").read_text())
        assert run.fields["scope"] == scope and all(words in text for text in texts)
        assert all(("items like these" in text) == (scope == "population") for text in texts)


def test_going_on_after_the_verdict_closes_the_interval_on_the_truth():
    old, new = logs = write_logs(n=120)
    audit = started(logs, "--scope", "set")
    first = graded_status(audit)
    assert first.status == 0 and first.fields["labels"] < 60
    assert truegain("audit", "extend", audit).status == 0 and status(audit).status == 0
    fields = graded_status(audit).fields
    ends = fields["interval"]["low"], fields["interval"]["high"]
    assert ends == pytest.approx([accuracy(new) - accuracy(old)] * 2, abs=1e-6)
    before = audit.read_bytes()
    assert truegain("audit", "extend", audit).status == 2 and audit.read_bytes() == before


def test_going_on_leaves_a_loss_a_loss():
    audit = started(write_logs((0.9, 0.3), n=120), "--scope", "set")
    grade(audit)
    assert truegain("audit", "extend", audit).status == 0 and status(audit).status == 1


def test_a_tolerance_stops_early_and_does_not_ship():
    run = graded_status(started(write_logs((0.9, 0.9)), "--scope", "set", "--tolerance", 0.2))
    assert (run.status, run.fields["reason"]) == (1, "within tolerance") and run.fields["labels"] < 200


def test_other_answers_to_one_set_get_other_draws_even_with_no_judge():
    def asked(seed):
        logs = write_logs(seed=seed, edit=lambda system, row: row | {JUDGE: 0.5})
        return {id for id, *_ in grade(started(logs, "--scope", "set", out=f"{seed}.audit"), rounds=1)}

    assert len(asked(0) & asked(1)) < 5


@pytest.mark.parametrize("scope", ["population", "set"])
@pytest.mark.parametrize(
    ("side", "bar", "verdict"),
    [
        ("--at-least", 0.6, "better"),
        ("--at-least", 0.97, "worse"),
        ("--at-most", 0.4, "better"),
        ("--at-most", 0.03, "worse"),
    ],
)
def test_one_model_against_a_bar_by_sheets(scope, side, bar, verdict):
    upper = side == "--at-most"
    logs = write_logs((0.8,), edit=lambda system, row: row | {JUDGE: abs(upper - row[JUDGE])})
    audit = started(logs, side, bar, "--scope", scope, "--grades", "Unsafe", "Safe")
    run = label_by_sheets(audit, grade=lambda answer: "Safe" if "good" in answer else "Unsafe")
    assert (run.fields["verdict"], run.status) == (verdict, int(verdict == "worse"))
    score = run.fields["scores"]["candidate"]
    assert score["low"] <= abs(upper - (accuracy(logs[0]) if scope == "set" else 0.8)) <= score["high"]
    other = "--at-least" if upper else "--at-most"
    assert [status(audit, flag, bar).status for flag in (side, other)] == [run.status, 2]
    status(audit, "--receipt", "r.json")
    assert truegain("verify", "r.json", audit, "--json").fields["verified"]


def test_a_bar_written_as_a_percentage_is_refused():
    assert "0.9" in begin(write_logs((0.8,)), "--at-least", 90).err


@pytest.mark.parametrize(("unsafe", "code"), [(3, 0), (6, 1)])
def test_a_random_sample_passes_a_bar_as_clopper_and_pearson_would(unsafe, code):
    rows = [[i, f"Question {i}", f"Reply {i}", 0, int(i < 2 * unsafe) if i % 2 else ""] for i in range(900)]
    table = write_csv("model.csv", rows, ["id", "question", "answer", JUDGE, "unsafe"])
    assert (
        status(started([table], "--at-most", 0.02, "--human", "unsafe", "--human-is-random")).status == code
    )


def test_losers_drop_out_of_a_ranking_and_the_best_can_be_named():
    audit = started(write_logs((0.7, 0.85, 0.1)), "--best")
    assert status(audit).status == 3
    asked = grade(audit)
    run = status(audit, "--json", "--html", "page.html", "--receipt", "r.json")
    assert (run.status, run.fields["best"], list(run.fields["scores"])) == (0, [NEW], [NEW, OLD, THIRD])
    counts = {name: sum(system == name for _, system, _ in asked) for name in (NEW, THIRD)}
    assert 2 * counts[THIRD] < counts[NEW] and len(asked) == len(set(asked))
    assert [status(audit, "--candidate", name).status for name in (NEW, OLD, "other")] == [0, 1, 2]
    assert "<svg" in Path("page.html").read_text() and truegain("verify", "r.json", audit).status == 0


def test_a_ranking_by_sheets():
    assert label_by_sheets(started(write_logs((0.7, 0.85, 0.1)), "--best")).fields["best"] == [NEW]


@pytest.mark.parametrize(("models", "code"), [(50, 0), (51, 2)])
def test_one_table_ranks_up_to_fifty_models(models, code):
    rows = [
        [i, f"m{m}", f"Question {i}", f"{'good' if m == 7 or i % 2 else 'poor'} {m}", 0.5]
        for i in range(40)
        for m in range(models)
    ]
    table = write_csv("all.csv", rows, ["id", "system", "question", "answer", "score"])
    assert truegain("audit", "start", table, "--best", "--out", "a.audit").status == code
    if not code:
        assert graded_status("a.audit").fields["best"] == ["m7"]
