"""From tables to an exit status, with labellers who tell the truth."""

import shutil
from pathlib import Path

import pytest
from support.commands import HEADER, next_step, read_csv, truegain, upgrade, write_csv
from support.labelling import JUDGE, NEW, OLD, THIRD, label_by_sheets, start, write_logs
from support.saved_audits import begin, grade, graded_status, standing, started, status

from truegain import open_audit
from truegain.evidence.receipts import issue_receipt, load_receipt
from truegain.labelling.desk import Desk


@pytest.mark.parametrize(
    ("accuracies", "code", "verdict", "headline"),
    [
        ((0.4, 0.9), 0, "better", "Certified better"),
        ((0.9, 0.3), 1, "worse", "Shown worse"),
        ((0.6, 0.6), 1, "undecided", "Undecided"),
    ],
)
def test_each_verdict_has_its_status_and_names_the_models_in_every_form(accuracies, code, verdict, headline):
    audit = start(write_logs(accuracies))
    assert status(audit).status == 3
    run = label_by_sheets(audit)
    assert (run.status, run.fields["verdict"], run.fields["accepted"]) == (code, verdict, code == 0)
    texts = [run.out, status(audit).out, status(audit, "--markdown", "--html", "page.html").out]
    for text in (*texts, Path("page.html").read_text()):
        assert all(
            words.lower() in text.lower().replace("\\", "")
            for words in (OLD, NEW, headline, "independent draws")
        )


def test_a_judge_that_prefers_the_worse_model_gets_nothing_approved():
    audit = start(write_logs((0.8, 0.4), edit=lambda system, row: row | {JUDGE: system}), budget=150)
    assert label_by_sheets(audit).fields["verdict"] == "worse"


def test_an_extension_reuses_the_labels():
    audit = start(write_logs((0.45, 0.8)), budget=10)
    first = label_by_sheets(audit)
    assert first.status == 1 and first.fields["summary"]["command"][2:4] == ["extend", "secret.audit"]
    assert truegain("audit", "extend", audit).status == 2
    assert truegain("audit", "extend", audit, "--budget", 10).status == 2
    assert truegain("audit", "extend", audit, "--budget", 320).status == 0
    assert status(audit, "--json").fields["answered"] == first.fields["answered"]
    assert label_by_sheets(audit).status == 0
    assert "nothing to extend" in truegain("audit", "extend", audit, "--budget", 640).err


def test_no_extension_is_advised_once_it_could_not_succeed():
    audit = start(write_logs((0.6, 0.6), n=60), budget=15)
    while (run := graded_status(audit)).fields["summary"]["command"]:
        assert next_step(run).fields["finished"] is False
    assert (run.status, run.fields["next_budget"]) == (1, None)


def test_without_a_budget_an_audit_goes_on_until_it_knows():
    audit = started(write_logs((0.6, 0.8)))
    grade(audit, rounds=1)
    assert status(audit).status == 3
    run = graded_status(audit)
    assert (run.status, run.fields["budget"]) == (0, None) and run.fields["labels"] < 400
    assert truegain("audit", "extend", audit, "--budget", 500).status == 2


def test_a_margin_certifies_an_equal_model():
    logs = write_logs((0.8, 0.8))
    plain, lenient = start(logs, budget=150), start(logs, "--margin", 0.25, budget=150, out="lenient.audit")
    assert (label_by_sheets(plain).status, label_by_sheets(lenient).status) == (1, 0)


@pytest.mark.parametrize(
    "pin",
    [
        ("--margin", 0.25),
        ("--alpha", 0.2),
        ("--cluster", "bundle"),
        ("--seed", 0),
        ("--scope", "set"),
        ("--tolerance", 0.1),
        ("--at-least", 0.5),
        ("--best",),
        ("--incumbent", THIRD),
    ],
)
def test_ci_can_pin_what_the_audit_began_with(pin):
    audit = started(write_logs(n=100), "--seed", 7)
    own = ("--alpha", 0.05, "--margin", 0, "--seed", 7, "--scope", "population", "--tolerance", 0)
    assert graded_status(audit, *own, "--incumbent", OLD).status == 0
    run = status(audit, *pin)
    assert run.status == 2 and pin[0] in run.err


