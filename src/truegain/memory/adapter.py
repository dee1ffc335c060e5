"""Revising the Dimensions of a real Nous memory only as a receipt allows.

The log lives in tables of its own inside the memory's SQLite file. One transaction therefore checks the
snapshot, writes the Dimension and records the decision, and a crash leaves all three done or none.

Keep one `Nous` open for each file. It caches every Dimension and does not guard its own writes, so from an
old cache `observe` overwrites one revision and `apply_decay` all of them. The log keeps the decision, and the
revision can be proposed again under a new id. Only the Dimension is revised: Nous's evidence, edges and
history still hold what was observed. An adapter belongs to the thread that opened it. It obeys any
registered receipt, and cannot check that a proposal came from the policy that it names.
"""

import io
import json
import math
import os
import sqlite3
import time
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from typing import Self

from nous import Dimension, Nous

from truegain.evidence.decision_log import DecisionLog
from truegain.evidence.proposals import PolicyDelta, Proposal, Snapshot
from truegain.evidence.receipts import Receipt

_SERVICE_KEY = "OPENROUTER_API_KEY"


class StaleSnapshotError(ValueError):
    """The Dimension has changed since the snapshot was taken."""


class PolicyMismatchError(ValueError):
    """The receipt is about another candidate or another incumbent."""


def open_offline_memory(path: str | os.PathLike[str]) -> Nous:
    """A Nous memory that neither calls an embedding service nor prints its notice about lacking one."""
    key = os.environ.pop(_SERVICE_KEY, None)
    try:
        with redirect_stdout(io.StringIO()):
            return Nous(os.fspath(path))
    finally:
        if key is not None:
            os.environ[_SERVICE_KEY] = key


