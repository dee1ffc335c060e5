"""Finding and fetching the columns of a table of scores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import Any

import numpy as np

from truegain.core.settings import setting
from truegain.core.wording import listed, quoted
from truegain.reading.dependence import is_id_name, source_cells
from truegain.reading.direction import is_merit
from truegain.reading.files import LocalFile
from truegain.reading.headers import USUAL
from truegain.reading.limits import MOST_RUNS, too_many_runs
from truegain.reading.request import Request
from truegain.reading.runs import Cells, LazyCells, cells
from truegain.reading.scan import hashed, literal
from truegain.reading.source import Source, open_source

_PAIRS = [
    (f"{stem}_{a}", f"{stem}_{b}") for stem in ("model", "system", "generator") for a, b in ("ab", "12")
]
_OWN = ("{0}_{1}", "{1}_{0}", "{0}.{1}", "{1}.{0}")
_MOST_CLASSES = 20


@contextmanager
def open_score_table(file: LocalFile, name: str, request: Request) -> Iterator["ScoreTable"]:
    """Open a table at the header that has the named columns, or failing names, the usual ones."""
    own = [*request.score, *request.show, request.human_column, request.answer, request.messages]
    given = [request.id, request.system, *request.labels, *request.preference, *request.groups]
    wanted = [name for name in (*given, request.question, request.reference) if name]
    wanted += [name for name in own if name]
    # Beside preferences, the systems' names may fill the rows, and a row would pass for the header.
    wanted += () if request.preference else request.systems
    fields = request.score or USUAL["score"]
    likely = [*USUAL["id"], *USUAL["question"], *USUAL["system"], *fields, *chain(*_PAIRS)]
    likely += [form.format(system, name) for system in request.systems for name in fields for form in _OWN]
    with open_source(file, wanted, likely=likely, worksheet=request.worksheet) as source:
        yield ScoreTable(source, name, request, file.is_frame)


@dataclass
class ScoreTable:
    """An open table. Columns are asked for one by one, then fetched in a single pass."""

    source: Source
    file: str
    request: Request
    is_frame: bool
    _wanted: dict[str, Any] = field(default_factory=dict)
    _taken: set[int] = field(default_factory=set)

    def want(self, position: int | None) -> str | None:
        """The key under which a column will be fetched."""
        return None if position is None else self.want_text(self.take(position))

    def want_name(self, position: int | None) -> str | None:
        """Like `want`, for systems' names, which a space after a comma must not change."""
        return None if position is None else self.want_text(f"trim(nfc_normalize({self.take(position)}))")

    def take(self, position: int) -> str:
        """The SQL for a column, which then has a role."""
        self._taken.add(position)
        return f"c{position}"

    def question_text(self, position: int) -> str:
        """The SQL for a question. In the Alpaca layout it is split between "instruction" and "input"."""
        is_input = self.request.question is None and position == self.source.find("input")
        parts = [*self.present(["instruction"] if is_input else []), position]
        filled = ", ".join(f"nullif({self.take(j)}, '')" for j in parts)
        return f"concat_ws(chr(10) || chr(10), {filled})"

    def want_text(self, sql: str) -> str:
        """Like `want`, for SQL. It gives no column a role."""
        self._wanted[sql] = None
        return sql

    def want_scores(self, position: int) -> tuple[str, str]:
        """Numbers come apart from other cells, which saves making a million strings. `scores` joins them."""
        number = f"TRY_CAST({self.take(position)} AS DOUBLE)"
        other = f"CASE WHEN {number} IS NULL AND c{position} NOT IN ('', 'NA') THEN c{position} END"
        return self.want_text(f"coalesce({number}, 'NaN')"), self.want_text(other)

    def scores(self, keys: Mapping[str, tuple[str, str]]) -> dict[str, Cells]:
        columns = {}
        for judge, (numbers, others) in keys.items():
            plain = np.ma.getmaskarray(self[others])
            columns[judge] = (
                self[numbers] if plain.all() else np.where(plain, self[numbers], self[others].data)
            )
        return columns

    def present(self, names: Iterable[str]) -> list[int]:
        """The positions of those of these columns that the table has, and that have no role yet."""
        found = dict.fromkeys(map(self.source.find, names))
        return [position for position in found if position is not None and position not in self._taken]

    def role(self, role: str, *, only: bool = False, unusual: bool = False) -> int | None:
        """The column named for a role, or else one with a usual name. With `only`, a choice is refused."""
        if (named := getattr(self.request, role)) not in (None, ()):
            return self.source.position(named)
        found = self.present(USUAL[role])
        # Failing a usual name, a lone column such as "task_id" or "exact_match" will do.
        fits = {"id": is_id_name, "score": is_merit}.get(role) if not found else None
        if fits and unusual:
            found = [self.source.use(j) for j in self.spare if fits(self.source.names[j])]
        if only and len(found) > 1:
            raise self.undecided(role, found)
        return found[0] if found else None

    def commonest(self, positions: Sequence[int]) -> list[set[str]]:
        """The commonest few cells of each of these columns."""
        tops = ", ".join(f"approx_top_k(c{self.source.use(j)}, {_MOST_CLASSES})" for j in positions)
        found = self.source.query(f"SELECT {tops} FROM filled").fetchall()[0] if positions else ()
        return [set(cells or ()) for cells in found]

    def go_together(self, first: int, cell: str, second: int, other: str) -> bool:
        """Whether one column holds `cell` mostly where another holds `other`, or mostly where it does not."""
        marks = f"(c{first} = {literal(cell)})::INT, (c{second} = {literal(other)})::INT"
        ((correlation, rows),) = self.source.query(f"SELECT corr({marks}), count(*) FROM filled").fetchall()
        return bool(abs(correlation or 0) > max(0.4, 4 / rows**0.5))

    @property
    def spare(self) -> list[int]:
        """The columns that have no role yet."""
        return [j for j, name in enumerate(self.source.names) if j not in self._taken and name.strip()]

    def naming(self, systems: Sequence[str]) -> list[int]:
        """The spare columns in which one of these names occurs as a cell."""
        names = ", ".join(literal(name.lower()) for name in systems)
        tests = "".join(f", bool_or(lower(trim(c{j})) IN ({names}))" for j in self.spare)
        ((_, *found),) = self.source.query(f"SELECT count(*){tests} FROM filled").fetchall()
        return list(compress(self.spare, found))

    def undecided(self, role: str, found: Sequence[int] = ()) -> ValueError:
        names = [self.source.names[position] for position in found] or self.source.names
        fault = "several columns that could be" if found else "no column that is clearly"
        index = ", or give the index a name" if self.is_frame and role == "id" else ""
        return ValueError(
            f"{self.file} has {fault} the {role}: {'' if found else 'it has '}{listed(names, 60)}. "
            f"Name it with {setting(role, 'COL')}{index}"
        )

    def want_groupings(self) -> dict[str, str]:
        """Hashes of the spare columns, and of the slices, that may name a source."""
        source = self.source
        slices = [j for j in map(source.find, self.request.by) if j is not None]
        hashes = source_cells({j: source.names[j] for j in (*self.spare, *slices)}, self.request)
        return {source.names[source.use(j)]: self.want_text(sql) for j, sql in hashes.items()}

    def fetch(self, ids: str) -> int:
        """Read all that was asked for, with "id" and its hash "key", and return the number of rows."""
        selected = "".join(f"{expression} AS v{j}, " for j, expression in enumerate(self._wanted))
        self.source.store_with_ids("wanted", ids, f"{selected} FROM filled LIMIT {MOST_RUNS + 1}")
        ((rows,),) = self.source.connection.execute("SELECT count(*) FROM wanted").fetchall()
        if rows > MOST_RUNS:
            raise too_many_runs(self.file)
        if not rows:
            raise ValueError(f"{self.file} has a header but no rows")
        connection = self.source.connection
        connection.execute("SET threads = 1")  # That keeps the packed ids in order.
        found = connection.execute(f"SELECT {hashed('id')} AS key, * EXCLUDE (id) FROM wanted").fetchnumpy()
        ((packed,),) = connection.execute("SELECT string_agg(id, chr(0)) FROM wanted").fetchall()
        if packed.count("\0") != rows - 1:
            raise ValueError(f"{self.file} has an id that holds a zero byte")
        connection.execute("RESET threads; DROP TABLE wanted")
        self._wanted = dict(zip(["key", *self._wanted], found.values(), strict=True))
        self._wanted["id"] = LazyCells(rows, lambda: cells(packed.split("\0")))
        return int(rows)

    def __getitem__(self, key: str | None) -> Any:
        return None if key is None else self._wanted[key]

    def answer_column(self, system: str, name: str | None) -> int | None:
        """As in old_answer, or else old itself."""
        own = self.own_column(system, [name] if name else USUAL["answer"])
        return self.source.find(system) if own is None else own

    def pair_columns(self) -> tuple[str, ...]:
        """The two columns, such as model_a and model_b, that may name each row's sides."""
        return next((names for names in _PAIRS if len(self.present(names)) == 2), ())

    def own_column(self, system: str, names: Iterable[str]) -> int | None:
        """A system's column for one of these fields, as in old_score, score_old or old.score."""
        found = self.present(form.format(system, name) for name in names for form in _OWN)
        if len(found) > 1:
            columns = listed(self.source.names[position] for position in found)
            raise ValueError(
                f"{self.file} has several columns that could serve for {quoted(system)}: {columns}. "
                f"Choose with {setting('score', 'NAME')} or {setting('answer', 'NAME')}"
            )
        return found[0] if found else None
