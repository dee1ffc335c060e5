"""Which of many models is best on a fixed set of items."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from numpy.typing import ArrayLike

from truegain.auditing.arguments import Seed, by_name
from truegain.auditing.design import Design
from truegain.auditing.doubts import doubts_about_the_best
from truegain.auditing.elimination import Elimination
from truegain.auditing.fixed_set import SET_ASSUMPTIONS, FixedSet
from truegain.auditing.grades import Grade, Question
from truegain.auditing.grading import Grading
from truegain.auditing.ranking_result import RankingResult
from truegain.core.interval import Interval
from truegain.core.wording import listed, named

MOST_MODELS = 50

Columns = Mapping[str, ArrayLike | None]


class Ranking(Grading[Elimination]):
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
        self._names = names = tuple(scores)
        design = Design(
            Question(alpha, score_range, 0, tolerance, higher_is_better),
            by_name(scores, names, "scores"),
            human=by_name(human, names, "human"),
            missing=by_name(missing, names, "missing"),
            answers=by_name(answers, names, "answers"),
            scope="set",
            budget=budget,
            rng=rng,
            strategy=strategy,
        )
        fixed_set = FixedSet(design.book, design.merits, design.seed, design.strategy)
        super().__init__(design, [Elimination(fixed_set, design.budget)], list(map(named, names)), allow)

    def wanted(self, item: Any) -> tuple[str, ...]:
        """Return the models whose answers to an item need a grade. One stands for any identical answers."""
        return tuple(self._names[system] for system in self.ungraded(item))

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

    def result(self) -> RankingResult:
        """Return the models that may be best, and every model's score. It may be read at any time."""
        return self._result(self._contests[0])

    def _result(self, contest: Elimination) -> RankingResult:
        book, question, names, left = self._book, self._book.question, self._names, contest.systems
        found = [contest.score(system) for system in range(len(names))]
        order = sorted(range(len(names)), key=lambda system: (system not in left, -(found[system][1] or 0)))
        scores, estimates = {}, {}
        for system in order:
            ends, estimate = found[system]
            low, high = sorted(map(self._unscaled, ends))
            scores[names[system]] = Interval(low, high, 1 - question.alpha)
            estimates[names[system]] = None if estimate is None else self._unscaled(estimate)
        result = RankingResult(
            best=tuple(names[system] for system in order if system in left),
            finished=contest.finished,
            reason=contest.reason,
            scores=scores,
            estimates=estimates,
            dropped={names[system]: drawn for system, drawn in contest.dropped.items()},
            labels=self.labels,
            grades=int(book.new.sum()),
            reused=int((book.given & ~book.missing).sum()),
            cannot_tell=int(((book.new | contest.fixed_set.settled) & (book.least < book.most)).sum()),
            budget=self._budget,
            items=contest.fixed_set.size,
            alpha=question.alpha,
            tolerance=question.tolerance,
            score_range=question.score_range,
            higher_is_better=question.higher_is_better,
            strategy=self.strategy,
            assumptions=SET_ASSUMPTIONS,
        )
        doubts = doubts_about_the_best(contest, self._design) if result.verdict == "better" else ()
        return result.with_blockers(doubts, allow=self._allow)

    def _unscaled(self, grade: float) -> float:
        question = self._book.question
        return question.low + round(grade if question.higher_is_better else 1 - grade, 8) * question.width
