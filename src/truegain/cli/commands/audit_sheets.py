"""`truegain audit sheet`, `load` and `export`."""

from argparse import Namespace

from truegain.cli.outputs import Outcome, check_outputs
from truegain.evidence.audit_findings import JSON_VERSION
from truegain.workflows.audit_export import export_audit
from truegain.workflows.audit_sheets import load_sheet, write_sheet
from truegain.workflows.done import Done


def sheet(given: Namespace) -> Outcome:
    check_outputs({"--out": given.out}, [given.file])
    done = write_sheet(given.file, given.out, n=given.n, second=given.second, reclaim=given.reclaim)
    return _outcome(done, status=0 if done["rows"] else 1)


def load(given: Namespace) -> Outcome:
    return _outcome(
        load_sheet(given.file, given.sheet, who=given.who, worksheet=given.worksheet, encoding=given.encoding)
    )


def export(given: Namespace) -> Outcome:
    check_outputs({"--out": given.out}, [given.file])
    return _outcome(export_audit(given.file, given.out, disagreements=given.disagreements))


def _outcome(done: Done, status: int = 0) -> Outcome:
    return Outcome(status, done.summary, {"version": JSON_VERSION, **done.fields})
