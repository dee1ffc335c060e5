"""The page's API, and the functions that serve it."""

import json
import os
import socket
import sqlite3
import stat
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from support.commands import truegain
from support.labelling import SECRETS, Labeller, audit_of, start, true_picks, write_logs

from truegain.labelling.app import make_app
from truegain.labelling.desk import UNDO_SECONDS, Desk
from truegain.workflows.audit_label import open_page, run_demo


def opposite(card):
    return [1 - pick for pick in true_picks(card)]


def fetch(address):
    with build_opener(ProxyHandler({})).open(address) as response:
        return response.read().decode()


@pytest.mark.parametrize("accuracies", [(0.4, 0.9), (0.9, 0.3), (0.5, 0.9, 0.1)])
def test_nothing_received_gives_a_model_or_the_leader_away(accuracies):
    with Desk(start(write_logs(accuracies))) as desk:
        ana = Labeller(desk)
        ana.send("setup")
        view = ana.send("next")
        for picks in ([9, 9], [0], "x", [0.5, 1], [True, False], None):
            assert "error" in ana.send("answer", key=view["card"]["key"], picks=picks)
        assert "error" in ana.send("answer", key="case", picks=[0, 0])
        assert ana.finish()["headline"] == "The audit is decided"
        for file in Path(ana.client.application.static_folder).iterdir():
            with ana.client.get(f"/static/{file.name}") as response:
                ana.received.append(response.text)
    assert [word for word in (*SECRETS, "worse") if word in "".join(ana.received).lower()] == []


def test_a_signed_answer_is_masked():
    signed = write_logs(edit=lambda system, row: row | {"answer": row["answer"] + " (Quokka)" * system})
    with Desk(start(signed)) as desk:
        answers = "".join(Labeller(desk).send("next")["card"]["answers"])
    assert "([model])" in answers and "Quokka" not in answers


def test_nothing_shown_depends_on_an_answer_that_can_still_be_undone(desk):
    """At every step up to the verdict, the true answer and its opposite bring the same reply."""
    ana = Labeller(desk)
    view = ana.send("next")
    while (reply := ana.answer(view, opposite))["undo"]:
        assert ana.undo(view)["card"] == view["card"]
        view = ana.answer(view)
        assert view == reply
    assert reply["state"] == "finished" and len(desk.state.final) > 5
    assert "too late" in ana.undo(view)["notice"]


def test_an_undo_sent_again_says_what_happened(desk, clock):
    ana = Labeller(desk)
    first = ana.send("next")
    second = ana.answer(first)
    assert second["undo"] == {"key": first["card"]["key"], "seconds": UNDO_SECONDS}
    lost = ana.undo(first)
    clock.now += UNDO_SECONDS
    assert ana.undo(first) == lost and lost["notice"].startswith("Undone")
    ana.answer(first)
    clock.now += UNDO_SECONDS
    assert "too late" in ana.undo(first)["notice"]


def test_a_repeated_answer_counts_once_and_the_first_stands(desk):
    ana = Labeller(desk)
    view = ana.send("next")
    assert ana.answer(view) == ana.answer(view)
    assert "first answer stands" in ana.answer(view, opposite)["notice"]
    assert desk.state.answered == 1


def test_an_answer_that_could_not_be_saved_is_not_acknowledged(desk, monkeypatch):
    ana = Labeller(desk)
    view = ana.send("next")
    append = desk.file.append

    def fail_late(at, who, kind, details):
        if kind == "held":
            raise sqlite3.OperationalError("database or disk is full")
        append(at, who, kind, details)

    with monkeypatch.context() as patch:
        patch.setattr(desk.file, "append", fail_late)
        assert ana.answer(view) == {"error": "That was not saved. The terminal that runs the audit says why."}
    assert ana.send("next") == view


