"""A comparison on a fixed set, as one of an audit's contests: with its book of grades and its budget."""

from collections.abc import Collection

import numpy as np

from truegain.auditing.betting import Indices
from truegain.auditing.contest import Contest
from truegain.auditing.fixed_set import FixedSet
from truegain.auditing.grades import Bounds, GradeBook
from truegain.auditing.sampling import Flags, Floats
from truegain.auditing.set_comparison import SetComparison
from truegain.core.results import Verdict


class SetContest(Contest):
    """No bet depends on the budget here, so it may be raised at no cost."""

    def __init__(
        self, book: GradeBook, candidate: int, fixed_set: FixedSet, budget: int | None, tolerance: float
    ):
        super().__init__(book, candidate)
        question = book.question
        self.rows, self.budget = np.arange(book.known.shape[1]), budget
        self._labelled: set[int] = set()
        self._comparison = SetComparison(
            fixed_set,
            candidate,
            alpha=question.alpha,
            margin=question.margin / question.width,
            tolerance=tolerance / question.width,
        )

    @property
    def verdict(self) -> Verdict:
        return self._comparison.verdict

    @property
    def finished(self) -> bool:
        return self._comparison.finished or self._room <= 0

    @property
    def reason(self) -> str:
        reason = self._comparison.reason
        return "budget spent" if reason == "labels wanted" and self.finished else reason

    @property
    def bounds(self) -> Bounds:
        return self._comparison.bounds

    def next_rows(self, n: int, skip: Collection[int]) -> list[int]:
        if self.budget is None:
            return self._comparison.next_rows(n, skip)
        affordable = self._comparison.next_rows(max(min(self._room, n + len(skip)), 0))
        return [row for row in affordable if row not in skip][:n]

    def wants(self, row: int) -> bool:
        return not self.finished and bool(self._comparison.ungraded(row))

    def notice(self, row: int) -> None:
        if not (wanted := self._comparison.ungraded(row)):
            return
        book = self.book
        if (preference := book.preference(self.candidate, row)) is not None:
            low, high = preference
            grades = {0: ((1 - high) / 2, (1 - low) / 2), self.candidate: ((1 + low) / 2, (1 + high) / 2)}
        else:
            ends = book.scaled(np.array([book.low[:, row], book.high[:, row]])).T.tolist()
            grades = {system: tuple(ends[system]) for system in wanted if book.known[system, row]}
        self._comparison.record(row, grades)
        if not self._comparison.ungraded(row):
            self._labelled.add(row)

    def answers(self) -> tuple[Indices, Floats]:
        rows, _, weights = self._comparison.answers()
        return rows, weights

    def counted_rows(self) -> Indices:
        return np.flatnonzero(self.book.differences(self.candidate)[2] & ~self.book.identical[self.candidate])

    def estimate(self) -> tuple[float | None, int | None]:
        return self._comparison.estimate, None

    def bounds_within(self, members: Flags, alpha: float) -> Bounds:
        return self._comparison.bounds_within(members, alpha)

    def next_budget(self) -> int | None:
        return 2 * self.budget if self.budget is not None and not self._comparison.finished else None

    def go_on(self) -> None:
        """Want every remaining grade, as far as the budget allows."""
        self._comparison.go_on()

    @property
    def _room(self) -> int:
        return (len(self.rows) + 1 if self.budget is None else self.budget) - len(self._labelled)
