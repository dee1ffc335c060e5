"""Tables of scores: a file per system, a row per system and item, or a column per system."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from truegain.core.codes import number_ids
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import listed, quoted
from truegain.reading.choices import class_scores, is_side_mark, preference_scores
from truegain.reading.grades import GAPS, look_like_scores
from truegain.reading.runs import Cells, Remarks, Runs, among, cells, choose
from truegain.reading.score_columns import PAIR_COLUMNS, USUAL, ScoreTable
from truegain.reading.slips import shared_words

# Rows that share an id but differ in one of these are not reruns of one item.
_VARIANTS = ("task", "filter", "metric", "scorer", "subject", "subset", "dataset", "benchmark", "split")
_LABEL_COLUMNS = (
    *USUAL["reference"],
    "answer",
    "label",
    "true_label",
    "gold",
    "gold_label",
    "truth",
    "y_true",
)
_LABELS_READ = 1_000
_VERDICTS = {"pass", "passed", "fail", "failed", "correct", "incorrect", "right", "wrong", "c", "p", "i"}
_EPOCHS = ("epoch", "repeat", "repetition", "trial", "attempt", "rollout")
_LONGEST_NAME = 200
_NO_ERROR = {"", "na", "n/a", "nan", "none", "null", "false", "0"}


def read_table(table: ScoreTable, remarks: Remarks, *, alone: bool) -> list[Runs]:
    """The runs of each system in a table. `alone` says that no other file was given."""
    request = table.request
    if request.preference:
        systems = _preferences(table)
    elif request.report:
        systems = _classes(table, remarks)
    elif request.systems and not _has_row_per_system(table):
        systems = _column_per_system(table)
    else:
        systems = _row_per_run(table, alone)
    remarks.notes += [f"{table.file}: {note}" for note in table.source.notes]
    remarks.warnings += [f"{table.file}: {warning}" for warning in table.source.warnings]
    return systems


def _has_row_per_system(table: ScoreTable) -> bool:
    names = table.request.score or USUAL["score"]
    first = table.request.systems[0]
    wide = table.source.find(first) is not None or table.own_column(first, names) is not None
    return table.request.system is not None or (not wide and table.role("system") is not None)


def _items(table: ScoreTable, *, needs_id: bool) -> Callable[[], Runs]:
    """Ask for the columns that describe the items. The result fetches everything, as runs with no scores."""
    request, question = table.request, table.role("question")
    identifier = table.role("id", only=True)
    if identifier is None and (identifier := question) is None and needs_id:
        raise table.undecided("id")
    text = table.question_text(question)
    ids = table.want_text(text) if identifier == question else table.want(identifier)
    fingerprints = None if text is None else table.want_fingerprint(text)
    loose = (
        question is not None and not request.question and canonical(table.source.names[question]) == "prompt"
    )
    reference = table.role("reference")
    questions, references = (table.want_text(text), table.want(reference)) if request.texts else (None, None)
    criteria = None if reference is None or request.texts else table.want_value_fingerprint(reference)
    fields = table.want_fields()

    def fetch() -> Runs:
        rows = table.fetch()
        return Runs(
            table.file,
            table.file,
            ids=cells(map(str, range(1, rows + 1))) if ids is None else table[ids],
            scores={},
            crashed=np.zeros(rows, bool),
            fingerprints=table[fingerprints],
            fingerprinted="prompt" if loose else "question",
            criteria=table[criteria],
            questions=table[questions],
            references=table[references],
            fields={name: table[key] for name, key in fields.items()},
            place=lambda row: table.source.place(row + 1),
        )

    return fetch


def _row_per_run(table: ScoreTable, alone: bool) -> list[Runs]:
    request, source = table.request, table.source
    judges = {name: source.position(name) for name in request.score}
    if not judges and (found := table.role("score", only=True)) is not None:
        judges = {canonical(source.names[found]): found}
    if not judges and not request.texts:
        raise table.undecided("score")
    if request.id is not None and source.position(request.id) in judges.values():
        raise ValueError(f"{setting('id')} and {setting('score')} name the same column, {quoted(request.id)}")
    scores = {name: table.want_scores(position) for name, position in judges.items()}
    # Beside "response", a column called "answer" may be the reference, so people are not shown a guess.
    position = table.role("answer", only=request.texts)
    if position is None and request.texts:
        raise table.undecided("answer")
    answers = table.want(position) if request.texts else None
    silent = None if position is None else table.want_blank(position)
    errors = table.want(source.find("error"))
    variants = {name: table.want_text(f"c{j}") for name in _VARIANTS for j in table.present([name])}
    names = table.want(table.role("system"))
    epochs = {source.names[j]: table.want(j) for j in table.present(_EPOCHS)}
    runs = _items(table, needs_id=True)()

    runs = replace(runs, scores=table.scores(scores), answers=table[answers])
    runs = _with_crashes(runs, table[silent], table[errors])
    keep = np.ones(len(runs.ids), bool)
    for name, wanted in (("task", request.task), ("filter", request.filter)):
        if wanted is not None:
            column = table[variants.get(name)] if name in variants else cells([])
            keep &= column == choose(table.file, name, list(dict.fromkeys(column)), wanted, name)
    systems = [] if names is None else list(dict.fromkeys(table[names][keep]))
    if len(systems) > 1 and (alone or request.system is not None):
        parts = {system: keep & (table[names] == system) for system in systems}
    else:
        named = len(systems) == 1 and 0 < len(systems[0]) <= _LONGEST_NAME
        parts, variants["system"] = {systems[0] if named else table.file: keep}, names
    by_system = []
    for system, rows in parts.items():
        own, measures = runs if rows.all() else runs.only(rows), {}
        for name, key in variants.items():
            if key is not None:
                _refuse_variants(own, name, table[key][rows])
                measures[name] = set(map(canonical, set(table[key][rows]))) - {""}
        graders = dict.fromkeys(judges, ", ".join(sorted(measures.get("scorer", ()))))
        by_system.append(replace(own, system=system, measures=measures, graders=graders))
    for name, key in epochs.items() if request.cluster is None else ():
        if any(
            len(set(table[key][rows])) > 1 and len(set(runs.ids[rows])) == rows.sum()
            for rows in parts.values()
        ):
            source.warnings.append(
                f"{quoted(name)} varies but no id repeats, so each row counts as a separate item. If the "
                f"ids name runs, give the item's column with {setting('id')} or {setting('cluster')}."
            )
    return by_system


def _with_crashes(runs: Runs, silent: Cells | None, errors: Cells | None) -> Runs:
    """A run crashed if it has no score and no answer; without a column of answers, if it has an error."""
    if silent is not None:
        runs = replace(runs, answered=~silent.astype(bool))
    if errors is not None:
        errors = among(errors, {cell for cell in set(errors) if canonical(cell) not in _NO_ERROR})
    if silent is not None and not runs.scores:  # With no judge, an empty answer may be just that.
        silent = None if errors is None else silent & errors
    signs = errors if silent is None else silent
    if signs is None or not signs.any():
        return runs
    crashed = signs.astype(bool)
    for column in runs.scores.values():
        crashed[crashed] = [canonical(str(cell)) in GAPS for cell in column[crashed]]
    return replace(runs, crashed=crashed)


def _refuse_variants(runs: Runs, name: str, column: Cells) -> None:
    if (column == column[0]).all():
        return
    codes, firsts = number_ids(runs.ids)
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


def _answers(table: ScoreTable, system: str) -> int | None:
    names = [table.request.answer] if table.request.answer else USUAL["answer"]
    own = table.own_column(system, names)
    return table.source.find(system) if own is None else own


def _column_per_system(table: ScoreTable) -> list[Runs]:
    request, plans, bare = table.request, {}, []
    for system in request.systems:
        judges = {}
        for name in request.score:
            own = table.own_column(system, [name])
            judges[name] = table.source.position(f"{system}_{name}") if own is None else own
        if not judges:
            position = table.own_column(system, USUAL["score"])
            if position is None and not request.texts:
                position = table.source.position(system)
                bare.append(system)
            judges = {} if position is None else {"score": position}
        answer = _answers(table, system)
        if answer is None and request.texts:
            table.source.position(system)
        plans[system] = (
            {name: table.want_scores(j) for name, j in judges.items()},
            table.want(answer) if request.texts else None,
            None if answer is None or answer in judges.values() else table.want_blank(answer),
        )
    if bare:
        _refuse_predictions(table, bare)
        table.source.notes.append(f"Read {listed(bare)} as scores, not as answers.")
    runs = replace(_items(table, needs_id=False)(), measures={"metric": {shared_words(bare)}} if bare else {})
    return [
        _with_crashes(
            replace(runs, system=system, scores=table.scores(keys), answers=table[answers]),
            table[silent],
            None,
        )
        for system, (keys, answers, silent) in plans.items()
    ]


def _refuse_predictions(table: ScoreTable, systems: list[str]) -> None:
    """Beside true labels of 0 and 1, columns that bear only the systems' names may well be their answers."""

    def written(position: int) -> set[str]:
        found = table.source.query(f"SELECT DISTINCT c{position} FROM filled LIMIT {_LABELS_READ}").fetchall()
        return {canonical(cell) for (cell,) in found}

    if set(shared_words(systems).split()) & set(USUAL["score"]):
        return
    for position in table.present([table.request.reference] if table.request.reference else _LABEL_COLUMNS):
        if not look_like_scores(labels := written(position), table.request.range):
            continue
        own = set().union(*(written(table.source.position(system)) for system in systems)) - GAPS
        if not own <= _VERDICTS or labels & _VERDICTS:
            name = table.source.names[position]
            raise ValueError(
                f"{table.file}: {listed(systems)} could be scores, or answers to set against {quoted(name)}. "
                f"If they are answers, add {setting('report', name)}. If they are scores, say so in their "
                f"names, as in {quoted(f'{systems[0]}_score')}"
            )


