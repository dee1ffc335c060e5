import pytest
from hypothesis import given
from hypothesis import strategies as st

from truegain.experiments.mutable_state.world import Command, Ledger, Outcome


def test_only_a_command_at_the_current_version_is_applied():
    ledger = Ledger()
    commands = [Command(1, 7, 0, 1), Command(2, 7, 0, 0), Command(3, 7, 1, 0), Command(1, 7, 0, 1)]
    outcomes = [ledger.execute(command) for command in commands]
    assert outcomes == [Outcome.APPLIED, Outcome.STALE, Outcome.APPLIED, Outcome.DUPLICATE]
    assert (ledger.version(7), ledger.read(7, 1), ledger.read(7, 2)) == (2, 1, 0)


def test_a_reused_id_and_an_unknown_version_are_errors():
    ledger = Ledger()
    ledger.execute(Command(1, 7, 0, 1))
    with pytest.raises(ValueError, match="already used for a different command"):
        ledger.execute(Command(1, 7, 1, 0))
    for version in (0, 2):
        with pytest.raises(ValueError, match=f"no version {version}"):
            ledger.read(7, version)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 3), st.integers(0, 1)), max_size=12))
def test_resending_everything_after_each_command_changes_nothing(rows):
    commands = [Command(number, *row) for number, row in enumerate(rows)]
    once, nagged = Ledger(), Ledger()
    for sent, command in enumerate(commands, start=1):
        assert nagged.execute(command) == once.execute(command)
        assert {nagged.execute(earlier) for earlier in commands[:sent]} == {Outcome.DUPLICATE}
        assert [nagged.version(entity) for entity in (0, 1)] == [once.version(entity) for entity in (0, 1)]
