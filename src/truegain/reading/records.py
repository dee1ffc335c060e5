"""From a user's files to the columns that the library takes."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from truegain.core.gate import Blocker
from truegain.core.label_check import Labels
from truegain.core.settings import setting
from truegain.core.spelling import canonical, group_names
from truegain.core.wording import counted, listed, quoted
from truegain.reading.class_labels import check_stray_rows, checked_labels
from truegain.reading.files import File, several
from truegain.reading.gaps import are_few
from truegain.reading.grades import CANNOT_TELL, GAPS
from truegain.reading.groups import (
    MOST_GROUPS,
    Groups,
    Mask,
    count_groups,
    find_columns,
    find_first_row,
    first_row,
)
from truegain.reading.label_files import open_tables
from truegain.reading.layout import EMPTY_LABEL, MODELS, Layout
from truegain.reading.names import names_a_model
from truegain.reading.repeats import find_repeats
from truegain.reading.request import numbered
from truegain.reading.source import Source
from truegain.reading.table import Table

_INSIDE = {"true": True, "t": True, "yes": True, "y": True, "1": True}
_INSIDE |= {"false": False, "f": False, "no": False, "n": False, "0": False}

Column = NDArray[np.object_]


@dataclass(frozen=True)
class Records:
    """A checked table, as groups of equal rows with their counts.

    Attributes:
        layout: How it was read.
        incumbent: Each group's label, in the spelling of `classes`. So too `candidate`.
        reports: Each judge's labels, by the name of its column.
        gold: The gold labels, with None where there is none.
        skipped: The groups that a labeller passed over or could not decide.
        unfilled: Those after the last label on a sheet.
        clusters: Each group's cluster. So too `slices`.
        witnesses: For each label, the groups in its witness region.
        counts: The rows in each group.
        classes: The labels, in lower case unless that would merge two. `spelled` has their own spelling.
        dropped_rows: The rows left out for an empty cell.
        empty_labels: The empty cells that were counted as a class.
        lost: The rows, dropped or unmatched, on which the candidate might have lost.
        unmatched: For each of several files, the rows left out for lack of a match.
        notes: What was noticed or done.
        blockers: What could overturn a verdict.
        at_stake: Blockers that matter only if they could undo the gain, with the most rows that each costs.
        groups: The same groups as the file spells them.
        doubts: For each sign that rows share a source, its blocker, and the same records in those clusters.
    """

    layout: Layout
    incumbent: Column
    candidate: Column
    reports: dict[str, Column]
    gold: Column | None
    skipped: Mask
    unfilled: Mask
    clusters: Column | None
    slices: Column | None
    witnesses: dict[str, Mask]
    counts: NDArray[np.int64]
    classes: list[str]
    spelled: dict[str, str]
    dropped_rows: int
    empty_labels: int
    lost: int
    unmatched: dict[str, int]
    notes: list[str]
    blockers: list[Blocker]
    at_stake: dict[Blocker, int]
    groups: Groups
    doubts: dict[Blocker, "Records"] = field(default_factory=dict)

    @property
    def report(self) -> Column | None:
        """The first judge's labels."""
        return next(iter(self.reports.values()), None)

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments that every library call shares."""
        return {"counts": self.counts, "classes": self.classes, "clusters": self.clusters}


class SheetLabels(Protocol):
    """Gold labels for some `rows` of a table, kept outside it."""

    @property
    def rows(self) -> Collection[int]: ...

    def joined(self, groups: Groups) -> Groups: ...

    def gaps(self, groups: Groups) -> tuple[Mask, Mask]: ...


def read_records(files: File | Sequence[File], layout: Layout, *, encoding: str | None = None) -> Records:
    """Read and check a table, or several that are joined by id.

    Args:
        files: One path or data frame, or several.
        layout: Which column plays which part.
        encoding: The encoding of text that is not UTF-8.

    Returns:
        The ``Records``. Memory grows with the distinct rows, not with the length of the file.

    Raises:
        ValueError: If a file cannot be read, or could mean something else than it seems to.
    """
    with opened(files, layout, encoding=encoding) as table:
        return table.records()


@contextmanager
def opened(
    files: File | Sequence[File],
    layout: Layout,
    sheet: Callable[[Source, Layout], SheetLabels] | None = None,
    *,
    shown: Sequence[str] | None = (),
    encoding: str | None = None,
) -> Iterator["OpenTable"]:
    tables = open_tables(several(files), layout, with_gold=sheet is None, shown=shown, encoding=encoding)
    with tables as (source, layout):
        yield OpenTable(source, layout, None if sheet is None else sheet(source, layout))


class OpenTable:
    """A table that has been counted. It stays open, so that a message can name the line of a fault."""

    def __init__(self, source: Source, layout: Layout, sheet: SheetLabels | None) -> None:
        self.source, self.layout, self._sheet = source, layout, sheet
        self.request = layout.request
        self.positions = positions = find_columns(source, layout.names(with_gold=sheet is None))
        self._table = Table(source, self.request, source.name)
        self.ids = ids = self._table.role("id", unusual=True)
        if layout.id is None and ("cluster" in positions or ids in positions.values()):
            ids = None
        self._own_ids, self.groups = ids, self._counted(positions, ids)
        if "gold" in positions and names_a_model(name := source.title(positions["gold"])):
            message = (
                f"The gold labels, {quoted(name)}, seem to be a model's. Give those as {setting('report')}."
            )
            source.blockers.append(Blocker("judge-only", message))

    def _counted(self, positions: Mapping[str, int | str], ids: int | None = None) -> Groups:
        marked = list(self._sheet.rows) if self._sheet else []
        groups = count_groups(self.source, positions, marked_rows=marked, ids=ids)
        return self._sheet.joined(groups) if self._sheet else groups

    def records(self) -> Records:
        """Deal with empty cells, and refuse columns that cannot be what their role says."""
        records = self._records(self.groups, "cluster")
        repeats = find_repeats(self._table, self.positions, self._own_ids, ids_repeat=self.groups.ids_repeat)
        for message, source, distinct, rows in repeats:
            blocker = Blocker("dependent-items", message)
            if min(rows, distinct * len(self.groups.counts)) <= MOST_GROUPS // 2:
                records.doubts[blocker] = self._records(
                    self._counted({**self.positions, "id": f"({source})::TEXT"}), "id"
                )
            elif are_few(rows - distinct, rows):  # Too long to retest, and so some repeat by chance.
                records.notes.append(message)
            else:
                records.blockers.append(blocker)
        return records

    def _records(self, counted_groups: Groups, cluster_role: str) -> Records:
        source, layout, request = self.source, self.layout, self.request
        groups, lost = self._without_empty_cells(counted_groups)
        unsure, written = self._cannot_tell(groups), groups.columns.get("gold")
        gold_name = source.names[self.positions["gold"]] if "gold" in self.positions else str(layout.gold)
        decided = groups.only(~unsure)
        tally = None if written is None else (gold_name, decided.tally(decided.columns["gold"]))
        positions = {role: self.positions[role] for role in request.label_columns}
        tallies = {source.names[j]: groups.tally(groups.columns[role]) for role, j in positions.items()}
        labels = checked_labels(dict(tallies), tally, request, self._place)
        if not request.classes:
            check_stray_rows(source, positions, groups)
        keys = {cell: labels.keys[label] for cell, label in labels.class_of.items()}
        columns = {
            role: groups.columns[role].respelled(lambda cell: keys.get(cell, EMPTY_LABEL))
            for role in (*request.label_columns, "gold")
            if role in groups.columns
        }
        spelled = {key: str(label).strip() for label, key in labels.keys.items()}
        empties = sum(groups.tally(columns[role]).get(EMPTY_LABEL, 0) for role in request.label_columns)
        if empties:
            spelled[EMPTY_LABEL] = EMPTY_LABEL
            source.notes.append(f"Counted {counted(empties, 'empty cell')} as a label of its own.")
        gold = None
        if written is not None:
            gold = columns["gold"].array()
            gold[gold == EMPTY_LABEL] = None
        skipped, unfilled = self._sheet.gaps(groups) if self._sheet else np.zeros((2, len(unsure)), bool)
        if written is not None and self._sheet is None:
            # Both count against the claim. A receipt's digest has never held marks declared missing.
            unfilled = unsure & written.where(request.is_empty)
        incumbent = groups.columns["incumbent"]
        at_stake = source.at_stake | {
            each: groups.total(incumbent.where(own.__contains__)) for each, own in labels.strays.items()
        }
        if lost := lost + source.lost:
            message = (
                f"Left out for want of a match or a label: {counted(lost, 'row')}. If the candidate is wrong "
                "there and the incumbent right, no gain is shown. Supply them."
            )
            at_stake[Blocker("missing-rows", message)] = lost
        return Records(
            layout=layout,
            incumbent=columns["incumbent"].array(),
            candidate=columns["candidate"].array(),
            reports={
                name: columns[role].array() for role, name in numbered("report", request.report).items()
            },
            gold=gold,
            skipped=skipped | (unsure & ~unfilled),
            unfilled=unfilled,
            clusters=_group_column(groups, cluster_role),
            slices=_group_column(groups, "by"),
            witnesses=self._witness_masks(groups, labels),
            counts=groups.counts,
            classes=sorted(spelled),
            spelled=spelled,
            dropped_rows=int(counted_groups.counts.sum() - groups.counts.sum()),
            empty_labels=empties,
            lost=lost,
            unmatched=source.unmatched,
            notes=[*source.notes, *labels.notes],
            blockers=[*source.blockers, *(each for each in labels.blockers if each not in at_stake)],
            at_stake=at_stake,
            groups=groups,
        )

    def _place(self, name: str, cells: list[str]) -> str | None:
        source = self.source
        row = name in source.names and find_first_row(source, source.names.index(name), cells)
        return f"{source.name} at {source.place(row)}" if row else None

    def _cannot_tell(self, groups: Groups) -> Mask:
        """The groups whose gold cell says that a person could not decide, unless that is a class."""
        if "gold" not in groups.columns:
            return np.zeros(len(groups.counts), bool)
        answers = [
            cell for role in MODELS for cell in groups.columns[role].values if not self.request.is_empty(cell)
        ]
        marks = set(CANNOT_TELL) - set(map(canonical, self.request.classes or answers))
        # A declared mark is a person's doubt too, unless it is just how the table writes an empty cell.
        has_blanks = any(map(_is_blank, groups.columns["gold"].values))
        marks |= set(map(canonical, self.request.missing)) - ({""} if has_blanks else GAPS)
        return groups.columns["gold"].where(lambda cell: canonical(cell) in marks)

    def _without_empty_cells(self, groups: Groups) -> tuple[Groups, int]:
        """The groups that stay, and the number of other rows on which the models might differ."""
        source, layout, request = self.source, self.layout, self.request
        gaps = np.zeros(len(groups.counts), bool)
        for role, position in self.positions.items():
            is_label = role in request.label_columns
            if role in ("gold", "by") or (layout.empty == "label" and is_label):
                continue
            texts = groups.columns[role]
            cells = set(filter(request.is_empty if is_label else _is_blank, texts.values))
            empty, name = texts.where(cells.__contains__), quoted(source.names[position])
            is_priced = is_label and are_few(groups.total(empty), int(groups.counts.sum()))
            if empty.any() and layout.empty != "drop" and not is_priced:
                choices = f", or {setting('empty', 'label')} to count them as a class" if is_label else ""
                raise ValueError(
                    f"column {name} has {counted(groups.total(empty), 'empty cell')}, "
                    f"{first_row(source, position, list(cells))}. Fill them in, or pass "
                    f"{setting('empty', 'drop')} to leave those rows out{choices}"
                )
            gaps |= empty
        if gaps.all():
            raise ValueError(
                f"every row of {source.name} has an empty cell, so {setting('empty', 'drop')} leaves nothing"
            )
        if not gaps.any():
            return groups, 0
        source.notes.append(
            f"Dropped {groups.total(gaps):,} of {counted(int(groups.counts.sum()), 'row')} for an empty cell."
        )
        old, new = (groups.columns[role] for role in MODELS)
        may_differ = (old.array() != new.array()) | old.where(request.is_empty)
        return groups.only(~gaps), groups.total(gaps & may_differ)

    def _witness_masks(self, groups: Groups, labels: Labels) -> dict[str, Mask]:
        masks = {}
        for role, position in self.positions.items():
            if (given := role.removeprefix("witness ")) == role:
                continue
            if (label := labels.find(given)) is None:
                raise ValueError(
                    f"{setting('witness')} names {quoted(given)}, but the labels are {listed(labels.classes)}"
                )
            if labels.keys[label] in masks:
                raise ValueError(f"{setting('witness')} gives two columns for the label {quoted(given)}")
            texts = groups.columns[role]
            if unknown := [cell for cell in groups.tally(texts) if canonical(cell) not in _INSIDE]:
                raise ValueError(
                    f"witness column {quoted(self.source.names[position])} must hold true or false (or 1 or "
                    f"0), but it holds {listed(unknown)}, {first_row(self.source, position, unknown)}"
                )
            masks[labels.keys[label]] = texts.where(lambda cell: _INSIDE.get(canonical(cell), False))
        return masks


def _is_blank(cell: str) -> bool:
    return not ("!" <= cell < "~" or canonical(cell))


def _group_column(groups: Groups, role: str) -> Column | None:
    if (texts := groups.columns.get(role)) is None:
        return None
    names = group_names(groups.tally(texts), fold_case=role == "by")
    return texts.respelled(lambda cell: names.get(cell) or "(empty)").array()
