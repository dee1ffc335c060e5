"""One candidate against an incumbent or a bar, on a fixed set."""

from collections.abc import Collection, Mapping
from itertools import islice

import numpy as np

from truegain.auditing.fixed_set import SLACK, UNGRADED, Bounds, FixedSet, Flags, Grades, Rows
from truegain.auditing.set_betting import Bettor, Floats
from truegain.core.results import Verdict

_UP, _DOWN = 0, 1


class SetComparison:
    """Two bettors follow the draws: one on the candidate's lead, and one on the incumbent's.

    They stop at the first draw that settles the question, so batches and the order of answers change nothing.
    Grades beyond that draw narrow the slices, and a finding that they prove false is withdrawn.
    """

    def __init__(
        self,
        fixed_set: FixedSet,
        candidate: int,
        *,
        alpha: float,
        margin: float = 0.0,
        tolerance: float = 0.0,
    ):
        self._set, self._grades, self._candidate = fixed_set, Grades(fixed_set), candidate
        self._duels = (candidate, 0), (0, candidate)
        self._rows, self._bettors = self._bettors_on(None, alpha)
        self._planned = int(fixed_set.sample[self._rows].sum())
        size = fixed_set.size
        self._to_win = (SLACK - margin) * size, (SLACK + margin) * size
        self._to_be_close = -(tolerance + SLACK) * size if tolerance else None
        self._going_on = False
        self._differ = fixed_set.same[candidate] != fixed_set.same[0]
        self._least, self._most = map(list, zip(*map(self._range_of_lead, self._duels), strict=True))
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
        if self._played == len(self._rows):
            return "items exhausted"
        return "out of reach" if self._hopeless and not self._going_on else "labels wanted"

    @property
    def finished(self) -> bool:
        return self._played == len(self._rows) if self._going_on else self.reason != "labels wanted"

    @property
    def certain(self) -> Bounds:
        """Bounds on the gain that involve no chance."""
        return _gain(self._least[_UP], self._set.size), 0.0 - _gain(self._least[_DOWN], self._set.size)

    @property
    def bounds(self) -> Bounds:
        """Bounds on the gain. Each fails with chance at most alpha, however often it is read."""
        ends = [bettor.bound(self._set.size) for bettor in self._bettors]
        if -ends[_DOWN] < ends[_UP] or any(ends[side] > self._most[side] for side in (_UP, _DOWN)):
            # Chance has misled a bettor, so only what is certain and the verdict are kept.
            won = self.verdict == "better", self.verdict == "worse"
            ends = [self._to_win[side] if won[side] else -np.inf for side in (_UP, _DOWN)]
        low, high = (_gain(max(ends[side], self._least[side]), self._set.size) for side in (_UP, _DOWN))
        return low, 0.0 - high

    @property
    def estimate(self) -> float | None:
        """A guess at the gain, with each "cannot tell" at the middle of the scale."""
        if len(self._rows) and not self._played:
            return None
        return _gain((self._bettors[_UP].estimate - self._bettors[_DOWN].estimate) / 2, self._set.size)

    def next_rows(self, n: int, skip: Collection[int] = ()) -> list[int]:
        """The first `n` draws that lack a grade, apart from those in `skip`."""
        ahead = map(int, () if self.finished else self._rows[self._played :])
        return list(islice((row for row in ahead if row not in skip and self.ungraded(row)), n))

    def ungraded(self, row: int) -> tuple[int, ...]:
        """The systems whose answers to a row still need a grade."""
        return self._grades.ungraded((0, self._candidate), row) if self._differ.item(row) else ()

    def record(self, row: int, grades: Mapping[int, Bounds]) -> None:
        """Keep grades for any row. They are bet on when the draws reach it."""
        news = self._grades.news(row, grades)
        self._count(row, -1)
        self._grades.recorded.update(news)
        self._count(row, 1)
        self._advance()

    def go_on(self) -> None:
        """Want every remaining grade, which narrows the bounds to the exact gain."""
        self._going_on = True
        self._advance()

    def bounds_within(self, members: Flags, alpha: float) -> Bounds:
        """Bound the gain on some of the rows, from their draws up to the first that lacks a grade."""
        rows, bettors = self._bettors_on(members, alpha)
        for row in rows.tolist():
            if not self._play(bettors, row):
                break
        size = int(members.sum())
        low, high = (_gain(bettor.bound(size), size) for bettor in bettors)
        return min(low, 0.0 - high), 0.0 - high

    def answers(self) -> tuple[Rows, Floats, Floats]:
        """The draws that have two exact grades, their differences, and weights that undo the draws' own."""
        drawn = self._rows[: self._played]
        leads = np.array([[self._grades.lead(*duel, row) for duel in self._duels] for row in drawn.tolist()])
        leads = leads.reshape(-1, 2)
        exact = leads[:, _UP] == -leads[:, _DOWN]
        weights = 1 / self._set.weights[drawn[exact]]
        return drawn[exact], leads[exact, _UP], weights / weights.sum()

    @property
    def _played(self) -> int:
        return self._bettors[_UP].played

    @property
    def _close(self) -> bool:
        line = self._to_be_close
        return line is not None and self._shows(_UP, line) and self._shows(_DOWN, line)

    @property
    def _hopeless(self) -> bool:
        could_be_close = self._to_be_close is not None and min(self._most) > self._to_be_close
        return not could_be_close and all(self._most[side] <= self._to_win[side] for side in (_UP, _DOWN))

    def _shows(self, side: int, threshold: float) -> bool:
        return self._most[side] > threshold and self._bettors[side].passed(threshold)

    def _bettors_on(self, members: Flags | None, alpha: float) -> tuple[Rows, tuple[Bettor, Bettor]]:
        (rows, up), (_, down) = (self._set.duel(*duel, alpha, members) for duel in self._duels)
        return rows, (up, down)

    def _range_of_lead(self, duel: tuple[int, int]) -> Bounds:
        """How low and high a lead can turn out, if it takes the worst value of each "cannot tell"."""
        fixed, (ahead, behind) = self._set, duel
        least = (fixed.low[ahead] - fixed.high[behind])[self._differ].sum()
        return float(least), float(least + np.count_nonzero(~fixed.known[list(duel)] & self._differ))

    def _count(self, row: int, sign: int) -> None:
        """Add a row to the ranges of the leads, or take it out."""
        if self._differ.item(row):
            for side, duel in enumerate(self._duels):
                first, second = (self._grades.of(system, row) for system in duel)
                least = (first or UNGRADED)[0] - (second or UNGRADED)[1]
                self._least[side] += sign * least
                self._most[side] += sign * (least + (first is None) + (second is None))

    def _play(self, bettors: tuple[Bettor, Bettor], row: int) -> bool:
        up, down = (self._grades.lead(*duel, row) for duel in self._duels)
        if up is None or down is None:
            return False
        bettors[_UP].play(up)
        bettors[_DOWN].play(down)
        return True

    def _advance(self) -> None:
        while self._played < len(self._rows):
            settled = self._played >= self._planned and (self.verdict != "undecided" or self._close)
            if (settled and not self._going_on) or not self._play(
                self._bettors, self._rows.item(self._played)
            ):
                return


def _gain(total: float, size: int) -> float:
    """A total as a mean, without the residue that rounding leaves at a tie."""
    return total / size if abs(total) >= SLACK * size else 0.0
