"""What to take from the files of an evaluation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from truegain.core.settings import setting


@dataclass(frozen=True, kw_only=True)
class Request:
    """The settings of `read_items`. Fields that are not named are found unaided, where that is unambiguous.

    Attributes:
        score: The scorer, metric or column of each judge. Higher is better.
        id: The field that names each item. Here and below, a nested field goes by its dotted path.
        question: The field that every run of one item has in common.
        answer: What the system said.
        reference: The expected answer.
        cluster: The passage, patient or conversation that several items share.
        by: Fields that put the items into slices.
        range: The lowest and highest possible score.
        empty: Whether runs without a score are refused, dropped or given the lowest score.
        task: The task to take from a folder of logs, or a pattern such as "mmlu_*".
        filter: The lm-evaluation-harness filter whose scores count.
        worksheet: The worksheet of a workbook.
        names: What to call the systems, the incumbent first.
        system: In a table with a row per system and item, the column that names the system.
        incumbent: In a single file, the system or column in use.
        candidate: In a single file, the systems or columns that might replace it.
        report: Judges' class labels, where the systems' columns are class labels too.
        classes: Every class that can occur.
        preference: Judges' choices between the two systems.
        sides: How those columns write a win for the first side, and for the second.
        texts: Keep questions, references and answers, for people to grade. A judge's failed grading is
            then only a gap, and `empty` concerns crashed runs alone.
    """

    score: Sequence[str] = ()
    id: str | None = None
    question: str | None = None
    answer: str | None = None
    reference: str | None = None
    cluster: str | None = None
    by: Sequence[str] = ()
    range: tuple[float, float] = (0.0, 1.0)
    empty: Literal["error", "drop", "lowest"] = "error"
    task: str | None = None
    filter: str | None = None
    worksheet: str | None = None
    names: Sequence[str] = ()
    system: str | None = None
    incumbent: str | None = None
    candidate: Sequence[str] = ()
    report: Sequence[str] = ()
    classes: Sequence[str] = ()
    preference: Sequence[str] = ()
    sides: Sequence[str] = ()
    texts: bool = False

    def __post_init__(self) -> None:
        for name in ("score", "by", "names", "candidate", "report", "classes", "preference", "sides"):
            value = getattr(self, name)
            values = (value,) if isinstance(value, str) else tuple(value)
            if len(set(values)) < len(values):
                raise ValueError(f"{setting(name)} names the same thing twice")
            object.__setattr__(self, name, values)
        low, high = map(float, self.range)
        object.__setattr__(self, "range", (low, high))
        if not -math.inf < low < high < math.inf:
            raise ValueError(
                f"{setting('range')} needs two finite numbers, the lower first, got {low:g} and {high:g}"
            )
        if self.empty not in ("error", "drop", "lowest"):
            raise ValueError(f"{setting('empty')} must be 'error', 'drop' or 'lowest', got {self.empty!r}")
        if (self.incumbent is None) != (not self.candidate) or self.incumbent in self.candidate:
            raise ValueError(
                f"{setting('incumbent')} and {setting('candidate')} go together, and must differ"
            )
        if sum(map(bool, (self.score, self.report, self.preference))) > 1:
            raise ValueError(
                f"give only one of {setting('score')}, {setting('report')} and {setting('preference')}"
            )
        if self.kind != "grades" and (self.incumbent is None or self.range != (0, 1)):
            raise ValueError(
                f"{setting('report' if self.report else 'preference')} needs one table with "
                f"{setting('incumbent')} and {setting('candidate')}, and takes no {setting('range')}"
            )
        if self.preference and len(self.candidate) > 1:
            raise ValueError(f"{setting('preference')} compares two systems, so it takes one candidate")
        for name, needed in (("classes", "report"), ("sides", "preference")):
            if getattr(self, name) and not getattr(self, needed):
                raise ValueError(f"{setting(name)} applies only with {setting(needed)}")

    @property
    def kind(self) -> Literal["grades", "classes", "preferences"]:
        return "classes" if self.report else "preferences" if self.preference else "grades"

    @property
    def systems(self) -> tuple[str, ...]:
        """The systems that were asked for by name, the incumbent first."""
        return () if self.incumbent is None else (self.incumbent, *self.candidate)

    @property
    def groups(self) -> tuple[str, ...]:
        """The fields that put items into clusters or slices."""
        return tuple(dict.fromkeys(name for name in (self.cluster, *self.by) if name is not None))
