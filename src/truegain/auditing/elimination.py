"""The best of many systems on a fixed set: each is dropped once it is shown to be behind another."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from truegain.auditing.contest import Contest
from truegain.auditing.fixed_set import SLACK, FixedSet
from truegain.auditing.sampling import Bounds, Indices
from truegain.auditing.set_betting import Bettor

_ROWS_IN_CACHE = 10_000_000


class Elimination(Contest):
    """Each system has one wealth, against the claim that it is best.

    If it is best, no rival's total exceeds its own. So at each draw the wealth may follow the bettor of
    whichever rival now looks strongest, and needs no correction for their number. As in `SetContest`,
    draws are weighed in order, and later grades can only withdraw a finding that they prove false.

    Attributes:
        systems: Those that may be best, by their estimated totals.
        drawn: How many draws have been weighed.
        dropped: For each other system, how many had been when it dropped out.
    """

    systems: list[int]

    def __init__(self, fixed_set: FixedSet, budget: int | None = None):
        super().__init__(book := fixed_set.book, budget)
        self.fixed_set, self._size, self._counted = fixed_set, fixed_set.size, book.known.copy()
        alpha, tolerance = book.question.alpha, book.question.tolerance / book.question.width
        systems, share = fixed_set.systems, fixed_set.strategy.dropping_share if tolerance else 1.0
        self._alpha, self._goal = alpha, 1 / (alpha * share)
        self._tie, self._gap = SLACK * fixed_set.size, (tolerance + SLACK) * fixed_set.size
        self._tolerant, self._going_on, self._labelled = tolerance > 0, False, set[int]()
        self._places = np.argsort(fixed_set.order)
        self._least, self._most = book.least.sum(axis=1), book.most.sum(axis=1)
        # Any of the best one's rivals could be wrongly called close to it.
        closeness = alpha * (1 - share) / (systems - 1) if tolerance else alpha
        self._new_duel = lru_cache(max(4 * systems, _ROWS_IN_CACHE // fixed_set.size))(
            lambda ahead, behind: fixed_set.duel(ahead, behind, closeness)
        )
        self._begin(betting=True)
        self._advance()

    @property
    def reason(self) -> str:
        return "budget spent" if (reason := self._standing()) == "labels wanted" and self.finished else reason

    @property
    def finished(self) -> bool:
        return next(self._affordable(), None) is None

    def next_rows(self, n: int, skip: Collection[int] = ()) -> list[int]:
        return list(islice((row for row in self._affordable() if row not in skip), n))

    def wants(self, row: int) -> bool:
        affordable = self._room > 0 or row in self._labelled
        return affordable and not self._stopped and self._lacks_a_grade(row)

    def notice(self, row: int) -> None:
        if (fresh := self.book.known[:, row] & ~self._counted[:, row]).any():
            self._counted[:, row] |= fresh
            self._labelled.add(row)
            self._least += self.book.least[:, row] * fresh
            self._most += (self.book.most[:, row] - 1) * fresh
            self._advance()

    def go_on(self) -> None:
        self._going_on = True
        self._advance()

    def score(self, system: int) -> tuple[Bounds, float | None]:
        """Bounds on a system's mean grade, and an estimate. All the bounds hold with chance 1 - alpha."""
        size, level = self._size, self._alpha / (2 * len(self._least))
        (rows, up), (_, down) = (
            self.fixed_set.duel(system, None, level),
            self.fixed_set.duel(None, system, level),
        )
        centre, least, most = self.fixed_set.usual_guess(system), self._least[system], self._most[system]
        for row in map(int, rows):
            if not self.book.known.item(system, row):
                break
            up.play(self.book.least.item(system, row) - centre)
            down.play(centre - self.book.most.item(system, row))
        low, high = max(centre * size + up.bound(size), least), min(centre * size - down.bound(size), most)
        if low > high:  # Chance has misled a bettor.
            low, high = least, most
        total = min(max(centre * size + (up.estimate - down.estimate) / 2, least), most)
        estimate = float(total / size) if up.played or not len(rows) else None
        return (float(low / size), float(high / size)), estimate

    @property
    def _room(self) -> float:
        return np.inf if self.budget is None else self.budget - len(self._labelled)

    def _affordable(self) -> Iterator[int]:
        """The draws that lack a grade, in order. An item that is partly graded has been paid for."""
        room, ahead = self._room, map(int, () if self._stopped else self.fixed_set.order[self.drawn :])
        for row in filter(self._lacks_a_grade, ahead):
            if row not in self._labelled and (room := room - 1) < 0:
                return
            yield row

    def _lacks_a_grade(self, row: int) -> bool:
        return not all(self.book.known.item(system, row) for system in self.systems)

    def _standing(self) -> str:
        if len(self.systems) == 1:
            return "one left"
        if self._close():
            return "within tolerance"
        duels = (self._duel(self.systems[0], other) for other in self.systems[1:])
        return "items exhausted" if all(each.played == len(rows) for rows, each in duels) else "labels wanted"

    def _begin(self, *, betting: bool) -> None:
        self._betting, self.drawn = betting, 0
        self.systems, self.dropped = list(range(len(self._least))), dict[int, int]()
        self._wealth = [1.0] * len(self.systems)
        self._shown_close: set[tuple[int, int]] = set()
        self._new_duel.cache_clear()
        # These bettors only estimate the totals, to choose the rivals.
        self._totals = [self.fixed_set.duel(system, None, self._alpha)[1] for system in self.systems]
        self._centres = [self.fixed_set.usual_guess(system) for system in self.systems]
        self._drop()

    def _advance(self) -> None:
        while True:
            if self._betting and self._least.max() > self._most[self.systems].max() + self._tie:
                # The grades prove that chance dropped the best, so only certainty counts from here on.
                self._begin(betting=False)
            wanted = self._going_on or self._standing() == "labels wanted"
            self._stopped = self.drawn == self._size or not wanted
            if self._stopped or self._lacks_a_grade(row := self.fixed_set.order.item(self.drawn)):
                return
            self._weigh(row)

    def _weigh(self, row: int) -> None:
        self.drawn += 1
        for system in self.systems:
            if not self.fixed_set.settled.item(system, row):
                self._totals[system].play(self.book.least.item(system, row) - self._centres[system])
        for system in self.systems if self._betting and len(self.systems) > 1 else ():
            first, second = self.systems[:2]  # as they stood before this draw
            rows, bettor = self._duel(second if system == first else first, system)
            if bettor.played and rows.item(bettor.played - 1) == row:
                self._wealth[system] *= bettor.factor(-1, self._tie)
        self._drop()

    def _drop(self) -> None:
        """Drop those that are shown to be behind. The leader stays, so that one is always left."""
        size = self._size
        self.systems.sort(key=lambda each: (-self._totals[each].estimate - self._centres[each] * size, each))
        leader = self.systems[0]
        for system in self.systems[1:]:
            rows, bettor = self._duel(leader, system)
            if bettor.played == len(rows) and self._duel(system, leader)[1].least > self._tie:
                leader = system  # The estimates also cover items on which these two agree.
        for system in [each for each in self.systems if each != leader]:
            if self._wealth[system] >= self._goal or self._duel(leader, system)[1].least > self._tie:
                self.systems.remove(system)
                self.dropped[system] = self.drawn

    def _close(self) -> bool:
        """Whether each system left is shown to be within the tolerance of every other."""
        if not self._tolerant or self._least.max() > self._most[self.systems].min() + self._gap:
            return False
        # The last against the first is the likeliest to fail, so it is tried first.
        return all(
            self._near(system, rival)
            for system in self.systems[::-1]
            for rival in self.systems
            if rival != system
        )

    def _near(self, system: int, rival: int) -> bool:
        if (system, rival) not in self._shown_close:
            bettor = self._duel(system, rival)[1]
            if bettor.passed(-self._gap) if self._betting else bettor.least > -self._gap:
                self._shown_close.add((system, rival))
        return (system, rival) in self._shown_close

    def _duel(self, ahead: int, behind: int) -> tuple[Indices, Bettor]:
        """The bettor on one system's lead over another, brought up to the present draw."""
        rows, bettor = self._new_duel(ahead, behind)
        while bettor.played < len(rows) and self._places.item(row := rows.item(bettor.played)) < self.drawn:
            bettor.play(self.book.least.item(ahead, row) - self.book.most.item(behind, row))
        return rows, bettor