def test_a_candidate_whose_every_answer_is_garbled_does_not_pass_a_margin():
    def garble(system, row):
        return row | {"answer": "garbled"} if system else row

    audit = started(write_logs((0.9, 0.1), edit=garble), "--margin", 0.3)
    run = graded_status(audit, how=lambda text: "cannot tell" if text == "garbled" else int("good" in text))
    assert run.status == 1 and run.fields["cannot_tell"]


def test_one_item_of_each_cluster_is_used():
    audit = start(write_logs(), "--cluster", "bundle", budget=200)
    assert label_by_sheets(audit, n=200).fields["items"] == 200
    with Desk(audit) as desk:
        assert (
            len({desk.file.item(task.row).cluster for task in desk.state.final})
            == len(desk.state.final)
            == 200
        )


@pytest.mark.parametrize("judged", [True, False])
@pytest.mark.parametrize(("large", "outcome"), [(80, (3, ["cluster-weights"])), (5, (0, []))])
def test_a_win_by_cluster_that_is_a_loss_by_item_blocks(large, outcome, judged):
    def edit(system, row):
        in_large = int(row["id"][5:]) < large
        good = system != in_large
        bundle = "large" if in_large else row["id"]
        return row | {
            "answer": f"{'good' if good else 'poor'} {row['id']}",
            JUDGE: int(good and judged),
            "bundle": bundle,
        }

    audit = started(write_logs(n=large + 40, edit=edit), "--cluster", "bundle")
    assert standing(graded_status(audit, batch=1 if judged else 100)) == outcome


def test_several_candidates_pass_only_all_together_or_by_name():
    audit = start(write_logs((0.55, 0.97, 0.1)), budget=100)
    asked = grade(audit)
    assert len(asked) == len(set(asked))
    run = status(audit, "--json")
    found = {name: (each["verdict"], each["alpha"]) for name, each in run.fields["candidates"].items()}
    assert (run.status, found) == (1, {NEW: ("better", 0.025), THIRD: ("worse", 0.025)})
    assert (run.fields["accepted"], run.fields["accepted_candidates"], next_step(run).status) == (
        False,
        [NEW],
        0,
    )
    assert [status(audit, "--candidate", name).status for name in (NEW, THIRD, "other")] == [0, 1, 2]
    status(audit, "--candidate", NEW, "--receipt", "r.json")
    assert load_receipt("r.json").candidate == NEW
    assert graded_status(started(write_logs((0.3, 0.9, 0.9)))).status == 0


@pytest.mark.parametrize("scope", ["population", "set"])
def test_a_slice_shown_worse_blocks_until_it_is_allowed(scope):
    def fail_on_rare(system, row):
        good = (row["topic"] == "rare") != system
        return row | {"answer": f"{'good' if good else 'poor'} {system}", JUDGE: int(good)}

    audit = started(write_logs(edit=fail_on_rare), "--by", "topic", "--scope", scope)
    run = graded_status(audit, batch=200)
    assert standing(run) == (3, ["slice-worse"]) and run.fields["worse_on_a_slice"] == [NEW]
    assert (run.fields["verdict"], run.fields["accepted"], run.fields["accepted_candidates"]) == (
        "better",
        False,
        [],
    )
    status(audit, "--receipt", "blocked.json")
    allowed = status(audit, "--allow", "slice-worse", "--json", "--receipt", "allowed.json")
    assert standing(allowed) == (0, []) and allowed.fields["blockers"][0]["allowed"]
    assert [truegain("verify", f"{name}.json", audit).status for name in ("blocked", "allowed")] == [3, 0]
    assert truegain("verify", "blocked.json", audit, "--allow", "slice-worse").status == 0
    assert "has no column 'bundle'" in status(audit, "--by", "bundle").err


