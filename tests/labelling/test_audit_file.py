"""The file: versioned, append-only, and safe against a kill."""

import json
import shutil
import sqlite3
import subprocess
import sys
import threading
import urllib.request
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path

import pytest
from support.commands import truegain
from support.labelling import JUDGE, label_by_sheets, serving, true_picks, write_logs
from support.saved_audits import grade, standing, started, status

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.evidence.audit_contents import Item, Settings
from truegain.evidence.audit_file import AuditFile, create_audit_file
from truegain.labelling.blinding import task_key
from truegain.labelling.desk import Desk
from truegain.workflows.verify import agrees

VERSION_1, VERSION_2 = (Path(__file__).parent / f"version_{number}" for number in (1, 2))


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET who = 'x'",
        "DELETE FROM events",
        "INSERT OR REPLACE INTO events SELECT * FROM events WHERE number = 1",
        "UPDATE settings SET settings = ''",
        "DELETE FROM items",
        "INSERT INTO items VALUES (NULL, '')",
    ],
)
def test_nothing_stored_can_be_rewritten(audit, statement):
    label_by_sheets(audit)
    with pytest.raises(sqlite3.IntegrityError, match="only takes new events"):
        execute(audit, statement)


@pytest.mark.parametrize(
    "edit",
    [
        "DROP TRIGGER events_no_update; UPDATE events SET details = replace(details, '[0.0,', '[1.0,')",
        "DROP TRIGGER events_no_delete; DELETE FROM events WHERE number = 2",
        """DROP TRIGGER settings_no_update;
        UPDATE settings SET settings = replace(settings, '"margin":0.0', '"margin":0.5')""",
        "DROP TRIGGER items_no_delete; DELETE FROM items WHERE number = 399",
    ],
)
def test_an_edit_made_anyway_is_noticed(audit, edit):
    label_by_sheets(audit, n=60)
    truegain("audit", "status", audit, "--receipt", "receipt.json")
    execute(audit, edit)
    run = truegain("audit", "status", audit)
    assert run.status == 2 and "changed" in run.err
    assert truegain("verify", "receipt.json", audit).status == 1


def test_other_files_are_refused_and_left_alone(audit):
    Path("empty").touch()
    Path("cut").write_bytes(audit.read_bytes()[:20_000])
    execute(audit, "PRAGMA user_version = 3")
    causes = {
        audit: "version 3",
        "empty": "not an audit",
        "zephyr-7b.csv": "not an audit",
        "cut": "malformed",
        "absent": "No such",
    }
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for path, cause in causes.items():
        run = truegain("audit", "status", path)
        assert run.status == 2 and cause in run.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_status_leaves_the_file_as_it_is(audit):
    label_by_sheets(audit)
    before = audit.read_bytes()
    assert truegain("audit", "status", audit).status == 0 and audit.read_bytes() == before


def test_a_version_1_file_verifies_takes_its_sheet_and_finishes():
    execute("old.audit", (VERSION_1 / "audit.sql").read_text())
    run = truegain("verify", VERSION_1 / "receipt.json", "old.audit", "--json")
    assert (run.status, run.fields["verified"]) == (3, True)
    loaded = truegain("audit", "load", "old.audit", VERSION_1 / "sheet.csv", "--json")
    assert loaded.fields["new"] > 0 and "of at most 32" in loaded.prose
    found = label_by_sheets(shutil.move("old.audit", "moved.audit")).fields
    expected = json.loads((VERSION_1 / "verdict.json").read_text())
    assert found.pop("interval") == pytest.approx(expected.pop("interval"))
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("name", "codes"), [("clean", []), ("doubted", ["doubt-as-tie"]), ("warned", ["stored-warning"])]
)
def test_what_version_1_certified_passes_only_if_todays_gate_would_pass_it(name, codes):
    execute("old.audit", (VERSION_1 / f"{name}.sql").read_text())
    receipt, expected = VERSION_1 / f"{name}_receipt.json", (3 if codes else 0, codes)
    run = truegain("verify", receipt, "old.audit", "--json")
    assert run.fields["verified"] and run.fields["receipt_accepted"] and standing(run) == expected
    assert truegain("audit", "record", "old.audit", "--out", "record.json").status == 0
    assert [standing(status(file, "--json")) for file in ("old.audit", "record.json")] == [expected] * 2


def test_a_version_1_file_with_several_candidates_undos_and_extensions_replays_as_it_did():
    execute("old.audit", (VERSION_1 / "several.sql").read_text())
    run = truegain("verify", VERSION_1 / "several_receipt.json", "old.audit", "--json")
    assert run.fields["verified"] and run.fields["receipt_accepted"] and not run.fields["accepted"]


@pytest.mark.parametrize("name", ["population", "ranking"])
def test_a_version_2_file_and_its_record_verify_and_the_file_finishes(name):
    execute("a.audit", (VERSION_2 / f"{name}.sql").read_text())
    assert truegain("verify", VERSION_2 / f"{name}_receipt.json", "a.audit", "--json").fields["verified"]
    stored = json.loads((VERSION_2 / f"{name}_receipt.json").read_text())["verdict"]
    replayed = status(VERSION_2 / f"{name}_record.json", "--json").fields
    figures = ("interval", "scores", "labels", "cannot_tell", "agreement")
    assert all(agrees(stored.get(figure), replayed.get(figure)) for figure in figures)
    assert truegain("audit", "load", "a.audit", VERSION_2 / f"{name}_sheet.csv", "--json").fields["new"] == 3
    assert label_by_sheets("a.audit").status == 0


