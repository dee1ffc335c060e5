"""A verdict at once on a population, from grades that were declared a random sample."""

from collections.abc import Collection
from functools import cached_property
from itertools import islice

import numpy as np

from truegain.auditing.contest import Duel
from truegain.auditing.grades import GradeBook
from truegain.auditing.judges import estimate_gain
from truegain.auditing.random_sample import sample_bounds
from truegain.auditing.sampling import Bounds, Flags, Floats, Indices
from truegain.core.results import Verdict


class SampleContest(Duel):
    """If a sampled item came with only one of its two grades, the other is asked.

    Nobody samples an item that a system did not run. So such items keep their places in the audit's random
    order, the graded items move to the front of the other places, and the first places are the sample.
    """

    def __init__(self, book: GradeBook, candidate: int, scores: tuple[Floats, Floats], rows: Indices):
        self._lost = book.lost[rows]
        ran, places = np.flatnonzero(~self._lost), np.arange(len(rows))
        graded = book.sample([0, candidate])[rows[ran]]
        places[ran] = ran[np.argsort(~graded, kind="stable")]
        super().__init__(book, candidate, rows[places])
        self._size = int(graded.sum())
        self._old, self._new = (each[:, places] for each in scores)
        self._differs = ~book.identical[candidate, self.rows]
        self._threshold = 0.0 - book.question.margin / book.question.width
        sample = self.rows[ran[ran < self._size]].tolist()
        self._ungraded = dict.fromkeys(row for row in sample if book.difference(candidate, row) is None)

    @property
    def verdict(self) -> Verdict:
        low, high = self.bounds
        return "worse" if high < self._threshold else "better" if low > self._threshold else "undecided"

    @property
    def reason(self) -> str:
        if self._ungraded:
            return "labels wanted"
        return "sample used" if self.verdict == "undecided" else "decided"

    @property
    def bounds(self) -> Bounds:
        return (-1.0, 1.0) if self._ungraded else self._bounds

    def next_rows(self, n: int, skip: Collection[int] = ()) -> list[int]:
        return list(islice((row for row in self._ungraded if row not in skip), n))

    def wants(self, row: int) -> bool:
        return row in self._ungraded

    def notice(self, row: int) -> None:
        if self.book.difference(self.candidate, row) is not None:
            self._ungraded.pop(row, None)

    def answers(self) -> tuple[Indices, Floats]:
        rows = np.array([row for row in self.rows[: self._size] if row not in self._ungraded], dtype=np.intp)
        return rows, np.ones(len(rows))

    def estimate(self) -> tuple[float | None, int | None]:
        if not self.finished:
            return None, None
        low, high, _ = self.book.differences(self.candidate)
        places = np.flatnonzero(self._differs[: self._size])
        said = np.ma.masked_invalid(self._said.T)
        signal = ((said - said.mean(axis=0)) / said.std(axis=0)).filled(0.0)
        seen = (low + high)[self.rows[places]] / 2
        return estimate_gain(signal, self._differs, places, seen, np.ones(len(places)), 0.0, 0)[0], None

    def bounds_within(self, members: Flags, alpha: float) -> Bounds:
        return self._gain(members[self.rows], 0.0, alpha) if self.finished else (-1.0, 1.0)

    def own_scores(self) -> dict[int, Bounds]:
        return self._own_scores if self.finished else {}

    @cached_property
    def _bounds(self) -> Bounds:
        return self._gain(np.ones(len(self.rows), dtype=bool), self._threshold, self.book.question.alpha)

    @cached_property
    def _own_scores(self) -> dict[int, Bounds]:
        everything, alpha = np.ones(len(self.rows), dtype=bool), self.book.question.alpha
        return {system: self._score(system, everything, 0.5, alpha) for system in (0, self.candidate)}

    @property
    def _said(self) -> Floats:
        return (self._new - self._old) * self._differs if self.book.question.bar is None else self._new

    def _score(self, system: int, inside: Flags, threshold: float, alpha: float) -> Bounds:
        ends = self.book.question.scaled(np.array([self.book.low[system], self.book.high[system]]))
        scores = self._new if system else self._old
        return self._mean(ends, scores, np.array([scores, scores]), inside, threshold, alpha)

    def _gain(self, inside: Flags, threshold: float, alpha: float) -> Bounds:
        if self.book.question.bar is not None:
            bar = float(self.book.question.scaled(self.book.low[0, 0]))
            bottom, top = self._score(self.candidate, inside, bar + threshold, alpha)
            return bottom - bar, top - bar
        ends = (np.array(self.book.differences(self.candidate)[:2]) + 1) / 2
        spans = np.array([np.fmin(self._old, self._new), np.fmax(self._old, self._new)])
        bottom, top = self._mean(ends, self._said / 2, spans, inside, (threshold + 1) / 2, alpha)
        return 2 * bottom - 1, 2 * top - 1

    def _mean(
        self, ends: Floats, scores: Floats, spans: Floats, inside: Flags, threshold: float, alpha: float
    ) -> Bounds:
        sample = np.flatnonzero(inside[: self._size])
        low, high = np.where(self._lost[sample], [[0.0], [1.0]], ends[:, self.rows[sample]])
        return sample_bounds(low, high, scores[:, inside], spans[..., inside], threshold, alpha)
