"""The result of a test on gold labels."""

from dataclasses import dataclass
from typing import Any

from truegain.certification.certificate import NO_DISAGREEMENT, count_records
from truegain.certification.comparators import sign_test
from truegain.core.interval import Interval
from truegain.core.results import Result, Verdict
from truegain.core.slices import Slice, slice_table
from truegain.core.summary import NAMELESS, Bar, IntervalChart, Names, Summary
from truegain.core.wording import counted, listed, percent
from truegain.gold.channel import ChannelCheck
from truegain.gold.parts import ClassGain


@dataclass(frozen=True)
class GoldCertificate(Result):
    """The verdict of the gold labels, with its assumptions. It prints as sentences.

    Attributes:
        verdict: ``"better"`` exactly when ``interval.low`` is positive, or ``"worse"`` or ``"undecided"``.
        interval: ``low`` and ``high`` hold the true gain with probability at least ``confidence``.
        estimate: An estimate of the true gain; None if no disagreement has a gold label.
        p_value: That of the sign test; None for clustered records.
        wins: The labelled disagreements on which the candidate is right.
        losses: Those on which the incumbent is right, and those counted in ``skipped``.
        neither: Those on which both are wrong.
        skipped: The disagreements that a labeller left blank or could not tell. The interval's lower end
            gives them to the incumbent, and its upper end to the candidate.
        labelled_agreements: The other gold labels, which cannot tell the policies apart.
        disagreements: The records on which the policies differ, labelled or not.
        n: The number of records.
        n_clusters: The number of clusters; None if none were given.
        alpha: The largest probability of certifying a candidate that is no better.
        channel: The check of the report; None without one. Its ``contradicted`` says whether gold refutes
            the channel assumption, and its ``epsilon_min`` is the least budget that fits.
        assumptions: The conditions under which the verdict holds, as sentences.
        method: Always ``"gold"``.
        per_class: For each true class with a win or a loss, what it adds to the gain. That has the sign of
            the change in the class's recall. Empty beyond 1,000 classes.
        slices: With ``by``, the gain on each slice.
        notes: What the check of the labels noticed, such as merged spellings.
    """

    verdict: Verdict
    interval: Interval
    estimate: float | None
    p_value: float | None
    wins: int
    losses: int
    neither: int
    skipped: int
    labelled_agreements: int
    disagreements: int
    n: int
    n_clusters: int | None
    alpha: float
    channel: ChannelCheck | None
    assumptions: tuple[str, ...]
    method: str = "gold"
    per_class: tuple[ClassGain, ...] = ()
    slices: tuple[Slice, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def labelled(self) -> int:
        """The number of disagreements that have a gold label."""
        return self.wins + self.losses + self.neither

    @property
    def bound(self) -> float:
        """The lower end of the interval."""
        return self.interval.low

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        return super().to_dict() | {"labelled": self.labelled, "bound": self.bound}

    def summary(self, names: Names = NAMELESS) -> Summary:
        """The verdict in words, calling the policies and the judge by these names."""
        candidate, incumbent = names.of("candidate"), names.of("incumbent")
        headline, finding = {
            "better": ("Certified", f"show that {candidate} is more accurate than {incumbent}."),
            "worse": ("Worse", f"show that {candidate} is less accurate than {incumbent}."),
            "undecided": ("Not certified", f"do not show that {candidate} beats {incumbent}, nor any harm."),
        }[self.verdict]
        tables = [slice_table("Gain by slice", self.slices)] if self.slices else []
        if self.per_class:
            tables.append(
                slice_table("What each true class adds", self.per_class, part="Class", size="Labels")
            )
        return Summary(
            headline,
            f"The gold labels {finding} This rests on no judge, and the chance of a false approval is at "
            f"most {percent(self.alpha)}.",
            self._facts(),
            notes=[*self.notes, *self._remarks()],
            assumptions=self.assumptions,
            next_step=self._next_step(),
            tables=tables,
            charts=[IntervalChart([Bar("From the gold labels", self.interval)])],
            tone="bad" if self.verdict == "worse" else "neutral",
            gate=self.gate,
        )

    def _next_step(self) -> str:
        if not self.disagreements:
            return NO_DISAGREEMENT
        if self.verdict == "undecided" and self.skipped:
            return f"Label the {counted(self.skipped, 'row')} still undecided, and test again."
        return ""

    def _facts(self) -> list[tuple[str, str]]:
        test = "betting on clusters" if self.p_value is None else f"exact sign test, p = {self.p_value:.2g}"
        tally = f"the candidate is right on {self.wins:,}, the incumbent on {self.losses - self.skipped:,}"
        tally += f", neither on {self.neither:,}" if self.neither else ""
        return [
            ("True gain", self.interval.in_points()),
            ("Gold", f"{counted(self.labelled - self.skipped, 'disagreement')} labelled: {tally}"),
            ("Records", count_records(self.n, self.disagreements, self.n_clusters)),
            ("Test", f"{test}, level {percent(self.alpha)}"),
        ]

    def _remarks(self) -> list[str]:
        notes = [] if self.channel is None else [str(self.channel)]
        if self.skipped:
            notes.append(
                f"Drawn, but blank or 'cannot tell': {counted(self.skipped, 'row')}. They may be the hard "
                "ones, so they count against whichever verdict is claimed."
            )
        if self.labelled_agreements:
            notes.append(
                f"Not used: {counted(self.labelled_agreements, 'gold label')} on rows where the models "
                "agree, which cannot tell them apart."
            )
        leaning = [
            part.name
            for part in self.per_class
            if part.verdict == "undecided" and sign_test(part.losses, part.wins) <= self.alpha
        ]
        if leaning:
            notes.append(
                f"Too few to show a loss, the labels lean against the candidate on {listed(leaning)}."
            )
        return notes
