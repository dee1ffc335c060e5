import json
import math
import os
import shutil

import pytest
from distributed import LocalCluster
from support.tampering import alter

from truegain.certification.certify import certify_table
from truegain.experiments import __main__ as run_command
from truegain.experiments import check_records
from truegain.experiments.controls.study import STUDY
from truegain.experiments.controls.tables import cell_table
from truegain.experiments.parallel import parallel_map

SMALL = {
    "repetitions": 4,
    "classes": [2, 3],
    "lags": [6],
    "lag_sizes": [2000],
    "signals": [0.2, 0.95],
    "backgrounds": [0.5],
    "series": 3,
}
ARGUMENTS = ["controls", *(f"{field}={json.dumps(value)}" for field, value in SMALL.items())]


@pytest.fixture(autouse=True)
def _private_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("TRUEGAIN_STUDIES_DIR", str(tmp_path))
    monkeypatch.setenv("TRUEGAIN_WORKERS", "")
    monkeypatch.setenv("TRUEGAIN_DASK_SCHEDULER", "")


@pytest.fixture
def records():
    return STUDY.records(**SMALL)


def take_bytes(folder):
    stored = {path.name: path.read_bytes() for path in folder.iterdir()}
    shutil.rmtree(folder)
    return stored


def test_the_recovered_tables_give_the_stored_verdicts(records):
    cells = cell_table(records, "grid")
    assert cells.accepted.tolist() == [0, 4, 0, 4]
    assert cells.identifiable.tolist() == [False, True, False, True]
    assert cells.high[0] == pytest.approx(1 - 0.025 ** (1 / 4))
    for control, cell in zip(records.protocol.grid_cells(), cells.itertuples(), strict=True):
        tables = [control.law.table(draw) for draw in records["calibration.npz"][cell.key]]
        assert {table.n for table in tables} == {control.n}
        assert max(certify_table(table, method="hoeffding").bound for table in tables) == cell.greatest_bound


def test_only_plain_agreement_accepts_the_harmful_candidate(records):
    harmful = cell_table(records, "lag").query("kind == 'harmful'")
    assert harmful[["accepted", "unrestricted", "agreement"]].sum().tolist() == [0, 0, 8]


def test_each_release_is_tested_at_its_share_of_the_level(records):
    radii = [math.sqrt(8 * math.log(2 * t * (t + 1) / 0.05) / 2000) for t in range(1, 11)]
    assert records["certificates.npz"]["releases.radius"][2] == pytest.approx(radii)


def test_two_workers_write_the_same_bytes(records):
    serial = take_bytes(records.folder)
    assert run_command.main([*ARGUMENTS, "--workers", "2"]) == 0
    assert take_bytes(records.folder) == serial
    assert os.getpid() not in parallel_map(lambda _: os.getpid(), range(2))


def test_a_dask_cluster_writes_the_same_bytes(records):
    serial = take_bytes(records.folder)
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **loopback) as cluster:
        assert run_command.main([*ARGUMENTS, "--scheduler", cluster.scheduler_address]) == 0
        assert cluster.scheduler.n_tasks > 0
    assert take_bytes(records.folder) == serial


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("calibration.npz", lambda arrays: arrays["releases"].put(5, 0)),
        ("certificates.npz", lambda arrays: arrays["releases.accepted"].put(5, True)),
        ("policies.json", lambda policies: policies["harmful-K2"].update(candidate=[0, 1])),
        ("results.json", lambda results: results["grid"][0].update(accepted=1)),
    ],
)
def test_the_check_command_names_an_altered_file_without_a_rerun(records, capsys, file, change):
    assert check_records.main([]) == 0
    alter(records.folder, file, change)
    assert check_records.main(["--no-rerun"]) == 1
    assert f"{records.folder / file}: " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "arguments", "message"),
    [
        (check_records, [], "no records in"),
        (check_records, ["control"], "the studies are minigrid"),
        (run_command, ["control"], "invalid choice"),
        (run_command, ["controls", "repetitions"], "FIELD=VALUE"),
        (run_command, ["controls", "reps=3"], "no protocol field 'reps'; it has alpha, repetitions"),
        (run_command, ["controls", "alpha=2"], "alpha must lie"),
        (run_command, [*ARGUMENTS, "--workers", "0"], "positive whole number"),
    ],
)
def test_bad_commands_exit_with_the_cause(capsys, command, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        command.main(arguments)
    assert message in capsys.readouterr().err
