"""Checking a receipt against its data, and its verdict against today's gate."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from truegain.core.gate import Gate, checked_codes
from truegain.core.results import Result, Verdict, json_value
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.summary import Summary
from truegain.core.wording import counted
from truegain.evidence.fingerprints import digest_rows
from truegain.evidence.receipts import AlteredReceiptError, OtherDataError, Receipt, load_receipt
from truegain.labelling.gold_sheets import read_with_sheet
from truegain.reading.layout import Layout
from truegain.reading.records import Records
from truegain.workflows.audit_status import recompute
from truegain.workflows.judgement import RECEIPT_VERSION, judge

VERSION = 2
File = str | os.PathLike[str]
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


def verify(
    receipt: Receipt | File,
    files: File | Sequence[File],
    *,
    sheet: File | None = None,
    encoding: str | None = None,
    allow: str | Iterable[str] = (),
) -> Verification:
    """Compute a receipt's verdict again from its data. This is ``truegain verify``.

    Args:
        receipt: A receipt from ``truegain certify`` or from an audit, or its path.
        files: The tables in the order that ``certify`` had them, or the audit file.
        sheet: The labelled sheet, if one was used.
        encoding: The encoding of text files, if it is not UTF-8.
        allow: The codes of blockers that you accept, beyond those that the receipt allows.

    Returns:
        A ``Verification``. ``verified`` says whether the receipt matches. It is true only if the candidate
        may also ship.
    """
    paths = [Path(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
    try:
        stored = receipt if isinstance(receipt, Receipt) else load_receipt(receipt)
        stored.check_hash()
        allowed = (*checked_codes(allow), *stored.allowed)
        if "audit" not in stored.context:
            result, again = _recompute_table(stored, paths, sheet, encoding, allowed)
        elif len(paths) == 1 and sheet is None:
            result, again = recompute(stored, paths[0], allow=allowed)
        else:
            raise ValueError("this receipt is an audit's: give the audit file, and nothing else")
    except AlteredReceiptError:
        return Verification("altered", "The receipt has been changed: its contents do not match its hash.")
    except OtherDataError as error:
        return Verification("data", str(error))
    if stored.calibration != again.calibration or not agrees(stored.context, again.context):
        return Verification("data", "These are not the data that the receipt was issued for.")
    same_names = (stored.incumbent, stored.candidate) == (again.incumbent, again.candidate)
    if not (same_names and agrees(stored.verdict, again.verdict)):
        return Verification("verdict", "The data match, but they do not give the verdict on the receipt.")
    return Verification(None, "", result, stored.verdict["accepted"], blockers=result.gate.blockers)


def agrees(stored: Any, computed: Any) -> bool:
    """Whether every stored figure is computed again, to the digits that processors share."""
    if isinstance(stored, dict) and isinstance(computed, dict):
        # Blockers, which come and go with releases and with `allow`, may alone withhold an acceptance.
        blocked = computed.get("verdict") == "better" and (stored.get("blockers") or computed.get("blockers"))
        skipped = (*_EXPLANATIONS, "accepted") if blocked else _EXPLANATIONS
        return all(agrees(value, computed.get(name)) for name, value in stored.items() if name not in skipped)
    if isinstance(stored, list) and isinstance(computed, list):
        return len(stored) == len(computed) and all(map(agrees, stored, computed))
    if isinstance(stored, float) and isinstance(computed, float):
        return math.isclose(stored, computed, rel_tol=1e-6, abs_tol=1e-8)
    return bool(stored == computed)


def _recompute_table(
    receipt: Receipt, files: list[Path], sheet: File | None, encoding: str | None, allow: Sequence[str]
) -> tuple[Result, Receipt]:
    """Today's result on these files, and the receipt that they give in the stored one's version."""
    context = _table_context(receipt, len(files), sheet)
    version = context["version"]
    records = read_with_sheet(files, Layout(**context["layout"]), sheet, encoding=encoding)
    test = context["test"]
    if version < 3:
        # Then, a budget of zero went without saying, and the blank rows at a sheet's end were left out.
        today = judge(records, **test | {"epsilon": test["epsilon"] or None}, allow=allow)
        then = judge(replace(records, unfilled=np.zeros_like(records.unfilled)), **test)
    else:
        today = then = judge(records, **test, allow=allow)
    again = then.receipt(sheet=sheet is not None)
    again.context["command_line"]["version"] = version
    if version < 3 and records.skipped.any():
        again.verdict["per_class"] = []
    if version == 1:
        again.context["command_line"]["digest"] = _first_digest(records)
        again = replace(again, calibration=receipt.calibration)
    return today, again


def _table_context(receipt: Receipt, files: int, sheet: File | None) -> Mapping[str, Any]:
    context = receipt.context.get("command_line")
    if not isinstance(context, dict):
        raise ValueError("this receipt was not made by `truegain certify`, so it names no columns")
    if context.get("version") not in range(1, RECEIPT_VERSION + 1):
        raise ValueError(
            f"this receipt has command-line version {context.get('version')!r}; "
            f"this truegain reads up to version {RECEIPT_VERSION}"
        )
    if context["sheet"] != (sheet is not None):
        raise ValueError(
            f"this receipt rests on a labelled sheet: give it with {setting('sheet')}"
            if context["sheet"]
            else f"this receipt was issued without a sheet: leave out {setting('sheet')}"
        )
    if files != max(len(names := context["layout"].get("files", ())), 1):
        order = f", in this order: {', '.join(names)}" if names else ""
        raise ValueError(f"this receipt was issued for {counted(max(len(names), 1), 'file')}{order}")
    return context


def _first_digest(records: Records) -> str:
    """The digest of version 1, which was blind to the letter case of all labels and clusters."""
    cells = [records.incumbent, records.candidate, *records.reports.values(), records.gold, records.clusters]
    columns = [
        np.array([canonical(cell or "") for cell in column], object) for column in cells if column is not None
    ]
    masks = [records.witnesses[name] for name in sorted(records.witnesses)]
    return digest_rows([*columns, *masks], counts=records.counts)
