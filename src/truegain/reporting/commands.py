"""The words of the command that takes the next step."""

from collections.abc import Mapping, Sequence
from typing import Any

from truegain.core.summary import option
from truegain.reading.files import File, is_path, several

_DEFAULTS = {"alpha": 0.05, "method": "betting", "empty": "error"}
_FLAGS = {"witnesses": "witness", "more_reports": "report"}


def audit_command(step: str, *words: object) -> list[str]:
    return ["truegain", "audit", step, *map(str, words)]


def table_command(name: str, files: File | Sequence[File], options: Mapping[str, Any]) -> list[str]:
    """`certify` or `sample`, with these keywords as flags. There is none for a data frame."""
    if not all(map(is_path, several(files))):
        return []
    words = ["truegain", name, *map(_path_word, several(files))]
    for keyword, given in options.items():
        flag = f"--{_FLAGS.get(keyword, keyword).replace('_', '-')}"
        if keyword == "classes" and given and all(str(label)[:1] not in ("-", "") for label in given):
            given = [list(given)]  # They go after one flag, unless one of them looks like a flag.
        for value in several(given):
            words += [] if value == _DEFAULTS.get(keyword) else option(flag, *several(value))
    return words


def _path_word(path: object) -> str:
    """A path that will not be taken for an option. A shell's pipe cannot be read again."""
    if str(path).startswith(("/dev/fd/", "/proc/self/fd/")):
        return "FILE"
    return f"./{path}" if str(path).startswith("-") and str(path) != "-" else str(path)
