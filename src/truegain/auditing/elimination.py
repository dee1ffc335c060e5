"""The best of many systems on a fixed set: each is dropped once it is shown to be behind another."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from truegain.auditing.fixed_set import SLACK, UNGRADED, Bounds, FixedSet, Grades, Rows
from truegain.auditing.set_betting import Bettor

_ROWS_IN_CACHE = 10_000_000


class Elimination:
    """Each system has one wealth, against the claim that it is best.

    If it is best, no rival's total exceeds its own. So at each draw the wealth may follow the bettor of
    whichever rival now looks strongest, and needs no correction for their number. As in `SetComparison`,
    draws are weighed in order, and later grades can only withdraw a finding that they prove false.

    Attributes:
        left: The systems that may be best, by their estimated totals.
        drawn: How many draws have been weighed.
        dropped: For each other system, how many had been when it dropped out.
    """

    def __init__(self, fixed_set: FixedSet, *, alpha: float, tolerance: float = 0.0):
        self._set, self.grades = fixed_set, Grades(fixed_set)
        systems, share = fixed_set.systems, fixed_set.strategy.dropping_share if tolerance else 1.0
        self._alpha, self._goal = alpha, 1 / (alpha * share)
        self._tie, self._gap = SLACK * fixed_set.size, (tolerance + SLACK) * fixed_set.size
        self._tolerant, self._going_on = tolerance > 0, False
        self._places = np.argsort(fixed_set.order)
        self._least, self._most = fixed_set.low.sum(axis=1), fixed_set.high.sum(axis=1)
        # Any of the best one's rivals could be wrongly called close to it.
        closeness = alpha * (1 - share) / (systems - 1) if tolerance else alpha
        self._new_duel = lru_cache(max(4 * systems, _ROWS_IN_CACHE // fixed_set.size))(
            lambda ahead, behind: fixed_set.duel(ahead, behind, closeness)
        )
        self._begin(betting=True)
        self._advance()

    @property
    def reason(self) -> str:
        if len(self.left) == 1:
            return "one left"
        if self._close():
            return "within tolerance"
        duels = (self._duel(self.left[0], other) for other in self.left[1:])
        return "items exhausted" if all(each.played == len(rows) for rows, each in duels) else "labels wanted"

    def wanted_rows(self) -> Iterator[int]:
        """The draws that lack a grade, in order."""
        if not self._stopped:
            yield from filter(self.ungraded, map(int, self._set.order[self.drawn :]))

    def ungraded(self, row: int) -> tuple[int, ...]:
        """The systems whose answers to a row still need a grade."""
        return () if self._stopped else self.grades.ungraded(self.left, row)

    def record(self, row: int, grades: Mapping[int, Bounds]) -> bool:
        """Keep grades for any row, and say whether any was new."""
        news = self.grades.news(row, grades)
        self.grades.recorded.update(news)
        low, high = np.array(
            [news.get((answer, row), UNGRADED) for answer in self._set.same[:, row].tolist()]
        ).T
        self._least += low
        self._most += high - 1
        self._advance()
        return bool(news)

    def go_on(self) -> None:
        """Want every remaining grade of the systems that are left."""
        self._going_on = True
        self._advance()

    def score(self, system: int) -> tuple[Bounds, float | None]:
        """Bounds on a system's mean grade, and an estimate. All the bounds hold with chance 1 - alpha."""
        size, level = self._set.size, self._alpha / (2 * self._set.systems)
        (rows, up), (_, down) = self._set.duel(system, None, level), self._set.duel(None, system, level)
        centre, least, most = self._set.usual_guess(system), self._least[system], self._most[system]
        for row in map(int, rows):
            if (grade := self.grades.of(system, row)) is None:
                break
            up.play(grade[0] - centre)
            down.play(centre - grade[1])
        low, high = max(centre * size + up.bound(size), least), min(centre * size - down.bound(size), most)
        if low > high:  # Chance has misled a bettor.
            low, high = least, most
        total = min(max(centre * size + (up.estimate - down.estimate) / 2, least), most)
        return (float(low / size), float(high / size)), float(total / size) if up.played or not len(
            rows
        ) else None

    def _begin(self, *, betting: bool) -> None:
        self._betting, self.drawn = betting, 0
        self.left, self.dropped = list(range(self._set.systems)), dict[int, int]()
        self._wealth = [1.0] * len(self.left)
        self._shown_close: set[tuple[int, int]] = set()
        self._new_duel.cache_clear()
        # These bettors only estimate the totals, to choose the rivals.
        self._totals = [self._set.duel(system, None, self._alpha)[1] for system in self.left]
        self._centres = [self._set.usual_guess(system) for system in self.left]
        self._drop()

    def _advance(self) -> None:
        while True:
            if self._betting and self._least.max() > self._most[self.left].max() + self._tie:
                # The grades prove that chance dropped the best, so only certainty counts from here on.
                self._begin(betting=False)
            wanted = self._going_on or self.reason == "labels wanted"
            self._stopped = self.drawn == self._set.size or not wanted
            if self._stopped or self.ungraded(row := self._set.order.item(self.drawn)):
                return
            self._weigh(row)

    def _weigh(self, row: int) -> None:
        self.drawn += 1
        for system in self.left:
            if not self._set.known.item(system, row) and (grade := self.grades.of(system, row)):
                self._totals[system].play(grade[0] - self._centres[system])
        for system in self.left if self._betting and len(self.left) > 1 else ():
            first, second = self.left[:2]  # as they stood before this draw
            rows, bettor = self._duel(second if system == first else first, system)
            if bettor.played and rows.item(bettor.played - 1) == row:
                self._wealth[system] *= bettor.factor(-1, self._tie)
        self._drop()

    def _drop(self) -> None:
        """Drop those that are shown to be behind. The leader stays, so that one is always left."""
        size = self._set.size
        self.left.sort(key=lambda each: (-self._totals[each].estimate - self._centres[each] * size, each))
        leader = self.left[0]
        for system in self.left[1:]:
            rows, bettor = self._duel(leader, system)
            if bettor.played == len(rows) and self._duel(system, leader)[1].least > self._tie:
                leader = system  # The estimates also cover items on which these two agree.
        for system in [each for each in self.left if each != leader]:
            if self._wealth[system] >= self._goal or self._duel(leader, system)[1].least > self._tie:
                self.left.remove(system)
                self.dropped[system] = self.drawn

    def _close(self) -> bool:
        """Whether each system left is shown to be within the tolerance of every other."""
        if not self._tolerant or self._least.max() > self._most[self.left].min() + self._gap:
            return False
        # The last against the first is the likeliest to fail, so it is tried first.
        return all(
            self._near(system, rival) for system in self.left[::-1] for rival in self.left if rival != system
        )

    def _near(self, system: int, rival: int) -> bool:
        if (system, rival) not in self._shown_close:
            bettor = self._duel(system, rival)[1]
            if bettor.passed(-self._gap) if self._betting else bettor.least > -self._gap:
                self._shown_close.add((system, rival))
        return (system, rival) in self._shown_close

    def _duel(self, ahead: int, behind: int) -> tuple[Rows, Bettor]:
        """The bettor on one system's lead over another, brought up to the present draw."""
        rows, bettor = self._new_duel(ahead, behind)
        while bettor.played < len(rows) and self._places.item(row := rows.item(bettor.played)) < self.drawn:
            lead = self.grades.lead(ahead, behind, row)
            assert lead is not None, "every system that is left has a grade for each draw weighed"
            bettor.play(lead)
        return rows, bettor
