"""A receipt must match its data, and only today's gate makes it mean "ship"."""

import json
from pathlib import Path

import pytest
from support.commands import COLUMNS, fill_sheet, truegain, upgrade, write_csv

from truegain.evidence.receipts import issue_receipt, load_receipt
from truegain.workflows.verify import verify

FROZEN = Path(__file__).parents[1] / "cli"
TABLE = FROZEN / "version_1/table.csv"


def certified(rows, *options):
    status = truegain("certify", write_csv("t.csv", rows), *COLUMNS, "--receipt", "r.json", *options).status
    return status, load_receipt("r.json")


@pytest.mark.parametrize(
    ("n", "options", "status"),
    [(600, ["--epsilon", 0], 0), (600, [], 3), (600, ["--allow", "judge-only"], 0), (12, [], 1)],
)
def test_a_matching_receipt_exits_as_its_command_did(n, options, status):
    issued, receipt = certified(upgrade(n), *options)
    run = truegain("verify", "r.json", "t.csv", "--json")
    assert (issued, run.status, run.fields["verified"]) == (status, status, True)
    assert receipt.accepted == run.fields["accepted"] == (status == 0)
    assert receipt.allowed == tuple(options[1:] if "--allow" in options else ())


def test_other_data_an_edit_and_a_fresh_hash_are_told_apart():
    rows = upgrade(12)
    _, receipt = certified(rows)
    assert verify(receipt, write_csv("turned.csv", rows[::-1])).verified
    assert verify(receipt, write_csv("other.csv", rows[1:])).mismatch == "data"
    forged = receipt.verdict | {"accepted": True}
    Path("edited.json").write_text(json.dumps(receipt.to_dict() | {"verdict": forged}))
    assert verify("edited.json", "t.csv").mismatch == "altered"
    kept = {name: getattr(receipt, name) for name in ("candidate", "incumbent", "calibration", "context")}
    check = verify(issue_receipt(forged, **kept), "t.csv")
    assert (check.mismatch, check.gate.status) == ("verdict", 1)


@pytest.mark.parametrize(("filled", "status"), [(12, 3), (34, 0)])
def test_a_sheets_blank_end_counts_against_the_claim_and_asks_for_labels(filled, status):
    rows = upgrade()
    truegain("sample", write_csv("t.csv", rows), *COLUMNS, "--n", 40, "--out", "s.csv")
    labels = iter([True] * filled + [False] * 40)
    fill_sheet("s.csv", lambda row: rows[int(row["table_row"]) - 1][2] if next(labels) else "")
    assert certified(rows, "--sheet", "s.csv")[0] == status
    check = verify("r.json", "t.csv", sheet="s.csv")
    assert (check.verified, check.gate.status, check.result.gold.skipped) == (True, status, 40 - filled)


def test_an_old_approval_from_a_half_filled_sheet_matches_and_no_longer_passes():
    folder = FROZEN / "version_2"
    check = verify(folder / "half_filled.json", folder / "judged.csv", sheet=folder / "half_filled.csv")
    assert (check.verified, check.receipt_accepted, check.gate.status) == (True, True, 3)


@pytest.mark.parametrize("version", [1, 2])
def test_frozen_receipts_on_gold_labels_still_pass(version):
    folder = FROZEN / f"version_{version}"
    assert verify(folder / "receipt.json", TABLE, sheet=folder / "sheet.csv")


@pytest.mark.parametrize("name", ["version_2/judge_only.json", "version_3/receipt.json"])
def test_frozen_receipts_on_a_judge_alone_match_and_pass_only_if_that_is_allowed(name):
    files = FROZEN / name, FROZEN / "version_2/judged.csv"
    check = verify(*files)
    assert check.verified and check.receipt_accepted
    assert [blocker.code for blocker in check.blockers] == ["judge-only"]
    assert check.gate.status == (3 if name.startswith("version_2") else 0)
    assert verify(*files, allow="judge-only")


@pytest.mark.parametrize(
    ("name", "table", "sheet"),
    [
        ("gaps", "gaps.csv", "gaps-sheet.csv"),
        ("classes", "classes.csv", None),
        ("quotes", "quotes.tsv", None),
        ("header", "header.csv", None),
    ],
)
def test_a_wrong_approval_of_version_1_is_not_repeated(name, table, sheet):
    folder = FROZEN / "version_1/corrected"
    run = truegain(
        "verify",
        folder / f"{name}.json",
        folder / table,
        *(["--sheet", folder / sheet] if sheet else []),
        "--json",
    )
    assert run.status == 2 if "error" in run.fields else (run.status, run.fields["verified"]) == (1, False)
