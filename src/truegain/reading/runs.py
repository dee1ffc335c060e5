"""One system's runs, as any reader hands them over: a row for each attempt at an item."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.wording import quoted

Cells = NDArray[Any]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]


class LazyCells:
    """A column that is built when first read. Making a million ids into strings costs more than the join."""

    def __init__(self, size: int, build: Callable[[], Cells]) -> None:
        self._size, self._build = size, cache(build)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, rows: Any) -> Any:
        is_none = isinstance(rows, np.ndarray) and rows.dtype == bool and not rows.any()
        return cells(()) if is_none else self._build()[rows]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._build())

    def __array__(self, dtype: Any = None, copy: Any = None) -> Cells:
        return self._build()


@dataclass(frozen=True)
class Runs:
    """Equally long columns. Scores are still as the file wrote them.

    Attributes:
        scores: Each judge's numbers or words, "" or NaN where it gave none.
        crashed: Where the file says that the system gave no answer.
        keys: A hash of each id, from a table. It spares the join the hashing of millions of strings.
        answered: Where it shows an answer. A score such as "error" is then the judge's failure, not a crash.
        failed: Where the answer is blank or reads like an error, or a status does not say that all went well.
        openings: A hash of each answer's first letters, 0 where they are plainly the model's own.
        said: A hash of all that a scorer can have seen of the answer, 0 where that is not known.
        fingerprints: A hash of each run's question, 0 where there is none.
        fingerprinted: What was hashed. Hashes of different things are not compared, and a "prompt" may
            differ between systems.
        criteria: A hash of what each run was graded against, 0 where the file does not say.
        answers: Each run's `Response`, if texts were asked for. So too each judge's `explanations`, of
            which a table otherwise gives hashes.
        fields: The columns asked for as clusters, slices or people's grades.
        setup: A table's columns on how each run was measured, such as its task and its grader.
        groupings: Hashes of other columns, 0 where empty. One of them may show that items share a source.
        settings: Hashes of the columns that may say how the evaluation was run.
        flagged: The runs that a doubt is about.
        rises: Whether higher is better for each judge, where the file says.
        by_model: The judges that the file says are models.
        graders: How each judge was set up, where the file says.
        conditions: Settings of the evaluation, such as a time limit, where the file says.
        measures: What the file calls its task, filter and metric, where it says.
        place: Says where in the file a row is, for a message.
    """

    system: str
    file: str
    ids: Cells | LazyCells
    scores: dict[str, Cells]
    crashed: Mask
    keys: NDArray[np.int64] | None = None
    answered: Mask | None = None
    failed: Mask | None = None
    openings: NDArray[np.int64] | None = None
    said: NDArray[np.int64] | None = None
    fingerprints: NDArray[np.int64] | None = None
    fingerprinted: Literal["record", "question", "prompt"] = "record"
    criteria: NDArray[np.int64] | None = None
    questions: Cells | None = None
    references: Cells | None = None
    answers: Cells | None = None
    explanations: dict[str, Cells] = field(default_factory=dict)
    fields: dict[str, Cells] = field(default_factory=dict)
    setup: dict[str, Cells] = field(default_factory=dict)
    groupings: dict[str, Cells] = field(default_factory=dict)
    settings: dict[str, Cells] = field(default_factory=dict)
    flagged: dict[Blocker, Mask] = field(default_factory=dict)
    rises: dict[str, bool] = field(default_factory=dict)
    by_model: set[str] = field(default_factory=set)
    graders: dict[str, str] = field(default_factory=dict)
    conditions: dict[str, str] = field(default_factory=dict)
    measures: dict[str, set[str]] = field(default_factory=dict)
    place: Callable[[int], str] | None = None

    def only(self, rows: NDArray[Any]) -> "Runs":
        def part_of(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: part_of(inner) for name, inner in value.items()}
            return value[rows] if isinstance(value, np.ndarray | LazyCells) else value

        changes = part_of(vars(self))
        if (place := self.place) is not None:
            changes["place"] = lambda row: place(int(np.arange(len(self.ids))[rows][row]))
        return replace(self, **changes)

    def first(self, rows: Mask) -> str:
        """Points at the first of these runs."""
        row = int(rows.argmax())
        return f"the first with id {quoted(self.ids[row])}" + (f" ({self.place(row)})" if self.place else "")


@dataclass(frozen=True)
class Doubt:
    """How to work a verdict out the other way: without trusting these `items`, or with these `clusters`."""

    items: Mask | None = None
    clusters: Codes | None = None


@dataclass
class Remarks:
    """What reading found besides the runs. A blocker could overturn a verdict, and a note could not."""

    notes: list[str] = field(default_factory=list)
    blockers: list[Blocker] = field(default_factory=list)
    doubts: dict[Blocker, Doubt] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    exported: list[dict[str, str]] = field(default_factory=list)

    def block(self, code: str, message: str, doubt: Doubt | None = None) -> None:
        self.blockers.append(blocker := Blocker(code, message))
        if doubt is not None:
            self.doubts[blocker] = doubt


def cells(values: Iterable[Any]) -> Cells:
    return np.fromiter(values, object)


def is_in(column: Cells, wanted: Collection[Any]) -> Mask:
    if not wanted:
        return np.zeros(len(column), bool)
    return np.fromiter(map(wanted.__contains__, column), bool, len(column))


def choose(file: str, noun: str, offered: Sequence[str], wanted: str | None, option: str) -> str:
    """The scorer, task or filter that was asked for, or else the only one. Any error lists them all."""
    if wanted in offered or (wanted is None and len(offered) == 1):
        return wanted or offered[0]
    choices = ", ".join(map(repr, offered[:60])) + (" and more" if len(offered) > 60 else "") or "none"
    if wanted is None and offered:
        raise ValueError(f"{file} has several {noun}s: {choices}. Choose with {setting(option, 'NAME')}")
    raise ValueError(f"{file} has no {noun}" + (f" {wanted!r}. It has {choices}" if wanted else ""))
