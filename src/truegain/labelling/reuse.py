"""Grades from earlier audit files, or from their exports. A grade belongs to what was graded and how."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from truegain.core.gate import Blocker
from truegain.core.label_faults import DECISIVE_ROWS
from truegain.core.settings import setting
from truegain.core.wording import counted, listed, named
from truegain.evidence.audit_contents import (
    CANNOT_TELL,
    Grade,
    Item,
    Settings,
    stand_in_question,
    stored_answer,
)
from truegain.evidence.audit_file import AuditFile
from truegain.evidence.audit_state import Answers
from truegain.reading.grades import grade_value
from truegain.reading.human import GRADE_KEY, Row

# When it was given, and the grade.
_Dated = tuple[float, Grade]


def reuse_grades(settings: Settings, items: list[Item], paths: Sequence[Path]) -> tuple[Settings, list[Item]]:
    """Give each ungraded answer the first grade that it ever got, whatever the order of `paths`."""
    found, subjects, unlike = defaultdict[Hashable, list[_Dated]](list), set[Hashable](), []
    repeated: dict[str, set[tuple[int, int]]] = {}
    for path in paths:
        with AuditFile(path) as file:
            if file.is_record:
                raise ValueError(f"{path} is an audit's record, which holds no answers. Give the audit file")
            if not (alike := _grading_terms(file.settings) == _grading_terms(settings)):
                unlike.append(path.name)
            if alike and settings.scope == "set" and _question(file.settings) == _question(settings):
                stored = list(file.items())
                if [item.scores for item in stored] == [item.scores for item in items]:  # They key the draws.
                    repeated[path.name] = _known_beforehand(stored)
            for item, graded, dated in _grades_in(file):
                subjects.add(_subject(item))
                if alike:
                    found[graded].append(dated)
    reused, conflicts, opposite = set[Hashable](), set[Hashable](), dict[Hashable, bool]()
    half_the_scale = abs(settings.grades[-1] - settings.grades[0]) / 2

    def first_grade(item: Item, system: int, given: Grade | None) -> Grade | None:
        grades = found.get(graded := _what_is_graded(settings, item, system), [])
        if len(numbers := _gradings([*grades, (-math.inf, given)])) > 1:
            opposite[graded] = max(numbers) - min(numbers) > half_the_scale
        if grades and given is None:
            given = min(grades, key=lambda dated: (dated[0], str(dated[1])))[1]
            reused.add(graded)
        conflicts.update(graded for _, grade in grades if grade != given)
        return given

    settings, filled = _filled(settings, items, first_grade)
    notes = [f"Reused from {counted(len(paths), 'earlier audit')}: {counted(len(reused), 'grade')}."]
    if conflicts:
        notes.append(
            f"Graded differently at different times: {counted(len(conflicts), 'answer')}. The first stands."
        )
    if (turned := sum(opposite.values())) >= DECISIVE_ROWS and 2 * turned > len(opposite):
        message = (
            f"Of {counted(len(opposite), 'answer')} graded more than once, {turned:,} got opposite grades. "
            f"One audit may have been graded the wrong way round: leave it out of {setting('reuse')}."
        )
        settings = replace(settings, blockers=[*settings.blockers, Blocker("reversed-grades", message)])
    if unlike:
        notes.append(f"Not reused, as the scale or the instructions were different: {listed(unlike, 3)}.")
    if repeated:
        # Fresh draws would give one question a second chance, each time that it is started again.
        name = min(repeated, key=lambda each: (len(repeated[each]), each))
        filled = [_recalling(item, row, repeated[name]) for row, item in enumerate(filled)]
        notes.append(
            f"This asks what {named(name)} asked of the same answers, so it carries on with its draws."
        )
    before = any(_subject(item) in subjects for item in items)
    return replace(settings, notes=[*settings.notes, *notes], audited_before=before), filled


def _gradings(grades: Sequence[tuple[float, Grade | None]]) -> list[float]:
    """A number for each time that an answer was graded. An undated grade may be a reused copy."""
    dated = [grade for at, grade in set(grades) if at > -math.inf]
    undated = {grade for _, grade in grades}.difference(dated)
    return [grade for grade in (*dated, *undated) if isinstance(grade, int | float)]


def with_exported(settings: Settings, items: list[Item], rows: Sequence[Row]) -> tuple[Settings, list[Item]]:
    """Give each answer the grade that an export's `rows` hold for it."""
    anyway = f"delete its column {named(GRADE_KEY)}"
    if settings.human_is_random:
        raise ValueError(
            f"an audit chose the items in this export, and when to stop, so they are no random sample. Leave "
            f"out {setting('human_is_random')} or, if that audit was itself of a random sample, {anyway}"
        )
    terms = _digest(_grading_terms(settings))[:8]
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
    used = set()

    def exported_grade(item: Item, system: int, given: Grade | None) -> Grade | None:
        if (key := grade_key(settings, item, system)) not in known:
            return given
        if given not in (None, known[key]):
            raise ValueError(_contradiction(item.id))
        used.add(key)
        return known[key]

    settings, filled = _filled(settings, items, exported_grade)
    for item in filled if settings.ask == "better" else ():
        if item.earlier and set(item.earlier) not in ({None}, {CANNOT_TELL}, {0.5}, {0, 1}):
            raise ValueError(f"the two rows of id {named(item.id)} in the export must state one preference")
    if not used:
        raise ValueError("no exported grade is of these questions, references and answers")
    unused = sum(row[GRADE_KEY] not in used for row in rows)
    notes = [f"Left out {counted(unused, 'exported grade')} of other answers, scales or instructions."]
    return replace(settings, notes=[*settings.notes, *notes * bool(unused)], audited_before=True), filled


