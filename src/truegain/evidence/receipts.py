"""Receipts: a verdict bound to the two policies and the calibration data that it is about.

A receipt is one JSON object: `format`, `version` and the fields of `Receipt`. Its hash is the SHA-256 of the
others, as ASCII JSON with sorted keys and no spaces. It holds no clock, so equal input gives equal bytes.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from truegain.core.files import write_atomically
from truegain.evidence.fingerprints import Fingerprint

FORMAT = "truegain-receipt"
VERSION = 1
SCOPE = (
    "This verdict compares the average accuracy of two policies over the population that the calibration "
    "records were drawn from, and holds only under its assumptions. It does not vouch for any single "
    "answer or revision."
)
_FIELDS = {"candidate", "incumbent", "verdict", "calibration", "scope", "context", "hash"}
_COMPARATORS = ("paired agreement", "the unrestricted certificate")


class AlteredReceiptError(ValueError):
    """A receipt's contents do not match its hash."""


@dataclass(frozen=True)
class Receipt:
    """A sealed verdict. Make one with `issue_receipt` or `load_receipt`.

    The hash catches edits and damage. It is not a signature: anyone can issue a receipt.
    """

    candidate: str
    incumbent: str
    verdict: dict[str, Any]
    calibration: Fingerprint
    scope: str
    context: dict[str, Any]
    hash: str

    @property
    def accepted(self) -> bool:
        """Whether to ship on it. ``verdict["accepted"]`` is what it said when it was issued.

        A receipt from before the gate lists no blockers. It is refused if its own fields show one: a judge
        alone taken on trust, which then went without saying, a warning, a part shown worse, or doubts
        counted as ties. Get such a verdict afresh, or put it to today's gate with ``truegain verify``.
        """
        verdict = self.verdict
        was_gated = ("trust_judge" if verdict.get("method") in _COMPARATORS else "blockers") in verdict
        return verdict["accepted"] and (was_gated or not _shows_a_blocker(verdict))

    @property
    def alpha(self) -> float:
        return self.verdict["alpha"]

    @property
    def allowed(self) -> tuple[str, ...]:
        """The codes of the blockers that were allowed when it was issued."""
        return tuple(blocker["code"] for blocker in self.verdict.get("blockers", ()) if blocker["allowed"])

    def check_hash(self) -> None:
        """Raise `AlteredReceiptError` if any field has changed since the receipt was issued."""
        _check_hash(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, **asdict(self)}

    def to_json(self) -> str:
        """The text that `save` writes."""
        return json.dumps(self.to_dict(), indent=2) + "\n"

    @classmethod
    def from_dict(cls, document: Any) -> "Receipt":
        """Read a parsed receipt, checking its version, its hash and its fields."""
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise ValueError("not a truegain receipt")
        if document.get("version") != VERSION:
            raise ValueError(
                f"receipt has version {document.get('version')!r}; this truegain reads version {VERSION}"
            )
        fields = {name: value for name, value in document.items() if name not in ("format", "version")}
        if fields.keys() != _FIELDS:
            raise ValueError(f"receipt has missing or unknown fields: {sorted(fields.keys() ^ _FIELDS)}")
        _check_hash(document)
        _check_fields(fields)
        return cls(**{**fields, "calibration": Fingerprint.from_dict(fields["calibration"])})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the receipt as JSON; an existing file is replaced whole or not at all."""
        self.check_hash()
        write_atomically(path, self.to_json())


def issue_receipt(
    verdict: Mapping[str, Any],
    *,
    candidate: str,
    incumbent: str,
    calibration: Fingerprint,
    context: Mapping[str, Any] | None = None,
) -> Receipt:
    """Seal `verdict`, such as `Certificate.to_dict()`, whether it certifies the candidate or not."""
    if not isinstance(calibration, Fingerprint):
        raise ValueError(f"calibration must be a Fingerprint, got {type(calibration).__name__}")
    document = {
        "format": FORMAT,
        "version": VERSION,
        "candidate": candidate,
        "incumbent": incumbent,
        "verdict": _json_copy(verdict, "verdict"),
        "calibration": asdict(calibration),
        "scope": SCOPE,
        "context": _json_copy({} if context is None else context, "context"),
    }
    _check_fields(document)
    return Receipt.from_dict({**document, "hash": _hash_of(document)})


def load_receipt(path: str | os.PathLike[str]) -> Receipt:
    """Read and check a saved receipt. Every complaint about its contents names the file."""
    try:
        return Receipt.from_dict(json.loads(Path(path).read_bytes()))
    except AlteredReceiptError as error:
        raise AlteredReceiptError(f"{path}: {error}") from None
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"{path}: not a truegain receipt, because it is not JSON ({error})") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _shows_a_blocker(verdict: Mapping[str, Any]) -> bool:
    # An audit keeps its slices by column, and names any loss in "worse_on_a_slice".
    parts = [*(verdict.get("slices") or ()), *(verdict.get("per_class") or ())]
    return (
        verdict.get("epsilon") == 0
        or verdict.get("method") in _COMPARATORS
        or any(verdict.get(name) for name in ("warnings", "worse_on_a_slice", "cannot_tell"))
        or any(isinstance(part, dict) and part.get("verdict") == "worse" for part in parts)
    )


def _hash_of(document: Mapping[str, Any]) -> str:
    contents = {name: value for name, value in document.items() if name != "hash"}
    return hashlib.sha256(json.dumps(contents, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _check_hash(document: Mapping[str, Any]) -> None:
    if _hash_of(document) != document["hash"]:
        raise AlteredReceiptError("the receipt's contents do not match its hash")


def _json_copy(mapping: Mapping[str, Any], name: str) -> dict[str, Any]:
    """Hash what a reader will get back: tuples become lists and keys become text."""
    if not isinstance(mapping, Mapping):
        raise ValueError(f"{name} must be a mapping, got {type(mapping).__name__}")
    try:
        return json.loads(json.dumps(dict(mapping), allow_nan=False))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold plain JSON values: {error}") from None


def _check_fields(fields: Mapping[str, Any]) -> None:
    for name in ("candidate", "incumbent", "scope"):
        if not isinstance(fields[name], str) or not fields[name]:
            raise ValueError(f"{name} must be non-empty text, got {fields[name]!r}")
    for name in ("verdict", "context"):
        if not isinstance(fields[name], dict):
            raise ValueError(f"{name} must be a mapping, got {fields[name]!r}")
    verdict = fields["verdict"]
    if missing := [name for name in ("accepted", "alpha", "method", "assumptions") if name not in verdict]:
        raise ValueError(f"verdict lacks {', '.join(missing)}")
    if not isinstance(verdict["accepted"], bool):
        raise ValueError(f"verdict['accepted'] must be true or false, got {verdict['accepted']!r}")
    blockers = verdict.get("blockers", [])
    if not isinstance(blockers, list) or not all(
        isinstance(each, dict) and each.keys() >= {"code", "allowed"} for each in blockers
    ):
        raise ValueError(
            "verdict['blockers'] must list objects that have a code and say whether it is allowed"
        )
    if verdict["accepted"] and not all(each["allowed"] for each in blockers):
        raise ValueError("verdict is accepted beside a blocker that was not allowed")
    if not isinstance(verdict["alpha"], float) or not 0 < verdict["alpha"] < 1:
        raise ValueError(f"verdict['alpha'] must lie strictly between 0 and 1, got {verdict['alpha']!r}")
