import numpy as np
import pytest
from support.coin_study import STUDY
from support.tampering import alter

from truegain.evidence.fingerprints import Fingerprint, policy_identifier
from truegain.evidence.receipts import issue_receipt
from truegain.experiments.check_records import check_folder
from truegain.experiments.records import first_difference

ALTERATIONS = {
    "results.json": lambda rows: rows[1].update(rate=rows[1]["rate"] + 1e-6),
    "calibration.npz": lambda arrays: arrays["heads"].put(3, ~arrays["heads"].flat[3]),
    "seeds.json": lambda seeds: seeds["seeds"].update({'["coin",0.3]': 1}),
    "protocol.json": lambda protocol: protocol.update(tosses=51),
    "code.json": lambda code: code["packages"].update(numpy="1.0"),
}


@pytest.fixture
def folder(monkeypatch, tmp_path):
    monkeypatch.setenv("TRUEGAIN_STUDIES_DIR", str(tmp_path))
    return STUDY.records().folder


def named(folder, **options):
    return {finding.file.name for finding in check_folder(folder, study=STUDY, **options)}


def test_untouched_records_pass(folder):
    assert named(folder) == named(STUDY.records(tosses=7).folder) == set()


@pytest.mark.parametrize("mend_manifest", [False, True])
@pytest.mark.parametrize("file", ALTERATIONS)
def test_one_altered_value_names_its_file(folder, file, mend_manifest):
    alter(folder, file, ALTERATIONS[file], mend_manifest=mend_manifest)
    assert file in named(folder)
    assert named(folder) <= {file, "results.json"}


def test_only_the_rerun_sees_an_alteration_that_changes_no_result(folder):
    alter(folder, "calibration.npz", lambda arrays: arrays["heads"].sort())
    assert named(folder, rerun=False) == set()
    assert named(folder) == {"calibration.npz"}


def test_an_alteration_that_breaks_the_rebuild_is_a_finding_not_a_crash(folder):
    alter(folder, "calibration.npz", lambda arrays: arrays.clear())
    assert "calibration.npz" in named(folder)


def test_a_file_outside_the_manifest_is_named(folder):
    (folder / "extra.json").write_text("{}")
    assert named(folder) == {"extra.json"}


@pytest.mark.parametrize(
    ("stored", "rebuilt", "message"),
    [
        ({"a": [1, {"b": 2}]}, {"a": [1, {"b": 3}]}, "a[1].b is 2, but rebuilding gives 3"),
        ({"a": 1}, {}, "the file has an unexpected entry 'a'"),
        ([1], [1, 2], "the file has 1 entries, but rebuilding gives 2"),
        ({"x": np.eye(2)}, {"x": np.ones((2, 2))}, "x[0, 1] is 0.0, but rebuilding gives 1.0"),
        ({"x": np.ones(2)}, {"x": np.ones(1)}, "x has shape (2,), but rebuilding gives (1,)"),
        ([2**62], [2**62 + 1], f"[0] is {2**62}, but rebuilding gives {2**62 + 1}"),
        ([0.1 + 0.2], [0.3], None),
        ({"blockers": []}, {"blockers": [], "trust_judge": True}, None),
        ({"trust_judge": False}, {"trust_judge": True}, "trust_judge is False, but rebuilding gives True"),
        ({"trust_judge": True}, {}, "the file has an unexpected entry 'trust_judge'"),
    ],
)
def test_a_difference_is_located(stored, rebuilt, message):
    assert first_difference(stored, rebuilt) == message


def sealed(bound, weight=0.3):
    return issue_receipt(
        {"accepted": True, "alpha": 0.05, "method": "hoeffding", "assumptions": [], "bound": bound},
        candidate=policy_identifier("ridge", {"weights": [weight, 0.0]}),
        incumbent="old",
        calibration=Fingerprint("0" * 64, "0" * 64),
    ).to_dict()


def test_a_receipt_rebuilt_with_other_last_digits_is_the_same_receipt():
    stored, elsewhere = sealed(0.3), sealed(0.1 + 0.2, weight=0.1 + 0.2)
    assert stored["hash"] != elsewhere["hash"]
    assert first_difference([stored], [elsewhere]) is None


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (sealed(0.30001), "[0].verdict.bound is 0.30001"),
        (sealed(0.3, weight=0.30001), "[0].candidate is"),
        (sealed(0.3) | {"hash": "0" * 64}, "do not match its hash"),
    ],
)
def test_a_receipt_that_really_differs_is_found(stored, message):
    assert message in first_difference([stored], [sealed(0.3)])
