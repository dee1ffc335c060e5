"""The one way from a command's options to its function, and from the result to files, text and a status."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from truegain.core.files import save_together
from truegain.core.settings import settings_written_as
from truegain.workflows.done import Done

# An option may replace only what it could have written itself. Earlier pages were signed only at the foot.
_REPLACEABLE = {
    "--html": (
        rb'(?s)^<!doctype html.*(<meta name="generator" content="truegain">|\xc2\xb7 truegain \d)',
        "page",
    ),
    "--receipt": (rb'(?s)^.{0,100}"truegain-receipt"', "receipt"),
}
_BYTES_SEARCHED = 5_000_000


def run_command(
    function: str,
    form: str = "text",
    save_receipt: Path | None = None,
    html: Path | None = None,
    **options: Any,
) -> tuple[int, str]:
    """The exit status, and the text to print."""
    given = [
        value if isinstance(value, list) else [value] for name, value in options.items() if name != "out"
    ]
    inputs = [value for values in given for value in values if isinstance(value, Path)]
    _check_outputs({"--out": options.get("out"), "--receipt": save_receipt, "--html": html}, inputs)
    if "examples" in options and html is None:
        raise ValueError("--examples go on the page, so add --html PATH")
    if "no_browser" in options:
        options["browser"] = not options.pop("no_browser") and sys.stdout.isatty()
        options["announce"] = partial(print, file=sys.stderr if form == "json" else sys.stdout, flush=True)

    with settings_written_as(_as_flag):
        result = resolve_name(f"truegain.workflows.{function}")(**options)
        files = {save_receipt: result.receipt().to_json()} if save_receipt else {}
        files |= {html: result.to_html()} if html else {}
        summary, fields = result.summary(), result.to_dict()
        save_together(files)
        if files:
            summary = replace(summary, facts=[*summary.facts, ("Saved", ", ".join(map(str, files)))])
        status = result.status if isinstance(result, Done) else result.gate.status
        return int(status), summary.render(form, fields).rstrip("\n")


def _as_flag(name: str, values: Sequence[str]) -> str:
    return " ".join([f"--{name.replace('_', '-')}", *values])


def _check_outputs(outputs: Mapping[str, Path | None], inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, an output that cannot be written or would destroy something."""
    taken = dict.fromkeys(inputs, "an input")
    for option, path in outputs.items():
        if path is None:
            continue
        if not path.resolve().parent.is_dir():
            raise ValueError(f"{option} {path}: the folder does not exist")
        for other, use in taken.items():
            if path.resolve() == other.resolve() or (
                path.exists() and other.exists() and path.samefile(other)
            ):
                raise ValueError(f"{option} {path} is also {use}. Choose another path")
        if path.exists():
            _check_replaceable(option, path)
        taken[path] = f"the path of {option}"


def _check_replaceable(option: str, path: Path) -> None:
    if not path.is_file():
        raise ValueError(f"{option} {path} is not a regular file")
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise ValueError(f"{option} {path} is read-only. Choose another path")
    if option not in _REPLACEABLE:
        return
    mark, kind = _REPLACEABLE[option]
    with path.open("rb") as file:
        start = file.read(_BYTES_SEARCHED).strip()
    if start and not re.search(mark, start):
        raise ValueError(
            f"{option} {path} would replace a file that is not a {kind} from truegain. Choose another path"
        )
