"""`truegain certify`: the verdict on a table."""

import json
from argparse import Namespace
from itertools import count
from pathlib import Path

from truegain.cli.outputs import Outcome, check_outputs
from truegain.cli.table_options import layout_from, next_command, settings_of_test
from truegain.core.wording import named
from truegain.evidence.judgement import judge
from truegain.evidence.table_receipts import table_receipt
from truegain.labelling.gold_sheets import read_with_sheet
from truegain.reporting.table_words import describe_judgement

VERSION = 1


def run(arguments: Namespace) -> Outcome:
    if not (arguments.report or arguments.gold or arguments.sheet):
        raise ValueError("certify needs labels: give --report COL for noisy ones, or --gold COL")
    if not arguments.report and (arguments.witness or arguments.epsilon):
        raise ValueError("--witness and --epsilon are about the noisy labels, so they need --report")
    inputs = [*arguments.files, *([arguments.sheet] if arguments.sheet else [])]
    check_outputs({"--receipt": arguments.receipt}, inputs)
    records = read_with_sheet(
        arguments.files, layout_from(arguments), arguments.sheet, encoding=arguments.encoding
    )
    test = settings_of_test(arguments)
    judgement = judge(records, **test)
    if judgement.gold is not None and judgement.gold.disagreements and not judgement.gold.labelled:
        raise ValueError(
            f"{inputs[-1].name}: column {named(records.layout.gold)} has no label on any row where the "
            "models differ. Fill it in and save the file; `truegain sample` draws such rows"
        )
    command = [*next_command("sample", arguments), "--n", "100", "--out", _unused_sheet_name()]
    summary = describe_judgement(
        judgement, ", ".join(path.name for path in inputs), command, charts=arguments.html is not None
    )
    files = {}
    if arguments.receipt is not None:
        receipt = table_receipt(judgement, test, sheet=arguments.sheet is not None)
        files[arguments.receipt] = json.dumps(receipt.to_dict(), indent=2) + "\n"
    fields = {
        "version": VERSION,
        **judgement.to_dict(),
        "dropped_rows": records.dropped_rows,
        "empty_labels": records.empty_labels,
        "unmatched": records.unmatched,
        "notes": [*summary.warnings, *summary.notes],
    }
    return Outcome(judgement.gate.status, summary, fields, files)


def _unused_sheet_name() -> str:
    names = ("sheet.csv" if k == 1 else f"sheet-{k}.csv" for k in count(1))
    return next(name for name in names if not Path(name).exists())
