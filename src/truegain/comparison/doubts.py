"""The blockers that two systems' scores show by themselves, whether they came from files or from arrays."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from truegain.comparison.gain_bounds import Design, Gains
from truegain.comparison.pairing import Pool, Side, mean_of
from truegain.comparison.result import MatchedComparison, called
from truegain.core.gate import Blocker
from truegain.core.sampling_checks import in_long_streaks, runs_follow_scores
from truegain.core.settings import setting
from truegain.core.slices import slice_blockers
from truegain.core.wording import counted, named

_PLAINLY_A_WIDER_SCALE = 10
_USUAL_TOPS, _PLAINLY_WIDER = {1, 5, 10}, 4


def doubts_about(
    result: MatchedComparison, pool: Pool, sides: tuple[Side, Side], gains: Gains, design: Design
) -> Iterator[Blocker]:
    yield from (_retried(side) for side in sides if runs_follow_scores(side.runs, side.means))
    yield from _different_scales(*sides, design)
    if result.verdict == "better":
        yield from _doubts_about_a_gain(result, pool, gains)
        yield from _doubts_about_the_runs(pool, *sides, design)


def _doubts_about_a_gain(result: MatchedComparison, pool: Pool, gains: Gains) -> Iterator[Blocker]:
    candidate, means = called(result.names[1]), (result.mean_a, result.mean_b)
    for pieces in result.by.values():
        yield from slice_blockers(pieces, candidate=candidate, margin=result.margin)
    if pool.clusters is not None and (per_item := mean_of(gains.least[gains.items])) <= -result.margin:
        yield Blocker(
            "cluster-weights",
            f"Each cluster counts equally here. With each item counting equally, the gain of {candidate} is "
            f"{per_item:+.2g}, as it does worse in the large clusters. Choose the weighting that you mean.",
        )
    seem_shares = 0 <= min(means) <= max(means) <= 1 and result.score_range[1] >= _PLAINLY_A_WIDER_SCALE
    if seem_shares and result.winner != "b":
        yield Blocker(
            "different-scales",
            f"Neither mean score is above 1, though scores may reach {result.score_range[1]:g}. If they run "
            f"from 0 to 1, give the range and {setting('margin')} on that scale.",
        )


def _different_scales(a: Side, b: Side, design: Design) -> Iterator[Blocker]:
    """One system may have been scored out of 1 and the other out of 100."""
    (low, narrow), (high, wide) = sorted(
        ((float(np.nanmax(side.scores)), side) for side in (a, b)), key=lambda pair: pair[0]
    )
    if not 0 < low < high:
        return
    usual = {top for top in _USUAL_TOPS if top > design.score_range[0]}
    # Out of 5 beside out of 10 is told from a true gain by there being none in proportion.
    if any(low <= top <= high / _PLAINLY_WIDER for top in usual) or (
        {low, high} <= usual and np.nanmean(narrow.scores) / low >= 0.9 * np.nanmean(wide.scores) / high
    ):
        yield Blocker(
            "different-scales",
            f"No score of {named(narrow.name)} is above {low:g}, while {named(wide.name)} reaches {high:g}. "
            "Put both on the same scale.",
        )


def _doubts_about_the_runs(pool: Pool, a: Side, b: Side, design: Design) -> Iterator[Blocker]:
    if _needs_its_retries(pool, a, b, design):
        yield _retried(b)
    if np.array_equal(a.means, b.means, equal_nan=True):
        yield Blocker(
            "same-run",
            f"{named(b.name)} has the incumbent's score on every item. Check that it is not the same run.",
        )
    if a.ungraded.mean() > b.ungraded.mean() and _needs_to_be_wrong(a.ungraded, pool, a, b, design):
        yield Blocker(
            "ungraded-runs",
            f"More runs of {called(a.name)} than of {called(b.name)} have no score, and the verdict needs "
            f"them to count as wrong. Grade them again, or use {setting('empty', 'drop')}.",
        )
    else:
        yield from _outage(pool, a, b, design)


def _outage(pool: Pool, a: Side, b: Side, design: Design) -> Iterator[Blocker]:
    """An outage that was logged as wrong answers leaves no mark but its place in the order of the runs."""
    scores, worst = design.sign * a.scores, design.score_range[:: design.sign][0]
    failed = in_long_streaks(scores < np.nanmean(scores)) & (a.scores == worst)
    if not failed.any():
        return
    failed &= b.means[a.items] != worst  # What both fail may just be hard, and adds nothing to the gain.
    if _needs_to_be_wrong(failed, pool, a, b, design):
        yield Blocker(
            "ungraded-runs",
            f"From id {named(pool.ids[a.items[failed.argmax()]])} on, {called(a.name)} has the worst score "
            f"on far more runs in a row than chance explains, and the verdict needs "
            f"{counted(int(failed.sum()), 'run')} of them. If the system or the grader was down, run them "
            "again. If the rows were sorted, or it really fails there, say so with "
            f"{setting('allow', 'ungraded-runs')}.",
        )


def _needs_to_be_wrong(runs: NDArray[np.bool_], pool: Pool, a: Side, b: Side, design: Design) -> bool:
    """Whether the verdict falls if these runs of the incumbent have no score."""
    return not _is_shown(pool, replace(a, scores=np.where(runs, np.nan, a.scores)), b, design)


def _is_shown(pool: Pool, a: Side, b: Side, design: Design) -> bool:
    gains = design.gains(a, b)
    return design.least(pool.units(gains.least, gains.items)) > -design.margin


def _needs_its_retries(pool: Pool, a: Side, b: Side, design: Design) -> bool:
    """Whether only failed items were run again, and the verdict falls with their later runs.

    A few such items are enough to tip a verdict, and too few for `runs_follow_scores` to see.
    """
    again = b.scored & (b.runs > b.runs[b.scored].min())
    if not again.any():
        return False
    worst = np.full(b.size, np.inf)
    np.fmin.at(worst, b.items, design.sign * b.scores)
    if (worst[again] >= np.nanmean(design.sign * b.means)).any():
        return False
    scores = np.where(again[b.items] & ~np.isnan(b.scores), design.sign * worst[b.items], b.scores)
    return not _is_shown(pool, a, replace(b, scores=scores), design)


def _retried(side: Side) -> Blocker:
    return Blocker(
        "retried",
        f"The number of runs of {called(side.name)} on an item goes with its score there, as when failed "
        "runs are retried or left out. Give every run, with the same number for each item.",
    )
