"""One candidate against the incumbent on a population: the machine that turns answers into a verdict."""

from collections.abc import Collection, Iterator
from itertools import islice

import numpy as np

from truegain.auditing.betting import BETTER, WORSE, Bettors
from truegain.auditing.contest import Duel
from truegain.auditing.grades import GradeBook
from truegain.auditing.judges import estimate_gain
from truegain.auditing.sampling import (
    Bounds,
    Flags,
    Floats,
    Indices,
    Schedule,
    draw_stage,
    read_lone_opinions,
    read_opinions,
    restrict,
)
from truegain.auditing.strategy import Strategy
from truegain.core.results import Verdict

_ONLY_RUN = np.zeros(1, dtype=np.intp)


class PopulationContest(Duel):
    """Bets on the items in the audit's order. Inside, an item is known by its place in that order.

    Without a budget there is one pass. With one, stage k goes through all the items with 2**k times the first
    budget and its own share of alpha. The budget that the user grants only says how far to go: it never sets
    a bet, since it is chosen after seeing results. Nor does an earlier grade, until a draw falls on it.
    """

    def __init__(
        self,
        book: GradeBook,
        candidate: int,
        scores: tuple[Floats, Floats],
        rows: Indices,
        draws: Floats,
        budget: int | None,
        strategy: Strategy,
    ):
        super().__init__(book, candidate, rows, budget)
        self._places = np.full(book.known.shape[1], -1)
        self._places[rows] = np.arange(len(rows))
        old, new = (each[:, None] for each in scores)
        # The bets are on x = stretch * difference + shift, which against a bar is the grade put on [-1, 1].
        self._stretch, self._shift = 1.0, 0.0
        if book.question.bar is None:
            self._opinions = read_opinions(old, new, ~book.identical[candidate, rows][None], strategy)
        else:
            self._stretch, self._shift = 2.0, 2 * float(book.question.scaled(book.low[0, 0])) - 1
            strategy = strategy.against_a_bar(self._shift)
            self._opinions = read_lone_opinions(new, strategy)
        self._margin = self._stretch * (book.question.margin / book.question.width) - self._shift
        self._draws, self._first_budget, self._strategy = draws[None], budget, strategy
        self._answers: dict[int, Floats] = {}
        self._ever_asked = np.zeros(len(rows), dtype=bool)
        self._earlier_bounds = np.full(2, -1.0)
        self._advice: dict[tuple[int, int], int | None] = {}
        self._begin(0)
        self._advance()

    @property
    def verdict(self) -> Verdict:
        won = self._bettors.shortfall[:, 0] < 0
        return "worse" if won[WORSE] else "better" if won[BETTER] else "undecided"

    @property
    def bounds(self) -> Bounds:
        return self._ends(np.maximum(self._earlier_bounds, self._bettors.bounds[:, 0]))

    @property
    def reason(self) -> str:
        if self.verdict != "undecided":
            return "decided"
        if self._room == 0:
            return "budget spent"
        if not self._stopped:
            return "labels wanted"
        return "items exhausted" if self._bettors.exhausted[0] else "out of reach"

    @property
    def may_go_on(self) -> bool:
        return self.verdict == "undecided" and not (self._stopped and self._is_last(self._stage))

    def next_rows(self, n: int, skip: Collection[int] = ()) -> list[int]:
        rows = (int(self.rows[place]) for place in (() if self.finished else self._ahead()))
        ungraded = (
            row for row in rows if row not in skip and self.book.difference(self.candidate, row) is None
        )
        return list(islice(ungraded, n))

    def wants(self, row: int) -> bool:
        place = self._places[row]
        asked = place >= 0 and self._schedule.asked[0, place]
        return bool(asked) and not self.finished and self.book.difference(self.candidate, row) is None

    def notice(self, row: int) -> None:
        place = int(self._places[row])
        if place >= 0 and self._ever_asked[place] and self._take(place):
            self._advance()

    def in_order(self, rows: list[int]) -> list[int]:
        return sorted(rows, key=self._places.__getitem__)

    def answers(self) -> tuple[Indices, Floats]:
        places = np.array(sorted(self._answers), dtype=np.intp)
        return self.rows[places], 1 / self._schedule.chance[0, places]

    def estimate(self) -> tuple[float | None, int | None]:
        rows, weights = self.answers()
        places, differs = self._places[rows], self._opinions.weight[0] > 0
        seen = np.array([self._answers[place].mean() - self._shift for place in places.tolist()])
        passed = differs[: self._bettors.position[0]] if self.budget is None else differs
        signal, margin = self._opinions.signal[:, 0].T, self._margin + self._shift
        gain, saved = estimate_gain(signal, differs, places, seen, weights, margin, passed.sum())
        labels = None if saved is None else round(int(self._bettors.labels[0]) * saved)
        return None if gain is None else gain / self._stretch, labels

    def bounds_within(self, members: Flags, alpha: float) -> Bounds:
        """Use every answer up to the first that is missing."""
        best, inside = np.full(2, -1.0), members[self.rows]
        places = np.flatnonzero(inside)
        for stage in range(self._stage + 1 if len(places) else 0):
            schedule = self._schedule if stage == self._stage else self._draw(stage)
            opinions, schedule = restrict(self._opinions, schedule, inside)
            level = alpha * self._strategy.share(stage)
            bettors = Bettors(opinions, schedule, level, 0.0 - self._shift, self._strategy)
            while (
                not bettors.exhausted[0]
                and (place := places[bettors.round_ends(_ONLY_RUN)[0]]) in self._answers
            ):
                bettors.play(_ONLY_RUN, self._answers[place])
            best = np.maximum(best, bettors.bounds[:, 0])
        return self._ends(best)

    def next_budget(self) -> int | None:
        """Return the first doubling of the budget at which some answers to come would bring a verdict."""
        if self.budget is None or self._first_budget is None or not self.may_go_on:
            return None
        stage = (self.budget // self._first_budget).bit_length()
        if not self.finished:
            return self._first_budget << stage
        state = (self.budget, len(self._answers))
        if state not in self._advice:
            stages = range(stage, max(stage, ((len(self.rows) - 1) // self._first_budget).bit_length()) + 1)
            hopeful = (self._first_budget << each for each in stages if self._could_decide(each))
            self._advice[state] = next(hopeful, None)
        return self._advice[state]

    def extend(self, budget: int) -> None:
        self.budget = budget
        if not self._stopped:
            self._take_ahead()
        self._advance()

    @property
    def _room(self) -> int:
        return (len(self.rows) + 1 if self.budget is None else self.budget) - len(self._answers)

    def _is_last(self, stage: int) -> bool:
        # The next stage would see no more items than this one, at a stricter level.
        return (
            self._first_budget is None
            or self._first_budget << stage >= len(self.rows)
            or len(self._answers) == np.count_nonzero(self._opinions.weight)
        )

    def _ahead(self) -> Iterator[int]:
        """Return the places still to be bet on, in order, as far as the budget allows."""
        ahead = (self._asks[index] for index in range(int(self._bettors.labels[0]), len(self._asks)))
        return islice(
            (place for place in ahead if place not in self._answers), min(self._room, len(self.rows))
        )

    def _take_ahead(self) -> None:
        """Count at once the grades in hand that an extension will ask for."""
        for place in list(self._ahead()):
            self._take(place)

    def _take(self, place: int) -> bool:
        """Fetch an item's difference from the book if the budget allows, and say whether we now have it."""
        if place not in self._answers and self._room > 0:
            difference = self.book.difference(self.candidate, int(self.rows[place]))
            if difference is not None:
                self._answers[place] = np.array(difference)[:, None] * self._stretch + self._shift
        return place in self._answers

    def _draw(self, stage: int) -> Schedule:
        return draw_stage(self._opinions, self._draws, self._first_budget, stage, self._strategy)

    def _bettors_of(self, stage: int, schedule: Schedule) -> Bettors:
        level = self.book.question.alpha * self._strategy.share(stage)
        return Bettors(self._opinions, schedule, level, self._margin, self._strategy)

    def _begin(self, stage: int) -> None:
        self._stage, self._schedule = stage, self._draw(stage)
        self._asks: list[int] = np.flatnonzero(self._schedule.asked).tolist()
        self._ever_asked |= self._schedule.asked[0]
        self._bettors = self._bettors_of(stage, self._schedule)

    def _advance(self) -> None:
        """Play rounds until one needs an answer that is missing, or the audit ends."""
        while True:
            self._stopped = bool(self._bettors.stopped[0])
            if not self._stopped:
                place = int(self._bettors.round_ends(_ONLY_RUN)[0])
                asked = self._schedule.asked[0, place]
                if asked and not self._take(place):
                    return
                self._bettors.play(_ONLY_RUN, self._answers[place] if asked else np.zeros(1))
            elif self.may_go_on and (self.budget or 0) > (self._first_budget or 0) << self._stage:
                self._earlier_bounds = np.maximum(self._earlier_bounds, self._bettors.bounds[:, 0])
                self._begin(self._stage + 1)
                self._take_ahead()
            else:
                return

    def _could_decide(self, stage: int) -> bool:
        """Whether a stage ends in a verdict if every answer to come is a win, or else every one a loss."""
        room = ((self._first_budget or 0) << stage) - len(self._answers)
        if self._is_last(stage - 1):
            stage -= 1  # the budget was short of what this last stage asks for
        schedule = self._draw(stage)
        for hope in (1.0, -1.0):
            bettors, new = self._bettors_of(stage, schedule), 0
            while not bettors.stopped[0]:
                place = int(bettors.round_ends(_ONLY_RUN)[0])
                new += bool(schedule.asked[0, place]) and place not in self._answers
                bettors.play(_ONLY_RUN, self._answers.get(place, np.array([hope])))
            if new <= room and (bettors.shortfall < 0).any():
                return True
        return False

    def _ends(self, bounds: Floats) -> Bounds:
        # The ends can cross only if one of them is wrong. Lowering the low end keeps both guarantees.
        high = -float(bounds[WORSE])
        low = min(float(bounds[BETTER]), high)
        return (low - self._shift) / self._stretch, (high - self._shift) / self._stretch
