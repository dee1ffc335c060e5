"""Several files of class labels, or each system's rows, side by side: one table whose rows can be counted."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from truegain.core.settings import setting
from truegain.core.wording import counted, listed, quoted
from truegain.reading.alignment import Joined
from truegain.reading.headers import column_key
from truegain.reading.layout import MODELS, Layout
from truegain.reading.matching import match_rows, repeating_file
from truegain.reading.names import USUAL, is_answer_name, is_id_name, names_a_source
from truegain.reading.runs import Remarks
from truegain.reading.scan import Scan
from truegain.reading.source import Source

_EXAMPLES = 3


class _JoinedScan(Scan):
    def __init__(self, names: list[str], first: Source) -> None:
        super().__init__(names, "SELECT * EXCLUDE (id) FROM joined")
        self._connection = first.connection

    def place(self, row: int) -> str:
        ((name,),) = self._connection.execute(f"SELECT id FROM joined LIMIT 1 OFFSET {row - 1}").fetchall()
        return f"id {quoted(name)}"


class JoinedTable(Source):
    """The items that are in every file of answers or noisy labels, in the order of the incumbent's file.

    Any other file, such as one of gold labels or of texts, may cover just some of them. The files are matched
    and checked as those of a comparison are, and DuckDB then sets their cells side by side.
    """

    def __init__(
        self, parts: dict[str, Source], layout: Layout, names: dict[str, str], shown: Sequence[str] | None
    ) -> None:
        if layout.id is None:
            raise ValueError(f"the rows must be matched by a column of ids: name it with {setting('id')}")
        self._parts, self._id, first = parts, layout.id, next(iter(parts.values()))
        self._columns = [(alias, j) for alias, part in parts.items() for j in range(len(part.names))]
        titles = [f"{alias}.{parts[alias].names[j]}" for alias, j in self._columns]
        name = " + ".join(dict.fromkeys(part.name for part in parts.values()))
        size = sum(part.size for part in parts.values())
        super().__init__(name, size, _JoinedScan(titles, first), first.connection, first.scratch)
        self._agree = cache(self._cells_agree)  # A name is looked up several times, and this reads the files.
        self._lead, self._systems, self._models = next(iter(parts)), layout.request.systems, list[str]()
        models = list(dict.fromkeys(self._columns[self.position(names[role])][0] for role in MODELS))
        self._lead, self._models = models[0], models
        roles = {role: self._columns[self.position(name)] for role, name in names.items()}
        labels = [roles[role] for role in layout.request.label_columns]
        needed = {alias for alias, _ in labels}
        remarks = Remarks()
        joined, self.at_stake = match_rows(parts, models, labels, layout, remarks)
        self.notes += remarks.notes
        self.blockers += [blocker for blocker in remarks.blockers if blocker not in remarks.doubts]
        self._account(joined, needed, models)
        kept = set(range(len(titles))) if shown is None else {*map(self.position, [self._id, *shown])}
        leading = (k for k, (alias, _) in enumerate(self._columns) if alias == self._lead)
        kept |= {*self._used, *(k for k in leading if _may_repeat(self.title(k)))}
        self._store(needed, kept, repeating_file(joined, needed))

    def find(self, name: str) -> int | None:
        parts = self._parts
        asked = {alias: name.removeprefix(f"{alias}.") for alias in parts if name.startswith(f"{alias}.")}
        for names in (asked, {self._lead: name} if name == self._id else dict.fromkeys(parts, name)):
            found = [(alias, j) for alias, own in names.items() if (j := parts[alias].find(own)) is not None]
            if len(found) > 1 and not self._is_copied(found):
                choices = " or ".join(quoted(self.names[self._columns.index(column)]) for column in found)
                raise ValueError(f"the column {quoted(name)} occurs more than once. Say which: {choices}")
            if found:
                return self.use(self._columns.index(found[0]))
        if name not in parts or name not in self._systems:
            return None
        own = [k for k, (alias, _) in enumerate(self._columns) if alias == name]
        if len(answers := [k for k in own if is_answer_name(self.title(k))]) != 1:
            choices = listed((self.names[k] for k in answers or own), 60)
            raise ValueError(f"no one column is clearly the answer of {quoted(name)}. Say which: {choices}")
        return self.use(answers[0])

    def _is_copied(self, columns: Sequence[tuple[str, int]]) -> bool:
        """Whether these are the two models' copies of one column, such as the true label."""
        return {alias for alias, _ in columns} == set(self._models) and self._agree(*columns)

    def _cells_agree(self, *columns: tuple[str, int]) -> bool:
        for k, (alias, j) in enumerate(columns):
            part = self._parts[alias]
            part.store_with_ids(f"copy{k}", f"c{part.position(self._id)}", f"c{j} AS cell FROM filled")
        cells = "(SELECT id, list_sort(list(DISTINCT cell)) AS cells FROM copy{} WHERE id <> '' GROUP BY id)"
        differing = f"FROM {cells.format(0)} a JOIN {cells.format(1)} b USING (id) WHERE a.cells <> b.cells"
        return not self.connection.execute(f"{differing} LIMIT 1").fetchall()

    def title(self, position: int) -> str:
        alias, j = self._columns[position]
        return self._parts[alias].names[j]

    def _account(self, joined: Joined, needed: Collection[str], models: Collection[str]) -> None:
        """Report each file's unmatched rows. Those that a model answered are `lost`."""
        left = np.asarray(~joined.present[[runs.system in needed for runs in joined.systems]].all(axis=0))
        self.unmatched, answered = dict.fromkeys(self._parts, 0), []
        for runs, items, present in zip(joined.systems, joined.codes, joined.present, strict=True):
            rows = np.bincount(items, minlength=len(left))[left]
            answered += [rows] if runs.system in models else []
            self.unmatched[runs.system] = int(rows.sum())
            if rows.any():
                self.notes.append(
                    f"Left out {counted(int(rows.sum()), 'row')} of {runs.file} for lack of a match, such as "
                    f"{listed(joined.ids[left & present][:_EXAMPLES])}."
                )
        self.lost = int(np.max(answered, axis=0).sum())
        if left.all():
            raise ValueError(f"no id is in every file of answers and labels. {' '.join(self.notes)}")

    def _store(self, needed: Collection[str], kept: Collection[int], repeating: list[str]) -> None:
        tables = {alias: f"part{k}" for k, alias in enumerate(self._parts)}
        for alias, part in self._parts.items():
            own = "".join(f", c{self._columns[k][1]} AS c{k}" for k in kept if self._columns[k][0] == alias)
            part.store_with_ids(tables[alias], f"c{part.position(self._id)}", f"row{own} FROM numbered")
        lead = tables[self._lead]
        joins = " ".join(
            f"{'' if alias in needed else 'LEFT'} JOIN {table} ON {table}.id = {lead}.id"
            for alias, table in tables.items()
            if table != lead
        )
        cells = (
            f"coalesce(c{k}, '') AS c{k}" if k in kept else f"'' AS c{k}" for k in range(len(self.names))
        )
        order = ", ".join(f"{tables[alias]}.row" for alias in (self._lead, *repeating))
        self.connection.execute(
            f"CREATE TEMP TABLE joined AS SELECT {lead}.id, {', '.join(cells)} "
            f"FROM {lead} {joins} WHERE {lead}.id <> '' ORDER BY {order}"
        )


def _may_repeat(name: str) -> bool:
    return names_a_source(name) or is_id_name(name) or column_key(name) in map(column_key, USUAL["question"])
