"""Tables of scores: a file per system, a row per system and item, or a column per system."""

from dataclasses import replace
from functools import reduce
from math import inf

import numpy as np

from truegain.core.codes import number_ids
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import listed, quoted
from truegain.reading.choices import read_classes, read_preferences
from truegain.reading.dependence import EPOCHS
from truegain.reading.grades import GAPS, are_verdicts, numbers_in
from truegain.reading.groups import find_columns
from truegain.reading.headers import USUAL, names_a_model, words_of
from truegain.reading.limits import MOST_SYSTEMS
from truegain.reading.request import numbered
from truegain.reading.run_columns import fetch_runs, want_answers, want_grades, want_human, want_setup
from truegain.reading.runs import Cells, Remarks, Runs, cells, choose
from truegain.reading.score_columns import ScoreTable

# Rows that share an id but differ in one of these are not reruns of one item.
_VARIANTS = ("task", "filter", "metric", "scorer", "subject", "subset", "dataset", "benchmark", "split")
_GRADERS = ("judge", "judge_model", "judge_name", "grader", "grader_model", "graded_by", "evaluator")
_SETUP = (*_VARIANTS, *_GRADERS, "metric_name")
_TRUTHS = ("label", "target", "y", "y_true", "truth", "gold", "actual", "class")
_MOST_GRADERS = 5
_FEW_CLASSES = 10
_LONGEST_NAME = 200


def read_table(table: ScoreTable, remarks: Remarks, only_file: bool) -> list[Runs]:
    """The runs of each system in a table."""
    request = table.request
    if request.preference:
        systems = read_preferences(table, remarks)
    elif request.labels:
        systems = read_classes(table, remarks)
    elif request.systems and not _has_row_per_system(table):
        systems = _column_per_system(table, remarks)
    else:
        systems = _row_per_run(table, only_file)
    remarks.notes += [f"{table.file}: {note}" for note in table.source.notes]
    return systems


def _has_row_per_system(table: ScoreTable) -> bool:
    names = table.request.score or USUAL["score"]
    first = table.request.systems[0]
    wide = table.source.find(first) is not None or table.own_column(first, names) is not None
    return table.request.system is not None or (not wide and table.role("system") is not None)


def _row_per_run(table: ScoreTable, only_file: bool) -> list[Runs]:
    request, source = table.request, table.source
    add_human = want_human(table, None)
    judges = {name: source.position(name) for name in request.score}
    if not judges and (found := table.role("score", only=True, unusual=not request.texts)) is not None:
        judges = {canonical(source.names[found]): found}
        _refuse_confidences(table, found)
    if not judges and not request.texts:
        raise table.undecided("score")
    if request.id is not None:
        find_columns(source, {"id": request.id, **numbered("score", list(judges))})
    # Beside "response", a column called "answer" may be the reference, so people are not shown a guess.
    answer = table.role("answer", only=request.texts)
    add_scores, add_answers = want_grades(table, None, judges, answer), want_answers(table, None, answer)
    names, add_setup = table.want_name(table.role("system")), want_setup(table, None, (*_SETUP, *EPOCHS))
    runs = add_setup(add_human(add_answers(add_scores(fetch_runs(table, needs_id=True)))))
    if request.texts and runs.answers is None:
        raise table.undecided("answer")

    keep = np.ones(len(runs.ids), bool)
    for name, wanted in (("task", request.task), ("filter", request.filter)):
        if wanted is not None:
            column = runs.setup.get(name, cells([]))
            keep &= column == choose(table.file, name, list(dict.fromkeys(column)), wanted, name)
    systems = [] if names is None else list(dict.fromkeys(table[names][keep]))
    if len(systems) > 1 and (only_file or request.system is not None):
        asked = systems[: 2 * MOST_SYSTEMS] + [name for name in request.systems if name in systems]
        parts = {system: keep & (table[names] == system) for system in asked}
    else:
        named = len(systems) == 1 and 0 < len(systems[0]) <= _LONGEST_NAME
        parts = {systems[0] if named else table.file: keep}
        runs.setup.update({"system": table[names]} if systems else {})
    return [
        _described(replace(runs if rows.all() else runs.only(rows), system=name))
        for name, rows in parts.items()
    ]


def _described(runs: Runs) -> Runs:
    """The same, with what its columns say of the task, the metric and the grader."""
    written = {name: set(map(canonical, set(column))) - GAPS for name, column in runs.setup.items()}
    if "metric_name" in written:
        written["metric"] = written["metric_name"]
    for name in runs.setup.keys() & {*_VARIANTS, "system", "metric_name"}:
        _refuse_variants(runs, name, runs.setup[name])
    # A column such as "judge" may hold a grader's name, or else its grades.
    columns = (written.get(name, set()) for name in _GRADERS)
    named = [names for names in columns if len(names) <= _MOST_GRADERS and not numbers_in(names, (-inf, inf))]
    grader = ", ".join(sorted(written.get("scorer", set()).union(*named)))
    by_model = frozenset(runs.scores) if names_a_model(grader) else runs.by_model
    graders = dict.fromkeys(runs.scores, grader)
    return replace(runs, measures=runs.measures | written, graders=graders, by_model=by_model)


