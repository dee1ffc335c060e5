"""A fixed set of items: what is known of it beforehand, the order of the draws, and the grades since.

Grades are scaled to [0, 1], and each is held as the least and most that it can be. "Cannot tell", or an item
that a system did not run, is a grade whose bounds stay wide.
"""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.auditing.portable import log, uniforms
from truegain.auditing.set_betting import SET_STRATEGIES, SET_STRATEGY, Bettor, Floats
from truegain.core.wording import listed

Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]
Bounds = tuple[float, float]

SET_ASSUMPTIONS = (
    "The finding is about these items only, as people would grade them all. It says nothing of other items.",
    "People's grades define what is better. Each depends on its own answer alone, and the grader cannot "
    "tell whose answer is whose.",
    "The answers, the seed and the settings were fixed before the draws were seen. Each further audit has "
    "its own chance of error.",
)

# Sums of up to 2**23 multiples of a tick are exact, in any order.
_TICK = 2.0**-30
_GUESS_TICK = 2.0**-12
# A gain must exceed this to count, or rounding could break a tie such as 0.1 + 0.2 against 0.3.
SLACK = 4 * _TICK
UNGRADED = (0.0, 1.0)


class FixedSet:
    """What an audit knows before its first draw, and the order in which it will draw.

    Args:
        scores: The judges' scores, shaped (system, row, judge), on any scale, with NaN for none.
        low: The least that each grade can be, shaped (system, row).
        high: The most.
        known: Where those bounds are final, so that nobody is asked.
        same: The first system that gave the same answer.
        sample: The rows of a random sample. They are the first draws, and known grades only answer draws.
        missing: Where a system gave no answer. A sample may have left out those rows, so none is bet on.
    """

    def __init__(
        self,
        scores: Floats,
        low: Floats,
        high: Floats,
        known: Flags,
        same: Rows,
        *,
        seed: int,
        strategy: str = SET_STRATEGY,
        sample: Flags | None = None,
        missing: Flags | None = None,
    ):
        if strategy not in SET_STRATEGIES:
            raise ValueError(
                f"this version of truegain has no strategy {strategy!r} for a fixed set, only "
                f"{listed(SET_STRATEGIES)}"
            )
        self.strategy = SET_STRATEGIES[strategy]
        self.systems, self.size = known.shape
        self.same = np.broadcast_to(np.reshape(same, (self.systems, -1)), known.shape)
        self.low, self.high, self.known = _shared(on_grid(low), on_grid(high), known, self.same)
        self.sample = np.zeros(self.size, dtype=bool) if sample is None else sample
        # Nothing that depends on the sample may shape the bets on it.
        self._settled = self.known if sample is None else self.known & self.known.all(axis=1, keepdims=True)
        self._written_off = np.zeros_like(known) if sample is None or missing is None else missing
        self._guesses = self._guess(scores)
        self.weights = self._weigh() if sample is None else np.ones(self.size)
        self.order = self._draw(seed)

    def duel(
        self, ahead: int | None, behind: int | None, alpha: float, members: Flags | None = None
    ) -> tuple[Rows, Bettor]:
        """The rows to draw, in order, and a bettor on the least that one total can exceed another by.

        None stands for a system whose every grade is `usual_guess` of the other.
        """
        counted = np.ones(self.size, dtype=bool) if members is None else members
        if ahead is not None and behind is not None:
            counted = counted & (self.same[ahead] != self.same[behind])
        low, first, first_hidden = self._side(ahead, behind, self.low, 0.0)
        high, second, second_hidden = self._side(behind, ahead, self.high, 1.0)
        hidden = counted & (first_hidden | second_hidden)
        for system in {ahead, behind} - {None}:
            hidden &= ~self._written_off[system]
        floors, rows = low - high, self.order[hidden[self.order]]
        settled, planned = float(floors[counted & ~hidden].sum()), int(self.sample[rows].sum())
        guesses = (first - second)[rows]
        return rows, Bettor(self.weights[rows], guesses, floors[rows], settled, alpha, self.strategy, planned)

    def usual_guess(self, system: int | None) -> float:
        return float(on_grid(self._guesses[system].sum() / self.size, _GUESS_TICK))

    def _side(self, system: int | None, other: int | None, end: Floats, worst: float) -> tuple[Any, Any, Any]:
        """For one end of a system's bounds: its worst value, a guess at it, and whether it is hidden."""
        if system is None:
            return self.usual_guess(other), self.usual_guess(other), False
        settled = self._settled[system]
        return (
            np.where(settled, end[system], worst),
            np.where(settled, end[system], self._guesses[system]),
            ~settled,
        )

    def _guess(self, scores: Floats) -> Floats:
        """Guess each grade as the judges' mean score, with each judge stretched to span [0, 1]."""
        total, count = np.zeros(self.known.shape), np.zeros(self.known.shape)
        for judge in np.moveaxis(scores, 2, 0):
            scored = ~np.isnan(judge)
            if scored.any() and (least := judge[scored].min()) < (most := judge[scored].max()):
                total += np.where(scored, on_grid((judge - least) / (most - least), _GUESS_TICK), 0)
                count += scored
        scored = count > 0
        judged = on_grid(total / np.maximum(count, 1), _GUESS_TICK)
        judged = np.where(scored, judged, on_grid(_mean_by_row(judged, scored, 0.5), _GUESS_TICK))
        graded = self._settled & (self.low == self.high)
        return np.where(graded, self.low, np.take_along_axis(judged, self.same, axis=0))

    def _weigh(self) -> Floats:
        """Favour the items on which the judges part the systems or give a rare verdict."""
        rule, everywhere = self.strategy, np.ones(self.known.shape, dtype=bool)
        means = _mean_by_row(self._guesses, everywhere, 0.0)
        spread = _mean_by_row(on_grid(np.square(2 * (self._guesses - means))), everywhere, 0.0)
        alike = (self.same == 0).all(axis=0)
        usual = spread[~alike].sum() / max(np.count_nonzero(~alike), 1)
        oddness = np.square(np.square(means - means.sum() / self.size))
        weights = 1 + rule.steering * spread / (1 + usual / rule.rarity) + rule.oddness * oddness
        return np.where(alike, rule.shared_weight, on_grid(weights, _GUESS_TICK))

    def _draw(self, seed: int) -> Rows:
        """Draw all rows in turn, each with chance proportional to its weight among those left.

        The draws are keyed on everything known. An audit that reuses another's grades therefore never reuses
        its order, even with the same seed.
        """
        key = hashlib.sha256()
        for values in (self._guesses, self.low, self.high, self.known, self.same):
            key.update(np.ascontiguousarray(values / _TICK, dtype="<i8").data)
        waits = -log(1 - uniforms(seed, f"set/{key.hexdigest()}", self.size)) / self.weights
        return np.lexsort((waits, ~self.sample))


