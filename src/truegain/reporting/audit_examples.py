"""A few of an audit's graded items to read: wins, losses, and those where a judge and people disagree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from truegain.core.summary import Example
from truegain.core.transcript import Response
from truegain.evidence.audit_contents import Item, Settings
from truegain.evidence.audit_findings import Findings
from truegain.reporting.transcript_text import response_text

_LONGEST_TEXT = 4000


def audit_examples(findings: Findings, most: int) -> list[Example]:
    """The first `most` of each kind, in the order of grading, so that none is picked for effect."""
    state, graded = findings.state, defaultdict[int, dict[int, float]](dict)
    for each in state.grades():
        if not (each.second or isinstance(each.grade, str)):
            graded[each.row][each.system] = each.grade
    examples, counts = [], Counter[str]()
    for row, grades in graded.items():
        item = state.file.item(row)
        for group, systems in _groups(findings, item, grades):
            counts[group] += 1
            if counts[group] <= most:
                parts = list(_parts(state.settings, item, {system: grades[system] for system in systems}))
                examples.append(Example(group, f"Item {item.id}", parts))
    return sorted(examples, key=lambda example: example.group, reverse=True)


def _groups(findings: Findings, item: Item, grades: Mapping[int, float]) -> Iterator[tuple[str, list[int]]]:
    settings = findings.state.settings
    for name in findings.results:
        system = settings.systems.index(name)
        base = grades.get(0) if settings.bar is None else settings.bar
        if system in grades and base is not None and grades[system] != base:
            won = (grades[system] > base) == settings.higher_is_better
            yield f"{'Wins' if won else 'Losses'} of {name}", sorted({0, system})
    disputed = [
        system
        for system, grade in grades.items()
        if any(
            settings.judges_grade(item, system, j) not in (None, grade) for j in range(len(settings.judges))
        )
    ]
    if disputed:
        yield "A judge and people disagree", disputed


def _parts(settings: Settings, item: Item, grades: Mapping[int, float]) -> Iterator[tuple[str, str]]:
    yield from (
        (name, _cut(text))
        for name, text in (("Question", item.question), ("Reference", item.reference))
        if text
    )
    words = dict(zip(settings.grades, settings.choices, strict=True)) if settings.ask == "grade" else {}
    for system, grade in grades.items():
        yield (
            f"{settings.systems[system]}, graded {words.get(grade, f'{grade:g}')}",
            _text(item.answers[system]),
        )
        for judge, name in enumerate(settings.judges):
            if (score := item.scores[system][judge]) is not None:
                reason = item.explanations[system][judge] if item.explanations else ""
                yield f"Its score from {name}", _cut(f"{score:g}. {reason}" if reason else f"{score:g}")


def _text(answer: Response | None) -> str:
    return "(no answer was given)" if answer is None else _cut(response_text(answer))


def _cut(text: str) -> str:
    return (
        text
        if len(text) <= _LONGEST_TEXT
        else f"{text[: _LONGEST_TEXT // 2]} […] {text[-_LONGEST_TEXT // 2 :]}"
    )
