"""Matching files of class labels by id, with the checks of a comparison, before their labels are counted."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from truegain.core.gate import Blocker
from truegain.core.wording import counted, named, quoted
from truegain.reading.alignment import Joined, join
from truegain.reading.fairness import check_measured_alike, check_questions
from truegain.reading.gaps import check_hidden_crashes
from truegain.reading.layout import Layout
from truegain.reading.request import Request
from truegain.reading.runs import Doubt, Remarks
from truegain.reading.source import Source
from truegain.reading.table import Table
from truegain.reading.table_plans import plan_counted
from truegain.reading.table_runs import fetch_runs
from truegain.reading.table_systems import described


def match_rows(
    parts: Mapping[str, Source],
    models: Sequence[str],
    labels: Sequence[tuple[str, int]],
    layout: Layout,
    remarks: Remarks,
) -> tuple[Joined, dict[Blocker, int]]:
    """Every part's rows, the models' first, and for each doubt the most rows that it could cost."""
    request, files = Request(id=layout.id, empty="drop" if layout.empty == "drop" else "error"), []
    for alias in dict.fromkeys([*models, *parts]):
        table = Table(parts[alias], request, parts[alias].name, is_counted=True)
        for position in (j for home, j in labels if home == alias):
            table.take(position)
        (runs,) = fetch_runs(table, {None: plan_counted(table)})
        is_asked = alias in models or runs.fingerprinted == "question"  # A judge's prompt is its own.
        files.append(replace(runs, system=alias, fingerprints=runs.fingerprints if is_asked else None))
        remarks.notes += [f"{table.file}: {note}" for note in table.source.notes]
    joined = join(files, request, remarks)
    check_questions(joined, remarks, refuse=False)
    both = replace(joined, systems=joined.systems[: len(models)], codes=joined.codes[: len(models)])
    rows = np.array([np.bincount(items, minlength=len(joined.ids)) for items in both.codes])
    _check_models(both, rows, request, remarks)
    # Such a row may have been counted as a win and be a loss.
    doubted = {each: doubt.items for each, doubt in remarks.doubts.items() if doubt.items is not None}
    return joined, {each: 2 * int(rows.max(axis=0)[items].sum()) for each, items in doubted.items()}


def _check_models(both: Joined, rows: np.ndarray, request: Request, remarks: Remarks) -> None:
    try:
        check_measured_alike(replace(both, systems=list(map(described, both.systems))), request, remarks)
    except ValueError as fault:  # A receipt on such files must still be checked, so this only blocks.
        remarks.block("different-conditions", f"{fault}.")
        check_measured_alike(both, request, remarks)
    unscored = [np.ones(len(runs.ids), bool) for runs in both.systems]
    check_hidden_crashes(both, unscored, unscored, remarks)
    for runs, counts in zip(both.systems, rows, strict=True):
        if len(rows) > 1 and (extra := counts > counts[counts > 0].min()).any():
            remarks.block(
                "retried",
                f"{named(runs.system)} has more rows for {counted(int(extra.sum()), 'item')} than for the "
                "rest, as when failures are run again. Keep the first run of each item.",
                Doubt(extra),
            )


def repeating_file(joined: Joined, needed: Collection[str]) -> list[str]:
    """The one file that repeats ids, if any."""
    repeating: list[str] = []
    for runs, items in zip(joined.systems, joined.codes, strict=True):
        if (again := np.bincount(items)[items] > 1).any():
            if (repeating or runs.system not in needed) and runs.place:
                rows = np.flatnonzero(items == items[again.argmax()])[:2].tolist()
                raise ValueError(
                    f"{runs.file} has the id {quoted(runs.ids[rows[0]])} at "
                    f"{' and again at '.join(map(runs.place, rows))}, so its rows cannot be matched. Only "
                    "one file, a model's or a judge's, may repeat an id. `truegain compare` averages reruns"
                )
            repeating.append(runs.system)
    return repeating
