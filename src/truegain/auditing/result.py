"""The result of an audit, and its words."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import astuple, dataclass

from truegain.auditing.judges import JudgeSummary
from truegain.core.gate import Gate
from truegain.core.interval import Interval
from truegain.core.results import Result, Verdict
from truegain.core.settings import setting
from truegain.core.slices import Slice, slice_table
from truegain.core.summary import Bar, IntervalChart, Names, Summary, Table, Tone
from truegain.core.wording import between, counted, figure, percent

QUESTIONS = {
    "population": "The population: items like these, including ones not yet seen",
    "set": "This set: what people would say if they graded all of these items, and no others",
}
_WHY_STOPPED = {
    "budget spent": "The budget is spent.",
    "out of reach": "The audit stopped early, as more labels were unlikely to settle it.",
    "items exhausted": "The audit has gone through all the items.",
    "sample used": "The sample is too small to settle it.",
}


@dataclass(frozen=True)
class GradedResult(Result):
    """What the results of an audit and of a ranking share."""

    finished: bool
    reason: str
    labels: int
    reused: int
    cannot_tell: int
    budget: int | None
    items: int
    alpha: float
    tolerance: float
    score_range: tuple[float, float]
    higher_is_better: bool
    strategy: str
    scores: Mapping[str, Interval]
    assumptions: tuple[str, ...]

    @property
    def n(self) -> int:
        """The number of independent items."""
        return self.items

    @property
    def gate(self) -> Gate:
        """What decides whether to ship. Its ``status`` is the command's exit status."""
        return Gate(self.verdict == "better", self.reason != "labels wanted", self.blockers)

    @property
    def _scale(self) -> int:
        return 100 if self.score_range == (0, 1) else 1

    @property
    def _risk(self) -> str:
        return (
            f"Whatever the judge's faults, the chance of saying so falsely is at most {percent(self.alpha)}."
        )

    def _labels(self, reused: str = "") -> tuple[str, str]:
        budget = "" if self.budget is None else f" of a budget of {self.budget:,}"
        return "Labels", f"{self.labels:,}{reused}{budget}, from {counted(self.items, 'item')}"

    def _check_more(self, reused: int = 0) -> str:
        most = max(min(self.items, self.budget or self.items) - self.labels - reused, 1)
        return f"Check more items: at most {most:,}, and often far fewer. You may pause at any time."


