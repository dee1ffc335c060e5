"""Checking a receipt against its data, and its verdict against today's gate.

Every receipt takes one road: replay its data, issue it again in its own version, and compare the two.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from truegain.core.gate import Gate, checked_codes
from truegain.core.results import Result, Verdict, json_value
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.summary import Summary
from truegain.core.wording import counted
from truegain.evidence.audit_file import AlteredAuditError, AuditFile
from truegain.evidence.audit_findings import find
from truegain.evidence.audit_state import AuditState
from truegain.evidence.fingerprints import digest_rows
from truegain.evidence.receipts import AlteredReceiptError, Receipt, load_receipt
from truegain.labelling.gold_sheets import read_with_sheet
from truegain.reading.files import File, several
from truegain.reading.layout import Layout
from truegain.reading.records import Records
from truegain.workflows import FilePath, audit_receipts, judgement
from truegain.workflows.audit_status import AuditStatus

VERSION = 2
# These explain a verdict, and a later release may word or itemise them differently.
_EXPLANATIONS = ("assumptions", "diagnosis", "terms", "notes", "warnings", "blockers")


@dataclass(frozen=True)
class Verification(Result):
    """It is true only if the receipt matches its data, and today's gate passes its verdict.

    Attributes:
        mismatch: None if the receipt matches. Otherwise "altered", "data" or "verdict".
        reason: The mismatch in words.
        result: If it matches, what the data give today.
        receipt_accepted: If it matches, whether the receipt says "accepted".
    """

    mismatch: Literal["altered", "data", "verdict"] | None
    reason: str = ""
    result: Result | None = None
    receipt_accepted: bool | None = None

    @property
    def verified(self) -> bool:
        """Whether the receipt matches, whatever it says."""
        return self.mismatch is None

    @property
    def verdict(self) -> Verdict:
        return "undecided" if self.result is None else self.result.verdict

    @property
    def gate(self) -> Gate:
        return Gate(False) if self.result is None else replace(self.result.gate, blockers=self.blockers)

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        names = "verified", "mismatch", "accepted", "receipt_accepted", "blockers"
        fields = {name: json_value(getattr(self, name)) for name in names}
        return {"version": VERSION, **fields, "assumptions": list(self.summary().assumptions)}

    def summary(self) -> Summary:
        """The check in words."""
        if self.result is None:
            return Summary(
                "It does not match",
                self.reason,
                next_step="Check the files. If an earlier release misread them, get the verdict afresh.",
                tone="bad",
                gate=self.gate,
                actions=("", "Do not rely on the receipt"),
            )
        found = self.result.summary()
        statement = "These data give its verdict again. Matching does not check the assumptions."
        if self.receipt_accepted and not self.accepted:
            statement += " The receipt says accepted, but today's gate would not pass that verdict."
        return Summary(
            "The receipt matches",
            statement,
            [("Today", f"{found.headline}. {found.statement}")],
            notes=found.notes,
            assumptions=found.assumptions,
            next_step=found.next_step,
            tone=found.tone,
            gate=self.gate,
            actions=found.actions,
        )


class _Replay(NamedTuple):
    """Today's result, the receipt that the data give, and the fields of its verdict that they cannot give."""

    result: Result
    receipt: Receipt
    unchecked: Collection[str] = ()


class _OtherDataError(ValueError):
    """These are not the data that a receipt was issued for."""


def verify(
    receipt: Receipt | FilePath,
    files: File | Sequence[File],
    *,
    sheet: File | None = None,
    encoding: str | None = None,
    allow: str | Iterable[str] = (),
) -> Verification:
    """Compute a receipt's verdict again from its data. This is ``truegain verify``.

    Args:
        receipt: A receipt from ``truegain certify`` or from an audit, or its path.
        files: The tables in the order that ``certify`` had them, or the audit file or its record.
        sheet: The labelled sheet, if one was used.
        encoding: The encoding of text files, if it is not UTF-8.
        allow: The codes of blockers that you accept, beyond those that the receipt allows.

    Returns:
        A ``Verification``. ``verified`` says whether the receipt matches. It is true only if the candidate
        may also ship.
    """
    try:
        stored = receipt if isinstance(receipt, Receipt) else load_receipt(receipt)
        stored.check_hash()
        allowed, files = (*checked_codes(allow), *stored.allowed), several(files)
        if "audit" not in stored.context:
            result, again, unchecked = _replay_table(stored, files, sheet, encoding, allowed)
        elif len(files) == 1 and sheet is None:
            result, again, unchecked = _replay_audit(stored, Path(files[0]), allowed)
        else:
            raise ValueError(
                "this receipt is an audit's: give the audit file or its record, and nothing else"
            )
    except AlteredReceiptError:
        return Verification("altered", "The receipt has been changed: its contents do not match its hash.")
    except (_OtherDataError, AlteredAuditError) as error:
        return Verification("data", f"{error}.")
    if stored.calibration != again.calibration or not agrees(stored.context, again.context):
        return Verification("data", "These are not the data that the receipt was issued for.")
    same_names = (stored.incumbent, stored.candidate) == (again.incumbent, again.candidate)
    if not (same_names and agrees(stored.verdict, again.verdict, unchecked)):
        return Verification("verdict", "The data match, but they do not give the verdict on the receipt.")
    return Verification(None, "", result, stored.verdict["accepted"], blockers=result.gate.blockers)


