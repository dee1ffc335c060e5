"""The grades that an audit knows, whether it asked for them or was given them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.pool import CANNOT_TELL, Grade, Question
from truegain.auditing.sampling import Flags, Floats
from truegain.core.wording import listed

Bounds = tuple[float, float]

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


class GradeBook:
    """Bounds on each answer's grade, shaped (system, row), with the incumbent or the bar as system 0.

    Attributes:
        low, high: Turned so that higher is better. They span the whole range unless a number was given.
        known: Whether the answer needs no grade: it has one, nobody could tell, or it is missing.
        given: Whether it came with a grade of its own.
        new: Whether it was graded during the audit.
        missing: Whether the system gave no answer.
        identical: Whether it is the same as the incumbent's.
    """

    def __init__(
        self,
        question: Question,
        human: Sequence[ArrayLike | None],
        missing: Flags,
        identical: Flags,
        bar: float | None,
        higher_is_better: bool,
    ):
        self.question, self.bar, self.higher_is_better = question, bar, higher_is_better
        self.missing, self.identical = missing, identical & ~missing & ~missing[0]
        columns = [question.grades(column, missing.shape[1], "human") for column in human]
        low, high = np.array(columns).swapaxes(0, 1)
        # A copy from an identical answer is not `given`, or every such item would join a random sample.
        self.given = ~np.isnan(low)
        self._share_among_identical(low, high)
        self._has_grades, self._has_preferences = bool((low == high).any()), False
        if bar is not None:
            low[0] = high[0] = bar
        self.known, self.new = ~np.isnan(low) | missing, np.zeros_like(missing)
        unknown = np.isnan(low) | missing
        low[unknown], high[unknown] = question.low, question.high
        self.low, self.high = self.turned(low, high)
        # A sample for all the systems may have left out any row that one of them did not run.
        self.lost: Flags = np.logical_or.reduce(missing)
        self._preferences: list[dict[int, Bounds]] = [{} for _ in human]

    def grade(self, system: int, row: int) -> Grade | None:
        """Return a grade as it was given, if there is one."""
        if not self.known[system, row]:
            return None
        low, high = self.turned(self.low[system, row], self.high[system, row])
        return float(low) if low == high else CANNOT_TELL

    def scaled(self, grades: Floats) -> Floats:
        """Map grades to [0, 1]."""
        return np.clip((grades - self.question.low) / self.question.width, 0.0, 1.0)

    def sample(self, systems: Iterable[int]) -> Flags:
        """Return the rows that came with a grade, passing over a system that came graded in full."""
        given = self.given[list(systems)]
        in_part = given.any(axis=1) & ~(given | self.lost).all(axis=1)
        return (given[in_part] if in_part.any() else given).any(axis=0)

    def preference(self, candidate: int, row: int) -> Bounds | None:
        """Return the difference on one item if it was given as a preference."""
        return self._preferences[candidate].get(row)

    def difference(self, candidate: int, row: int) -> Bounds | None:
        """Return the least and most that the candidate gains on a graded item, in [-1, 1]."""
        if self.identical[candidate, row]:
            return 0.0, 0.0
        if row in self._preferences[candidate] or not (self.known[0, row] and self.known[candidate, row]):
            return self.preference(candidate, row)
        low, high, width = self.low[:, row], self.high[:, row], self.question.width
        return float((low[candidate] - high[0]) / width), float((high[candidate] - low[0]) / width)

    def differences(self, candidate: int) -> tuple[Floats, Floats, Flags]:
        """Return `difference` for every row, and whether each is graded."""
        ends = np.array([self.low[candidate] - self.high[0], self.high[candidate] - self.low[0]])
        ends = ends / self.question.width * ~self.identical[candidate]
        graded = self.known[0] & self.known[candidate] | self.identical[candidate]
        for row, preference in self._preferences[candidate].items():
            ends[:, row], graded[row] = preference, True
        return ends[0], ends[1], graded

    def record(self, row: int, grades: Mapping[int, Grade], names: Sequence[str], item: object) -> None:
        """Take grades for some of an item's answers, or none of them if one is at fault."""
        checked = {}
        for system, grade in grades.items():
            what = f"{names[system]}'s grade for item {item}"
            checked[system] = ends = self.turned(*self.question.bounds(grade, what))
            if self.known[system, row] and ends != (self.low[system, row], self.high[system, row]):
                raise ValueError(
                    f"item {item} already has a different answer: {names[system]}'s grade is "
                    f"{_shown(self.grade(system, row))}, not {_shown(grade)}"
                )
            if self._has_preferences and ends[0] == ends[1]:
                raise ValueError(f"item {item} needs a preference. {_ONE_KIND}")
            if row in self._preferences[system]:
                raise ValueError(f"item {item} already has a different answer: a preference")
        for system, (low, high) in checked.items():
            self._has_grades |= low == high
            self.new[system, row] |= not self.known[system, row]
            self.low[system, row], self.high[system, row], self.known[system, row] = low, high, True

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
            self._preferences[candidate][row], self.new[candidate, row] = PREFERENCES[preference], True
        elif known != PREFERENCES[preference]:
            raise ValueError(f"item {item} already has a different answer, and an answer cannot be changed")

    def turned(self, low: Any, high: Any) -> tuple[Any, Any]:
        """Mirror bounds within the range if lower is better. Doing so twice undoes it."""
        both = self.question.low + self.question.high
        return (low, high) if self.higher_is_better else (both - high, both - low)

    def _share_among_identical(self, low: Floats, high: Floats) -> None:
        rows = np.flatnonzero(self.identical.any(axis=0))
        same = self.identical[:, rows]
        same[0] = True
        for ends in (low, high):
            given = np.where(same, ends[:, rows], np.nan)
            least, most = np.fmin.reduce(given), np.fmax.reduce(given)
            if (least < most).any():
                raise ValueError(
                    f"human gives different grades to identical answers, at position {rows[least < most][0]}"
                )
            ends[:, rows] = np.where(same, least, ends[:, rows])


def _shown(grade: Grade | None) -> str:
    return repr(grade) if isinstance(grade, str) else f"{grade:g}"
