"""Keeping what was asked for from each record of a log, so that transcripts never pile up in memory."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from truegain.core.settings import setting
from truegain.core.spelling import tidy
from truegain.core.wording import counted, listed
from truegain.reading.logs.record import Caveat, Grader, Record, as_text
from truegain.reading.request import Request
from truegain.reading.runs import MOST_RUNS, Remarks, Runs, cells, choose, too_many_runs

_LONGEST_SPARE_VALUE = 100


@dataclass
class _Columns:
    graders: dict[str, set[Grader]] = field(default_factory=lambda: defaultdict(set))
    called: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    conditions: dict[str, set[Hashable]] = field(default_factory=lambda: defaultdict(set))
    caveats: Counter[Caveat] = field(default_factory=Counter)
    declared: set[str] = field(default_factory=set)
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    scores: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    fields: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))


def gather(records: Iterable[Record], file: str, request: Request, remarks: Remarks) -> list[Runs]:
    """The runs of each system in a log."""
    systems: dict[str, _Columns] = defaultdict(_Columns)
    named = [request.id, request.question, request.answer, request.reference, *request.groups]
    unseen = set(filter(None, named))
    offered: Mapping[str, Any] = {}
    variants: dict[str, set[str]] = defaultdict(set)
    for count, record in enumerate(records):
        if count == MOST_RUNS:
            raise too_many_runs(file)
        if record.task and not fnmatchcase(record.task, request.task or "*"):
            choose(file, "task", [record.task], request.task, "task")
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
    judges = [choose(file, "scorer", scorers, name, "score") for name in asked]
    # The filter is part of the judge's name, so that files under different filters are never paired.
    suffix = "" if variant in ("", "none") else f" ({variant})"
    for columns in systems.values():
        _report_caveats(columns, file, judges, request, remarks)
    return [_runs(system, file, columns, judges, suffix, remarks) for system, columns in systems.items()]


def _keep(record: Record, columns: _Columns, request: Request) -> None:
    def text(name: str | None, default: Any) -> str:
        return as_text(default if name is None else record.get(name))

    row, crashed = len(columns.rows), record.answer is None
    texts: tuple[str, ...] = ()
    if request.texts:
        several = record.reference if isinstance(record.reference, list) else [record.reference]
        reference = text(request.reference, " | ".join(map(as_text, several)))
        texts = (text(request.question, record.question), reference, text(request.answer, record.answer))
        for name, value in record.fields.items():
            if isinstance(value, str | int | float) and len(str(value)) <= _LONGEST_SPARE_VALUE:
                columns.fields[name][row] = as_text(value)
    identity = hash(tidy(text(request.question, record.identity)))
    general = record.criteria.get("")
    criteria = hash(as_text([record.criteria.get(name, general) for name in request.score] or general))
    applies = any(name in record.criteria or name in record.scores for name in request.score)
    columns.rows.append((text(request.id, record.id), crashed, identity, criteria, applies, *texts))
    columns.declared.update(record.criteria)
    columns.caveats.update(record.caveats)
    for name, grader in record.graders.items():
        columns.graders[name].add(grader)
        columns.called[name].update(record.called.get(name, ()))
    for name, value in record.conditions.items():
        columns.conditions[name].add(value)
    for name, value in record.scores.items():
        columns.scores[name][row] = as_text(value)[:_LONGEST_SPARE_VALUE]
    for name in request.groups:
        columns.fields[name][row] = text(name, None)


def _report_caveats(
    columns: _Columns, file: str, judges: list[str], request: Request, remarks: Remarks
) -> None:
    scorers = {None, *(judge.partition(".")[0] for judge in judges)}
    for caveat, runs in columns.caveats.items():
        if (level := caveat.in_audit if request.texts else caveat.in_compare) and caveat.scorer in scorers:
            sentences = remarks.warnings if level == "warning" else remarks.notes
            sentences.append(f"In {counted(runs, 'run')} of {file}, {caveat.text}.")


def _graded_by(columns: _Columns, scorer: str) -> str:
    called = " and ".join(sorted(columns.called[scorer]))
    graders = {Grader(called or model, options) for model, options in columns.graders[scorer]}
    return " and ".join(f"{model} ({options})" if options else model for model, options in sorted(graders))


def _runs(
    system: str, file: str, columns: _Columns, judges: list[str], suffix: str, remarks: Remarks
) -> Runs:
    def filled(sparse: dict[int, str]) -> Any:
        return cells(sparse.get(row, "") for row in range(len(columns.rows)))

    ids, crashed, fingerprints, criteria, applies, *texts = zip(*columns.rows, strict=True)
    questions, references, answers = map(cells, texts) if texts else (None, None, None)
    runs = Runs(
        system,
        file,
        ids=cells(ids),
        scores={judge + suffix: filled(columns.scores[judge]) for judge in judges},
        crashed=np.array(crashed),
        answered=~np.array(crashed),
        graders={judge: _graded_by(columns, judge.partition(".")[0]) for judge in judges},
        conditions={
            name: " and ".join(sorted(map(as_text, values))) for name, values in columns.conditions.items()
        },
        fingerprints=np.array(fingerprints),
        criteria=np.array(criteria),
        questions=questions,
        references=references,
        answers=answers,
        fields={name: filled(sparse) for name, sparse in columns.fields.items()},
    )
    # People can grade every answer, so an audit keeps them all.
    if texts or all(applies) or not columns.declared.issuperset(judges):
        return runs
    remarks.notes.append(
        f"{file}: left out {counted(applies.count(False), 'run')} of {system} on tests that do not check "
        f"{listed(judges)}."
    )
    return runs.only(np.array(applies))
