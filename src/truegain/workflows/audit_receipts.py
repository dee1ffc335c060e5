"""The receipt that seals an audit's findings, for the audit file and for its record alike."""

import json

from truegain.core.gate import CODES
from truegain.evidence.audit_file import AuditFile
from truegain.evidence.audit_findings import Findings
from truegain.evidence.audit_record import make_record
from truegain.evidence.audit_state import AuditState
from truegain.evidence.fingerprints import Fingerprint
from truegain.evidence.receipts import Receipt, issue_receipt

VERSION = 3


def record_hash(state: AuditState) -> str | None:
    """The hash that the file's record has when it gets this far. It covers all of the record until then."""
    if state.file.is_record:
        return None
    with AuditFile(state.file.path) as file:
        record = json.loads(make_record(file, until=state.last.number if state.last else 0))
    return str(record["events"][-1][-1] if record["events"] else record["digest"])


def seal(findings: Findings, record: str | None, version: int = VERSION) -> Receipt:
    """A receipt for the file as it is now, which stays good when the audit goes on.

    `record` is its `record_hash`, which versions before 3 lack.
    """
    file, last, settings = findings.state.file, findings.state.last, findings.state.settings
    events = last.number if last else 0
    context = {
        "version": version,
        "events": events,
        "only": findings.only,
        "by": findings.by,
        "record": record,
    }
    fields, names = findings.to_dict(), list(findings.results)
    if version == 1:  # It passed if any candidate was better, and knew no blockers.
        better = [name for name, result in findings.results.items() if result.verdict == "better"]
        context["warnings"], names = settings.warnings, better or names
        fields |= {"accepted": bool(better), "accepted_candidates": better, "blockers": []}
        fields["verdict"] = "better" if better else findings.verdict
    else:
        # A receipt is shared, so it names no person. Who is accepted depends on what its reader allows.
        del fields["labellers"], fields["accepted_candidates"]
        for part in (fields, *fields["candidates"].values()):  # A message may quote ids or answers.
            part["blockers"] = [each | {"message": CODES[each["code"]]} for each in part["blockers"]]
    if findings.ranking is not None:
        names = list(findings.ranking.best) if findings.only is None else [findings.only]
    against = "the other models" if settings.best else f"a bar of {settings.bar}"
    return issue_receipt(
        fields,
        candidate=", ".join(names),
        incumbent=settings.incumbent or against,
        calibration=Fingerprint(last.hash if last else file.digest, file.digest),
        context={"audit": context},
    )
