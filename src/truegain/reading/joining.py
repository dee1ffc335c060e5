"""Several files as one table, matched by an id."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from truegain.core.settings import setting
from truegain.core.wording import counted, listed, quoted
from truegain.reading.files import LocalFile
from truegain.reading.layout import MODELS, Layout
from truegain.reading.scan import Scan
from truegain.reading.source import Source, open_source

_EXAMPLES = 3


def id_of(position: int) -> str:
    """SQL for an id. Only the spaces around it are ignored, so that two ids are never taken for one."""
    return f"trim(c{position})"


def file_names(paths: Sequence[Path]) -> list[str]:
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
    files: Sequence[LocalFile], layout: Layout, *, with_gold: bool, shown: Sequence[str] | None = ()
) -> Iterator[Source]:
    """One file as it is, or several joined. `shown` are further columns that will be read; None is all."""
    names = layout.names(with_gold=with_gold)
    wanted = list(
        dict.fromkeys([*names.values(), *([] if layout.id is None else [layout.id]), *(shown or ())])
    )
    if len(files) == 1:
        with open_source(files[0], wanted, worksheet=layout.worksheet) as source:
            yield source
        return
    if layout.id is None:
        raise ValueError(f"several files are matched by a column of ids: name it with {setting('id')}")
    with ExitStack() as stack:
        parts: dict[str, Source] = {}
        for alias, file in zip(layout.files, files, strict=True):
            own = [name.removeprefix(f"{alias}.") for name in wanted]
            first = next(iter(parts.values()), None)
            parts[alias] = stack.enter_context(
                open_source(file, own, worksheet=layout.worksheet, beside=first)
            )
        yield _Joined(parts, layout.id, names, shown)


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
        kept = range(len(titles)) if shown is None else {*self._used, *map(self.position, [id, *shown])}
        needed = dict.fromkeys(home for role, home in homes.items() if role.split()[0] in (*MODELS, "report"))
        repeating = [alias for alias in parts if self._store(alias, kept)]
        if len(repeating) > 1 or not needed.keys() >= set(repeating):
            self._refuse_repeats(repeating[-1])
        self._join(needed, kept, repeating)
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

    def _store(self, alias: str, kept: Collection[int]) -> bool:
        """Copy a file's ids and wanted columns, and tell whether an id repeats."""
        part, table = self._parts[alias], self._tables[alias]
        cells = "".join(f", c{self._columns[k][1]} AS c{k}" for k in kept if self._columns[k][0] == alias)
        part.store_with_ids(table, f"c{part.position(self._id)}", f"row{cells} FROM numbered")
        self.notes += [f"{part.name}: {note}" for note in part.notes]
        ((rows, ids, blank, first),) = self.connection.execute(
            f"SELECT count(*), count(DISTINCT id), count_if(id = ''), min(row) FILTER (id = '') FROM {table}"
        ).fetchall()
        if blank:
            raise ValueError(
                f"{part.name} has {counted(blank, 'row')} with no id, the first at {part.place(first)}"
            )
        return bool(ids < rows)

    def _refuse_repeats(self, alias: str) -> None:
        ((name, rows),) = self.connection.execute(
            f"SELECT id, list(row ORDER BY row) AS rows FROM {self._tables[alias]} "
            "GROUP BY id HAVING count(*) > 1 ORDER BY min(row) LIMIT 1"
        ).fetchall()
        part = self._parts[alias]
        raise ValueError(
            f"{part.name} has the id {quoted(name)} at {part.place(rows[0])} and again at "
            f"{part.place(rows[1])}, so its rows cannot be matched. Only one file, a model's or a "
            "judge's, may repeat an id"
        )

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
        ((matched,),) = self.connection.execute("SELECT count(*) FROM joined").fetchall()
        examples = []
        for alias, table in self._tables.items():
            ((rows, ids),) = self.connection.execute(
                f"SELECT count(*), min_by(id, row, {_EXAMPLES}) FROM {table} ANTI JOIN joined USING (id)"
            ).fetchall()
            self.unmatched[alias], name = rows, self._parts[alias].name
            examples.append(f"{name} has {listed(ids or ())}")
            if rows:
                self.notes.append(
                    f"Left out {counted(rows, 'row')} of {name}, with ids such as {listed(ids)}, for lack of "
                    "a match in "
                    f"{' or '.join(self._parts[other].name for other in needed if other != alias)}."
                )
        if any(self.unmatched.values()):
            sizes = (
                f"SELECT id, count(*) AS n FROM {self._tables[alias]} GROUP BY id" for alias in answering
            )
            rest = f"({' UNION ALL '.join(sizes)}) ANTI JOIN joined USING (id)"
            left = f"SELECT max(n) AS n FROM {rest} GROUP BY id"
            self.lost = int(self.connection.execute(f"SELECT sum(n) FROM ({left})").fetchall()[0][0] or 0)
        if not matched:
            raise ValueError(f"no id is in every file of answers and labels: {'; '.join(examples)}")
        self.notes.append(f"Matched {counted(matched, 'row')} by {quoted(self._id)}.")
