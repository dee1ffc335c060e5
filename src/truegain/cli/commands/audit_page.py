"""`truegain audit label` and `demo`. A labeller may be at the terminal, so `label` stays blind."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from truegain.cli.outputs import Outcome, check_outputs
from truegain.core.summary import Summary, option
from truegain.evidence.audit_findings import JSON_VERSION
from truegain.labelling.serving import Page
from truegain.reporting.audit_words import audit_command, describe_audit
from truegain.workflows.audit_label import label_audit, run_demo


def label(arguments: Namespace) -> Outcome:
    options = _page_options(arguments, "Press Ctrl-C here to stop.")
    state = label_audit(arguments.file, reclaim=arguments.reclaim, **options).desk.state
    wanted = "No more are needed." if state.finished else "More are wanted, on the page or on a sheet."
    summary = Summary(
        "Labelling page stopped",
        f"Every answer is saved in {arguments.file}. Items answered: {state.answered:,}. {wanted}",
        next_step="See the verdict:" if state.finished else "See where the audit stands:",
        command=audit_command("status", arguments.file),
    )
    fields = {"version": JSON_VERSION, "answered": state.answered, "finished": state.finished, "notes": []}
    return Outcome(0, summary, fields)


def demo(arguments: Namespace) -> Outcome:
    check_outputs({"--out": arguments.file}, [])
    options = _page_options(arguments, "The verdict will appear here; Ctrl-C stops sooner.")
    findings = run_demo(arguments.file, fresh=arguments.fresh, **options)
    again = ["demo", *option("--out", None if arguments.file == Path("demo.audit") else arguments.file)]
    summary = replace(
        describe_audit(findings),
        next_step="To start the demonstration again:" if findings.finished else "To go on:",
        command=["truegain", "audit", *again, *["--fresh"] * findings.finished],
    )
    return Outcome(0, summary, {"version": JSON_VERSION, **findings.to_dict(), "notes": list(summary.notes)})


def _page_options(arguments: Namespace, stopping: str) -> dict[str, Any]:
    def announce(page: Page) -> None:
        saving = f"Each answer is saved as it is given. {stopping}"
        lines = ["The labelling page is at", "", f"    {page.address}", "", *page.notes, saving, ""]
        print("\n".join(lines), file=sys.stderr if arguments.json else sys.stdout, flush=True)

    browser = sys.stdout.isatty() and not arguments.no_browser
    return {name: getattr(arguments, name) for name in ("port", "host", "new_token")} | {
        "browser": browser,
        "announce": announce,
    }
