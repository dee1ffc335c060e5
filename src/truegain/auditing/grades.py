"""The question that people's grades are to settle, and the book of those grades."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.arguments import number_within
from truegain.auditing.sampling import Bounds, Flags, Floats, Indices
from truegain.core.checks import check_alpha
from truegain.core.labels import is_missing, read_column
from truegain.core.scores import as_range
from truegain.core.settings import setting
from truegain.core.wording import listed

Grade = float | Literal["cannot tell"]
CANNOT_TELL: Final = "cannot tell"
# Sums of up to 2**23 multiples of a tick are exact, in any order.
TICK = 2.0**-30

PREFERENCES = {
    "candidate": (1.0, 1.0),
    "incumbent": (-1.0, -1.0),
    "tie": (0.0, 0.0),
    CANNOT_TELL: (-1.0, 1.0),
}
_ONE_KIND = (
    "An audit takes grades or preferences, never both: a preference counts as the whole range, so whoever "
    "chose between them would choose each item's weight"
)


@dataclass
class Question:
    """What is tested. Grades run from `low` to `high`, and `alpha` is the level of each one-sided error."""

    alpha: float
    score_range: Bounds = (0, 1)
    margin: float = 0.0
    tolerance: float = 0.0
    higher_is_better: bool = True
    bar: Any = None

    def __post_init__(self) -> None:
        self.alpha, self.higher_is_better = check_alpha(self.alpha), bool(self.higher_is_better)
        self.low, self.high = self.score_range = low, high = as_range("score_range", self.score_range)
        self.width = high - low
        self.margin, self.tolerance = self._amount("margin"), self._amount("tolerance")
        if (bar := self.bar) is not None:
            line = bar - self.margin if self.higher_is_better else bar + self.margin
            if isinstance(bar, bool) or not (low < bar < high and low < line < high):
                raise ValueError(
                    f"a bar must lie strictly between the grades {low:g} and {high:g}, with any margin taken "
                    f"off; got {bar!r}" + ". Write 90% as 0.9" * (high == 1)
                )
            self.bar = float(bar)

    def _amount(self, name: str) -> float:
        if (amount := number_within(getattr(self, name), setting(name), 0, np.inf)) >= self.width:
            raise ValueError(
                f"{setting(name, str(amount))} covers any gain, as grades run from {self.low:g} to "
                f"{self.high:g}. One point in a hundred is {self.width / 100:g}"
            )
        return amount

    def turned(self, low: Any, high: Any) -> tuple[Any, Any]:
        """Mirror bounds within the range if lower is better. Doing so twice undoes it."""
        both = self.low + self.high
        return (low, high) if self.higher_is_better else (both - high, both - low)

    def scaled(self, grades: Any) -> Floats:
        """Map grades to [0, 1]."""
        return np.minimum(np.maximum((grades - self.low) / self.width, 0.0), 1.0)

    def bounds(self, grade: Any, name: str) -> Bounds:
        """Return the least and the most that a grade may be. They differ only for "cannot tell"."""
        if not isinstance(grade, str):
            return (value := number_within(grade, name, self.low, self.high)), value
        if grade != CANNOT_TELL:
            raise ValueError(f"{name} must be a number or {CANNOT_TELL!r}, got {grade!r}")
        return self.low, self.high

    def grades(self, column: ArrayLike | None, rows: int, name: str) -> Floats:
        """Return `bounds` for a column of grades, shaped (2, row), with NaN where it has none."""
        if column is None:
            return np.full((2, rows), np.nan)
        cells = read_column(column if hasattr(column, "__array__") else np.array(column, dtype=object), name)
        if len(cells.codes) != rows:
            raise ValueError(f"{name} must hold a grade or NaN for each of the {rows:,} items")
        ends = [
            (np.nan, np.nan) if is_missing(cell) else self.bounds(cell, f"a grade in {name}")
            for cell in cells.labels
        ]
        return np.array(ends)[cells.codes].T


class GradeBook:
    """Bounds on each answer's grade, shaped (system, row). An incumbent or a bar is system 0.

    Identical answers share one grade. If they came with several, its bounds take in all of them.

    Attributes:
        low, high: Turned so that higher is better. They span the whole range unless a number was given.
        least, most: The same within [0, 1], in whole ticks.
        known: Whether the answer needs no grade: it has one, nobody could tell, or it is missing.
        given: Whether it came with a grade of its own.
        new: Whether it was graded during the audit. The first of identical answers stands for them all.
        missing: Whether the system gave no answer.
        crashed: Whether the grade that it came with stands for a crash, which no audit drew.
        same: The first system that gave the same answer.
        identical: Whether that is system 0.
        contradicted: The rows on which identical answers came with different grades.
    """

    def __init__(self, question: Question, low: Floats, high: Floats, missing: Flags, same: Indices):
        self.question, self.missing, self.same, self.identical = question, missing, same, same == 0
        # A copy from an identical answer is not `given`, or every such item would join a random sample.
        self.given, (self.new, self.crashed) = ~np.isnan(low), np.zeros((2, *missing.shape), bool)
        bottom, top = _shared(low, same, np.fmin), _shared(high, same, np.fmax)
        self.contradicted = np.flatnonzero(((bottom < low) | (top > high)).any(axis=0))
        self._has_grades, self._has_preferences = bool((bottom == top).any()), False
        if question.bar is not None:
            bottom[0] = top[0] = question.bar
        self.known, unknown = ~np.isnan(bottom) | missing, np.isnan(bottom) | missing
        bottom[unknown], top[unknown] = question.low, question.high
        self.low, self.high = question.turned(bottom, top)
        self.least, self.most = on_grid(question.scaled(self.low)), on_grid(question.scaled(self.high))
        # A sample for all the systems may have left out any row that one of them did not run.
        self.lost: Flags = np.logical_or.reduce(missing)
        self.preferences: list[dict[int, Bounds]] = [{} for _ in missing]

    def grade(self, system: int, row: int) -> Grade | None:
        """Return a grade as it was given, if there is one."""
        if not self.known[system, row]:
            return None
        low, high = self.question.turned(self.low[system, row], self.high[system, row])
        return float(low) if low == high else CANNOT_TELL

    def ungraded(self, systems: Iterable[int], row: int) -> tuple[int, ...]:
        """Return the systems that need a grade, with the first standing for any identical answers."""
        answers: dict[int, int] = {}
        for system in systems:
            if not self.known.item(system, row):
                answers.setdefault(self.same.item(system, row), system)
        return tuple(answers.values())

    def sample(self, systems: Iterable[int]) -> Flags:
        """Return the rows that came with a grade, passing over a system that came graded in full."""
        given = self.given[list(systems)]
        in_part = given.any(axis=1) & ~(given | self.lost).all(axis=1)
        rows: Flags = np.logical_or.reduce(given[in_part] if in_part.any() else given)
        return rows

    def difference(self, candidate: int, row: int) -> Bounds | None:
        """Return the least and most that the candidate gains on a graded item, in [-1, 1]."""
        if self.identical[candidate, row]:
            return 0.0, 0.0
        if row in self.preferences[candidate] or not (self.known[0, row] and self.known[candidate, row]):
            return self.preferences[candidate].get(row)
        low, high, width = self.low[:, row], self.high[:, row], self.question.width
        return float((low[candidate] - high[0]) / width), float((high[candidate] - low[0]) / width)

    def differences(self, candidate: int) -> tuple[Floats, Floats, Flags]:
        """Return `difference` for every row, and whether each is graded."""
        ends = np.array([self.low[candidate] - self.high[0], self.high[candidate] - self.low[0]])
        ends = ends / self.question.width * ~self.identical[candidate]
        graded = self.known[0] & self.known[candidate] | self.identical[candidate]
        for row, preference in self.preferences[candidate].items():
            ends[:, row], graded[row] = preference, True
        return ends[0], ends[1], graded

    def record(self, row: int, grades: Mapping[int, Grade], names: Sequence[str], item: object) -> None:
        """Take grades for some of an item's answers, or none of them if one is at fault."""
        question, checked = self.question, dict[int, Bounds]()
        for system, grade in grades.items():
            ends = question.turned(*question.bounds(grade, f"{names[system]}'s grade for item {item}"))
            if self.known[system, row] and ends != (self.low[system, row], self.high[system, row]):
                raise ValueError(
                    f"item {item} already has a different answer: {names[system]}'s grade is "
                    f"{_shown(self.grade(system, row))}, not {_shown(grade)}"
                )
            if checked.setdefault(self.same.item(system, row), ends) != ends:
                raise ValueError(f"item {item} has identical answers, which cannot have different grades")
            if self._has_preferences and ends[0] == ends[1]:
                raise ValueError(f"item {item} needs a preference. {_ONE_KIND}")
            if row in self.preferences[system]:
                raise ValueError(f"item {item} already has a different answer: a preference")
        self._has_grades |= any(low == high for low, high in checked.values())
        for system, first in enumerate(self.same[:, row].tolist()):
            if first in checked and not self.known[place := (system, row)]:
                self.low[place], self.high[place] = checked[first]
                self.known[place], self.new[first, row] = True, True
        for scaled, grade_ends in ((self.least, self.low), (self.most, self.high)):
            scaled[:, row] = on_grid(question.scaled(grade_ends[:, row]))

    def prefer(self, candidate: int, row: int, preference: object, item: object) -> None:
        """Take a preference between a candidate's answer and the incumbent's."""
        if not isinstance(preference, str) or preference not in PREFERENCES:
            raise ValueError(
                f"the preference for item {item} must be one of {listed(PREFERENCES)}; got {preference!r}"
            )
        if self._has_grades and preference != CANNOT_TELL:
            raise ValueError(f"item {item} needs grades. {_ONE_KIND}")
        known = self.difference(candidate, row)
        if known is None:
            self._has_preferences |= preference != CANNOT_TELL
            self.preferences[candidate][row], self.new[candidate, row] = PREFERENCES[preference], True
        elif known != PREFERENCES[preference]:
            raise ValueError(f"item {item} already has a different answer, and an answer cannot be changed")


def on_grid(values: Any, tick: float = TICK) -> Floats:
    """Round to multiples of a power of two."""
    rounded: Floats = np.rint(values / tick) * tick
    return rounded


def _shared(ends: Floats, same: Indices, extreme: np.ufunc) -> Floats:
    """Give each answer the lowest or highest end among the answers that are identical to it."""
    found, rows = ends.copy(), np.arange(ends.shape[1])
    for own, first in zip(ends, same, strict=True):
        found[first, rows] = extreme(found[first, rows], own)
    return np.take_along_axis(found, same, axis=0)


def _shown(grade: Grade | None) -> str:
    return repr(grade) if isinstance(grade, str) else f"{grade:g}"