def agrees(stored: Any, computed: Any, unchecked: Collection[str] = ()) -> bool:
    """Whether every stored figure is computed again, to the digits that processors share."""
    if isinstance(stored, dict) and isinstance(computed, dict):
        names = stored.keys() - {*_EXPLANATIONS, *unchecked}
        # Blockers, which come and go with releases and with `allow`, may alone withhold an acceptance.
        if computed.get("verdict") == "better" and (stored.get("blockers") or computed.get("blockers")):
            names.discard("accepted")
        return all(agrees(stored[name], computed.get(name), unchecked) for name in names)
    if isinstance(stored, list) and isinstance(computed, list):
        pairs = zip(stored, computed, strict=True)
        return len(stored) == len(computed) and all(agrees(*pair, unchecked) for pair in pairs)
    if isinstance(stored, float) and isinstance(computed, float):
        return math.isclose(stored, computed, rel_tol=1e-6, abs_tol=1e-8)
    return bool(stored == computed)


def _options(receipt: Receipt, kind: str, latest: int) -> dict[str, Any]:
    """What the command that issued the receipt stored in it."""
    if not isinstance(options := receipt.context.get(kind), dict):
        raise ValueError(
            "this receipt was not made by a truegain command, so it does not say how to check it"
        )
    if (version := options.get("version")) not in range(1, latest + 1):
        raise ValueError(
            f"this receipt's options have version {version!r}; this truegain reads up to {latest}"
        )
    return options


def _replay_audit(receipt: Receipt, path: Path, allow: Sequence[str]) -> _Replay:
    """Replay the audit file, or its record, as far as it had got when the receipt was issued."""
    options = _options(receipt, "audit", audit_receipts.VERSION)
    version, until, record = options["version"], options["events"], options.get("record")
    with AuditFile(path) as file:
        if version > 2 and record is None and not file.is_record:
            raise ValueError("this receipt was made from an audit's record: give that, not the audit file")
        hashes = [file.digest, *(event.hash for event in file.events())]
        if by_record := record in hashes:
            until = hashes.index(record)
        elif file.digest != receipt.calibration.labels:
            raise _OtherDataError("This is not the audit file, or record, that the receipt was issued for")
        state = AuditState(file, until=until)
        later = sum(event.kind == "answered" for event in file.events(after=state.last))
        findings = find(state, only=options["only"], by=options["by"], allow=allow)
    notes = [f"Answers given since the receipt was issued, which it does not cover: {later:,}."] * bool(later)
    result = AuditStatus(findings, blockers=findings.gate.blockers, notes=notes)
    again = audit_receipts.seal(findings, record, version)
    if by_record:  # Its hash has shown that these are the data. It has no slice's name, and no file's.
        again = replace(again, calibration=receipt.calibration, context=receipt.context)
        return _Replay(result, again, ("name", "file"))
    # Version 1 worked out differently some figures that carry no guarantee.
    return _Replay(
        result, again, ("estimate", "next_budget", "labels_saved", "judges") if version == 1 else ()
    )


def _replay_table(
    receipt: Receipt, files: list[File], sheet: File | None, encoding: str | None, allow: Sequence[str]
) -> _Replay:
    options = _options(receipt, "command_line", judgement.RECEIPT_VERSION)
    version, test, layout = options["version"], options["test"], Layout(**options["layout"])
    if options["sheet"] != (sheet is not None):
        raise ValueError(
            f"this receipt rests on a labelled sheet: give it with {setting('sheet')}"
            if options["sheet"]
            else f"this receipt was issued without a sheet: leave out {setting('sheet')}"
        )
    if len(files) != (wanted := len(layout.files) or 1):
        order = f", in this order: {', '.join(layout.files)}" if layout.files else ""
        raise ValueError(f"this receipt was issued for {counted(wanted, 'file')}{order}")
    records = read_with_sheet(files, layout, sheet, encoding=encoding)
    if version < 3:
        # Then, a budget of zero went without saying, and the blank rows at a sheet's end were left out.
        today = judgement.judge(records, **test | {"epsilon": test["epsilon"] or None}, allow=allow)
        then = judgement.judge(replace(records, unfilled=np.zeros_like(records.unfilled)), **test)
    else:
        today = then = judgement.judge(records, **test, allow=allow)
    again = replace(then, from_sheet=sheet is not None).receipt()
    again.context["command_line"]["version"] = version
    if version == 1:
        again.context["command_line"]["digest"] = _first_digest(records)
        again = replace(again, calibration=receipt.calibration)
    if version < 3 and records.skipped.any():
        again.verdict["per_class"] = []
    return _Replay(today, again)


def _first_digest(records: Records) -> str:
    """The digest of version 1, which was blind to the letter case of all labels and clusters."""
    cells = [records.incumbent, records.candidate, *records.reports.values(), records.gold, records.clusters]
    columns = [
        np.array([canonical(cell or "") for cell in column], object) for column in cells if column is not None
    ]
    masks = [records.witnesses[name] for name in sorted(records.witnesses)]
    return digest_rows([*columns, *masks], counts=records.counts)
