"""A durable SQLite log of releases, the error they have spent, and the decisions made under them."""

import json
import math
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from truegain.certification.releases import release_level
from truegain.core.checks import check_level
from truegain.evidence.fingerprints import Fingerprint, record_id_texts
from truegain.evidence.proposals import PolicyDelta, Proposal, Snapshot
from truegain.evidence.receipts import Receipt

VERSION = 1
DEFAULT_ALPHA = 0.05
LOCK_WAIT_SECONDS = 30

# The file may be Nous's own, so every name has our prefix and PRAGMA user_version is left alone.
_SCHEMA = (
    "CREATE TABLE truegain_log (version INTEGER NOT NULL, alpha REAL NOT NULL)",
    """CREATE TABLE truegain_releases (
        number INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, receipt TEXT NOT NULL)""",
    """CREATE TABLE truegain_record_ids (
        id TEXT PRIMARY KEY, release INTEGER NOT NULL REFERENCES truegain_releases) WITHOUT ROWID""",
    """CREATE TABLE truegain_policy_deltas (
        sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, dimension_id TEXT NOT NULL,
        prior TEXT NOT NULL, incumbent TEXT NOT NULL, observations INTEGER NOT NULL,
        revisions INTEGER NOT NULL, proposed TEXT NOT NULL, policy TEXT NOT NULL, applied INTEGER NOT NULL,
        release INTEGER NOT NULL REFERENCES truegain_releases, timestamp REAL NOT NULL)""",
    "CREATE INDEX truegain_deltas_by_dimension ON truegain_policy_deltas (dimension_id, applied)",
)
_DELTAS = "SELECT d.*, r.hash FROM truegain_policy_deltas d JOIN truegain_releases r ON d.release = r.number"


class ReusedCalibrationError(ValueError):
    """The calibration data has already served an earlier release."""


