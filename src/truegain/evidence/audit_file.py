"""The audit file: one SQLite file with the settings, the items, and events that can only be added to.

An audit's *record* holds the same three tables as JSON, to be read but not added to.
"""

import hashlib
import json
import os
import sqlite3
import stat
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from truegain.core.files import save_new
from truegain.evidence.audit_contents import Item, Settings

VERSION = 2
RECORD_FORMAT = "truegain-audit-record"
APPLICATION_ID = int.from_bytes(b"tgau")
LOCK_WAIT_SECONDS = 30
MOST_ITEMS = 1_000_000
MOST_BYTES = 10**9

_TABLES = {
    "settings": "number INTEGER PRIMARY KEY, settings TEXT NOT NULL, digest TEXT NOT NULL",
    "items": "number INTEGER PRIMARY KEY, item TEXT NOT NULL",
    "events": """number INTEGER PRIMARY KEY, at TEXT NOT NULL, who TEXT NOT NULL, kind TEXT NOT NULL,
        details TEXT NOT NULL, hash TEXT NOT NULL""",
}


class AlteredAuditError(ValueError):
    """An audit file's contents do not match its hashes."""


@dataclass(frozen=True)
class Event:
    """Something that `who` did at `at`, in seconds since 1970. `hash` covers it and all that came before."""

    number: int
    at: float
    who: str
    kind: str
    details: dict[str, Any]
    hash: str


def create_audit_file(path: Path, settings: Settings, items: Iterable[Item]) -> None:
    """Write a new audit file that only its owner can read, whole or not at all."""
    if os.path.lexists(path):
        raise ValueError(already_exists(path))
    with closing(sqlite3.connect(":memory:")) as connection:
        with connection:
            _fill(connection, settings.to_dict(), (item.to_dict() for item in items))
        save_new(path, connection.serialize(), private=True)


def already_exists(path: Path) -> str:
    return f"{path} already exists and may hold someone's labels. Choose another path"


def holds_a_record(path: Path) -> bool:
    try:
        with AuditFile(path) as file:
            return file.is_record
    except ValueError:
        return False


def record_text(settings: Settings, items: Iterable[Item], events: Iterable[Event]) -> str:
    """These as a record, with a line for each item and event. The events are numbered and hashed afresh."""
    document, texts = _json(settings.to_dict()), [_json(item.to_dict()) for item in items]
    digest = last_hash = hashlib.sha256("".join([document, *texts]).encode()).hexdigest()
    rows = []
    for number, event in enumerate(events, start=1):
        fields = [number, _time(event.at), event.who, event.kind]
        last_hash = _chained(last_hash, [*fields, _json(event.details)])
        rows.append(_json([*fields, event.details, last_hash]))
    lines = ",\n".join
    return (
        f'{{"format":"{RECORD_FORMAT}","version":{VERSION},"digest":"{digest}",\n"settings":{document},\n'
        f'"items":[\n{lines(texts)}\n],\n"events":[\n{lines(rows)}\n]}}\n'
    )


def _fill(connection: sqlite3.Connection, settings: Any, items: Iterable[Any], claimed: str = "") -> None:
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {VERSION}")
    for table, columns in _TABLES.items():
        connection.execute(f"CREATE TABLE {table} ({columns})")
    document, size = _json(settings), 0
    digest = hashlib.sha256(document.encode())
    for number, item in enumerate(items):
        text = _json(item)
        if (size := size + len(text)) > MOST_BYTES:
            raise ValueError("an audit holds at most 1 GB of text and images. Audit a sample of these items")
        digest.update(text.encode())
        connection.execute("INSERT INTO items VALUES (?, ?)", (number, text))
    connection.execute("INSERT INTO settings VALUES (0, ?, ?)", (document, claimed or digest.hexdigest()))
    for table in _TABLES:
        # Without the condition on INSERT, INSERT OR REPLACE could rewrite an event.
        not_next = "WHEN NEW.number != (SELECT coalesce(max(number), 0) + 1 FROM events)"
        for action in ("UPDATE", "DELETE", "INSERT"):
            condition = not_next if (table, action) == ("events", "INSERT") else ""
            connection.execute(
                f"CREATE TRIGGER {table}_no_{action.lower()} BEFORE {action} ON {table} {condition} "
                "BEGIN SELECT RAISE(ABORT, 'an audit file only takes new events at its end'); END"
            )


