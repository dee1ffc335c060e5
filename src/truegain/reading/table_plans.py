"""Where a table has one system's grades, its answers and how it was run.

Throughout, `system` names a system that has columns of its own. It is None if each row is of just one.
"""

from truegain.core.spelling import canonical
from truegain.reading.grades import NO_ERROR, VERDICTS
from truegain.reading.lookalikes import refuse_confidences
from truegain.reading.names import (
    CONDUCT,
    EPOCHS,
    GRADERS,
    NO_CONDUCT,
    TRUTHS,
    USUAL,
    VARIANTS,
    is_answer_name,
    words_of,
)
from truegain.reading.scan import fingerprint, hashed, value_of
from truegain.reading.table import Plan, Table

_REASONS = ("explanation", "reason", "rationale")
_REFERENCES = (
    *USUAL["reference"],
    "gold",
    "gold_answer",
    "gold_label",
    "truth",
    "true_label",
    "correct_answer",
)
_NO_ANSWER = r"(?i)^\W*($|(nan|null)$|\w* ?(error|exception|timeout|traceback)( code)?(\W*$|[:(\]]| [(\d]))"
# A refusal or an "I don't know" is the model's own, however often it recurs. These are its first letters.
_OWN_VOICE = (
    "^((im|iam)?sorry(but)?|unfortunately)?(i(dont|donot|can|a?mnot|a?munable|wont)|asanai|sure|"
    "the(provided|given)?context|notenough|insufficient|unanswerable)"
)
_STATUSES = [
    "error",
    "exception",
    "status",
    "status_code",
    "http_status",
    "fallback",
    "finish_reason",
    "stop_reason",
    "truncated",
    "timed_out",
]
_WENT_WELL: tuple[str, ...] = (
    *sorted(NO_ERROR),
    "0.0",
    "200.0",
    "no",
    "ok",
    "success",
    "completed",
    "done",
    "pass",
    "passed",
)
_WENT_WELL += ("stop", "end_turn", "stop_sequence", "tool_calls", "tool_use")
_SIGNS = dict.fromkeys(_STATUSES, f"NOT IN {_WENT_WELL}")
_SIGNS |= dict.fromkeys(("success", "succeeded", "ok", "completed"), "IN ('false', '0.0', 'no')")


def plan_grades(table: Table, system: str | None) -> Plan:
    request, source = table.request, table.source
    human = None if request.human_column is None else table.own(system, [request.human_column])
    if human is None and request.alone and request.human_column:
        human = source.find(request.human_column)
    plan: Plan = {"fields": {request.human_column: table.take(human)}, "explanations": {}}
    judges = _shared_judges(table) if system is None else _own_judges(table, system)
    for position in () if request.score else judges.values():
        refuse_confidences(table, position)
    # Beside "response", a column called "answer" may be the reference, so people are not shown a guess.
    answer = (
        table.role("answer", only=request.texts, unusual=True) if system is None else table.answers(system)
    )
    plan["scores"] = {name: table.scores(j) for name, j in judges.items()}
    plan["errors"] = None if (errors := table.own(system, ["error"])) is None else f"c{errors}"
    signs = _signs_of_failure(table, system)
    for name in judges:
        if reasons := table.take(_reasons(table, system, name, alone=len(judges) == 1)):
            plan["explanations"][name] = reasons if request.texts else fingerprint(reasons)
    if answer is not None and answer not in judges.values():
        calls = (j for name in CONDUCT if (j := table.own(system, [name])) is not None)
        acted = " OR ".join(f"trim(c{j}) NOT IN {NO_CONDUCT}" for j in calls) or "false"
        start = f"left({table.take(answer)}, 60)"
        letters = f"lower(left(regexp_replace({start}, '[^\\pL]', '', 'g'), 20))"
        plan["answered"] = f"trim(c{answer}) <> '' OR {acted}"
        plan["openings"] = f"if(regexp_matches({letters}, '{_OWN_VOICE}'), 0, {hashed(letters)})"
        signs.append(f"regexp_matches({start}, '{_NO_ANSWER}') AND NOT ({acted})")
        plan["said"] = None if request.texts else _said(table, system, answer)
    plan["failed"] = " OR ".join(signs) or None
    return plan | _plan_texts(table, system, answer) | _plan_setup(table, system)


def plan_choices(table: Table, system: str | None) -> Plan:
    """For classes, or one side of a preference. People's choices are one more judge's until scored."""
    request, source = table.request, table.source
    judges = filter(None, (*request.labels, *request.preference, request.human_column))
    plan: Plan = {"scores": {name: table.take(source.position(name)) for name in judges}}
    if system is not None and request.preference:
        return plan | _plan_texts(table, system, table.answers(system))
    plan["failed"] = " OR ".join(_signs_of_failure(table, system)) or None
    if system is not None:
        return plan | {"answers": table.take(source.position(system))}
    if (answers := table.take(table.role("answer", only=True, unusual=True))) is None:
        raise table.undecided("answer")
    truths = fingerprint(value_of(plan["scores"][request.labels[0]]))
    return plan | _plan_setup(table, None) | {"answers": answers, "criteria": truths}


