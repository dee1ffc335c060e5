"""Keeping what was asked for from each record of a log, so that transcripts pile up only for an audit."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.spelling import plain_spelling
from truegain.core.transcript import Response
from truegain.core.wording import counted, listed
from truegain.reading.dependence import ID_STEM, MOST_SOURCES, STEM_PATTERN
from truegain.reading.limits import MOST_RUNS, too_many_runs
from truegain.reading.logs.record import Caveat, Record, Scorer
from truegain.reading.names import may_name_a_source
from truegain.reading.request import Request
from truegain.reading.runs import Remarks, Runs, cells, choose
from truegain.reading.transcripts import as_text, chat_response

_LONGEST_SCORE = 100
_FIRST_OR_NO_FILTER = ("", "none", "1")


@dataclass
class _Columns:
    """One system's runs so far. The columns that not every run fills are keyed by row."""

    rows: list[tuple[Any, ...]] = field(default_factory=list)
    scores: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    explanations: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    fields: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    groupings: dict[str, dict[int, int]] = field(default_factory=dict)
    scorers: dict[str, set[Scorer]] = field(default_factory=lambda: defaultdict(set))
    conditions: dict[str, set[Hashable]] = field(default_factory=lambda: defaultdict(set))
    caveats: dict[Caveat, list[int]] = field(default_factory=lambda: defaultdict(list))
    declared: set[str] = field(default_factory=set)


def gather(records: Iterable[Record], file: str, request: Request, remarks: Remarks) -> list[Runs]:
    """The runs of each system in a log."""
    systems: dict[str, _Columns] = defaultdict(_Columns)
    named = [request.id, request.question, request.answer, request.reference, *request.groups, *request.show]
    unseen = set(filter(None, named))
    offered: Mapping[str, Any] = {}
    variants: dict[str, set[str]] = defaultdict(set)
    for count, record in enumerate(records):
        if count == MOST_RUNS:
            raise too_many_runs(file)
        if record.task and not fnmatchcase(record.task, request.task or "*"):
            choose(file, "task", [record.task], request.task, "task")
        if record.id is None and request.id is None:
            raise ValueError(
                f"{file} was exported without its tests' variables, which tell the items apart. Export it "
                f"without PROMPTFOO_STRIP_TEST_VARS, or number the items with {setting('id', 'testIdx')}"
            )
        variants[record.variant].add(record.task)
        if record.variant in ("", request.filter or next(iter(variants))):
            unseen = {name for name in unseen if record.get(name) is None}
            offered = record.fields or offered
            _keep(record, systems[record.system], request)
    if not variants:
        raise ValueError(f"{file} holds no samples")
    variant = "" if "" in variants else choose(file, "filter", list(variants), request.filter, "filter")
    if request.filter and not variant:
        raise ValueError(f"{file} has no filters, so {setting('filter')} does not apply")
    if lacking := set().union(*variants.values()) - variants[variant]:
        raise ValueError(
            f"{file} has no filter {variant!r} for {listed(sorted(lacking), 60)}. Pool only tasks that share "
            "a filter"
        )
    if unseen:
        raise ValueError(
            f"{file} has no field {listed(sorted(unseen))}. Its items have {listed(offered, 60)}; "
            "other fields go by their dotted path"
        )
    scorers = list(dict.fromkeys(name for columns in systems.values() for name in columns.scores))
    asked: Iterable[str | None] = request.score or ([None] if scorers or not request.texts else [])
    # The filter is part of the judge's name, so that files under different filters are never paired.
    suffix = "" if variant in _FIRST_OR_NO_FILTER else f" ({variant})"
    judges = {
        scorer + suffix: scorer for scorer in (choose(file, "scorer", scorers, n, "score") for n in asked)
    }
    return [_runs(system, file, columns, judges, remarks) for system, columns in systems.items()]


