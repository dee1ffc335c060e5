"""Several files as one table, matched by an id."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.wording import counted, listed, quoted
from truegain.reading.alignment import without_id
from truegain.reading.dependence import names_a_source
from truegain.reading.files import File, is_path, local_file
from truegain.reading.headers import USUAL, column_key
from truegain.reading.layout import MODELS, Layout
from truegain.reading.scan import Scan, fingerprint, literal
from truegain.reading.source import Source, open_source

_EXAMPLES = 3


def id_of(position: int) -> str:
    """SQL for an id. Only the spaces around it are ignored, so that two ids are never taken for one."""
    return f"trim(c{position})"


def _file_names(paths: Sequence[Path]) -> list[str]:
    """A short name for each of several files: its own without the ending, or as much more as it takes."""
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    for names in (
        stems,
        [f"{path.parent.name}/{stem}".lstrip("/") for path, stem in zip(paths, stems, strict=True)],
        [path.as_posix() for path in paths],
    ):
        if len(set(names)) == len(names):
            return names
    raise ValueError("the same file is given twice")


@contextmanager
def open_tables(
    given: Sequence[File],
    layout: Layout,
    *,
    with_gold: bool,
    shown: Sequence[str] | None,
    encoding: str | None,
) -> Iterator[tuple[Source, Layout]]:
    """One file, or several joined, and a layout that names them. `shown` adds columns; None is all."""
    names = layout.names(with_gold=with_gold)
    wanted = list(
        dict.fromkeys(name for name in (*names.values(), layout.id, *(shown or ())) if name is not None)
    )
    with ExitStack() as stack:
        files = [
            stack.enter_context(local_file(one, encoding=encoding, number=k))
            for k, one in enumerate(given, 1)
        ]
        if len(files) == 1:
            yield stack.enter_context(open_source(files[0], wanted, worksheet=layout.worksheet)), layout
            return
        paths = [Path(one if is_path(one) else file.name) for one, file in zip(given, files, strict=True)]
        layout = replace(layout, files=layout.files or _file_names(paths))
        if layout.id is None:
            raise ValueError(f"several files are matched by a column of ids: name it with {setting('id')}")
        parts: dict[str, Source] = {}
        for alias, file in zip(layout.files, files, strict=True):
            own = [name.removeprefix(f"{alias}.") for name in wanted]
            first = next(iter(parts.values()), None)
            parts[alias] = stack.enter_context(
                open_source(file, own, worksheet=layout.worksheet, beside=first)
            )
        yield _Joined(parts, layout.id, names, shown), layout


class _JoinedScan(Scan):
    def __init__(self, names: list[str], first: Source) -> None:
        super().__init__(names, "SELECT * EXCLUDE (id) FROM joined")
        self._connection = first.connection

    def place(self, row: int) -> str:
        ((name,),) = self._connection.execute(f"SELECT id FROM joined LIMIT 1 OFFSET {row - 1}").fetchall()
        return f"id {quoted(name)}"


class _Joined(Source):
    """The items that are in every file of answers or noisy labels, in the order of the incumbent's file.

    Any other file, such as one of gold labels or of texts, may cover just some of them.
    """

    def __init__(
        self, parts: dict[str, Source], id: str, names: dict[str, str], shown: Sequence[str] | None
    ) -> None:
        self._parts, self._id, first = parts, id, next(iter(parts.values()))
        self._columns = [(alias, j) for alias, part in parts.items() for j in range(len(part.names))]
        titles = [f"{alias}.{parts[alias].names[j]}" for alias, j in self._columns]
        name, size = " + ".join(part.name for part in parts.values()), sum(p.size for p in parts.values())
        super().__init__(name, size, _JoinedScan(titles, first), first.connection, first.scratch)
        self._tables = {alias: f"part{k}" for k, alias in enumerate(parts)}
        self._lead = next(iter(parts))
        homes = {role: self._columns[self.position(name)][0] for role, name in names.items()}
        self._lead = homes["incumbent"]
        kept = set(range(len(titles))) if shown is None else {*self._used, *map(self.position, [id, *shown])}
        leading = (k for k, (alias, _) in enumerate(self._columns) if alias == self._lead)
        kept |= {k for k in leading if names_a_source(self.title(k))}
        needed = dict.fromkeys(home for role, home in homes.items() if role.split()[0] in (*MODELS, "report"))
        # A prompt may be a model's own, but an id must stand for one question in every file.
        shared = Counter(key for part in parts.values() for key in set(map(column_key, part.names)))
        taken = {"prompt", *(column_key(self.title(k)) for k in map(self.position, names.values()))}
        question = next((key for key in USUAL["question"] if shared[key] > 1 and key not in taken), None)
        for alias in parts:
            self._store(alias, kept, question)
        rows = " UNION ALL ".join(
            f"SELECT id, row, asked, {k} AS file FROM part{k}" for k in range(len(parts))
        )
        sizes = ", ".join(f"count_if(file = {k}) AS part{k}" for k in range(len(parts)))
        self.connection.execute(
            f"CREATE TEMP TABLE ids AS SELECT id, min(row) AS row, min(asked) < max(asked) AS differs, "
            f"{sizes} FROM ({rows}) GROUP BY id"
        )
        self._join(needed, kept, self._repeating(needed))
        self._account(needed, {homes[role] for role in MODELS})

    def find(self, name: str) -> int | None:
        parts = self._parts
        asked = {alias: name.removeprefix(f"{alias}.") for alias in parts if name.startswith(f"{alias}.")}
        for names in (asked, {self._lead: name} if name == self._id else dict.fromkeys(parts, name)):
            found = [(alias, j) for alias, own in names.items() if (j := parts[alias].find(own)) is not None]
            if len(found) > 1:
                choices = " or ".join(quoted(self.names[self._columns.index(column)]) for column in found)
                raise ValueError(f"several files have a column {quoted(name)}. Say which: {choices}")
            if found:
                self._used[position := self._columns.index(found[0])] = None
                return position
        return None

    def title(self, position: int) -> str:
        alias, j = self._columns[position]
        return self._parts[alias].names[j]

    def _one(self, sql: str) -> tuple[Any, ...]:
        return self.connection.execute(sql).fetchall()[0]

    def _store(self, alias: str, kept: Collection[int], question: str | None) -> None:
        part, table = self._parts[alias], self._tables[alias]
        cells = "".join(f", c{self._columns[k][1]} AS c{k}" for k in kept if self._columns[k][0] == alias)
        j = None if question is None else part.find(question)
        cells += ", nullif(" + ("0" if j is None else fingerprint(f"c{j}")) + ", 0) AS asked"
        part.store_with_ids(table, f"c{part.position(self._id)}", f"row{cells} FROM numbered")
        self.notes += [f"{part.name}: {note}" for note in part.notes]
        blank, first = self._one(f"SELECT count(*), min(row) FROM {table} WHERE id = ''")
        if blank:
            raise ValueError(without_id(part.name, blank, part.place(first)))

    def _repeating(self, needed: Collection[str]) -> list[str]:
        """The one file that repeats ids, if any."""
        names = self._one(
            f"SELECT {', '.join(f'min_by(id, row) FILTER ({t} > 1)' for t in self._tables.values())} FROM ids"
        )
        repeating = {alias: name for alias, name in zip(self._parts, names, strict=True) if name is not None}
        if len(repeating) > 1 or repeating.keys() - needed:
            alias, name = repeating.popitem()
            (rows,) = self._one(f"SELECT min(row, 2) FROM {self._tables[alias]} WHERE id = {literal(name)}")
            raise ValueError(
                f"{self._parts[alias].name} has the id {quoted(name)} at "
                f"{' and again at '.join(map(self._parts[alias].place, rows))}, so its rows cannot be "
                "matched. Only one file, a model's or a judge's, may repeat an id"
            )
        return list(repeating)

    def _join(self, needed: Collection[str], kept: Collection[int], repeating: list[str]) -> None:
        lead = self._tables[self._lead]
        joins = " ".join(
            f"{'' if alias in needed else 'LEFT'} JOIN {table} ON {table}.id = {lead}.id"
            for alias, table in self._tables.items()
            if table != lead
        )
        cells = (
            f"coalesce(c{k}, '') AS c{k}" if k in kept else f"'' AS c{k}" for k in range(len(self.names))
        )
        order = ", ".join(f"{self._tables[alias]}.row" for alias in (self._lead, *repeating))
        self.connection.execute(
            f"CREATE TEMP TABLE joined AS SELECT {lead}.id, {', '.join(cells)} "
            f"FROM {lead} {joins} ORDER BY {order}"
        )

    def _account(self, needed: Collection[str], answering: Collection[str]) -> None:
        """Report each file's unmatched rows. Those that a model answered are `lost`."""
        left = f"ids WHERE least({', '.join(self._tables[alias] for alias in needed)}) = 0"
        answers = ", ".join(self._tables[alias] for alias in answering)
        self.lost = int(self._one(f"SELECT sum(greatest({answers})) FROM {left}")[0] or 0)
        for alias, table in self._tables.items():
            rows, ids = self._one(
                f"SELECT sum({table}), min_by(id, row, {_EXAMPLES}) FROM {left} AND {table} > 0"
            )
            self.unmatched[alias], name = int(rows or 0), self._parts[alias].name
            if rows:
                self.notes.append(
                    f"Left out {counted(int(rows), 'row')} of {name} for lack of a match, such as "
                    f"{listed(ids)}."
                )
        items, first = self._one("SELECT count(*), min_by(id, row) FROM ids WHERE differs")
        if items:
            message = (
                f"The files give {counted(items, 'id')} to different questions, such as {quoted(first)}. "
                f"Name a column that identifies the item with {setting('id')}."
            )
            self.blockers.append(Blocker("different-questions", message))
        if not self._one("SELECT count(*) FROM joined")[0]:
            raise ValueError(f"no id is in every file of answers and labels. {' '.join(self.notes)}")