def plan_counted(table: Table) -> Plan:
    """For a file whose labels are counted elsewhere: only what shows how it was run."""
    return {
        "scores": {},
        "failed": " OR ".join(_signs_of_failure(table, None)) or None,
        **_plan_setup(table, None),
    }


def _signs_of_failure(table: Table, system: str | None) -> list[str]:
    columns = {name: table.take(table.own(system, [name])) for name in _SIGNS}
    return [f"{value_of(column)} {_SIGNS[name]}" for name, column in columns.items() if column]


def _shared_judges(table: Table) -> dict[str, int]:
    request, source = table.request, table.source
    if request.score:
        return {name: source.position(name) for name in request.score}
    found = table.role("score", only=True, unusual=not request.texts)
    if found is None and not request.texts:
        raise table.undecided("score")
    return {} if found is None else {canonical(source.names[found]): found}


def _own_judges(table: Table, system: str) -> dict[str, int]:
    request, source, judges = table.request, table.source, {}
    for name in request.score or ["score"]:
        found = table.own(system, [name] if request.score else USUAL["score"])
        # With no column such as old_score, `old` holds the scores, and `score` may say what they are.
        if found is None and not request.texts and not (request.score and table.present([name])):
            found = source.position(system)
        if found is not None or request.score:
            judges[name] = source.position(f"{system}_{name}") if found is None else found
    return judges


def _reasons(table: Table, system: str | None, judge: str, *, alone: bool) -> int | None:
    """Beside "score", a plain "reason" is its own. Beside "exact_match", it may be another judge's."""
    is_plain = alone and (table.request.texts or words_of(judge) <= words_of(" ".join(USUAL["score"])))
    return table.own(system, [*(f"{judge}_{word}" for word in _REASONS), *_REASONS * is_plain])


def _said(table: Table, system: str | None, answer: int) -> str | None:
    """A hash of all that a system did, unless the column that was taken for that may be the reference."""
    if system is None and table.request.answer is None:
        is_plain = answer == table.source.find("answer")
        rivals = [
            name for name in table.spare.values() if is_answer_name(name) and canonical(name) != "answer"
        ]
        if rivals or (is_plain and not table.present(_REFERENCES)):
            return None
    conduct = (table.own(system, [name]) for name in ("messages", *CONDUCT))
    return hashed(
        f"trim(concat({', '.join(f'c{j}' for j in (*conduct, answer) if j is not None)}), ' \t\r\n')"
    )


def _plan_texts(table: Table, system: str | None, answer: int | None) -> Plan:
    """All that a system did, for people to read: its answer, its conversation and the columns to show."""
    request, source = table.request, table.source
    if not request.texts:
        return {}

    def own_or_shared(name: str, *, needed: bool) -> str | None:
        own = None if system is None else table.own(system, [name])
        return table.take((source.position if needed else source.find)(name) if own is None else own)

    texts = table.take(answer)
    chats = own_or_shared(request.messages or "messages", needed=bool(request.messages))
    shown = {name: own_or_shared(name, needed=True) for name in request.show}
    for name in CONDUCT if chats is None else ():
        shown.setdefault(name, table.take(table.own(system, [name])))
    return {"texts": texts, "chats": chats, "shown": shown}


def _plan_setup(table: Table, system: str | None) -> Plan:
    """How a system was asked and graded, by its own columns or by those that all share."""

    def find(*names: str) -> int | None:
        found = (table.own(whose, [name]) for whose in (system, None) for name in names)
        return next((position for position in found if position is not None), None)

    request, names = table.request, (*VARIANTS, *GRADERS, *(EPOCHS if system is None else ()))
    plan: Plan = {"setup": {name: f"c{j}" for name in names if (j := find(name)) is not None}}
    reference = find(*_REFERENCES, *TRUTHS)
    if request.reference and not request.texts and (reference := find(request.reference)) is None:
        reference = table.source.position(request.reference)
    if reference is not None and not request.texts:
        key = value_of(f"c{reference}")
        may_be_grade = reference == table.source.find("label")  # as when it says PASS
        plan["criteria"] = fingerprint(
            f"if({key} IN {tuple(sorted(VERDICTS))}, '', {key})" if may_be_grade else key
        )
    if system is not None and (prompt := table.own(system, ["prompt"])) is not None:
        plan["prompts"] = fingerprint(f"c{prompt}")
    return plan