class AuditFile:
    """An open audit file or record. It stores and checks; `AuditState` knows what the events mean."""

    def __init__(self, path: Path) -> None:
        self.path, self.is_record = path, False
        # SQLite would say only "unable to open database file". Opening it here to learn why would not do:
        # closing any handle on a file drops every lock that the process holds on it.
        if not (stat.S_ISREG(path.stat().st_mode) and os.access(path, os.R_OK)):
            raise ValueError(f"{path} is not a file that you can read")
        self._connection = _connect(path)
        try:
            with self._explained():
                self.version = self._checked_version()
                # EXTRA also flushes the journal's removal, which is the moment of commit.
                self._connection.execute("PRAGMA synchronous = EXTRA")
                query = "SELECT settings, digest FROM settings"
                self._document, self.digest = self._connection.execute(query).fetchone()
                self.settings = Settings.from_dict(json.loads(self._document))
        except ValueError:
            self.close()
            raise

    @property
    def writable(self) -> bool:
        folder = self.path.resolve().parent
        return not self.is_record and os.access(self.path, os.W_OK) and os.access(folder, os.W_OK)

    def items(self) -> Iterator[Item]:
        """Every item in order. After the last, they and the settings are checked against the digest."""
        return (item for _, item in self.graded_items(range(sys.maxsize)))

    def graded_items(self, rows: Container[int]) -> Iterator[tuple[int, Item]]:
        """The items in `rows` and those with earlier grades. The others are checked, but not parsed."""
        digest = hashlib.sha256(self._document.encode())
        with self._explained():
            stored = self._connection.execute("SELECT number, item FROM items ORDER BY number")
            for row, (number, text) in enumerate(stored):
                digest.update(text.encode() if number == row else b"renumbered")
                if row in rows or '"earlier":' in text:
                    yield row, Item.from_dict(json.loads(text))
        if digest.hexdigest() != self.digest:
            raise AlteredAuditError(f"{self.path}: the settings or items have changed since the audit began")

    def item(self, row: int) -> Item:
        with self._explained():
            (text,) = self._connection.execute("SELECT item FROM items WHERE number = ?", (row,)).fetchone()
            return Item.from_dict(json.loads(text))

    def events(self, after: Event | None = None) -> list[Event]:
        """The events that follow `after`, each checked against its hash."""
        number, last_hash = (after.number, after.hash) if after else (0, self.digest)
        query = "SELECT number, at, who, kind, details, hash FROM events WHERE number > ? ORDER BY number"
        with self._explained():
            rows = self._connection.execute(query, (number,)).fetchall()
        events = []
        for *fields, stored in rows:
            last_hash = _chained(last_hash, fields)
            number, at, who, kind, details = fields
            if stored != last_hash:
                raise AlteredAuditError(
                    f"{self.path}: the answers have been changed, at or before event {number}"
                )
            seconds = datetime.fromisoformat(at).timestamp()
            events.append(Event(number, seconds, who, kind, json.loads(details), stored))
        return events

    def append(self, at: float, who: str, kind: str, details: dict[str, Any]) -> None:
        """Add an event, inside `writing`."""
        query = "SELECT number, hash FROM events ORDER BY number DESC LIMIT 1"
        number, last_hash = self._connection.execute(query).fetchone() or (0, self.digest)
        fields = [number + 1, _time(at), who, kind, _json(details)]
        self._connection.execute(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", (*fields, _chained(last_hash, fields))
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Lock out other writers. What is appended is on disk when the block ends, or not there at all."""
        if self.is_record:
            raise ValueError(f"{self.path} is an audit's record, which holds no text. Give the audit file")
        try:
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield
        except sqlite3.Error as error:
            raise ValueError(f"{self.path}: {error}") from None

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _checked_version(self) -> int:
        try:
            (application,) = self._connection.execute("PRAGMA application_id").fetchone()
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
                raise
            application, version = APPLICATION_ID, self._load_record()
        if application != APPLICATION_ID or version is None:
            raise ValueError(f"{self.path} is not an audit file. Make one with `truegain audit start`")
        if version not in range(1, VERSION + 1):
            raise ValueError(f"{self.path} has version {version}; this truegain reads up to {VERSION}")
        return int(version)

    def _load_record(self) -> int | None:
        """Put a record's tables in memory, and return its version. None if the file is no record."""
        with self.path.open("rb") as file:
            content = file.read() if file.peek().lstrip().startswith(b"{") else b""
        if RECORD_FORMAT.encode() not in content:
            return None
        record = json.loads(content)
        if record["version"] == VERSION:
            self.close()
            self._connection, self.is_record = _connect(":memory:"), True
            _fill(self._connection, record["settings"], record["items"], record["digest"])
            rows = [(*fields, _json(details), stored) for *fields, details, stored in record["events"]]
            self._connection.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)
        return int(record["version"])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, json.JSONDecodeError, KeyError, TypeError, RecursionError):
            raise AlteredAuditError(f"{self.path} is damaged, or has been changed") from None
        except sqlite3.Error as error:
            raise ValueError(f"{self.path}: {error}") from None


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)


def _time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False, sort_keys=True)


def _chained(last_hash: str, fields: list[Any]) -> str:
    return hashlib.sha256(_json([last_hash, *fields]).encode()).hexdigest()
