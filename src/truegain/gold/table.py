"""Records with a gold label on some rows, as integer codes."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from truegain.certification.table import Codes, Mask
from truegain.core.counting import count_rows
from truegain.core.label_check import Labels
from truegain.core.labels import (
    UNLABELLED,
    Column,
    classify,
    common_length,
    in_order,
    read_column,
    read_complete_column,
    read_counts,
)
from truegain.core.slices import check_slice_count

SKIPPED = UNLABELLED - 1
_CANNOT_TELL = ("cannot tell", "can't tell", "can’t tell", "?")
_NO_LABELS = Labels((), {})


@dataclass(frozen=True, eq=False)
class GoldTable:
    """Class indices per row, with `UNLABELLED` where gold is absent, or `SKIPPED` if nobody could tell."""

    n_classes: int
    incumbent: Codes
    candidate: Codes
    gold: Codes
    counts: Codes
    report: Codes | None
    clusters: Codes | None
    labels: Labels = _NO_LABELS
    slices: Codes | None = None
    slice_names: tuple[Hashable, ...] = ()

    @property
    def disagrees(self) -> Mask:
        return self.incumbent != self.candidate

    @property
    def checked(self) -> Mask:
        """The disagreements that have a gold label."""
        return self.disagrees & (self.gold >= 0)

    @property
    def wins(self) -> Mask:
        return self.disagrees & (self.gold == self.candidate)

    @property
    def losses(self) -> Mask:
        return self.disagrees & (self.gold == self.incumbent)

    def total(self, rows: Mask) -> int:
        return int(self.counts[rows].sum())

    def skipped_as(self, answers: Codes) -> "GoldTable":
        """The table if these were the true labels of the skipped rows."""
        skipped = self.gold == SKIPPED
        return replace(self, gold=np.where(skipped, answers, self.gold)) if skipped.any() else self

    def collapsed(self) -> "GoldTable":
        """The same records with equal rows summed and sorted."""
        absent = np.zeros_like(self.gold)
        columns = [self.incumbent, self.candidate, self.gold - SKIPPED]
        columns += [absent if column is None else column for column in (self.report, self.clusters)]
        columns += [] if self.slices is None else [self.slices]
        sizes = [int(column.max(initial=0)) + 1 for column in columns]
        (incumbent, candidate, gold, report, clusters, *slices), counts = count_rows(
            columns, sizes, self.counts
        )
        return GoldTable(
            self.n_classes,
            incumbent,
            candidate,
            gold + SKIPPED,
            counts,
            None if self.report is None else report,
            None if self.clusters is None else np.unique(clusters, return_inverse=True)[1],
            self.labels,
            slices[0] if slices else None,
            self.slice_names,
        )


def read_rows(
    incumbent: Any,
    candidate: Any,
    *,
    gold: Any = None,
    report: Any = None,
    counts: Any = None,
    classes: Any = None,
    clusters: Any = None,
    by: Any = None,
) -> GoldTable:
    """Check and encode the columns, keeping the order of the rows. Rows with a count of zero are left out."""
    given = {"incumbent": incumbent, "candidate": candidate}
    optional = {"report": report, "gold": gold, "clusters": clusters, "by": by}
    given |= {name: values for name, values in optional.items() if values is not None}
    columns = {
        name: (read_column if name == "gold" else read_complete_column)(values, name)
        for name, values in given.items()
    }
    size = common_length(columns)
    weights = np.ones(size, np.int64) if counts is None else read_counts(counts, size)
    if not weights.all():
        columns = {name: Column(column.codes[weights > 0], column.labels) for name, column in columns.items()}
        weights = weights[weights > 0]
    groups, slices = columns.pop("clusters", None), columns.pop("by", None)
    unsure = _take_out_doubts(columns, classes) if "gold" in columns else False
    labels, codes = classify(columns, weights, classes, given=given | {"counts": counts})
    names = () if slices is None else in_order(slices.tally(weights))
    check_slice_count(len(names))
    return GoldTable(
        len(labels.classes),
        codes["incumbent"],
        codes["candidate"],
        np.where(unsure, SKIPPED, codes.get("gold", np.full(len(weights), UNLABELLED))),
        weights,
        codes.get("report"),
        None if groups is None else groups.ranks(),
        labels,
        None if slices is None else slices.recoded({name: k for k, name in enumerate(names)}),
        names,
    )


def _take_out_doubts(columns: dict[str, Column], classes: Any) -> Mask:
    """Blank the gold labels that say "cannot tell" or "?", unless that is a class, and mark their rows."""
    gold, answers = columns["gold"], [*columns["incumbent"].labels, *columns["candidate"].labels]
    marks = {*_CANNOT_TELL} - {*map(_folded, answers if classes is None else classes)}
    doubts = [_folded(label) in marks for label in gold.labels]
    blanked = [None if doubt else label for label, doubt in zip(gold.labels, doubts, strict=True)]
    columns["gold"] = Column(gold.codes, blanked)
    return np.array(doubts, bool)[gold.codes]


def _folded(label: Hashable) -> str:
    return str(label).strip().casefold()
