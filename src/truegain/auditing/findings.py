"""Where a contest stands, as a result in the user's units."""

from collections.abc import Hashable

import numpy as np

from truegain.auditing.contest import Duel
from truegain.auditing.design import Design
from truegain.auditing.doubts import REVERSED_GRADES, doubts_about, opposes
from truegain.auditing.fixed_set import SET_ASSUMPTIONS
from truegain.auditing.judges import JudgeSummary, summarise_judge
from truegain.auditing.result import AuditResult
from truegain.auditing.sampling import Flags, Indices
from truegain.core.interval import Interval
from truegain.core.slices import Slice, slice_blockers

# For each column to slice by, its distinct values and each row's index among them.
Parts = dict[Hashable, tuple[list[Hashable], Indices]]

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


def result_of(contest: Duel, design: Design, parts: Parts, whose: str) -> AuditResult:
    """Return the result of one candidate, whom messages call `whose`."""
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
    slices = slices_of(contest, parts)
    blockers = list(doubts_about(contest, design, [codes for _, codes in parts.values()]))
    if verdict == "better":
        blockers += [REVERSED_GRADES] * reversed_grades
        for column, found in slices.items():
            blockers += slice_blockers(found, part=str(column), candidate=whose, margin=question.margin)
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
        score_range=question.score_range,
        strategy=design.strategy,
        judges=judges,
        labels_saved=saved,
        assumptions=(*assumptions, *(text for text, holds in conditions.items() if holds)),
        scope=design.scope,
        bar=question.bar,
        higher_is_better=question.higher_is_better,
        tolerance=question.tolerance,
        reused=int((~new).sum()),
        graded_before=0 if design.random else int((book.given[0] | book.given[candidate]).sum()),
        cannot_tell=int((least < most)[counted].sum()),
        graded_gain=graded_gain,
        scores=_own_scores(contest, low, high, confidence),
        slices=slices,
        blockers=tuple(blockers),
    )


def slices_of(contest: Duel, parts: Parts) -> dict[Hashable, tuple[Slice, ...]]:
    """Bound the gain on each part. The parts share a second alpha."""
    question, labelled = contest.book.question, contest.counted_rows()
    count = sum(len(values) for values, _ in parts.values())
    confidence = 1 - 2 * question.alpha * (len(contest.book.known) - 1)

    def bound(value: Hashable, members: Flags) -> Slice:
        low, high = (end * question.width for end in contest.bounds_within(members, question.alpha / count))
        return Slice(value, int(members[labelled].sum()), Interval(low, high, confidence))

    return {
        column: tuple(bound(value, codes == code) for code, value in enumerate(values))
        for column, (values, codes) in parts.items()
    }


def _own_scores(contest: Duel, low: float, high: float, confidence: float) -> dict[str, Interval]:
    book, question = contest.book, contest.book.question
    if question.bar is None:
        scaled = contest.own_scores().items()
        ends = {system: [question.low + end * question.width for end in pair] for system, pair in scaled}
    else:
        bar = float(book.low[0, 0])
        ends = {1: [max(bar + low, question.low), min(bar + high, question.high)]}
    return {
        "candidate" if system else "incumbent": Interval(*question.turned(bottom, top), confidence)
        for system, (bottom, top) in ends.items()
    }


def _judges(contest: Duel, design: Design, estimate: float | None) -> tuple[tuple[JudgeSummary, ...], bool]:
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
    seen = least * question.width + (0.0 if question.bar is None else book.low[0, 0] - middle)
    sign, summaries, opposed = 1 if question.higher_is_better else -1, [], []
    for old, new in zip(design.scores[0].T, design.scores[contest.candidate].T, strict=True):
        on_scale = not any(((each < question.low) | (each > question.high)).any() for each in (old, new))
        if question.bar is None:
            claimed = said = sign * (new - old)
            if not np.isnan(said).all():
                said[book.identical[contest.candidate]] = 0.0
        else:
            centre = middle if on_scale else (np.nanmin(new) + np.nanmax(new)) / 2
            claimed, said = sign * (new - question.bar), sign * (new - centre)
        summary = summarise_judge(claimed[contest.rows], on_scale, said[rows], seen[rows], weights, estimate)
        summaries.append(summary)
        opposed.append(opposes(said, said[compared], seen[compared]))
    return tuple(summaries), True in opposed and False not in opposed
