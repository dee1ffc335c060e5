"""`truegain certify`."""

from argparse import Namespace
from itertools import count
from pathlib import Path

from truegain.cli.outputs import Outcome, check_outputs
from truegain.cli.table_options import columns_from, next_command
from truegain.workflows.certify import certify_files

VERSION = 2
_OPTIONS = ("sheet", "alpha", "epsilon", "method", "encoding", "allow")


def run(arguments: Namespace) -> Outcome:
    inputs = [*arguments.files, *([arguments.sheet] if arguments.sheet else [])]
    check_outputs({"--receipt": arguments.receipt}, inputs)
    options = {name: getattr(arguments, name) for name in _OPTIONS}
    judgement = certify_files(arguments.files, **options, **columns_from(arguments))
    command = [*next_command("sample", arguments), "--n", "100", "--out", _unused_sheet_name()]
    summary = judgement.summary(", ".join(path.name for path in inputs), command, charts=bool(arguments.html))
    files = {}
    if arguments.receipt is not None:
        files[arguments.receipt] = judgement.receipt(sheet=arguments.sheet is not None).to_json()
    counts = {
        name: getattr(judgement.records, name) for name in ("dropped_rows", "empty_labels", "unmatched")
    }
    fields = {**judgement.to_dict(), "version": VERSION, **counts, "notes": list(summary.notes)}
    return Outcome(judgement.gate.status, summary, fields, files)


def _unused_sheet_name() -> str:
    names = ("sheet.csv" if k == 1 else f"sheet-{k}.csv" for k in count(1))
    return next(name for name in names if not Path(name).exists())
