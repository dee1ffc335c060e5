"""Joining the systems' runs by id, and finding what belongs to an item whichever system ran it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from truegain.core.codes import number_ids, number_keys
from truegain.core.settings import setting
from truegain.core.spelling import group_names
from truegain.core.wording import counted, listed, quoted
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Codes, LazyCells, Mask, Remarks, Runs, cells


@dataclass(frozen=True)
class Joined:
    """`codes` has the position in `ids` of each system's runs, and `present` is shaped (systems, ids)."""

    systems: Sequence[Runs]
    ids: LazyCells
    codes: Sequence[Codes]
    present: Mask

    def per_item(self, columns: Sequence[Any], nothing: Any = "") -> Any:
        """Each item's value in the first of these columns, one for each system, that gives one."""
        values = np.full(len(self.ids), nothing, object if nothing == "" else np.int64)
        for items, column in reversed(list(zip(self.codes, columns, strict=True))):
            if column is not None:
                given = np.flatnonzero(column != nothing)[::-1]
                values[items[given]] = column[given]
        return values

    def texts(self, columns: Sequence[Cells | None]) -> Cells | None:
        """The same, or None if there is no text at all."""
        given = any(column is not None and (column != "").any() for column in columns)
        return self.per_item(columns) if given else None

    def items_of(self, system: int, rows: Mask) -> Mask:
        """The items that these runs of a system are of."""
        return np.bincount(self.codes[system][rows], minlength=len(self.ids)) > 0

    def field(self, name: str, *, complete: bool) -> Cells:
        """Each item's slice or, if `complete`, its cluster."""
        columns = [runs.fields.get(name) for runs in self.systems]
        if all(column is None for column in columns):
            raise ValueError(f"{self.systems[0].file} has no column {quoted(name)} to group the items by")
        written = Counter(cell for column in columns if column is not None for cell in column)
        spelling = group_names(written, fold_case=not complete)
        columns = [None if column is None else cells(map(spelling.get, column)) for column in columns]
        values: Cells = self.per_item(columns)
        for runs, items, column in zip(self.systems, self.codes, columns, strict=True):
            if column is not None and (differs := (column != values[items]) & (column != "")).any():
                row = differs.argmax()
                raise ValueError(
                    f"{runs.file}: id {quoted(runs.ids[row])} has {quoted(column[row])} in {quoted(name)}, "
                    f"but {quoted(values[items[row]])} elsewhere. A cluster or slice must belong to the "
                    "item, not to one run of it"
                )
        if complete and (lacking := values == "").any():
            raise ValueError(
                f"{counted(int(lacking.sum()), 'item')} with no {quoted(name)} cannot be put in a cluster: "
                f"{listed(self.ids[lacking], 3)}"
            )
        return np.where(values == "", "(empty)", values)


def join(systems: Sequence[Runs], request: Request, remarks: Remarks) -> Joined:
    """Number every id, in order of appearance."""
    systems = [_with_ids(runs, request, remarks) for runs in systems]
    keys = [runs.keys for runs in systems if runs.keys is not None]
    if len(keys) == len(systems):
        numbers, firsts = number_keys(np.concatenate(keys))
    else:
        numbers, firsts = number_ids(np.concatenate([runs.ids for runs in systems]))
    codes = np.split(numbers, np.cumsum([len(runs.ids) for runs in systems])[:-1])
    ids = LazyCells(len(firsts), lambda: np.concatenate([runs.ids for runs in systems])[firsts])
    present = np.array([np.bincount(items, minlength=len(ids)) > 0 for items in codes])
    for other, has in zip(systems[1:], present[1:], strict=True):
        if not (has & present[0]).any():
            raise ValueError(
                f"the files share no id: {systems[0].file} has {listed(ids[present[0]], 3)} and "
                f"{other.file} has {listed(ids[has], 3)}. Name a field that they share with "
                f"{setting('id', 'COL')}"
            )
    return Joined(systems, ids, codes, present)


def _with_ids(runs: Runs, request: Request, remarks: Remarks) -> Runs:
    nameless = np.asarray(runs.ids) == "" if runs.keys is None else runs.keys == 0
    if not nameless.any():
        return runs
    rows = int(nameless.sum())
    if request.empty != "drop" or nameless.all():
        first = f", the first at {runs.place(int(nameless.argmax()))}" if runs.place else ""
        raise ValueError(
            f"{runs.file} has {counted(rows, 'row')} with no id{first}. If they are totals or notes, delete "
            f"them, or leave them out with {setting('empty', 'drop')}"
        )
    # If they were items, the other systems' runs of them find no match, and are priced in as such.
    remarks.notes.append(f"{runs.file}: dropped {counted(rows, 'row')} with no id.")
    return runs.only(~nameless)
