"""One candidate against an incumbent or a bar, on a fixed set."""

from collections.abc import Collection
from itertools import islice

import numpy as np

from truegain.auditing.contest import Duel
from truegain.auditing.fixed_set import SLACK, FixedSet
from truegain.auditing.sampling import Bounds, Flags, Floats, Indices
from truegain.auditing.set_betting import Bettor
from truegain.core.results import Verdict

_UP, _DOWN, _UNGRADED = 0, 1, 2


class SetContest(Duel):
    """Two bettors follow the draws: one on the candidate's lead, and one on the incumbent's.

    They stop at the first draw that settles the question, so batches and the order of answers change nothing.
    Grades beyond that draw narrow the slices, and a finding that they prove false is withdrawn. No bet
    depends on the budget, so it may be raised at no cost.
    """

    def __init__(self, fixed_set: FixedSet, candidate: int, budget: int | None = None):
        super().__init__(fixed_set.book, candidate, np.arange(fixed_set.size), budget)
        self.fixed_set, question, size = fixed_set, self.book.question, fixed_set.size
        self._draws, self._bettors = self._bettors_on(None, question.alpha)
        self._planned = int(fixed_set.sample[self._draws].sum())
        margin, tolerance = question.margin / question.width, question.tolerance / question.width
        self._to_win = (SLACK - margin) * size, (SLACK + margin) * size
        self._to_be_close = -(tolerance + SLACK) * size if tolerance else None
        self._going_on, self._labelled = False, 0
        self._tally = self._tally_of(self.rows)
        self._totals = self._tally.sum(axis=1)
        self._advance()

    @property
    def verdict(self) -> Verdict:
        better, worse = (self._shows(side, self._to_win[side]) for side in (_UP, _DOWN))
        return "undecided" if better == worse else "better" if better else "worse"

    @property
    def reason(self) -> str:
        if self.verdict != "undecided":
            return "decided"
        if self._close:
            return "within tolerance"
        if self._played == len(self._draws):
            return "items exhausted"
        if self._hopeless and not self._going_on:
            return "out of reach"
        return "labels wanted" if self._room else "budget spent"

    @property
    def finished(self) -> bool:
        return not (self._room and self._wants_more)

    @property
    def bounds(self) -> Bounds:
        ends = [bettor.bound(len(self.rows)) for bettor in self._bettors]
        if -ends[_DOWN] < ends[_UP] or any(ends[side] > self._most(side) for side in (_UP, _DOWN)):
            # Chance has misled a bettor, so only what is certain and the verdict are kept.
            won = self.verdict == "better", self.verdict == "worse"
            ends = [self._to_win[side] if won[side] else -np.inf for side in (_UP, _DOWN)]
        low, high = (_gain(max(ends[side], self._totals.item(side)), len(self.rows)) for side in (_UP, _DOWN))
        return low, 0.0 - high

    def next_rows(self, n: int, skip: Collection[int] = ()) -> list[int]:
        ahead = map(int, () if self.finished else self._draws[self._played :])
        affordable = islice(
            (row for row in ahead if self._tally.item(_UNGRADED, row)), min(self._room, len(self.rows))
        )
        return list(islice((row for row in affordable if row not in skip), n))

    def wants(self, row: int) -> bool:
        return bool(self._tally.item(_UNGRADED, row)) and not self.finished

    def notice(self, row: int) -> None:
        if self._tally.item(_UNGRADED, row):
            gain = self.book.preferences[self.candidate].get(row)
            now = self._tally_of(row) if gain is None else np.array([gain[0], 0 - gain[1], 0])
            self._totals += now - self._tally[:, row]
            self._tally[:, row] = now
            self._labelled += not now[_UNGRADED]
            self._advance()

    def go_on(self) -> None:
        self._going_on = True
        self._advance()

    def answers(self) -> tuple[Indices, Floats]:
        drawn = self._draws[: self._played]
        exact = drawn[self._tally[_UP, drawn] == -self._tally[_DOWN, drawn]]
        weights = 1 / self.fixed_set.weights[exact]
        return exact, weights / weights.sum()

    def counted_rows(self) -> Indices:
        return np.flatnonzero((self._tally[_UNGRADED] == 0) & ~self.book.identical[self.candidate])

    def estimate(self) -> tuple[float | None, int | None]:
        if len(self._draws) and not self._played:
            return None, None
        return _gain((self._bettors[_UP].estimate - self._bettors[_DOWN].estimate) / 2, len(self.rows)), None

    def bounds_within(self, members: Flags, alpha: float) -> Bounds:
        """Use their draws up to the first that lacks a grade."""
        rows, bettors = self._bettors_on(members, alpha)
        for row in rows.tolist():
            if not self._play(bettors, row):
                break
        size = int(members.sum())
        low, high = (_gain(bettor.bound(size), size) for bettor in bettors)
        return min(low, 0.0 - high), 0.0 - high

    def next_budget(self) -> int | None:
        return 2 * self.budget if self.budget is not None and self._wants_more else None

    @property
    def _room(self) -> int:
        return len(self.rows) if self.budget is None else max(self.budget - self._labelled, 0)

    @property
    def _wants_more(self) -> bool:
        if self._going_on:
            return self._played < len(self._draws)
        return self.reason in ("labels wanted", "budget spent")

    @property
    def _played(self) -> int:
        return self._bettors[_UP].played

    @property
    def _close(self) -> bool:
        line = self._to_be_close
        return line is not None and self._shows(_UP, line) and self._shows(_DOWN, line)

    @property
    def _hopeless(self) -> bool:
        most = self._most(_UP), self._most(_DOWN)
        could_be_close = self._to_be_close is not None and min(most) > self._to_be_close
        return not could_be_close and all(most[side] <= self._to_win[side] for side in (_UP, _DOWN))

    def _most(self, side: int) -> float:
        """How high a side's lead can turn out, if it takes the worst value of each "cannot tell"."""
        return self._totals.item(side) + self._totals.item(_UNGRADED)

    def _shows(self, side: int, threshold: float) -> bool:
        return self._most(side) > threshold and self._bettors[side].passed(threshold)

    def _tally_of(self, rows: int | Indices) -> Floats:
        """The least by which each side leads on some rows, and how many of their answers lack a grade."""
        book, old, new = self.book, (0, rows), (self.candidate, rows)
        leads = book.least[new] - book.most[old], book.least[old] - book.most[new]
        return np.where(book.identical[new], 0.0, [*leads, 2.0 - book.known[old] - book.known[new]])

    def _bettors_on(self, members: Flags | None, alpha: float) -> tuple[Indices, tuple[Bettor, Bettor]]:
        rows, up = self.fixed_set.duel(self.candidate, 0, alpha, members)
        return rows, (up, self.fixed_set.duel(0, self.candidate, alpha, members)[1])

    def _play(self, bettors: tuple[Bettor, Bettor], row: int) -> bool:
        up, down, ungraded = self._tally[:, row].tolist()
        if not ungraded:
            bettors[_UP].play(up)
            bettors[_DOWN].play(down)
        return not ungraded

    def _advance(self) -> None:
        while self._played < len(self._draws):
            enough = not self._going_on and self._played >= self._planned
            if enough and (self.verdict != "undecided" or self._close):
                return
            if not self._play(self._bettors, self._draws.item(self._played)):
                return


def _gain(total: float, size: int) -> float:
    """A total as a mean, without the residue that rounding leaves at a tie."""
    return total / size if abs(total) >= SLACK * size else 0.0
