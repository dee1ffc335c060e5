"""From a user's files to the columns that the library takes."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from truegain.core.gate import Blocker
from truegain.core.label_check import LabelError, Labels, Remedies, check_labels
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, quoted
from truegain.reading.files import File, local_file
from truegain.reading.groups import (
    MOST_LABELS,
    Groups,
    Mask,
    count_groups,
    find_columns,
    find_first_row,
    first_row,
    refuse_too_many_labels,
    too_many_labels,
)
from truegain.reading.joining import file_names, open_tables
from truegain.reading.layout import EMPTY_LABEL, MODELS, Layout
from truegain.reading.repeats import id_column, repeat_warnings
from truegain.reading.source import Source
from truegain.reading.stray_rows import check_stray_rows

_INSIDE = {"true": True, "t": True, "yes": True, "y": True, "1": True}
_INSIDE |= {"false": False, "f": False, "no": False, "n": False, "0": False}
# With more classes than this, answers are open-ended, and both models may well miss the true one.
_MOST_CLOSED_CLASSES = 20

Column = NDArray[np.object_]


@dataclass(frozen=True)
class Records:
    """A checked table, as groups of equal rows with their counts.

    Attributes:
        layout: How it was read.
        incumbent: Each group's label, in the spelling of `classes`. So too `candidate`.
        reports: Each judge's labels, by the name of its column.
        gold: The gold labels, with None where there is none.
        skipped: The groups that a labeller passed over on a sheet. `unfilled` are those after its last label.
        clusters: Each group's cluster. So too `slices`.
        witnesses: For each label, the groups in its witness region.
        counts: The rows in each group.
        classes: The labels, in lower case unless that would merge two. `spelled` has their own spelling.
        dropped_rows: The rows left out for an empty cell.
        empty_labels: The empty cells that were counted as a class.
        unmatched: For each of several files, the rows left out for lack of a match.
        notes: What was noticed or done. `warnings` are the remarks that could overturn a verdict.
        groups: The same groups as the file spells them.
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
    unmatched: dict[str, int]
    notes: list[str]
    warnings: list[str]
    blockers: list[Blocker]
    groups: Groups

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
        files: One path, or several.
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
    given = files if isinstance(files, Sequence) and not isinstance(files, str) else [files]
    if len(given) > 1 and not layout.files:
        layout = replace(layout, files=file_names(given))
    with ExitStack() as stack:
        tables = [stack.enter_context(local_file(file, encoding=encoding)) for file in given]
        source = stack.enter_context(open_tables(tables, layout, with_gold=sheet is None, shown=shown))
        yield OpenTable(source, layout, None if sheet is None else sheet(source, layout))


