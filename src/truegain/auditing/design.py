"""All that an audit fixes before its first label, for any number of systems and any question."""

from collections.abc import Collection, Hashable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.arguments import (
    ItemIds,
    Labelled,
    Seed,
    as_flags,
    as_judge_scores,
    as_seed,
    group_rows,
)
from truegain.auditing.grades import GradeBook, Question
from truegain.auditing.sampling import Flags, Indices
from truegain.auditing.strategy import SAMPLE_STRATEGY, SET_STRATEGIES, SET_STRATEGY, STRATEGIES, newest
from truegain.core.checks import check_whole
from truegain.core.wording import listed

Scope = Literal["population", "set"]


class Design:
    """An audit's arguments, checked. A comparison has `identical`, and a ranking has `answers` instead.

    Attributes:
        scores: The judges' scores, shaped (system, row, judge). A bar is system 0, and has none.
        merits: The same, turned so that higher is better.
        clusters: The number of each row's cluster, if they matter.
        random: Whether the earlier grades were declared a random sample.
    """

    def __init__(
        self,
        question: Question,
        scores: Labelled,
        *,
        human: Labelled,
        missing: Labelled,
        identical: Labelled | None = None,
        answers: Labelled | None = None,
        clusters: ArrayLike | None = None,
        scope: Scope = "population",
        random: bool = False,
        budget: int | None = None,
        rng: Seed | Literal["auto"] = "auto",
        strategy: str | None = None,
    ):
        self.question, self.scope, self.random = question, scope, random
        self.budget = None if budget is None else check_whole(budget, "budget", least=1)
        self.strategy = self._checked_strategy(strategy)
        self.scores = as_judge_scores(scores)
        if question.bar is not None:
            self.scores = np.insert(self.scores, 0, np.nan, axis=0)
        self.merits = self.scores if question.higher_is_better else -self.scores
        self.seed = as_seed(self._usual_seed(answers is None) if rng == "auto" else rng)
        systems, rows, _ = self.scores.shape
        self.ids = ItemIds(
            rows, {**scores, **human, **missing, **(identical or answers or {}), "clusters": clusters}
        )
        self.clusters = None if clusters is None or scope == "set" else _numbered(clusters, rows)
        absent = np.array([as_flags(column, rows, name) for name, column in missing.items()])
        same = np.repeat(np.arange(systems)[:, None], rows, axis=1)
        for system, (name, column) in enumerate((identical or {}).items(), start=1):
            same[system, as_flags(column, rows, name) & ~absent[system] & ~absent[0]] = 0
        ends = np.array([question.grades(column, rows, name) for name, column in human.items()])
        self.book = GradeBook(
            question, ends[:, 0], ends[:, 1], absent, _first_alike(answers, absent) if answers else same
        )

    def _usual_seed(self, has_incumbent: bool) -> int | None:
        """With no judge, a new model would get last week's order, whose first items its authors saw."""
        judged = self.scores[has_incumbent:]
        varies = np.fmax.reduce(judged, axis=1) > np.fmin.reduce(judged, axis=1)
        return 0 if self.scope != "set" or varies.any(axis=1).all() else None

    def _checked_strategy(self, strategy: str | None) -> str:
        suitable: Collection[str]
        if self.scope == "set":
            usual, suitable = SET_STRATEGY, SET_STRATEGIES
        elif self.random:
            usual, suitable = SAMPLE_STRATEGY, [SAMPLE_STRATEGY]
        else:
            usual = newest(capped=self.budget is not None)
            suitable = [name for name, rule in STRATEGIES.items() if rule.is_open == (self.budget is None)]
        if strategy is not None and strategy not in suitable:
            raise ValueError(
                f"this version of truegain has no strategy {strategy!r} for such an audit, "
                f"only {listed(suitable)}"
            )
        return strategy or usual


def _numbered(clusters: ArrayLike, rows: int) -> Indices:
    names, codes = group_rows(clusters, rows, "clusters")
    if None in names:
        raise ValueError(f"clusters has no value for item {np.argmax(codes == names.index(None))}")
    return codes


def _first_alike(answers: Labelled, missing: Flags) -> Indices:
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
