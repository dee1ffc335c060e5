import io
import json
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays, scalar_dtypes
from support import coin_study

from truegain.experiments import records as records_module
from truegain.experiments.check_records import check_folder
from truegain.experiments.records import RecordsError, encode, open_records, studies_folder, write_records

VERSION_1 = Path(__file__).parent / "records_v1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(VERSION_1, tmp_path / "copy")


def edit_manifest(folder, **changes):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | changes))


def test_version_1_records_still_open_and_pass_the_check():
    records = open_records(VERSION_1)
    assert records.study == "coins"
    assert records.protocol == {"biases": [0.3, 0.6], "tosses": 50}
    assert records["calibration.npz"]["heads"].sum(axis=1).tolist() == [13, 28]
    assert check_folder(VERSION_1, study=coin_study.STUDY, rerun=False) == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "format version 2; this release reads version 1"),
        ({"format": "other"}, "not a manifest"),
        ({"files": []}, "list its files"),
        ({"files": {"../results.json": "", "protocol.json": ""}}, "not the name of a record file"),
    ],
)
def test_a_manifest_that_cannot_be_followed_is_refused(folder, changes, message):
    edit_manifest(folder, **changes)
    with pytest.raises(RecordsError, match=message):
        open_records(folder)


def test_a_missing_file_is_named(folder):
    (folder / "results.json").unlink()
    with pytest.raises(RecordsError, match=r"results\.json: cannot be read"):
        open_records(folder)


def test_asking_for_an_unknown_file_lists_the_known_ones():
    with pytest.raises(RecordsError, match=r"calibration\.npz, code\.json"):
        open_records(VERSION_1)["other.json"]


@settings(max_examples=30)
@given(arrays(scalar_dtypes(), array_shapes(min_dims=0, min_side=0)))
def test_numpy_alone_reads_stored_arrays_back(array):
    loaded = np.load(io.BytesIO(encode("a.npz", {"file": array})))["file"]
    assert (loaded.dtype, loaded.shape, loaded.tobytes()) == (array.dtype, array.shape, array.tobytes())


def test_bytes_depend_on_neither_the_clock_nor_the_layout(monkeypatch):
    square = np.arange(9).reshape(3, 3)
    before = encode("a.npz", {"x": square, "y": square})
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert encode("a.npz", {"y": np.asfortranarray(square), "x": square}) == before


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.npz", {"x": np.array([{}])}),
        ("a.json", float("nan")),
        ("a.json", {1}),
        ("a.pkl", 1),
        ("../a.json", 1),
    ],
)
def test_what_cannot_be_stored_leaves_the_old_records_whole(folder, name, content):
    with pytest.raises(ValueError, match=r"a\.(npz|json|pkl)"):
        write_records(folder, "coins", {"protocol.json": {}, name: content})
    assert open_records(folder).protocol["tosses"] == 50
    assert list(folder.parent.iterdir()) == [folder]


def test_the_folder_is_the_checkouts_from_any_working_directory(monkeypatch, tmp_path):
    monkeypatch.delenv("TRUEGAIN_STUDIES_DIR", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        records_module, "__file__", str(tmp_path / "book/src/truegain/experiments/records.py")
    )
    (tmp_path / "book/src/truegain/experiments").mkdir(parents=True)
    (tmp_path / "book/notebooks").mkdir()
    assert studies_folder() == tmp_path / "book/_build/studies"

    installed = tmp_path / "env/lib/site-packages/truegain/experiments/records.py"
    monkeypatch.setattr(records_module, "__file__", str(installed))
    assert studies_folder() == tmp_path / "_build/studies"
    monkeypatch.chdir(tmp_path / "book/notebooks")
    assert studies_folder() == tmp_path / "book/_build/studies"

    monkeypatch.setenv("TRUEGAIN_STUDIES_DIR", str(tmp_path / "chosen"))
    assert studies_folder() == tmp_path / "chosen"
