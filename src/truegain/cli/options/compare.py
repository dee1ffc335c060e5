"""The options of `truegain compare`."""

from truegain.cli.arguments import Commands, add_command, level, number
from truegain.cli.item_options import add_item_options


def define(commands: Commands) -> None:
    parser = add_command(
        commands,
        "compare",
        "compare per-item scores that are taken as true; a judge's scores call for `truegain audit`",
        "0 ship, 1 not shown better (or within the margin), 3 a blocker stands",
        run="compare:run",
    )
    add_item_options(parser)
    add = parser.add_argument_group("the test").add_argument
    add("--require", metavar="NAME", help="of several candidates, the one that must pass (default: all)")
    add("--alpha", type=level, default=0.05, help="the chance that an interval misses (default 0.05)")
    add(
        "--margin",
        type=number(float, lambda x: x >= 0, "a number of at least 0"),
        default=0.0,
        help="accept a candidate that is less than this much worse, in score units (default 0)",
    )
    add(
        "--method",
        choices=("betting", "exact"),
        default="betting",
        help="betting (the default) takes any bounded scores; exact is McNemar's test, for right or wrong",
    )
