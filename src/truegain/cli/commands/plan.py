"""`truegain plan`: how many labels are needed."""

from argparse import Namespace

from truegain.cli.outputs import Outcome
from truegain.cli.table_options import layout_from, settings_of_test
from truegain.planning.gold_power import gold_labels_needed
from truegain.planning.records import plan, plan_from_pilot
from truegain.reading.records import read_records
from truegain.reporting.table_words import describe_plan

VERSION = 1
_PILOT_OPTIONS = ("incumbent", "candidate", "report", "cluster", "witness", "classes", "id")
_SCENARIO_OPTIONS = ("disagreement", "noise", "n_classes")


def run(arguments: Namespace) -> Outcome:
    _check_options(arguments)
    test, pilot = (
        settings_of_test(arguments) | {"power": arguments.power, "epsilon": arguments.epsilon or 0.0},
        None,
    )
    if arguments.files:
        pilot = read_records(arguments.files, layout_from(arguments))
        result = plan_from_pilot(
            pilot.incumbent,
            pilot.candidate,
            pilot.report,
            witnesses=pilot.witnesses,
            **pilot.arguments(),
            **test,
        )
    else:
        result = plan(
            disagreement=arguments.disagreement,
            noise=arguments.noise,
            win_rate=arguments.win_rate,
            n_classes=arguments.n_classes or 2,
            **test,
        )
    gold = None
    if arguments.cluster is None:
        gold = gold_labels_needed(arguments.win_rate, power=arguments.power, alpha=arguments.alpha)
    summary = describe_plan(result, pilot, gold, arguments.win_rate)
    fields = {**result.to_dict(), "gold_labels": gold, "notes": [*summary.warnings, *summary.notes]}
    return Outcome(1 if result.records is None else 0, summary, {"version": VERSION, **fields})


def _check_options(arguments: Namespace) -> None:
    has_pilot = bool(arguments.files)
    needed, unwanted = (
        (_PILOT_OPTIONS[:3], _SCENARIO_OPTIONS) if has_pilot else (_SCENARIO_OPTIONS[:2], _PILOT_OPTIONS)
    )
    given = {name for name, value in vars(arguments).items() if value not in (None, [])}
    if not given.issuperset(needed):
        raise ValueError(
            "plan needs either a pilot file with --incumbent, --candidate and --report, or "
            "--disagreement and --noise"
        )
    for name in given.intersection(unwanted):
        raise ValueError(
            f"--{name.replace('_', '-')} does not apply {'with' if has_pilot else 'without'} a pilot"
        )
    if len(set(arguments.report)) > 1:
        raise ValueError(
            "--report is given more than once, but a plan is for one judge. Plan for each in turn"
        )
