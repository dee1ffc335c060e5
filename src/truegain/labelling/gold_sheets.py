"""Putting the gold labels of a sheet that has come back on the rows of its table."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, quoted
from truegain.labelling.gold_keys import VERSION, Key, item_mark, table_digest
from truegain.labelling.sheets import Returned, is_unsure, read_sheet, resaved
from truegain.reading.files import File, LocalFile, local_file
from truegain.reading.groups import Groups, Mask, Texts
from truegain.reading.layout import MODELS, Layout
from truegain.reading.records import Records, opened
from truegain.reading.scan import literal
from truegain.reading.source import Source
from truegain.reading.workbooks import worksheet_names

GOLD_COLUMN, ROW_COLUMN = "gold", "table_row"
OPTION_COLUMNS = ("option_1", "option_2")


@dataclass(frozen=True)
class _Entry:
    """One row of a sheet. `options` are the two answers that it shows, or empty if they were deleted."""

    key: Key
    gold: str
    options: tuple[str, ...]


def read_with_sheet(
    files: Sequence[File], layout: Layout, sheet: File | None, *, encoding: str | None = None
) -> Records:
    """Read a table as `read_records` does, with its gold labels from `sheet` if there is one."""
    with ExitStack() as stack:
        tables, labels, worksheet = files, None, layout.worksheet
        if sheet is not None:
            file, *tables = (
                stack.enter_context(local_file(one, encoding=encoding)) for one in (sheet, *files)
            )
            own, worksheet = _share_worksheet(layout.worksheet, file, tables)
            gold = layout.gold or GOLD_COLUMN
            returned = read_sheet(file, f"tg{VERSION}", [gold], [ROW_COLUMN, *OPTION_COLUMNS], worksheet=own)
            layout, labels = (
                replace(layout, gold=gold),
                partial(_SheetLabels, returned, _entries(returned, gold)),
            )
        with opened(tables, replace(layout, worksheet=worksheet), labels, encoding=encoding) as table:
            records = table.records()
    return replace(records, layout=replace(records.layout, worksheet=layout.worksheet))


def _share_worksheet(name: str | None, sheet: LocalFile, tables: Sequence[LocalFile]) -> list[str | None]:
    """The worksheet for the sheet and that for the tables: whichever has one of this name, or else both."""
    has = [bool(name) and any(name in worksheet_names(file) for file in files) for files in ([sheet], tables)]
    return [name if found or not any(has) else None for found in has]


def _entries(sheet: Returned, gold: str) -> list[_Entry]:
    """The rows in the order of the draw, where the keys tell it."""
    entries = []
    for line in sheet.lines:
        if (key := Key.read(line.key)) is None:
            raise sheet.unknown_key(line)
        shown = re.sub(r"[,. ']", "", canonical(line.cells.get(ROW_COLUMN, "")))
        if shown.isdecimal() and int(shown) != key.row:
            raise sheet.sorted_apart(f"{line} shows row {shown} of the table, but has row {key.row}'s key")
        entries.append(
            _Entry(key, line.cells[gold], tuple(line.cells.get(name, "") for name in OPTION_COLUMNS))
        )
    if len({entry.key.draw for entry in entries}) > 1:
        raise ValueError(f"{sheet.name} mixes the rows of several draws. Use one sheet at a time")
    last = max((entry.key.place or 0 for entry in entries if entry.gold), default=0)
    if deleted := max(last - 1, 0) - len(
        {entry.key.place for entry in entries if 0 < (entry.key.place or 0) < last}
    ):
        raise ValueError(
            f"{sheet.name} lacks {counted(deleted, 'row')} drawn before its last label, and leaving out hard "
            "rows can favour either model. Put them back, with or without a label: the same draw gives the "
            "same sheet"
        )
    return sorted(entries, key=lambda entry: entry.key.place or 0)


class _SheetLabels:
    """A sheet whose entries have been found in a table. `rows` is keyed by the table's row numbers today."""

    def __init__(self, sheet: Returned, entries: list[_Entry], source: Source, layout: Layout) -> None:
        self._sheet, self._entries, self._source, self._layout = sheet, entries, source, layout
        self._labels: dict[str, str] = {}
        first = entries[0].key
        if first.clustered != (layout.cluster is not None):
            drawn = "with" if first.clustered else "without"
            raise ValueError(
                f"{sheet.name} was drawn {drawn} {setting('cluster')}, and its labels are valid only for a "
                f"verdict {drawn} it"
            )
        self.rows = {entry.key.row: entry for entry in entries} if first.item is None else self._by_id()
        source.notes += sheet.notes
        if (deleted := first.size - len(entries)) > 0:
            message = (
                f"{sheet.name} lacks {deleted:,} of the {counted(first.size, 'row')} drawn, which could have "
                "gone either way. Put them back, with or without a label: the same draw gives the same sheet."
            )
            source.blockers.append(Blocker("missing-rows", message))

    def _by_id(self) -> dict[int, _Entry]:
        if self._layout.id is None:
            raise ValueError(
                f"{self._sheet.name} finds its items by id: name that column with {setting('id')}"
            )
        entries = {str(entry.key.item): entry for entry in self._entries}
        mark = item_mark(self._source.position(self._layout.id))
        found = self._source.query(
            f"SELECT min(row), {mark} AS mark FROM numbered "
            f"WHERE mark IN ({', '.join(map(literal, entries))}) GROUP BY mark HAVING count(*) = 1"
        ).fetchall()
        self._check_matched(len(found))
        return {row: entries[item] for row, item in found}

    def _check_matched(self, matched: int) -> None:
        if unmatched := len(self._entries) - matched:
            raise ValueError(
                f"{self._sheet.name} was not drawn from {self._source.name} with these two models, or the "
                f"table's rows have changed or moved since: {unmatched:,} of its "
                f"{counted(len(self._entries), 'key')} do not match"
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
            canonical(cell): cell
            for role in self._layout.request.label_columns
            for cell in groups.columns[role].values
        }
        for entry, answers in marked:
            # A spreadsheet may have made dates or numbers of the options, so only other labels are telling.
            shown = set(map(canonical, entry.options)) & labels.keys() - {""}
            if set(map(resaved, shown)) - {resaved(answer) for answer in answers}:
                raise self._sheet.sorted_apart(
                    f"the key of row {entry.key.row} stands beside {listed(entry.options)}, not its answers"
                )
        self._labels = self._meant(labels)
        cells = [self._labels.get(self.rows[int(row)].gold, "") if row else "" for row in numbers.values]
        gold = Texts(numbers.codes, cells).respelled(str)
        return replace(groups, columns={**groups.columns, "gold": gold})

    def _meant(self, labels: Mapping[str, str]) -> dict[str, str]:
        """The label that each filled cell stands for. "Cannot tell" is none, unless it is a class."""
        cells = {entry.gold for entry in self._entries if entry.gold}
        meant = {cell: cell for cell in cells if canonical(cell) in labels or not is_unsure(cell)}
        for cell, label in self._sheet.as_typed(meant, labels.values()).items():
            if canonical(cell) not in labels:
                meant[cell] = label
                self._source.notes.append(f"Read the sheet's {quoted(cell)} as {quoted(label)}.")
        return meant

    def gaps(self, groups: Groups) -> tuple[Mask, Mask]:
        """The groups with no label: those up to the last row that was written on, and those after it."""
        reached = max((k for k, entry in enumerate(self._entries, 1) if entry.gold), default=0)
        unlabelled = {
            entry.key
            for entry in self._entries
            if self._layout.request.is_empty(self._labels.get(entry.gold, ""))
        }
        unfilled = {entry.key for entry in self._entries[reached:]}

        def mask(keys: set[Key]) -> Mask:
            return groups.columns["row"].where(lambda row: bool(row) and self.rows[int(row)].key in keys)

        return mask(unlabelled - unfilled), mask(unfilled)