class NousAdapter:
    """Governs revisions of `memory`, whose Dimensions are ordinarily written by the policy `incumbent`.

    `alpha` is the error allowed over all releases; see `DecisionLog`. Closing the adapter leaves the
    memory open.

    >>> from truegain.certification.certify import certify_table
    >>> from truegain.certification.tabulation import tabulate
    >>> from truegain.evidence.fingerprints import fingerprint
    >>> from truegain.evidence.proposals import Proposal
    >>> from truegain.evidence.receipts import issue_receipt
    >>> from truegain.memory.adapter import NousAdapter, open_offline_memory
    >>> table = tabulate([0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1], counts=[345, 155, 105, 395])
    >>> memory = open_offline_memory("memory.db")
    >>> _ = memory.observe("Ada lives in Oslo")
    >>> adapter = NousAdapter(memory, incumbent="native")
    >>> verdict = certify_table(table, alpha=adapter.log.next_alpha, epsilon=0).to_dict()
    >>> receipt = issue_receipt(verdict, candidate="new", incumbent="native", calibration=fingerprint(table))
    >>> release = adapter.log.register(receipt)
    >>> proposal = Proposal(adapter.snapshot("Ada", "location"), {"Lima": 1.0}, policy="new")
    >>> print(adapter.decide(proposal, receipt).posterior)
    {'Lima': 1.0}
    >>> adapter.close()
    >>> memory.close()
    """

    def __init__(self, memory: Nous, *, incumbent: str, alpha: float | None = None) -> None:
        if not isinstance(incumbent, str) or not incumbent:
            raise ValueError(f"incumbent must be non-empty text, got {incumbent!r}")
        if not isinstance(memory, Nous):
            raise ValueError(f"memory must be a Nous memory, got {type(memory).__name__}")
        path = memory.persistence.conn.execute("PRAGMA database_list").fetchone()["file"]
        if not path:
            raise ValueError("memory must be stored in a file, because the log has to outlive the process")
        self.memory, self.incumbent = memory, incumbent
        self.log = DecisionLog(path, alpha=alpha)

    def snapshot(self, entity: str, attribute: str) -> Snapshot:
        """The Dimension as it is on disk. Nous's cached copy is brought up to date with it."""
        dimension_id = f"{entity}.{attribute}"
        with self.log._transaction(write=False) as connection:
            snapshot = self._read(connection, dimension_id)
            self._refresh_cache(connection, [dimension_id])
        return snapshot

    def decide(self, proposal: Proposal, receipt: Receipt, *, timestamp: float | None = None) -> PolicyDelta:
        """Apply the proposal if the receipt accepts its policy, and decline it if not. Both are logged.

        An earlier release's receipt accepts only as far as `Receipt.accepted` says.

        A proposal that was decided before gets its recorded decision back, so retrying is always safe,
        even from a new snapshot if the `id` is the same.
        """
        return self.decide_all([proposal], receipt, timestamp=timestamp)[0]

    def decide_all(
        self, proposals: Iterable[Proposal], receipt: Receipt, *, timestamp: float | None = None
    ) -> list[PolicyDelta]:
        """`decide` for many proposals in one transaction. If any is rejected, nothing is written."""
        batch = list(proposals)
        if not isinstance(receipt, Receipt):
            raise ValueError(f"receipt must be a Receipt, got {type(receipt).__name__}")
        moment = time.time() if timestamp is None else float(timestamp)
        if not math.isfinite(moment):
            raise ValueError(f"timestamp must be finite, got {timestamp}")
        receipt.check_hash()
        for proposal in batch:
            _check_candidate(proposal, receipt)
        release = self.log.release_of(receipt)
        if release is None:
            raise ValueError("receipt is not in this memory's log: call adapter.log.register(receipt) first")
        wanted = [
            PolicyDelta(proposal, receipt.accepted, release, receipt.hash, moment) for proposal in batch
        ]
        try:
            with self.log._transaction() as connection:
                return [self._record(connection, delta, receipt.incumbent) for delta in wanted]
        finally:
            # Also after a rejection: a stale cache would let Nous's next observation undo the winner's write.
            with self.log._transaction(write=False) as connection:
                self._refresh_cache(connection, [proposal.snapshot.dimension_id for proposal in batch])

    def close(self) -> None:
        self.log.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _record(self, connection: sqlite3.Connection, delta: PolicyDelta, incumbent: str) -> PolicyDelta:
        proposal, snapshot = delta.proposal, delta.proposal.snapshot
        if earlier := self.log._find(proposal.id):
            if not _same_request(earlier, delta):
                raise ValueError(f"proposal id {proposal.id!r} was used for another proposal or receipt")
            return earlier
        if snapshot.incumbent != incumbent:
            raise PolicyMismatchError(
                f"{snapshot.dimension_id} holds the answer of {snapshot.incumbent!r}, "
                f"but the receipt's incumbent is {incumbent!r}"
            )
        if self._read(connection, snapshot.dimension_id) != snapshot:
            raise StaleSnapshotError(f"{snapshot.dimension_id} has changed since the snapshot was taken")
        if delta.applied:
            connection.execute(
                "UPDATE dimensions SET distribution = ?, last_accessed = ? WHERE id = ?",
                (json.dumps(proposal.distribution), delta.timestamp, snapshot.dimension_id),
            )
        self.log._append(delta)
        return delta

    def _read(self, connection: sqlite3.Connection, dimension_id: str) -> Snapshot:
        query = """SELECT distribution, (SELECT COUNT(*) FROM deltas WHERE dimension_id = dimensions.id)
            FROM dimensions WHERE id = ?"""
        row = connection.execute(query, (dimension_id,)).fetchone()
        if row is None:
            raise ValueError(f"the memory has no Dimension {dimension_id!r}")
        distribution, observations = json.loads(row[0]), row[1]
        # A revision's policy is the incumbent until the next observation hands the Dimension back, or until
        # a Nous with an old cache writes another answer over it. Decay leaves the answer as it was.
        standing = (
            revision["policy"]
            for revision in self.log._applied_since(dimension_id, observations)
            if _same_answer(json.loads(revision["proposed"]), distribution)
        )
        incumbent = next(standing, self.incumbent)
        return Snapshot(
            dimension_id, distribution, incumbent, observations, self.log._revisions(dimension_id)
        )

    def _refresh_cache(self, connection: sqlite3.Connection, dimension_ids: list[str]) -> None:
        cache = self.memory.world_model.dimensions
        query = "SELECT distribution, last_accessed FROM dimensions WHERE id = ?"
        for dimension_id in dimension_ids:
            if row := connection.execute(query, (dimension_id,)).fetchone():
                if dimension_id not in cache:
                    cache[dimension_id] = Dimension(dimension_id, last_accessed=row["last_accessed"])
                cached = cache[dimension_id]
                cached.distribution = json.loads(row["distribution"])
                cached.last_accessed = max(cached.last_accessed, row["last_accessed"])


def _check_candidate(proposal: Proposal, receipt: Receipt) -> None:
    if not isinstance(proposal, Proposal):
        raise ValueError(f"proposal must be a Proposal, got {type(proposal).__name__}")
    if proposal.policy != receipt.candidate:
        raise PolicyMismatchError(
            f"the proposal is from {proposal.policy!r}, but the receipt's candidate is {receipt.candidate!r}"
        )


def _same_answer(proposed: Mapping[str, float], current: Mapping[str, float]) -> bool:
    return current.get(max(proposed, key=proposed.__getitem__)) == max(current.values())


def _same_request(earlier: PolicyDelta, delta: PolicyDelta) -> bool:
    """The snapshots may differ: after a crash, a new one already shows the first attempt's write."""
    first, second = (
        (attempt.proposal.snapshot.dimension_id, attempt.proposal.distribution, attempt.receipt_hash)
        for attempt in (earlier, delta)
    )
    return first == second
