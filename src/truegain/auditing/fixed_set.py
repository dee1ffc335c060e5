"""A fixed set of items: what is known of it beforehand, the order of the draws, and the bettors on them."""

import hashlib
from typing import Any

import numpy as np

from truegain.auditing.grades import TICK, GradeBook, on_grid
from truegain.auditing.portable import log, uniforms
from truegain.auditing.sampling import Flags, Floats, Indices
from truegain.auditing.set_betting import Bettor
from truegain.auditing.strategy import SET_STRATEGIES, SET_STRATEGY

SET_ASSUMPTIONS = (
    "The finding is about these items only, as people would grade them all. It says nothing of other items.",
    "People's grades define what is better. Each depends on its own answer alone, and the grader cannot "
    "tell whose answer is whose.",
    "No model was changed by someone who had seen these draws. On arrays, the same scores, grades and seed "
    "repeat the draws, so a changed model whose scores did not change needs a new seed.",
    "This is the only audit of this comparison. Each further one has its own chance of error, even with the "
    "same grades, another judge or another seed.",
)

_GUESS_TICK = 2.0**-12
# A gain must exceed this to count, or rounding could break a tie such as 0.1 + 0.2 against 0.3.
SLACK = 4 * TICK


class FixedSet:
    """What an audit knows before its first draw, and the order in which it will draw.

    Args:
        scores: The judges' scores, shaped (system, row, judge), on any scale, with NaN for none.
        random: Whether the book's grades are a random sample. Its rows are then the first draws. It may have
            left out the rows that a system did not run, so none of those is bet on.

    Attributes:
        settled: The grades that the bets take as known. Any other only answers a draw.
        judged: The judges' guess at each grade, within [0, 1].
    """

    def __init__(
        self,
        book: GradeBook,
        scores: Floats,
        seed: int,
        strategy: str = SET_STRATEGY,
        *,
        random: bool = False,
    ):
        self.book, self.strategy = book, SET_STRATEGIES[strategy]
        self.systems, self.size = book.known.shape
        self.sample, self._written_off = book.sample(range(self.systems)) & random, book.lost & random
        # Nothing that depends on a sample may shape the bets on it.
        self.settled = book.known & (book.known.all(axis=1, keepdims=True) | (not random))
        self.judged = self._guess(scores)
        self._guesses = np.where(self.settled & (book.least == book.most), book.least, self.judged)
        self.weights = np.ones(self.size) if random else self.weigh(self._guesses)
        self.order = self._draw(seed)

    def duel(
        self, ahead: int | None, behind: int | None, alpha: float, members: Flags | None = None
    ) -> tuple[Indices, Bettor]:
        """The rows to draw, in order, and a bettor on the least that one total can exceed another by.

        None stands for a system whose every grade is `usual_guess` of the other.
        """
        counted = np.ones(self.size, dtype=bool) if members is None else members
        if ahead is not None and behind is not None:
            counted = counted & (self.book.same[ahead] != self.book.same[behind])
        low, first, first_hidden = self._side(ahead, behind, self.book.least, 0.0)
        high, second, second_hidden = self._side(behind, ahead, self.book.most, 1.0)
        hidden = counted & (first_hidden | second_hidden) & ~self._written_off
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
        settled = self.settled[system]
        return (
            np.where(settled, end[system], worst),
            np.where(settled, end[system], self._guesses[system]),
            ~settled,
        )

    def _guess(self, scores: Floats) -> Floats:
        """Guess each grade as the judges' mean score, with each judge stretched to span [0, 1]."""
        total, count = np.zeros(self.book.known.shape), np.zeros(self.book.known.shape)
        for judge in np.moveaxis(scores, 2, 0):
            scored = ~np.isnan(judge)
            if scored.any() and (least := judge[scored].min()) < (most := judge[scored].max()):
                total += np.where(scored, on_grid((judge - least) / (most - least), _GUESS_TICK), 0)
                count += scored
        scored = count > 0
        judged = on_grid(total / np.maximum(count, 1), _GUESS_TICK)
        judged = np.where(scored, judged, on_grid(_mean_by_row(judged, scored, 0.5), _GUESS_TICK))
        return np.take_along_axis(judged, self.book.same, axis=0)

    def weigh(self, guesses: Floats) -> Floats:
        """Favour the items on which the guesses part the systems or give a rare verdict."""
        rule, everywhere = self.strategy, np.ones(guesses.shape, dtype=bool)
        means = _mean_by_row(guesses, everywhere, 0.0)
        spread = _mean_by_row(on_grid(np.square(2 * (guesses - means))), everywhere, 0.0)
        alike = self.book.identical.all(axis=0)
        usual = spread[~alike].sum() / max(np.count_nonzero(~alike), 1)
        oddness = np.square(np.square(means - means.sum() / self.size))
        weights = 1 + rule.steering * spread / (1 + usual / rule.rarity) + rule.oddness * oddness
        return np.where(alike, rule.shared_weight, on_grid(weights, _GUESS_TICK))

    def _draw(self, seed: int) -> Indices:
        """Draw all rows in turn, each with chance proportional to its weight among those left.

        The draws are keyed on everything known. An audit that reuses another's grades therefore never reuses
        its order, even with the same seed.
        """
        key, book = hashlib.sha256(), self.book
        for values in (self._guesses, book.least, book.most, book.known, book.same):
            key.update(np.ascontiguousarray(values / TICK, dtype="<i8").data)
        waits = -log(1 - uniforms(seed, f"set/{key.hexdigest()}", self.size)) / self.weights
        return np.lexsort((waits, ~self.sample))


def _mean_by_row(values: Floats, counted: Flags, otherwise: float) -> Floats:
    count = counted.sum(axis=0)
    return on_grid(np.where(count > 0, (values * counted).sum(axis=0) / np.maximum(count, 1), otherwise))
