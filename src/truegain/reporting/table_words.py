"""The words for what is done with a table: its verdict, its sheet, and the check of its receipt."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from truegain.core.summary import Summary
from truegain.core.wording import percent
from truegain.planning.records import Plan
from truegain.reading.records import Records


def describe_judgement(judgement: Any, source: str, command: Sequence[str], *, charts: bool) -> Any:
    return judgement.summary(source, command, charts=charts)


def describe_plan(plan: Plan, pilot: Records | None, gold_labels: int | None, win_rate: float) -> Summary:
    summary = plan.summary()
    if gold_labels is not None:
        with_gold = (
            f"{gold_labels:,} gold labels on disagreements give a chance of {percent(plan.power)} with no "
            f"assumption on the noise, if the candidate is right on {percent(win_rate)} of them and the "
            "incumbent on the rest."
        )
        summary = replace(summary, facts=[*summary.facts, ("With gold", with_gold)])
    if pilot is None:
        return summary
    return replace(summary, notes=[*pilot.notes, *summary.notes]).warned(*pilot.warnings)
