"""Whether the systems were asked, graded and scored alike, and given in the right order."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, named
from truegain.reading.alignment import Joined
from truegain.reading.headers import names_a_model, words_of
from truegain.reading.request import Request
from truegain.reading.runs import Doubt, Remarks, Runs

_EARLIER = frozenset({"old", "before", "baseline", "incumbent", "previous", "prod", "production", "current"})
_LATER = frozenset({"new", "after", "candidate", "challenger"})
_VERSION = re.compile(
    r"(?i)(?<![a-z])(?:v|version|step|epoch|ckpt|checkpoint)[-_ ]?\d[\d.]*(?<!\.)|20\d\d-?\d\d-?\d\d"
)
_FEW_GAPS = 0.05


def check_order(systems: Sequence[Runs], request: Request, remarks: Remarks) -> None:
    """A shell sorts `*.csv`, which puts "new" before "old". Only the names can show that."""
    if request.systems or request.every_system:
        return
    files, given = [runs.file for runs in systems], list(request.names)
    for names in (given,) if given else (files, [runs.system for runs in systems]):
        for k, name in enumerate(names[1 : len(files)], 1):
            misnamed = given and set() < words_of(given[0]) <= words_of(files[k]) - words_of(files[0])
            if misnamed or _seems_later(names[0], name):
                remarks.block(
                    "swapped",
                    f"{named((files if misnamed else names)[0])} was taken as the incumbent and "
                    f"{named((files if misnamed else names)[k])} as a candidate, though the names suggest "
                    "the reverse. Give the incumbent first.",
                )
                return


def _seems_later(first: str, second: str) -> bool:
    if _VERSION.sub("", first) == _VERSION.sub("", second):
        ours, theirs = (list(map(int, re.findall(r"\d+", name))) for name in (first, second))
        return ours > theirs
    signs = (words_of(first) - words_of(second)) & _LATER, (words_of(second) - words_of(first)) & _EARLIER
    return all(signs) or (any(signs) and first < second)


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
    for s, runs in enumerate(joined.systems):
        for blocker, rows in runs.flagged.items():
            if rows.any():
                earlier = remarks.doubts.get(blocker, Doubt()).items
                items = joined.items_of(s, rows) | (False if earlier is None else earlier)
                remarks.block(blocker.code, blocker.message, Doubt(items))
    _check_questions(joined, remarks)
    _check_references(joined, request, remarks)
    if not request.texts:  # People decide an audit, so there the judges may be anything.
        _check_judges(joined, request, remarks)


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


def _check_questions(joined: Joined, remarks: Remarks) -> None:
    systems = joined.systems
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
                f"{setting('id', 'COL')}; if only the wording changed, name one that did not with "
                f"{setting('question', 'COL')}"
            )
            if kind != "prompt":  # A prompt may be the very thing that is being compared.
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
