"""`truegain sample`."""

from argparse import Namespace
from dataclasses import replace

from truegain.cli.outputs import Outcome, check_outputs
from truegain.cli.table_options import columns_from, next_command, path_word
from truegain.labelling.gold_sheets import GOLD_COLUMN
from truegain.workflows.sample import sample

VERSION = 1


def run(given: Namespace) -> Outcome:
    check_outputs({"--out": given.out}, given.files)
    options = {name: getattr(given, name) for name in ("n", "seed", "show", "encoding")}
    done = sample(given.files, given.out, **options, **columns_from(given))
    command = [*next_command("certify", given), "--sheet", path_word(given.out), "--gold", GOLD_COLUMN]
    summary = replace(done.summary, next_step=f"{done.summary.next_step} Then run:", command=command)
    return Outcome(0, summary, {"version": VERSION, **done.fields})
