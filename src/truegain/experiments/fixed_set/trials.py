"""Audits, rankings and seasons, with a bench's grades for the people's."""

from typing import Any, NamedTuple

import numpy as np

from truegain.auditing import Audit, Ranking, RankingResult
from truegain.auditing.fixed_set import SLACK, FixedSet
from truegain.auditing.grades import GradeBook, Question, on_grid
from truegain.auditing.sampling import Floats
from truegain.auditing.strategy import SET_STRATEGY
from truegain.experiments.fixed_set.benches import Bench

SEASON_TOLERANCE = 0.02


class Match(NamedTuple):
    """How an audit ended, the items that it asked about, and the answers that it had graded."""

    verdict: str
    labels: int
    grades: int


def audit_pair(pair: Bench, seed: int, known: Floats | None = None, **options: Any) -> Match:
    """Audit the second model against the first. New grades are added to those in `known`."""
    known = np.full_like(pair.human, np.nan) if known is None else known
    before = np.isnan(known).sum()
    options = {"scope": "set", "human": tuple(known), "identical": np.equal(*pair.answers)} | options
    audit = Audit(*pair.judged, rng=seed, **options)
    while len(items := audit.next_items()):
        old, new = known[:, items[0]] = pair.human[:, items[0]]
        audit.record(items[0], incumbent=old, candidate=new)
    return Match(audit.result().verdict, audit.labels, int(before - np.isnan(known).sum()))


def unseen_set(pair: Bench, seed: int, strategy: str = SET_STRATEGY) -> FixedSet:
    """A pair before any grade."""
    none, same = (
        np.full(pair.human.shape, np.nan),
        np.not_equal(pair.answers, pair.answers[0]).astype(np.intp),
    )
    return FixedSet(
        GradeBook(Question(0.05), none, none, none > 0, same), pair.judged[..., None], seed, strategy
    )


def quick_audit(pair: Bench, seed: int, alpha: float = 0.05, strategy: str = SET_STRATEGY) -> Match:
    """What `audit_pair` gives with no earlier grades, from the bettors alone and several times faster."""
    fixed_set, leads = unseen_set(pair, seed, strategy), pair.human[1] - pair.human[0]
    (rows, up), (_, down) = fixed_set.duel(1, 0, alpha), fixed_set.duel(0, 1, alpha)
    for lead in on_grid(leads[rows]).tolist():
        up.play(lead)
        down.play(-lead)
        for verdict, bettor in (("better", up), ("worse", down)):
            if bettor.passed(SLACK * pair.items):
                return Match(verdict, up.played, 2 * up.played)
    return Match("undecided", len(rows), 2 * len(rows))


def rank(bench: Bench, seed: int, **options: Any) -> RankingResult:
    """Find the best of a bench's models."""
    judged, answers = (dict(zip(bench.models, each, strict=True)) for each in (bench.judged, bench.answers))
    ranking = Ranking(judged, answers=answers, rng=seed, **options)
    while len(items := ranking.next_items()):
        item = items[0]
        ranking.record_grades(item, {model: bench.human[model, item] for model in ranking.ungraded(item)})
    return ranking.result()


def season(
    bench: Bench, seed: int, *, reuse: bool, shuffled: bool = True, **options: Any
) -> tuple[int, list[Match]]:
    """The last champion and each week's audit, when each model in turn challenges the champion."""
    order = np.arange(len(bench.models))
    champion, *challengers = (np.random.default_rng(seed).permutation(order) if shuffled else order).tolist()
    graded, matches = np.zeros(bench.human.shape, dtype=bool), []
    for week, challenger in enumerate(challengers):
        models = [champion, challenger]
        known = np.where(graded[models] & reuse, bench.human[models], np.nan)
        key = seed * len(bench.models) + week
        matches.append(audit_pair(bench.only(*models), key, known, tolerance=SEASON_TOLERANCE, **options))
        for model, grades in zip(models, known, strict=True):
            graded |= (bench.answers == bench.answers[model]) & ~np.isnan(grades)
        champion = challenger if matches[-1].verdict == "better" else champion
    return champion, matches
