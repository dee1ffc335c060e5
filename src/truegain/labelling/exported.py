"""Grades that come back from `audit export`. As with reuse, each holds only for what was graded, and how."""

import hashlib
import json
from collections.abc import Hashable, Sequence
from dataclasses import replace

from truegain.core.settings import setting
from truegain.core.wording import counted, named
from truegain.evidence.audit_contents import CANNOT_TELL, Grade, Item, Settings, stored_answer
from truegain.labelling.reuse import grading_terms, matched_by_id_alone, what_is_graded
from truegain.reading.grades import grade_value
from truegain.reading.human import GRADE_KEY, Row


def grade_key(settings: Settings, item: Item, system: int) -> str:
    """Two digests: of the task, scale and instructions, and of the question, reference and answers."""
    return f"{_digest(grading_terms(settings))[:8]}-{_digest(what_is_graded(settings, item, system))[:16]}"


def scale_in_words(settings: Settings) -> tuple[list[str], list[float]]:
    """What an export calls each grade, and its number."""
    if settings.ask == "better":
        return ["worse", "tie", "better"], [settings.grades[0], 0.5, settings.grades[-1]]
    return (settings.choices, settings.grades) if settings.ask == "grade" else (["0", "1"], [0.0, 1.0])


def with_exported(settings: Settings, items: list[Item], rows: Sequence[Row]) -> tuple[Settings, list[Item]]:
    """Give each answer the grade that an export's `rows` hold for it."""
    anyway = f"delete its column {named(GRADE_KEY)}"
    if settings.human_is_random:
        raise ValueError(
            f"an audit chose the items in this export, and when to stop, so they are no random sample. Leave "
            f"out {setting('human_is_random')} or, if that audit was itself of a random sample, {anyway}"
        )
    terms = _digest(grading_terms(settings))[:8]
    if not (alike := [row for row in rows if row[GRADE_KEY].startswith(terms)]):
        raise ValueError(
            "the exported grades were given under another task, scale or instructions. Give the same "
            f"{setting('ask')}, {setting('grades')} and {setting('instructions')} as then or, if each grade "
            f"still means the same, {anyway}"
        )
    known: dict[str, Grade] = {}
    for row in alike:
        if (value := grade_value(row["grade"], *scale_in_words(settings))) is not None:
            grade: Grade = CANNOT_TELL if isinstance(value, str) else value
            if known.setdefault(row[GRADE_KEY], grade) != grade:
                raise ValueError(_contradiction(row["id"]))
    used, filled = set(), []
    for item in items:
        earlier = list(item.earlier or [None] * len(item.answers))
        for system in range(len(item.answers)):
            gradable = not item.absent if settings.ask == "better" else item.answers[system] is not None
            if gradable and (key := grade_key(settings, item, system)) in known:
                if earlier[system] not in (None, known[key]):
                    raise ValueError(_contradiction(item.id))
                earlier[system] = known[key]
                used.add(key)
        if settings.ask == "better" and not _is_one_preference(earlier):
            raise ValueError(f"the two rows of id {named(item.id)} in the export must state one preference")
        filled.append(replace(item, earlier=earlier) if any(g is not None for g in earlier) else item)
    if not used:
        raise ValueError("no exported grade is of these questions, references and answers")
    unused = sum(row[GRADE_KEY] not in used for row in rows)
    notes = [f"Left out {counted(unused, 'exported grade')} of other answers, scales or instructions."]
    notes = [*settings.notes, *notes * bool(unused)]
    blockers = [*settings.blockers, *matched_by_id_alone(items, filled)]
    return replace(settings, notes=notes, blockers=blockers, audited_before=True), filled


def _is_one_preference(grades: list[Grade | None]) -> bool:
    return set(grades) in ({None}, {CANNOT_TELL}, {0.5}, {0, 1})


def _contradiction(name: str) -> str:
    return (
        f"people gave one answer to id {named(name)} two grades. Keep one, by a rule that does not look at "
        f"whose answer it is, or give the audit files to {setting('reuse')}, which keeps the earliest"
    )


def _digest(value: Hashable) -> str:
    return hashlib.sha256(json.dumps(value, default=stored_answer).encode()).hexdigest()
