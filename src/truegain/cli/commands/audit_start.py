"""`truegain audit start` and `plan`."""

from argparse import Namespace
from dataclasses import replace

from truegain.cli.item_options import item_settings
from truegain.cli.outputs import Outcome, check_outputs
from truegain.core.results import json_value
from truegain.evidence.audit_findings import JSON_VERSION
from truegain.reporting.audit_words import describe_start
from truegain.workflows.audit_start import plan_budget, start_audit
from truegain.workflows.audit_status import audit_status

_TEST = ("alpha", "margin", "seed", "ask", "grades")
_QUESTION = ("scope", "at_least", "at_most", "best", "tolerance", "budget")
_GRADING = ("instructions", "overlap", "human_is_random", "reuse", "allow")
_SHOWN = (
    "incumbent",
    "candidates",
    "scope",
    "bar",
    "best",
    "ask",
    "choices",
    "grades",
    "budget",
    "alpha",
    "margin",
    "tolerance",
    "seed",
    "blockers",
)


def start(arguments: Namespace) -> Outcome:
    check_outputs({"--out": arguments.out}, arguments.files)
    options = {name: getattr(arguments, name) for name in (*_TEST, *_QUESTION, *_GRADING)}
    start_audit(arguments.files, arguments.out, **item_settings(arguments) | options)
    findings = audit_status(arguments.out).findings
    state, summary = findings.state, describe_start(findings)
    fields = {name: json_value(getattr(state.settings, name)) for name in _SHOWN} | {
        "file": str(arguments.out),
        "items": findings.parts[0].items,
        "graded_before": len(state.design.earlier),
        "finished": state.finished,
        "runs": state.settings.accounts,
    }
    return Outcome(0, summary, {"version": JSON_VERSION, **fields, "notes": list(summary.notes)})


def plan(arguments: Namespace) -> Outcome:
    options = {name: getattr(arguments, name) for name in (*_TEST, "gain", "power", "agreement", "pilot")}
    settings, plans = plan_budget(arguments.files, **item_settings(arguments) | options)
    hardest = max(plans.values(), key=lambda each: each.budget or float("inf"))
    budgets = [(name, f"{each.budget:,}" if each.budget else "none would do") for name, each in plans.items()]
    notes = [
        *settings.notes,
        *(
            f"`start` will stop at {each.code}: {each.message}"
            for each in settings.blockers
            if each.code not in arguments.allow
        ),
    ]
    if arguments.pilot:
        notes.append("The guarantee is exact only if the pilot's items are left out of the audit.")
    begin = f"Run `truegain audit start` on the same inputs. For a hard cap, add --budget {hardest.budget}."
    summary = replace(
        hardest.summary(),
        facts=budgets if len(plans) > 1 else [],
        notes=notes,
        next_step=begin if hardest else "",
    )
    fields = {**hardest.to_dict(), "candidates": {name: each.to_dict() for name, each in plans.items()}}
    return Outcome(0 if hardest else 1, summary, {"version": JSON_VERSION, **fields, "notes": notes})
