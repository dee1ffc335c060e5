"""The `truegain` command. Exit status: 0 ship, 1 not certified, 2 bad input, 3 a person is needed."""

import io
import json
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from truegain import __version__
from truegain.cli.arguments import Parser
from truegain.cli.commands import COMMANDS
from truegain.core.gate import Status

_STOPPED_BY_SIGNAL = 128


def build_parser() -> Parser:
    parser = Parser(
        prog="truegain",
        description="Is the candidate really more accurate than the incumbent, when the labels are noisy?",
    )
    parser.add_argument("--version", action="version", version=f"truegain {__version__}")
    parser.add_commands(COMMANDS)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signals: list[int] = []
    try:
        with _stops_as_interrupts(signals):
            arguments = build_parser().parse_args(words)
            # Imported late, so that --help does not wait for SciPy and DuckDB.
            from truegain.cli.running import run_command

            status, text = run_command(**vars(arguments))
            _print(text)
    except (Exception, KeyboardInterrupt) as error:  # Uncaught, it would exit with 1, which is a verdict.
        if signals or isinstance(error, KeyboardInterrupt):
            return _STOPPED_BY_SIGNAL + (signals[0] if signals else signal.SIGINT)
        message = _explain(error)
        print(f"truegain: error: {_printable(message)}", file=sys.stderr)
        if "--json" in words:
            with suppress(ValueError):
                _print(json.dumps({"error": message}))
        return int(Status.BAD_INPUT)
    return status


@contextmanager
def _stops_as_interrupts(received: list[int]) -> Iterator[None]:
    """Treat a request to stop like Ctrl-C, so that temporary files are removed. DuckDB hides which it was."""

    def stop(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    in_charge = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    heeded = [number for number in numbers if in_charge and signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, ValueError | OSError):
        return str(error)
    return f"unexpected {type(error).__name__}: {error}"


def _printable(text: str) -> str:
    """Names come from users' files, and must not drive the terminal."""
    return "".join(mark if mark.isprintable() or mark == "\n" else ascii(mark)[1:-1] for mark in text)


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        # Otherwise Python's last flush fails too, and changes the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # A reader such as `head` may leave early.
            raise ValueError(f"the result cannot be printed: {error.strerror}") from None
