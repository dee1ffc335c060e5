"""How `compare` and `audit start` find their items. This module must stay quick to import."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from truegain.cli.arguments import add_allow, add_encoding
from truegain.reading.request import Request


def add_item_options(parser: ArgumentParser, *, people: bool = False) -> None:
    """Add the files and how to read them. `people` will see the answers, or have graded some already."""
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        type=Path,
        help="the incumbent's log or table, then each candidate's; or one file with all the systems. "
        "Inspect, lm-evaluation-harness and promptfoo logs are read as they are",
    )
    add = parser.add_argument_group("fields, found unaided where that is unambiguous").add_argument
    add("--score", metavar="NAME", action="append", default=[], help="the scorer, metric or column")
    add("--id", metavar="COL", help="what names each item; a nested field goes by its dotted path")
    add("--question", metavar="COL", help="the question, which every run of an item must share")
    add("--answer", metavar="COL", help="what the system said")
    add("--reference", metavar="COL", help="the expected answer")
    if people:
        _add_for_people(parser)
    _add_scores(parser)
    _add_one_file(parser)


def _add_for_people(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what people read, and have graded already").add_argument
    add("--messages", metavar="COL", help="the conversation, as a list of roles and contents")
    add("--show", metavar="COL", action="append", default=[], help="also show this beside each answer")
    add("--human", metavar="COL", help="people's grades; or a table of them, as `audit export` writes")
    add("--human-file", metavar="TABLE", type=Path, help="the table with that column, joined by id")


def _add_scores(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("items and scores").add_argument
    repeated = partial(add, action="append", default=[])
    add(
        "--higher-is-better",
        action="store_const",
        const=True,
        help="needed unless the log or the score's name says so",
    )
    add("--lower-is-better", action="store_const", const=True, help="as for a rate of errors or refusals")
    add(
        "--range",
        metavar=("LOW", "HIGH"),
        nargs=2,
        type=float,
        default=(0.0, 1.0),
        help="the lowest and highest possible score (default 0 1)",
    )
    add("--cluster", metavar="COL", help="the passage, patient or conversation that several items share")
    repeated("--by", metavar="COL", help="also judge each slice; may be repeated")
    add(
        "--empty",
        choices=("error", "drop", "lowest"),
        default="error",
        help="refuse more than a few crashed or ungraded runs (the default), leave them unknown, or "
        "count them as wrong",
    )
    repeated("--missing", metavar="TEXT", help="a cell that marks a failed grading, such as -1")
    add(
        "--task", metavar="NAME", help="the task to take from a folder of logs, or a pattern such as 'mmlu_*'"
    )
    add("--filter", metavar="NAME", help="the lm-evaluation-harness filter whose scores count")
    add("--worksheet", metavar="NAME", help="the worksheet to read, if several have the columns")
    add(
        "--names", metavar="NAME", nargs="+", default=[], help="what to call the systems, the incumbent first"
    )
    add_encoding(add)
    add_allow(add)


def _add_one_file(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("one file with all the systems").add_argument
    repeated = partial(add, action="append", default=[])
    add("--incumbent", metavar="NAME", help="the system in use, or its column")
    repeated("--candidate", metavar="NAME", help="a possible replacement; may be repeated")
    add("--system", metavar="COL", help="the column that names each row's system")
    add("--truth", metavar="COL", help="the true class, if the answers are classes")
    repeated("--report", metavar="COL", help="a judge's class, in place of the true one")
    add("--classes", metavar="LABEL", nargs="+", default=[], help="every class (default: those seen)")
    repeated(
        "--preference", metavar="COL", help="a judge's choice of the better; give both orders, if judged"
    )
    add(
        "--sides",
        metavar=("FIRST", "SECOND"),
        nargs=2,
        default=[],
        help="how that column writes a win for each side: model_a and model_b, or else the incumbent and "
        "the candidate",
    )
    add("--tie", metavar="CODE", help="how it writes a tie, if not in words")


def item_settings(arguments: Namespace) -> dict[str, Any]:
    """The keywords for `read_items`."""
    return {part.name: vars(arguments)[part.name] for part in fields(Request) if part.name in arguments}