@pytest.mark.parametrize(
    ("answers", "settings", "shown"),
    [
        (["poor", "good"], {"earlier": [0.0, None]}, 1),
        (["good"], {"bar": 0.5}, 1),
        (["good", *(f"poor {n}" for n in range(49))], {"best": True, "scope": "set"}, 50),
    ],
)
def test_only_the_answers_still_wanted_are_asked(answers, settings, shown):
    with Desk(audit_of(*answers, n=40, **settings)) as desk:
        ana = Labeller(desk)
        view = ana.send("next")
        assert (len(view["card"]["answers"]), sum(true_picks(view["card"])), view["most"]) == (shown, 1, None)
        assert ana.finish()["headline"] == "The audit is decided"


def test_second_gradings_wait_for_another_name():
    with Desk(audit_of("poor", "good", overlap=1.0)) as desk:
        assert Labeller(desk).finish()["state"] == "second"
        assert Labeller(desk, "ANA").send("next")["state"] == "second"
        view = Labeller(desk, "Bo").finish()
        assert view["state"] == "finished" and view["yours"] >= view["answered"] - 1


def test_labelling_goes_on_after_the_verdict():
    audit = audit_of("poor", "good", scope="set", n=60)
    with Desk(audit) as desk:
        ana = Labeller(desk)
        assert ana.finish()["answered"] < 60
        assert truegain("audit", "extend", audit).status == 0
        assert ana.send("next")["most"] == 60
        assert ana.finish()["answered"] == 60


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Authorization": "Bearer other"},
        {"Authorization": "Bearer token", "Origin": "http://localhost:1"},
        {"Authorization": "Bearer token", "Origin": "null"},
        {"Authorization": "Bearer token", "Host": "site.invalid"},
    ],
)
def test_a_request_needs_the_token_and_the_pages_own_origin(desk, headers):
    client = make_app(desk, "token").test_client()
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/api/next", json={"seat": "s", "name": "n"}, headers=headers).status_code == 403
    assert desk.file.events() == []


def test_the_address_survives_a_restart_and_is_not_in_the_audit_file():
    audit = audit_of("poor", "good")
    first = open_page(audit, port=0)
    assert first.address in first._repr_html_() and "Labelling" in fetch(first.address)
    with open_page(audit) as second:
        assert (second.address, first.running) == (first.address, False)
        assert "Labelling" in fetch(second.address)
    base, token = first.address.split("?token=")
    with open_page(audit, port=0, new_token=True) as third:
        assert third.address.startswith(base) and token not in third.address
    assert token.encode() not in audit.read_bytes()
    (kept,) = Path("state").rglob("*.json")
    assert json.loads(kept.read_text())["token"] in third.address
    assert os.name == "nt" or stat.S_IMODE(kept.stat().st_mode) == 0o600


def test_a_port_that_is_taken_is_refused_if_named_and_otherwise_replaced():
    audit = audit_of("poor", "good")
    with open_page(audit, port=0) as page:
        port = urlsplit(page.address).port
    with socket.create_server(("127.0.0.1", port)):
        with pytest.raises(ValueError, match="cannot be served"):
            open_page(audit, port=port)
        with open_page(audit, port=0) as page:
            assert "new address" in repr(page)


def test_the_page_is_served_even_if_its_address_cannot_be_kept():
    Path("state").write_text("not a folder")
    with open_page(audit_of("poor", "good"), port=0) as page:
        assert "could not be saved" in repr(page) and "Labelling" in fetch(page.address)


def test_the_demo_goes_on_or_starts_afresh_and_replaces_no_other_audit():
    def answer_one(page):
        ana = Labeller(page.desk)
        ana.answer(ana.send("next"))
        page.stop()

    counts = [run_demo(fresh=fresh, port=0, announce=answer_one).to_dict()["answered"] for fresh in (0, 0, 1)]
    assert counts == [1, 2, 1]
    audit = audit_of("poor", "good")
    before = audit.read_bytes()
    assert truegain("audit", "demo", "--out", audit, "--fresh").status == 2
    assert audit.read_bytes() == before
