"""How commands and their options are declared, and the parser that is made of them.

An option is the keyword of the same name in its command's function. One that is not typed is not passed,
so the function's own default holds.
"""

import argparse
from collections.abc import Callable, Mapping
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple, NoReturn


class Option(NamedTuple):
    flag: str
    settings: Mapping[str, Any]

    def but(self, **settings: Any) -> "Option":
        return Option(self.flag, {**self.settings, **settings})


# Options by their heading in --help. Those under "" have none.
Groups = dict[str, list[Option]]


class Command(NamedTuple):
    """`function` is "module:name" in `truegain.workflows`. `statuses` says what each exit status means."""

    function: str
    purpose: str
    statuses: str
    options: Groups


class Menu(NamedTuple):
    """A command that only leads to others."""

    purpose: str
    description: str
    commands: Mapping[str, "Command | Menu"]


def _number(kind: type, holds: Callable[[float], bool], requirement: str) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if holds(value := kind(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"must be {requirement}, got {text!r}")

    return parse


# The word that stands for a value says how it is read. Any other word stands for text.
_KINDS = {
    **dict.fromkeys(("FILE", "PATH", "SHEET", "TABLE", "RECEIPT", "PILOT"), Path),
    **dict.fromkeys(("X", "LOW"), _number(float, isfinite, "a number")),
    "SIZE": _number(float, lambda x: isfinite(x) and x >= 0, "a number of at least 0"),
    "CHANCE": _number(float, lambda x: 0 < x < 1, "a number strictly between 0 and 1"),
    "SHARE": _number(float, lambda x: 0 <= x <= 1, "a number from 0 to 1"),
    "N": _number(int, lambda x: x >= 1, "a whole number of at least 1"),
    "SEED": _number(int, lambda x: x >= 0, "a whole number of at least 0"),
    "PORT": _number(int, lambda x: 0 <= x < 2**16, "a whole number from 0 to 65535"),
}


def option(usage: str, help: str, **settings: Any) -> Option:
    """Declare an option as it is typed, such as "--best", "--scope population|set" or "--names NAME..."."""
    flag, *values = usage.removesuffix("...").split()
    shape: dict[str, Any]
    if not values:
        shape = {"action": "store_true"}
    elif "|" in usage:
        shape = {"choices": values[0].split("|")}
    elif len(values) == 1:
        shape = {"metavar": values[0], "nargs": "+" if usage.endswith("...") else None}
    else:
        shape = {"metavar": tuple(values), "nargs": len(values)}
    if values and values[0] in _KINDS:
        shape["type"] = _KINDS[values[0]]
    return Option(flag, {"help": help, **shape, **settings})


def repeated(usage: str, help: str, **settings: Any) -> Option:
    return option(usage, f"{help}; may be repeated", action="append", **settings)


class _Once(argparse.Action):
    """Store a value. Given twice with different values, argparse would drop the first in silence."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        if vars(namespace).setdefault(self.dest, values) != values:
            parser.error(f"{option_string} is given more than once, with different values")


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, allow_abbrev=False, argument_default=argparse.SUPPRESS)
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}. See `{self.prog} --help`")

    def add_commands(self, commands: Mapping[str, Command | Menu]) -> None:
        add = self.add_subparsers(required=True, title="commands", metavar="COMMAND").add_parser
        for name, command in commands.items():
            parser = add(name, help=command.purpose)
            if isinstance(command, Menu):
                parser.description = command.description
                parser.add_commands(command.commands)
            else:
                parser._declare(command)

    def _declare(self, command: Command) -> None:
        self.description = f"{command.purpose[0].upper()}{command.purpose[1:]}."
        self.epilog = f"Exit status: {command.statuses}, 2 bad input."
        self.set_defaults(function=command.function)
        add = self.add_mutually_exclusive_group().add_argument
        for form, reader in (("json", "JSON for a script"), ("markdown", "Markdown, as for a pull request")):
            add(f"--{form}", dest="form", action="store_const", const=form, help=f"print {reader}")
        for title, options in command.options.items():
            group = self.add_argument_group(title) if title else self
            for flag, settings in options:
                group.add_argument(flag, **settings)
