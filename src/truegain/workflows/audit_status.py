"""`audit status`, `extend` and `record`, and the replay that checks an audit's receipt."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from truegain.auditing import AuditResult, RankingResult
from truegain.core.checks import check_whole
from truegain.core.files import write_atomically
from truegain.core.gate import Gate
from truegain.core.results import Result, Verdict, json_value
from truegain.core.settings import setting
from truegain.core.summary import Example, Summary
from truegain.evidence.audit_contents import Settings
from truegain.evidence.audit_file import AlteredAuditError, AuditFile, holds_a_record
from truegain.evidence.audit_findings import RECEIPT_VERSION, Findings, find
from truegain.evidence.audit_record import make_record
from truegain.evidence.audit_state import AuditState
from truegain.evidence.receipts import OtherDataError, Receipt
from truegain.labelling.desk import Desk
from truegain.reporting.audit_examples import audit_examples
from truegain.reporting.audit_words import describe_audit

FilePath = str | os.PathLike[str]
PINS = (
    "alpha",
    "margin",
    "tolerance",
    "seed",
    "scope",
    "cluster",
    "incumbent",
    "at_least",
    "at_most",
    "best",
)


@dataclass(frozen=True, repr=False)
class AuditStatus(Result):
    """Where an audit file stands. It is true only if every candidate, or the one named, is to be shipped."""

    findings: Findings
    examples: Sequence[Example] = ()
    notes: Sequence[str] = field(default=(), kw_only=True)

    @property
    def gate(self) -> Gate:
        return replace(self.findings.gate, blockers=self.blockers)

    @property
    def verdict(self) -> Verdict:
        return self.findings.verdict

    @property
    def finished(self) -> bool:
        """Whether no more labels are wanted."""
        return self.findings.finished

    @property
    def candidates(self) -> dict[str, AuditResult]:
        """Each candidate's own result, with its ``interval``, ``estimate`` and ``labels``."""
        return self.findings.results

    @property
    def ranking(self) -> RankingResult | None:
        """In an audit of which model is best, the result with ``best`` and ``scores``."""
        return self.findings.ranking

    def summary(self) -> Summary:
        found = describe_audit(self.findings)
        return replace(found, gate=self.gate, examples=self.examples, notes=[*self.notes, *found.notes])

    def to_dict(self) -> dict[str, Any]:
        return self.findings.to_dict() | {"accepted": self.accepted, "blockers": json_value(self.blockers)}

    def receipt(self) -> Receipt:
        """A receipt for ``truegain verify``. It holds no labeller's name."""
        return self.findings.receipt()

    def __repr__(self) -> str:
        return f"AuditStatus(verdict={self.verdict!r}, accepted={self.accepted}, finished={self.finished})"


def audit_status(
    path: FilePath,
    *,
    candidate: str | None = None,
    by: str | Sequence[str] = (),
    allow: str | Iterable[str] = (),
    examples: int = 0,
    **pinned: Any,
) -> AuditStatus:
    """The verdict of an audit file or record so far. `pinned` holds what it must have begun with."""
    with Desk(Path(path)) as desk:
        _check_pins(desk.file.path, desk.settings, pinned)
        if check_whole(examples, setting("examples"), least=0) and desk.file.is_record:
            raise ValueError(f"{path} is an audit's record, which holds no text for {setting('examples')}")
        desk.settle_overdue()
        findings = find(desk.state, only=candidate, by=[by] if isinstance(by, str) else by, allow=allow)
        shown = audit_examples(findings, examples) if examples else ()
    return AuditStatus(findings, shown, blockers=findings.gate.blockers)


def extend_audit(path: FilePath, budget: int | None = None) -> AuditState:
    """Raise the budget or, without one, go on labelling a fixed set after its verdict."""
    with Desk(Path(path)) as desk, desk.turn():
        if budget is not None:
            desk.extend(check_whole(budget, setting("budget"), least=1))
        elif desk.settings.scope != "set" and desk.settings.budget is not None:
            raise ValueError(f"give the new total, with {setting('budget', 'N')}")
        elif desk.settings.scope != "set":
            raise ValueError(
                f"{path} has no budget to raise, and only an audit with {setting('scope', 'set')} goes on "
                "after its verdict"
            )
        else:
            desk.go_on()
            if desk.state.finished:  # Raising leaves the file as it was.
                cap = desk.state.engine.budget
                spent = cap is not None and cap <= desk.state.answered < len(desk.state.design.ids)
                raise ValueError(
                    f"the budget is spent. Raise it with {setting('budget', 'N')}"
                    if spent
                    else "no answer is left to grade"
                )
    return desk.state


def save_record(path: FilePath, out: FilePath) -> None:
    """Write all that the verdict rests on, without users' text. It replaces only an earlier record."""
    if os.path.lexists(out) and not holds_a_record(Path(out)):
        raise ValueError(f"{out} already exists, and is not an audit's record. Choose another path")
    with Desk(Path(path)) as desk:
        desk.settle_overdue()
        write_atomically(out, make_record(desk.file))


def recompute(
    receipt: Receipt, path: Path, *, allow: str | Iterable[str] = ()
) -> tuple[AuditStatus, Receipt]:
    """Replay the file as far as it had got when the receipt was issued, and seal that in the same version."""
    context = receipt.context["audit"]
    if (version := context.get("version")) not in range(1, RECEIPT_VERSION + 1):
        raise ValueError(
            f"the receipt has audit version {version!r}; this truegain reads up to {RECEIPT_VERSION}"
        )
    try:
        with AuditFile(path) as file:
            if file.digest != receipt.calibration.labels:
                raise OtherDataError(
                    "This is not the audit file, or record, that the receipt was issued for."
                )
            state = AuditState(file, until=context["events"])
            later = sum(event.kind == "answered" for event in file.events(after=state.last))
            findings = find(state, only=context["only"], by=context["by"], allow=allow)
    except AlteredAuditError as error:
        raise OtherDataError(f"{error}.") from None
    notes = [f"Answers given since the receipt was issued, which it does not cover: {later:,}."] * bool(later)
    again = findings.receipt(version)
    if version == 1:
        _keep_estimates(receipt.verdict, again.verdict)
    return AuditStatus(findings, blockers=findings.gate.blockers, notes=notes), again


def _keep_estimates(stored: Any, again: dict[str, Any]) -> None:
    """Version 1 worked out differently some figures that carry no guarantee, so they cannot be checked."""
    for name, value in stored.items() if isinstance(stored, dict) else ():
        if name in ("estimate", "next_budget", "labels_saved", "judges"):
            again[name] = value
        elif isinstance(again.get(name), dict):
            _keep_estimates(value, again[name])


def _check_pins(path: Path, settings: Settings, pinned: dict[str, Any]) -> None:
    side = "at_least" if settings.higher_is_better else "at_most"
    for name, given in pinned.items():
        if name not in PINS:
            raise TypeError(f"an audit's status takes no argument {name!r}")
        fixed = settings.bar if name == side else getattr(settings, name, None)
        if given is not None and given != fixed:
            raise ValueError(
                f"{path} began with {_written(name, fixed)}, not {_written(name, given)}. Changing that once "
                "labels can be seen would void the guarantee, so it is fixed when an audit starts"
            )


def _written(name: str, value: object) -> str:
    if value is None or value is False:
        return f"no {setting(name)}"
    return setting(name) if value is True else setting(name, str(value))