@dataclass(frozen=True)
class AuditResult(GradedResult):
    """Where an audit stands. It may be read at any time.

    A gain is the candidate's mean grade minus the incumbent's or the bar, or the reverse if lower is better.

    Attributes:
        verdict: ``"better"`` if the gain is shown to exceed ``-margin``, ``"worse"`` if it is shown to fall
            below it, or else ``"undecided"``. Each of the first two is wrong with chance at most ``alpha``.
        finished: False while labels are still wanted.
        reason: ``"decided"``, ``"labels wanted"``, ``"budget spent"``, ``"out of reach"``,
            ``"items exhausted"``, ``"sample used"`` or ``"within tolerance"``.
        interval: Bounds on the gain, in the units of the grades. Each end fails with chance at most
            ``alpha``, however often it is read. Both lie on the verdict's side of ``-margin``.
        estimate: The best guess at the gain. Stopping at a verdict tends to exaggerate it.
        labels: The items that people have answered in this audit.
        budget: The most items that may be checked, or None.
        next_budget: The budget to extend to, or None if no larger budget could bring a verdict.
        items: The number of independent items, or of clusters.
        alpha: The level for this candidate.
        margin: The loss that is tolerated.
        score_range: The lowest and highest grade.
        strategy: The name and version of the rule that chose items and bets.
        judges: How each judge compares with people.
        labels_saved: A rough estimate of the further labels needed with no judge. It can be negative.
        assumptions: The conditions of the guarantee. None concerns the judge.
        scope: ``"population"`` or ``"set"``: which gain the verdict is about.
        bar: The mean grade that takes the incumbent's place, if one does.
        higher_is_better: Whether it is.
        tolerance: On a set, the difference within which two models count as alike.
        reused: The items that counted with no new label, as earlier grades answered them.
        graded_before: The items that came with a grade, other than as a random sample.
        cannot_tell: The items that counted with an answer that was missing, or that nobody could grade.
        graded_gain: Once every item is graded, the gain on those items. Its ends differ only by such doubts.
        scores: Intervals for the ``"candidate"``'s and the ``"incumbent"``'s own mean grades, each at the
            confidence of ``interval``. A random sample gives both, and a bar the first.
        slices: For each column of ``by``, the gain on each of its parts.
    """

    verdict: Verdict
    interval: Interval
    estimate: float | None
    next_budget: int | None
    margin: float
    judges: tuple[JudgeSummary, ...]
    labels_saved: int | None
    scope: str
    bar: float | None
    graded_before: int
    graded_gain: Interval | None
    slices: Mapping[Hashable, tuple[Slice, ...]]

    def summary(self, names: Names | None = None, judges: Sequence[str] = ()) -> Summary:
        """The result in words, with the names of the models and of each judge if they are given."""
        names = names or Names()
        headline, statement, tone = self._finding(names)
        judges = judges or ([names.judge] if names.judge and len(self.judges) == 1 else [])
        tables = [
            slice_table(f"By {column}", parts, size="Labels", scale=self._scale)
            for column, parts in self.slices.items()
        ]
        if any(judge != JudgeSummary(None, None, None, None) for judge in self.judges):
            tables.append(self._judge_table(judges))
        bars = [Bar("People's checks", self.interval)]
        return Summary(
            headline,
            statement,
            facts=self._facts(names),
            notes=self._notes(),
            assumptions=self.assumptions,
            next_step=self._next_step(),
            tables=tables,
            charts=[IntervalChart(bars, f"{self._gain}, {self._unit}", self._scale, 0.0 - self.margin)],
            tone=tone,
            gate=self.gate,
            actions=("Ship the candidate", "Keep the incumbent" if self.bar is None else "Do not ship"),
        )

    @property
    def _unit(self) -> str:
        return (
            "percentage points"
            if self._scale == 100
            else "on the scale {:g} to {:g}".format(*self.score_range)
        )

    @property
    def _gain(self) -> str:
        return "True gain" if self.bar is None else "Gain over the bar"

    def _amount(self, gain: float) -> str:
        width = self.interval.high - self.interval.low or (self.score_range[1] - self.score_range[0]) / 10
        return figure(round(gain, 8) * self._scale, width * self._scale)

    def _facts(self, names: Names) -> list[tuple[str, str]]:
        level = f"({percent(1 - 2 * self.alpha)} confidence)"
        facts = [("Question", QUESTIONS[self.scope])]
        if self.scope == "population" or self.graded_gain is None:
            facts.append((self._gain, f"{between(*self.interval, scale=self._scale)} {self._unit} {level}"))
        if self.graded_gain is not None:
            ends = " to ".join(dict.fromkeys(map(self._amount, self.graded_gain)))
            facts.append(("Gain on these items", f"{ends} {self._unit}, with every item graded"))
        elif self.estimate is not None:
            until = ", from the labels up to the stop" * (self.scope == "set" and self.finished)
            facts.append(("Estimate", f"{self._amount(self.estimate)} {self._unit}{until}"))
        for role, score in self.scores.items():
            whose = names.of("incumbent" if role == "incumbent" else "candidate")
            ends = between(*score, scale=self._scale, signed=False) + "%" * (self._scale == 100)
            facts.append((f"Mean grade of {whose}", f"{ends} {level}"))
        facts.append(self._labels(f" new and {self.reused:,} reused" if self.reused else ""))
        if self.labels_saved is not None:
            saved = f"about {self.labels_saved:,}" if self.labels_saved > 0 else "none"
            facts.append(("Labels saved by the judge", saved))
        return facts

    def _notes(self) -> list[str]:
        notes = []
        if self.cannot_tell:
            notes.append(
                f"On {counted(self.cannot_tell, 'item')} an answer is missing or could not be graded. It "
                "counts against whichever verdict is claimed, and as a middling grade in the estimate."
            )
        if self.graded_gain is None and self.estimate is not None and self.estimate not in self.interval:
            notes.append("The estimate lies outside the interval. Only the interval has a guarantee.")
        if self.graded_before and self.scope == "population":
            notes.append(
                "These items have been graded before. If the candidate was tuned or chosen on them, this "
                f"verdict does not hold, and one with {setting('scope', 'set')} does."
            )
        return notes

    def _claims(self, names: Names) -> tuple[str, str]:
        """What "better" and "worse" say of the candidate."""
        margin = f"{self.margin * self._scale:g}" + f" {self._unit}" * (self._scale == 100)
        if self.bar is None:
            good, bad = (f"{word} than {names.of('incumbent')}" for word in ("better", "worse"))
        else:
            bar = f"the bar of {self.bar * self._scale:g}{'%' * (self._scale == 100)}"
            good, bad = (
                f"{word} {bar}" for word in ("above", "below")[:: 1 if self.higher_is_better else -1]
            )
        return (
            (f"not {bad} by {margin} or more", f"{bad} by more than {margin}") if self.margin else (good, bad)
        )

    def _finding(self, names: Names) -> tuple[str, str, Tone]:
        candidate, (good, bad) = names.of("candidate"), self._claims(names)
        where = " on these items" if self.scope == "set" else ""
        checks = f"People's grades of {counted(self.labels + self.reused, 'item')}"
        shown = f"{checks} show that {candidate} is"
        if self.verdict == "better":
            claim = (
                "within the margin" if self.margin else "better" if self.bar is None else "to meet the bar"
            )
            return f"Certified {claim}{where}", f"{shown} {good}{where}. {self._risk}", "good"
        if self.verdict == "worse":
            claim = "worse" if self.bar is None else "to miss the bar"
            return f"Shown {claim}{where}", f"{shown} {bad}{where}. {self._risk}", "bad"
        headline = "Undecided"
        if self.reason == "labels wanted":
            headline, statement = (
                "Labels wanted",
                f"It is too early to say whether {candidate} is {good}{where}.",
            )
        elif self.reason == "within tolerance":
            close = f"within {self.tolerance * self._scale:g} {self._unit} of zero"
            headline, statement = "Within the tolerance", f"{checks} show that the gain{where} is {close}."
        elif self.scope == "set" and self.graded_gain is not None and not self.cannot_tell:
            headline = "Level on these items"
            statement = f"With every item graded, {candidate} is neither {good} nor {bad}."
        else:
            unsettled = f"{checks} do not settle whether {candidate} is {good}{where}."
            statement = f"{unsettled} That is no evidence of harm. {_WHY_STOPPED[self.reason]}"
        return (
            headline,
            f"{statement} The chance of a false approval is held to {percent(self.alpha)}.",
            "neutral",
        )

    def _next_step(self) -> str:
        if self.verdict != "undecided" or self.reason == "within tolerance":
            return ""
        if not self.finished:
            return self._check_more(self.reused * (self.scope != "set"))
        if self.scope == "set":
            return "" if self.next_budget is None else f"To go on, extend the budget to {self.next_budget:,}."
        on_the_set = (
            f"{setting('scope', 'set')} reuses these grades to say which is better on these items alone."
        )
        step = "To settle this question, audit a larger, fresh set of items."
        if self.next_budget is not None:
            stricter = "The labels so far are reused, but the test is stricter."
            step = f"To go on, extend the budget to {self.next_budget:,}. {stricter}"
        return f"{step} Or an audit with {on_the_set}"

    def _judge_table(self, names: Sequence[str]) -> Table:
        forms = self._amount, self._amount, "{:.0%}".format, "{:.2f}".format
        rows = [
            (
                names[number] if names else f"Judge {number + 1}",
                *("unknown" if x is None else form(x) for form, x in zip(forms, astuple(judge), strict=True)),
            )
            for number, judge in enumerate(self.judges)
        ]
        return Table(
            "The judge against people",
            ("Judge", "Gain it reports", "Flatters candidate by", "Agrees with people", "Correlation"),
            rows,
            f"Gains are {'in ' * (self._scale == 100)}{self._unit}. These are estimates; the verdict does "
            "not rest on them.",
        )
