"""The options of `truegain verify`."""

from pathlib import Path

from truegain.cli.arguments import Commands, add_allow, add_command, add_encoding


def define(commands: Commands) -> None:
    parser = add_command(
        commands,
        "verify",
        "check a receipt against its data",
        "0 it matches and means ship, 1 it does not match or does not certify, 3 a person is needed",
        run="verify:run",
    )
    parser.add_argument("receipt", metavar="RECEIPT", type=Path, help="as saved by --receipt")
    parser.add_argument(
        "files", metavar="FILE", type=Path, nargs="+", help="the tables or the audit that it is about"
    )
    parser.add_argument("--sheet", type=Path, help="the labelled sheet, if one was used")
    add_encoding(parser.add_argument)
    add_allow(parser.add_argument)
