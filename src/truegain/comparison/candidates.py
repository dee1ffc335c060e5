"""Several candidates against one incumbent, with the error rate controlled over all of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from numpy.typing import ArrayLike

from truegain.comparison.columns import Empty, Ids, line_up
from truegain.comparison.gain_bounds import Design, Method
from truegain.comparison.matched import compare_sides
from truegain.comparison.pairing import Pool, Side
from truegain.comparison.result import FORMAT_VERSION, GAIN_AXIS, MatchedComparison, false_approval
from truegain.core.gate import Blocker, allowing
from truegain.core.results import Result, Verdict, json_value
from truegain.core.summary import Bar, IntervalChart, Summary, Table
from truegain.core.wording import between, counted, figure, listed, named


@dataclass(frozen=True)
class CandidateComparisons(Result):
    """Each candidate against the incumbent. It is true only if every one is accepted.

    Attributes:
        incumbent: The incumbent's name.
        candidates: Each candidate's comparison, at an equal share of `alpha`. Test the one that you would
            ship, as in ``if result.candidates["large"]:``.
        alpha: The level of all the comparisons together.
    """

    incumbent: str
    candidates: Mapping[str, MatchedComparison]
    alpha: float

    @property
    def accepted_candidates(self) -> tuple[str, ...]:
        """The candidates that may ship."""
        return tuple(name for name, result in self.candidates.items() if result.accepted)

    @property
    def verdict(self) -> Verdict:
        """``"better"`` or ``"worse"`` if every candidate is, or else ``"undecided"``."""
        first, *others = {result.verdict for result in self.candidates.values()}
        return "undecided" if others else first

    @property
    def assumptions(self) -> tuple[str, ...]:
        """The conditions under which the intervals hold."""
        shared = dict.fromkeys(line for result in self.candidates.values() for line in result.assumptions)
        return (*shared, "These are all the candidates that were tried on these items.")

    def with_blockers(self, blockers: Iterable[Blocker] = (), *, allow: str | Iterable[str] = ()) -> Self:
        """The same with these blockers on every candidate."""
        added = allowing(blockers, allow)
        each = {name: result.with_blockers(added, allow=allow) for name, result in self.candidates.items()}
        gathered = allowing(blocker for result in each.values() for blocker in result.blockers)
        return replace(self, candidates=each, blockers=gathered)

    def summary(self) -> Summary:
        """The result in words."""
        parts = {name: result.summary() for name, result in self.candidates.items()}
        results, first = self.candidates.values(), next(iter(self.candidates.values()))
        shown = sum(result.verdict == "better" for result in results)
        confidence = 1 - len(results) * (1 - (first.interval.confidence or 0))
        table = Table(
            f"Against {named(self.incumbent)}",
            ("Candidate", "Items", "Incumbent's mean", "Mean", "Gain", "Finding"),
            [(name, *_figures(self.candidates[name]), part.headline.lower()) for name, part in parts.items()],
            f"The intervals hold all together with {100 * confidence:.6g}% confidence. They do not rank the "
            "candidates among themselves.",
        )
        slices = [replace(t, title=f"{t.title}: {name}") for name, part in parts.items() for t in part.tables]
        bars = [Bar(name, result.interval) for name, result in self.candidates.items()]
        passed, refusal = self.accepted_candidates, "Keep the incumbent"
        if passed:
            refusal = "Do not ship them all: name one candidate"
        return Summary(
            f"{shown} of {counted(len(results), 'candidate')} shown "
            + ("within the margin" if first.margin else "better"),
            false_approval(self.alpha) + " That covers all the candidates together.",
            notes=list(dict.fromkeys(note for part in parts.values() for note in part.notes)),
            assumptions=self.assumptions,
            next_step=f"Passing alone: {listed(passed, len(passed))}." if passed and not self else "",
            tables=[table, *slices],
            charts=[IntervalChart(bars, GAIN_AXIS, scale=1, threshold=-first.margin)],
            tone="bad" if self.verdict == "worse" else "neutral",
            gate=self.gate,
            actions=("Ship any of the candidates", refusal),
        )

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        names = "accepted", "verdict", "blockers", "incumbent", "alpha", "accepted_candidates", "assumptions"
        return {
            "version": FORMAT_VERSION,
            **{name: json_value(getattr(self, name)) for name in names},
            "candidates": {name: result.to_dict() for name, result in self.candidates.items()},
        }


def _figures(result: MatchedComparison) -> tuple[str, ...]:
    means = (figure(mean, result.high - result.low, signed=False) for mean in (result.mean_a, result.mean_b))
    return f"{result.n:,}", *means, between(result.low, result.high)


def compare_candidates(
    incumbent: tuple[Ids, ArrayLike],
    candidates: Mapping[str, tuple[Ids, ArrayLike]],
    *,
    alpha: float = 0.05,
    score_range: tuple[float, float] = (0.0, 1.0),
    margin: float = 0.0,
    method: Method = "betting",
    higher_is_better: bool = True,
    clusters: Any = None,
    by: Any = None,
    empty: Empty = "error",
    name: str = "incumbent",
    allow: str | Iterable[str] = (),
) -> CandidateComparisons:
    """Compare each candidate with the incumbent, so that the intervals hold all together.

    Args:
        incumbent: Its ids and its scores.
        candidates: The ids and scores of each candidate, by name.
        alpha: Shared equally, so the chance of accepting any candidate wrongly is at most half of it.
        name: What to call the incumbent. The other options are those of `truegain.compare`.

    Returns:
        The comparisons. The result is true only when every candidate is accepted.

    Notes:
        Each comparison covers the items that either of its two systems ran.

    Examples:
        >>> from truegain import compare_candidates
        >>> ids = range(200)
        >>> runs = {"small": (ids, [0.5] * 200), "large": (ids, [0.7] * 200)}
        >>> result = compare_candidates((ids, [0.5] * 200), runs)
        >>> print(result.accepted, result.accepted_candidates)
        False ('large',)
    """
    if not candidates:
        raise ValueError("candidates is empty")
    design = Design(alpha, score_range, margin, method, higher_is_better)
    systems = [(key, key, *columns) for key, columns in [(name, incumbent), *candidates.items()]]
    pool, sides = line_up(systems, design, empty=empty, clusters=clusters, by=by)
    return compare_all(pool, sides, design, allow=allow)


def compare_all(
    pool: Pool, sides: Sequence[Side], design: Design, *, allow: str | Iterable[str] = ()
) -> CandidateComparisons:
    """The comparisons of runs that are already lined up, the incumbent's first."""
    incumbent, *candidates = sides
    share = replace(design, alpha=design.alpha / len(candidates))
    results = {side.name: compare_sides(pool, incumbent, side, share) for side in candidates}
    return CandidateComparisons(incumbent.name, results, design.alpha).with_blockers(allow=allow)