def crash_on_half(system, row):
    return row | {"answer": "", JUDGE: ""} if system and int(row["id"][5:]) % 2 else row


def test_crashes_are_refused_counted_as_wrong_or_as_missing():
    logs = write_logs((0.85, 1.0), edit=crash_on_half)
    run = truegain("audit", "start", *logs, "--score", JUDGE, "--budget", 50, "--out", "a.audit")
    assert run.status == 2 and "200 crashed" in run.err and not Path("a.audit").exists()
    for number, given in enumerate(("Right", "cannot tell")):
        audit = start(logs, "--empty", "lowest", out=f"{number}.audit")
        assert label_by_sheets(audit, grade=lambda answer, given=given: given).status == 1
    assert status("0.audit", "--json").fields["verdict"] == "worse"
    assert graded_status(started(logs, "--empty", "drop")).status == 1


@pytest.mark.parametrize("scope", ["population", "set"])
@pytest.mark.parametrize(("kept", "code"), [(120, 1), (399, 0)])
def test_items_that_a_candidate_did_not_run_count_against_it(scope, kept, code):
    logs = write_logs(edit=lambda system, row: None if system and int(row["id"][5:]) >= kept else row)
    assert graded_status(started(logs, "--scope", scope)).status == code


def test_answers_that_the_judge_did_not_grade_are_still_checked():
    def hide_losses(system, row):
        return row | {JUDGE: ""} if system and "poor" in row["answer"] else row

    assert label_by_sheets(start(write_logs((0.9, 0.4), edit=hide_losses))).fields["verdict"] == "worse"


def test_a_model_that_signs_its_answers_is_masked():
    logs = write_logs(edit=lambda system, row: row | {"answer": row["answer"] + " (Quokka-9B)" * system})
    truegain("audit", "sheet", start(logs), "--out", "sheet.csv")
    assert "quokka" not in Path("sheet.csv").read_text().lower()


@pytest.mark.parametrize("options", [(), ("--lower-is-better",), ("--scope", "set")])
@pytest.mark.parametrize(("accuracies", "verdict"), [((0.4, 0.9), "better"), ((0.9, 0.4), "worse")])
def test_picking_the_better_answer(accuracies, verdict, options):
    audit = open_audit(started(write_logs(accuracies), "--ask", "better", *options))
    while ids := audit.next_items():
        for id in ids:
            old, new = ("good" in answer.text for answer in audit.wanted(id).values())
            audit.record(id, "tie" if old == new else "candidate" if new else "incumbent")
    assert audit.result().verdict == verdict


def test_picking_a_class_whatever_its_spelling_and_only_where_the_models_differ():
    rows = {
        name: [name, old.upper(), new, judge, f"{name} is a {truth}"]
        for name, old, new, judge, truth in upgrade()
    }
    table = write_csv("table.csv", rows.values(), [*HEADER[:4], "question"])
    columns = ("--incumbent", "old", "--candidate", "new", "--report", "judge")
    assert truegain("audit", "start", table, *columns, "--out", "a.audit").status == 0
    bar = ("--candidate", "new", "--report", "judge", "--out", "bar.audit")
    assert [
        truegain("audit", "start", table, *bar, side, 0.1).status for side in ("--at-most", "--at-least")
    ] == [2, 0]
    audit = open_audit("a.audit")
    while ids := audit.next_items():
        for id in ids:
            assert rows[id][1].lower() != rows[id][2]
            audit.record(id, rows[id][4].split()[-1])
    assert status("a.audit").status == 0
    again = truegain("audit", "start", table, *columns, "--out", "b.audit", "--reuse", "a.audit", "--json")
    assert again.fields["finished"] and status("b.audit").status == 0


