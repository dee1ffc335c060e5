"""Tables of scores: a file per system, a row per system and item, or a column per system."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from truegain.core.codes import number_ids
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.transcript import Response
from truegain.core.wording import listed, quoted
from truegain.reading.choices import class_scores, is_side_mark, preference_scores
from truegain.reading.class_labels import checked_labels
from truegain.reading.grades import CANNOT_TELL, GAPS, are_verdicts, numbers_in
from truegain.reading.groups import count_groups
from truegain.reading.headers import USUAL, loose, words_of
from truegain.reading.human import item_labels
from truegain.reading.limits import MOST_SYSTEMS
from truegain.reading.runs import Cells, Remarks, Runs, among, cells, choose
from truegain.reading.score_columns import PAIR_COLUMNS, ScoreTable
from truegain.reading.transcripts import chat_response, first_question, read_chat

# Rows that share an id but differ in one of these are not reruns of one item.
_VARIANTS = ("task", "filter", "metric", "scorer", "subject", "subset", "dataset", "benchmark", "split")
_EPOCHS = ("epoch", "repeat", "repetition", "trial", "attempt", "rollout")
_REASONS = ("explanation", "reason", "reasoning", "rationale")
# Signs that a model gave a score. Their absence proves nothing, which the result's assumptions say.
_MODEL_WORDS = words_of("judge judged judgement judgment grader graded llm gpt claude gemini geval autorater")
_JUDGE_COLUMNS = ("judge_model", "grader_model", "judge_prompt")
_NO_ERROR = {"", "na", "n/a", "nan", "none", "null", "false", "0"}
_LONGEST_NAME = 200
_MOST_CLASSES = 100

# Columns are fetched in one pass, so each step says what it wants and returns how to add that to the runs.
Later = Callable[[Runs], Runs]


def read_table(table: ScoreTable, remarks: Remarks, only_file: bool) -> list[Runs]:
    """The runs of each system in a table."""
    request = table.request
    if request.preference:
        systems = _preferences(table, remarks)
    elif request.labels:
        systems = _classes(table, remarks)
    elif request.systems and not _has_row_per_system(table):
        systems = _column_per_system(table, remarks)
    else:
        systems = _row_per_run(table, remarks, only_file)
    remarks.notes += [f"{table.file}: {note}" for note in table.source.notes]
    return systems


def _has_row_per_system(table: ScoreTable) -> bool:
    names = table.request.score or USUAL["score"]
    first = table.request.systems[0]
    wide = table.source.find(first) is not None or table.own_column(first, names) is not None
    return table.request.system is not None or (not wide and table.role("system") is not None)


def _fetch(table: ScoreTable, *, needs_id: bool) -> Runs:
    """Read the table, and give what describes the items as runs with no scores."""
    request, source, question = table.request, table.source, table.role("question")
    identifier = table.role("id", only=True)
    if (
        identifier is None
        and question is None
        and (needs_id or table.is_frame or request.human_file is not None)
    ):
        raise table.undecided("id")
    text, ids = table.question_text(question), table.take(identifier)
    fingerprints = None if text is None else table.want_fingerprint(text)
    is_prompt = (
        not request.question and question is not None and canonical(source.names[question]) == "prompt"
    )
    reference = table.role("reference")
    questions, references = (table.want_text(text), table.want(reference)) if request.texts else (None, None)
    criteria = None if reference is None or request.texts else table.want_value_fingerprint(reference)
    fields = {name: table.want(j) for name in request.groups if (j := source.find(name)) is not None}
    groupings = table.want_groupings()
    rows = table.fetch(ids or text or "(row_number() OVER ())::TEXT")
    return Runs(
        table.file,
        table.file,
        ids=table["id"],
        keys=table["key"],
        scores={},
        crashed=np.zeros(rows, bool),
        fingerprints=table[fingerprints],
        fingerprinted="prompt" if is_prompt else "question",
        criteria=table[criteria],
        questions=table[questions],
        references=table[references],
        fields={name: table[key] for name, key in fields.items()},
        groupings={name: table[key] for name, key in groupings.items()},
        place=source.place_among_filled,
    )


def _own(table: ScoreTable, system: str | None, names: Iterable[str]) -> int | None:
    """A system's column under one of these names. With no `system`, each row has only one."""
    return next(iter(table.present(names)), None) if system is None else table.own_column(system, names)


