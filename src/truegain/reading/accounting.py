"""What becomes of the runs that crashed or went ungraded."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from truegain.core.settings import setting
from truegain.core.wording import counted
from truegain.reading.alignment import Joined
from truegain.reading.grades import read_grades
from truegain.reading.request import Request
from truegain.reading.runs import Doubt, Mask, Remarks, Runs

_ENOUGH_ROWS = 5
# So few count against the verdict unasked. More suggest a fault that is worth mending.
_FEW_GAPS = 0.01


@dataclass(frozen=True)
class Account:
    """The fate of one system's runs.

    Attributes:
        runs: All of them; an item has one for each epoch.
        crashed: Those in which the system gave no answer.
        ungraded: The others that lack a judge's score. A table that has no column of answers or errors
            cannot show a crash, so its empty scores all count here.
        unmatched: The system's items that some other system has no run of.
    """

    system: str
    file: str
    runs: int
    crashed: int
    ungraded: int
    unmatched: int


@dataclass(frozen=True)
class Graded:
    """Scores shaped (runs, judges), with NaN for a gap that stays, and which runs crashed or lack a grade.

    The user `declared` some cells to be failed gradings, so those need no further choice.
    """

    scores: NDArray[np.float64]
    crashed: Mask
    ungraded: Mask
    declared: Mask


def grade_runs(joined: Joined, request: Request) -> list[Graded]:
    by_judge = [read_grades(joined.systems, judge, request) for judge in joined.systems[0].scores]
    graded = []
    for s, runs in enumerate(joined.systems):
        scores = np.empty((len(runs.ids), len(by_judge)))
        crashed, declared = runs.crashed.copy(), np.zeros(len(runs.ids), bool)
        for j, grades in enumerate(by_judge):
            scores[:, j] = grades[s].scores
            crashed |= grades[s].crashed & (True if runs.answered is None else ~runs.answered)
            declared |= grades[s].declared
        scores[crashed] = np.nan
        for column in scores.T:
            _refuse_summary_row(runs, column)
        graded.append(Graded(scores, crashed, np.isnan(scores).any(axis=1) & ~crashed, declared))
    return graded


def _refuse_summary_row(runs: Runs, scores: NDArray[np.float64]) -> None:
    """A row at a table's end with a word for its id, and the mean of the others for a score that none has."""
    known = scores[~np.isnan(scores)]
    if len(known) < _ENOUGH_ROWS or runs.place is None:
        return
    for row in (0, len(scores) - 2, len(scores) - 1):
        is_mean = abs(scores[row] - known.mean()) <= np.ptp(known) / 100 and (known == scores[row]).sum() == 1
        if is_mean and _is_words(runs.ids[row]):
            # Where all ids are words and the scores are many, an item may be average by chance.
            words = np.mean([_is_words(name) for name in runs.ids[:100]])
            if words < 1 / 2 or len(np.unique(known)) <= len(known) / _ENOUGH_ROWS + 1:
                raise ValueError(
                    f"{runs.file}: {runs.place(row)} holds the mean of the other rows. If it gives totals, "
                    "delete it. If it is an item, move it from the end of the table"
                )


def _is_words(name: str) -> bool:
    return name.replace(" ", "").rstrip(":").isalpha()


def settle_gaps(
    joined: Joined, graded: list[Graded], request: Request, remarks: Remarks, rises: bool
) -> None:
    """Refuse the gaps, keep them, or give them the worst score, as the request says."""
    faults, undeclared = [], False
    for runs, part in zip(joined.systems, graded, strict=True):
        who = runs.system if runs.system == runs.file else f"{runs.system} in {runs.file}"
        ungraded = part.ungraded & (not request.texts)
        if request.texts and part.ungraded.any():
            remarks.notes.append(
                f"{who} has {counted(int(part.ungraded.sum()), 'answer')} that a judge did not grade. They "
                "can still be drawn for people to check."
            )
        if (gaps := part.crashed | ungraded).any():
            counts = {"crashed": int(part.crashed.sum()), "got no grade": int(ungraded.sum())}
            fates = " and ".join(f"{count:,} {fate}" for fate, count in counts.items() if count)
            faults.append(f"of {counted(len(gaps), 'run')} of {who}, {fates}, {runs.first(gaps)}")
            undeclared |= bool((gaps & ~part.declared).mean() > _FEW_GAPS)
        if request.empty == "lowest":
            part.scores[gaps[:, None] & np.isnan(part.scores)] = request.range[0 if rises else 1]
    if not faults:
        return
    found, lowest, drop = "; ".join(faults), setting("empty", "lowest"), setting("empty", "drop")
    if request.empty == "error" and undeclared:
        raise ValueError(f"{found}. Count them as wrong with {lowest}, or as unknown with {drop}")
    fate = "given the worst score" if request.empty == "lowest" else "left unknown"
    remarks.notes.append(f"Runs were {fate}: {found}.")
    shares = [part.ungraded.mean() for part in graded]
    if request.empty == "lowest" and not request.texts and shares[0] > min(shares):
        remarks.block(
            "ungraded-runs",
            f"More runs of {joined.systems[0].system} than of a candidate got no grade. If the judge failed "
            f"there, and not the system, counting them as wrong favours the candidate. Grade them again, or "
            f"use {drop}.",
            Doubt(joined.items_of(0, graded[0].ungraded)),
        )
