import gc
import shutil

import numpy as np
import pytest
from scipy.stats import sem
from support.tampering import alter

from truegain.certification.certify import certify_table
from truegain.experiments.check_records import check_folder
from truegain.experiments.minigrid import protocol, study
from truegain.experiments.minigrid.study import STUDY, calibration_tables, plan_runs
from truegain.experiments.minigrid.tables import comparison_table, deployment_table, gated_success
from truegain.experiments.records import each_run
from truegain.experiments.seeds import Seeds

SMALL = {"environments": ("S7", "S17Random"), "runs": 1, "calibration_episodes": 60, "test_episodes": 12}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRUEGAIN_STUDIES_DIR", str(tmp_path_factory.mktemp("studies")))
        patch.setattr(study, "UNMODIFIED_EPISODES", 2)
        yield STUDY.records(**SMALL)


def run_in_s7(**changes):
    sizes = {"environments": ("S7",), "runs": 1, "calibration_episodes": 10, "test_episodes": 500}
    return STUDY.execute(STUDY.protocol_with({**sizes, **changes}))


def test_when_the_reports_say_nothing_every_policy_is_at_chance():
    success = run_in_s7(accuracies=(0.5,) * 5)["results.json"][0]["success"]
    assert set(success) == set(protocol.POLICIES)
    assert all(abs(rate - 0.5) < 3.5 * 0.5 / np.sqrt(500) for rate in success.values())


@pytest.mark.parametrize("accuracy", [0.0, 1.0])
def test_policies_follow_the_reports_even_when_every_report_is_wrong(accuracy):
    success = run_in_s7(accuracies=(accuracy,) * 5, test_episodes=30)["results.json"][0]["success"]
    assert {rate for name, rate in success.items() if name != "constant_zero"} == {accuracy}


def arrays_reachable_from(value):
    if isinstance(value, np.ndarray):
        return [value, *arrays_reachable_from(value.base)]
    inner = [] if value is None or isinstance(value, type) else gc.get_referents(value)
    return [array for item in inner for array in arrays_reachable_from(item)]


def test_the_clean_cue_is_not_reachable_from_what_a_policy_is_given(monkeypatch):
    given = []
    monkeypatch.setitem(
        protocol.POLICIES, "source_0", lambda reports: given.append(reports) or reports.values[:, 0, 0]
    )
    cue = run_in_s7(test_episodes=100)["episodes.npz"]["cue"][0]

    def leaks(argument):
        rows = [array.reshape(100, -1) for array in arrays_reachable_from(argument) if array.size % 100 == 0]
        assert rows
        return any((row == known[:, None]).all(axis=0).any() for row in rows for known in (cue, 1 - cue))

    (reports,) = given
    assert not leaks(reports)
    object.__setattr__(reports, "cue", cue)
    assert leaks(reports)


def test_the_full_protocol_has_54_000_distinct_episode_seeds():
    plans = plan_runs(STUDY.protocol, Seeds(STUDY.name))
    assert len({seed for plan in plans for seed in plan.calibration_seeds + plan.test_seeds}) == 54_000


def test_success_in_the_simulator_is_recalling_the_cue(records):
    stored = each_run(records["episodes.npz"]), each_run(records["predictions.npz"]), records["results.json"]
    for episodes, predictions, result in zip(*stored, strict=True):
        assert result["success"] == {
            name: np.mean(said == episodes["cue"]) for name, said in predictions.items()
        }


def test_the_exposed_tables_give_the_stored_bounds(records):
    bounds = [
        certify_table(table, method="hoeffding").bound
        for table in calibration_tables(records, "constant_zero")
    ]
    assert bounds == [run["constant_zero"]["witness"]["bound"] for run in records["certificates.json"]]
    with pytest.raises(ValueError, match="incumbent"):
        calibration_tables(records, "source_0")


def test_untouched_records_pass_the_check(records):
    assert check_folder(records.folder) == []


def flip(name, index):
    def change(arrays):
        arrays[name][index] = 1 - arrays[name][index]

    return change


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("calibration.npz", flip("audit", (1, 7))),
        ("episodes.npz", flip("actions", (1, -1, 0, 0))),
        ("episodes.npz", flip("actions", (0, -1, 1, 1))),
        ("episodes.npz", flip("actions", (0, -1, 1, -1))),
        ("episodes.npz", flip("rewards", (0, -1, 0))),
        ("episodes.npz", flip("cue", (0, -1))),
        ("episodes.npz", flip("upper_object", (0, -1))),
        ("episodes.npz", flip("seed", (0, -1))),
        ("reports.npz", flip("values", (0, 3, 0, 2))),
        ("predictions.npz", flip("root_capped_nous", (1, 5))),
        ("policies.json", lambda lock: lock.update(candidate="source_0")),
        ("certificates.json", lambda runs: runs[0]["last_write_wins"]["witness"].update(accepted=True)),
        ("certificates.json", lambda runs: runs[1]["constant_zero"]["unrestricted"].update(p_value=0.01)),
        ("results.json", lambda runs: runs[1]["success"].update(native_nous=0.123)),
    ],
)
def test_one_altered_value_fails_the_check_and_names_its_file(records, tmp_path, file, change):
    folder = shutil.copytree(records.folder, tmp_path / "copy")
    alter(folder, file, change)
    assert [finding.file.name for finding in check_folder(folder, rerun=False)] == [file]


@pytest.mark.parametrize(
    "change",
    [
        {"environments": ("S8",)},
        {"runs": 0},
        {"audit_rates": (0.9, 0.1)},
        {"copy_probability": 2.0},
        {"alpha": 1.0},
    ],
)
def test_a_bad_protocol_names_its_field(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        STUDY.protocol_with(change)


@pytest.mark.parametrize("certified", [True, False])
def test_deployment_is_the_paired_difference_if_certified_and_nothing_otherwise(records, certified):
    comparisons = comparison_table(records).assign(certified=certified)
    row = deployment_table(comparisons).query("incumbent == 'constant_zero' and environment == 'S7'").iloc[0]
    cue, said = records["episodes.npz"]["cue"][0], records["predictions.npz"]["root_capped_nous"][0]
    paired = certified * (1 * (said == cue) - (cue == 0))
    assert [row["gain"], row["radius"]] == pytest.approx([paired.mean(), 1.959964 * sem(paired)])
    deployed = gated_success(comparisons, "constant_zero", "certified")["S7", 0]
    assert deployed == pytest.approx(np.mean(certified * said == cue))