class DecisionLog:
    """The log in the SQLite file `path`, created if need be.

    `alpha` bounds the chance of ever certifying a release that is no improvement. It is fixed when the
    log is created (0.05 unless given), and need not be repeated on opening.
    """

    def __init__(self, path: str | os.PathLike[str], *, alpha: float | None = None) -> None:
        wanted = None if alpha is None else check_level(alpha)
        if not Path(path).parent.is_dir():
            raise ValueError(f"path: the folder of {path} does not exist")
        self._connection = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        try:
            self.alpha = self._open(wanted)
        except (ValueError, sqlite3.DatabaseError) as error:
            self.close()
            raise ValueError(f"{path}: {error}") from None

    @property
    def next_alpha(self) -> float:
        """The level at which the next release must be certified."""
        (releases,) = self._connection.execute("SELECT COUNT(*) FROM truegain_releases").fetchone()
        return release_level(self.alpha, releases + 1)

    @property
    def spent(self) -> float:
        """The levels of all releases so far, certified or not, added up."""
        return math.fsum(receipt.alpha for receipt in self.receipts())

    def register(self, receipt: Receipt, *, record_ids: Any = None) -> int:
        """Enter a receipt as the next release, and return its number. Enter refusals too: they spend error.

        A fingerprint recognises only a whole sample. With `record_ids`, the ids that the receipt's
        fingerprint was made from, the log also refuses a sample that shares any record with an earlier one.
        Ids must be unique across releases, so row numbers will not do. They are stored as plain text.
        """
        if not isinstance(receipt, Receipt):
            raise ValueError(f"receipt must be a Receipt, got {type(receipt).__name__}")
        receipt.check_hash()
        ids = [] if record_ids is None else record_id_texts(record_ids, receipt.calibration)
        with self._transaction() as connection:
            self._refuse_reuse(receipt.calibration, ids)
            if receipt.alpha > self.next_alpha * (1 + 1e-12):
                raise ValueError(
                    f"receipt has level {receipt.alpha:g}, but the next release may spend only "
                    f"{self.next_alpha:g}: certify with alpha=log.next_alpha"
                )
            (number,) = connection.execute("SELECT COUNT(*) + 1 FROM truegain_releases").fetchone()
            document = json.dumps(receipt.to_dict())
            connection.execute(
                "INSERT INTO truegain_releases VALUES (?, ?, ?)", (number, receipt.hash, document)
            )
            connection.executemany(
                "INSERT INTO truegain_record_ids VALUES (?, ?)", ((id_, number) for id_ in ids)
            )
        return number

    def release_of(self, receipt: Receipt) -> int | None:
        """The number under which a receipt was registered, if it was."""
        query = "SELECT number FROM truegain_releases WHERE hash = ?"
        row = self._connection.execute(query, (receipt.hash,)).fetchone()
        return row["number"] if row else None

    def receipts(self) -> list[Receipt]:
        """The receipt of every release, from the first."""
        rows = self._connection.execute("SELECT receipt FROM truegain_releases ORDER BY number").fetchall()
        return [Receipt.from_dict(json.loads(row["receipt"])) for row in rows]

    def deltas(self, dimension_id: str | None = None) -> list[PolicyDelta]:
        """The decisions in the order they were made: all of them, or one Dimension's."""
        where, values = ("", ()) if dimension_id is None else ("WHERE dimension_id = ?", (dimension_id,))
        return [
            _delta(row) for row in self._connection.execute(f"{_DELTAS} {where} ORDER BY sequence", values)
        ]

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """A writer takes the lock before it reads, so nothing can change between a check and its write."""
        self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._connection:
            yield self._connection

    def _open(self, wanted: float | None) -> float:
        self._connection.execute("PRAGMA synchronous = FULL")
        with self._transaction() as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'truegain_log'").fetchone():
                for statement in _SCHEMA:
                    connection.execute(statement)
                connection.execute(
                    "INSERT INTO truegain_log VALUES (?, ?)", (VERSION, wanted or DEFAULT_ALPHA)
                )
            header = connection.execute("SELECT * FROM truegain_log").fetchone()
        if header["version"] != VERSION:
            raise ValueError(
                f"the log has version {header['version']}; this truegain reads version {VERSION}"
            )
        if wanted not in (None, header["alpha"]):
            raise ValueError(f"alpha is {wanted}, but this log was created with {header['alpha']}")
        return header["alpha"]

    def _refuse_reuse(self, calibration: Fingerprint, ids: list[str]) -> None:
        for number, earlier in enumerate(self.receipts(), start=1):
            if calibration.same_sample(earlier.calibration):
                hint = (
                    ""
                    if calibration.records and earlier.calibration.records
                    else (" (judged by its counts, since record ids or histories were not given both times)")
                )
                raise ReusedCalibrationError(f"this calibration data already served release {number}{hint}")
        query = "SELECT release FROM truegain_record_ids WHERE id = ?"
        shared = [(id_, row[0]) for id_ in ids if (row := self._connection.execute(query, (id_,)).fetchone())]
        if shared:
            raise ReusedCalibrationError(
                f"{len(shared):,} of these {len(ids):,} records were used before, "
                f"such as {shared[0][0]!r} in release {shared[0][1]}"
            )

    # The adapter calls the next four inside `_transaction`. They are not public, because a decision
    # logged without its Dimension being written would break the log's one promise.

    def _find(self, proposal_id: str) -> PolicyDelta | None:
        row = self._connection.execute(f"{_DELTAS} WHERE id = ?", (proposal_id,)).fetchone()
        return _delta(row) if row else None

    def _revisions(self, dimension_id: str) -> int:
        query = "SELECT COUNT(*) FROM truegain_policy_deltas WHERE dimension_id = ? AND applied = 1"
        return self._connection.execute(query, (dimension_id,)).fetchone()[0]

    def _applied_since(self, dimension_id: str, observations: int) -> list[sqlite3.Row]:
        """The revisions since the Dimension's latest observation, newest first."""
        query = """SELECT policy, proposed FROM truegain_policy_deltas
            WHERE dimension_id = ? AND applied = 1 AND observations = ? ORDER BY sequence DESC"""
        return self._connection.execute(query, (dimension_id, observations)).fetchall()

    def _append(self, delta: PolicyDelta) -> None:
        proposal, snapshot = delta.proposal, delta.proposal.snapshot
        self._connection.execute(
            "INSERT INTO truegain_policy_deltas VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                proposal.id,
                snapshot.dimension_id,
                json.dumps(snapshot.distribution),
                snapshot.incumbent,
                snapshot.observations,
                snapshot.revisions,
                json.dumps(proposal.distribution),
                proposal.policy,
                delta.applied,
                delta.release,
                delta.timestamp,
            ),
        )


def _delta(row: sqlite3.Row) -> PolicyDelta:
    snapshot = Snapshot(
        row["dimension_id"], json.loads(row["prior"]), row["incumbent"], row["observations"], row["revisions"]
    )
    proposal = Proposal(snapshot, json.loads(row["proposed"]), policy=row["policy"], id=row["id"])
    return PolicyDelta(proposal, bool(row["applied"]), row["release"], row["hash"], row["timestamp"])
