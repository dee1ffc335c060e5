"""The matched comparison of two systems, from their scores on the same items."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from truegain.comparison import exact
from truegain.comparison.columns import Empty, Ids, line_up
from truegain.comparison.doubts import doubts_about
from truegain.comparison.gain_bounds import Design, Method, slice_intervals
from truegain.comparison.pairing import Floats, Pool, Side, mean_of
from truegain.comparison.result import MatchedComparison
from truegain.core.wording import listed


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
        mean_a=mean_of(pool.units(a.means, matched)),
        mean_b=mean_of(pool.units(b.means, matched)),
        gain=mean_of(seen),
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
    return result.with_blockers(doubts_about(result, pool, (a, b), gains, design))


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
