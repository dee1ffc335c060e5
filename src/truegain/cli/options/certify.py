"""The options of `truegain certify`."""

from pathlib import Path

from truegain.cli.arguments import Commands, add_command
from truegain.cli.options.table import add_table, add_test


def define(commands: Commands) -> None:
    parser = add_command(
        commands,
        "certify",
        "judge the candidate by noisy or gold labels",
        "0 ship, 1 not certified, 3 a blocker stands or labels are wanted",
        run="certify:run",
    )
    add_table(
        parser, report="a judge's noisy labels; optional with --gold. If repeated, every judge must certify"
    )
    add_test(parser)
    add = parser.add_argument_group("gold labels, which then decide the verdict").add_argument
    add("--gold", metavar="COL", help="the true label, on a random sample of the disagreements")
    add("--sheet", type=Path, help="take that column from a sheet made by `truegain sample`")
    add = parser.add_argument_group("saving the result").add_argument
    add("--receipt", metavar="PATH", type=Path, help="save a receipt for `truegain verify`")
