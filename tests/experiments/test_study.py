import dataclasses
import importlib
import importlib.metadata
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from support import coin_study
from support.tampering import alter

from truegain.experiments import fingerprint
from truegain.experiments.records import RecordsError
from truegain.experiments.study import Study, load_study

TOY = """
import dataclasses, os, pathlib, time
import scipy
from truegain.experiments.study import Study
from . import helper

@dataclasses.dataclass(frozen=True)
class Protocol:
    size: int = 1

def run(protocol, seeds, stored):
    with pathlib.Path(__file__).with_name("runs.log").open("a") as log:
        log.write("run ")
    time.sleep(float(os.environ.get("PAUSE", 0)))
    return {"results.json": protocol.size * helper.factor()}

STUDY = Study("toy", Protocol(), run)
"""


@pytest.fixture(autouse=True)
def _private_records(monkeypatch, tmp_path):
    monkeypatch.setenv("TRUEGAIN_STUDIES_DIR", str(tmp_path / "studies"))


@pytest.fixture
def toy(monkeypatch, tmp_path):
    """A study in a package of its own, whose files a test may edit."""
    package = tmp_path / "toy"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "study.py").write_text(TOY)
    (package / "helper.py").write_text("def factor():\n    from toy.deep import FACTOR\n    return FACTOR\n")
    (package / "deep.py").write_text("FACTOR = 2\n")
    (package / "unrelated.py").write_text("X = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]

    def load():
        forget()
        return importlib.import_module("toy.study").STUDY

    yield SimpleNamespace(
        package=package, load=load, runs=lambda: (package / "runs.log").read_text().count("run")
    )
    forget()


def test_an_unrelated_edit_does_not_rerun_a_study(toy):
    toy.load().records()
    (toy.package / "unrelated.py").write_text("X = 2\n")
    assert toy.load().records()["results.json"] == 2
    assert toy.runs() == 1


def test_an_edit_two_imports_down_reruns_it(toy):
    toy.load().records()
    (toy.package / "deep.py").write_text("FACTOR = 3\n")
    assert toy.load().records()["results.json"] == 3


def test_results_of_old_code_are_not_filed_under_new_code(toy):
    old = toy.load()
    old.records(size=5)
    (toy.package / "deep.py").write_text("FACTOR = 3\n")
    assert old.records()["results.json"] == 2
    assert toy.load().records()["results.json"] == 3


@pytest.mark.parametrize(("upgraded", "runs"), [("scipy", 2), ("numpy", 2), ("pytest", 1)])
def test_only_an_upgrade_of_a_package_under_it_reruns_it(toy, monkeypatch, upgraded, runs):
    toy.load().records()
    monkeypatch.setattr(fingerprint, "_installed", fingerprint._installed.__wrapped__)
    installed = importlib.metadata.distribution
    newer = SimpleNamespace(name=upgraded, version="999", requires=installed(upgraded).requires)
    monkeypatch.setattr(
        importlib.metadata, "distribution", lambda n: newer if n == upgraded else installed(n)
    )
    toy.load().records()
    assert toy.runs() == runs


def test_another_protocol_is_run_and_kept_beside_the_default(toy):
    study = toy.load()
    assert [study.records(size=size)["results.json"] for size in (1, 4, 1.0, np.int64(4))] == [2, 8, 2, 8]
    assert toy.runs() == 2


def test_a_new_default_protocol_reruns_it(toy):
    study = toy.load()
    study.records()
    assert (
        dataclasses.replace(study, protocol=study.protocol_with({"size": 3})).records()["results.json"] == 6
    )


def test_two_processes_that_ask_at_once_share_one_run(toy, tmp_path):
    command = [sys.executable, "-c", "from toy.study import STUDY; print(STUDY.records()['results.json'])"]
    options = {"cwd": tmp_path, "env": os.environ | {"PAUSE": "1"}, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen(command, **options) for _ in range(2)]
    assert [process.communicate()[0] for process in processes] == ["2\n", "2\n"]
    assert toy.runs() == 1


def test_the_leftovers_of_a_killed_run_are_cleared(tmp_path):
    leftovers = tmp_path / "studies" / ".coins.abc" / "fresh"
    leftovers.mkdir(parents=True)
    assert coin_study.STUDY.records().protocol == coin_study.Protocol()
    assert not leftovers.parent.exists()


def test_damaged_records_are_reported_and_left_as_they_are():
    folder = coin_study.STUDY.records().folder
    alter(folder, "results.json", lambda rows: rows[0].update(rate=1.0), mend_manifest=False)
    with pytest.raises(RecordsError, match=r"results\.json: does not match its hash.*delete"):
        coin_study.STUDY.records()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"toses": 3}, "no protocol field 'toses'; it has biases, tosses"),
        ({"tosses": "many"}, "tosses must be of the same kind as 50"),
        ({"tosses": 2.5}, "tosses must be"),
        ({"biases": 0.5}, "biases must be"),
        ({"biases": ["a"]}, "biases must be"),
    ],
)
def test_bad_changes_to_a_protocol_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        coin_study.STUDY.records(**changes)


def test_a_protocol_must_be_frozen_and_flat():
    thawed = dataclasses.make_dataclass("Thawed", ["size"])(1)
    with pytest.raises(ValueError, match="frozen dataclass"):
        Study("coins", thawed, coin_study.run)
    with pytest.raises(ValueError, match="only numbers, strings"):
        Study("coins", coin_study.Protocol(biases=[0.5]), coin_study.run)


def test_an_unknown_study_lists_the_known_ones():
    with pytest.raises(ValueError, match="minigrid, mutable_state, controls, learned_witnesses"):
        load_study("coins")
