"""`sample`: a sheet of random disagreements, to be given gold labels."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from truegain.core.settings import setting
from truegain.core.summary import Summary
from truegain.core.wording import counted, listed
from truegain.labelling.gold_draw import GUIDANCE, draw_sheet
from truegain.labelling.sheets import check_request, save_sheet
from truegain.reading.files import File
from truegain.reading.layout import Layout
from truegain.workflows.done import Done

_MOST_LISTED = 12


def sample(
    tables: File | Sequence[File],
    out: str | os.PathLike[str],
    *,
    n: int = 100,
    seed: int = 0,
    show: Sequence[str] | None = None,
    encoding: str | None = None,
    **columns: Any,
) -> Done:
    """Write a sheet of rows on which two models differ, without saying which model gave which answer.

    Args:
        tables: A table or data frame, or several that are joined by id.
        out: A new .csv, .tsv or .xlsx file.
        n: The rows to draw.
        seed: The same seed draws the same rows.
        show: The columns to copy. By default, those that give away no label.
        encoding: The encoding of a text file that is not UTF-8.
        **columns: The attributes of `truegain.reading.Layout`, such as `incumbent` and `candidate`.
    """
    check_request(out := Path(out), n)
    show = [show] if isinstance(show, str) else show
    draw = draw_sheet(tables, Layout(**columns), n=n, seed=seed, show=show, encoding=encoding)
    save_sheet(out, draw.form)
    notes = [*draw.records.notes, *(doubt.message for doubt in draw.records.doubts)]
    if len(draw.rows) < min(n, draw.disagreements):
        notes.append(f"Every cluster gets the same quota, so there are fewer than {n:,} rows.")
    if draw.withheld:
        notes.append(
            "Left off the sheet, as they seem to hold labels or a model's output: "
            f"{listed(draw.withheld, _MOST_LISTED)}. Choose the columns yourself with {setting('show')}."
        )
    if not draw.shown:
        notes.append("The sheet shows no other column: find each item in the table by its row.")
    summary = Summary(
        "Sheet written",
        f"{out} holds {len(draw.rows):,} of the {counted(draw.disagreements, 'row')} on which the models "
        f"differ, drawn at random with seed {seed}.",
        facts=[
            ("Shown", f"{listed(draw.shown, _MOST_LISTED)}; the two answers in alphabetical order"),
            ("Labels", listed(draw.form.choices, _MOST_LISTED)),
        ],
        notes=notes,
        next_step=GUIDANCE,
    )
    fields = {"sheet": str(out), "rows": draw.rows, "disagreements": draw.disagreements, "seed": seed}
    return Done(summary, fields | {"unmatched": draw.records.unmatched, "notes": notes})
