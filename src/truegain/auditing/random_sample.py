"""A verdict at once, from grades on a random sample whose size was fixed in advance.

For each value m on a grid, a bettor starts with a capital of alpha and bets that the mean exceeds m. With the
last label known in advance, it can pace itself to end with either 1 or nothing, and so waste little of alpha.
"""

from collections.abc import Collection
from functools import cached_property
from itertools import islice

import numpy as np
from scipy.special import bdtrik, gammaln

from truegain.auditing.betting import Indices, Regression
from truegain.auditing.contest import Contest
from truegain.auditing.grades import Bounds, GradeBook
from truegain.auditing.judges import estimate_gain
from truegain.auditing.sampling import Flags, Floats, read_opinions
from truegain.auditing.strategy import Strategy
from truegain.core.results import Verdict
from truegain.core.settings import setting

# These belong to the strategy "sample-1". They bear on the width of an interval, never on its validity.
_SLOPE, _SLOPE_DOUBT = 0.6, 0.25
_SPREAD, _SPREAD_WEIGHT = 0.25, 6.0  # the prior variance, as a share of the most that the mean allows
_PACE, _AIM = 0.37, 1.0
_BOLDEST = 0.99
_RARE = 12  # below this variance of a count, the exact test is worth more than the judge
_FALSE_ALARM = 1e-6


def block_deviations(scores: Floats, sampled: Flags, spans: Floats) -> tuple[Floats, Indices]:
    """Deal the other items out among the sampled ones, and compare each score with the mean of its block.

    Args:
        scores: Shaped (judge, item), with NaN for missing.
        sampled: Whether each item is in the sample.
        spans: Shaped (2, judge, item): the least and the most score that each judge gave on the item.

    Returns:
        The deviations, block after block and in units of the range used so far, and where each block starts.
        A block's first item is the sampled one.
    """
    n = int(sampled.sum())
    block = np.concatenate([np.arange(n), np.arange(len(sampled) - n) % n])
    dealt = np.argsort(block, kind="stable")
    items, block = np.argsort(~sampled, kind="stable")[dealt], block[dealt]
    starts, scores = np.searchsorted(block, np.arange(n)), scores[:, items]
    scored = ~np.isnan(scores)
    totals, counts = (np.add.reduceat(each, starts, axis=1) for each in (np.nan_to_num(scores), 1.0 * scored))
    bottom = np.fmin.accumulate(np.fmin.reduceat(spans[0][:, items], starts, axis=1), axis=1)
    top = np.fmax.accumulate(np.fmax.reduceat(spans[1][:, items], starts, axis=1), axis=1)
    deviations = scores - (totals / np.maximum(counts, 1))[:, block]
    return np.nan_to_num(
        deviations * (top > bottom)[:, block] / np.where(top > bottom, top - bottom, 1)[:, block]
    ), starts


def corrections(values: Floats, deviations: Floats, starts: Indices) -> Floats:
    """Return, for each block, the guess for its sampled item, and the lowest and highest guess in it.

    Guesses have mean zero within a block, and their slopes come from the earlier blocks alone.
    """
    regression, run = Regression(len(deviations), 1, _SLOPE, _SLOPE_DOUBT), np.zeros(1, dtype=np.intp)
    total, errors, found = 0.5, _SPREAD / 4 * _SPREAD_WEIGHT, np.zeros((3, len(values)))
    for t, block in enumerate(np.split(deviations, starts[1:], axis=1)):
        guesses = sum(regression.slopes * block, np.zeros(block.shape[1]))
        found[:, t] = guesses[0], guesses.min(), guesses.max()
        error = values[t] - total / (t + 1) - guesses[:1]
        total, errors = total + values[t] - guesses[0], errors + error * error
        regression.update(run, block[:, :1], error, errors / (t + 1 + _SPREAD_WEIGHT))
    return found


