"""Signs that an audit's assumptions fail. None changes a draw or a verdict: each is a blocker beside it."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from truegain.auditing.contest import Duel
from truegain.auditing.design import Design
from truegain.auditing.elimination import Elimination
from truegain.auditing.fixed_set import FixedSet
from truegain.auditing.grades import GradeBook
from truegain.auditing.sampling import Floats, Indices
from truegain.auditing.set_contest import SetContest
from truegain.core.gate import Blocker
from truegain.core.sampling_checks import differs_from_the_rest, memberships

_PLAINLY = 2.5  # standard errors
_SHORTEST_AUDIT = 5  # Fewer items could not have certified a gain at the usual level.

REVERSED_GRADES = Blocker(
    "reversed-grades",
    "People's grades run against every judge's scores. Unless the judge is badly wrong, the grades are the "
    "wrong way round: check which end of the scale is the better one.",
)
_CLUSTER_WEIGHTS = Blocker(
    "cluster-weights",
    "Each cluster counts equally here. With each item counting equally the candidate seems to fail, as it "
    "does worse in the large clusters. Choose the weighting that you mean.",
)
_NOT_RANDOM = Blocker(
    "not-random",
    "The graded items were declared a random sample, but they differ from the rest far beyond chance: in the "
    "judge's scores, in their slices or in how many answers are identical. Do not declare them random, and "
    "their grades still save labels.",
)
SHRUNKEN_GRADES = Blocker(
    "different-scales",
    "People's grades keep to the very bottom of the audit's scale, as if they were out of 1 or 10. Any loss "
    "would then look small. Start an audit on people's own scale, and give the margin or bar on it.",
)
_UNRELATED_GRADES = Blocker(
    "unrelated-grades",
    "People's grades follow the judge's scores for one model, have next to nothing to do with them for the "
    "other, and show far more gain. That model's grades may be reversed, filled down or of another run, or "
    "its answers damaged. Read some with `audit export`. If the judge is at fault, allow this.",
)
_SECOND_CHANCE = Blocker(
    "second-chance",
    "Some items came with both grades, and together with the new ones they do not show the gain. If they are "
    "from an earlier audit of this same comparison, starting again was a second chance to pass. Extend the "
    "audit until this clears, or allow it if they came from elsewhere.",
)


def doubts_about(duel: Duel, design: Design, slices: list[Indices]) -> Iterator[Blocker]:
    """The doubts about one candidate's result. `slices` numbers each row's slice, for each column."""
    if design.random and _looks_picked(duel, design, slices):
        yield _NOT_RANDOM
    if duel.verdict == "better":
        if _loses_item_by_item(duel, design):
            yield _CLUSTER_WEIGHTS
        if _needs_its_scale(design.book):
            yield SHRUNKEN_GRADES
        if _looks_unrelated(design, duel.candidate, 0):
            yield _UNRELATED_GRADES
        if isinstance(duel, SetContest) and _looks_restarted(duel.fixed_set, duel.candidate, 0):
            yield _SECOND_CHANCE


def doubts_about_the_best(race: Elimination, design: Design) -> Iterator[Blocker]:
    """The doubts about a ranking that has found its best."""
    book, (winner, *others) = race.book, race.systems
    if _ranking_looks_reversed(np.where(book.least == book.most, book.least, np.nan), design.merits, winner):
        yield REVERSED_GRADES
    if _needs_its_scale(book):
        yield SHRUNKEN_GRADES
    if any(_looks_unrelated(design, winner, loser) for loser in race.dropped):
        yield _UNRELATED_GRADES
    if not others and _looks_restarted(race.fixed_set, winner, next(reversed(race.dropped))):
        yield _SECOND_CHANCE


def seem_shrunken(grades: Floats, highest: float) -> bool:
    """Whether grades look as if they were out of 1 or out of 10, on a scale that runs far higher."""
    top = grades.max(initial=-np.inf)
    return bool((grades < top).any() and ((top <= 1 and highest > 2) or (top <= 10 and highest >= 100)))


def _needs_its_scale(book: GradeBook) -> bool:
    """Shrunken grades keep their order, so they matter only where an amount is tested."""
    question, people = book.question, slice(book.question.bar is not None, None)
    if not (question.margin or question.tolerance or question.bar is not None):
        return False
    grades, sure = question.turned(book.low, book.high)[0][people], (book.low == book.high)[people]
    return any(seem_shrunken(grades[rows], question.high) for rows in (sure, sure & book.given[people]))


def _looks_picked(duel: Duel, design: Design, slices: list[Indices]) -> bool:
    """Whether a declared sample stands out in anything that is known of every item."""
    book, (old, new) = duel.book, design.scores[[0, duel.candidate]]
    rows = duel.rows[~book.lost[duel.rows]]
    kinds = (members for codes in slices for members in memberships(codes))
    traits = np.column_stack([old, new, new - old, abs(new - old), book.identical[duel.candidate], *kinds])
    return differs_from_the_rest(traits[rows], book.sample(duel.systems)[rows])


def _looks_unrelated(design: Design, ahead: int, behind: int) -> bool:
    """Whether every judge suggests that a lead comes from one system's grades being of something else."""
    book, pair = design.book, [behind, ahead]
    sure = ((book.least[pair] == book.most[pair]) & ~book.crashed[pair]).all(axis=0)
    rows = np.flatnonzero(sure & (book.same[ahead] != book.same[behind]))
    grades, scores = book.least[pair][:, rows], design.merits[pair][:, rows]
    found = [_follows_one_side(judge, grades) for judge in np.moveaxis(scores, 2, 0)]
    return True in found and False not in found


