"""Whether the systems were asked, graded and scored alike."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from truegain.core.codes import means_by
from truegain.core.label_faults import DECISIVE_ROWS
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, named
from truegain.reading.alignment import Joined
from truegain.reading.gaps import Graded
from truegain.reading.names import names_a_model, names_the_measurement
from truegain.reading.request import Request
from truegain.reading.runs import Doubt, Remarks, Runs

_FEW_GAPS = 0.05
_STANDARD_ERRORS = 2.2


def check_measured_alike(joined: Joined, request: Request, remarks: Remarks) -> None:
    first, *others = joined.systems
    for runs in others:
        if list(runs.scores) != list(first.scores):
            raise ValueError(
                f"{first.file} is scored by {list(first.scores) or 'no judge'} and {runs.file} by "
                f"{list(runs.scores) or 'no judge'}. Both sides need the same judge"
            )
    for runs, kind in product(others, ("task", "filter", "metric", "dataset", "subset", "split")):
        ours, theirs = first.measures.get(kind), runs.measures.get(kind)
        if ours and theirs and ours.isdisjoint(theirs):
            raise ValueError(
                f"{first.system} has the {kind} {listed(sorted(ours))} and {runs.system} has "
                f"{listed(sorted(theirs))}. Both sides need the same {kind}, under the same name"
            )
    for runs, (name, value) in product(others, first.conditions.items()):
        if (other := runs.conditions.get(name, value)) != value:
            remarks.block(
                "different-conditions",
                f"{name!r} was {value or 'not set'} for {first.system} and {other or 'not set'} for "
                f"{runs.system}. Unless that is the change being tested, run both the same way.",
            )
    for s, name in product(range(1, len(joined.systems)), first.settings):
        if name in joined.systems[s].settings:
            _check_setting(joined, s, name, remarks)
    for s, runs in enumerate(joined.systems):
        for blocker, rows in runs.flagged.items():
            if rows.any():
                earlier = remarks.doubts.get(blocker, Doubt()).items
                items = joined.items_of(s, rows) | (False if earlier is None else earlier)
                remarks.block(blocker.code, blocker.message, Doubt(items))
    _check_references(joined, request, remarks)
    if not request.texts:  # People decide an audit, so there the judges may be anything.
        _check_judges(joined, request, remarks)


def _check_setting(joined: Joined, s: int, name: str, remarks: Remarks) -> None:
    """A column that varies may be an outcome, so it takes its name to show that it changed in mid-run."""
    first, runs = joined.systems[0], joined.systems[s]
    both = first.settings[name], runs.settings[name]
    fixed = [each[0] for each in both if len(each) >= DECISIVE_ROWS and (each == each[0]).all()]
    if len(fixed) < (1 if names_the_measurement(name) else 2):
        return
    if (items := joined.items_of(0, both[0] != fixed[0]) | joined.items_of(s, both[1] != fixed[0])).any():
        remarks.block(
            "different-conditions",
            f"The column {named(name)} has one value for {first.system} and another for {runs.system}, on "
            f"{counted(int(items.sum()), 'item')}. If it only names the run or the change being tested, "
            "leave it out of the files. Otherwise run both the same way.",
            None if len(fixed) == 2 else Doubt(items),
        )


def check_equal_answers(joined: Joined, graded: Sequence[Graded], rises: bool, remarks: Remarks) -> None:
    """Whatever changed in the grading, and whether or not a file says so, equal answers then fail to tie."""
    said, means = [], []
    for runs, items, part in zip(joined.systems, joined.codes, graded, strict=True):
        if runs.said is None:
            return
        # An item counts as answered in one way only if all its runs agree.
        own = np.zeros(len(joined.ids), np.int64)
        own[items] = runs.said
        own[items[own[items] != runs.said]] = 0
        said.append(own)
        means.append(means_by(items, part.scores[:, 0], len(own)) * (1 if rises else -1))
    for runs, answers, scores in zip(joined.systems[1:], said[1:], means[1:], strict=True):
        equal = (answers == said[0]) & (answers != 0)
        higher, lower = equal & (scores > means[0]), equal & (scores < means[0])
        is_beyond_noise = higher.sum() - lower.sum() > _STANDARD_ERRORS * np.sqrt((higher | lower).sum())
        if is_beyond_noise and answers.min() < answers.max():  # One text throughout is a placeholder.
            remarks.block(
                "different-graders",
                f"Where its answer is the same as the incumbent's, {runs.system} scores better on "
                f"{counted(int(higher.sum()), 'item')} and worse on {lower.sum():,}. Unless more than the "
                "answer was graded, the grader or the answer key has changed: grade both with the same one. "
                f"If the answers are in another column, name it with {setting('answer', 'COL')}.",
                Doubt(higher),
            )


def _check_judges(joined: Joined, request: Request, remarks: Remarks) -> None:
    systems = joined.systems
    for judge in systems[0].scores:
        if len(graders := dict.fromkeys(filter(None, (runs.graders.get(judge) for runs in systems)))) > 1:
            remarks.block(
                "different-graders",
                f"The scores of {judge!r} come from different graders: {', '.join(graders)}. One may be the "
                "more lenient, so grade every system with the same one.",
            )
    models = [judge for judge in systems[0].scores if _is_a_model(joined, judge)]
    if judges := request.report or request.preference or models:
        way_in = f" True labels go in with {setting('truth', 'COL')}." if request.report else ""
        remarks.block(
            "judge-only",
            f"This takes the word of a judge, {listed(judges)}, as true, and a model that judges can favour "
            f"the worse system. Have people check it with `truegain audit start`.{way_in}",
        )


def _is_a_model(joined: Joined, judge: str) -> bool:
    """A model gives a reason for every grade. A test explains only failures, and a data set its items."""
    if any(judge in runs.by_model for runs in joined.systems):
        return True
    if joined.systems[0].place is None:  # A log has said all that it knows.
        return False
    reasons = [runs.explanations.get(judge) for runs in joined.systems]
    if names_a_model(judge) or any(column is None or np.mean(column == 0) > _FEW_GAPS for column in reasons):
        return names_a_model(judge)
    first = joined.per_item(reasons, 0)
    return any((column != first[items]).any() for column, items in zip(reasons, joined.codes, strict=True))


def check_questions(joined: Joined, remarks: Remarks, *, refuse: bool) -> None:
    """An id must stand for one question. A prompt may be the very thing compared, so that only blocks."""
    systems = joined.systems
    unchecked = [runs.file for runs in systems if runs.questions is not None and not any(runs.questions)]
    if 0 < len(unchecked) < len(systems) and (joined.present & ~joined.present.all(axis=0)).any(axis=1).all():
        remarks.block(
            "different-questions",
            f"{unchecked[0]} has no questions to confirm its ids, and each file has ids that another lacks. "
            "If one counts from 0 and another from 1, people would read answers under the wrong questions.",
        )
    for kind in dict.fromkeys(runs.fingerprinted for runs in systems if runs.fingerprints is not None):
        columns = [runs.fingerprints if runs.fingerprinted == kind else None for runs in systems]
        expected = joined.per_item(columns, 0)
        for s, (runs, column) in enumerate(zip(systems, columns, strict=True)):
            if column is None or not (differs := (column != expected[joined.codes[s]]) & (column != 0)).any():
                continue
            items = joined.items_of(s, differs)
            fault = (
                f"{runs.file} has {counted(int(items.sum()), 'id')} already given to a different "
                f"{'prompt' if kind == 'prompt' else 'question'}, {runs.first(differs)}. Scores on different "
                "questions cannot be paired. Name a field that identifies the item with "
                f"{setting('id', 'COL')}"
            )
            if refuse:
                fault += (
                    f"; if only the wording changed, name one that did not with {setting('question', 'COL')}"
                )
            if refuse and kind != "prompt":
                raise ValueError(fault)
            remarks.block("different-questions", f"{fault}.", Doubt(items))


def _check_references(joined: Joined, request: Request, remarks: Remarks) -> None:
    """People see one reference for each item, and a judge saw whatever its log says."""

    def criteria(runs: Runs) -> np.ndarray | None:
        if request.texts and runs.references is not None:  # The hash of "" is 0.
            return np.fromiter(map(hash, map(canonical, runs.references)), np.int64)
        return None if request.texts else runs.criteria

    (first, *_), (own, *_) = joined.systems, joined.codes
    ours = criteria(first)
    for runs, items in zip(joined.systems[1:], joined.codes[1:], strict=True):
        alike = request.texts or (runs.fingerprinted == "record") == (first.fingerprinted == "record")
        if ours is None or (theirs := criteria(runs)) is None or not alike:
            continue
        # Adding the item's number to a hash makes a key for the pair. One item may have several criteria.
        old, new = ours + own, theirs + items
        changed = np.zeros(len(joined.ids), bool)
        changed[own[(ours != 0) & ~np.isin(old, new)]] = True
        changed[items[(theirs != 0) & ~np.isin(new, old)]] = True
        changed &= joined.items_of(0, ours != 0) & (np.bincount(items, theirs != 0, len(changed)) > 0)
        if changed.any():
            remarks.block(
                "different-references",
                f"{first.system} and {runs.system} have different references or checks on "
                f"{counted(int(changed.sum()), 'item')}, {runs.first(changed[items])}. A gain may come from "
                "the grading, so hold both to the same ones.",
                Doubt(changed),
            )