class Grades:
    """The grades of a set: those known beforehand and those recorded since. Identical answers share one."""

    def __init__(self, fixed_set: FixedSet):
        self._set = fixed_set
        self.recorded: dict[tuple[int, int], Bounds] = {}

    def of(self, system: int, row: int) -> Bounds | None:
        """The bounds on a grade, or None if it is still to be given."""
        fixed = self._set
        if fixed.known.item(system, row):
            return fixed.low.item(system, row), fixed.high.item(system, row)
        return self.recorded.get((fixed.same.item(system, row), row))

    def ungraded(self, systems: Iterable[int], row: int) -> tuple[int, ...]:
        """Those of the systems that need a grade, with the first standing for any identical answers."""
        answers: dict[int, int] = {}
        for system in systems:
            if self.of(system, row) is None:
                answers.setdefault(self._set.same.item(system, row), system)
        return tuple(answers.values())

    def lead(self, ahead: int, behind: int, row: int) -> float | None:
        """The least by which one grade exceeds another, or None until both are given."""
        first, second = self.of(ahead, row), self.of(behind, row)
        return None if first is None or second is None else first[0] - second[1]

    def news(self, row: int, grades: Mapping[int, Bounds]) -> dict[tuple[int, int], Bounds]:
        """The entries that some grades would add to `recorded`, if they contradict no other."""
        entries: dict[tuple[int, int], Bounds] = {}
        for system, (low, high) in grades.items():
            bounds = round(low / _TICK) * _TICK, round(high / _TICK) * _TICK
            answer = self._set.same.item(system, row), row
            if (self.of(system, row) or entries.setdefault(answer, bounds)) != bounds:
                raise ValueError(
                    "that answer, or an identical one, already has a different grade, and a grade cannot be "
                    "changed"
                )
        return entries


def on_grid(values: Any, tick: float = _TICK) -> Floats:
    """Round to multiples of a power of two."""
    rounded: Floats = np.rint(values / tick) * tick
    return rounded


def _mean_by_row(values: Floats, counted: Flags, otherwise: float) -> Floats:
    count = counted.sum(axis=0)
    return on_grid(np.where(count > 0, (values * counted).sum(axis=0) / np.maximum(count, 1), otherwise))


def _shared(low: Floats, high: Floats, known: Flags, same: Rows) -> tuple[Floats, Floats, Flags]:
    """Give identical answers one grade. Where their grades differ, its bounds take in all of them."""
    least, most = np.full(known.shape, np.inf), np.full(known.shape, -np.inf)
    for system in range(len(known)):
        rows = np.flatnonzero(known[system])
        answers = same[system, rows], rows
        least[answers] = np.minimum(least[answers], low[system, rows])
        most[answers] = np.maximum(most[answers], high[system, rows])
    least, most = (np.take_along_axis(each, same, axis=0) for each in (least, most))
    known = np.isfinite(least)
    return np.where(known, least, 0.0), np.where(known, most, 1.0), known
