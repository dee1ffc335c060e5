import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from truegain.certification.certify import certify_table
from truegain.certification.tabulation import tabulate
from truegain.evidence.fingerprints import fingerprint
from truegain.evidence.receipts import AlteredReceiptError, issue_receipt, load_receipt

FROZEN = Path(__file__).parent / "fixtures" / "receipt-v1.json"
TABLE = tabulate([0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1], counts=[3450, 1550, 1050, 3950])
VERDICT = {"accepted": True, "alpha": 0.05, "method": "example", "assumptions": ["None to speak of."]}


def issue(verdict=VERDICT, **changes):
    options = {"candidate": "new", "incumbent": "old", "calibration": fingerprint(TABLE)}
    return issue_receipt(verdict, **options | changes)


@pytest.mark.parametrize("method", ["hoeffding", "betting"])
@pytest.mark.parametrize("table", [TABLE, TABLE.swapped(), tabulate([], [], [])])
def test_a_certificate_survives_saving(tmp_path, method, table):
    certificate = certify_table(table, epsilon=0, method=method)
    receipt = issue(certificate.to_dict(), context={"columns": ("réponse", "新"), 7: None})
    receipt.save(tmp_path / "receipt.json")
    loaded = load_receipt(tmp_path / "receipt.json")
    assert loaded == receipt
    assert (loaded.accepted, loaded.alpha) == (certificate.accepted, certificate.alpha)
    assert "population" in loaded.scope


def test_version_1_keeps_opening_and_its_fingerprint_keeps_matching():
    receipt = load_receipt(FROZEN)
    assert receipt.verdict["accepted"]
    assert receipt.calibration == fingerprint(TABLE, records=range(10_000))


@pytest.mark.parametrize(
    "field", ["candidate", "incumbent", "verdict", "calibration", "scope", "context", "hash"]
)
def test_an_edit_to_any_field_is_caught_and_names_the_file(tmp_path, field):
    document = issue().to_dict()
    value = document[field]
    document[field] = {**value, "accepted": False} if isinstance(value, dict) else value + "0"
    (tmp_path / "edited.json").write_text(json.dumps(document))
    with pytest.raises(AlteredReceiptError, match=r"edited\.json.*do not match its hash"):
        load_receipt(tmp_path / "edited.json")


def test_a_receipt_edited_in_memory_is_not_saved(tmp_path):
    with pytest.raises(AlteredReceiptError):
        replace(issue(), candidate="another").save(tmp_path / "receipt.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", "not JSON"),
        ("[]", "not a truegain receipt"),
        ('{"format": "truegain-receipt", "version": 2}', "has version 2; this truegain reads version 1"),
        ('{"format": "truegain-receipt", "version": 1}', "missing or unknown fields"),
    ],
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "other").write_text(text)
    with pytest.raises(ValueError, match=message):
        load_receipt(tmp_path / "other")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"verdict": {"accepted": True, "alpha": 0.05}}, "verdict lacks method, assumptions"),
        ({"verdict": VERDICT | {"accepted": "no"}}, "must be true or false"),
        ({"verdict": VERDICT | {"alpha": 1.5}}, "between 0 and 1"),
        ({"verdict": certify_table(TABLE)}, "verdict must be a mapping"),
        ({"context": {"bound": float("nan")}}, "context must hold plain JSON"),
        ({"candidate": ""}, "candidate must be non-empty text"),
        ({"calibration": "abc"}, "must be a Fingerprint"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        issue(**changes)


def test_receipts_need_no_nous():
    subprocess.run(
        [sys.executable, "-c", "import sys; sys.modules['nous'] = None; import truegain.evidence.receipts"],
        check=True,
    )


@pytest.mark.parametrize(
    ("fields", "ships"),
    [
        ({"epsilon": 0.0}, False),
        ({"epsilon": 0.0, "blockers": []}, True),
        ({"epsilon": 0.02, "warnings": [], "slices": [{"verdict": "undecided"}]}, True),
        ({"epsilon": 0.02, "warnings": ["The columns seem misaligned."]}, False),
        ({"epsilon": 0.02, "slices": [{"verdict": "worse"}]}, False),
        ({"epsilon": None, "per_class": [{"verdict": "better"}]}, True),
        ({"epsilon": None, "per_class": [{"verdict": "worse"}]}, False),
        ({"slices": {"topic": []}, "worse_on_a_slice": [], "cannot_tell": 0}, True),
        ({"slices": {"topic": []}, "worse_on_a_slice": ["new"]}, False),
        ({"cannot_tell": 3}, False),
        ({"method": "paired agreement"}, False),
        ({"method": "the unrestricted certificate", "blockers": []}, False),
        ({"method": "paired agreement", "blockers": [], "trust_judge": True}, True),
    ],
)
def test_an_acceptance_from_before_the_gate_stands_only_if_it_shows_no_blocker(fields, ships):
    assert issue(VERDICT | fields).accepted is ships
