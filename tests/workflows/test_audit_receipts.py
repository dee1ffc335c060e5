"""CI holds only an audit's record, so a receipt from the audit file must verify against that too."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.commands import truegain
from support.labelling import write_logs
from support.saved_audits import grade, started

from truegain import open_audit
from truegain.evidence.receipts import issue_receipt
from truegain.workflows.verify import verify

FROZEN = Path(__file__).parents[1] / "labelling"


def record_of(audit, out="record.json"):
    open_audit(audit).save_record(out)
    return out


def thawed(name):
    with closing(sqlite3.connect("frozen.audit")) as connection:
        connection.executescript((FROZEN / f"{name}.sql").read_text())
    return "frozen.audit"


def with_many_topics(system, row):
    return row | {"topic": f"topic {-int(row['id'][5:]) % 12}" * (row["topic"] != "rare")}


@pytest.mark.parametrize(
    ("accuracies", "options"),
    [
        ((0.4, 0.9), ("--by", "topic", "--cluster", "bundle")),
        ((0.4, 0.9), ("--scope", "set", "--overlap", 0.5)),
        ((0.4, 0.9, 0.3), ()),
        ((0.4, 0.9, 0.3), ("--best",)),
        ((0.9,), ("--at-least", 0.6)),
    ],
)
def test_each_receipt_of_a_file_verifies_against_its_last_record(accuracies, options):
    audit = started(write_logs(accuracies, n=200, edit=with_many_topics), *options)
    results = []
    for rounds in (0, 1, 100):
        grade(audit, batch=3, rounds=rounds)
        results.append(open_audit(audit).result())
    for file in (audit, record_of(audit)):
        checks = [verify(result.receipt(), file) for result in results]
        assert all(check.verified for check in checks)
        assert [check.gate.status for check in checks] == [result.gate.status for result in results]


def test_a_record_that_lacks_the_answers_or_holds_others_does_not_match():
    logs = write_logs(n=200)
    audit, twin = started(logs), started(logs, out="twin.audit")
    early = record_of(audit, "early.json")
    grade(audit)
    grade(twin, how=lambda text: int("poor" in text))
    receipt = open_audit(audit).result().receipt()
    assert verify(receipt, record_of(audit))
    assert [verify(receipt, file).mismatch for file in (early, record_of(twin, "twin.json"))] == ["data"] * 2


def test_a_receipt_quotes_no_id_and_one_from_a_record_asks_for_the_record():
    logs = write_logs(n=200, edit=lambda system, row: row | {"answer": ""} if row["id"] == "case-7" else row)
    audit = started(logs, "--allow", "lost-text")
    grade(audit)
    assert "case-7" in truegain("audit", "status", audit, "--receipt", "own.json").out
    assert "case-7" not in Path("own.json").read_text() and verify("own.json", audit)
    truegain("audit", "status", record_of(audit), "--receipt", "ci.json")
    assert [truegain("verify", "ci.json", file).status for file in ("record.json", audit)] == [0, 2]


def test_a_false_figure_under_a_fresh_hash_is_found_by_the_record():
    audit = started(write_logs(n=200), "--by", "topic")
    grade(audit, rounds=1)
    receipt = open_audit(audit).result().receipt()
    receipt.verdict["slices"]["topic"][0]["n"] += 1
    kept = {name: getattr(receipt, name) for name in ("candidate", "incumbent", "calibration", "context")}
    assert verify(issue_receipt(receipt.verdict, **kept), record_of(audit)).mismatch == "verdict"


@pytest.mark.parametrize("name", ["clean", "doubted", "warned", "several"])
def test_a_new_receipt_from_a_version_1_file_verifies_against_its_record(name):
    audit = thawed(f"version_1/{name}")
    result = open_audit(audit).result()
    check = verify(result.receipt(), record_of(audit))
    assert (check.verified, check.gate.status) == (True, result.gate.status)


def test_the_frozen_version_3_receipt_verifies_against_the_frozen_file_and_record():
    receipt = Path(__file__).parent / "version_3/audit_receipt.json"
    for file in (thawed("version_2/population"), FROZEN / "version_2/population_record.json"):
        assert truegain("verify", receipt, file, "--json").fields["verified"]
