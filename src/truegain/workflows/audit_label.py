"""Opening the labelling page, on an audit file or on the made-up example."""

import os
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread, Timer

from truegain.core.settings import setting
from truegain.core.wording import counted
from truegain.evidence.audit_design import Design
from truegain.evidence.audit_file import AuditFile, already_exists, create_audit_file
from truegain.evidence.audit_findings import Findings, find
from truegain.evidence.audit_state import AuditState
from truegain.labelling import demo
from truegain.labelling.app import Ending, blind_ending
from truegain.labelling.desk import Desk
from truegain.labelling.serving import Page
from truegain.reporting.audit_words import describe_audit

LOCAL = "127.0.0.1"
_LAST_LOOK_SECONDS = 3  # Every open page asks again within this time, and so gets the demo's verdict.

_background: dict[Path, Page] = {}


def label_audit(
    path: str | os.PathLike[str],
    *,
    port: int | None = None,
    host: str = LOCAL,
    browser: bool = False,
    new_token: bool = False,
    reclaim: bool = False,
    wait: bool = True,
    announce: Callable[[Page], None] = print,
) -> Page:
    """Serve an audit's labelling page.

    Args:
        path: The audit file.
        port: By default the one that this audit had last, or 8765, or any that is free.
        host: The address to listen on. By default only this machine can reach the page.
        browser: Whether to open the page in a browser.
        new_token: Make every earlier address stop working.
        reclaim: Also ask for the items that are out on sheets.
        wait: Serve until Ctrl-C, having passed the page to `announce`. If False, return at once and serve
            until the page's `stop()`. That ends any page that this process was already serving for the file.
    """
    path = Path(path)
    if earlier := _background.pop(path.resolve(), None):
        earlier.stop()
    page = _open(path, host, port, browser, new_token, reclaim, blind_ending)
    if wait:
        with page:
            page.wait(announce)
    else:
        _background[path.resolve()] = page
    return page


def run_demo(
    path: str | os.PathLike[str] = "demo.audit",
    *,
    fresh: bool = False,
    port: int | None = None,
    host: str = LOCAL,
    browser: bool = False,
    new_token: bool = False,
    announce: Callable[[Page], None] = print,
) -> Findings:
    """Serve a made-up audit until it has its verdict, or until Ctrl-C. `fresh` discards an earlier try."""
    path, ended = Path(path), Event()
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

    if not _findings(path).finished:
        with _open(path, host, port, browser, new_token, False, verdict) as page:
            page.wait(announce, until=ended)
    return _findings(path)


def _findings(path: Path) -> Findings:
    with Desk(path) as desk:
        return find(desk.state)


def _open(
    path: Path, host: str, port: int | None, browser: bool, new_token: bool, reclaim: bool, ending: Ending
) -> Page:
    with ExitStack() as unless_served:
        desk = unless_served.enter_context(Desk(path))
        with desk.turn():
            if reclaim:
                desk.release(desk.on_sheets())
            on_sheets = len(desk.on_sheets())
        page = Page(desk, host=host, port=port, new_token=new_token, ending=ending)
        unless_served.pop_all()
    if on_sheets:
        page.notes.append(
            f"Out on sheets, and left for last: {counted(on_sheets, 'item')}. "
            f"{setting('reclaim')} takes them now."
        )
    if browser:
        Thread(target=webbrowser.open, args=[page.address], daemon=True).start()
    return page