def _follows_one_side(scores: Floats, grades: Floats) -> bool | None:
    """Both are shaped (2, item), with the leader second. None if the judge tells no answers apart.

    A judge that is merely harsh on the leader still follows its grades. A leader that is nearly always right
    leaves nothing to follow, but then the judge sees the lead too.
    """
    scored = ~np.isnan(scores).any(axis=0)
    scores, grades, rows = scores[:, scored], grades[:, scored], int(scored.sum())
    if not rows or not np.ptp(scores, axis=1).all():
        return None
    together = ((scores - scores.mean(axis=1, keepdims=True)) * grades).mean(axis=1)
    spreads = np.where(np.ptp(grades, axis=1), grades.std(axis=1), np.inf)
    correlations = together / scores.std(axis=1) / spreads
    if max(correlations.min(), 0) + 2 / np.sqrt(rows) >= correlations.max() / 2:
        return False
    slope = (together / spreads**2)[correlations.argmax()]
    unseen = np.diff(slope * grades - scores, axis=0)
    return bool(unseen.mean() * np.sqrt(rows) > _PLAINLY * unseen.std())


def _looks_restarted(fixed_set: FixedSet, ahead: int, behind: int) -> bool:
    """Whether a lead would be in doubt if the items that came graded had been drawn by this audit.

    Nothing shows where earlier grades came from, so all the grades are pooled as one weighted sample. A lead
    that one of many starts found by luck is weak in the pool, and a real one is stronger than it was alone.
    """
    book, question = fixed_set.book, fixed_set.book.question
    settled, differing = fixed_set.settled & ~book.missing, book.same[ahead] != book.same[behind]
    came_graded = differing & settled[ahead] & settled[behind]
    certain = came_graded & (book.crashed[ahead] | book.crashed[behind])
    if (earlier := (came_graded & ~certain).sum()) < _SHORTEST_AUDIT:
        return False
    every_lead = book.least[ahead] - book.most[behind] + question.margin / question.width / differing.mean()
    differ = differing & ~certain
    leads, graded = every_lead[differ], (book.known[ahead] & book.known[behind])[differ]
    if graded.all() or every_lead[differing].sum() > 0:  # The lead is certain.
        return False
    # The chance that each item is among so many draws of a first audit.
    weights = fixed_set.weigh(fixed_set.judged)[differ]
    time = brentq(lambda time: -np.expm1(-weights * time).sum() - graded.sum(), 0, 200)
    chances = -np.expm1(-weights[graded] * time)
    said = (fixed_set.judged[ahead] - fixed_set.judged[behind])[differ]
    seen, said = leads[graded] / chances, (said - said.mean())[graded] / chances
    terms = seen - said * np.clip(seen * said @ (1 - chances) / (said**2 @ (1 - chances) or 1), 0, 1)
    # Chosen on simulated restarts. The fewer the earlier grades, the fewer chances they can stand for.
    enough = ndtri(1 - question.alpha / 6) * np.sqrt(earlier / graded.sum())
    return bool(terms.sum() + every_lead[certain].sum() < enough * np.sqrt(terms**2 @ (1 - chances)))


