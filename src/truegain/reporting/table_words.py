"""The words for what is done with a table: its verdict, its sheet, and the check of its receipt."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from truegain.core.settings import setting
from truegain.core.summary import Summary
from truegain.core.wording import counted, listed, percent
from truegain.planning.records import Plan
from truegain.reading.drawing import Draw
from truegain.reading.records import Records
from truegain.reading.sheet import GOLD_COLUMN

_MOST_LISTED = 12


def describe_judgement(judgement: Any, source: str, command: Sequence[str], *, charts: bool) -> Any:
    return judgement.summary(source, command, charts=charts)


def describe_draw(draw: Draw, out: str, *, n: int, seed: int, command: Sequence[str]) -> Summary:
    records, notes = draw.records, list(draw.records.notes)
    if len(draw.rows) < min(n, draw.disagreements):
        notes.append(f"Every cluster gets the same quota, so there are fewer than {n:,} rows.")
    if draw.withheld:
        notes.append(
            f"Left off the sheet, as they seem to hold labels or a model's output: "
            f"{listed(draw.withheld, _MOST_LISTED)}. Choose the columns yourself with {setting('show')}."
        )
    if not draw.shown:
        notes.append("The sheet shows no other column: find each item in the table by its row.")
    return Summary(
        headline="Sheet written",
        statement=f"{out} holds {len(draw.rows):,} of the {counted(draw.disagreements, 'row')} on which the "
        f"models differ, drawn at random with seed {seed}.",
        facts=[
            ("Shown", f"{listed(draw.shown, _MOST_LISTED)}; the two answers in alphabetical order"),
            ("Labels", listed((records.spelled[label] for label in records.classes), _MOST_LISTED)),
        ],
        warnings=records.warnings,
        notes=notes,
        next_step=f"Write every row's true label in the column '{GOLD_COLUMN}'; it may be neither answer. "
        "Work from the top: a row that is skipped counts against the candidate. Then run:",
        command=command,
    )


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
