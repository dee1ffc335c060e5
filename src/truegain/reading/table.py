"""An open table: which column plays which role, and fetching those that are wanted in one pass."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from truegain.core.settings import setting
from truegain.core.wording import listed, quoted
from truegain.reading.files import LocalFile
from truegain.reading.headers import column_key
from truegain.reading.limits import MOST_RUNS, too_many_runs
from truegain.reading.names import USUAL, is_answer_name, is_id_name, is_merit
from truegain.reading.request import Request
from truegain.reading.runs import Cells, LazyCells, cells
from truegain.reading.scan import hashed
from truegain.reading.source import Source, open_source

# Each value is SQL, the pair that `Table.scores` gives, another plan, or None for nothing.
Plan = dict[Any, Any]

_PAIRS = [
    (f"{stem}_{a}", f"{stem}_{b}") for stem in ("model", "system", "generator") for a, b in ("ab", "12")
]
_MAY_BE_REFERENCES = ("answer", "output")
_OWN = ("{0}_{1}", "{1}_{0}", "{0}.{1}", "{1}.{0}")


@contextmanager
def open_table(
    file: LocalFile, name: str, request: Request, beside: Source | None = None
) -> Iterator["Table"]:
    """Open a table at the header that has the named columns, or failing names, the usual ones."""
    own = [*request.score, *request.show, request.human_column, request.answer, request.messages]
    given = [request.id, request.system, *request.labels, *request.preference, *request.groups]
    wanted = [name for name in (*given, request.question, request.reference, *own) if name]
    # Beside preferences, the systems' names may fill the rows, and a row would pass for the header.
    wanted += () if request.preference else request.systems
    fields = request.score or USUAL["score"]
    likely = [*USUAL["id"], *USUAL["question"], *USUAL["system"], *fields, *chain(*_PAIRS)]
    likely += [form.format(system, name) for system in request.systems for name in fields for form in _OWN]
    with open_source(file, wanted, likely=likely, worksheet=request.worksheet, beside=beside) as source:
        yield Table(source, request, name, file.origin is None)


@dataclass
class Table:
    """A column that has been taken for one role is not offered for another.

    If it `is_counted`, its labels stay in DuckDB, and it may have any number of rows.
    """

    source: Source
    request: Request
    file: str
    is_frame: bool = False
    is_counted: bool = False
    _taken: set[int] = field(default_factory=set)

    def take(self, position: int | None) -> str | None:
        """The SQL for a column, which then has a role."""
        if position is None:
            return None
        self._taken.add(position)
        return f"c{position}"

    def names(self, position: int | None) -> str | None:
        """Like `take`, for systems' names, which a space after a comma must not change."""
        return None if position is None else f"trim(nfc_normalize({self.take(position)}))"

    def scores(self, position: int) -> tuple[str, str]:
        """Like `take`. Numbers come apart from other cells, which saves making a million strings."""
        number = f"TRY_CAST({self.take(position)} AS DOUBLE)"
        other = f"CASE WHEN {number} IS NULL AND c{position} NOT IN ('', 'NA') THEN c{position} END"
        return f"coalesce({number}, 'NaN')", other

    @property
    def spare(self) -> dict[int, str]:
        """The names of the columns that have no role yet."""
        titles = {j: self.source.title(j) for j in range(len(self.source.names)) if j not in self._taken}
        return {j: name for j, name in titles.items() if name.strip()}

    def present(self, names: Iterable[str]) -> list[int]:
        """The positions of those of these columns that the table has, and that have no role yet."""
        found = dict.fromkeys(map(self.source.find, names))
        return [position for position in found if position is not None and position not in self._taken]

    def role(self, role: str, *, only: bool = False, unusual: bool = False) -> int | None:
        """The column named for a role, or else one with a usual name. With `only`, a choice is refused."""
        if (named := getattr(self.request, role)) not in (None, ()):
            return self.source.position(named)
        found = self.present(USUAL[role])
        # A lone column such as "task_id" will do. One that may be the reference does not outrank it.
        if unusual and all(column_key(self.source.title(j)) in _MAY_BE_REFERENCES for j in found):
            fits = {"id": is_id_name, "score": is_merit, "answer": is_answer_name}[role]
            found[:0] = [
                self.source.use(j) for j, name in self.spare.items() if fits(name) and j not in found
            ]
        if only and len(found) > 1:
            raise self.undecided(role, found)
        return found[0] if found else None

    def own(self, system: str | None, names: Iterable[str]) -> int | None:
        """A system's column for one of these fields, as in old_score; with no `system`, the plain one."""
        if system is None:
            return next(iter(self.present(names)), None)
        found = self.present(form.format(system, name) for name in names for form in _OWN)
        if len(found) > 1:
            columns = listed(self.source.names[position] for position in found)
            raise ValueError(
                f"{self.file} has several columns that could serve for {quoted(system)}: {columns}. "
                f"Choose with {setting('score', 'NAME')} or {setting('answer', 'NAME')}"
            )
        return found[0] if found else None

    def answers(self, system: str) -> int | None:
        """As in old_answer, or else old itself."""
        own = self.own(system, [self.request.answer] if self.request.answer else USUAL["answer"])
        return self.source.find(system) if own is None else own

    def sides(self) -> tuple[str, ...]:
        """The two columns, such as model_a and model_b, that may name each row's sides."""
        return next((names for names in _PAIRS if len(self.present(names)) == 2), ())

    def undecided(self, role: str, found: Sequence[int] = ()) -> ValueError:
        names = [self.source.names[position] for position in found] or self.source.names
        fault = "several columns that could be" if found else "no column that is clearly"
        index = ", or give the index a name" if self.is_frame and role == "id" else ""
        classes = f". Answers that are classes need {setting('truth', 'COL')}" if role == "score" else ""
        return ValueError(
            f"{self.file} has {fault} the {role}: {'' if found else 'it has '}{listed(names, 60)}. "
            f"Name it with {setting(role, 'COL')}{index}{classes}"
        )

    def fetch(self, plan: Plan, ids: str = "''") -> Plan:
        """The plan with columns in place of its SQL, and with "ids" and their hashes, "keys"."""
        wanted: dict[str, int] = {}
        _filled(plan, lambda sql: wanted.setdefault(sql, len(wanted)), lambda *_: None)
        selected = "".join(f"{sql} AS v{j}, " for sql, j in wanted.items())
        limit = "" if self.is_counted else f"LIMIT {MOST_RUNS + 1}"
        self.source.store_with_ids("wanted", ids, f"{selected} FROM filled {limit}")
        connection = self.source.connection
        connection.execute("SET threads = 1")  # That keeps the packed ids in order.
        summary = "SELECT string_agg(id, chr(0)), count(COLUMNS(*)) FROM wanted"
        ((packed, rows, *filled),) = connection.execute(summary).fetchall()
        if rows > MOST_RUNS and not self.is_counted:
            raise too_many_runs(self.file)
        if not rows:
            raise ValueError(f"{self.file} has a header but no rows")
        if packed.count("\0") != rows - 1:
            raise ValueError(f"{self.file} has an id that holds a zero byte")
        names = "".join(f", v{j}" for j, count in enumerate(filled) if count)
        found = connection.execute(f"SELECT {hashed('id')} AS key{names} FROM wanted").fetchnumpy()
        connection.execute("RESET threads; DROP TABLE wanted")
        columns = _filled(plan, lambda sql: found.get(f"v{wanted[sql]}"), _numbers_and_words)
        return columns | {"ids": LazyCells(rows, lambda: cells(packed.split("\0"))), "keys": found["key"]}


def _filled(plan: Any, column: Callable[[str], Any], merged: Callable[[Any, Any], Any]) -> Any:
    if isinstance(plan, dict):
        return {name: _filled(part, column, merged) for name, part in plan.items() if part is not None}
    return merged(*map(column, plan)) if isinstance(plan, tuple) else column(plan)


def _numbers_and_words(numbers: Cells, words: Cells | None) -> Cells:
    return numbers if words is None else np.where(np.ma.getmaskarray(words), numbers, np.ma.getdata(words))