def _want_human(table: ScoreTable, system: str | None) -> Later:
    name = table.request.human_column
    key = None if name is None else table.want(_own(table, system, [name]))
    return lambda runs: runs if key is None else replace(runs, fields={**runs.fields, str(name): table[key]})


def _want_scores(
    table: ScoreTable, system: str | None, judges: Mapping[str, int], answer: int | None
) -> Later:
    """A run crashed if it has no score and no answer; without a column of answers, if it has an error."""
    scores = {name: table.want_scores(position) for name, position in judges.items()}
    silent = None if answer is None or answer in judges.values() else table.want_blank(answer)
    errors = table.want(_own(table, system, ["error"]))
    reasons, by_model = {}, set()
    for name in judges:
        # Beside "score", a plain "reason" is its own. Beside "exact_match", it may be another judge's.
        is_plain = len(judges) == 1 and (
            table.request.texts or loose(name).replace(" ", "_") in USUAL["score"]
        )
        position = _own(table, system, [*(f"{name}_{word}" for word in _REASONS), *_REASONS * is_plain])
        if position is not None and table.request.texts:
            reasons[name] = table.want(position)
        if (
            position is not None
            or words_of(name) & _MODEL_WORDS
            or (is_plain and table.present(_JUDGE_COLUMNS))
        ):
            by_model.add(name)

    def later(runs: Runs) -> Runs:
        columns, blank, failed = table.scores(scores), table[silent], table[errors]
        if failed is not None:
            failed = among(failed, {cell for cell in set(failed) if canonical(cell) not in _NO_ERROR})
        # With no judge, an empty answer may be just that.
        signs = failed if blank is None else blank if columns else None if failed is None else blank & failed
        crashed = runs.crashed if signs is None else signs.astype(bool)
        for column in columns.values():
            crashed[crashed] = [canonical(str(cell)) in GAPS for cell in column[crashed]]
        answered = None if blank is None else ~blank.astype(bool)
        explanations = {name: table[key] for name, key in reasons.items()}
        runs = replace(runs, by_model=frozenset(by_model))
        return replace(runs, scores=columns, crashed=crashed, answered=answered, explanations=explanations)

    return later


def _want_answers(table: ScoreTable, system: str | None, answer: int | None) -> Later:
    """All that a system did, for people to read: its answer, its conversation and the columns to show."""
    request, source = table.request, table.source
    if not request.texts:
        return lambda runs: runs

    def own_or_shared(name: str, *, needed: bool) -> str | None:
        own = None if system is None else table.own_column(system, [name])
        return table.want((source.position if needed else source.find)(name) if own is None else own)

    texts = table.want(answer)
    chats = own_or_shared(request.messages or "messages", needed=request.messages is not None)
    shown = {name: own_or_shared(name, needed=True) for name in request.show}

    def later(runs: Runs) -> Runs:
        none = [None] * len(runs.ids)
        turns = none if chats is None else list(map(read_chat, table[chats]))
        if request.messages or any(turns):
            if (unread := np.array([chat is None for chat in turns]) & (table[chats] != "")).any():
                raise ValueError(
                    f"{table.file}: some messages are not a JSON list of roles and contents, "
                    f"{runs.first(unread)}"
                )
        elif runs.questions is not None:
            turns = list(map(read_chat, runs.questions))
        if texts is None and not any(chat and chat[-1].role != "user" for chat in turns):
            return runs
        questions, answers = cells([""] * len(none) if runs.questions is None else runs.questions), []
        for row, (chat, text) in enumerate(zip(turns, none if texts is None else table[texts], strict=True)):
            if chat and (not questions[row] or read_chat(questions[row])):
                questions[row] = first_question(chat)
            response = chat_response(chat, questions[row], text or None) if chat else Response(text or "")
            extra = tuple((name, table[key][row]) for name, key in shown.items())
            answers.append(replace(response, shown=extra) if extra else response)
        if runs.fingerprints is None and any(turns):  # With the id, as many chats open with the same words.
            marks = [hash(pair) if pair[1] else 0 for pair in zip(runs.ids, questions, strict=True)]
            runs = replace(runs, fingerprints=np.array(marks), fingerprinted="prompt")
        return replace(runs, answers=cells(answers), questions=questions)

    return later


