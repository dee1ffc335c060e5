"""Handing out, undoing, second gradings and replaying."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support.commands import truegain
from support.labelling import NEW, Labeller, fill, label_by_sheets, save, start, true_picks, write_logs
from support.saved_audits import grade, started, status

from truegain.auditing import Audit
from truegain.evidence.audit_findings import find
from truegain.evidence.audit_state import AuditState, Task
from truegain.labelling.blinding import shown_answers
from truegain.labelling.desk import IDLE_HOLD_SECONDS, PAGE_HOLD_SECONDS, UNDO_SECONDS, Desk


def opposite(card):
    return [1 - pick for pick in true_picks(card)]


def test_the_page_reaches_the_verdict_that_the_library_gives(desk):
    Labeller(desk).finish()
    items = list(desk.file.items())
    library = Audit(*np.array([item.scores for item in items]).swapaxes(0, 1), budget=60)
    while len(rows := library.next_items()):
        old, new = ("good" in answer.text for answer in items[rows[0]].answers)
        library.record(rows[0], incumbent=old, candidate=new)
    found, expected = desk.state.engine.results()[NEW], library.result()
    assert (found.verdict, found.interval) == ("better", expected.interval)
    assert expected.labels <= found.labels <= expected.labels + 1


def test_either_side_is_as_likely_to_be_the_candidate_whatever_the_judge_says(desk):
    items = list(desk.file.items())
    first = np.array(
        [shown_answers(desk.file, Task(row, (0, 1)))[0] == item.answers[1] for row, item in enumerate(items)]
    )
    favoured = np.array([item.scores[1] > item.scores[0] for item in items])
    assert 0.38 < first[favoured].mean() < 0.62 and 0.38 < first[~favoured].mean() < 0.62


def test_undo_goes_back_one_answer_for_a_while_and_says_the_same_if_asked_again(desk, clock):
    with desk.turn():
        desk.answer("a", "Ana", first := desk.deal("a", "Ana"), [0, 1])
        desk.answer("a", "Ana", second := desk.deal("a", "Ana"), [0, 1])
        assert not desk.undo("b", "Bo", second) and not desk.undo("a", "Ana", first)
        assert desk.undo("a", "Ana", second) and desk.undo("a", "Ana", second)
        assert desk.deal("a", "Ana") == second and list(desk.state.final) == [first]
        desk.answer("a", "Ana", second, [1, None])
    clock.now += UNDO_SECONDS
    with desk.turn():
        assert not desk.undo("a", "Ana", second)
    assert set(desk.state.final[second].grades) == {1, "cannot tell"}


def test_a_last_answer_left_pending_by_a_kill_still_ends_the_audit(clock):
    clock.now = 1e9
    audit = start(write_logs(), budget=1)
    with Desk(audit, clock) as desk:
        ana = Labeller(desk)
        assert ana.answer(ana.send("next"))["state"] == "confirm"
    run = truegain("audit", "status", audit, "--json")
    assert (run.status, run.fields["labels"], run.fields["pending"]) == (1, 1, 0)


def test_an_absent_labellers_item_is_handed_on_and_a_readers_is_not(desk, clock):
    ana, bo = Labeller(desk), Labeller(desk, "Bo")
    hers, his = ana.send("next"), bo.send("next")
    assert hers["card"] != his["card"]
    clock.now += PAGE_HOLD_SECONDS - 1
    ana.send("here", key=hers["card"]["key"])
    clock.now += PAGE_HOLD_SECONDS - 1
    his = bo.answer(his)
    assert his["card"] != hers["card"]
    clock.now += 2
    his = bo.answer(his)
    assert his["card"] == hers["card"]
    bo.answer(his)
    assert "first answer stands" in ana.answer(hers, opposite)["notice"]


def test_a_labeller_with_nothing_left_soon_takes_over(desk, clock):
    Labeller(desk).send("next")
    bo = Labeller(desk, "Bo")
    assert bo.finish()["state"] == "waiting"
    clock.now += IDLE_HOLD_SECONDS
    assert bo.finish()["state"] == "finished"


def test_labellers_on_two_servers_never_share_an_item(audit):
    def work(name):
        with Desk(audit) as desk:
            labeller = Labeller(desk, name)
            labeller.finish()
        return "".join(labeller.received)

    with ThreadPoolExecutor(3) as pool:
        assert not any("first answer stands" in text for text in pool.map(work, "ABC"))
    assert truegain("audit", "status", audit).status == 0


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "options",
    [("--budget", 8), ("--overlap", 0.3), ("--scope", "set", "--budget", 8), ("--best", "--overlap", 0.3)],
)
def test_any_mix_of_labellers_undos_and_extensions_replays_to_the_same_state(options, seed, clock):
    rng, logs = np.random.default_rng(seed), write_logs((0.5, 0.62, 0.7)[: 2 + seed], n=80, seed=seed)
    with Desk(started(logs, *options), clock) as desk:

        def work(who):
            if task := desk.deal(who, who):
                desk.answer(who, who, task, [int("good" in a.text) for a in shown_answers(desk.file, task)])
            return task

        for step in range(90):
            who = "ABC"[rng.integers(3)]
            clock.now += rng.choice([1, 40, 200], p=[0.8, 0.15, 0.05])
            with desk.turn():
                if rng.random() < 0.15 and (task := desk.undoable(who)):
                    desk.undo(who, who, task)
                work(who) if rng.random() < 0.8 else desk.deal(who, who)
                if step in (12, 45) and desk.settings.budget and not desk.state.decided:
                    desk.extend(desk.state.engine.budget * 2)
        while not desk.state.finished or desk.state.wanted_again() or desk.state.pending:
            clock.now += PAGE_HOLD_SECONDS
            with desk.turn():
                work("A") or work("B")
        replayed = AuditState(desk.file)
        assert find(replayed).to_dict() == find(desk.state).to_dict() and replayed.final == desk.state.final
        kinds = [event.kind for event in desk.file.events()]
        assert kinds.count("answered") - kinds.count("undone") == len(replayed.final)


def test_the_page_leaves_a_sheets_items_alone_and_sees_them_loaded(audit):
    with Desk(audit) as desk:
        truegain("audit", "sheet", audit, "--n", 5, "--out", "out.csv")
        ana = Labeller(desk)
        assert ana.send("next")["card"]["key"] not in Path("out.csv").read_text()
        assert label_by_sheets(audit).status == 0
        assert ana.send("next")["state"] == "finished"


def test_a_second_person_checks_a_share_of_items_and_changes_no_verdict():
    logs = write_logs((0.6, 0.7))
    plain, checked = started(logs, out="plain.audit"), started(logs, "--overlap", 0.2)
    items = len(grade(plain)) / 2
    grade(checked)
    with Desk(checked) as desk:
        twice = len(desk.state.wanted_again())
        assert abs(twice - items / 5) < 1.2 * items**0.5
        assert Labeller(desk, " ANA").send("next")["card"] is None
        Labeller(desk, "Bo").finish(opposite)
    before, after = (status(audit, "--json").fields for audit in (plain, checked))
    assert (before["verdict"], before["interval"]) == (after["verdict"], after["interval"])
    people, judge = after["agreement"]
    assert (people["items"], people["agreed"], judge["items"]) == (twice, 0, twice)
    assert people["interval"]["high"] == pytest.approx(1 - 0.05 ** (1 / twice))
    assert judge["interval"]["low"] < 0.85**2 < judge["interval"]["high"]
    assert f"0 of {twice}" in status(checked).prose


def test_nobody_checks_their_own_sheet():
    audit = started(write_logs(), "--overlap", 1)
    grade(audit, rounds=1)
    truegain("audit", "sheet", audit, "--second", "--out", "second.csv")
    filled = save(fill("second.csv"))
    assert [truegain("audit", "load", audit, filled, "--who", who).status for who in ("ana", "Bo")] == [2, 0]
    people, _ = status(audit, "--json").fields["agreement"]
    assert people["agreed"] == people["items"] == 10
