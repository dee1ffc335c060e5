"""The words for what is done with a table: its verdict, its sheet, and the check of its receipt."""

from collections.abc import Sequence
from dataclasses import replace

from truegain.core.settings import setting
from truegain.core.summary import Names, Summary
from truegain.core.wording import counted, listed, named, percent
from truegain.evidence.judgement import Judgement
from truegain.evidence.table_receipts import Check
from truegain.planning.records import Plan
from truegain.reading.drawing import Draw
from truegain.reading.records import Records
from truegain.reading.sheet import GOLD_COLUMN
from truegain.reporting.verdict_words import describe_verdict

_MOST_LISTED = 12


def describe_judgement(
    judgement: Judgement, source: str = "", command: Sequence[str] = (), *, charts: bool = False
) -> Summary:
    """`command` draws a sheet, if that is the next step. `charts` are slow, and only for a page."""
    records, layout, skipped = judgement.records, judgement.records.layout, judgement.skipped
    notes = list(records.notes)
    if skipped:
        notes.append(
            f"{counted(skipped, 'row')} before the sheet's last label had none. As they may be the hard "
            "ones, they count as wins for the incumbent; only the interval's upper end gives them to the "
            "candidate."
        )
    summary = describe_verdict(
        judgement.deciding,
        Names(layout.incumbent, layout.candidate, layout.report, layout.gold),
        judges=judgement.judges if judgement.gold is not None else {},
        table=judgement.table,
        tables=judgement.tables,
        channels=judgement.channels,
        labels=[records.spelled[label] for label in records.classes],
        notes=notes,
        warnings=records.warnings,
        command=command,
        source=source,
        sensitivity=charts,
    )
    if skipped and judgement.deciding.verdict == "undecided":
        step = f"Label the {counted(skipped, 'row')} skipped on the sheet, and run this command again."
        summary = replace(summary, next_step=step, command=())
    return summary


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


def describe_check(check: Check, *, accepted: bool) -> Summary:
    """`accepted` is the verdict on the receipt."""
    words = {True: "certified", False: "not certified"}
    if check.mismatch is not None:
        facts = [("Receipt", words[accepted])]
        if check.judgement is not None:
            facts.append(("These data", words[check.judgement.deciding.accepted]))
        step = "Do not rely on the receipt. Certify again." if check.mismatch == "corrected" else ""
        return describe_mismatch(check.reason, facts, step)
    assert check.judgement is not None
    layout, verdict = check.judgement.records.layout, describe_judgement(check.judgement)
    return Summary(
        headline="The receipt matches",
        statement=f"These records give its verdict again: {named(layout.candidate)} is {words[accepted]} "
        f"against {named(layout.incumbent)}, under the assumptions below. Matching does not check them.",
        warnings=verdict.warnings,
        notes=verdict.notes,
        assumptions=verdict.assumptions,
    )


def describe_mismatch(reason: str, facts: Sequence[tuple[str, str]] = (), next_step: str = "") -> Summary:
    return Summary("The receipt does not match", reason, facts, next_step=next_step, tone="bad")
