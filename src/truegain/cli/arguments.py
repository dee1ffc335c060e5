"""What every command's options are made of. This module must stay quick to import."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[Any]"

TABLE = "a table: CSV, TSV, JSON, JSON Lines, Parquet or a workbook"


class _Once(argparse.Action):
    """Store a value. Given twice with different values, argparse would drop the first in silence."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        given = vars(namespace).setdefault("_given", {})
        if given.setdefault(self.dest, values) != values:
            parser.error(f"{option_string} is given more than once, with different values")
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, allow_abbrev=False)
        for name in (None, "store"):
            self.register("action", name, _Once)

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}. See `{self.prog} --help`")


def add_command(
    commands: Commands, name: str, purpose: str, statuses: str, *, run: str, page: bool = True
) -> Parser:
    """Add a command with the output options. `run` is "module:function" under `truegain.cli.commands`."""
    parser: Parser = commands.add_parser(
        name,
        help=purpose,
        description=f"{purpose[0].upper()}{purpose[1:]}.",
        epilog=f"Exit status: {statuses}, 2 bad input.",
    )
    parser.set_defaults(run=run, html=None)
    output = parser.add_argument_group("output")
    add = output.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help="print JSON for a script to read")
    add("--markdown", action="store_true", help="print Markdown, as for a pull request")
    if page:
        output.add_argument("--html", metavar="PATH", type=Path, help="also save a self-contained page")
    return parser


def add_encoding(add: Callable[..., Any]) -> None:
    add("--encoding", metavar="NAME", help="that of any text file which is not UTF-8, such as cp1252 or gbk")


def add_allow(add: Callable[..., Any]) -> None:
    add(
        "--allow",
        metavar="CODE",
        action="append",
        default=[],
        help="go on despite the blocker with this code, which the result will show; may be repeated",
    )


def number(kind: type, holds: Callable[[float], bool], requirement: str) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if holds(value := kind(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"must be {requirement}, got {text!r}")

    return parse


level = number(float, lambda x: 0 < x < 1, "a number strictly between 0 and 1")
fraction = number(float, lambda x: 0 <= x <= 1, "a number from 0 to 1")
count = number(int, lambda x: x >= 1, "a whole number of at least 1")
seed = number(int, lambda x: x >= 0, "a whole number of at least 0")
