"""Which of many models is best on a fixed set of items."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.elimination import Elimination
from truegain.auditing.fixed_set import SET_ASSUMPTIONS, FixedSet, Flags, Rows
from truegain.auditing.judges import REVERSED_GRADES
from truegain.auditing.pool import (
    Grade,
    ItemIds,
    Question,
    Seed,
    as_flags,
    as_judge_scores,
    group_rows,
    number_within,
    seed_for_a_set,
)
from truegain.auditing.ranking_result import RankingResult
from truegain.auditing.reversed_ranking import look_reversed
from truegain.auditing.set_betting import SET_STRATEGY, Floats
from truegain.core.checks import check_whole
from truegain.core.gate import checked_codes
from truegain.core.interval import Interval
from truegain.core.wording import counted, listed, named

MOST_MODELS = 50

Columns = Mapping[str, ArrayLike | None]


class Ranking:
    """Find which of several models people would grade highest on a fixed set of items.

    Items are drawn at random, and people grade the answers of the models still in the running. A model drops
    out once it is shown to be behind another. The best one is dropped with chance at most ``alpha``: for any
    judge, any number of models, and even if the models were tuned on these items. Nothing is claimed about
    other items.

    Args:
        scores: Each model's name and its judges' scores, shaped (items,) or (items, judges), on any scale,
            with NaN for missing. Up to 50 models.
        alpha: The chance of a false finding, and separately that of any score lying outside its interval.
        tolerance: Stop once the models left are all within this of the best, in the units of the grades.
            Without one, an exact tie for first place is not accepted.
        budget: The most items that people will check. By default it goes on until it knows.
        score_range: The lowest and highest grade that a person can give.
        higher_is_better: Whether it is, for grades and scores alike.
        human: Grades that exist already, by model, with NaN for none. They may have been chosen in any way.
            Where identical answers have different grades, each claim takes the one that is worst for it.
        missing: By model, True where it gave no answer. That counts as ``"cannot tell"``.
        answers: By model, its answers or any ids for them. Equal answers to an item are graded once.
        allow: The codes of blockers that you have settled.
        rng: The seed. The same inputs, seed and grades give the same ranking on any platform. By default it
            is 0, or fresh if a model's scores never vary and so cannot make the draws new. ``seed`` keeps it.
        strategy: The name and version of the rule that chooses items and bets.

    See Also:
        `Audit` with ``scope="set"``, for one candidate against an incumbent or a bar.

    Examples:
        >>> import numpy as np
        >>> rng = np.random.default_rng(0)
        >>> accuracy = {"small": 0.5, "medium": 0.6, "large": 0.8}
        >>> people = {name: rng.random(500) < share for name, share in accuracy.items()}
        >>> judge = {name: right ^ (rng.random(500) < 0.1) for name, right in people.items()}
        >>> ranking = Ranking(judge)
        >>> while len(items := ranking.next_items(10)):
        ...     for item in items:
        ...         ranking.record(item, {name: people[name][item] for name in ranking.wanted(item)})
        >>> print(ranking.result().best)
        ('large',)
    """

    def __init__(
        self,
        scores: Mapping[str, ArrayLike],
        *,
        alpha: float = 0.05,
        tolerance: float = 0.0,
        budget: int | None = None,
        score_range: tuple[float, float] = (0, 1),
        higher_is_better: bool = True,
        human: Columns | None = None,
        missing: Columns | None = None,
        answers: Columns | None = None,
        allow: str | Iterable[str] = (),
        rng: Seed | Literal["auto"] = "auto",
        strategy: str | None = None,
    ):
        if not isinstance(scores, Mapping) or not 2 <= len(scores) <= MOST_MODELS:
            raise ValueError(
                f"scores must map the names of 2 to {MOST_MODELS} models to their judges' scores"
            )
        self._names, self._allow = tuple(scores), checked_codes(allow)
        self._question = question = Question.checked(alpha, 0, score_range)
        self._tolerance = number_within(tolerance, "tolerance", 0, question.width)
        self._budget = None if budget is None else check_whole(budget, "budget", least=1)
        self._strategy = SET_STRATEGY if strategy is None else strategy
        self._higher_is_better = bool(higher_is_better)
        arguments = {"scores": scores, "human": human, "missing": missing, "answers": answers}
        judged, grades, absent, texts = (self._by_model(*each) for each in arguments.items())

        tables = {label: as_judge_scores(column, label) for label, column in judged.items()}
        sizes = {
            label: f"{counted(len(each), 'item')} and {counted(each.shape[1], 'judge')}"
            for label, each in tables.items()
        }
        (first, size), *others = sizes.items()
        for label, other in others:
            if other != size:
                raise ValueError(f"{label} has {other}, but {first} has {size}")
        rows = len(tables[first])
        self._ids = ItemIds(rows, judged | grades | absent | texts)
        self._scores = np.array(list(tables.values())) * (1 if higher_is_better else -1)
        self._seed = seed_for_a_set(rng, self._scores)
        lost = np.array([as_flags(column, rows, label) for label, column in absent.items()])
        ends = np.array([question.grades(column, rows, label) for label, column in grades.items()])
        low, high = self._scaled(ends[:, 0], ends[:, 1])
        given = ~np.isnan(low) & ~lost
        self._set = FixedSet(
            self._scores,
            np.where(given, low, 0),
            np.where(given, high, 1),
            given | lost,
            _first_alike(texts, lost),
            seed=self._seed,
            strategy=self._strategy,
        )
        self._reused = int(given.sum())
        self._race = Elimination(self._set, alpha=question.alpha, tolerance=self._tolerance / question.width)
        self._labelled: set[int] = set()

    @property
    def budget(self) -> int | None:
        """The most items that people will check, if there is a limit."""
        return self._budget

    @property
    def seed(self) -> int:
        """The value of ``rng`` that replays this ranking."""
        return self._seed

    @property
    def strategy(self) -> str:
        """The name and version of the rule that chooses items and bets."""
        return self._strategy

    @property
    def finished(self) -> bool:
        """Whether no more grades are wanted."""
        return next(self._affordable(), None) is None

    @property
    def labels(self) -> int:
        """The number of items on which a new grade was recorded."""
        return len(self._labelled)

    def __bool__(self) -> bool:
        """Whether the result is accepted."""
        return self.result().accepted

    def next_items(self, n: int = 1, *, skip: Collection[Any] = ()) -> np.ndarray:
        """Return the next `n` items to grade, apart from those in `skip`. Each comes again until graded."""
        n, skipped = check_whole(n, "n", least=1), set(map(self._ids.row, skip))
        return self._ids.items(list(islice((row for row in self._affordable() if row not in skipped), n)))

    def wanted(self, item: Any) -> tuple[str, ...]:
        """Return the models whose answers to an item need a grade. One stands for any identical answers."""
        return tuple(self._names[system] for system in self.ungraded(item))

    def ungraded(self, item: Any) -> tuple[int, ...]:
        """Return `wanted` as the models' positions in ``scores``."""
        row = self._ids.row(item)
        return self._race.ungraded(row) if self._room > 0 or row in self._labelled else ()

    def record(self, item: Any, grades: Mapping[str, Grade]) -> None:
        """Record people's grades of some answers to an item. Items may be answered in any order.

        Args:
            item: One that `next_items` gave. Grades of any other are kept until a draw falls on it.
            grades: By model, a number within ``score_range``, or ``"cannot tell"``.

        Raises:
            ValueError: If a grade is out of range or differs from an earlier one. Nothing is then changed.
        """
        if not isinstance(grades, Mapping) or not set(grades) <= set(self._names):
            raise ValueError(f"grades must map models' names ({listed(self._names)}) to grades")
        self.record_grades(item, {self._names.index(name): grade for name, grade in grades.items()})

    def record_grades(self, item: Any, grades: Mapping[int, Grade]) -> None:
        """As `record`, by the models' positions in ``scores``."""
        row = self._ids.row(item)
        if not set(grades) <= set(range(len(self._names))):
            raise ValueError(f"the models are numbered 0 to {len(self._names) - 1}, got {listed(grades)}")
        bounds = {
            system: self._scaled(
                *self._question.bounds(grade, f"the grade of {named(self._names[system])} for item {item}")
            )
            for system, grade in grades.items()
        }
        try:
            if self._race.record(row, bounds):
                self._labelled.add(row)
        except ValueError as error:
            raise ValueError(f"item {item}: {error}") from None

    def extend(self, budget: int) -> None:
        """Raise the total budget. No bet depends on it, so this costs nothing."""
        if self._budget is None:
            raise ValueError("the ranking has no budget, so there is nothing to extend")
        if check_whole(budget, "budget", least=1) <= self._budget:
            raise ValueError(
                f"budget is the new total, and must exceed the present {self._budget:,}; got {budget:,}"
            )
        self._budget = int(budget)

    def go_on(self) -> None:
        """Keep grading the models that are left, to narrow the intervals for their scores."""
        self._race.go_on()

    def result(self) -> RankingResult:
        """Return the models that may be best, and every model's score. It may be read at any time."""
        race, question, finished = self._race, self._question, self.finished
        found = [race.score(system) for system in range(len(self._names))]
        order = sorted(
            range(len(found)), key=lambda system: (system not in race.left, -(found[system][1] or 0))
        )
        scores, estimates = {}, {}
        for system in order:
            (ends, estimate), name = found[system], self._names[system]
            low, high = sorted(map(self._unscaled, ends))
            scores[name] = Interval(low, high, 1 - question.alpha)
            estimates[name] = None if estimate is None else self._unscaled(estimate)
        reason = "budget spent" if finished and race.reason == "labels wanted" else race.reason
        doubts = sum(low < high for low, high in race.grades.recorded.values())
        result = RankingResult(
            best=tuple(self._names[system] for system in order if system in race.left),
            finished=finished,
            reason=reason,
            scores=scores,
            estimates=estimates,
            dropped={self._names[system]: drawn for system, drawn in race.dropped.items()},
            labels=self.labels,
            grades=len(race.grades.recorded),
            reused=self._reused,
            cannot_tell=doubts + int((self._set.known & (self._set.low < self._set.high)).sum()),
            budget=self._budget,
            items=self._set.size,
            alpha=question.alpha,
            tolerance=self._tolerance,
            score_range=(question.low, question.high),
            higher_is_better=self._higher_is_better,
            strategy=self._strategy,
            assumptions=SET_ASSUMPTIONS,
        )
        reversed_grades = result.verdict == "better" and look_reversed(
            self._graded(), self._scores, race.left[0]
        )
        return result.with_blockers([REVERSED_GRADES] * reversed_grades, allow=self._allow)

    @property
    def _room(self) -> float:
        return np.inf if self._budget is None else self._budget - len(self._labelled)

    def _affordable(self) -> Iterator[int]:
        room = self._room
        for row in self._race.wanted_rows():
            room -= row not in self._labelled
            if room < 0 and row not in self._labelled:
                return
            yield row

    def _by_model(self, argument: str, columns: Columns | None) -> dict[str, Any]:
        """Each model's column or None, under the name by which messages call it."""
        columns = {} if columns is None else columns
        if not isinstance(columns, Mapping) or not set(columns) <= set(self._names):
            raise ValueError(f"{argument} must map models' names ({listed(self._names)}) to columns")
        return {f"{argument}[{named(name)}]": columns.get(name) for name in self._names}

    def _scaled(self, low: Any, high: Any) -> tuple[Any, Any]:
        """Bounds on grades in [0, 1], with higher better."""
        low, high = ((end - self._question.low) / self._question.width for end in (low, high))
        return (low, high) if self._higher_is_better else (1 - high, 1 - low)

    def _unscaled(self, grade: float) -> float:
        share = round(grade if self._higher_is_better else 1 - grade, 8)
        return self._question.low + share * self._question.width

    def _graded(self) -> Floats:
        """The exact grades so far, scaled, with NaN elsewhere."""
        low, high = self._set.low.copy(), self._set.high.copy()
        for answer, bounds in self._race.grades.recorded.items():
            low[answer], high[answer] = bounds
        return np.take_along_axis(np.where(low == high, low, np.nan), self._set.same, axis=0)


def _first_alike(answers: Mapping[str, Any], missing: Flags) -> Rows:
    """For each model and row, the first model that gave the same answer."""
    models, rows = missing.shape
    codes, numbers = np.full(missing.shape, -1), dict[Hashable, int]()
    for system, (label, column) in enumerate(answers.items()):
        if column is not None:
            values, places = group_rows(column, rows, label)
            known = [-1 if value is None else numbers.setdefault(value, len(numbers)) for value in values]
            codes[system] = np.where(missing[system], -1, np.array(known)[places])
    same = np.repeat(np.arange(models)[:, None], rows, axis=1)
    for system in range(1, models if numbers else 0):
        same[system] = np.where(
            codes[system] < 0, system, (codes[: system + 1] == codes[system]).argmax(axis=0)
        )
    return same
