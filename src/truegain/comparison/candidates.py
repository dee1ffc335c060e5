"""Several candidates against one incumbent, with the error rate controlled over all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import ArrayLike

from truegain.comparison import wording
from truegain.comparison.gain_bounds import Design, Method
from truegain.comparison.matched import FORMAT_VERSION, MatchedComparison, compare_sides
from truegain.comparison.matching import Empty, Ids, line_up
from truegain.comparison.pairing import Pool, Side
from truegain.core.results import Result, Verdict
from truegain.core.summary import Bar, IntervalChart, Summary, Table
from truegain.core.wording import counted, named


@dataclass(frozen=True)
class CandidateComparisons(Result):
    """Each candidate against the incumbent. It is true if at least one is accepted.

    Attributes:
        incumbent: The incumbent's name.
        candidates: Each candidate's comparison, at an equal share of `alpha`.
        alpha: The level of all the comparisons together.
    """

    incumbent: str
    candidates: Mapping[str, MatchedComparison]
    alpha: float

    @property
    def accepted_candidates(self) -> tuple[str, ...]:
        return tuple(name for name, result in self.candidates.items() if result.accepted)

    @property
    def accepted(self) -> bool:
        return bool(self.accepted_candidates)

    @property
    def verdict(self) -> Verdict:
        """``"better"`` if any candidate is, ``"worse"`` if all are, or else ``"undecided"``."""
        all_worse = all(result.verdict == "worse" for result in self.candidates.values())
        return "better" if self.accepted else "worse" if all_worse else "undecided"

    @property
    def assumptions(self) -> tuple[str, ...]:
        shared = dict.fromkeys(line for result in self.candidates.values() for line in result.assumptions)
        return (*shared, "These are all the candidates that were tried on these items.")

    def summary(self) -> Summary:
        """The result in words."""
        results = self.candidates.values()
        warnings, notes = (
            list(dict.fromkeys(line for lines in kind for line in lines))
            for kind in zip(*map(wording.remarks, results), strict=True)
        )
        first, size = next(iter(results)), len(results)
        headline = {
            "better": f"{len(self.accepted_candidates)} of {counted(size, 'candidate')} shown "
            + ("within the margin" if first.margin else "better"),
            "worse": "Worse: every candidate scores lower",
            "undecided": "Undecided: no candidate is accepted",
        }[self.verdict]
        confidence = 1 - size * (1 - (first.interval.confidence or 0))
        return Summary(
            headline,
            " ".join([*(wording.finding(result)[1] for result in results), wording.TAKEN_AS_TRUE]),
            notes=notes,
            assumptions=self.assumptions,
            next_step=wording.NEXT_STEPS[self.verdict],
            tables=[
                Table(
                    f"Against {named(self.incumbent)}",
                    ("Candidate", "Items", "Incumbent's mean", "Mean", "Gain", "Finding"),
                    [_row(name, result) for name, result in self.candidates.items()],
                    f"The intervals hold all together with {100 * confidence:.6g}% confidence. They do not "
                    "rank the candidates among themselves.",
                ),
                *(
                    table
                    for name, result in self.candidates.items()
                    for table in wording.slice_tables(result, f"{name}: ")
                ),
            ],
            charts=[
                IntervalChart(
                    [Bar(name, result.interval) for name, result in self.candidates.items()],
                    wording.GAIN_AXIS,
                    scale=1,
                    threshold=-first.margin,
                )
            ],
            tone=wording.TONES[self.verdict],
        ).warned(*warnings)

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        return {
            "version": FORMAT_VERSION,
            "accepted": self.accepted,
            "verdict": self.verdict,
            "incumbent": self.incumbent,
            "alpha": self.alpha,
            "accepted_candidates": list(self.accepted_candidates),
            "candidates": {name: result.to_dict() for name, result in self.candidates.items()},
            "assumptions": list(self.assumptions),
        }


def _row(name: str, result: MatchedComparison) -> tuple[str, ...]:
    finding = "within the margin" if result.accepted and result.winner != "b" else result.verdict
    means = f"{result.mean_a:.4g}", f"{result.mean_b:.4g}"
    return name, f"{result.n:,}", *means, wording.between(result.low, result.high), finding


def compare_candidates(
    incumbent: tuple[Ids, ArrayLike],
    candidates: Mapping[str, tuple[Ids, ArrayLike]],
    *,
    alpha: float = 0.05,
    score_range: tuple[float, float] = (0.0, 1.0),
    margin: float = 0.0,
    method: Method = "betting",
    clusters: Any = None,
    by: Any = None,
    empty: Empty = "error",
    name: str = "incumbent",
) -> CandidateComparisons:
    """Compare each candidate with the incumbent, so that the intervals hold all together.

    Args:
        incumbent: Its ids and its scores.
        candidates: The ids and scores of each candidate, by name.
        alpha: Shared equally, so the chance of accepting any candidate wrongly is at most half of it.
        name: What to call the incumbent. The other options are those of `truegain.compare`.

    Returns:
        The comparisons. The result is true when at least one candidate is accepted.

    Examples:
        >>> ids = range(200)
        >>> runs = {"small": (ids, [0.5] * 200), "large": (ids, [0.7] * 200)}
        >>> compare_candidates((ids, [0.5] * 200), runs).accepted_candidates
        ('large',)
    """
    if not candidates:
        raise ValueError("candidates is empty")
    design = Design(alpha, score_range, margin, method)
    systems = [(key, key, *columns) for key, columns in [(name, incumbent), *candidates.items()]]
    pool, sides = line_up(systems, design.score_range, empty=empty, clusters=clusters, by=by)
    return compare_all(pool, sides, design)


def compare_all(pool: Pool, sides: Sequence[Side], design: Design) -> CandidateComparisons:
    """The comparisons of runs that are already lined up, the incumbent's first."""
    incumbent, *candidates = sides
    share = replace(design, alpha=design.alpha / len(candidates))
    results = {side.name: compare_sides(pool, incumbent, side, share) for side in candidates}
    return CandidateComparisons(incumbent.name, results, design.alpha)
