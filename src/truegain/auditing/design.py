"""An audit's arguments, checked, and the contests that they call for."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from truegain.auditing.comparison import Comparison
from truegain.auditing.contest import Contest
from truegain.auditing.fixed_set import FixedSet
from truegain.auditing.grades import GradeBook
from truegain.auditing.pool import (
    ItemIds,
    Question,
    Seed,
    as_flags,
    as_judge_scores,
    as_seed,
    audit_order,
    check_draws,
    key_of,
    number_within,
    seed_for_a_set,
)
from truegain.auditing.sample_contest import SampleContest
from truegain.auditing.sampling import Floats
from truegain.auditing.set_betting import SET_STRATEGIES, SET_STRATEGY
from truegain.auditing.set_contest import SetContest
from truegain.auditing.strategy import SAMPLE_STRATEGY, STRATEGIES, newest
from truegain.core.checks import check_whole
from truegain.core.settings import setting
from truegain.core.wording import listed, named

Scope = Literal["population", "set"]

MOST_JUDGES = 50
_FALSE_ALARM = 1e-6


class Design:
    """All that is fixed before the first label. The arguments are those of `AuditFamily`.

    Attributes:
        scores: The judges' scores, shaped (system, row, judge). A bar is system 0, and has none.
        book: The grades, with the question at each candidate's share of alpha.
    """

    def __init__(
        self,
        incumbent: ArrayLike,
        candidates: Mapping[str, ArrayLike],
        *,
        budget: int | None,
        scope: Scope,
        human: Any,
        human_is_random: bool,
        alpha: float,
        margin: float,
        tolerance: float,
        score_range: tuple[float, float],
        higher_is_better: bool,
        identical: Any,
        missing: Any,
        clusters: ArrayLike | None,
        rng: Seed | Literal["auto"],
        strategy: str | None,
    ):
        if not isinstance(candidates, Mapping) or not candidates:
            raise ValueError("candidates must map at least one name to that candidate's scores")
        if scope not in ("population", "set"):
            raise ValueError(f"{setting('scope')} must be 'population' or 'set', got {scope!r}")
        question = Question.checked(alpha, margin, score_range)
        self.scope, self.random = scope, bool(human_is_random)
        self.budget = None if budget is None else check_whole(budget, "budget", least=1)
        self.tolerance = number_within(tolerance, "tolerance", 0, question.width)
        if self.tolerance and scope != "set":
            raise ValueError(f"{setting('tolerance')} needs {setting('scope', 'set')}")
        if self.random and budget is not None and scope != "set":
            raise ValueError(
                f"{setting('human_is_random')} decides at once, so it takes no {setting('budget')}"
            )
        self.strategy = self._checked_strategy(strategy)
        self.clusters = clusters if scope == "population" else None

        bar = _checked_bar(incumbent, question, higher_is_better) if isinstance(incumbent, Real) else None
        labels = (
            ["candidate"] if len(candidates) == 1 else [f"candidate {named(name)}" for name in candidates]
        )
        columns = dict(zip(labels, candidates.values(), strict=True))
        self.scores = _stacked(
            {"incumbent": incumbent, **columns} if bar is None else columns, bar is not None
        )
        rows = self.scores.shape[1]
        if scope == "set":
            self.seed = seed_for_a_set(rng, self.scores[1:])
        else:
            self.seed = as_seed(0 if rng == "auto" else rng)
        given = {
            "human": _by_system(human, candidates, "human"),
            "missing": _by_system(missing, candidates, "missing"),
            "identical": [None, *_by_name({} if identical is None else identical, candidates, "identical")],
        }
        if bar is not None and any(
            each is not None for each in (given["human"][0], given["missing"][0], *given["identical"])
        ):
            raise ValueError(
                "a bar has no answers: leave out identical, and the incumbent's part of human and missing"
            )
        others = {
            f"{name} ({label})": column
            for name, each in given.items()
            for label, column in zip(["incumbent", *labels], each, strict=True)
        }
        self.ids = ItemIds(rows, {"incumbent": incumbent, **columns, **others, "clusters": clusters})
        absent = np.array([as_flags(column, rows, "missing") for column in given["missing"]])
        same = np.array([as_flags(column, rows, "identical") for column in given["identical"]])
        shared = replace(question, alpha=question.alpha / len(candidates))
        self.book = GradeBook(shared, given["human"], absent, same, bar, bool(higher_is_better))
        for candidate in range(1, len(self.scores) if self.random else 0):
            self._check_sample(candidate)

    @property
    def needs_grades(self) -> bool:
        """Whether an answer's own grade is used, so that a preference cannot stand in for it."""
        return self.scope == "set" or self.random

    def contests(self) -> list[Contest]:
        """Return one contest for each candidate."""
        book, candidates = self.book, range(1, len(self.scores))
        scores = self.scores if book.higher_is_better else -self.scores
        if self.scope == "set":
            fixed_set = FixedSet(
                scores,
                book.scaled(book.low),
                book.scaled(book.high),
                book.known.copy(),
                np.where(book.identical, 0, np.arange(len(scores))[:, None]),
                seed=self.seed,
                strategy=self.strategy,
                sample=book.sample(range(len(scores))) if self.random else None,
                missing=np.broadcast_to(book.lost, book.known.shape),
            )
            return [SetContest(book, each, fixed_set, self.budget, self.tolerance) for each in candidates]
        keyed = self.random or STRATEGIES[self.strategy].keyed_order
        key = key_of([each.T for each in scores]) if keyed else ""
        rows = audit_order(scores.shape[1], self.clusters, self.seed, key)
        ordered = [np.ascontiguousarray(each[rows].T) for each in scores]
        if self.random:
            return [SampleContest(book, each, (ordered[0], ordered[each]), rows) for each in candidates]
        draws, rule = check_draws(ordered, self.seed), STRATEGIES[self.strategy]
        return [
            Comparison(book, each, (ordered[0], ordered[each]), rows, draws, self.budget, rule)
            for each in candidates
        ]

    def _check_sample(self, candidate: int) -> None:
        """By Hoeffding's inequality, a sample that is random is refused less than once in a million times."""
        book = self.book
        ran = ~book.lost
        sampled = book.sample([0, candidate])[ran]
        if not sampled.any():
            raise ValueError(f"{setting('human_is_random')} needs grades, and {setting('human')} gives none")
        said = np.nan_to_num(self.scores[candidate] - (self.scores[0] if book.bar is None else 0))
        traits = np.column_stack([said, np.abs(said), book.identical[candidate]])[ran]
        gaps, spans = np.abs(traits[sampled].mean(axis=0) - traits.mean(axis=0)), np.ptp(traits, axis=0)
        reach = np.sqrt(np.log(2 * len(spans) / _FALSE_ALARM) / (2 * sampled.sum()))
        if ((gaps > spans * reach) & (spans > 0)).any():
            raise ValueError(
                "the graded items are not a random sample: they differ too much from the rest, in the "
                "judge's scores or in how many answers are identical. Leave out "
                f"{setting('human_is_random')}, and their grades still save labels"
            )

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


