import pytest
from support.labelling import Clock, start, write_logs

from truegain.labelling.desk import Desk


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def audit():
    return start(write_logs())


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def desk(audit, clock):
    with Desk(audit, clock) as desk:
        yield desk