def test_grades_from_one_to_five_give_a_gain_on_that_scale():
    audit = start(write_logs(), "--grades", 1, 2, 3, 4, 5, "--by", "topic", budget=200)
    fields = label_by_sheets(audit, n=200, grade=lambda answer: "5" if "good" in answer else "2").fields
    assert fields["accepted"] and fields["interval"]["low"] < 1.5 < fields["interval"]["high"]
    assert "points" not in status(audit).prose


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--margin", 1], "covers any gain"),
        (["--tolerance", 0.1], "--scope set"),
        (["--scope", "set", "--tolerance", 2], "covers any gain"),
        (["--best", "--scope", "population"], "--best"),
        (["--best", "--margin", 0.1], "--margin"),
        (["--best", "--ask", "better"], "--ask grade"),
        (["--at-least", 0.5, "--at-most", 0.7], "disagree"),
        (["--at-least", 0.5], "one"),
        (["--at-least", 0.5, "--margin", 0.1], "Move the bar"),
        (["--instructions", "rubric.rst"], "rubric.rst"),
        (["--human", "last.audit"], "--reuse"),
        (["--human-is-random"], "--human"),
        (["--human", "absent", "--higher-is-better"], "absent"),
        (["--reuse", "absent.audit"], "absent.audit"),
        (["--reuse", f"{OLD}.csv"], "not an audit file"),
        (["--overlap", 20], "--overlap"),
        (["--allow", "anything"], "no code"),
        (["--grades", 1, 2, 3, "--lower-is-better"], "must fall"),
        (["--grades", 3, 2, 1], "must rise"),
        (["--grades", "ok", "OK"], "different grades"),
        (["--ask", "class"], "class labels"),
        (["--instructions", "absent.md"], "absent.md"),
    ],
)
def test_bad_settings_make_no_file(options, cause):
    run = truegain(
        "audit", "start", *write_logs(n=20), "--score", JUDGE, "--budget", 5, "--out", "a", *options
    )
    assert run.status == 2 and cause in run.err and len(list(Path().iterdir())) == 2


def test_start_never_replaces_a_file(audit):
    before = audit.read_bytes()
    run = truegain("audit", "start", *write_logs(), "--score", JUDGE, "--budget", 5, "--out", audit)
    assert run.status == 2 and "already exists" in run.err and audit.read_bytes() == before


def test_a_plan_can_learn_from_a_pilot(audit):
    label_by_sheets(audit)
    words = ("audit", "plan", f"{OLD}.csv", f"{NEW}.csv", "--names", OLD, NEW, "--score", JUDGE, "--json")
    run = truegain(*words, "--gain", 0.4, "--pilot", audit)
    assert run.status == 0 and 5 < run.fields["budget"] < 100 and "pilot" in run.fields["basis"]
    assert truegain(*words, "--gain", 0.01).status == 1


def test_a_receipt_is_checked_against_the_record_that_it_was_issued_for(audit):
    status(audit, "--receipt", "early.json")
    fresh = shutil.copy(audit, "fresh.audit")
    label_by_sheets(audit)
    status(audit, "--receipt", "final.json")

    def verify(receipt, file):
        run = truegain("verify", receipt, file, "--json")
        return run.status, run.fields["mismatch"], run.fields["receipt_accepted"]

    assert verify("final.json", audit) == (0, None, True)
    assert verify("early.json", audit) == (3, None, False)
    assert verify("final.json", fresh) == (1, "data", None)
    assert verify("final.json", start(write_logs(seed=1), out="other.audit")) == (1, "data", None)
    early = load_receipt("early.json")
    names = {name: getattr(early, name) for name in ("candidate", "incumbent", "calibration", "context")}
    issue_receipt(early.verdict | {"accepted": True}, **names).save("forged.json")
    assert verify("forged.json", audit) == (1, "verdict", None)


@pytest.mark.parametrize("word", ["Can't tell", "Unsure", "N/A", "Skip"])
def test_a_word_of_doubt_is_no_grade(word):
    options = ("--score", JUDGE, "--budget", 50, "--out", "a.audit", "--grades", "Wrong", "Right", word)
    assert "cannot be a grade" in truegain("audit", "start", *write_logs(), *options).err


