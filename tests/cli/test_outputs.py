"""Saving destroys nothing, and a run that is stopped leaves nothing behind."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.commands import COLUMNS, truegain


@pytest.mark.parametrize("option", ["--receipt", "--html"])
@pytest.mark.parametrize(
    "name", ["other.json", "other.txt", "other.ods", "other.csv.gz", "other", "mine.html"]
)
def test_an_output_replaces_only_its_own_kind(table, option, name):
    Path(name).write_text("<!doctype html><p>mine")
    assert "would replace a file" in truegain("certify", table, *COLUMNS, option, name).err
    assert Path(name).read_text() == "<!doctype html><p>mine"


def test_an_earlier_output_is_replaced_unless_it_is_read_only(table):
    command = ("certify", table, *COLUMNS[:4], "--gold", "truth", "--receipt", "r.txt", "--html", "page")
    assert [truegain(*command).status for _ in range(2)] == [0, 0]
    Path("r.txt").chmod(0o444)
    assert "r.txt is read-only" in truegain(*command).err


def test_a_page_that_cannot_be_saved_leaves_the_old_receipt(table, monkeypatch):
    truegain("certify", table, *COLUMNS, "--receipt", "r.json")
    before, room = Path("r.json").read_bytes(), [None]

    def fill_disk(_):
        if not room:
            raise OSError(28, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fill_disk)
    run = truegain("certify", table, *COLUMNS, "--alpha", 0.1, "--receipt", "r.json", "--html", "p.html")
    assert "p.html cannot be written" in run.err
    assert (Path("r.json").read_bytes(), sorted(map(str, Path().iterdir()))) == (before, ["r.json", table])


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_request_to_stop_leaves_no_copy_of_the_table(table):
    scratch = Path("scratch").resolve()
    scratch.mkdir()
    command = [sys.executable, "-m", "truegain", "certify", "-", *COLUMNS]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | {"TMPDIR": str(scratch)}) as run:
        while not list(scratch.glob("*/piped")):
            assert run.poll() is None
            time.sleep(0.05)
        run.terminate()
        assert run.wait(60) == 128 + signal.SIGTERM
    assert not list(scratch.iterdir())
