"""Tables of scores or classes: a file per system, a row per system and item, or a column per system."""

from dataclasses import replace
from math import inf

import numpy as np

from truegain.core.codes import number_ids
from truegain.core.settings import setting
from truegain.core.spelling import as_asked, canonical
from truegain.core.wording import listed
from truegain.reading.class_labels import check_stray_rows
from truegain.reading.grades import GAPS, numbers_in
from truegain.reading.groups import count_groups, find_columns
from truegain.reading.human_choices import with_choices
from truegain.reading.limits import MOST_SYSTEMS
from truegain.reading.lookalikes import refuse_predictions
from truegain.reading.names import GRADERS, MERITS, USUAL, VARIANTS, names_a_model, words_of
from truegain.reading.preferences import read_preferences
from truegain.reading.request import numbered
from truegain.reading.runs import Cells, Remarks, Runs, cells, choose
from truegain.reading.table import Table
from truegain.reading.table_plans import plan_choices, plan_grades
from truegain.reading.table_runs import fetch_runs

_MOST_GRADERS = 5
_LONGEST_NAME = 200


def read_table(table: Table, remarks: Remarks, only_file: bool) -> list[Runs]:
    """The runs of each system in a table."""
    request = table.request
    if request.preference:
        systems = read_preferences(table, remarks)
    elif request.systems and not _has_row_per_system(table):
        systems = _column_per_system(table, remarks)
    else:
        systems = _row_per_run(table, remarks, only_file)
    remarks.notes += [f"{table.file}: {note}" for note in table.source.notes]
    return systems


def _has_row_per_system(table: Table) -> bool:
    first, names = table.request.systems[0], table.request.score or USUAL["score"]
    wide = table.source.find(first) is not None or table.own(first, names) is not None
    return table.request.system is not None or (not wide and table.role("system") is not None)


def _row_per_run(table: Table, remarks: Remarks, only_file: bool) -> list[Runs]:
    request = table.request
    plan = plan_choices(table, None) if request.labels else plan_grades(table, None)
    if request.id is not None:
        find_columns(table.source, {"id": request.id, **numbered("score", list(plan["scores"]))})
    plan["setup"]["system"] = table.names(table.role("system"))
    (runs,) = with_choices(table, fetch_runs(table, {None: plan}), remarks)
    if request.texts and runs.answers is None:
        raise table.undecided("answer")
    keep, names = np.ones(len(runs.ids), bool), runs.setup.get("system")
    if names is not None and request.systems:
        names = runs.setup["system"] = cells(map(as_asked(set(names), request.systems).get, names))
    for name, wanted in (("task", request.task), ("filter", request.filter)):
        if wanted is not None:
            column = runs.setup.get(name, cells([]))
            keep &= column == choose(table.file, name, list(dict.fromkeys(column)), wanted, name)
    systems = [] if names is None else list(dict.fromkeys(names[keep]))
    if len(systems) > 1 and (only_file or request.system is not None):
        asked = systems[: 2 * MOST_SYSTEMS] + [name for name in request.systems if name in systems]
        parts = {system: keep & (names == system) for system in asked}
    else:
        named = len(systems) == 1 and 0 < len(systems[0]) <= _LONGEST_NAME
        parts = {systems[0] if named else table.file: keep}
    return [
        described(replace(runs if rows.all() else runs.only(rows), system=name))
        for name, rows in parts.items()
    ]


def _column_per_system(table: Table, remarks: Remarks) -> list[Runs]:
    request, source = table.request, table.source
    if request.labels:
        positions = find_columns(source, request.label_columns)
        if not request.classes:
            check_stray_rows(source, positions, count_groups(source, positions))
    plans = {
        system: (plan_choices if request.labels else plan_grades)(table, system) for system in request.systems
    }
    bare = [system for system in plans if _is_bare(table, system, plans[system]["scores"])]
    shared = set.intersection(*map(words_of, request.systems))
    if bare and not request.score and not shared & set(USUAL["score"]):
        refuse_predictions(table, bare)
    systems = with_choices(table, fetch_runs(table, dict(plans.items())), remarks)
    if bare:
        remarks.notes.append(f"{table.file}: Read {listed(bare)} as scores, not as answers.")
        # Names such as old_f1 and new_judge say what the columns measure.
        merits = [words_of(system) & MERITS for system in plans]
        for runs, own in zip(systems, merits, strict=True):
            metric = " ".join(sorted(shared | (own if all(merits) else set())))
            runs.measures.update({} if request.score else {"metric": {metric}})
            runs.by_model.update(runs.scores if shared & {"judge", "grader", "graded"} else ())
    return list(map(described, systems))


def _is_bare(table: Table, system: str, scores: dict[str, tuple[str, str]]) -> bool:
    """Whether the column that bears just the system's name holds its scores."""
    position = table.source.find(system)
    return position is not None and table.scores(position) in scores.values()


def described(runs: Runs) -> Runs:
    """The same, with what its columns say of the task, the metric and the grader."""
    written = {name: set(map(canonical, set(column))) - GAPS for name, column in runs.setup.items()}
    if "metric_name" in written:
        written["metric"] = written["metric_name"]
    for name in runs.setup.keys() & {*VARIANTS, "system"}:
        _refuse_variants(runs, name, runs.setup[name])
    # A column such as "judge" may hold a grader's name, or else its grades.
    columns = (written.get(name, set()) for name in GRADERS)
    named = [names for names in columns if len(names) <= _MOST_GRADERS and not numbers_in(names, (-inf, inf))]
    grader = ", ".join(sorted(written.get("scorer", set()).union(*named)))
    is_a_models = any(map(names_a_model, (grader, *written.get("metric", ()))))
    by_model = set(runs.scores) if is_a_models else runs.by_model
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
            **dict.fromkeys(("version", "checkpoint", "revision"), f"Keep the rows of one {name}"),
            "scorer": "Keep the rows of one scorer, or give each a column",
        }.get(name, f"Give each item an id of its own, such as its {name} and number")
        raise ValueError(
            f"{runs.file} has the same id under several {name}s, {runs.first(differs)}: "
            f"{listed(dict.fromkeys(column), 60)}. Such rows are never averaged. {remedy}"
        )
