"""`truegain audit status`, `extend` and `record`."""

from argparse import Namespace

from truegain.cli.outputs import Outcome, check_outputs
from truegain.core.summary import Summary
from truegain.evidence.audit_findings import JSON_VERSION
from truegain.reporting.audit_words import audit_command
from truegain.workflows.audit_status import PINS, audit_status, extend_audit, save_record


def status(arguments: Namespace) -> Outcome:
    check_outputs({"--receipt": arguments.receipt}, [arguments.file])
    if arguments.examples and arguments.html is None:
        raise ValueError("--examples go on the page, so add --html PATH")
    options = {name: getattr(arguments, name) for name in ("candidate", "by", "allow", "examples", *PINS)}
    result = audit_status(arguments.file, **options)
    files = {} if arguments.receipt is None else {arguments.receipt: result.receipt().to_json()}
    summary = result.summary()
    fields = {"version": JSON_VERSION, **result.to_dict(), "notes": list(summary.notes)}
    return Outcome(result.gate.status, summary, fields, files)


def extend(arguments: Namespace) -> Outcome:
    state = extend_audit(arguments.file, arguments.budget)
    budget, first, notes = state.engine.budget, state.settings.budget, []
    headline, statement = (
        "Labelling goes on",
        "Each further label narrows the interval. Stop whenever you like.",
    )
    if arguments.budget is not None and budget and first:
        headline, statement = (
            "Budget extended",
            f"The budget is now {budget:,}. The labels so far are reused.",
        )
        doubling = first << ((budget - 1) // first).bit_length()
        if doubling > budget and state.settings.scope != "set" and not state.finished:
            notes.append(
                f"An audit goes on in doublings of its first budget, so {doubling:,} has a far better chance."
            )
    summary = Summary(
        headline,
        f"{statement} The chance of a false approval is still at most alpha.",
        notes=notes,
        next_step="No more labels are needed. See the verdict:" if state.finished else "Go on labelling:",
        command=audit_command("status" if state.finished else "label", arguments.file),
    )
    return Outcome(
        0, summary, {"version": JSON_VERSION, "budget": budget, "finished": state.finished, "notes": notes}
    )


def record(arguments: Namespace) -> Outcome:
    check_outputs({"--out": arguments.out}, [arguments.file])
    save_record(arguments.file, arguments.out)
    summary = Summary(
        "Record written",
        f"{arguments.out} holds the scores and grades, and the names of the models, judges and columns. It "
        "holds no question, answer, id or person's name.",
        next_step="Commit it, and keep the audit file private. The record gives the same verdict:",
        command=audit_command("status", arguments.out),
    )
    return Outcome(0, summary, {"version": JSON_VERSION, "file": str(arguments.out)})
