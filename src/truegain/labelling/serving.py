"""Running the labelling page, in a thread, until it is stopped."""

import hashlib
import ipaddress
import json
import logging
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from html import escape
from pathlib import Path
from threading import Event, Thread
from typing import Any, Self

from platformdirs import user_state_path
from waitress import create_server, wasyncore

from truegain.core.files import save_new
from truegain.core.settings import setting
from truegain.labelling.app import LOOPBACK_NAMES, MOST_REQUEST_BYTES, Ending, blind_ending, make_app
from truegain.labelling.desk import Desk

USUAL_PORT = 8765
_POLL_SECONDS = 0.2


class Page:
    """A labelling page that is being served. In a notebook it shows as a link.

    Attributes:
        address: Where labellers open it. Anyone who has it and can reach the machine can label.
        notes: What whoever started it should know.
        desk: The open audit, which `stop` closes.
    """

    def __init__(
        self,
        desk: Desk,
        *,
        host: str,
        port: int | None,
        new_token: bool = False,
        ending: Ending = blind_ending,
    ) -> None:
        # The address is remembered for the user, and kept out of the audit file, which may be shared.
        key = hashlib.sha256(desk.file.digest.encode() + bytes(desk.file.path.resolve())).hexdigest()[:32]
        memory = user_state_path("truegain", appauthor=False) / "pages" / f"{key}.json"
        self.desk, (token, last_port) = desk, _recall(memory)
        token = token if token and not new_token else secrets.token_urlsafe(16)
        listener = _listen(host, [port] if port else [last_port, USUAL_PORT if port is None else None, 0])
        bound, bound_port = listener.getsockname()[:2]
        reach = ipaddress.ip_address(bound)
        name = socket.gethostname() if reach.is_unspecified else f"[{host}]" if ":" in host else host
        self.address, self.notes = f"http://{name}:{bound_port}/?token={token}", list[str]()
        if not reach.is_loopback:
            self.notes.append("Other machines can reach it, unencrypted. Anyone with this address can label.")
        if not port and last_port not in (None, bound_port):
            self.notes.append(f"Port {last_port} is taken, so this is a new address.")
        if not _remember(memory, token, bound_port):
            self.notes.append("The address could not be saved, so it will change at the next start.")

        hosts = (*LOOPBACK_NAMES, host) if reach.is_loopback else None
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._channels: dict[int, Any] = {}
        self._server = create_server(
            make_app(desk, token, hosts=hosts, ending=ending),
            map=self._channels,
            sockets=[listener],
            max_request_body_size=MOST_REQUEST_BYTES,
            ident="truegain",
        )
        self._stopping, self._thread = Event(), Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return not self._stopping.is_set()

    def wait(self, announce: Callable[[Self], None], until: Event | None = None) -> None:
        """Announce the page, and block until Ctrl-C, or until it is stopped or `until` is set."""
        with suppress(KeyboardInterrupt):
            announce(self)
            while not self._stopping.wait(_POLL_SECONDS) and not (until and until.is_set()):
                pass

    def stop(self) -> None:
        """Stop serving, make every answer final and close the audit file."""
        if self.running:
            self._stopping.set()
            self._thread.join()
            with self.desk, self.desk.turn():
                self.desk.settle()

    def _serve(self) -> None:
        while self.running:
            wasyncore.loop(timeout=_POLL_SECONDS, map=self._channels, count=1)
        self._server.task_dispatcher.shutdown()
        wasyncore.close_all(self._channels)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        where = f"The labelling page is at {self.address}"
        return "\n".join([where, *self.notes]) if self.running else "The labelling page is stopped."

    def _repr_html_(self) -> str:
        link = (
            f'<a href="{escape(self.address)}" target="_blank" rel="noreferrer">Open the labelling page</a>.'
        )
        return f"<p>{link} {escape(' '.join(self.notes))}</p>" if self.running else f"<p>{self!r}</p>"


def _recall(memory: Path) -> tuple[str | None, int | None]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        address = json.loads(memory.read_bytes())
        return address["token"], address["port"]
    return None, None


def _remember(memory: Path, token: str, port: int) -> bool:
    """False if it cannot be saved, as for a user with no home folder."""
    with suppress(OSError, ValueError):
        memory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        memory.unlink(missing_ok=True)
        save_new(memory, json.dumps({"token": token, "port": port}).encode(), private=True)
        return True
    return False


def _listen(host: str, ports: list[int | None]) -> socket.socket:
    """A socket on the first of `ports` that is free."""
    family, reason = socket.AF_INET6 if ":" in host else socket.AF_INET, None
    for port in ports:
        if port is not None:
            try:
                return socket.create_server((host, port), family=family)
            except (OSError, OverflowError) as error:
                reason = getattr(error, "strerror", error)
    raise ValueError(
        f"the page cannot be served on {host}: {reason}. Try another {setting('port')} or {setting('host')}"
    )
