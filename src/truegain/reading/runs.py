"""One system's runs, as any reader hands them over: a row for each attempt at an item."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from truegain.core.settings import setting
from truegain.core.wording import quoted

MOST_RUNS = 2_000_000
# A field with more values than this is no use as a slice, and is kept only when asked for.
MOST_SPARE_VALUES = 50

Cells = NDArray[Any]


@dataclass(frozen=True)
class Runs:
    """Equally long columns. Scores are still as the file wrote them.

    Attributes:
        scores: Each judge's numbers or words, "" or NaN where it gave none.
        crashed: Where the file says that the system gave no answer.
        answered: Where it shows an answer. A score such as "error" is then the judge's failure, not a crash.
        fingerprints: A hash of each run's question, 0 where there is none.
        fingerprinted: What was hashed. Hashes of different things are not compared, and a "prompt" may
            differ between systems.
        criteria: A hash of what each run was graded against, 0 where the file does not say.
        fields: The columns asked for as clusters or slices, and others that could serve as slices.
        graders: How each judge was set up, where the file says.
        conditions: Settings of the evaluation, such as a time limit, where the file says.
        measures: What the file calls its task, filter and metric, where it says.
        place: Says where in the file a row is, for a message.
    """

    system: str
    file: str
    ids: Cells
    scores: dict[str, Cells]
    crashed: NDArray[np.bool_]
    answered: NDArray[np.bool_] | None = None
    fingerprints: NDArray[np.int64] | None = None
    fingerprinted: Literal["record", "question", "prompt"] = "record"
    criteria: NDArray[np.int64] | None = None
    questions: Cells | None = None
    references: Cells | None = None
    answers: Cells | None = None
    fields: dict[str, Cells] = field(default_factory=dict)
    graders: dict[str, str] = field(default_factory=dict)
    conditions: dict[str, str] = field(default_factory=dict)
    measures: dict[str, set[str]] = field(default_factory=dict)
    place: Callable[[int], str] | None = None

    def only(self, rows: NDArray[Any]) -> "Runs":
        changes: dict[str, Any] = {}
        for name, value in ((part.name, getattr(self, part.name)) for part in fields(self)):
            if isinstance(value, np.ndarray):
                changes[name] = value[rows]
            elif name in ("scores", "fields"):
                changes[name] = {key: column[rows] for key, column in value.items()}
        if (place := self.place) is not None:
            changes["place"] = lambda row: place(int(np.arange(len(self.ids))[rows][row]))
        return replace(self, **changes)

    def first(self, rows: NDArray[np.bool_]) -> str:
        """Points at the first of these runs."""
        row = int(rows.argmax())
        return f"the first with id {quoted(self.ids[row])}" + (f" ({self.place(row)})" if self.place else "")


@dataclass
class Remarks:
    """What reading found besides the runs. A warning could overturn a verdict, and a note could not."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    classes: tuple[str, ...] = ()


def cells(values: Iterable[Any]) -> Cells:
    return np.fromiter(values, object)


def among(column: Cells, wanted: Container[Any]) -> NDArray[np.bool_]:
    return np.fromiter(map(wanted.__contains__, column), bool, len(column))


def choose(file: str, noun: str, offered: Sequence[str], wanted: str | None, option: str) -> str:
    """The scorer, task or filter that was asked for, or else the only one. Any error lists them all."""
    if wanted in offered or (wanted is None and len(offered) == 1):
        return wanted or offered[0]
    choices = ", ".join(map(repr, offered[:60])) + (" and more" if len(offered) > 60 else "") or "none"
    if wanted is None and offered:
        raise ValueError(f"{file} has several {noun}s: {choices}. Choose with {setting(option, 'NAME')}")
    raise ValueError(f"{file} has no {noun}" + (f" {wanted!r}. It has {choices}" if wanted else ""))


def too_many_runs(file: str) -> ValueError:
    return ValueError(f"{file} has more than {MOST_RUNS:,} rows, the limit for a file of scores")