def _classes(table: ScoreTable, remarks: Remarks) -> list[Runs]:
    request = table.request
    positions = {name: table.source.position(name) for name in (*request.systems, *request.report)}
    if len(set(positions.values())) < len(request.systems) + len(request.report):
        raise ValueError(f"the systems and the judges must be different columns, but are {listed(positions)}")
    keys = {name: table.want(position) for name, position in positions.items()}
    runs = _items(table, needs_id=False)()
    return class_scores(runs, {name: table[key] for name, key in keys.items()}, request, remarks)


def _preferences(table: ScoreTable) -> list[Runs]:
    request, source = table.request, table.source
    if set(map(canonical, request.sides)) == set(map(canonical, request.systems)) and not any(
        map(is_side_mark, request.sides)
    ):
        request = replace(request, sides=())  # A system's name means that system, whichever side it is on.
    judges = {name: table.want(source.position(name)) for name in request.preference}
    pair = next((names for names in PAIR_COLUMNS if len(table.present(names)) == 2), None)
    # Columns that bear the systems' own names may hold their answers.
    if pair is not None and set(map(source.find, pair)) == set(map(source.find, request.systems)):
        pair = pair if table.holds(source.position(pair[0]), request.systems) else None
    if pair is None and request.sides and (moving := table.naming_both(*request.systems[:2])):
        raise ValueError(
            f"{table.file}: the systems seem to change sides from row to row, as both are named in "
            f"{listed(moving)}. Call the columns that name the two sides model_a and model_b, or remove "
            f"those columns if {setting('sides')} holds for every row"
        )
    sides = request.systems if pair is None else [name[-1] for name in pair]
    players = [table.want(source.position(name)) for name in pair or ()]
    answers = [table.want(_answers(table, side)) if request.texts else None for side in sides]
    runs = _items(table, needs_id=False)()

    swapped, keep = np.zeros(len(runs.ids), bool), np.ones(len(runs.ids), bool)
    if pair is not None:
        first, second = (table[key] for key in players)
        pick = partial(choose, table.file, "system", sorted({*first, *second}), option="incumbent")
        incumbent, candidate = map(pick, request.systems)
        swapped = (first == candidate) & (second == incumbent)
        keep = swapped | ((first == incumbent) & (second == candidate))
        if not keep.any():
            raise ValueError(f"{table.file} has no row that sets {incumbent!r} against {candidate!r}")
        if not keep.all():
            source.notes.append(f"Left out the {int((~keep).sum()):,} rows about other pairs of systems.")
    runs = replace(runs, scores={name: table[key] for name, key in judges.items()}).only(keep)
    texts = [table[key][keep] for key in answers if key is not None]
    return preference_scores(runs, pair or request.systems, swapped[keep], texts, request)