def _keep(record: Record, columns: _Columns, request: Request) -> None:
    def text(name: str | None, default: Any = None) -> str:
        return as_text(default if name is None else record.get(name))

    row = len(columns.rows)
    texts: tuple[Any, ...] = ()
    if request.texts:
        question = text(request.question, record.question)
        reference = text(request.reference, " | ".join(map(as_text, record.reference)))
        texts = (question, reference, _response(record, question, request))
        for name in request.score or record.explanations:
            columns.explanations[name][row] = as_text(record.explanations.get(name))
    identity = plain_spelling(text(request.question, record.identity))
    general = record.criteria.get("")
    criteria = hash(as_text([record.criteria.get(name, general) for name in request.score] or general))
    applies = any(name in record.criteria or name in record.scores for name in request.score)
    crashed = record.response is None
    name, said = text(request.id, record.id), hash(as_text(record.said))
    columns.rows.append((name, crashed, hash(identity), criteria, applies, said, *texts))
    stem = re.match(STEM_PATTERN, name)
    columns.declared.update(record.criteria)
    for caveat in record.caveats:
        columns.caveats[caveat].append(row)
    for name, value in record.conditions.items():
        columns.conditions[name].add(value)
    for name, value in record.scores.items():
        columns.scores[name][row] = as_text(value)[:_LONGEST_SCORE]
        columns.scorers[name].add(record.scorers[name])
    for name, value in {**record.fields, ID_STEM: stem and stem[1]}.items():
        if isinstance(value, str | int) and (
            name in columns.groupings or (len(columns.groupings) < MOST_SOURCES and may_name_a_source(name))
        ):
            columns.groupings.setdefault(name, {})[row] = hash(str(value))
    for name in request.groups:
        columns.fields[name][row] = text(name)
    if isinstance(request.human, str) and record.get(request.human) is not None:
        columns.fields[request.human][row] = text(request.human)


def _response(record: Record, question: str, request: Request) -> Response | None:
    if record.response is None:
        return None
    response = record.response()
    if request.answer is not None:  # It replaces the last words, and what the model did before them stays.
        earlier = [
            *response.turns[:-1],
            *(turn for turn in response.turns[-1:] if turn.text != response.text),
        ]
        response = chat_response(earlier, question, as_text(record.get(request.answer)))
    return replace(response, shown=tuple((name, as_text(record.get(name))) for name in request.show))


def _runs(system: str, file: str, columns: _Columns, judges: dict[str, str], remarks: Remarks) -> Runs:
    def filled(sparse: dict[int, str]) -> Any:
        return cells(sparse.get(row, "") for row in range(len(columns.rows)))

    ids, crashed, fingerprints, criteria, applies, said, *texts = zip(*columns.rows, strict=True)
    questions, references, answers = map(cells, texts) if texts else (None, None, None)
    scorers = {judge: _as_one(columns.scorers[name], name, file) for judge, name in judges.items()}
    flagged = {}
    for caveat, rows in columns.caveats.items():
        sentence = f"In {counted(len(rows), 'run')} of {file}, {caveat.text}."
        if caveat.code is None:
            remarks.notes.append(sentence)
        elif not texts and caveat.scorer in {name.partition(".")[0] for name in judges.values()}:
            flagged[Blocker(caveat.code, sentence)] = np.isin(np.arange(len(ids)), rows)
    runs = Runs(
        system,
        file,
        ids=cells(ids),
        scores={judge: filled(columns.scores[name]) for judge, name in judges.items()},
        crashed=np.array(crashed),
        answered=~np.array(crashed),
        graders={judge: scorer.grader for judge, scorer in scorers.items()},
        rises={judge: scorer.rises for judge, scorer in scorers.items() if scorer.rises is not None},
        by_model={judge for judge, scorer in scorers.items() if scorer.by_model},
        conditions={
            name: " and ".join(sorted(map(as_text, values))) for name, values in columns.conditions.items()
        },
        said=None if texts else np.array(said),
        fingerprints=np.array(fingerprints),
        criteria=np.array(criteria),
        questions=questions,
        references=references,
        answers=answers,
        explanations={judge: filled(columns.explanations[name]) for judge, name in judges.items() if texts},
        fields={name: filled(sparse) for name, sparse in columns.fields.items()},
        groupings={
            name: np.array([sparse.get(row, 0) for row in range(len(ids))])
            for name, sparse in columns.groupings.items()
        },
        flagged=flagged,
    )
    # People can grade every answer, so an audit keeps them all.
    if texts or all(applies) or not columns.declared.issuperset(judges):
        return runs
    remarks.notes.append(
        f"{file}: left out {counted(applies.count(False), 'run')} of {system} on tests that do not check "
        f"{listed(judges)}."
    )
    return runs.only(np.array(applies))


def _as_one(scorers: set[Scorer], name: str, file: str) -> Scorer:
    """What all the runs say of a score. A scorer that calls a model only at times goes by that model."""
    directions = {scorer.rises for scorer in scorers}
    if directions >= {True, False}:
        raise ValueError(f"{file}: {name!r} should rise in some tasks and fall in others. Compare them apart")
    by_model = any(scorer.by_model for scorer in scorers)
    graders = {
        f"{scorer.grader} ({scorer.options})" if scorer.options else scorer.grader
        for scorer in scorers
        if scorer.by_model == by_model
    }
    rises = False if False in directions else True if directions == {True} else None
    return Scorer(rises, by_model, " and ".join(sorted(graders)))
