"""The options of `truegain audit sheet`, `load` and `export`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from truegain.cli.arguments import Commands, add_command, add_encoding, count


def add_sheet_commands(steps: Commands) -> None:
    add = _step(steps, "sheet", "write the next items to a spreadsheet", "0 written, 1 none are wanted")
    add("--out", metavar="SHEET", type=Path, required=True, help="a new .xlsx, .csv or .tsv file")
    add("--n", type=count, default=50, help="the most rows to write (default 50)")
    add("--second", action="store_true", help="the items that --overlap wants a second person to grade")
    add("--reclaim", action="store_true", help="first take back the items that are out on other sheets")

    add = _step(steps, "load", "take the answers from a filled-in spreadsheet", "0 loaded")
    add("sheet", metavar="SHEET", type=Path, help="the sheet, in any order and any format")
    add("--who", metavar="NAME", help="who filled it in (default: the sheet's file name)")
    add("--worksheet", metavar="NAME", help="the worksheet to read, if several have the columns")
    add_encoding(add)

    add = _step(steps, "export", "write every grade to a table, which --human reads back", "0 written")
    add("--out", metavar="TABLE", type=Path, required=True, help="a new .csv, .jsonl or .parquet file")
    add("--disagreements", action="store_true", help="only the grades on which a judge disagrees with people")


def _step(steps: Commands, name: str, purpose: str, statuses: str) -> Callable[..., Any]:
    add = add_command(steps, name, purpose, statuses, run=f"audit_sheets:{name}", page=False).add_argument
    add("file", metavar="FILE", type=Path, help="the audit file, from `truegain audit start`")
    return add