def _row_per_run(table: ScoreTable, remarks: Remarks, only_file: bool) -> list[Runs]:
    request, source = table.request, table.source
    add_human = _want_human(table, None)
    judges = {name: source.position(name) for name in request.score}
    if not judges and (found := table.role("score", only=True)) is not None:
        judges = {canonical(source.names[found]): found}
    if not judges and not request.texts:
        raise table.undecided("score")
    if request.id is not None and source.position(request.id) in judges.values():
        raise ValueError(f"{setting('id')} and {setting('score')} name the same column, {quoted(request.id)}")
    # Beside "response", a column called "answer" may be the reference, so people are not shown a guess.
    answer = table.role("answer", only=request.texts)
    add_scores, add_answers = _want_scores(table, None, judges, answer), _want_answers(table, None, answer)
    variants = {name: table.want(j) for name in _VARIANTS for j in table.present([name])}
    names = table.want(table.role("system"))
    epochs = {source.names[j]: table.want(j) for j in table.present(_EPOCHS)}
    runs = add_human(add_answers(add_scores(_fetch(table, needs_id=True))))
    if request.texts and runs.answers is None:
        raise table.undecided("answer")

    keep = np.ones(len(runs.ids), bool)
    for name, wanted in (("task", request.task), ("filter", request.filter)):
        if wanted is not None:
            column = table[variants.get(name)] if name in variants else cells([])
            keep &= column == choose(table.file, name, list(dict.fromkeys(column)), wanted, name)
    systems = [] if names is None else list(dict.fromkeys(table[names][keep]))
    if len(systems) > 1 and (only_file or request.system is not None):
        asked = systems[: 2 * MOST_SYSTEMS] + [name for name in request.systems if name in systems]
        parts = {system: keep & (table[names] == system) for system in asked}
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
        if words_of(" ".join(graders.values())) & _MODEL_WORDS:
            own = replace(own, by_model=frozenset(judges))
        by_system.append(replace(own, system=system, measures=measures, graders=graders))
        for name, key in epochs.items() if request.cluster is None and runs.fingerprints is None else ():
            if len(set(table[key][rows])) > 1 and len(set(own.ids)) == len(own.ids):
                remarks.block(
                    "dependent-items",
                    f"{quoted(name)} varies but no id repeats, so each row counts as a separate item. If the "
                    f"ids name runs, give the item's column with {setting('id')} or {setting('cluster')}.",
                )
    return by_system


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


def _answer_column(table: ScoreTable, system: str) -> int | None:
    own = table.own_column(system, [table.request.answer] if table.request.answer else USUAL["answer"])
    return table.source.find(system) if own is None else own


def _column_per_system(table: ScoreTable, remarks: Remarks) -> list[Runs]:
    request, source, plans, bare = table.request, table.source, {}, []
    shared = " ".join(sorted(set.intersection(*map(words_of, request.systems))))
    for system in request.systems:
        add_human, judges = _want_human(table, system), {}
        for name in request.score or ["score"]:
            position = table.own_column(system, [name] if request.score else USUAL["score"])
            # With no column such as old_score, `old` holds the scores, and `score` may say what they are.
            if position is None and not request.texts and not (request.score and table.present([name])):
                position = source.position(system)
                bare.append(system)
            if position is not None or request.score:
                judges[name] = source.position(f"{system}_{name}") if position is None else position
        answer = _answer_column(table, system)
        plans[system] = (
            add_human,
            _want_scores(table, system, judges, answer),
            _want_answers(table, system, answer),
        )
    if bare and not request.score and not words_of(shared) & set(USUAL["score"]):
        _refuse_predictions(table, bare)
    remarks.notes += [f"{table.file}: Read {listed(bare)} as scores, not as answers."] if bare else []
    measures = {"metric": {shared}} if bare and not request.score else {}
    runs = replace(_fetch(table, needs_id=False), measures=measures)
    return [
        human(answers(scores(replace(runs, system=name)))) for name, (human, scores, answers) in plans.items()
    ]


def _refuse_predictions(table: ScoreTable, systems: list[str]) -> None:
    """Beside a column of the same few values, those named only for the systems may be their answers."""
    request, source = table.request, table.source
    own = set().union(*(table.values(source.position(system), _MOST_CLASSES) for system in systems))
    scores, ids = numbers_in(own, request.range), table.role("id", only=True)
    for position in table.spare:
        labels = table.values(source.use(position), _MOST_CLASSES)
        classes = (
            numbers_in(labels, request.range) if position != ids and len(labels) <= _MOST_CLASSES else set()
        )
        alike = len(classes) > 1 and (classes == {0, 1} or classes <= scores or scores <= classes)
        if alike and scores and (are_verdicts(labels) or not are_verdicts(own)):
            raise ValueError(
                f"{table.file}: {listed(systems)} could be scores, or answers to set against "
                f"{quoted(source.names[position])}. If they are answers, add "
                f"{setting('truth', source.names[position])}. If they are scores, say what they measure, as "
                f"in {setting('score', 'accuracy')}"
            )


