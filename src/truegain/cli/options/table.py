"""The options shared by the commands that read a table of answers."""

from pathlib import Path

from truegain.cli.arguments import TABLE, Parser, add_allow, add_encoding, fraction, level


def add_table(parser: Parser, *, report: str, pilot: bool = False) -> None:
    """Add the files and their columns. A `pilot` is optional, and is not broken down into slices."""
    name, many = ("PILOT", "*") if pilot else ("FILE", "+")
    parser.add_argument("files", metavar=name, type=Path, nargs=many, help=f"{TABLE}; or several, with --id")
    add = parser.add_argument_group(
        "columns",
        "Write a.b for a nested field, and old.answer for the column 'answer' of the file old.jsonl.",
    ).add_argument
    add("--incumbent", metavar="COL", required=not pilot, help="the answers of the model in use")
    add(
        "--candidate",
        metavar="COL",
        required=not pilot,
        help="the answers of the model that would replace it",
    )
    add("--report", metavar="COL", action="append", default=[], help=report)
    add("--id", metavar="COL", help="the name of each item, by which files and sheets are matched")
    add("--cluster", metavar="COL", help="the patient, document or prompt that several rows share")
    if not pilot:
        add("--by", metavar="COL", help="also give the gain for each value of this column")
        add_allow(parser.add_argument)
    add = parser.add_argument_group("reading the file").add_argument
    add(
        "--empty",
        choices=("error", "drop", "label"),
        default="error",
        help="refuse empty labels (the default), drop their rows, or count them as a label",
    )
    add("--missing", metavar="TEXT", action="append", default=[], help="read TEXT as empty; may be repeated")
    add("--classes", metavar="LABEL", nargs="+", action="extend", help="every label (default: those seen)")
    add("--worksheet", metavar="NAME", help="the worksheet to read, if several have the columns")
    add_encoding(add)


def add_test(parser: Parser, title: str = "the test") -> None:
    add = parser.add_argument_group(title).add_argument
    add("--alpha", type=level, default=0.05, help="level: the chance of a wrong approval (default 0.05)")
    add(
        "--epsilon",
        type=fraction,
        help="how far the judge's errors may depend on the items and answers. Unless it is stated, a judge "
        "alone does not certify",
    )
    add("--method", choices=("betting", "hoeffding"), default="betting", help="default betting")
    add(
        "--witness",
        metavar=("LABEL", "COL"),
        nargs=2,
        action="append",
        default=[],
        help="a true/false column marking rows where LABEL is unlikely, made without the report; "
        "may be repeated",
    )
