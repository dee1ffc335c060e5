"""`audit status`, `extend` and `record`."""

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
from truegain.core.wording import listed
from truegain.evidence.audit_contents import Settings
from truegain.evidence.audit_file import holds_a_record
from truegain.evidence.audit_findings import Findings, find
from truegain.evidence.audit_record import make_record
from truegain.evidence.receipts import Receipt
from truegain.labelling.desk import Desk
from truegain.reporting.audit_examples import audit_examples
from truegain.reporting.audit_words import describe_audit, describe_extension
from truegain.reporting.commands import audit_command
from truegain.workflows import FilePath
from truegain.workflows.audit_receipts import record_hash, seal
from truegain.workflows.done import JSON_VERSION, Done

_QUESTION = ("incumbent", "scope", "at_least", "at_most", "best", "tolerance")
_PINS = (*_QUESTION, "alpha", "margin", "seed", "cluster")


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
        """The fields of ``truegain audit status --json``."""
        gate = {"accepted": self.accepted, "blockers": json_value(self.blockers)}
        return {
            "version": JSON_VERSION,
            **self.findings.to_dict(),
            **gate,
            "notes": list(self.summary().notes),
        }

    def receipt(self) -> Receipt:
        """A receipt for ``truegain verify``. It names no labeller, and holds for the record too."""
        return seal(self.findings, record_hash(self.findings.state))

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


def extend_audit(path: FilePath, budget: int | None = None) -> Done:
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
    return Done(
        describe_extension(desk.state, raised=budget is not None),
        {"budget": desk.state.engine.budget, "finished": desk.state.finished},
    )


def save_record(path: FilePath, out: FilePath) -> Done:
    """Write all that the verdict rests on, without users' text. It replaces only an earlier record."""
    if os.path.lexists(out) and not holds_a_record(Path(out)):
        raise ValueError(f"{out} already exists, and is not an audit's record. Choose another path")
    with Desk(Path(path)) as desk:
        desk.settle_overdue()
        write_atomically(out, make_record(desk.file))
    summary = Summary(
        "Record written",
        f"{out} holds the scores and grades, and the names of the judges, the columns and the models "
        f"({listed(desk.settings.systems, 50)}). It holds no question, answer, id or labeller's name.",
        next_step="Commit it, and keep the audit file private. The record gives the same verdict:",
        command=audit_command("status", out),
    )
    return Done(summary, {"file": str(out)})


def _check_pins(path: Path, settings: Settings, pinned: dict[str, Any]) -> None:
    side = "at_least" if settings.higher_is_better else "at_most"
    for name, given in pinned.items():
        if name not in _PINS:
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