def test_all_that_a_model_did_comes_back():
    turns = (Turn("user", "Hi", images=("data:,",)), Turn("assistant", calls=(ToolCall("run", "{}"),)))
    answers = [Response("Done.", turns, (("passages", "\ud83d"),)), None]
    item = Item(
        "7", "", "", answers, [[0.5], [None]], "c", {"t": ""}, [["why"], [""]], ["cannot tell", None], [1]
    )
    settings = Settings(systems=["a", "b"], judges=["j"], choices=["No", "Yes"], grades=[0.0, 1.0])
    create_audit_file(Path("a.audit"), settings, [item])
    with AuditFile(Path("a.audit")) as file:
        assert (file.settings, list(file.items())) == (settings, [item])


def test_the_file_is_private_and_holds_no_unnamed_column_or_login(monkeypatch, tmp_path):
    home = tmp_path / "jmoreno"
    home.mkdir()
    for variable, value in (("HOME", home), ("USER", "jmoreno"), ("LOGNAME", "jmoreno")):
        monkeypatch.setenv(variable, str(value))
    logs = [
        Path(path).rename(home / path)
        for path in write_logs(edit=lambda _, row: row | {"mail": "a@b.invalid"})
    ]
    label_by_sheets(audit := started(logs))
    assert audit.stat().st_mode & 0o777 == 0o600
    assert [word for word in (b"jmoreno", b".invalid", b"common") if word in audit.read_bytes()] == []


def test_opening_a_file_again_keeps_its_lock(desk):
    script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
    with desk.turn():
        AuditFile(desk.file.path).close()
        other = subprocess.run([sys.executable, "-c", script, desk.file.path], capture_output=True, text=True)
    assert "locked" in other.stderr


@pytest.mark.parametrize(
    "options",
    [
        ("--by", "topic", "--cluster", "bundle", "--instructions", "Secret rubric"),
        ("--scope", "set", "--human", "human", "--overlap", 0.5),
        ("--best", "--human", "human"),
    ],
)
def test_a_record_gives_the_same_verdict_and_holds_no_text(options):
    def edit(system, row):
        number = int(row["id"][5:])
        row |= {"human": "" if number % 5 else int("good" in row["answer"]), "explanation": "Secret reason"}
        crashed = row | {"answer": "", JUDGE: "", "human": ""}
        return row if not system or number > 3 else crashed if number else None

    grade(audit := started(write_logs(edit=edit), "--empty", "lowest", *options), who="Ana Moreno")
    for _ in range(2):
        assert truegain("audit", "record", audit, "--out", "record.json").status == 0
    text = Path("record.json").read_text()
    private = ("Question", "Reference", "A good", "case-", "Moreno", "Secret", "rare", '"p1', ".csv")
    assert json.loads(text) and [word for word in private if word in text] == []
    Path("record.json").write_text(json.dumps(json.loads(text), indent=4, sort_keys=True), newline="\r\n")
    full, bare = (status(file, "--json").fields for file in (audit, "record.json"))
    for name in ("status", "verdict", "interval", "scores", "labels", "estimate"):
        assert full.get(name) == bare.get(name)
    assert full["status"] == 0


def test_a_record_cannot_be_edited_labelled_or_reused_and_replaces_no_other_file(audit):
    grade(audit)
    for taken in (audit, "zephyr-7b.csv"):
        assert truegain("audit", "record", audit, "--out", taken).status == 2
    truegain("audit", "record", audit, "--out", "record.json")
    assert truegain("audit", "sheet", "record.json", "--out", "sheet.csv").status == 2
    assert status("record.json", "--html", "page.html", "--examples").status == 2
    text = Path("record.json").read_text()
    for old, new in (
        ('"margin":0.0', '"margin":0.5'),
        ('[0.0,1.0],"picks"', '[1.0,1.0],"picks"'),
        ("0.8125", "0.9"),
        ("]}\n", ""),
    ):
        Path("edited.json").write_text(text.replace(old, new))
        run = status("edited.json")
        assert run.status == 2 and "changed" in run.err


@pytest.mark.parametrize("delay", [0.003, 0.02])
def test_a_kill_in_mid_stream_loses_no_acknowledged_answer(audit, delay):
    def post(action, **fields):
        body = json.dumps({"seat": "s", "name": "Ana", **fields}).encode()
        request = urllib.request.Request(
            address.replace("/?", f"/api/{action}?"), body, {"Content-Type": "application/json"}
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    acknowledged = set()
    with serving("label", audit, "--port", 0) as (server, address), suppress(OSError, HTTPException):
        card = post("next")["card"]
        while card:
            key, card = card["key"], post("answer", key=card["key"], picks=true_picks(card))["card"]
            acknowledged.add(key)
            if len(acknowledged) == 3:
                threading.Timer(delay, server.kill).start()
    with Desk(audit) as desk:
        assert {task_key(desk.file, task) for task in desk.state.final | desk.state.pending} >= acknowledged
    assert len(acknowledged) >= 3
