"""The result of a certification."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from decimal import ROUND_DOWN, Context
from typing import Any

from truegain.certification.assumptions import FAIR_MISTAKES
from truegain.certification.diagnosis import Diagnosis
from truegain.core.interval import Interval
from truegain.core.results import Result, Verdict
from truegain.core.slices import Slice, slice_table
from truegain.core.summary import NAMELESS, Bar, IntervalChart, Names, Summary, Table
from truegain.core.wording import between, counted, percent

NO_DISAGREEMENT = "Check that the columns are the right ones, or test on items where the models differ."
_ASK_PEOPLE = "have people label a random sample of the items on which the two models disagree."
_NEXT_STEPS = {
    "better": f"For a verdict that assumes nothing about the judge, {_ASK_PEOPLE}",
    "worse": f"If you doubt the judge, {_ASK_PEOPLE}",
    "undecided": f"To settle it, {_ASK_PEOPLE}",
    "more_records": f"Collect a fresh, larger sample, or {_ASK_PEOPLE}",
    "not_identified": f"More labels from this judge are unlikely to help, so {_ASK_PEOPLE}",
    "no_disagreement": NO_DISAGREEMENT,
}


@dataclass(frozen=True)
class Certificate(Result):
    """A verdict on one candidate, with its level, method and assumptions. It prints as sentences.

    It is true, and ``accepted``, only if the verdict is ``"better"`` under a budget that you stated, and no
    other blocker stands. False is not a finding of harm.

    Attributes:
        verdict: ``"better"``, ``"worse"`` or ``"undecided"``, if the assumptions hold.
        bound: Positive exactly when the verdict is ``"better"``. For ``"hoeffding"`` it is the paper's L;
            otherwise it is ``interval.low``.
        epsilon_max: The verdict is ``"better"`` under every budget below this one; None if not even at zero.
        n: The number of records.
        alpha: The largest probability of certifying a candidate that is no better.
        epsilon: The budget: how far, in total variation, the noise may be from the assumed channel. None
            if you stated none; the figures are then those for a budget of zero.
        method: ``"betting"``, ``"hoeffding"`` or, from a ``Monitor``, ``"monitor"``.
        terms: The quantities behind the verdict. Those given per class follow the order of ``classes``.
        assumptions: The conditions under which the verdict holds, as sentences.
        interval: Bounds on the true gain. Each end fails with probability at most ``alpha``.
        diagnosis: Why the verdict is not ``"better"``; None if it is.
        classes: The label set.
        slices: With ``by``, the gain on each slice.
        notes: What the check of the labels noticed, such as merged spellings.
    """

    verdict: Verdict
    bound: float
    epsilon_max: float | None
    n: int
    alpha: float
    epsilon: float | None
    method: str
    terms: Mapping[str, Any]
    assumptions: tuple[str, ...]
    interval: Interval
    diagnosis: Diagnosis | None
    classes: tuple[Hashable, ...]
    slices: tuple[Slice, ...] = ()
    notes: tuple[str, ...] = ()

    def summary(self, names: Names = NAMELESS) -> Summary:
        """The verdict in words, calling the policies and the judge by these names."""
        candidate, incumbent = names.of("candidate"), names.of("incumbent")
        condition = f"the mistakes of {self._judge(names)} {FAIR_MISTAKES}"
        if self.epsilon:
            condition += f", apart from {percent(self.epsilon)} of its labels"
        headline, statement = {
            "better": (
                "Better, on a condition" if self.epsilon is None else "Certified under your stated budget",
                f"If {condition}, {candidate} is more accurate than {incumbent}.",
            ),
            "worse": (
                "Worse, on a condition",
                f"If {condition}, {candidate} is less accurate than {incumbent}.",
            ),
            "undecided": (
                "Not certified",
                f"The judge's labels do not show that {candidate} beats {incumbent}. Nor do they show harm.",
            ),
        }[self.verdict]
        facts = [("True gain", f"{self.interval.in_points()}, if the assumptions hold")]
        if self.epsilon_max is not None:
            tolerated = (
                f"epsilon_max is {_rounded_down(self.epsilon_max)}: a gain is shown if, on every item, fewer "
                "of the labels than that are biased, for instance by copying the candidate."
            )
            facts.append(("Fragility", tolerated))
        if self.diagnosis is not None:
            facts.append(("Why not", str(self.diagnosis)))
        facts.append(
            ("Records", count_records(self.n, self.terms["disagreements"], self.terms.get("clusters")))
        )
        facts.append(("Test", describe_test(self.method, self.alpha, self.epsilon)))
        return Summary(
            headline,
            f"{statement} Under the assumptions, the chance of a false approval is at most "
            f"{percent(self.alpha)}.",
            facts,
            notes=self.notes,
            assumptions=self.assumptions,
            next_step=_NEXT_STEPS[self.verdict if self.diagnosis is None else self.diagnosis.kind],
            tables=[slice_table("Gain by slice", self.slices)] if self.slices else [],
            charts=[IntervalChart([Bar("From the judge, if the condition holds", self.interval, "noisy")])],
            tone="bad" if self.verdict == "worse" else "neutral",
            gate=self.gate,
        )

    def _judge(self, names: Names) -> str:
        return names.of("judge")


def judge_table(certificates: Mapping[str, Certificate], title: str) -> Table:
    """What each judge's labels find by themselves."""
    rows = [
        (
            judge,
            one.verdict,
            between(*one.interval, scale=100),
            "none" if one.epsilon_max is None else _rounded_down(one.epsilon_max),
        )
        for judge, one in certificates.items()
    ]
    caption = (
        f"Each finding holds only if that judge's mistakes {FAIR_MISTAKES}. The last column is the share of "
        "its labels that may be biased before a gain is lost."
    )
    return Table(title, ("Judge", "Finding", "Gain, points", "Bias tolerated"), rows, caption)


def count_records(n: int, disagreements: int, clusters: int | None) -> str:
    """How many records there are, and on how many the models differ."""
    grouped = "" if clusters is None else f" in {counted(clusters, 'cluster')}"
    return f"{n:,}{grouped}; the models differ on {disagreements:,} ({percent(disagreements / max(n, 1))})"


def describe_test(method: str, alpha: float, epsilon: float | None) -> str:
    """A test's method, level and budget."""
    budget = "not stated" if epsilon is None else percent(epsilon)
    return f"{method}, level {percent(alpha)}, budget {budget} (the share of labels that may be biased)"


def _rounded_down(budget: float) -> str:
    """So that the printed budget is itself tolerated."""
    return f"{Context(prec=3, rounding=ROUND_DOWN).create_decimal(100 * budget):f}%"
