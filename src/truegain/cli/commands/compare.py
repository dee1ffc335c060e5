"""`truegain compare`."""

from argparse import Namespace

from truegain.cli.item_options import item_settings
from truegain.cli.outputs import Outcome
from truegain.workflows.compare import compare_files


def run(arguments: Namespace) -> Outcome:
    test = {name: getattr(arguments, name) for name in ("alpha", "margin", "method", "require", "allow")}
    result = compare_files(arguments.files, **test, **item_settings(arguments))
    return Outcome(result.gate.status, result.summary(), result.to_dict())