def grade_key(settings: Settings, item: Item, system: int) -> str:
    """Two digests: of the task, scale and instructions, and of the question, reference and answers."""
    return f"{_digest(_grading_terms(settings))[:8]}-{_digest(_what_is_graded(settings, item, system))[:16]}"


def scale_in_words(settings: Settings) -> tuple[list[str], list[float]]:
    """What an export calls each grade, and its number."""
    if settings.ask == "better":
        return ["worse", "tie", "better"], [settings.grades[0], 0.5, settings.grades[-1]]
    return (settings.choices, settings.grades) if settings.ask == "grade" else (["0", "1"], [0.0, 1.0])


def _filled(
    settings: Settings, items: list[Item], grade_of: Callable[[Item, int, Grade | None], Grade | None]
) -> tuple[Settings, list[Item]]:
    """Give each answer the grade that `grade_of` finds for it, given the one that it has."""
    filled, by_id_alone = [], 0
    for item in items:
        before = item.earlier or [None] * len(item.answers)
        gradable = [
            not item.absent if settings.ask == "better" else each is not None for each in item.answers
        ]
        after = [grade_of(item, s, grade) if gradable[s] else grade for s, grade in enumerate(before)]
        filled.append(item if after == before else replace(item, earlier=after))
        by_id_alone += (
            after != before and item.question in ("", stand_in_question(item.id)) and not item.reference
        )
    message = (
        f"Only the id ties earlier grades to {counted(by_id_alone, 'item')}, and other items could have "
        f"had the same ids. Name the text of the items with {setting('question', 'COL')}."
    )
    doubts = [Blocker("different-questions", message)] * bool(by_id_alone)
    return replace(settings, blockers=[*settings.blockers, *doubts]), filled


def _grading_terms(settings: Settings) -> Hashable:
    scale = sorted(settings.choices) if settings.ask == "class" else settings.choices
    return settings.ask, tuple(scale), tuple(settings.grades), tuple(settings.instructions.split())


def _question(settings: Settings) -> Hashable:
    """The salt stands for the answers."""
    fixed = ("salt", "seed", "scope", "bar", "best", "alpha", "margin", "tolerance", "human_is_random")
    return tuple(getattr(settings, name) for name in fixed)


def _known_beforehand(items: list[Item]) -> set[tuple[int, int]]:
    return {
        (row, system)
        for row, item in enumerate(items)
        for system, grade in enumerate(item.earlier)
        if grade is not None and system not in item.recalled
    }


def _recalling(item: Item, row: int, known: set[tuple[int, int]]) -> Item:
    since = [s for s, grade in enumerate(item.earlier) if grade is not None and (row, s) not in known]
    return replace(item, recalled=since) if since else item


def _subject(item: Item) -> Hashable:
    # Without its question, only the id tells one item's "yes" from another's.
    return item.question or ("id", item.id), item.reference


def _what_is_graded(settings: Settings, item: Item, system: int) -> Hashable:
    """What a system's grade is a grade of. A preference is about two answers."""
    answer = item.answers[system]
    if settings.ask == "class":
        return _subject(item), answer and answer.text
    return _subject(item), answer, item.answers[1 - system] if settings.ask == "better" else None


def _grades_in(file: AuditFile) -> Iterator[tuple[Item, Hashable, _Dated]]:
    settings, by_row = file.settings, defaultdict(list)
    for task, answer in Answers(file).final.items():
        # Version 1 did not say which answer a "cannot tell" was about.
        if not task.second and answer.picks is not None:
            by_row[task.row].append(answer)
    for row, item in file.graded_items(by_row):
        for at, grades in [
            (-math.inf, item.earlier),
            *((each.at, each.grades) for each in by_row.get(row, ())),
        ]:
            tie = settings.ask == "better" and grades == [0, 0]  # as version 1 wrote one
            for system, grade in enumerate(grades):
                if grade is not None:
                    yield item, _what_is_graded(settings, item, system), (at, 0.5 if tie else grade)
        for answer in by_row.get(row, ()) if settings.ask == "class" else ():
            if answer.picks and (pick := answer.picks[0]) is not None:  # The true class grades every other.
                for place, label in enumerate(settings.choices):
                    yield item, (_subject(item), label), (answer.at, float(place == pick))


def _contradiction(name: str) -> str:
    return (
        f"people gave one answer to id {named(name)} two grades. Keep one, by a rule that does not look at "
        f"whose answer it is, or give the audit files to {setting('reuse')}, which keeps the earliest"
    )


def _digest(value: Hashable) -> str:
    return hashlib.sha256(json.dumps(value, default=stored_answer).encode()).hexdigest()
