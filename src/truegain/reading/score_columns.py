"""Finding and fetching the columns of a table of scores."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from truegain.core.settings import setting
from truegain.core.wording import listed, quoted
from truegain.reading import json_records, parquet
from truegain.reading.files import LocalFile
from truegain.reading.headers import count_found
from truegain.reading.request import Request
from truegain.reading.runs import MOST_RUNS, MOST_SPARE_VALUES, Cells, too_many_runs
from truegain.reading.scan import literal
from truegain.reading.source import Source, open_source

# The usual names of each role, likeliest first.
USUAL = {
    "id": ("id", "item", "item_id", "sample_id", "question_id", "example_id", "doc_id", "qid", "uid"),
    "question": ("question", "input", "query", "problem", "instruction", "text", "prompt"),
    "reference": (
        "reference",
        "target",
        "expected",
        "expected_output",
        "expected_answer",
        "ground_truth",
        "ideal",
    ),
    "answer": ("response", "completion", "output", "prediction", "generation", "model_answer", "answer"),
    "score": ("score", "grade", "correct", "is_correct", "pass", "passed", "rating", "acc", "accuracy"),
    "system": ("model", "model_name", "system"),
}
PAIR_COLUMNS = (("model_a", "model_b"), ("system_a", "system_b"), ("model_1", "model_2"))


def open_score_table(file: LocalFile, request: Request) -> AbstractContextManager[Source]:
    """Open a table at the header that has the named columns, or failing names, the usual ones."""
    wanted = [name for name in (request.id, request.system, *request.report, *request.preference) if name]
    wanted += () if request.systems else request.score
    if len(wanted) < 2 and file.suffix not in (*json_records.SUFFIXES, *parquet.SUFFIXES):
        fields = request.score or USUAL["score"]
        # Beside preferences, the systems' names may fill the rows, and a row would pass for the header.
        systems = () if request.preference else request.systems
        likely = [*wanted, *systems, *USUAL["id"], *USUAL["question"], *USUAL["system"], *fields]
        likely += [name for pair in PAIR_COLUMNS for name in pair]
        likely += [f"{system}_{name}" for system in request.systems for name in fields]
        with open_source(file, likely, worksheet=request.worksheet) as source:
            wanted += [name for name in likely if name not in wanted and count_found(source.names, [name])]
    return open_source(file, wanted, worksheet=request.worksheet)


@dataclass
class ScoreTable:
    """An open table. Columns are asked for one by one, then fetched in a single pass."""

    source: Source
    file: str
    request: Request
    _wanted: dict[str, Any] = field(default_factory=dict)
    _taken: set[int] = field(default_factory=set)

    def want(self, position: int | None) -> str | None:
        """The key under which a column will be fetched."""
        if position is None:
            return None
        self._taken.add(position)
        return self._want(f"c{position}")

    def question_text(self, position: int | None) -> str | None:
        """The SQL for a question. In the Alpaca layout it is split between "instruction" and "input"."""
        if position is None:
            return None
        is_input = self.request.question is None and position == self.source.find("input")
        parts = [*self.present(["instruction"] if is_input else []), position]
        self._taken.update(parts)
        filled = ", ".join(f"nullif(c{j}, '')" for j in parts)
        return f"concat_ws(chr(10) || chr(10), {filled})"

    def want_text(self, text: str | None) -> str | None:
        """Like `want`, for SQL. Its columns get no role, so they can still serve as slices."""
        return None if text is None else self._want(text)

    def want_fingerprint(self, text: str) -> str | None:
        words = rf"trim(regexp_replace(nfc_normalize({text}), '[\s\pZ]+', ' ', 'g'))"
        return self._want(f"CASE WHEN {text} = '' THEN 0 ELSE (hash({words}) >> 1)::BIGINT END")

    def want_value_fingerprint(self, position: int) -> str | None:
        """The same for "1" and "1.0", and for "True" and "true", which formats write differently."""
        return self.want_fingerprint(f"coalesce(TRY_CAST(c{position} AS DOUBLE)::TEXT, lower(c{position}))")

    def want_scores(self, position: int) -> tuple[str, str]:
        """Numbers come apart from other cells, which saves making a million strings. `scores` joins them."""
        self._taken.add(position)
        number = f"TRY_CAST(c{position} AS DOUBLE)"
        other = f"CASE WHEN {number} IS NULL AND c{position} NOT IN ('', 'NA') THEN c{position} END"
        return self._want(f"coalesce({number}, 'NaN')"), self._want(other)

    def scores(self, keys: Mapping[str, tuple[str, str]]) -> dict[str, Cells]:
        columns = {}
        for judge, (numbers, others) in keys.items():
            plain = np.ma.getmaskarray(self[others])
            columns[judge] = (
                self[numbers] if plain.all() else np.where(plain, self[numbers], self[others].data)
            )
        return columns

    def want_blank(self, position: int) -> str:
        self._taken.add(position)
        return self._want(f"trim(c{position}) = ''")

    def _want(self, expression: str) -> str:
        self._wanted[expression] = None
        return expression

    def present(self, names: Iterable[str]) -> list[int]:
        """The positions of those of these columns that the table has, and that have no role yet."""
        found = dict.fromkeys(map(self.source.find, names))
        return [position for position in found if position is not None and position not in self._taken]

    def role(self, role: str, *, only: bool = False) -> int | None:
        """The column named for a role, or else one with a usual name. With `only`, a choice is refused."""
        if (named := getattr(self.request, role)) not in (None, ()):
            return self.source.position(named)
        found = self.present(USUAL[role])
        if only and len(found) > 1:
            raise self.undecided(role, found)
        return found[0] if found else None

    def holds(self, position: int, cells: Iterable[str]) -> bool:
        """Whether any of these occurs in a column."""
        listing = ", ".join(map(literal, cells))
        return bool(
            self.source.query(f"SELECT 1 FROM filled WHERE c{position} IN ({listing}) LIMIT 1").fetchall()
        )

    def naming_both(self, first: str, second: str) -> list[str]:
        """The columns with no role yet in which both of these names occur as cells."""
        spare = [j for j in range(len(self.source.names)) if j not in self._taken]
        if not spare:
            return []
        tests = ", ".join(
            f"bool_or(c{j} = {literal(first)}) AND bool_or(c{j} = {literal(second)})" for j in spare
        )
        (found,) = self.source.query(f"SELECT {tests} FROM filled").fetchall()
        return [self.source.names[j] for j, both in zip(spare, found, strict=True) if both]

    def undecided(self, role: str, found: Sequence[int] = ()) -> ValueError:
        names = [self.source.names[position] for position in found] or self.source.names
        fault = "several columns that could be" if found else "no column that is clearly"
        return ValueError(
            f"{self.file} has {fault} the {role}: {'' if found else 'it has '}{listed(names, 60)}. "
            f"Name it with {setting(role, 'COL')}"
        )

    def want_fields(self) -> dict[str, str | None]:
        """The clusters and slices asked for, and with `texts` every unused column that could be a slice."""
        positions = {name: self.source.find(name) for name in self.request.groups}
        spare = [
            j for j in range(len(self.source.names)) if j not in self._taken and j not in positions.values()
        ]
        if self.request.texts and spare:
            sizes = ", ".join(f"approx_count_distinct(c{j})" for j in spare)
            (counts,) = self.source.query(f"SELECT {sizes} FROM filled").fetchall()
            few = (j for j, count in zip(spare, counts, strict=True) if count <= 2 * MOST_SPARE_VALUES)
            positions = {self.source.names[j]: j for j in few} | positions
        return {name: self.want(position) for name, position in positions.items() if position is not None}

    def fetch(self) -> int:
        """Read every column that was asked for, and return the number of rows."""
        selected = ", ".join(f"{expression} AS v{j}" for j, expression in enumerate(self._wanted))
        self.source.store("wanted", f"SELECT {selected} FROM filled LIMIT {MOST_RUNS + 1}")
        ((rows,),) = self.source.connection.execute("SELECT count(*) FROM wanted").fetchall()
        if rows > MOST_RUNS:
            raise too_many_runs(self.file)
        if not rows:
            raise ValueError(f"{self.file} has a header but no rows")
        found = self.source.connection.execute("FROM wanted").fetchnumpy()
        self.source.connection.execute("DROP TABLE wanted")
        self._wanted = dict(zip(self._wanted, found.values(), strict=True))
        return len(found["v0"])

    def __getitem__(self, key: str | None) -> Any:
        return None if key is None else self._wanted[key]

    def own_column(self, system: str, names: Iterable[str]) -> int | None:
        """A system's column for one of these fields, as in old_score, score_old or old.score."""
        patterns = ("{0}_{1}", "{1}_{0}", "{0}.{1}", "{1}.{0}")
        found = self.present(pattern.format(system, name) for name in names for pattern in patterns)
        if len(found) > 1:
            columns = listed(self.source.names[position] for position in found)
            raise ValueError(
                f"{self.file} has several columns that could serve for {quoted(system)}: {columns}. "
                f"Choose with {setting('score', 'NAME')} or {setting('answer', 'NAME')}"
            )
        return found[0] if found else None


def blank(column: Cells) -> Any:
    return np.fromiter((not cell or cell.isspace() for cell in column), bool, len(column))
