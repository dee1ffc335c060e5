"""What to take from the files of an evaluation. Every command's checks take this one request."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Literal

from truegain.core.settings import setting
from truegain.core.spelling import canonical

_LISTS = ("score", "by", "names", "candidate", "report", "classes", "preference", "sides", "missing", "show")


@dataclass(frozen=True, kw_only=True)
class Request:
    """The settings of `read_items`. Fields that are not named are found unaided, where that is unambiguous.

    Attributes:
        score: The scorer, metric or column of each judge.
        higher_is_better: The direction of the scores, or `lower_is_better`. One of them is needed unless the
            log, the cells or a name such as "accuracy" says which it is.
        id: The field that names each item. Here and below, a nested field goes by its dotted path.
        question: The field that every run of one item has in common.
        answer: What the system said.
        reference: The expected answer.
        cluster: The passage, patient or conversation that several items share.
        by: Fields that put the items into slices.
        range: The lowest and highest possible score.
        empty: Whether runs without a score are refused, dropped or given the lowest score.
        missing: Cells that stand for a failed grading, such as "-1".
        encoding: That of any text file which is not UTF-8 and has no byte-order mark.
        task: The task to take from a folder of logs, or a pattern such as "mmlu_*".
        filter: The lm-evaluation-harness filter whose scores count.
        worksheet: The worksheet of a workbook.
        names: What to call the systems, the incumbent first.
        system: In a table with a row per system and item, the column that names the system.
        incumbent: In a single file, the system or column in use.
        candidate: In a single file, the systems or columns that might replace it.
        report: Judges' class labels, where the systems' columns are class labels too.
        truth: True class labels, in place of a judge's.
        classes: Every class that can occur.
        preference: Judges' choices between the two systems.
        sides: How those columns write a win for the first side, and for the second.
        tie: How they write a tie, if not in words.
        alone: Read one system, to be set against a bar.
        every_system: Take all the systems that a single file holds.
        texts: Keep questions, references and answers, for people to grade. A judge's failed grading is
            then only a gap, and `empty` concerns crashed runs alone.
        messages: The column of whole conversations.
        show: Further columns of each system's own for people to read.
        human: The column of grades that people have given already, or a table whose column is "grade".
        human_file: The table with that column, if it is not beside the scores.
        human_is_random: Those grades are a random sample, so an equal answer outside it does not share them.
    """

    score: Sequence[str] = ()
    higher_is_better: bool | None = None
    lower_is_better: bool | None = None
    id: str | None = None
    question: str | None = None
    answer: str | None = None
    reference: str | None = None
    cluster: str | None = None
    by: Sequence[str] = ()
    range: tuple[float, float] = (0.0, 1.0)
    empty: Literal["error", "drop", "lowest"] = "error"
    missing: Sequence[str] = ()
    encoding: str | None = None
    task: str | None = None
    filter: str | None = None
    worksheet: str | None = None
    names: Sequence[str] = ()
    system: str | None = None
    incumbent: str | None = None
    candidate: Sequence[str] = ()
    report: Sequence[str] = ()
    truth: str | None = None
    classes: Sequence[str] = ()
    preference: Sequence[str] = ()
    sides: Sequence[str] = ()
    tie: str | None = None
    alone: bool = False
    every_system: bool = False
    texts: bool = False
    messages: str | None = None
    show: Sequence[str] = ()
    human: Any = None
    human_file: Any = None
    human_is_random: bool = False

    def __post_init__(self) -> None:
        for name in _LISTS:
            value = getattr(self, name) or ()
            values = tuple(map(str, [value] if isinstance(value, str | int | float) else value))
            object.__setattr__(self, name, values)
        object.__setattr__(self, "range", tuple(map(float, self.range)))
        if self.human is not None and (not isinstance(self.human, str) or _names_a_file(self.human)):
            object.__setattr__(self, "human_file", self.human)
            object.__setattr__(self, "human", None)
        if self.human_file is not None and self.human is None:
            object.__setattr__(self, "human", "grade")
        for name, other in permutations(("higher_is_better", "lower_is_better")):
            if getattr(self, name) not in (None, True, False):
                raise ValueError(f"{setting(name)} must be True or False, got {getattr(self, name)!r}")
            if getattr(self, name) is not None and not getattr(self, name) and not getattr(self, other):
                object.__setattr__(self, other, True)

    def check(self) -> None:
        """Refuse settings of `read_items` that contradict each other."""
        for name in _LISTS:
            if len(set(values := getattr(self, name))) < len(values):
                raise ValueError(f"{setting(name)} names the same thing twice")
        low, high = self.range
        if not -math.inf < low < high < math.inf:
            raise ValueError(
                f"{setting('range')} needs two finite numbers, the lower first, got {low:g} and {high:g}"
            )
        if self.empty not in ("error", "drop", "lowest"):
            raise ValueError(f"{setting('empty')} must be 'error', 'drop' or 'lowest', got {self.empty!r}")
        for rivals in (("score", "report", "truth", "preference"), ("higher_is_better", "lower_is_better")):
            if len(given := [setting(name) for name in rivals if getattr(self, name)]) > 1:
                raise ValueError(f"give only one of {' and '.join(given)}")
        if self.kind != "grades" and (self.range != (0, 1) or self.lower_is_better):
            raise ValueError(f"{self.kind} take no {setting('range')} or {setting('lower_is_better')}")
        if self.kind != "grades" and self.human in (*self.labels, *self.preference, *self.systems):
            raise ValueError(f"{setting('human')} needs a column of its own, not {self.human!r}")
        for name, kind in (("classes", "classes"), ("sides", "preferences"), ("tie", "preferences")):
            if getattr(self, name) not in (None, ()) and self.kind != kind:
                needed = setting("report" if kind == "classes" else "preference")
                raise ValueError(f"{setting(name)} applies only with {needed}")
        if self.incumbent in self.candidate or (len(self.systems) == 1 and not self.alone):
            raise ValueError(
                f"{setting('incumbent')} and {setting('candidate')} go together, and must differ"
            )
        if self.preference and len(self.systems) != 2:
            raise ValueError(
                f"{setting('preference')} needs {setting('incumbent')} and one {setting('candidate')}"
            )

    @property
    def kind(self) -> Literal["grades", "classes", "preferences"]:
        return "classes" if self.labels else "preferences" if self.preference else "grades"

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns of classes that the systems' answers are held against."""
        return tuple(self.report) if self.truth is None else (self.truth,)

    @property
    def label_columns(self) -> dict[str, str]:
        """Each column of classes by its role: "incumbent", "candidate", "report", "report 2" and so on."""
        columns = {"incumbent": self.incumbent, **numbered("candidate", self.candidate)}
        columns |= {**numbered("report", self.report), "truth": self.truth}
        return {role: name for role, name in columns.items() if name is not None}

    @property
    def systems(self) -> tuple[str, ...]:
        """The systems that were asked for by name, the incumbent first."""
        return tuple(name for name in (self.incumbent, *self.candidate) if name is not None)

    @property
    def groups(self) -> tuple[str, ...]:
        """The fields that put items into clusters or slices."""
        return tuple(dict.fromkeys(name for name in (self.cluster, *self.by) if name is not None))

    @property
    def human_column(self) -> str | None:
        """The column of people's grades, if it stands beside the scores."""
        return self.human if self.human_file is None else None

    def is_empty(self, cell: str) -> bool:
        """Whether a cell holds no label. A declared class is not mistaken for a mark that it resembles."""
        label = canonical(cell)
        if not label or cell.strip() in self.missing:
            return True
        return label in map(canonical, self.missing) and cell.strip() not in self.classes


def _names_a_file(name: str) -> bool:
    is_table = name.lower().endswith((".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx"))
    return is_table or os.path.isfile(name)  # noqa: PTH113


def numbered(role: str, names: Sequence[str]) -> dict[str, str]:
    return {f"{role} {k}" if k > 1 else role: name for k, name in enumerate(names, 1)}
