"""Opening the labelling page, on an audit file or on the made-up example."""

import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread, Timer
from typing import Any

from truegain.core.settings import setting
from truegain.core.summary import Summary, option
from truegain.core.wording import counted
from truegain.evidence.audit_design import Design
from truegain.evidence.audit_file import AuditFile, already_exists, create_audit_file
from truegain.evidence.audit_findings import find
from truegain.evidence.audit_state import AuditState
from truegain.labelling import demo
from truegain.labelling.app import Ending, blind_ending
from truegain.labelling.desk import Desk
from truegain.labelling.serving import Page
from truegain.reporting.audit_words import describe_audit
from truegain.reporting.commands import audit_command
from truegain.workflows import FilePath
from truegain.workflows.audit_sheets import with_progress
from truegain.workflows.audit_status import audit_status
from truegain.workflows.done import Done

_DEMO_FILE = Path("demo.audit")
_LAST_LOOK_SECONDS = 3  # Every open page asks again within this time, and so gets the demo's verdict.

_pages: dict[Path, Page] = {}


def open_page(
    path: FilePath,
    *,
    port: int | None = None,
    host: str = "127.0.0.1",
    browser: bool = False,
    new_token: bool = False,
    reclaim: bool = False,
    ending: Ending = blind_ending,
) -> Page:
    """Serve an audit's labelling page until its `stop()`, in place of any that this process has for the file.

    Args:
        path: The audit file.
        port: By default the one that this audit had last, or 8765, or any that is free.
        host: The address to listen on. By default only this machine can reach the page.
        browser: Whether to open the page in a browser.
        new_token: Make every earlier address stop working.
        reclaim: Also ask for the items that are out on sheets.
        ending: What labellers are told at the end.
    """
    path = Path(path)
    if earlier := _pages.pop(path.resolve(), None):
        earlier.stop()
    with ExitStack() as unless_served:
        desk = unless_served.enter_context(Desk(path))
        with desk.turn():
            if reclaim:
                desk.release(desk.on_sheets())
            on_sheets = len(desk.on_sheets())
        page = _pages[path.resolve()] = Page(desk, host=host, port=port, new_token=new_token, ending=ending)
        unless_served.pop_all()
    if on_sheets:
        page.notes.append(
            f"Out on sheets, and left for last: {counted(on_sheets, 'item')}. "
            f"{setting('reclaim')} takes them now."
        )
    if browser:
        Thread(target=webbrowser.open, args=[page.address], daemon=True).start()
    return page


def label_audit(path: FilePath, *, announce: Callable[[Page], None] = print, **options: Any) -> Done:
    """Serve the page until Ctrl-C, having passed it to `announce`. The options are those of `open_page`."""
    with open_page(path, **options) as page:
        page.notes.append("Each answer is saved as it is given. Press Ctrl-C here to stop.")
        page.wait(announce)
    stopped = Summary("Labelling page stopped", f"Every answer is saved in {path}.")
    return with_progress(page.desk.state, stopped)


def run_demo(
    out: FilePath = _DEMO_FILE,
    *,
    fresh: bool = False,
    announce: Callable[[Page], None] = print,
    **options: Any,
) -> Done:
    """Serve a made-up audit until it has its verdict, or until Ctrl-C. `fresh` discards an earlier try."""
    path, ended = Path(out), Event()
    if path.exists():
        with AuditFile(path) as file:
            if (file.settings.systems, file.settings.notes) != (demo.SYSTEMS, [demo.NOTE]):
                raise ValueError(f"{already_exists(path)}, with {setting('out', 'FILE')}")
        if fresh:
            path.unlink()
    if not path.exists():
        settings, items = demo.demo_audit()
        strategy = Design(settings, items).begin().strategy
        create_audit_file(path, replace(settings, strategy=strategy), items)

    def verdict(state: AuditState) -> tuple[str, str]:
        Timer(_LAST_LOOK_SECONDS, ended.set).start()
        summary = describe_audit(find(state))
        return summary.action, (
            f"{summary.statement}\n\nThe full report is in the terminal. In a real audit, labellers are not "
            "told the verdict. To start again, run: truegain audit demo --fresh"
        )

    if not audit_status(path).finished:
        with open_page(path, ending=verdict, **options) as page:
            page.notes.append("Each answer is saved. The verdict will appear here; Ctrl-C stops sooner.")
            page.wait(announce, until=ended)
    status = audit_status(path)
    again = audit_command("demo", *option("--out", None if path == _DEMO_FILE else path))
    summary = replace(
        status.summary(),
        next_step="To start the demonstration again:" if status.finished else "To go on:",
        command=[*again, "--fresh"] if status.finished else again,
    )
    return Done(summary, status.to_dict())
