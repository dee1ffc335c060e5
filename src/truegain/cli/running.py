"""Running a parsed command: saving its files, and putting its result in the form that was asked for."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from truegain.cli.outputs import Outcome, check_outputs
from truegain.core.files import save_together
from truegain.core.settings import settings_written_as


def run_command(arguments: Namespace) -> tuple[int, str]:
    """The exit status, and the text to print."""
    paths = [
        path
        for name, value in vars(arguments).items()
        for path in (value if isinstance(value, list) else [value])
        if isinstance(path, Path) and name != "html"
    ]
    check_outputs({"--html": arguments.html}, paths)
    module, function = arguments.run.split(":")
    with settings_written_as(_as_flag):
        outcome: Outcome = getattr(import_module(f"truegain.cli.commands.{module}"), function)(arguments)
        summary, files = outcome.summary, dict(outcome.files)
        if arguments.html is not None:
            files[arguments.html] = summary.render("html")
        save_together(files)
        if files:
            summary = replace(summary, facts=[*summary.facts, ("Saved", ", ".join(map(str, files)))])
        form = "json" if arguments.json else "markdown" if arguments.markdown else "text"
        return int(outcome.status), summary.render(form, outcome.fields).rstrip("\n")


def _as_flag(name: str, values: Sequence[str]) -> str:
    return " ".join([f"--{name.replace('_', '-')}", *values])
