"""The side of the study that knows the truth: a versioned ledger, its commands, and reports about it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from truegain.experiments.mutable_state.protocol import SNAPSHOTS, Protocol
from truegain.memory.reports import Reports

STEPS = SNAPSHOTS + 1  # the ledger moves on once more after the query, and the next anchor reports on that
QUERY = SNAPSHOTS - 1


class Command(NamedTuple):
    """Set `entity` to `value`, provided it is still at `expected_version`. A new entity is at version 0."""

    id: int
    entity: int
    expected_version: int
    value: int


class Outcome(IntEnum):
    APPLIED = 0
    STALE = 1
    DUPLICATE = 2


class Ledger:
    """Executes compare-and-swap commands, each at most once, and keeps every version of every entity."""

    def __init__(self) -> None:
        self._values: dict[int, list[int]] = {}
        self._seen: dict[int, Command] = {}

    def execute(self, command: Command) -> Outcome:
        """A command sent again changes nothing, even if it was stale then and would fit now."""
        if command.id in self._seen:
            if self._seen[command.id] != command:
                raise ValueError(f"command id {command.id} was already used for a different command")
            return Outcome.DUPLICATE
        self._seen[command.id] = command
        if command.expected_version != self.version(command.entity):
            return Outcome.STALE
        self._values.setdefault(command.entity, []).append(command.value)
        return Outcome.APPLIED

    def version(self, entity: int) -> int:
        return len(self._values.get(entity, ()))

    def read(self, entity: int, version: int) -> int:
        """The value at a pinned version, whatever has been written since."""
        if not 1 <= version <= self.version(entity):
            raise ValueError(f"entity {entity} has no version {version}")
        return self._values[entity][version - 1]


class Replay(NamedTuple):
    """What the ledger made of each command, and `states[entity, step]` read back at pinned versions."""

    outcomes: NDArray[np.int8]
    states: NDArray[np.int8]


@dataclass(frozen=True)
class Histories:
    """One split. Only `reports`, and the label that the split is for, ever leave the evaluator."""

    commands: NDArray[np.int32]
    outcomes: NDArray[np.int8]
    states: NDArray[np.int8]
    reports: Reports
    next_anchor: NDArray[np.int8]
    audit: NDArray[np.int8]


def draw_histories(protocol: Protocol, regime: str, size: int, rng: np.random.Generator) -> Histories:
    """`size` independent entities, each with its commands and the reports about it."""
    states, commands = draw_commands(protocol, size, rng)
    replayed = replay(commands, size)
    if not np.array_equal(replayed.states, states):
        raise RuntimeError("the ledger's replay disagrees with the states that its commands were drawn for")
    sources = protocol.sources(regime)
    reports = sources.draw(states[:, :SNAPSHOTS], rng)
    next_anchor = sources.draw(states[:, SNAPSHOTS], rng).values[:, 0, 0]
    audit = rng.random(size) < np.array(protocol.audit_rates)[states[:, QUERY]]
    return Histories(commands, replayed.outcomes, states, reports, next_anchor, audit.astype(np.int8))


def draw_commands(
    protocol: Protocol, size: int, rng: np.random.Generator
) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
    """The intended states, and rows (step, id, entity, expected version, value) that should produce them.

    Two controls are mixed in: a contrary write from a writer one version behind, and a repeat of the
    entity's latest real command. A ledger that obeyed the first would end in another state.
    """
    writes = rng.random((size, STEPS)) < protocol.change_probability
    writes[:, 0] = True
    versions = writes.cumsum(axis=1)
    states = (rng.integers(2, size=(size, 1)) + versions) % 2
    entities = np.arange(size)
    latest_id = np.zeros(size, dtype=int)
    rows = []
    for step in range(STEPS):
        fresh_id = 2 * (step * size + entities)
        latest_id = np.where(writes[:, step], fresh_id, latest_id)
        place = (entities, versions[:, step] - 1)
        latest = np.column_stack([np.full(size, step), latest_id, *place, states[:, step]])
        contrary = np.column_stack([np.full(size, step), fresh_id + 1, *place, 1 - states[:, step]])
        is_late, is_repeated = rng.random((2, size)) < protocol.control_probability
        rows += [latest[writes[:, step]], contrary[is_late], latest[is_repeated]]
    return states.astype(np.int8), np.concatenate(rows).astype(np.int32)


def replay(commands: NDArray[np.int32], size: int) -> Replay:
    """Run the commands through an empty ledger, pinning each entity's version at the end of every step."""
    steps = commands[:, 0]
    if (np.diff(steps) < 0).any() or not np.isin(steps, range(STEPS)).all():
        raise ValueError(f"commands must be in order of step, from 0 to {STEPS - 1}")
    ledger, outcomes, pinned = Ledger(), [], []
    for step in range(STEPS):
        outcomes += [ledger.execute(Command(*row)) for row in commands[steps == step, 1:].tolist()]
        pinned.append([ledger.version(entity) for entity in range(size)])
    states = [[ledger.read(entity, version) for entity, version in enumerate(row)] for row in pinned]
    return Replay(np.array(outcomes, dtype=np.int8), np.array(states, dtype=np.int8).T)