def _loses_item_by_item(contest: Duel, design: Design) -> bool:
    """Whether weighting clusters by their size turns a gain into none, for people or for a judge.

    A judge's word counts because the few large clusters may not have been drawn.
    """
    if design.clusters is None:
        return False
    book, question = contest.book, contest.book.question
    sizes = np.bincount(design.clusters)[design.clusters]
    rows, weights = contest.answers()
    seen = book.differences(contest.candidate)[0][rows] * question.width
    said = design.scores[contest.candidate] - (design.scores[0] if question.bar is None else question.bar)
    said = np.nan_to_num(said if question.higher_is_better else -said)
    views = [(seen, weights, sizes[rows]), *((judge, 1 / sizes, sizes) for judge in said.T)]
    return any(
        (gains + question.margin) @ (each * size) <= 0 < (gains + question.margin) @ each
        for gains, each, size in views
    )


def opposes(claimed: Floats, said: Floats, seen: Floats) -> bool | None:
    """Whether people's grades look like a judge's turned upside down. None if the judge never takes a side.

    A reversed scale can reach a verdict in six labels, so a few contradictions suffice when the judge plainly
    finds the candidate worse. Otherwise they must be far beyond what a judge that guesses would give.
    """
    sides = np.sign(np.nan_to_num(said)) * np.sign(seen)
    against, along = int((sides < 0).sum()), int((sides > 0).sum())
    if not against + along:
        return None
    if np.nansum(claimed) < -2 * np.sqrt(np.nansum(claimed * claimed)):
        return against >= 2 * along + 2
    return bool(against - along >= 3 * np.sqrt(against + along))


def _ranking_looks_reversed(graded: Floats, scores: Floats, winner: int) -> bool:
    """Whether grades shaped (model, item), with NaN for none, run against every judge's scores.

    A judge that merely dislikes the winner still agrees with people on which of a loser's answers are good.
    """
    leads, losers = np.nan_to_num(graded[winner] - graded).ravel(), np.arange(len(graded)) != winner
    opposed = []
    for judge in np.moveaxis(scores, 2, 0):
        said = (judge[winner] - judge).ravel()
        against = covariation(judge.T, graded.T) < -_PLAINLY or opposes(said, said, leads)
        opposed.append(against and covariation(judge[losers], graded[losers]) < _PLAINLY)
    return True in opposed and False not in opposed


def covariation(scores: Floats, grades: Floats) -> float:
    """The covariance of scores and grades within rows, in standard errors."""
    both = ~np.isnan(scores + grades)
    counts = np.maximum(both.sum(axis=1, keepdims=True), 1)
    first, second = (np.where(both, each, 0) for each in (scores, grades))
    for each in (first, second):
        each -= each.sum(axis=1, keepdims=True) / counts
    products = (first * second * both).round(12)
    return float(products.sum() / (np.linalg.norm(products) or 1))
