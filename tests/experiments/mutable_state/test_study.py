import shutil
from dataclasses import replace

import numpy as np
import pytest
from support.tampering import alter

from truegain.evidence.receipts import Receipt, issue_receipt
from truegain.experiments.check_records import check_folder
from truegain.experiments.claims.claim import Passage
from truegain.experiments.claims.studies import accuracies
from truegain.experiments.fingerprint import read_sources
from truegain.experiments.mutable_state import study, tables
from truegain.experiments.mutable_state.protocol import SPLITS
from truegain.experiments.mutable_state.revision import revise_memory
from truegain.memory.policies import most_believed

SMALL = {"runs": 1, "training": 400, "development": 200, "calibration": 1500, "test": 60, "restarts": 1}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRUEGAIN_STUDIES_DIR", str(tmp_path_factory.mktemp("studies")))
        return study.STUDY.records(**SMALL)


def test_the_records_pass_their_check_and_a_rerun(records):
    assert check_folder(records.folder) == []


def test_each_dimension_ends_as_its_receipt_says(records):
    revisions, predictions = records["revisions.npz"], records["predictions.npz"]
    for row in tables.revisions(records).itertuples():
        expected = predictions[f"{row.run}.{'selected' if row.certified else 'last-write-wins'}"]
        np.testing.assert_array_equal(most_believed(revisions[f"{row.run}.belief"]), expected)
        assert (row.decisions, row.applied) == (60, 60 * row.certified)
        assert row.gain == pytest.approx((row.beneficial - row.harmful) / 60)
    assert tables.revisions(records)["certified"].any()


def test_a_refusal_leaves_every_dimension_with_the_incumbent(records):
    verdict = records["certificates.json"]["copied-1"]["constant-one"]["unrestricted"]
    calibration = Receipt.from_dict(records["receipts.json"]["copied-1"]).calibration
    receipt = issue_receipt(
        verdict, candidate="constant-one", incumbent="last-write-wins", calibration=calibration
    )
    revision = revise_memory(np.array([0, 1]), np.array([[0.0, 1.0]] * 2), receipt)
    assert revision["applied"].tolist() == [False, False]
    assert revision["belief"].tolist() == [[1, 0], [0, 1]]


def test_agreement_accepts_the_harmful_proposal_and_no_certificate_does(records):
    harmful = tables.comparisons(records).query("proposal == 'constant-one'")
    assert harmful["agreement"].all()
    assert not harmful[["unrestricted", "paper"]].any(axis=None)


def test_fitting_and_selection_import_nothing_that_knows_the_truth():
    modules = read_sources("truegain.experiments.mutable_state.selection").describe()["modules"]
    own = {
        name.rpartition(".")[2] for name in modules if name.startswith("truegain.experiments.mutable_state.")
    }
    assert own == {"selection", "protocol"}


def test_inverting_the_hidden_truth_changes_the_score_and_no_decision(records, monkeypatch):
    task = (records.protocol, "copied", {name: seed for seed, name in enumerate((*SPLITS, "restarts"))})
    honest, draw = study.run_one(*task, {}), study.draw_histories

    def inverted(*arguments):
        drawn = draw(*arguments)
        return replace(drawn, states=1 - drawn.states)

    monkeypatch.setattr(study, "draw_histories", inverted)
    misled = study.run_one(*task, {})
    for file in ("policies.json", "certificates.json", "receipts.json"):
        assert misled[file] == honest[file]
    assert misled["results.json"]["accuracy"]["selected"] == pytest.approx(
        1 - honest["results.json"]["accuracy"]["selected"]
    )


def flip(array, position=0):
    return lambda content: content[array].put(position, 1 - content[array].flat[position])


ALTERATIONS = [
    ("ledgers.npz", flip("copied-1.test.commands", 4)),
    ("ledgers.npz", flip("copied-1.test.commands", 3)),
    ("ledgers.npz", flip("copied-1.training.outcomes")),
    ("truth.npz", flip("delayed-1.test")),
    ("reports.npz", flip("copied-1.training.values")),
    ("calibration.npz", flip("copied-1.audit")),
    ("calibration.npz", lambda content: content["copied-1.values"].put(0, 5)),
    ("policies.json", lambda content: content["copied-1"].update(selected="last-write-wins")),
    ("certificates.json", lambda content: content["copied-1"]["constant-one"]["paper"].update(accepted=True)),
    ("receipts.json", lambda content: content["copied-1"].update(incumbent="constant-one")),
    ("predictions.npz", flip("copied-1.joint-hmm")),
    ("revisions.npz", flip("copied-1.applied")),
    ("results.json", lambda content: content["copied-1"].update(harmful=-1)),
]


@pytest.mark.parametrize(("file", "change"), ALTERATIONS)
def test_rebuilding_alone_names_a_file_with_one_altered_value(records, tmp_path, file, change):
    folder = shutil.copytree(records.folder, tmp_path / "copy")
    alter(folder, file, change)
    (finding,) = check_folder(folder, rerun=False)
    assert file in str(finding)


def test_the_rerun_catches_a_value_that_no_result_depends_on(records, tmp_path):
    folder = shutil.copytree(records.folder, tmp_path / "copy")
    alter(folder, "reports.npz", flip("copied-1.test.next_anchor"))
    assert [finding.file.name for finding in check_folder(folder)] == ["reports.npz"]


def test_tables_summarise_the_stored_results(records):
    accuracy = records["results.json"]["delayed-1"]["accuracy"]["native-nous"]
    assert (
        tables.accuracy_table(records).set_index("Policy").loc["Native Nous", "Delayed copy"]
        == f"{100 * accuracy:.2f}"
    )
    assert tables.revision_table(records)["Run"].tolist() == ["Independent 1", "Copied 1", "Delayed 1"]
    assert {table.n for table in tables.calibration_tables(records).values()} == {1500}


def test_no_accuracy_is_scored_as_an_independent_replication(records):
    assert {claim.verdict for claim in accuracies(Passage("", ""), records)} == {"fitted"}