def _refuse_variants(runs: Runs, name: str, column: Cells) -> None:
    if (column == column[0]).all():
        return
    codes, firsts = number_ids(np.asarray(runs.ids))
    if (differs := column != column[firsts][codes]).any():
        remedy = {
            "system": f"Give that file alone, with {setting('incumbent')} and {setting('candidate')}",
            "task": f"Choose one with {setting('task', 'NAME')}",
            "filter": f"Choose one with {setting('filter', 'NAME')}",
            "metric": "Keep the rows of one metric, or give each a column",
            "scorer": "Keep the rows of one scorer, or give each a column",
        }.get(name, f"Give each item an id of its own, such as its {name} and number")
        raise ValueError(
            f"{runs.file} has the same id under several {name}s, {runs.first(differs)}: "
            f"{listed(dict.fromkeys(column), 60)}. Such rows are never averaged. {remedy}"
        )


def _column_per_system(table: ScoreTable, remarks: Remarks) -> list[Runs]:
    request, source, plans, bare = table.request, table.source, {}, []
    shared = " ".join(sorted(set.intersection(*map(words_of, request.systems))))
    for system in request.systems:
        add_human, judges = want_human(table, system), {}
        for name in request.score or ["score"]:
            position = table.own_column(system, [name] if request.score else USUAL["score"])
            # With no column such as old_score, `old` holds the scores, and `score` may say what they are.
            if position is None and not request.texts and not (request.score and table.present([name])):
                position = source.position(system)
                bare.append(system)
            if position is not None or request.score:
                judges[name] = source.position(f"{system}_{name}") if position is None else position
        for position in judges.values() if not request.score else ():
            _refuse_confidences(table, position)
        answer = table.answer_column(system, request.answer)
        plans[system] = [
            add_human,
            want_grades(table, system, judges, answer),
            want_answers(table, system, answer),
            want_setup(table, system, _SETUP),
        ]
    if bare and not request.score and not words_of(shared) & set(USUAL["score"]):
        _refuse_predictions(table, bare)
    remarks.notes += [f"{table.file}: Read {listed(bare)} as scores, not as answers."] if bare else []
    runs = replace(
        fetch_runs(table, needs_id=False), measures={"metric": {shared}} if bare and not request.score else {}
    )
    if bare and words_of(shared) & {"judge", "grader", "graded"}:  # As in old_judge and new_judge.
        runs = replace(runs, by_model=frozenset(request.score or ["score"]))
    return [
        _described(reduce(lambda own, add: add(own), plan, replace(runs, system=name)))
        for name, plan in plans.items()
    ]


def _refuse_confidences(table: ScoreTable, score: int) -> None:
    """Beside true classes, a classifier's "score" is how sure it was, and not how right."""
    name, truths = table.source.names[score], table.present(_TRUTHS)
    if table.request.texts or not truths or "score" not in words_of(name):
        return
    scores, *labels = table.commonest([score, *truths])
    if len(scores) >= 2 * _FEW_CLASSES and any(1 < len(each) <= _FEW_CLASSES for each in labels):
        raise ValueError(
            f"{table.file}: beside {listed(table.source.names[j] for j in truths)}, {quoted(name)} could be "
            "a grade or the model's own confidence. If it is a grade, say so with "
            f"{setting('score', 'score')}"
        )


def _refuse_predictions(table: ScoreTable, systems: list[str]) -> None:
    """Beside a column of the same few values, those named only for the systems may be their answers."""
    request, source = table.request, table.source
    ids = table.role("id", only=True)
    others, positions = [j for j in table.spare if j != ids], list(map(source.position, systems))
    values = table.commonest([*positions, *others] if others else [])
    own = set().union(*values[: len(systems)])
    scores = numbers_in(own, request.range)
    for position, labels in zip(others, values[len(systems) :], strict=True):
        classes = numbers_in(labels, request.range)
        alike = len(classes) > 1 and (classes == {0, 1} or classes <= scores or scores <= classes)
        if not alike and len(labels) == len(own) == 2:  # Such as "spam" and "ham", beside 0 and 1.
            alike = position in table.present(_TRUTHS) or any(
                table.go_together(position, min(labels), j, min(own)) for j in positions
            )
        if alike and scores and (are_verdicts(labels) or not are_verdicts(own)):
            raise ValueError(
                f"{table.file}: {listed(systems)} could be scores, or answers to set against "
                f"{quoted(source.names[position])}. If they are answers, add "
                f"{setting('truth', source.names[position])}. If they are scores, say what they measure, as "
                f"in {setting('score', 'accuracy')}"
            )
