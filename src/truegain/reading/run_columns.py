"""From the columns of a table to runs: what describes the item, the grades, and all that a system did."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np

from truegain.core.spelling import canonical
from truegain.core.transcript import Response
from truegain.reading.grades import GAPS
from truegain.reading.headers import USUAL, words_of
from truegain.reading.runs import Runs, cells, is_in
from truegain.reading.scan import fingerprint
from truegain.reading.score_columns import ScoreTable
from truegain.reading.transcripts import chat_response, first_question, read_chat

_REASONS = ("explanation", "reason", "rationale")
_ANSWER_KEYS = ("gold", "gold_answer", "gold_label", "truth", "true_label", "correct_answer")
_NO_ERROR = {"", "na", "n/a", "nan", "none", "null", "false", "0"}
# What an agent did. Unseen, it would make a tie of two runs that end in the same words.
_CONDUCT = ("tool_calls", "tool_call", "function_call", "function_calls", "actions", "trajectory")

# Columns are fetched in one pass, so each step says what it wants and returns how to add that to the runs.
Later = Callable[[Runs], Runs]


def fetch_runs(table: ScoreTable, *, needs_id: bool) -> Runs:
    """Read the table, and give what describes the items as runs with no scores."""
    request, source, question = table.request, table.source, table.role("question")
    identifier = table.role("id", only=True, unusual=needs_id and question is None)
    needs_id = needs_id or table.is_frame or request.human_file is not None
    if needs_id and identifier is None and question is None:
        raise table.undecided("id")
    text = None if question is None else table.question_text(question)
    ids = text if identifier is None else table.take(identifier)
    fingerprints = text and table.want_text(fingerprint(text))
    is_prompt = (
        not request.question and question is not None and canonical(source.names[question]) == "prompt"
    )
    reference = table.role("reference") if request.texts or request.reference else None
    questions = table.want_text(text) if text and request.texts else None
    references = table.want(reference) if request.texts else None
    fields = {name: table.want(j) for name in request.groups if (j := source.find(name)) is not None}
    groupings = table.want_groupings()
    rows = table.fetch(ids or "(row_number() OVER ())::TEXT")
    return Runs(
        table.file,
        table.file,
        ids=table["id"],
        keys=table["key"],
        scores={},
        crashed=np.zeros(rows, bool),
        fingerprints=table[fingerprints],
        fingerprinted="prompt" if is_prompt else "question",
        questions=table[questions],
        references=table[references],
        fields={name: table[key] for name, key in fields.items()},
        groupings={name: table[key] for name, key in groupings.items()},
        place=source.place_among_filled,
    )


def _own(table: ScoreTable, system: str | None, names: Iterable[str]) -> int | None:
    """A system's column under one of these names. With no `system`, each row has only one."""
    return next(iter(table.present(names)), None) if system is None else table.own_column(system, names)


def want_setup(table: ScoreTable, system: str | None, names: Iterable[str]) -> Later:
    """What a system was asked and graded against, and these other columns, its own or shared."""

    def find(*names: str) -> int | None:
        found = (_own(table, whose, [name]) for whose in (system, None) for name in names)
        return next((position for position in found if position is not None), None)

    keys = {name: table.want_text(f"c{j}") for name in names if (j := find(name)) is not None}
    request = table.request
    reference = find(request.reference) if request.reference else find(*USUAL["reference"], *_ANSWER_KEYS)
    # Formats write 1 and true in different ways.
    value = f"coalesce(TRY_CAST(c{reference} AS DOUBLE)::TEXT, lower(c{reference}))"
    criteria = None if reference is None or request.texts else table.want_text(fingerprint(value))
    prompt = None if system is None else _own(table, system, ["prompt"])
    prompts = None if prompt is None else table.want_text(fingerprint(f"c{prompt}"))

    def later(runs: Runs) -> Runs:
        if runs.fingerprints is None and prompts is not None:
            runs = replace(runs, fingerprints=table[prompts], fingerprinted="prompt")
        return replace(runs, criteria=table[criteria], setup={name: table[key] for name, key in keys.items()})

    return later


def want_human(table: ScoreTable, system: str | None) -> Later:
    name = table.request.human_column
    position = None if name is None else _own(table, system, [name])
    if name is not None and position is None and table.request.alone:
        position = table.source.find(name)
    key = table.want(position)
    return lambda runs: runs if key is None else replace(runs, fields={**runs.fields, str(name): table[key]})


def want_grades(
    table: ScoreTable, system: str | None, judges: Mapping[str, int], answer: int | None
) -> Later:
    """An empty answer is a crash beside an error or no score. With no answers, it takes both of those."""
    scores = {name: table.want_scores(position) for name, position in judges.items()}
    silent = None
    if answer is not None and answer not in judges.values():
        silent = table.want_text(f"trim({table.take(answer)}) = ''")
    errors, keys = table.want(_own(table, system, ["error"])), {}
    for name in judges:
        if (j := _reasons(table, system, name, alone=len(judges) == 1)) is not None:
            keys[name] = table.want(j) if table.request.texts else table.want_text(fingerprint(table.take(j)))

    def later(runs: Runs) -> Runs:
        columns, blank, failed = table.scores(scores), table[silent], runs.crashed
        if errors is not None:
            failed = is_in(
                table[errors], {cell for cell in set(table[errors]) if canonical(cell) not in _NO_ERROR}
            )
        # With no judge, an empty answer may be just that.
        crashed = failed.copy() if blank is None else blank.astype(bool) & bool(columns)
        for column in columns.values():
            crashed[crashed] = [canonical(str(cell)) in GAPS for cell in column[crashed]]
        if blank is not None:
            runs = replace(runs, answered=~blank.astype(bool))
            crashed |= blank.astype(bool) & failed
        explanations = {name: table[key] for name, key in keys.items()}
        return replace(runs, scores=columns, crashed=crashed, explanations=explanations)

    return later


def _reasons(table: ScoreTable, system: str | None, judge: str, *, alone: bool) -> int | None:
    """Beside "score", a plain "reason" is its own. Beside "exact_match", it may be another judge's."""
    is_plain = alone and (table.request.texts or words_of(judge) <= words_of(" ".join(USUAL["score"])))
    return _own(table, system, [*(f"{judge}_{word}" for word in _REASONS), *_REASONS * is_plain])


def want_answers(table: ScoreTable, system: str | None, answer: int | None) -> Later:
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
    if chats is None:
        conduct = {name: table.want(_own(table, system, [name])) for name in _CONDUCT}
        shown |= {name: key for name, key in conduct.items() if key not in (None, *shown.values())}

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
