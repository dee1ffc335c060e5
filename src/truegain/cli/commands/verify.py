"""`truegain verify`: whether a receipt is what its data give, and would pass today's gate."""

from argparse import Namespace

from truegain.cli.outputs import Outcome
from truegain.workflows.verify import verify


def run(arguments: Namespace) -> Outcome:
    options = {name: getattr(arguments, name) for name in ("sheet", "encoding", "allow")}
    check = verify(arguments.receipt, arguments.files, **options)
    return Outcome(check.gate.status, check.summary(), check.to_dict())
