"""Checking a user's columns and counting them into a table."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from truegain.certification.table import Codes, CountTable, Mask, collapse
from truegain.core.counting import count_rows
from truegain.core.label_check import Labels
from truegain.core.labels import Column, classify, common_length, read_complete_column, read_counts
from truegain.core.slices import check_slice_count
from truegain.core.wording import listed


def tabulate(
    incumbent: Any,
    candidate: Any,
    report: Any,
    *,
    witnesses: Mapping[Any, Any] | None = None,
    counts: Any = None,
    classes: Any = None,
    clusters: Any = None,
) -> CountTable:
    """Check the columns and count their distinct rows. The arguments are those of `truegain.certify`."""
    return tabulate_slices(
        incumbent, candidate, report, witnesses=witnesses, counts=counts, classes=classes, clusters=clusters
    )[0]


def tabulate_slices(
    incumbent: Any,
    candidate: Any,
    report: Any,
    *,
    witnesses: Mapping[Any, Any] | None = None,
    counts: Any = None,
    classes: Any = None,
    clusters: Any = None,
    by: Any = None,
    exact: bool = False,
) -> tuple[CountTable, dict[Hashable, CountTable]]:
    """The table of all records, and one for each value of `by`. `exact` is as in `check_labels`."""
    labelled = {"incumbent": incumbent, "candidate": candidate, "report": report}
    given = labelled | {name: x for name, x in (("clusters", clusters), ("by", by)) if x is not None}
    columns = {name: read_complete_column(values, name) for name, values in given.items()}
    rows = common_length(columns)
    masks = _read_witnesses(witnesses, rows)
    cells, totals = count_rows(
        [*(column.codes for column in columns.values()), *masks.values()],
        [len(column.labels) for column in columns.values()] + [2] * len(masks),
        None if counts is None else read_counts(counts, rows),
    )
    counted = {name: Column(cells[j], column.labels) for j, (name, column) in enumerate(columns.items())}
    given |= {"counts": counts} | {f"witnesses[{k!r}]": mask for k, mask in (witnesses or {}).items()}
    labels, codes = classify(
        {name: counted[name] for name in labelled}, totals, classes, given=given, exact=exact
    )
    regions = _regions(labels, dict(zip(masks, cells[len(columns) :], strict=True)))
    groups = None if clusters is None else counted["clusters"].ranks()

    def table_of(part: slice | Codes) -> CountTable:
        return collapse(
            labels.classes,
            [column[part] for column in codes.values()],
            totals[part],
            {k: region[part] for k, region in regions.items()},
            None if groups is None else np.unique(groups[part], return_inverse=True)[1],
        )

    whole = replace(table_of(slice(None)), notes=labels.notes, blockers=labels.blockers)
    if by is None:
        return whole, {}
    parts = counted["by"].parts()
    check_slice_count(len(parts))
    if len(parts) > 1 and (counted["by"].recoded(_positions(labels, parts)) == codes["report"]).all():
        raise ValueError(
            "by repeats the judge's labels. Within such a slice the judge can only agree with itself"
        )
    return whole, {name: table_of(part) for name, part in parts.items()}


def _positions(labels: Labels, cells: Iterable[Hashable]) -> dict[Hashable, int]:
    """The class index of each cell that spells a class."""
    index = {label: k for k, label in enumerate(labels.classes)}
    return {cell: index[label] for cell in cells if (label := labels.find(cell)) is not None}


def _regions(labels: Labels, masks: Mapping[Hashable, Codes]) -> dict[int, Mask]:
    if not masks:
        return {}
    index = _positions(labels, masks)
    if labels.classes and (unknown := [label for label in masks if label not in index]):
        raise ValueError(
            f"witnesses has labels outside the classes {listed(labels.classes)}: {listed(unknown)}"
        )
    if len(set(index.values())) < len(index):
        raise ValueError(f"witnesses has two spellings of one class: {listed(index)}")
    return {k: masks[label].astype(bool) for label, k in sorted(index.items(), key=lambda item: item[1])}


def _read_witnesses(witnesses: Mapping[Any, Any] | None, rows: int) -> dict[Hashable, Mask]:
    if witnesses is None:
        return {}
    if not isinstance(witnesses, Mapping):
        raise ValueError(f"witnesses must map each label to a boolean mask, got {type(witnesses).__name__}")
    masks = {label: np.asarray(mask) for label, mask in witnesses.items()}
    for label, mask in masks.items():
        if mask.shape != (rows,):
            raise ValueError(
                f"witnesses[{label!r}] must be a mask of shape ({rows},), got shape {mask.shape}"
            )
        if rows and mask.dtype != bool:
            raise ValueError(f"witnesses[{label!r}] must be a boolean mask, got dtype {mask.dtype}")
    return masks
