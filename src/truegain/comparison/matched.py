"""The matched comparison of two systems, from their scores on the same items."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from truegain.comparison import exact
from truegain.comparison.columns import Empty, Ids, line_up
from truegain.comparison.gain_bounds import Design, Gains, Method, slice_intervals
from truegain.comparison.pairing import Floats, Pool, Side
from truegain.comparison.result import MatchedComparison, called
from truegain.core.gate import Blocker
from truegain.core.sampling_checks import runs_follow_scores
from truegain.core.settings import setting
from truegain.core.slices import slice_blockers
from truegain.core.wording import listed, named

_PLAINLY_A_WIDER_SCALE = 10
_USUAL_TOPS, _PLAINLY_WIDER = {1, 5, 10}, 4


def compare(
    ids_a: Ids,
    scores_a: ArrayLike,
    ids_b: Ids,
    scores_b: ArrayLike,
    *,
    alpha: float = 0.05,
    score_range: tuple[float, float] = (0.0, 1.0),
    margin: float = 0.0,
    method: Method = "betting",
    higher_is_better: bool = True,
    clusters: Any = None,
    by: Any = None,
    empty: Empty = "error",
    names: tuple[str, str] = ("A", "B"),
    allow: str | Iterable[str] = (),
) -> MatchedComparison:
    """Pair two score lists by id and bound the mean gain of B over A, at any sample size.

    Args:
        ids_a: The item behind each of the incumbent's scores.
        scores_a: The incumbent's scores.
        ids_b: The item behind each of the candidate's scores.
        scores_b: The candidate's scores.
        alpha: The largest probability that the interval misses the gain, half on each side.
        score_range: The range that a score could take, not the range seen.
        margin: Accept a candidate that is less than this much worse, in score units.
        method: ``"exact"`` is McNemar's exact test, for one right-or-wrong score per item. It keeps all of
            `alpha` for the verdict, so without a margin its interval may miss with probability 1.1 `alpha`.
        higher_is_better: False for a score such as a rate of errors. The gain is then A minus B.
        clusters: The passage or patient that several items share: a column beside `ids_a`, or a dictionary
            from id to cluster. Each cluster is then one draw, and counts equally.
        by: Each item's slice, given in the same way. A slice shown worse, by more than any margin, is a
            blocker.
        empty: Whether missing scores are refused, treated as absent (``"drop"``), or given the worst
            score (``"lowest"``).
        names: What to call the incumbent and the candidate.
        allow: The codes of blockers that you accept, such as ``"slice-worse"``.

    Returns:
        The comparison. It is true when the verdict is "better" and no blocker stands.

    Notes:
        The scores are taken as true. If they come from a judge that may favour one side, use `Audit`.

        Rows that share an id are averaged. An item that one side lacks counts against whichever verdict is
        claimed, so the verdict holds however it came to be lost. For the exact method with a margin, that is
        proved only if items are lost independently of each other.

    See Also:
        `compare_candidates`, for several candidates at once.

    References:
        McNemar (1947), Psychometrika 12, 153-157. The Transport chapter proves the default interval.

    Examples:
        >>> from truegain import compare
        >>> result = compare(range(200), [0.5] * 200, range(200), [0.7] * 200)
        >>> print(result.accepted, result.verdict, round(result.low, 3))
        True better 0.178
    """
    design = Design(alpha, score_range, margin, method, higher_is_better)
    systems = [(names[0], "a", ids_a, scores_a), (names[1], "b", ids_b, scores_b)]
    pool, (a, b) = line_up(systems, design, empty=empty, clusters=clusters, by=by)
    return compare_sides(pool, a, b, design).with_blockers(allow=allow)


def compare_sides(pool: Pool, a: Side, b: Side, design: Design) -> MatchedComparison:
    """The comparison of runs that are already lined up."""
    matched = a.scored & b.scored
    only_in_a, only_in_b = pool.named(a.scored & ~matched), pool.named(b.scored & ~matched)
    if not matched.any():
        raise ValueError(
            f"the scores share no id, so nothing can be paired: {a.name} has {listed(only_in_a)} and "
            f"{b.name} has {listed(only_in_b)}"
        )
    gains = design.gains(a, b)
    seen = pool.units(design.sign * (b.means - a.means), matched)
    least, most = pool.units(gains.least, gains.items), pool.units(gains.most, gains.items)
    result = MatchedComparison(
        n=int(matched.sum()),
        mean_a=_mean(pool.units(a.means, matched)),
        mean_b=_mean(pool.units(b.means, matched)),
        gain=_mean(seen),
        low=design.least(least),
        high=design.most(most),
        **vars(design),
        names=(a.name, b.name),
        only_in_a=only_in_a,
        only_in_b=only_in_b,
        repeated_in_a=pool.named(a.runs > 1),
        repeated_in_b=pool.named(b.runs > 1),
        dropped_in_a=a.dropped,
        dropped_in_b=b.dropped,
        n_clusters=None if pool.clusters is None else len(seen),
        by=slice_intervals(pool, gains, design),
    )
    if design.method == "exact":
        _check_right_or_wrong(pool, a, b, seen, design)
        p_value = exact.p_value(design.tally(least), design.tally(-most))
        wins, losses = design.tally(seen)
        result = replace(result, wins=wins, losses=losses, p_value=p_value)
    blockers = [_retried(side) for side in (a, b) if runs_follow_scores(side.runs, side.means)]
    blockers += _different_scales(a, b, design)
    if result.verdict == "better":
        blockers += [*_doubts_about_a_gain(result, pool, gains), *_doubts_about_the_runs(pool, a, b, design)]
    return result.with_blockers(blockers)


def _doubts_about_a_gain(result: MatchedComparison, pool: Pool, gains: Gains) -> Iterator[Blocker]:
    candidate, means = called(result.names[1]), (result.mean_a, result.mean_b)
    for pieces in result.by.values():
        yield from slice_blockers(pieces, candidate=candidate, margin=result.margin)
    if pool.clusters is not None and (per_item := _mean(gains.least[gains.items])) <= -result.margin:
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
    if a.ungraded.mean() > b.ungraded.mean() and not _is_shown(
        pool, replace(a, scores=np.where(a.ungraded, np.nan, a.scores)), b, design
    ):
        yield Blocker(
            "ungraded-runs",
            f"More runs of {called(a.name)} than of {called(b.name)} have no score, and the verdict needs "
            f"them to count as wrong. Grade them again, or use {setting('empty', 'drop')}.",
        )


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


def _mean(values: Floats) -> float:
    # Sorting first makes the rounding independent of the row order.
    return float(np.sort(values).mean())


def _check_right_or_wrong(pool: Pool, a: Side, b: Side, differences: Floats, design: Design) -> None:
    if pool.clusters is not None:
        fault = "these come in clusters"
    elif max(a.runs.max(), b.runs.max()) > 1:
        fault = "some items were run more than once"
    elif not np.isin(differences, (-design.span, 0, design.span)).all():
        fault = "some scores lie between the lowest and the highest"
    else:
        return
    raise ValueError(
        f"the exact method needs independent items with one right-or-wrong score a side, but {fault}. "
        "The default method allows for that"
    )
