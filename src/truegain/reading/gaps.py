"""What becomes of the runs that crashed or went ungraded."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from truegain.core.codes import number_keys
from truegain.core.label_faults import DECISIVE_ROWS
from truegain.core.settings import setting
from truegain.core.wording import counted
from truegain.reading.alignment import Joined
from truegain.reading.grades import read_grades
from truegain.reading.lookalikes import refuse_summary_row
from truegain.reading.request import Request
from truegain.reading.runs import Doubt, Mask, Remarks, Runs

_FEW_GAPS = 0.01
_STOCK_SHARE = 0.05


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
            refuse_summary_row(runs, column)
        graded.append(Graded(scores, crashed, np.isnan(scores).any(axis=1) & ~crashed, declared))
    return graded


def are_few(gaps: int, rows: int) -> bool:
    """So few count against the verdict unasked. More suggest a fault that is worth mending."""
    return gaps <= _FEW_GAPS * rows


def settle_gaps(
    joined: Joined, graded: list[Graded], request: Request, remarks: Remarks, rises: bool
) -> None:
    """Refuse the gaps, keep them, or give them the worst score, as the request says."""
    faults, undeclared, worst = [], False, request.range[0 if rises else 1]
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
            undeclared |= not are_few(int((gaps & ~part.declared).sum()), len(gaps))
        if request.empty == "lowest":
            part.scores[gaps[:, None] & np.isnan(part.scores)] = worst
    if request.empty != "lowest":
        _check_scored_outages(joined, graded, request, worst, remarks)
    if not faults:
        return
    found, lowest, drop = "; ".join(faults), setting("empty", "lowest"), setting("empty", "drop")
    if request.empty == "error" and undeclared:
        raise ValueError(
            f"{found}. Run them again, or count them against the verdict with {drop}. If the system itself "
            f"is to blame, and not an outage, {lowest} counts them as wrong"
        )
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


def _check_scored_outages(
    joined: Joined, graded: list[Graded], request: Request, worst: float, remarks: Remarks
) -> None:
    """A run is poor if no judge scored it well. An ungraded one counts only if people will grade it."""
    if joined.systems[0].failed is None:  # With no answer and no status, nothing could show an outage.
        return
    half, wrong, poor = (request.range[1] - request.range[0]) / 2, [], []
    for part in graded:
        wrong.append((part.scores == worst).any(axis=1))
        is_good = (np.abs(part.scores - worst) >= half).any(axis=1)
        poor.append((wrong[-1] | ~is_good) & ~part.crashed & (request.texts | ~part.ungraded))
    check_hidden_crashes(joined, wrong, poor, remarks)


def check_hidden_crashes(joined: Joined, wrong: list[Mask], poor: list[Mask], remarks: Remarks) -> None:
    """A harness may log an outage as an answer, which is then marked `wrong`, or at least is `poor`."""
    failed = [_seem_failed(*each) for each in zip(joined.systems, wrong, poor, strict=True)]
    # A sign that goes with every system's wrong answers, as a failed assertion does, only says "wrong".
    ours, *theirs = (marked.sum() / max(rows.sum(), 1) for marked, rows in zip(failed, poor, strict=True))
    incumbent, items = joined.systems[0], joined.items_of(0, failed[0])
    count = int(items.sum())
    if ours > 2 * min(theirs, default=1) and count >= DECISIVE_ROWS and not are_few(count, len(items)):
        remarks.block(
            "ungraded-runs",
            f"{counted(count, 'answer')} of {incumbent.system} are blank, an error or one stock text, or "
            f"have a column such as 'error', 'status' or 'finish_reason' that shows a fault, "
            f"{incumbent.first(failed[0])}. If that was an outage, marking "
            "them wrong favours the candidate, so run them again. If the system is to blame, say so with "
            f"{setting('allow', 'ungraded-runs')}.",
            Doubt(items),
        )


def _seem_failed(runs: Runs, wrong: Mask, poor: Mask) -> Mask:
    """The poor runs that show a fault, and those that open with words that recur and are always wrong."""
    failed = poor & (False if runs.failed is None else runs.failed)
    if runs.openings is not None:
        openings = number_keys(runs.openings)[0]
        uses = np.bincount(openings)
        is_stock = (uses >= max(DECISIVE_ROWS, _STOCK_SHARE * len(wrong))) & (
            np.bincount(openings, wrong) == uses
        )
        # If it is all that the system says when wrong, it is the system's own word for that.
        if (stock := is_stock[openings] & (runs.openings != 0)).sum() < (1 - _STOCK_SHARE) * wrong.sum():
            failed |= stock
    return failed
