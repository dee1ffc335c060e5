"""The result of comparing two systems' scores."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Context
from typing import Any, Literal

from truegain.comparison.gain_bounds import Design, Method
from truegain.core.interval import Interval
from truegain.core.results import Result, Verdict, json_value, verdict_of
from truegain.core.slices import Slice, slice_table
from truegain.core.summary import Bar, IntervalChart, Summary, Table
from truegain.core.wording import between, counted, figure, listed, named, percent

FORMAT_VERSION = 2
GAIN_AXIS = "Gain of the candidate, in the units of the scores"
_DERIVED = (
    "verdict", "winner", "interval", "worst_case_low", "worst_case_high", "evaluator_drift", "task_shift",
    "assumptions",
)  # fmt: skip


@dataclass(frozen=True)
class MatchedComparison(Result):
    """How much better the candidate B scores than the incumbent A. It is true only if B may ship.

    The interval and the verdict cover every item that either side ran. An absent score counts against
    the candidate at the lower end, and for it at the upper end.

    Attributes:
        n: The number of items scored on both sides.
        mean_a: A's mean score on them. With clusters, each cluster counts equally in both means.
        mean_b: B's mean score on them.
        gain: The mean gain on them.
        low: The lower end of the interval for the gain.
        high: Its upper end.
        alpha: The level. A wrong "better" has probability at most half of it, and so has a wrong "worse".
        score_range: The least and greatest possible score.
        margin: The loss that is tolerated.
        method: ``"betting"`` or ``"exact"``.
        higher_is_better: If False, the gain is the fall in the score.
        names: What A and B are called.
        only_in_a: The ids that only A has a score for.
        only_in_b: The ids that only B has a score for.
        repeated_in_a: The ids that A ran more than once.
        repeated_in_b: The ids that B ran more than once.
        dropped_in_a: The number of A's runs that have no score.
        dropped_in_b: The same for B.
        n_clusters: The number of clusters, if there are any.
        wins: With the exact method, the items that only B got right.
        losses: With the exact method, the items that only A got right.
        p_value: With the exact method, McNemar's two-sided p-value, with absent scores at their worst.
        by: For each column of slices, the gain on each slice.
    """

    n: int
    mean_a: float
    mean_b: float
    gain: float
    low: float
    high: float
    alpha: float
    score_range: tuple[float, float]
    margin: float
    method: Method
    higher_is_better: bool
    names: tuple[str, str]
    only_in_a: tuple[Hashable, ...]
    only_in_b: tuple[Hashable, ...]
    repeated_in_a: tuple[Hashable, ...]
    repeated_in_b: tuple[Hashable, ...]
    dropped_in_a: int
    dropped_in_b: int
    n_clusters: int | None
    by: Mapping[str, tuple[Slice, ...]] = field(hash=False)
    wins: int | None = None
    losses: int | None = None
    p_value: float | None = None

    @property
    def verdict(self) -> Verdict:
        """``"better"`` if the interval lies above ``-margin``, ``"worse"`` if below, or ``"undecided"``."""
        return verdict_of(self.low > -self.margin, self.high + self.margin)

    @property
    def estimate(self) -> float:
        """The same as ``gain``."""
        return self.gain

    @property
    def worst_case_low(self) -> float:
        """The same as ``low``."""
        return self.low

    @property
    def worst_case_high(self) -> float:
        """The same as ``high``."""
        return self.high

    @property
    def interval(self) -> Interval:
        """The interval for the gain, with its confidence."""
        design = Design(self.alpha, self.score_range, self.margin, self.method)
        return Interval(self.low, self.high, design.confidence)

    @property
    def slices(self) -> tuple[Slice, ...]:
        """The gain on each slice, with intervals that hold all together."""
        return tuple(piece for pieces in self.by.values() for piece in pieces)

    @property
    def winner(self) -> Literal["a", "b"] | None:
        """The side that scores better, whatever the margin, or None when the interval includes zero."""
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
        floor, ceiling = self.score_range
        lines = [
            f"The {'items' if self.n_clusters is None else 'clusters'} are independent draws from the tasks "
            "of interest, and the scores did not decide their number or keep one out of both lists.",
            "Neither system was tuned or selected on these items.",
            f"One evaluator scored both sides, {'higher' if self.higher_is_better else 'lower'} is better, "
            f"and no score can fall outside [{floor:g}, {ceiling:g}].",
            "The scores are true. A judge's may favour either side, which only an audit by people can show.",
        ]
        if self.repeated_in_a or self.repeated_in_b:
            lines.append("How often an item was run did not depend on the scores of those runs.")
        if self.by and self.n_clusters is not None:
            lines.append("If a cluster spans slices, every slice that could occur is among those seen.")
        return tuple(lines)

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

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values. Ids other than numbers and text become text."""
        derived = {name: json_value(getattr(self, name)) for name in _DERIVED}
        return {"version": FORMAT_VERSION, **super().to_dict(), **derived}

    def summary(self) -> Summary:
        """The result in words."""
        headline, statement = self._finding()
        bars = [Bar("All items", self.interval)]
        bars += [Bar(str(piece.name), piece.interval) for piece in self.slices if piece.verdict == "worse"]
        next_step = "A larger, fresh set of items may decide."
        if self._is_incomplete:
            next_step = "Supply the missing scores, which widen the interval, and compare again."
        return Summary(
            headline,
            f"{statement} {false_approval(self.alpha)}",
            self._facts(),
            notes=self._notes(),
            assumptions=self.assumptions,
            next_step=next_step if self.verdict == "undecided" else "",
            tables=self._slice_tables(),
            charts=[IntervalChart(bars, GAIN_AXIS, scale=1, threshold=-self.margin)],
            tone="bad" if self.verdict == "worse" else "neutral",
            gate=self.gate,
        )

    @property
    def _is_incomplete(self) -> bool:
        return bool(self.only_in_a or self.only_in_b or self.dropped_in_a or self.dropped_in_b)

    def _finding(self) -> tuple[str, str]:
        (a, b), margin = map(called, self.names), f"{self.margin:g}"
        better, worse = ("higher", "lower") if self.higher_is_better else ("lower", "higher")
        behind = f" It does score {worse}." if self.winner == "a" else ""
        if self.winner == "b":
            return "Better", f"{b} scores {better} than {a}."
        if self.verdict == "better":
            return "Within the margin", f"{b} is less than {margin} behind {a}, if behind at all.{behind}"
        if self.verdict == "worse":
            by = f", by more than the margin of {margin}" if self.margin else ""
            return "Worse", f"{b} scores {worse} than {a}{by}."
        if self.margin:
            return "Undecided", f"These items do not show whether {b} is within {margin} of {a}.{behind}"
        return (
            "Undecided",
            f"These items do not show which of {a} and {b} is better, nor that they are equal.",
        )

    def _facts(self) -> list[tuple[str, str]]:
        (a, b), width = map(called, self.names), self.high - self.low
        mean_a, mean_b = (figure(mean, width, signed=False) for mean in (self.mean_a, self.mean_b))
        size = counted(self.n, "item") + " scored on both sides" * self._is_incomplete
        if self.n_clusters is not None:
            size += f", in {counted(self.n_clusters, 'cluster')} that count equally"
        gain = f"{between(self.low, self.high)} ({100 * (self.interval.confidence or 0):.6g}% confidence)"
        facts = [
            ("Gain", gain + ", whatever the absent scores" * self._is_incomplete),
            ("Estimate", f"{figure(self.gain, width)} on {size}"),
            ("Means", f"{mean_a} for the incumbent {a}, {mean_b} for the candidate {b}"),
        ]
        if self.p_value is not None:
            p_value = f"= {self.p_value:.2g}" if self.p_value else "< 1e-300"
            facts.append(("Exact test", f"wins {self.wins:,}, losses {self.losses:,}, two-sided p {p_value}"))
        if self.evaluator_drift is not None and self.task_shift is not None:
            down = Context(prec=2, rounding=ROUND_DOWN).create_decimal  # never promises more than was proved
            survives = (
                f"evaluator drift below {down(self.evaluator_drift):f} on every score, or task shift below "
                f"{down(100 * self.task_shift):f}% in total variation, but not both in full"
            )
            facts.append(("Survives", survives))
        return facts

    def _notes(self) -> list[str]:
        a, b = map(called, self.names)
        fates = [
            (f"scored only for {a}", self.only_in_a),
            (f"scored only for {b}", self.only_in_b),
            (f"repeated in {a}, each averaged into one item", self.repeated_in_a),
            (f"repeated in {b}, each averaged into one item", self.repeated_in_b),
        ]
        notes = [f"{counted(len(ids), 'id')} {fate}: {listed(ids)}." for fate, ids in fates if ids]
        unscored = ((a, self.dropped_in_a), (b, self.dropped_in_b))
        return notes + [f"No score for {counted(runs, 'run')} of {name}." for name, runs in unscored if runs]

    def _slice_tables(self) -> list[Table]:
        return [slice_table(f"By {name}", parts, size="Items", scale=1) for name, parts in self.by.items()]


def called(name: str) -> str:
    """A system's name as a sentence shows it."""
    return name if name in ("A", "B") else named(name)


def false_approval(alpha: float) -> str:
    return f"If the scores are true, the chance of a false approval is at most {percent(alpha / 2)}."
