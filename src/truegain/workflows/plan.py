"""`truegain plan`: how many labels are needed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from truegain.core.settings import setting
from truegain.core.wording import percent
from truegain.planning.gold_power import gold_labels_needed
from truegain.planning.records import plan, plan_from_pilot
from truegain.reading.files import File, several
from truegain.reading.layout import Layout
from truegain.reading.records import read_records
from truegain.workflows.done import Done

_PILOT_OPTIONS = ("incumbent", "candidate", "report", "cluster", "witnesses", "classes", "id")
_SCENARIO_OPTIONS = ("disagreement", "noise", "n_classes")


def plan_labels(
    files: File | Sequence[File] = (),
    *,
    win_rate: float = 0.7,
    power: float = 0.8,
    alpha: float = 0.05,
    epsilon: float | None = None,
    method: str = "betting",
    encoding: str | None = None,
    **options: Any,
) -> Done:
    """Estimate the noisy labels, and the gold labels, that a verdict needs. This is ``truegain plan``.

    Args:
        files: A pilot: a table or data frame, or several that are joined by id.
        win_rate: The share of the disagreements on which the candidate is right.
        power: The wanted chance of certifying.
        alpha: The level planned for. So too `epsilon` and `method`.
        encoding: That of any text file which is not UTF-8.
        **options: With a pilot, the attributes of `truegain.reading.Layout`. Without one, the `disagreement`,
            `noise` and `n_classes` of `truegain.plan`.
    """
    given = {name: value for name, value in options.items() if value not in (None, [], ())}
    _check_options(given, has_pilot := bool(several(files)))
    test: dict[str, Any] = {"power": power, "alpha": alpha, "epsilon": epsilon or 0.0, "method": method}
    if has_pilot:
        pilot = read_records(files, Layout(**given), encoding=encoding)
        test |= {"witnesses": pilot.witnesses, **pilot.arguments()}
        result = plan_from_pilot(pilot.incumbent, pilot.candidate, pilot.report, **test)
        notes = (*pilot.notes, *(doubt.message for doubt in pilot.at_stake), *result.notes)
        result = replace(result, notes=notes).with_blockers([*pilot.blockers, *pilot.doubts])
    else:
        result = plan(
            **{name: given[name] for name in _SCENARIO_OPTIONS if name in given}, win_rate=win_rate, **test
        )
    summary = result.summary()
    gold = None if "cluster" in given else gold_labels_needed(win_rate, power=power, alpha=alpha)
    if gold is not None:
        with_gold = (
            f"{gold:,} gold labels on disagreements give a chance of {percent(power)} with no assumption on "
            f"the noise, if the candidate is right on {percent(win_rate)} of them and the incumbent on the "
            "rest."
        )
        summary = replace(summary, facts=[*summary.facts, ("With gold", with_gold)])
    return Done(summary, {**result.to_dict(), "gold_labels": gold}, status=int(result.records is None))


def _check_options(given: dict[str, Any], has_pilot: bool) -> None:
    needed, unwanted = (
        (_PILOT_OPTIONS[:3], _SCENARIO_OPTIONS) if has_pilot else (_SCENARIO_OPTIONS[:2], _PILOT_OPTIONS)
    )
    if not given.keys() >= set(needed):
        raise ValueError(
            f"plan needs either a pilot file with {', '.join(map(setting, _PILOT_OPTIONS[:3]))}, or "
            f"{setting('disagreement')} and {setting('noise')}"
        )
    for name in given.keys() & set(unwanted):
        option = setting("witness" if name == "witnesses" else name)
        raise ValueError(f"{option} does not apply {'with' if has_pilot else 'without'} a pilot")
    if has_pilot and Layout(**given).more_reports:
        raise ValueError(
            f"{setting('report')} is given more than once, but a plan is for one judge. Plan for each in turn"
        )
