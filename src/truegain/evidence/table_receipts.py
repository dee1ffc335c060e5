"""The receipt for a verdict on a table, and checking it against the table again."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from truegain.core.label_check import LabelError
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted
from truegain.evidence.fingerprints import digest_rows
from truegain.evidence.judgement import Judgement, judge
from truegain.evidence.receipts import Receipt, issue_receipt
from truegain.reading.files import File
from truegain.reading.layout import Layout
from truegain.reading.records import Records, read_records
from truegain.reading.scan import AmbiguousFileError

VERSION = 2
# These explain a verdict, and a later release may word or itemise them differently.
_EXPLANATIONS = ("assumptions", "diagnosis", "terms", "notes", "warnings")
_OTHER_RECORDS = "These are not the records that the receipt was issued for."
_OTHER_VERDICT = "The records match, but they do not give the verdict on the receipt."


@dataclass(frozen=True)
class Check:
    """`mismatch` is None, "data", "verdict" or "corrected"; `judgement` is what the data give today."""

    mismatch: str | None
    reason: str
    judgement: Judgement | None


def table_receipt(judgement: Judgement, test: Mapping[str, Any], *, sheet: bool) -> Receipt:
    records = judgement.records
    context = {"version": VERSION, "layout": asdict(records.layout), "test": dict(test), "sheet": sheet}
    context |= {"digest": judgement.digest(), "dropped": records.dropped_rows, "unmatched": records.unmatched}
    return issue_receipt(
        judgement.verdict(),
        candidate=records.layout.candidate,
        incumbent=records.layout.incumbent,
        calibration=judgement.fingerprint(),
        context={"command_line": context},
    )


def check_receipt(receipt: Receipt, files: Sequence[File], sheet: File | None = None) -> Check:
    """Read the files with the receipt's options, and compute its verdict again."""
    context = _context(receipt, len(files), sheet)
    layout, is_old = Layout(**context["layout"]), context["version"] == 1
    try:
        records = read_records(files, layout, sheet)
    except (AmbiguousFileError, LabelError) as error:
        if not is_old:
            raise
        return Check(
            "corrected", f"The receipt is from an earlier release. This one refuses the data: {error}.", None
        )
    judgement = judge(records, **context["test"])
    same_data = records.dropped_rows == context["dropped"] and (
        _first_digest(records) == context["digest"]
        if is_old
        else (judgement.digest(), records.unmatched, judgement.fingerprint())
        == (context["digest"], context["unmatched"], receipt.calibration)
    )
    names = (receipt.incumbent, receipt.candidate) == (layout.incumbent, layout.candidate)
    if same_data and names and agrees(receipt.verdict, judgement.verdict()):
        return Check(None, "", judgement)
    if is_old and (corrections := _corrections(judgement, same_data)):
        reason = (
            f"The receipt is from an earlier release, and this one reads the data differently: {corrections}."
        )
        return Check("corrected", reason, judgement)
    return (
        Check("verdict", _OTHER_VERDICT, judgement) if same_data else Check("data", _OTHER_RECORDS, judgement)
    )


def agrees(stored: Any, computed: Any) -> bool:
    """Whether every stored figure is computed again, to the digits that processors share."""
    if isinstance(stored, dict) and isinstance(computed, dict):
        return all(
            agrees(value, computed.get(name)) for name, value in stored.items() if name not in _EXPLANATIONS
        )
    if isinstance(stored, list) and isinstance(computed, list):
        return len(stored) == len(computed) and all(map(agrees, stored, computed))
    if isinstance(stored, float) and isinstance(computed, float):
        return math.isclose(stored, computed, rel_tol=1e-6, abs_tol=1e-8)
    return bool(stored == computed)


def _context(receipt: Receipt, files: int, sheet: File | None) -> dict[str, Any]:
    context = receipt.context.get("command_line")
    if not isinstance(context, dict):
        raise ValueError("this receipt was not made by `truegain certify`, so it names no columns")
    if context.get("version") not in range(1, VERSION + 1):
        raise ValueError(
            f"this receipt has command-line version {context.get('version')!r}; "
            f"this truegain reads up to version {VERSION}"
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
    cells, layout = records.groups.columns, records.layout

    def label(cell: str) -> str:
        return "" if layout.is_empty(cell) else canonical(cell)

    columns: list[Any] = [
        cells[role].respelled(canonical if role == "cluster" else label).array()
        for role in (*layout.label_roles, "gold", "cluster")
        if role in cells
    ]
    masks = [records.witnesses[name] for name in sorted(records.witnesses)]
    return digest_rows(columns + masks, counts=records.counts)


def _corrections(judgement: Judgement, same_data: bool) -> str:
    """Which of the faults of version 1 bear on these records."""
    records = judgement.records
    if not same_data:
        return "; ".join(records.corrections)
    clusters = set() if records.clusters is None else set(records.clusters)
    causes = {
        "it keeps apart classes that differ only in spelling": records.classes,
        "it keeps apart clusters whose names differ only in spelling": clusters,
    }
    found = [cause for cause, names in causes.items() if len(set(map(canonical, names))) < len(names)]
    if judgement.skipped:
        found.append(
            f"it counts {counted(judgement.skipped, 'skipped row')} of the sheet against the candidate"
        )
    return "; ".join(found)
