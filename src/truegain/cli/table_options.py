"""From the options of a table's commands to a layout, and back to the words of the next command."""

from argparse import Namespace
from typing import Any

from truegain.core.summary import option

_COLUMNS = (
    "incumbent",
    "candidate",
    "report",
    "gold",
    "cluster",
    "id",
    "by",
    "classes",
    "missing",
    "empty",
    "worksheet",
)
_DEFAULTS = {"alpha": 0.05, "method": "betting", "empty": "error"}
_SINGLE = ("id", "cluster", "by", "worksheet", "encoding", "epsilon", *_DEFAULTS)


def columns_from(arguments: Namespace) -> dict[str, Any]:
    """The attributes of a `Layout`."""
    return {name: vars(arguments).get(name) for name in _COLUMNS} | {"witnesses": arguments.witness}


def next_command(name: str, arguments: Namespace) -> list[str]:
    """The words of another command on the same files, with every option that bears on the verdict."""
    words = ["truegain", name, *(path_word(path) for path in arguments.files)]
    words += option("--incumbent", arguments.incumbent) + option("--candidate", arguments.candidate)
    for repeated in ("report", "missing", "allow"):
        words += [word for value in getattr(arguments, repeated) for word in option(f"--{repeated}", value)]
    for single in _SINGLE:
        if (value := getattr(arguments, single)) != _DEFAULTS.get(single):
            words += option(f"--{single}", value)
    for pair in arguments.witness:
        words += option("--witness", *pair)
    classes = arguments.classes or ()
    if any(label[:1] in ("-", "") for label in classes):
        return words + [word for label in classes for word in option("--classes", label)]
    return words + (option("--classes", *classes) if classes else [])


def path_word(path: object) -> str:
    """A path that will not be taken for an option. A shell's pipe cannot be read again."""
    if str(path).startswith(("/dev/fd/", "/proc/self/fd/")):
        return "FILE"
    return f"./{path}" if str(path).startswith("-") and str(path) != "-" else str(path)
