"""What a command hands back, and the checks on the paths that it will write."""

import os
import re
import stat
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from truegain.core.summary import Summary

# An option may replace only what it could have written itself. Earlier pages were signed only at the foot.
_REPLACEABLE = {
    "--html": (
        rb'(?s)^<!doctype html.*(<meta name="generator" content="truegain">|\xc2\xb7 truegain \d)',
        "page",
    ),
    "--receipt": (rb'(?s)^.{0,100}"truegain-receipt"', "receipt"),
}
_BYTES_SEARCHED = 5_000_000


@dataclass(frozen=True)
class Outcome:
    """A command's exit status, its result in words, the fields of its JSON, and files still to be saved."""

    status: int
    summary: Summary
    fields: Mapping[str, Any]
    files: Mapping[Path, str | bytes] = field(default_factory=dict)


def check_outputs(outputs: Mapping[str, Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, an output that cannot be written or would destroy something."""
    taken = {path: "an input or another output" for path in inputs if path is not None}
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