def final_capital(values: Floats, guesses: Floats, highest: Floats, nulls: Floats, alpha: float) -> Floats:
    """Bet on values in [0, 1] against each mean in `nulls`. A capital of 1 refutes that mean and any lower.

    While every value is 0 or 1, the stakes are those that end with 1 exactly when the binomial test rejects.
    Otherwise they copy a normal test. Either way they are fixed before the block is seen.
    """
    n, spread = len(values), nulls * (1 - nulls)
    needed = np.ceil(bdtrik(1 - alpha, n, nulls))  # the count of ones that is one short of rejecting
    exact, rare = np.ones(len(nulls), dtype=bool), n * spread < _RARE
    capital, squares = np.full(len(nulls), alpha), _SPREAD * _SPREAD_WEIGHT * spread
    for t, (value, guess, most) in enumerate(zip(values, guesses, highest, strict=True)):
        share = np.clip(capital / _AIM, 0.0, 1.0)
        root = np.sqrt(4 * share * (1 - share))
        stake = _PACE * root * np.sqrt(root * (t + _SPREAD_WEIGHT) / (squares * (n - t)))
        stake = np.minimum(stake, _BOLDEST * capital / nulls)
        # The guess is scaled down until no item of the block could cost more than the capital.
        room = np.maximum(_BOLDEST * capital - stake * nulls, 0.0)
        trust = np.minimum(room / np.maximum(stake * most, 1e-300), 1.0)
        if exact.any():
            pivotal = np.minimum(_binomial_chance(needed, n - t - 1, nulls), capital / nulls)
            stake, trust = np.where(exact, pivotal, stake), np.where(exact, 0.0, trust)
            needed, exact = needed - value, exact & (rare | (most == 0)) & (value in (0, 1))
        gain = value - trust * guess - nulls
        capital = np.maximum(capital + stake * gain * (capital < 1), 0.0)
        squares = squares + gain * gain
    return capital


def _binomial_chance(count: Floats, n: int, chance: Floats) -> Floats:
    inside = np.clip(count, 0, n)
    ways = gammaln(n + 1) - gammaln(inside + 1) - gammaln(n - inside + 1)
    return np.exp(ways + inside * np.log(chance) + (n - inside) * np.log1p(-chance)) * (inside == count)


def lower_bound(values: Floats, guesses: Floats, highest: Floats, threshold: float, alpha: float) -> float:
    """Return the highest mean that is refuted along with every lower one, on a grid through `threshold`."""
    points = max(1000, round(40 * np.sqrt(len(values))))
    nulls = threshold + 1e-9 + np.arange(-points, points + 1) / points
    nulls = nulls[(nulls > 1e-6) & (nulls < 1 - 1e-6)]
    refuted = int(np.logical_and.accumulate(final_capital(values, guesses, highest, nulls, alpha) >= 1).sum())
    return float(nulls[refuted - 1]) if refuted else 0.0


def sample_bounds(
    low: Floats, high: Floats, scores: Floats, spans: Floats, sampled: Flags, threshold: float, alpha: float
) -> Bounds:
    """Bound a mean in [0, 1], each end at level `alpha`, from bounds on the sampled items' values."""
    if not sampled.any():
        return 0.0, 1.0
    low, high = low[sampled], high[sampled]
    guesses, lowest, highest = corrections((low + high) / 2, *block_deviations(scores, sampled, spans))
    top = 1 - lower_bound(1 - high, -guesses, -lowest, 1 - threshold, alpha)
    return min(lower_bound(low, guesses, highest, threshold, alpha), top), top


