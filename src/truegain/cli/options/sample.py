"""The options of `truegain sample`."""

from pathlib import Path

from truegain.cli.arguments import Commands, add_command, count, seed
from truegain.cli.options.table import add_table, add_test


def define(commands: Commands) -> None:
    parser = add_command(
        commands,
        "sample",
        "draw disagreements to be given gold labels",
        "0 sheet written",
        run="sample:run",
        page=False,
    )
    add_table(parser, report="a judge's labels, so that they are kept off the sheet; may be repeated")
    add_test(parser, "the test, which is only passed on to the printed `certify` command")
    add = parser.add_argument_group("the sheet").add_argument
    add("--out", metavar="SHEET", type=Path, required=True, help="a new .csv, .tsv or .xlsx file")
    add("--n", type=count, default=100, help="rows to draw (default 100)")
    add("--seed", type=seed, default=0, help="seed of the draw (default 0)")
    add(
        "--show",
        metavar="COL",
        nargs="+",
        action="extend",
        help="columns to copy (default: those that give away no label)",
    )