def _human_labels(table: ScoreTable) -> Callable[[Runs], dict[str, Cells]]:
    """People's classes or preferences are one more judge's, until `_without_human` takes them out."""
    request = table.request
    key = None if request.human_column is None else table.want(table.source.position(request.human_column))

    def later(runs: Runs) -> dict[str, Cells]:
        labels = table[key] if request.human_file is None else item_labels(request, runs.ids)
        return {} if labels is None else {request.human: labels}

    if request.human in (*request.labels, *request.preference, *request.systems):
        raise ValueError(f"{setting('human')} needs a column of its own, not {quoted(request.human)}")
    return later


def _without_human(runs: Runs, name: Any, written: Mapping[str, Cells]) -> Runs:
    if name not in written:
        return runs
    scores = dict(runs.scores)
    pairs = zip(scores.pop(name), written[name], strict=True)
    grades = cells(
        cell if canonical(cell) in CANNOT_TELL else "" if np.isnan(x) else f"{x:g}" for x, cell in pairs
    )
    return replace(runs, scores=scores, fields={**runs.fields, name: grades})


def _classes(table: ScoreTable, remarks: Remarks) -> list[Runs]:
    request, names = table.request, (*table.request.systems, *table.request.labels)
    positions = {name: table.source.position(name) for name in names}
    if len(set(positions.values())) < len(names):
        raise ValueError(f"the systems and the judges must be different columns, but are {listed(positions)}")
    keys, human_labels = {name: table.want(j) for name, j in positions.items()}, _human_labels(table)
    runs = _fetch(table, needs_id=False)
    human = human_labels(runs)
    missing = {"", *CANNOT_TELL, *map(canonical, request.missing)}
    labels = checked_labels(
        table.source,
        count_groups(table.source, positions),
        positions,
        gold=next(((name, Counter(column)) for name, column in human.items()), None),
        classes=request.classes or None,
        is_empty=lambda cell: canonical(cell) in missing,
    )
    remarks.notes += labels.notes
    remarks.blockers += labels.blockers
    remarks.classes = tuple(map(str, labels.classes))
    columns = {name: table[key] for name, key in keys.items()} | human
    systems = class_scores(runs, columns, labels.class_of, request.systems)
    return [_without_human(own, request.human, human) for own in systems]


def _preferences(table: ScoreTable, remarks: Remarks) -> list[Runs]:
    request, source = table.request, table.source
    if set(map(canonical, request.sides)) == set(map(canonical, request.systems)) and not any(
        map(is_side_mark, request.sides)
    ):
        request = replace(request, sides=())  # A system's name means that system, whichever side it is on.
    judges = {name: table.want(source.position(name)) for name in request.preference}
    human_labels, naming = _human_labels(table), table.naming(request.systems)
    pair = next((names for names in PAIR_COLUMNS if len(table.present(names)) == 2), None)
    # Columns that bear the systems' own names may hold their answers.
    if pair and set(map(source.find, pair)) == set(map(source.find, request.systems)) - set(naming):
        pair = None
    if pair is None and request.sides and len(naming) > 1:
        raise ValueError(
            f"{table.file}: the systems may change sides from row to row, as they are named in "
            f"{listed(source.names[j] for j in naming)}. Call the columns that name the two sides model_a "
            f"and model_b, or remove those columns if {setting('sides')} holds for every row"
        )
    sides = request.systems if pair is None else [name[-1] for name in pair]
    players = [table.want(source.position(name)) for name in pair or ()]
    add_answers = [_want_answers(table, side, _answer_column(table, side)) for side in sides]
    runs = _fetch(table, needs_id=False)
    shown, human = [add(runs) for add in add_answers], human_labels(runs)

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
            remarks.notes.append(f"Left out the {int((~keep).sum()):,} rows about other pairs of systems.")
    runs = replace(shown[0], scores={name: table[key] for name, key in judges.items()} | human).only(keep)
    texts = [side.answers[keep] for side in shown if side.answers is not None]
    systems = preference_scores(runs, pair or request.systems, swapped[keep], texts, request)
    return [_without_human(own, request.human, runs.scores if human else {}) for own in systems]
