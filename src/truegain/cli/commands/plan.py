"""`truegain plan`."""

from argparse import Namespace

from truegain.cli.outputs import Outcome
from truegain.cli.table_options import columns_from
from truegain.workflows.plan import plan_labels

VERSION = 1
_OPTIONS = (
    "disagreement",
    "noise",
    "n_classes",
    "win_rate",
    "power",
    "alpha",
    "epsilon",
    "method",
    "encoding",
)


def run(arguments: Namespace) -> Outcome:
    options = {name: getattr(arguments, name) for name in _OPTIONS}
    done = plan_labels(arguments.files, **options, **columns_from(arguments))
    return Outcome(1 if done["records"] is None else 0, done.summary, {"version": VERSION, **done.fields})
