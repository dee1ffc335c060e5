"""The options of `certify`, `sample` and `plan`, in the form that a receipt stores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from truegain.core.settings import setting
from truegain.core.wording import quoted
from truegain.reading.request import Request

MODELS = ("incumbent", "candidate")
EMPTY_LABEL = ""


@dataclass(frozen=True)
class Layout:
    """Which column plays which part, and how to read it. A receipt stores these fields.

    A column inside a nested record is named by a dotted path. Where several files have a column of one
    name, put the file's name before it: ``old.answer`` is the column ``answer`` of ``old.jsonl``.

    Attributes:
        incumbent: The answers of the model in use.
        candidate: The answers of the model that would replace it.
        report: A judge's noisy labels. Of a list, all but the first go to `more_reports`.
        gold: True labels, empty where there are none.
        cluster: What several dependent rows share.
        witnesses: Pairs of a label and a true/false column that marks where it is unlikely.
        classes: Every label that can occur. By default, those seen.
        missing: Texts that stand for an empty cell.
        empty: "error" refuses empty cells, "drop" leaves their rows out, "label" makes them a class.
        worksheet: The worksheet to read in a workbook.
        more_reports: The labels of further judges.
        id: The column that names each item. Several files are joined by it.
        by: A column by whose values the result is broken down.
        files: What to call each of several files. By default, its name without the ending.
    """

    incumbent: str
    candidate: str
    report: str | None = None
    gold: str | None = None
    cluster: str | None = None
    witnesses: Sequence[Sequence[str]] = ()
    classes: Sequence[str] | None = None
    missing: Sequence[str] = ()
    empty: str = "error"
    worksheet: str | None = None
    more_reports: Sequence[str] = ()
    id: str | None = None
    by: str | None = None
    files: Sequence[str] = ()

    def __post_init__(self) -> None:
        if isinstance(self.report, list | tuple):
            first, *others = dict.fromkeys(self.report or [None])
            object.__setattr__(self, "report", first)
            object.__setattr__(self, "more_reports", [*others, *self.more_reports])
        if self.empty not in ("error", "drop", "label"):
            raise ValueError(f"empty must be 'error', 'drop' or 'label', got {self.empty!r}")

    @cached_property
    def request(self) -> Request:
        """The same, as the checks that all commands share take it."""
        return Request(
            incumbent=self.incumbent,
            candidate=[self.candidate],
            report=[] if self.report is None else [self.report, *self.more_reports],
            classes=list(dict.fromkeys(self.classes or ())),
            missing=self.missing,
            id=self.id,
        )

    def names(self, *, with_gold: bool) -> dict[str, str]:
        """Each role's column."""
        others = {"cluster": self.cluster, "gold": self.gold if with_gold else None, "by": self.by}
        names = self.request.label_columns | {role: name for role, name in others.items() if name is not None}
        for label, name in self.witnesses:
            if names.setdefault(f"witness {label}", name) != name:
                raise ValueError(f"{setting('witness')} gives two columns for the label {quoted(label)}")
        return names