class SampleComparison(Contest):
    """The sample is every item that came with a grade. If one of its answers has none, that is asked."""

    def __init__(self, book: GradeBook, candidate: int, scores: tuple[Floats, Floats], rows: Indices):
        super().__init__(book, candidate)
        self.rows, (self._old, self._new) = rows, scores
        self._sampled = (book.given[0] | book.given[candidate])[rows]
        self._differs = ~book.identical[candidate, rows]
        self._threshold = 0.0 - book.question.margin / book.question.width
        if not self._sampled.any():
            raise ValueError(f"{setting('human_is_random')} needs grades for every candidate")
        self._refuse_if_plainly_chosen()
        sample = rows[self._sampled].tolist()
        self._ungraded = dict.fromkeys(row for row in sample if book.difference(candidate, row) is None)

    @property
    def verdict(self) -> Verdict:
        low, high = self.bounds
        return "worse" if high < self._threshold else "better" if low > self._threshold else "undecided"

    @property
    def finished(self) -> bool:
        return not self._ungraded

    @property
    def reason(self) -> str:
        if not self.finished:
            return "labels wanted"
        return "sample used" if self.verdict == "undecided" else "decided"

    @property
    def bounds(self) -> Bounds:
        return self._bounds if self.finished else (-1.0, 1.0)

    def next_rows(self, n: int, skip: Collection[int]) -> list[int]:
        return list(islice((row for row in self._ungraded if row not in skip), n))

    def wants(self, row: int) -> bool:
        return row in self._ungraded

    def notice(self, row: int) -> None:
        if self.book.difference(self.candidate, row) is not None:
            self._ungraded.pop(row, None)

    def answers(self) -> tuple[Indices, Floats]:
        rows = self.rows[self._sampled & self._differs & self.book.differences(self.candidate)[2][self.rows]]
        return rows, np.ones(len(rows))

    def estimate(self) -> tuple[float | None, int | None]:
        if not self.finished:
            return None, None
        low, high, _ = self.book.differences(self.candidate)
        places = np.flatnonzero(self._sampled & self._differs)
        old = (
            self._old
            if self.book.bar is None
            else np.zeros_like(self._new) + np.fmin.reduce(self._new, axis=1)[:, None]
        )
        signal = (
            read_opinions(old[:, None], self._new[:, None], self._differs[None], Strategy()).signal[:, 0].T
        )
        seen, weights = (low + high)[self.rows[places]] / 2, np.ones(len(places))
        return estimate_gain(signal, self._differs, places, seen, weights, 0.0, 0)[0], None

    def bounds_within(self, members: Flags, alpha: float) -> Bounds:
        return self._gain(members[self.rows], 0.0, alpha) if self.finished else (-1.0, 1.0)

    def own_scores(self) -> dict[int, Bounds]:
        return self._own_scores if self.finished and self.book.bar is None else {}

    @cached_property
    def _bounds(self) -> Bounds:
        return self._gain(np.ones(len(self.rows), dtype=bool), self._threshold, self.book.question.alpha)

    @cached_property
    def _own_scores(self) -> dict[int, Bounds]:
        everything, alpha = np.ones(len(self.rows), dtype=bool), self.book.question.alpha
        return {system: self._score(system, everything, 0.0, alpha) for system in (0, self.candidate)}

    def _score(self, system: int, inside: Flags, threshold: float, alpha: float) -> Bounds:
        book, scores = self.book, (self._new if system else self._old)[:, inside]
        low, high = (book.scaled(ends[system, self.rows[inside]]) for ends in (book.low, book.high))
        return sample_bounds(
            low, high, scores, np.array([scores, scores]), self._sampled[inside], threshold, alpha
        )

    def _gain(self, inside: Flags, threshold: float, alpha: float) -> Bounds:
        if self.book.bar is not None:
            bar = float(self.book.scaled(self.book.low[0, 0]))
            bottom, top = self._score(self.candidate, inside, bar + threshold, alpha)
            return bottom - bar, top - bar
        low, high = ((ends[self.rows[inside]] + 1) / 2 for ends in self.book.differences(self.candidate)[:2])
        old, new = self._old[:, inside], self._new[:, inside]
        said, spans = (
            (new - old) / 2 * self._differs[inside],
            np.array([np.fmin(old, new), np.fmax(old, new)]),
        )
        bottom, top = sample_bounds(low, high, said, spans, self._sampled[inside], (threshold + 1) / 2, alpha)
        return 2 * bottom - 1, 2 * top - 1

    def _refuse_if_plainly_chosen(self) -> None:
        """By Hoeffding's inequality, a sample that is random is refused less than once in a million times."""
        said = np.nan_to_num(self._new - self._old if self.book.bar is None else self._new)
        traits = np.concatenate([said, np.abs(said), self._differs[None]])
        gaps = np.abs(traits[:, self._sampled].mean(axis=1) - traits.mean(axis=1))
        allowed = np.ptp(traits, axis=1) * np.sqrt(
            np.log(2 * len(traits) / _FALSE_ALARM) / (2 * self._sampled.sum())
        )
        if ((gaps > allowed) & (allowed > 0)).any():
            raise ValueError(
                "the graded items are not a random sample: they differ too much from the rest, in the "
                "judge's scores or in how many answers are identical. Leave out "
                f"{setting('human_is_random')}, and their grades still save labels"
            )
