"""From a table and each system's plan to runs, with what describes their items."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

import numpy as np

from truegain.core.spelling import canonical
from truegain.core.transcript import Response
from truegain.reading.dependence import MOST_SOURCES, source_cells
from truegain.reading.grades import GAPS, NO_ERROR
from truegain.reading.names import (
    may_be_a_setting,
    own_name,
)
from truegain.reading.runs import Mask, Runs, cells, is_in
from truegain.reading.scan import fingerprint, hashed, value_of
from truegain.reading.table import Plan, Table
from truegain.reading.transcripts import chat_response, first_question, read_chat


def fetch_runs(table: Table, plans: Mapping[str | None, Plan]) -> list[Runs]:
    """Read the table, and give the runs that each system's plan describes."""
    request, source, question = table.request, table.source, table.role("question")
    identifier = table.role("id", only=True, unusual=None in plans and question is None)
    if identifier is question is None and (None in plans or table.is_frame or request.human_file is not None):
        raise table.undecided("id")
    text = None if question is None else _question(table, question)
    ids = table.take(identifier) or text or "(row_number() OVER ())::TEXT"
    shared: Plan = {"fingerprints": text and fingerprint(text)}
    if request.texts:
        shared |= {"questions": text, "references": table.take(table.role("reference"))}
    groups = {name: table.take(source.find(name)) for name in request.groups}
    slices = {j: source.names[j] for j in map(source.find, request.by) if j is not None}
    if not table.is_counted:
        shared["groupings"] = source_cells(source, table.spare | slices, identifier, request)
    whole = {
        k: shared | plan | {"fields": groups | plan.get("fields", {}), "settings": _settings(table, system)}
        for k, (system, plan) in enumerate(plans.items())
    }
    found = table.fetch(whole, ids)
    is_prompt = not request.question and question is not None and question == source.find("prompt")
    return [
        _runs(table, system or table.file, found[k] | {"ids": found["ids"], "keys": found["keys"]}, is_prompt)
        for k, system in enumerate(plans)
    ]


def _question(table: Table, position: int) -> str:
    """In the Alpaca layout a question is split between "instruction" and "input"."""
    is_input = table.request.question is None and position == table.source.find("input")
    parts = [*table.present(["instruction"] if is_input else []), position]
    filled = ", ".join(f"nullif({table.take(j)}, '')" for j in parts)
    return f"concat_ws(chr(10) || chr(10), {filled})"


def _settings(table: Table, system: str | None) -> Plan:
    """Hashes of the system's own spare columns that may say how it was run."""
    names = {j: name if system is None else own_name(name, [system]) for j, name in table.spare.items()}
    columns = [(j, name) for j, name in names.items() if name and may_be_a_setting(name)][:MOST_SOURCES]
    return {canonical(name): hashed(value_of(f"c{table.source.use(j)}")) for j, name in columns}


def _runs(table: Table, system: str, columns: Plan, is_prompt: bool) -> Runs:
    if "prompts" in columns and "fingerprints" not in columns:
        columns["fingerprints"], is_prompt = columns["prompts"], True
    runs = Runs(
        system,
        table.file,
        crashed=_crashes(columns),
        fingerprinted="prompt" if is_prompt else "question",
        place=table.source.place_among_filled,
        **{part.name: columns[part.name] for part in fields(Runs) if part.name in columns},
    )
    return _with_answers(runs, columns, table.request.messages is not None) if "shown" in columns else runs


def _crashes(columns: Plan) -> Mask:
    """An empty answer is a crash beside an error or no score. With no answers, it takes both of those."""
    failed = np.zeros(len(columns["ids"]), bool)
    if (errors := columns.get("errors")) is not None:
        failed = is_in(errors, {cell for cell in set(errors) if canonical(cell) not in NO_ERROR})
    blank = ~columns["answered"] if "answered" in columns else None
    # With no judge, an empty answer may be just that.
    crashed = failed.copy() if blank is None else blank & bool(columns["scores"])
    for column in columns["scores"].values():
        crashed[crashed] = [canonical(str(cell)) in GAPS for cell in column[crashed]]
    return crashed if blank is None else crashed | (blank & failed)


def _with_answers(runs: Runs, columns: Plan, has_chats: bool) -> Runs:
    none: Sequence[None] = [None] * len(runs.ids)
    turns = list(map(read_chat, columns.get("chats", none)))
    if has_chats or any(turns):
        if (unread := np.array([chat is None for chat in turns]) & (columns["chats"] != "")).any():
            raise ValueError(
                f"{runs.file}: some messages are not a JSON list of roles and contents, {runs.first(unread)}"
            )
    elif runs.questions is not None:
        turns = list(map(read_chat, runs.questions))
    if "texts" not in columns and not any(chat and chat[-1].role != "user" for chat in turns):
        return runs
    questions, answers = cells([""] * len(none) if runs.questions is None else runs.questions), []
    for row, (chat, text) in enumerate(zip(turns, columns.get("texts", none), strict=True)):
        if chat and (not questions[row] or read_chat(questions[row])):
            questions[row] = first_question(chat)
        response = chat_response(chat, questions[row], text or None) if chat else Response(text or "")
        shown = tuple((name, column[row]) for name, column in columns["shown"].items())
        answers.append(replace(response, shown=shown) if shown else response)
    if runs.fingerprints is None and any(turns):  # With the id, as many chats open with the same words.
        marks = [hash(pair) if pair[1] else 0 for pair in zip(runs.ids, questions, strict=True)]
        runs = replace(runs, fingerprints=np.array(marks), fingerprinted="prompt")
    return replace(runs, answers=cells(answers), questions=questions)
