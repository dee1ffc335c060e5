"""The matched comparison of two artifacts, from their scores on the same items."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from truegain.comparison import exact, wording
from truegain.comparison.gain_bounds import Design, Method, slice_intervals, worst_case
from truegain.comparison.matching import Empty, Ids, line_up
from truegain.comparison.pairing import Floats, Pool, Side
from truegain.core.interval import Interval
from truegain.core.reruns import runs_follow_scores
from truegain.core.results import Result, Verdict, json_value, verdict_of
from truegain.core.slices import Slice
from truegain.core.summary import Summary
from truegain.core.wording import listed

FORMAT_VERSION = 1


@dataclass(frozen=True)
class MatchedComparison(Result):
    """How much higher the candidate B scores than the incumbent A. It is true only if B is accepted.

    The gain, its interval, the verdict and what it survives concern the items scored on both sides.

    Attributes:
        n: The number of items scored on both sides.
        mean_a: A's mean score on them. With clusters, each cluster counts equally in all three means.
        mean_b: B's mean score on them.
        gain: The mean of B minus A.
        low: The lower end of the interval for the gain.
        high: Its upper end.
        worst_case_low: The lower end over every item on either side, whatever the absent scores.
        worst_case_high: The upper end over those items.
        alpha: The level. A wrong "better" has probability at most half of it, and so has a wrong "worse".
        score_range: The least and greatest possible score.
        only_in_a: The ids that only A has a score for.
        only_in_b: The ids that only B has a score for.
        repeated_in_a: The ids that A ran more than once.
        repeated_in_b: The ids that B ran more than once.
        dropped_in_a: The number of A's runs that were left out for want of a score.
        dropped_in_b: The same for B.
        names: What A and B are called.
        margin: The loss that is tolerated.
        method: ``"betting"`` or ``"exact"``.
        n_clusters: The number of clusters, if there are any.
        gain_per_item: With clusters, the gain when each item counts equally instead.
        wins: With the exact method, the items that only B got right.
        losses: With the exact method, the items that only A got right.
        by: For each column of slices, the gain on each slice.
        uneven_runs: For A and for B, whether an item's number of runs goes with its score.
    """

    n: int
    mean_a: float
    mean_b: float
    gain: float
    low: float
    high: float
    worst_case_low: float
    worst_case_high: float
    alpha: float
    score_range: tuple[float, float]
    only_in_a: tuple[Hashable, ...]
    only_in_b: tuple[Hashable, ...]
    repeated_in_a: tuple[Hashable, ...]
    repeated_in_b: tuple[Hashable, ...]
    dropped_in_a: int = 0
    dropped_in_b: int = 0
    names: tuple[str, str] = ("A", "B")
    margin: float = 0.0
    method: Method = "betting"
    n_clusters: int | None = None
    gain_per_item: float | None = None
    wins: int | None = None
    losses: int | None = None
    by: Mapping[str, tuple[Slice, ...]] = field(default_factory=dict, hash=False)
    uneven_runs: tuple[bool, bool] = (False, False)

    @property
    def accepted(self) -> bool:
        """Whether B is shown to score higher, or with a margin to be less than that much lower."""
        return self.low > -self.margin

    @property
    def verdict(self) -> Verdict:
        """``"better"`` if accepted, ``"worse"`` if B loses more than the margin, else ``"undecided"``."""
        return verdict_of(self.accepted, self.high + self.margin)

    @property
    def estimate(self) -> float:
        """The same as ``gain``."""
        return self.gain

    @property
    def interval(self) -> Interval:
        """The interval for the gain, with its confidence."""
        return Interval(
            self.low, self.high, Design(self.alpha, self.score_range, self.margin, self.method).confidence
        )

    @property
    def slices(self) -> tuple[Slice, ...]:
        """The gain on each slice, with intervals that hold all together."""
        return tuple(piece for pieces in self.by.values() for piece in pieces)

    @property
    def p_value(self) -> float | None:
        """With the exact method, McNemar's two-sided p-value for no difference."""
        return None if self.wins is None or self.losses is None else exact.p_value(self.wins, self.losses)

    @property
    def winner(self) -> Literal["a", "b"] | None:
        """The side that scores higher, whatever the margin, or None when the interval includes zero."""
        return "b" if self.low > 0 else "a" if self.high < 0 else None

    @property
    def evaluator_drift(self) -> float | None:
        """The winner stays the winner if every score moves by less than this, in score units."""
        return None if self.winner is None else max(self.low, -self.high) / 2

    @property
    def task_shift(self) -> float | None:
        """The winner stays the winner if the task law moves by less than this in total variation."""
        drift = self.evaluator_drift
        return None if drift is None else drift / (self.score_range[1] - self.score_range[0])

    @property
    def assumptions(self) -> tuple[str, ...]:
        """The conditions under which the interval holds."""
        return wording.assumptions(self)

    def survives(self, *, drift: float = 0.0, shift: float = 0.0) -> bool:
        """Whether the winner withstands this evaluator drift and this task shift together.

        Args:
            drift: The most that any score may move, in score units.
            shift: The most that the task law may move, in total variation.
        """
        if not (drift >= 0 and 0 <= shift <= 1):
            raise ValueError(f"drift must be nonnegative and shift in [0, 1]; got {drift} and {shift}")
        floor, ceiling = self.score_range
        return self.evaluator_drift is not None and drift + (ceiling - floor) * shift < self.evaluator_drift

    def summary(self) -> Summary:
        """The result in words."""
        return wording.summarise(self)

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values. Ids other than numbers and text become text."""
        derived = (
            "accepted",
            "verdict",
            "winner",
            "interval",
            "p_value",
            "evaluator_drift",
            "task_shift",
            "assumptions",
        )
        return {
            "version": FORMAT_VERSION,
            **{name: json_value(getattr(self, name)) for name in derived},
            **super().to_dict(),
        }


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
    clusters: Any = None,
    by: Any = None,
    empty: Empty = "error",
    names: tuple[str, str] = ("A", "B"),
) -> MatchedComparison:
    """Pair two score lists by id and bound the mean of B minus A, at any sample size.

    Args:
        ids_a: The item behind each of the incumbent's scores.
        scores_a: The incumbent's scores. Higher is better.
        ids_b: The item behind each of the candidate's scores.
        scores_b: The candidate's scores.
        alpha: The largest probability that the interval misses the gain, half on each side.
        score_range: The range that a score could take, not the range seen.
        margin: Accept a candidate that is less than this much worse, in score units.
        method: ``"exact"`` is McNemar's exact test, for one right-or-wrong score per item. It keeps all of
            `alpha` for the verdict, so without a margin its interval may miss with probability 1.1 `alpha`.
        clusters: The passage or patient that several items share: a column beside `ids_a`, or a dictionary
            from id to cluster. Each cluster is then one draw, and counts equally.
        by: Each item's slice, given in the same way. A slice shown worse becomes a warning.
        empty: Whether missing scores are refused, dropped and counted, or given the lowest score.
        names: What to call the incumbent and the candidate.

    Returns:
        The comparison. It is true when the candidate is accepted.

    Notes:
        The scores are taken as true. If they come from a judge that may favour one side, use `Audit`.

        Rows that share an id are averaged, and ids on one side only are left out of the pairing; the result
        lists both kinds. Either can bias the gain if the scores decided which items were rerun or lost.

    See Also:
        `compare_candidates`, for several candidates at once.

    References:
        McNemar (1947), Psychometrika 12, 153-157. The Transport chapter proves the default interval.

    Examples:
        >>> result = compare(range(200), [0.5] * 200, range(200), [0.7] * 200)
        >>> result.verdict, round(result.low, 3)
        ('better', 0.178)
    """
    design = Design(alpha, score_range, margin, method)
    systems = [(names[0], "a", ids_a, scores_a), (names[1], "b", ids_b, scores_b)]
    pool, (a, b) = line_up(systems, design.score_range, empty=empty, clusters=clusters, by=by)
    return compare_sides(pool, a, b, design)


def compare_sides(pool: Pool, a: Side, b: Side, design: Design) -> MatchedComparison:
    """The comparison of runs that are already lined up."""
    matched = a.scored & b.scored
    only_in_a, only_in_b = pool.named(a.scored & ~matched), pool.named(b.scored & ~matched)
    if not matched.any():
        raise ValueError(
            f"the scores share no id, so nothing can be paired: {a.name} has {listed(only_in_a)} and "
            f"{b.name} has {listed(only_in_b)}"
        )
    differences = b.means - a.means
    units = pool.units(differences, matched)
    if is_exact := design.method == "exact":
        _check_right_or_wrong(pool, a, b, units, design)
    low, high = design.least(units), design.most(units)
    complete = not (only_in_a or only_in_b or a.dropped or b.dropped)
    worst_case_low, worst_case_high = (low, high) if complete else worst_case(pool, a, b, design)
    clustered = pool.clusters is not None
    return MatchedComparison(
        n=int(matched.sum()),
        mean_a=_mean(pool.units(a.means, matched)),
        mean_b=_mean(pool.units(b.means, matched)),
        gain=_mean(units),
        low=low,
        high=high,
        worst_case_low=worst_case_low,
        worst_case_high=worst_case_high,
        alpha=design.alpha,
        score_range=design.score_range,
        only_in_a=only_in_a,
        only_in_b=only_in_b,
        repeated_in_a=pool.named(a.runs > 1),
        repeated_in_b=pool.named(b.runs > 1),
        dropped_in_a=a.dropped,
        dropped_in_b=b.dropped,
        names=(a.name, b.name),
        margin=float(design.margin),
        method=design.method,
        n_clusters=len(units) if clustered else None,
        gain_per_item=_mean(differences[matched]) if clustered else None,
        wins=int((units > 0).sum()) if is_exact else None,
        losses=int((units < 0).sum()) if is_exact else None,
        by=slice_intervals(pool, differences, matched, design),
        uneven_runs=(runs_follow_scores(a.runs, a.means), runs_follow_scores(b.runs, b.means)),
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
