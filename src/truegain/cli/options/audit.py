"""The options of `truegain audit`."""

from argparse import ArgumentParser
from math import isfinite
from pathlib import Path

from truegain.cli.arguments import Commands, add_allow, add_command, count, fraction, level, number, seed
from truegain.cli.item_options import add_item_options
from truegain.cli.options.audit_page import add_demo_command, add_label_command
from truegain.cli.options.audit_sheets import add_sheet_commands

_margin = number(float, lambda x: isfinite(x) and x >= 0, "a number of at least 0")
_finite = number(float, isfinite, "a number")
_SCOPES = ("population", "set")
_GATE = "0 ship, 1 not certified, 3 labels are wanted or a blocker stands"


def define(commands: Commands) -> None:
    audit = commands.add_parser(
        "audit",
        help="have people grade as few answers as will settle it",
        description="A judge's scores choose which answers people grade, and only their grades decide. "
        "Run `start`, then `label` (or `sheet` and `load`), then `status`. To try it, run `demo`.",
    )
    steps = audit.add_subparsers(dest="step", required=True, title="steps", metavar="STEP")

    def add(name: str, module: str, purpose: str, statuses: str) -> ArgumentParser:
        return add_command(steps, name, purpose, statuses, run=f"{module}:{name}", page=name == "status")

    add_demo_command(steps)
    _start(add("start", "audit_start", "make an audit file from models' answers", "0 made"))
    add_label_command(steps)
    add_sheet_commands(steps)
    _status(add("status", "audit_status", "give the verdict so far", _GATE))
    _record(
        add("record", "audit_status", "write a copy without text or names, to commit for CI", "0 written")
    )
    _extend(add("extend", "audit_status", "raise the budget, or go on after a set's verdict", "0 extended"))
    _plan(add("plan", "audit_start", "estimate the labels needed", "0 a budget was found, 1 too few items"))


def _audit_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="the audit file, from `truegain audit start`")


def _test(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the test, which cannot be changed once an audit has begun").add_argument
    add("--alpha", type=level, default=0.05, help="the chance of a wrong approval (default 0.05)")
    add("--margin", type=_margin, default=0.0, help="certify a candidate that is less than this much worse")
    add("--seed", type=seed, default=0, help="seed of the draw of items (default 0)")
    add(
        "--ask",
        choices=("grade", "better", "class"),
        help="labellers grade each answer, pick the better, or pick a class (default: as the judge did)",
    )
    add(
        "--grades",
        metavar="GRADE",
        nargs="+",
        help="what labellers may give, from worst to best, such as 1 2 3 4 5 or Wrong Partly Right "
        "(default: Wrong Right, or the steps of --range)",
    )


def _question(parser: ArgumentParser, title: str) -> None:
    add = parser.add_argument_group(title).add_argument
    add("--scope", choices=_SCOPES, help="items like these (population, the default), or these alone (set)")
    add("--at-least", metavar="X", type=_finite, help="is one model's mean grade above X?")
    add("--at-most", metavar="X", type=_finite, help="is it below X? Grades then count something bad")
    add("--best", action="store_true", default=None, help="which of up to 50 models is best on these items?")
    add(
        "--tolerance", metavar="X", type=_margin, help="on a set, stop once models are shown to be this close"
    )


def _start(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the audit").add_argument
    add("--out", metavar="FILE", type=Path, required=True, help="the audit file to make")
    add(
        "--budget",
        metavar="N",
        type=count,
        help="the most items to label for each candidate (default: no cap)",
    )
    add(
        "--instructions",
        metavar="TEXT",
        default="",
        help="what to tell labellers, or a text file that says it",
    )
    add(
        "--overlap",
        metavar="SHARE",
        type=fraction,
        default=0.0,
        help="have a second person grade this share of items too",
    )
    add(
        "--reuse",
        metavar="FILE",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        help="take the grades in these earlier audit files",
    )
    add("--human-is-random", action="store_true", help="the items graded in --human were drawn at random")
    _question(parser, "the question, if not whether the candidate beats the incumbent on the population")
    parser.set_defaults(tolerance=0.0)
    _test(parser)
    add_item_options(parser, people=True)


def _plan(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what you expect").add_argument
    add(
        "--gain", type=_finite, required=True, help="the true gain to detect; 0.05 is five points of accuracy"
    )
    add("--power", type=level, default=0.8, help="wanted chance of certifying (default 0.8)")
    add(
        "--agreement",
        type=fraction,
        default=0.8,
        help="how often people will confirm the judge (default 0.8)",
    )
    add("--pilot", metavar="FILE", type=Path, help="learn that from an audit file of these items")
    _test(parser)
    add_item_options(parser, people=True)


def _status(parser: ArgumentParser) -> None:
    _audit_file(parser)
    add = parser.add_argument
    add("--candidate", metavar="NAME", help="report on this candidate alone (default: all must pass)")
    add("--by", metavar="COL", action="append", default=[], help="also give the gain by this stored column")
    add("--receipt", metavar="PATH", type=Path, help="save a receipt for `truegain verify`")
    add(
        "--examples",
        metavar="N",
        type=count,
        nargs="?",
        const=3,
        default=0,
        help="put N (default 3) wins, losses and disagreements with the judge, with their text, in --html",
    )
    add_allow(add)
    _question(parser, "the question; if given here, it must be what the audit began with")
    fixed = parser.add_argument_group("likewise, the test").add_argument
    fixed("--incumbent", metavar="NAME")
    fixed("--alpha", type=level)
    fixed("--margin", type=_margin)
    fixed("--seed", type=seed)
    fixed("--cluster", metavar="COL")


def _record(parser: ArgumentParser) -> None:
    _audit_file(parser)
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help="the record, a JSON file")


def _extend(parser: ArgumentParser) -> None:
    _audit_file(parser)
    parser.add_argument(
        "--budget", metavar="N", type=count, help="the new total; without it, a set goes on after its verdict"
    )
