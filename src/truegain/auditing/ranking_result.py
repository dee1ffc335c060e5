"""The result of a ranking, and its words."""

from collections.abc import Mapping
from dataclasses import dataclass

from truegain.auditing.result import QUESTIONS, GradedResult
from truegain.core.results import Verdict
from truegain.core.settings import setting
from truegain.core.summary import Bar, ScoreChart, Summary, Table
from truegain.core.wording import between, counted, figure, named, percent


@dataclass(frozen=True)
class RankingResult(GradedResult):
    """Where a ranking stands. It is accepted when one model is left, or the rest are within the tolerance.

    Attributes:
        best: The models that may be best on these items, likeliest first. It holds the best one with chance
            at least ``1 - alpha``, however often it is read.
        finished: False while grades are still wanted.
        reason: ``"one left"``, ``"within tolerance"``, ``"labels wanted"``, ``"budget spent"`` or
            ``"items exhausted"``.
        scores: Bounds on each model's mean grade. They hold all together with chance ``1 - alpha``.
        estimates: The best guess at each. Stopping tends to exaggerate the gaps.
        dropped: For each model that dropped out, how many items had been drawn by then.
        labels: The items on which a new grade was recorded.
        grades: The answers newly graded.
        reused: The answers that had a grade beforehand.
        cannot_tell: The answers that are missing, or that nobody could grade.
        budget: The most items that may be checked, or None.
        items: The number of items in the set.
        alpha: The chance of a false finding.
        tolerance: The gap within which a model is as good as the best.
        score_range: The lowest and highest grade.
        higher_is_better: Whether it is.
        strategy: The name and version of the rule that chose items and bets.
        assumptions: The conditions of the guarantee. None concerns the judge.
    """

    best: tuple[str, ...]
    estimates: Mapping[str, float | None]
    dropped: Mapping[str, int]
    grades: int

    @property
    def verdict(self) -> Verdict:
        """``"better"`` once the best is found, to within the tolerance, and until then ``"undecided"``."""
        return "better" if self.reason in ("one left", "within tolerance") else "undecided"

    def summary(self) -> Summary:
        """The result in words, with a table and a chart of the scores."""
        headline, statement, next_step = self._finding()
        reused = f", and {self.reused:,} from before" if self.reused else ""
        grades = f"{self.grades:,} new{reused}, of {counted(self.items * len(self.scores), 'answer')}"
        doubts = (
            f"Missing, or impossible to grade: {counted(self.cannot_tell, 'answer')}. Each counts against "
            "whichever claim is made, and as a middling grade in the estimates."
        )
        bars = [
            Bar(str(name), score, "gold" if name in self.best else "doubted", self.estimates[name])
            for name, score in self.scores.items()
        ]
        return Summary(
            headline,
            statement,
            facts=[("Question", QUESTIONS["set"]), self._labels(), ("Grades", grades)],
            notes=[doubts] * bool(self.cannot_tell),
            assumptions=self.assumptions,
            next_step=next_step,
            tables=[self._table()],
            charts=[ScoreChart(bars, self._axis, self._scale)],
            tone="good" if self.verdict == "better" else "neutral",
            gate=self.gate,
            actions=(f"Ship {self._left('or')}", "Do not ship: no model is shown best"),
        )

    @property
    def _axis(self) -> str:
        return (
            "Mean grade" + ", %" * (self._scale == 100) + " (lower is better)" * (not self.higher_is_better)
        )

    def _left(self, conjunction: str) -> str:
        *others, last = map(named, self.best)
        return f"{', '.join(others)} {conjunction} {last}" if others else last

    def _finding(self) -> tuple[str, str, str]:
        shown = "People's grades show that"
        if self.reason == "one left":
            claim = f"no other model is better than {self._left('and')} on these items"
            return "Best on these items", f"{shown} {claim}. {self._risk}", ""
        if self.reason == "within tolerance":
            gap = f"{self.tolerance * self._scale:g}" + " percentage points" * (self._scale == 100)
            claim = f"{self._left('and')} are each within {gap} of the best on these items"
            return "Within the tolerance of the best", f"{shown} {claim}. {self._risk}", ""
        statement = f"The best on these items is {self._left('or')}. {self._risk}"
        if self.reason == "labels wanted":
            return "Labels wanted", statement, self._check_more()
        if self.reason == "budget spent":
            return "Undecided", f"{statement} The budget is spent.", "To go on, extend the budget."
        step = f"To accept any model close to the best, reuse these grades with a {setting('tolerance')}."
        if self.cannot_tell:
            return "Undecided", f"{statement} No further grade could part them.", step
        return (
            "Level on these items",
            f"{self._left('and')} have exactly the same mean grade, and no other model is better. "
            f"{self._risk}",
            step,
        )

    def _table(self) -> Table:
        rows = []
        for name, score in self.scores.items():
            estimate, width = self.estimates[name], (score.high - score.low) * self._scale
            standing = "best" if len(self.best) == 1 else "may be best"
            if name in self.dropped:
                drawn = self.dropped[name]
                standing = f"out after {counted(drawn, 'item')}" if drawn else "out on earlier grades"
            precision = width or (self.score_range[1] - self.score_range[0]) * self._scale / 100
            guess = "unknown" if estimate is None else figure(estimate * self._scale, precision, signed=False)
            bounds = between(*score, scale=self._scale, signed=False) if width else "exact"
            rows.append((str(name), guess, bounds, standing))
        caption = f"The intervals hold all together with {percent(1 - self.alpha)} confidence." + (
            " A model can be out although its interval overlaps the leader's, because models are compared "
            "item by item. The order of the rows is only an estimate."
        ) * bool(self.dropped)
        return Table(self._axis, ("Model", "Estimate", "Interval", "Standing"), rows, caption)