@pytest.mark.parametrize(
    ("accuracies", "good", "poor"),
    [((0.9, 0.6), "Foo", "Bar"), ((0.6, 0.9), "Bar", "Foo"), ((1, 0), "Foo", "Bar"), ((0, 1), "Bar", "Foo")],
)
def test_a_scale_the_wrong_way_round_shows_against_the_judge(accuracies, good, poor):
    audit = start(write_logs(accuracies), "--grades", "Foo", "Bar", budget=200)
    fields = label_by_sheets(audit, grade=lambda answer: good if "good" in answer else poor).fields
    assert fields["verdict"] == "better"
    assert standing(status(audit, "--json")) == ((3, ["reversed-grades"]) if good == "Foo" else (0, []))


def test_start_shows_the_value_of_each_grade():
    run = begin(write_logs(n=20), "--grades", "Works", "Limps", "Broken")
    assert "Works = 0 (worst), Limps = 0.5, Broken = 1 (best)" in run.prose


@pytest.mark.parametrize(("every", "code"), [(2, 1), (40, 0)])
def test_doubt_about_one_answer_counts_against_the_claim(every, code):
    def garble(system, row):
        return row | {"answer": "garbled"} if system and int(row["id"][5:]) % every == 0 else row

    def by_sight(answer):
        return "cannot tell" if answer == "garbled" else "Right" if "good" in answer else "Wrong"

    run = label_by_sheets(start(write_logs((0.6, 0.9), edit=garble), budget=200), n=100, grade=by_sight)
    assert run.status == code and run.fields["cannot_tell"] and run.fields["verdict"] != "worse"


def retried():
    old, new = write_logs()
    header, *rows = read_csv(new)
    return old, write_csv(new, rows + [row for row in rows if float(row[4]) < 0.5], header)


def lost_text():
    return write_logs(
        edit=lambda system, row: (
            row | {"answer": "", JUDGE: 1} if not system and row["topic"] == "rare" else row
        )
    )


def scored_on_more_than_the_text():
    return write_logs(
        edit=lambda system, row: (
            row | {"answer": "Done.", JUDGE: 1 - system} if row["topic"] == "rare" else row
        )
    )


@pytest.mark.parametrize(
    ("logs", "code"),
    [(retried, "retried"), (lost_text, "lost-text"), (scored_on_more_than_the_text, "lost-text")],
)
def test_a_blocker_is_refused_at_the_start_and_stays_in_view_once_allowed(logs, code):
    run = begin(logs())
    assert run.status == 2 and f"--allow {code}" in run.prose and not Path("a.audit").exists()
    run = graded_status(started(logs(), "--allow", code), "--receipt", "r.json")
    assert standing(run) == (0, []) and tuple(load_receipt("r.json").allowed) == (code,)


def test_a_shown_column_parts_answers_that_end_alike():
    def retrieve(system, row):
        return row | {"answer": "Done.", "passages": row["answer"]}

    audit = open_audit(started(write_logs(n=30, edit=retrieve), "--show", "passages"))
    old, new = audit.wanted(audit.next_items()[0]).values()
    assert old.text == new.text and old.shown != new.shown and old.shown[0][0] == "passages"


def test_the_page_holds_users_text_only_on_request():
    audit = started(
        write_logs((0.6, 0.8), edit=lambda system, row: row | {"question": f"<i>{row['question']}"})
    )
    grade(audit, batch=100)
    assert status(audit, "--examples").status == 2
    status(audit, "--html", "plain.html")
    run = status(audit, "--html", "full.html", "--examples", 2, "--json")
    assert not any("answer, number" in text for text in (Path("plain.html").read_text(), run.out))
    assert Path("full.html").read_text().count("&lt;i&gt;Question") == 6
    for example in open_audit(audit).result(examples=2).examples:
        texts = [text for caption, text in example.parts if ", graded " in caption]
        if example.group.startswith(("Wins", "Losses")):
            assert ["good" in text for text in texts] == [example.group[0] == "L", example.group[0] == "W"]
