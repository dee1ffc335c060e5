"""What becomes of the runs that crashed or went ungraded."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.core.settings import setting
from truegain.core.wording import counted, listed
from truegain.reading.grades import read_grades
from truegain.reading.request import Request
from truegain.reading.runs import Remarks, Runs
from truegain.reading.slips import falling_score

_PLAINLY_WIDER_THAN_A_SHARE = 4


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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Graded:
    """Scores shaped (runs, judges), with NaN for a gap that stays, and which runs crashed or lack a grade."""

    scores: NDArray[np.float64]
    crashed: NDArray[np.bool_]
    ungraded: NDArray[np.bool_]


def grade_runs(systems: Sequence[Runs], request: Request, remarks: Remarks) -> list[Graded]:
    """Read the scores, and refuse, keep or fill the gaps as the request says."""
    judges = list(systems[0].scores)
    for runs in systems[1:]:
        if list(runs.scores) != judges:
            raise ValueError(
                f"{systems[0].file} is scored by {judges or 'no judge'} and {runs.file} by "
                f"{list(runs.scores) or 'no judge'}. Both sides need the same judge"
            )
    _refuse_other_measures(systems)
    _warn_of_other_conditions(systems, remarks)
    metrics = [name for kind in ("metric", "scorer") for name in sorted(systems[0].measures.get(kind, ()))]
    for judge in judges:
        if request.kind == "grades" and (falling := next(filter(falling_score, [judge, *metrics]), None)):
            (remarks.notes if request.texts else remarks.warnings).append(
                f"By its name, lower is better for {falling!r}, but here higher scores win. If so, "
                + (
                    "it will steer people's checks badly, and they must still give the better answer the "
                    "higher grade."
                    if request.texts
                    else "the verdict is the wrong way round: subtract each score from the highest possible."
                )
            )
        if len(graders := dict.fromkeys(filter(None, (runs.graders.get(judge) for runs in systems)))) > 1:
            # People's grades decide an audit, so there the judges may differ.
            (remarks.notes if request.texts else remarks.warnings).append(
                f"The scores of {judge!r} come from different graders: {', '.join(graders)}. One may be the "
                "more lenient."
            )
    by_judge = [read_grades(systems, judge, request.range) for judge in judges]
    graded = []
    for position, runs in enumerate(systems):
        scores, crashed = np.empty((len(runs.ids), len(judges))), runs.crashed.copy()
        for j, grades in enumerate(by_judge):
            scores[:, j] = grades[position][0]
            crashed |= grades[position][1] & (True if runs.answered is None else ~runs.answered)
        scores[crashed] = np.nan
        graded.append(Graded(scores, crashed, np.isnan(scores).any(axis=1) & ~crashed))
    _warn_of_mixed_scales(systems, graded, request, remarks)
    _settle_gaps(systems, graded, request, remarks)
    return graded


def _refuse_other_measures(systems: Sequence[Runs]) -> None:
    first, *others = systems
    for runs, kind in product(others, ("task", "filter", "metric")):
        ours, theirs = first.measures.get(kind), runs.measures.get(kind)
        if ours and theirs and ours.isdisjoint(theirs):
            raise ValueError(
                f"{first.system} has the {kind} {listed(sorted(ours))} and {runs.system} has "
                f"{listed(sorted(theirs))}. Both sides need the same {kind}, under the same name"
            )


def _warn_of_other_conditions(systems: Sequence[Runs], remarks: Remarks) -> None:
    first, *others = systems
    for runs, (name, ours) in product(others, first.conditions.items()):
        if (theirs := runs.conditions.get(name, ours)) != ours:
            remarks.warnings.append(
                f"{name!r} was {ours or 'not set'} for {first.system} and {theirs or 'not set'} for "
                f"{runs.system}. Unless that is the change being tested, the comparison is unfair."
            )


def _settle_gaps(
    systems: Sequence[Runs], graded: Sequence[Graded], request: Request, remarks: Remarks
) -> None:
    faults = []
    for runs, part in zip(systems, graded, strict=True):
        who = runs.system if runs.system == runs.file else f"{runs.system} in {runs.file}"
        ungraded, gaps = part.ungraded, part.crashed | part.ungraded
        if request.texts:
            if ungraded.any():
                remarks.notes.append(
                    f"{who} has {counted(int(ungraded.sum()), 'answer')} that a judge did not grade. They "
                    "can still be drawn for people to check."
                )
            ungraded, gaps = np.zeros_like(ungraded), part.crashed
        if gaps.any():
            counts = {"crashed": int(part.crashed.sum()), "got no grade": int(ungraded.sum())}
            fates = " and ".join(f"{count:,} {fate}" for fate, count in counts.items() if count)
            faults.append(f"of {counted(len(gaps), 'run')} of {who}, {fates}, {runs.first(gaps)}")
        if request.empty == "lowest":
            part.scores[gaps[:, None] & np.isnan(part.scores)] = request.range[0]
    if not faults:
        return
    found, lowest = "; ".join(faults), setting("empty", "lowest")
    if request.empty == "error":
        raise ValueError(
            f"{found}. Count them as wrong with {lowest}, or leave them out with {setting('empty', 'drop')}"
        )
    if request.empty == "drop":
        remarks.warnings.append(
            f"Runs were dropped: {found}. That flatters a system which fails on the hard items; {lowest} "
            "counts them as wrong."
        )
        return
    remarks.notes.append(f"Runs were given the lowest score: {found}.")
    if not request.texts and graded[0].ungraded.mean() > min(part.ungraded.mean() for part in graded[1:]):
        remarks.warnings.append(
            f"More of the runs of {systems[0].system} than of a candidate got no grade. If the judge failed "
            "there, and not the system, counting them as wrong favours the candidate."
        )


def _warn_of_mixed_scales(
    systems: Sequence[Runs], graded: Sequence[Graded], request: Request, remarks: Remarks
) -> None:
    tops = [np.nanmax(part.scores, initial=-np.inf) for part in graded]
    if 0 < min(tops) <= 1 and max(tops) >= _PLAINLY_WIDER_THAN_A_SHARE and request.range[0] <= 0:
        remarks.warnings.append(
            f"No score of {systems[tops.index(min(tops))].system} is above 1, while "
            f"{systems[tops.index(max(tops))].system} reaches {max(tops):g}. Check that both are on the same "
            "scale."
        )
