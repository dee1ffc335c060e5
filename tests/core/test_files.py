import os
import sys

import pytest

from truegain.core.files import save_new, save_together


@pytest.fixture(params=["links", "no links"])
def folder(request, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    if request.param == "no links":
        monkeypatch.setattr(os, "link", refuse)
    return tmp_path


def test_a_new_file_is_private_if_asked_and_never_replaces_other_contents(folder):
    path = folder / "a.audit"
    for _ in range(2):
        save_new(path, b"labels", private=True)
    with pytest.raises(ValueError, match="already exists"):
        save_new(path, b"other")
    assert (path.read_bytes(), list(folder.iterdir())) == (b"labels", [path])
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_nothing_is_in_the_folder_while_a_new_file_is_written(tmp_path, monkeypatch):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no files without a name")
    seen = []
    monkeypatch.setattr(os, "fsync", lambda _: seen.append(list(tmp_path.iterdir())))
    save_new(tmp_path / "a.audit", b"labels")
    assert seen == [[]]


def test_files_are_saved_all_together_or_not_at_all(tmp_path):
    first = tmp_path / "first"
    first.write_text("old")
    with pytest.raises(ValueError, match="cannot be written"):
        save_together({first: "new", tmp_path / "absent" / "second": "new"})
    assert (first.read_text(), list(tmp_path.iterdir())) == ("old", [first])
