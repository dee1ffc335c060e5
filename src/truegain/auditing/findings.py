"""Where a contest stands, as a result in the user's units."""

import numpy as np

from truegain.auditing.contest import Contest
from truegain.auditing.design import Design
from truegain.auditing.fixed_set import SET_ASSUMPTIONS
from truegain.auditing.judges import REVERSED_GRADES, JudgeSummary, opposes, summarise_judge
from truegain.auditing.pool import group_rows
from truegain.auditing.result import AuditResult
from truegain.core.gate import Blocker
from truegain.core.interval import Interval

_ASSUMPTIONS = (
    "The items are independent draws from the population that you care about, and were not used to build "
    "or choose the candidate.",
    "People's grades define what is better. Each depends on its own item alone, and the grader cannot "
    "tell whose answer is whose.",
    "This is the only audit of these items: the seed, first budget, margin and alpha were fixed before "
    "any label was seen.",
)
_ENOUGH_DRAWS = 30
_CLUSTERS = "Clusters are independent of one another, and each counts equally, whatever its size."
_IDENTICAL = "Answers marked as identical would get the same grade."
_RANDOM = (
    "The graded items were drawn at random, every one drawn was kept, and their number was fixed in advance."
)
_CLUSTER_WEIGHTS = Blocker(
    "cluster-weights",
    "Each cluster counts equally here. With each item counting equally the candidate seems to fail, as it "
    "does worse in the large clusters. Choose the weighting that you mean.",
)


def result_of(contest: Contest, design: Design) -> AuditResult:
    """Return one candidate's result, apart from its slices."""
    book, question, candidate = contest.book, contest.book.question, contest.candidate
    confidence, counted, verdict = 1 - 2 * question.alpha, contest.counted_rows(), contest.verdict
    least, most, graded = book.differences(candidate)
    low, high = (end * question.width for end in contest.bounds)
    estimate, saved = contest.estimate()
    estimate, graded_gain = None if estimate is None else estimate * question.width, None
    if graded.all():
        # Rounding keeps a tie such as 0.1 + 0.2 against 0.3 at zero.
        graded_gain = Interval(
            *(round(float(ends.mean()), 12) * question.width + 0.0 for ends in (least, most))
        )
        if design.clusters is None:
            estimate = (graded_gain.low + graded_gain.high) / 2
    judges, reversed_grades = _judges(contest, design, estimate)
    new = (book.new[0] | book.new[candidate])[counted]
    conditions = {
        _CLUSTERS: design.clusters is not None,
        _IDENTICAL: book.identical[candidate].any(),
        _RANDOM: design.random,
    }
    assumptions = SET_ASSUMPTIONS if design.scope == "set" else _ASSUMPTIONS
    doubts = {REVERSED_GRADES: reversed_grades, _CLUSTER_WEIGHTS: _loses_item_by_item(contest, design)}
    return AuditResult(
        verdict=verdict,
        finished=contest.finished,
        reason=contest.reason,
        interval=Interval(low, high, confidence),
        estimate=estimate,
        labels=int(new.sum()),
        budget=contest.budget,
        next_budget=contest.next_budget(),
        items=len(contest.rows),
        alpha=question.alpha,
        margin=question.margin,
        score_range=(question.low, question.high),
        strategy=design.strategy,
        judges=judges,
        labels_saved=saved,
        assumptions=(*assumptions, *(text for text, holds in conditions.items() if holds)),
        scope=design.scope,
        bar=book.bar,
        higher_is_better=book.higher_is_better,
        tolerance=design.tolerance,
        reused=int((~new).sum()),
        graded_before=0 if design.random else int((book.given[0] | book.given[candidate]).sum()),
        cannot_tell=int((least < most)[counted].sum()),
        graded_gain=graded_gain,
        scores=_own_scores(contest, low, high, confidence),
        blockers=tuple(doubt for doubt, holds in doubts.items() if holds and verdict == "better"),
    )


def _loses_item_by_item(contest: Contest, design: Design) -> bool:
    """Whether weighting clusters by their size turns a gain into none, for people or for a judge.

    A judge's word counts because the few large clusters may not have been drawn.
    """
    if design.clusters is None:
        return False
    book, question = contest.book, contest.book.question
    codes = group_rows(design.clusters, book.known.shape[1], "clusters")[1]
    sizes = np.bincount(codes)[codes]
    rows, weights = contest.answers()
    seen = book.differences(contest.candidate)[0][rows] * question.width
    said = design.scores[contest.candidate] - (design.scores[0] if book.bar is None else book.bar)
    said = np.nan_to_num(said if book.higher_is_better else -said)
    views = [(seen, weights, sizes[rows]), *((judge, 1 / sizes, sizes) for judge in said.T)]
    return any(
        (gains + question.margin) @ (each * size) <= 0 < (gains + question.margin) @ each
        for gains, each, size in views
    )


def _own_scores(contest: Contest, low: float, high: float, confidence: float) -> dict[str, Interval]:
    book, question = contest.book, contest.book.question
    if book.bar is None:
        scaled = contest.own_scores().items()
        ends = {system: [question.low + end * question.width for end in pair] for system, pair in scaled}
    else:
        bar = float(book.low[0, 0])
        ends = {1: [max(bar + low, question.low), min(bar + high, question.high)]}
    return {
        "candidate" if system else "incumbent": Interval(*book.turned(bottom, top), confidence)
        for system, (bottom, top) in ends.items()
    }


def _judges(
    contest: Contest, design: Design, estimate: float | None
) -> tuple[tuple[JudgeSummary, ...], bool]:
    """Summarise each judge, and say whether people's grades run against them all."""
    book, question = contest.book, contest.book.question
    rows, weights = contest.answers()
    least, most, graded = book.differences(contest.candidate)
    sure = graded & (least == most)
    rows, weights = rows[sure[rows]], weights[sure[rows]]
    # Earlier grades may have been chosen for disagreeing with the judge, but can decide a set with few draws.
    compared = rows if len(rows) >= _ENOUGH_DRAWS else np.flatnonzero(sure)
    # With a bar, a judge agrees with people if both put an answer in the same half of their scales.
    middle = (question.low + question.high) / 2
    seen = least * question.width + (0.0 if book.bar is None else book.low[0, 0] - middle)
    sign, summaries, opposed = 1 if book.higher_is_better else -1, [], []
    for old, new in zip(design.scores[0].T, design.scores[contest.candidate].T, strict=True):
        on_scale = not any(((each < question.low) | (each > question.high)).any() for each in (old, new))
        if book.bar is None:
            claimed = said = sign * (new - old)
            if not np.isnan(said).all():
                said[book.identical[contest.candidate]] = 0.0
        else:
            centre = middle if on_scale else (np.nanmin(new) + np.nanmax(new)) / 2
            claimed, said = sign * (new - book.bar), sign * (new - centre)
        summary = summarise_judge(claimed[contest.rows], on_scale, said[rows], seen[rows], weights, estimate)
        summaries.append(summary)
        opposed.append(opposes(said, said[compared], seen[compared]))
    return tuple(summaries), True in opposed and False not in opposed
