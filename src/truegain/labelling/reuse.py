"""Grades from earlier audit files. A grade belongs to what was graded and how, never to a model's name."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.wording import counted, listed, named
from truegain.evidence.audit_contents import Grade, Item, Settings, stand_in_question
from truegain.evidence.audit_file import AuditFile
from truegain.evidence.audit_state import Answers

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
            if not (alike := grading_terms(file.settings) == grading_terms(settings)):
                unlike.append(path.name)
            if alike and settings.scope == "set" and _question(file.settings) == _question(settings):
                repeated[path.name] = _known_beforehand(file)
            for item, graded, dated in _grades_in(file):
                subjects.add(_subject(item))
                if alike:
                    found[graded].append(dated)
    reused, conflicts, filled = set(), set(), []
    for item in items:
        earlier = list(item.earlier or [None] * len(item.answers))
        for system, answer in enumerate(item.answers):
            gradable = not item.absent if settings.ask == "better" else answer is not None
            if gradable and (grades := found.get(graded := what_is_graded(settings, item, system))):
                if earlier[system] is None:
                    earlier[system] = min(grades, key=lambda dated: (dated[0], str(dated[1])))[1]
                    reused.add(graded)
                if any(grade != earlier[system] for _, grade in grades):
                    conflicts.add(graded)
        filled.append(replace(item, earlier=earlier) if any(g is not None for g in earlier) else item)
    notes = [f"Reused from {counted(len(paths), 'earlier audit')}: {counted(len(reused), 'grade')}."]
    if conflicts:
        notes.append(
            f"Graded differently at different times: {counted(len(conflicts), 'answer')}. The first stands."
        )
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
    blockers = [*settings.blockers, *matched_by_id_alone(items, filled)]
    return replace(
        settings, notes=[*settings.notes, *notes], blockers=blockers, audited_before=before
    ), filled


def matched_by_id_alone(items: list[Item], filled: list[Item]) -> list[Blocker]:
    """Another benchmark can use the same ids, and only a question or reference would show it."""
    count = sum(
        item.question in ("", stand_in_question(item.id))
        and not item.reference
        and any(grade is not None for grade in after.earlier)
        and after.earlier != item.earlier
        for item, after in zip(items, filled, strict=True)
    )
    message = (
        f"Only the id ties earlier grades to {counted(count, 'item')}, and other items could have had the "
        f"same ids. Name the text of the items with {setting('question', 'COL')}."
    )
    return [Blocker("different-questions", message)] if count else []


def grading_terms(settings: Settings) -> Hashable:
    scale = sorted(settings.choices) if settings.ask == "class" else settings.choices
    return settings.ask, tuple(scale), tuple(settings.grades), tuple(settings.instructions.split())


def _question(settings: Settings) -> Hashable:
    """The salt stands for the answers."""
    fixed = ("salt", "seed", "scope", "bar", "best", "alpha", "margin", "tolerance", "human_is_random")
    return tuple(getattr(settings, name) for name in fixed)


def _known_beforehand(file: AuditFile) -> set[tuple[int, int]]:
    return {
        (row, system)
        for row, item in file.graded_items(())
        for system, grade in enumerate(item.earlier)
        if grade is not None and system not in item.recalled
    }


def _recalling(item: Item, row: int, known: set[tuple[int, int]]) -> Item:
    since = [s for s, grade in enumerate(item.earlier) if grade is not None and (row, s) not in known]
    return replace(item, recalled=since) if since else item


def _subject(item: Item) -> Hashable:
    # Without its question, only the id tells one item's "yes" from another's.
    return item.question or ("id", item.id), item.reference


def what_is_graded(settings: Settings, item: Item, system: int) -> Hashable:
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
                    yield item, what_is_graded(settings, item, system), (at, 0.5 if tie else grade)
        for answer in by_row.get(row, ()) if settings.ask == "class" else ():
            if answer.picks and (pick := answer.picks[0]) is not None:  # The true class grades every other.
                for place, label in enumerate(settings.choices):
                    yield item, (_subject(item), label), (answer.at, float(place == pick))
