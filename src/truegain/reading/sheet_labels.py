"""Putting a sheet's gold labels on the rows of its table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from decimal import Decimal, InvalidOperation

import numpy as np

from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, quoted
from truegain.reading.groups import Groups, Mask, Texts
from truegain.reading.layout import MODELS, Layout
from truegain.reading.scan import AmbiguousFileError, literal
from truegain.reading.sheet import Entry, Sheet
from truegain.reading.sheet_keys import item_mark, table_digest
from truegain.reading.source import Source


class SheetLabels:
    """A sheet whose entries have been found in a table. `rows` is keyed by the table's row numbers today."""

    def __init__(self, sheet: Sheet, source: Source, layout: Layout) -> None:
        self._sheet, self._source, self._layout = sheet, source, layout
        first = sheet.entries[0].key
        if first.clustered != (layout.cluster is not None):
            drawn = "with" if first.clustered else "without"
            raise ValueError(
                f"{sheet.name} was drawn {drawn} {setting('cluster')}, and its labels are valid only for a "
                f"verdict {drawn} it"
            )
        self.rows = {entry.key.row: entry for entry in sheet.entries} if first.item is None else self._by_id()
        source.notes += sheet.notes

    def _by_id(self) -> dict[int, Entry]:
        if self._layout.id is None:
            raise ValueError(
                f"{self._sheet.name} finds its items by id: name that column with {setting('id')}"
            )
        entries = {str(entry.key.item): entry for entry in self._sheet.entries}
        mark = item_mark(self._source.position(self._layout.id))
        found = self._source.query(
            f"SELECT min(row), {mark} AS mark FROM numbered "
            f"WHERE mark IN ({', '.join(map(literal, entries))}) GROUP BY mark HAVING count(*) = 1"
        ).fetchall()
        self._check_matched(len(found))
        return {row: entries[item] for row, item in found}

    def _check_matched(self, matched: int) -> None:
        if unmatched := len(self._sheet.entries) - matched:
            raise ValueError(
                f"{self._sheet.name} was not drawn from {self._source.name} with these two models, or the "
                f"table's rows have changed or moved since: {unmatched:,} of its "
                f"{counted(len(self._sheet.entries), 'key')} do not match"
            )

    def joined(self, groups: Groups) -> Groups:
        """Add a gold column to groups in which the sheet's rows are marked."""
        digest, numbers = table_digest(groups), groups.columns["row"]
        models = [groups.columns[role].array() for role in MODELS]
        marked = [
            (self.rows[int(numbers.values[numbers.codes[group]])], [model[group] for model in models])
            for group in np.flatnonzero(numbers.where(bool))
        ]
        self._check_matched(sum(entry.key == entry.key.sealed(digest, answers) for entry, answers in marked))
        labels = {
            canonical(cell): cell for role in self._layout.label_roles for cell in groups.columns[role].values
        }
        for entry, answers in marked:
            # A spreadsheet may have made dates or numbers of the options, so only other labels are telling.
            shown = set(map(canonical, entry.options)) & labels.keys() - {""}
            if set(map(_number_or_text, shown)) - {_number_or_text(canonical(answer)) for answer in answers}:
                raise self._sheet.sorted_apart(
                    f"the key of row {entry.key.row} stands beside {listed(entry.options)}, not its answers"
                )
        restored = self._restored(labels, {entry.gold for entry in self._sheet.entries})
        cells = [self.rows[int(row)].gold if row else "" for row in numbers.values]
        gold = Texts(numbers.codes, cells).respelled(lambda cell: restored.get(cell, cell))
        return replace(groups, columns={**groups.columns, "gold": gold})

    def _restored(self, labels: Mapping[str, str], cells: Collection[str]) -> dict[str, str]:
        """Undo what a spreadsheet does to a typed label: 01 becomes 1, and 1.10 becomes 1.1."""
        twins: dict[Decimal | str, list[str]] = {}
        for label in sorted(labels):
            twins.setdefault(_number_or_text(label), []).append(label)
        restored, written = {}, set(map(canonical, cells))
        for cell in sorted(cells):
            label = canonical(cell)
            alike = twins.get(_number_or_text(label), [])
            if label not in labels and label.startswith("'") and label[1:] in labels:
                restored[cell] = labels[label[1:]]
            elif len(alike) == 1 and label not in labels:
                restored[cell] = labels[alike[0]]
                self._source.scan.corrections[:] = ["it restores zeros that a spreadsheet dropped"]
                self._source.notes.append(
                    f"Read the sheet's {quoted(cell)} as {quoted(restored[cell])}: spreadsheets drop zeros."
                )
            elif len(alike) > 1 and len(label) <= min(map(len, alike)) and written & set(alike) <= {label}:
                raise AmbiguousFileError(
                    f"{self._sheet.name}: the gold label {quoted(cell)} may be any of {listed(alike)}, as "
                    "spreadsheets drop zeros. Format the column as text and write each label in full, after "
                    "an apostrophe if it is the shortest"
                )
        return restored

    def gaps(self, groups: Groups) -> Mask:
        """The groups with no label that come before the last row on which the labeller wrote anything."""
        entries, name = self._sheet.entries, self._sheet.name
        reached = max((k for k, entry in enumerate(entries, 1) if entry.gold), default=0)
        skipped = {entry.key for entry in entries[:reached] if self._layout.is_empty(entry.gold)}
        size = entries[0].key.size
        if left := size - reached:
            fact = f"No gold label for {left:,} of the {counted(size, 'row')} drawn"
            if entries[0].key.place is None:
                self._source.warnings.append(
                    f"{fact}, and {name} does not record the order of the draw. The verdict is void if hard "
                    "rows were deleted or sorted to the end."
                )
            else:
                self._source.notes.append(
                    f"{fact}, which come last in the draw. The verdict holds if you stopped without regard "
                    "to the labels so far, or to how hard the next row was."
                )
        return groups.columns["row"].where(lambda row: bool(row) and self.rows[int(row)].key in skipped)


def _number_or_text(label: str) -> Decimal | str:
    try:
        number = Decimal(label.replace(",", "."))
    except InvalidOperation:
        return label
    return number if number.is_finite() else label