class OpenTable:
    """A table that has been counted. It stays open, so that a message can name the line of a fault."""

    def __init__(self, source: Source, layout: Layout, sheet: SheetLabels | None) -> None:
        self.source, self.layout, self._sheet = source, layout, sheet
        self.positions = positions = find_columns(source, layout.names(with_gold=sheet is None))
        few_valued = (*layout.label_roles, "gold")
        refuse_too_many_labels(source, [positions[role] for role in few_valued if role in positions])
        self.ids = ids = id_column(source, layout)
        if layout.id is None and ("cluster" in positions or ids in positions.values()):
            ids = None
        self.groups = count_groups(source, positions, marked_rows=list(sheet.rows) if sheet else (), ids=ids)
        if ids is not None and self.groups.ids_repeat:
            source.warnings += repeat_warnings(source, ids, positions.get("cluster"))
        if sheet is not None:
            self.groups = sheet.joined(self.groups)

    def records(self) -> Records:
        """Deal with empty cells, and refuse columns that cannot be what their role says."""
        source, layout = self.source, self.layout
        groups = self._without_empty_cells()
        labels = self._checked_labels(groups)
        keys = {cell: labels.keys[label] for cell, label in labels.class_of.items()}
        columns = {
            role: groups.columns[role].respelled(lambda cell: keys.get(cell, EMPTY_LABEL))
            for role in (*layout.label_roles, "gold")
            if role in groups.columns
        }
        spelled = {key: str(label).strip() for label, key in labels.keys.items()}
        empties = sum(groups.tally(columns[role]).get(EMPTY_LABEL, 0) for role in layout.label_roles)
        if empties:
            spelled[EMPTY_LABEL] = EMPTY_LABEL
            source.notes.append(f"Counted {counted(empties, 'empty cell')} as a label of its own.")
        gold = None
        if "gold" in columns:
            gold = columns["gold"].array()
            gold[gold == EMPTY_LABEL] = None
        clusters, slices = (
            groups.columns[role].respelled(lambda cell: cell.strip() or "(empty)").array()
            if role in groups.columns
            else None
            for role in ("cluster", "by")
        )
        skipped, unfilled = (
            self._sheet.gaps(groups) if self._sheet else np.zeros((2, len(groups.counts)), bool)
        )
        return Records(
            layout=layout,
            incumbent=columns["incumbent"].array(),
            candidate=columns["candidate"].array(),
            reports={name: columns[role].array() for role, name in layout.judges.items()},
            gold=gold,
            skipped=skipped,
            unfilled=unfilled,
            clusters=clusters,
            slices=slices,
            witnesses=self._witness_masks(groups, labels),
            counts=groups.counts,
            classes=sorted(spelled),
            spelled=spelled,
            dropped_rows=int(self.groups.counts.sum() - groups.counts.sum()),
            empty_labels=empties,
            unmatched=source.unmatched,
            notes=[*source.notes, *labels.notes],
            warnings=[*source.warnings, *labels.warnings],
            blockers=source.blockers,
            groups=groups,
        )

    def _without_empty_cells(self) -> Groups:
        source, layout, groups = self.source, self.layout, self.groups
        gaps, unanswered, abstained = np.zeros(len(groups.counts), bool), [], {}
        for role, position in self.positions.items():
            is_label = role in layout.label_roles
            if role in ("gold", "by") or (layout.empty == "label" and is_label):
                continue
            texts = groups.columns[role]
            cells = set(filter(layout.is_empty if is_label else _is_blank, texts.values))
            empty, name = texts.where(cells.__contains__), quoted(source.names[position])
            if empty.any() and layout.empty != "drop":
                choices = f", or {setting('empty', 'label')} to count them as a class" if is_label else ""
                raise ValueError(
                    f"column {name} has {counted(groups.total(empty), 'empty cell')}, "
                    f"{first_row(source, position, list(cells))}. Fill them in, or pass "
                    f"{setting('empty', 'drop')} to leave those rows out{choices}"
                )
            if empty.any() and role in MODELS:
                unanswered.append(f"{name} gave no answer on {counted(groups.total(empty), 'row')}")
            if role in layout.judges:
                abstained[name] = empty
            gaps |= empty
        self._check_abstentions(abstained)
        if gaps.all():
            raise ValueError(
                f"every row of {source.name} has an empty cell, so {setting('empty', 'drop')} leaves nothing"
            )
        if gaps.any():
            source.notes.append(
                f"Dropped {groups.total(gaps):,} of {counted(int(groups.counts.sum()), 'row')} for an empty "
                "cell. The result is about rows like those that remain."
            )
        if unanswered:
            source.warnings.append(
                f"{' and '.join(unanswered)}. Those were left out, so a failure to answer costs nothing and "
                f"could overturn the verdict. {setting('empty', 'label')} counts it as an answer."
            )
        return groups.only(~gaps)

    def _check_abstentions(self, abstained: Mapping[str, Mask]) -> None:
        """A judge that chooses which rows are dropped could spoil a verdict that should not rest on it."""
        for name, rows in abstained.items():
            fault = f"{name} gave no label on {counted(self.groups.total(rows), 'row')}"
            remedy = f"{setting('empty', 'label')} keeps them, with no label as a class of its own"
            if any((rows & ~others).any() for others in abstained.values()):
                raise ValueError(
                    f"{fault}. Dropping those for every judge would let this one spoil the others. {remedy}"
                )
            if rows.any() and "gold" in self.groups.columns:
                self.source.warnings.append(
                    f"{fault}. Those were left out of the test on gold labels too, so the judge's gaps could "
                    f"overturn the verdict. {remedy}."
                )

    def _checked_labels(self, groups: Groups) -> Labels:
        layout, source = self.layout, self.source
        names = {role: source.names[self.positions[role]] for role in layout.label_roles}
        if "gold" in groups.columns:
            gold = source.names[self.positions["gold"]] if self._sheet is None else str(layout.gold)
            names["gold"] = f"{gold} (sheet)" if gold in names.values() else gold
        tallies = {}
        for role, name in names.items():
            tally = groups.tally(groups.columns[role])
            if len(tally) > MOST_LABELS:
                raise too_many_labels(name)
            tallies[name] = {cell: rows for cell, rows in tally.items() if not layout.is_empty(cell)}
        remedies = Remedies(
            classes=f"list them all in {setting('classes')}",
            missing=f"name it with {setting('missing')}",
            scores="use `truegain compare`",
        )
        classes = None if layout.classes is None else list(dict.fromkeys(layout.classes))
        try:
            labels = check_labels(tallies, classes=classes, gold=names.get("gold"), remedies=remedies)  # type: ignore[arg-type]
            if classes is None and "gold" in names:
                _refuse_new_gold(labels, tallies, names["gold"], remedies)
        except LabelError as error:
            role = next((role for role, name in names.items() if name == error.column), "")
            if role in self.positions and error.values:
                row = find_first_row(source, self.positions[role], list(map(str, error.values)))
                error.args = (f"{error}. The first is in {source.name} at {source.place(row)}",)
            raise
        if classes is None:
            canonicals = {role: groups.columns[role].respelled(canonical) for role in layout.label_roles}
            source.notes += check_stray_rows(source, self.positions, groups, canonicals)
        return labels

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


def _refuse_new_gold(
    labels: Labels, tallies: Mapping[str, Mapping[str, int]], gold: str, remedies: Remedies
) -> None:
    """A slip of the pen would count as "neither is right"."""
    known = {labels.class_of[cell] for name, tally in tallies.items() if name != gold for cell in tally}
    unknown = [cell for cell in tallies[gold] if labels.class_of[cell] not in known]
    if unknown and len(known) <= _MOST_CLOSED_CLASSES:
        rows = counted(sum(tallies[gold][cell] for cell in unknown), "row")
        raise LabelError(
            f"column {quoted(gold)} holds {listed(unknown)} ({rows}), but the labels are "
            f"{listed(sorted(map(str, known)))}. Mend the spelling or, for a non-answer, {remedies.missing}. "
            f"If it is a class that no model ever gave, {remedies.classes}",
            gold,
            unknown,
        )
