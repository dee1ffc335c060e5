"""`sample`: a sheet of random disagreements, to be given gold labels."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from truegain.core.gate import checked_codes
from truegain.core.results import json_value
from truegain.core.settings import setting
from truegain.core.summary import Summary
from truegain.core.wording import counted, listed
from truegain.labelling.gold_draw import GUIDANCE, draw_sheet
from truegain.labelling.gold_sheets import GOLD_COLUMN
from truegain.labelling.sheets import check_request, save_sheet
from truegain.reading.files import File
from truegain.reading.layout import Layout
from truegain.reporting.commands import table_command
from truegain.workflows import FilePath
from truegain.workflows.done import Done, allowed_or_refused

_MOST_LISTED = 12


def sample(
    files: File | Sequence[File],
    out: FilePath,
    *,
    n: int = 100,
    seed: int = 0,
    show: Sequence[str] | None = None,
    encoding: str | None = None,
    allow: str | Iterable[str] = (),
    **columns: Any,
) -> Done:
    """Write a sheet of rows on which two models differ, without saying which model gave which answer.

    Args:
        files: A table or data frame, or several that are joined by id.
        out: A new .csv, .tsv or .xlsx file.
        n: The rows to draw.
        seed: The same seed draws the same rows.
        show: The columns to copy. By default, those that give away no label.
        encoding: The encoding of a text file that is not UTF-8.
        allow: The codes of blockers to go ahead with. Any other that the table shows leaves no sheet.
        **columns: The attributes of `truegain.reading.Layout`, such as `incumbent` and `candidate`. The
            `alpha`, `epsilon` and `method` of `certify` are only passed on to the command that is printed.
    """
    check_request(out := Path(out), n)
    show, allow = [show] if isinstance(show, str) else show, checked_codes(allow)
    passed_on = columns | {"encoding": encoding, "allow": allow, "sheet": out, "gold": GOLD_COLUMN}
    layout = Layout(**{name: columns[name] for name in columns.keys() - {"alpha", "epsilon", "method"}})
    draw = draw_sheet(files, layout, n=n, seed=seed, show=show, encoding=encoding)
    blockers = allowed_or_refused(draw.records.blockers, allow, "no sheet was written")
    save_sheet(out, draw.form)
    notes = [f"Allowed, {each.code}: {each.message}" for each in blockers]
    notes += draw.records.notes
    for doubt in (*draw.records.doubts, *draw.records.at_stake):
        notes.append(f"If the verdict rests on it, `certify` will stop at {doubt.code}: {doubt.message}")
    if len(draw.rows) < min(n, draw.disagreements):
        notes.append(f"Every cluster gets the same quota, so there are fewer than {n:,} rows.")
    if draw.withheld:
        notes.append(
            "Left off the sheet, as they seem to hold labels or a model's output: "
            f"{listed(draw.withheld, _MOST_LISTED)}. Choose the columns yourself with {setting('show')}."
        )
    if not draw.shown:
        notes.append("The sheet shows no other column: find each item in the table by its row.")
    command = table_command("certify", files, passed_on)
    summary = Summary(
        "Sheet written",
        f"{out} holds {len(draw.rows):,} of the {counted(draw.disagreements, 'row')} on which the models "
        f"differ, drawn at random with seed {seed}.",
        facts=[
            ("Shown", f"{listed(draw.shown, _MOST_LISTED)}; the two answers in alphabetical order"),
            ("Labels", listed(draw.form.choices, _MOST_LISTED)),
        ],
        notes=notes,
        next_step=f"{GUIDANCE} Then run:" if command else GUIDANCE,
        command=command,
    )
    fields = {"sheet": str(out), "rows": draw.rows, "disagreements": draw.disagreements, "seed": seed}
    return Done(summary, fields | {"unmatched": draw.records.unmatched, "blockers": json_value(blockers)})
