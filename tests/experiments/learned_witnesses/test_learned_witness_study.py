import shutil

import numpy as np
import pytest
from support.tampering import alter

from truegain.evidence.fingerprints import fingerprint
from truegain.evidence.receipts import Receipt
from truegain.experiments.check_records import check_folder
from truegain.experiments.learned_witnesses.population import cell_population
from truegain.experiments.learned_witnesses.protocol import REGIONS, fit_ridge
from truegain.experiments.learned_witnesses.study import STUDY, calibration_tables
from truegain.experiments.learned_witnesses.tables import Deployment, deploy, verdict_table

SMALL = {"deviations": (0.03, 0.1), "replicates": 1, "design_records": 1_000, "selection_records": 1_000}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRUEGAIN_STUDIES_DIR", str(tmp_path_factory.mktemp("studies")))
        yield STUDY.records(**SMALL, test_records=300)


def test_ridge_is_least_squares_with_one_extra_row_per_coefficient():
    rng = np.random.default_rng(0)
    histories, report = rng.normal(size=(30, 4)), rng.integers(2, size=30)
    rows = np.vstack([np.column_stack([np.ones(30), histories]), np.sqrt(3) * np.eye(5)])
    expected = np.linalg.lstsq(rows, np.append(report, np.zeros(5)))[0]
    assert fit_ridge(histories, report, penalty=3).coefficients == pytest.approx(expected)


def test_the_integrated_law_agrees_with_a_large_sample():
    changes = {
        **SMALL,
        "deviations": (0.1,),
        "dimensions": 4,
        "calibration_records": 150_000,
        "test_records": 150_000,
    }
    files = STUDY.execute(STUDY.protocol_with(changes))
    population, result = cell_population(files["policies.json"][0]), files["results.json"][0]
    assert population.true_gain == pytest.approx(result["test_gain"], abs=3.5 * result["test_standard_error"])
    for regions in REGIONS:
        law, (table,) = population.laws[regions], calibration_tables(files, regions)
        sizes, hits = table.region_counts()
        assert [table.proxy_gain, *table.mass_change, *sizes / table.n] == pytest.approx(
            [law.proxy_gain, *law.mass_change, *law.history_mass @ law.regions], abs=0.006
        )
        assert (np.abs(hits / sizes - law.witness_rates) < 3.5 * 0.5 / np.sqrt(sizes)).all()


def test_receipts_carry_the_budgeted_verdict_of_the_learned_regions(records):
    receipts = [Receipt.from_dict(document) for document in records["receipts.json"]]
    assert [(receipt.accepted, receipt.verdict["epsilon"]) for receipt in receipts] == [
        (True, 0.03),
        (False, 0.1),
    ]
    assert [receipt.calibration for receipt in receipts] == list(
        map(fingerprint, calibration_tables(records))
    )
    assert receipts[0].candidate != receipts[1].candidate


def test_untouched_records_pass_the_check(records):
    assert check_folder(records.folder) == []


def flip(name, index):
    def change(arrays):
        arrays[name][index] = not arrays[name][index]

    return change


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("policies.json", lambda locks: locks[0]["coefficients"].__setitem__(3, 0.5)),
        ("policies.json", lambda locks: locks[1].update(epsilon=0.0)),
        ("calibration.npz", flip("learned", (0, 5, 0))),
        ("predictions.npz", flip("truth", (1, 9))),
        ("results.json", lambda cells: cells[1]["fixed"]["budgeted"].update(accepted=True)),
        ("receipts.json", lambda receipts: receipts[1]["verdict"].update(accepted=True)),
    ],
)
def test_one_altered_value_fails_the_check_and_names_its_file(records, tmp_path, file, change):
    folder = shutil.copytree(records.folder, tmp_path / "copy")
    alter(folder, file, change)
    assert [finding.file.name for finding in check_folder(folder, rerun=False)] == [file]


@pytest.mark.parametrize(
    "change", [{"deviations": (0.2,)}, {"dimensions": 2}, {"ridge_penalty": 0.0}, {"test_records": 0}]
)
def test_a_bad_protocol_names_its_field(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        STUDY.protocol_with(change)


def test_a_real_memory_is_revised_only_under_the_receipt_that_certifies(records):
    certified, declined = records["results.json"]
    assert deploy(records, 0) == Deployment(300, 300, certified["test_accuracy"])
    incumbent_accuracy = pytest.approx(declined["test_accuracy"] - declined["test_gain"])
    assert deploy(records, 1) == Deployment(300, 0, incumbent_accuracy)


def test_the_forecasts_and_bounds_are_near_those_of_a_separate_implementation(records):
    verdicts = verdict_table(records, draws=200)
    assert verdicts["chance"].tolist() == pytest.approx([0, 0, 1, 0, 0, 0], abs=0.02)
    assert verdicts["bound"].tolist() == pytest.approx(
        [-0.129, -0.030, 0.054, -0.234, -0.135, -0.042], abs=0.025
    )