def _checked_bar(bar: Any, question: Question, higher_is_better: bool) -> float:
    line = float(bar) + (-question.margin if higher_is_better else question.margin)
    if isinstance(bar, bool) or not all(question.low < each < question.high for each in (bar, line)):
        raise ValueError(
            f"a bar must lie strictly between the lowest and highest grade, {question.low:g} and "
            f"{question.high:g}, with any margin taken off; got {bar!r}"
        )
    return float(bar)


def _stacked(columns: Mapping[str, ArrayLike], with_bar: bool) -> Floats:
    (name, first), *others = columns.items()
    scores = as_judge_scores(first, name)
    if scores.shape[1] > MOST_JUDGES:
        raise ValueError(
            f"{name} has {scores.shape[1]:,} judges and the limit is {MOST_JUDGES}; items go in rows"
        )
    rest = [as_judge_scores(column, label, scores.shape) for label, column in others]
    return np.array([np.full_like(scores, np.nan)] * with_bar + [scores, *rest])


def _by_system(pair: Any, names: Collection[str], argument: str) -> list[Any]:
    """Return a column or None for the incumbent, and then for each candidate."""
    if pair is None:
        pair = None, {}
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise ValueError(
            f"{argument} must be a pair: the incumbent's column or None, and the candidates' by name"
        )
    return [pair[0], *_by_name(pair[1], names, argument)]


def _by_name(columns: Any, names: Collection[str], argument: str) -> list[Any]:
    if not isinstance(columns, Mapping) or not set(columns) <= set(names):
        raise ValueError(f"{argument} must map candidates' names ({listed(names)}) to columns")
    return list(map(columns.get, names))
