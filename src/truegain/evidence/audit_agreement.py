"""How often two people agree on the items that both graded, and each judge with the first of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import betaincinv

from truegain.core.interval import Interval
from truegain.evidence.audit_state import Answers

_CONFIDENCE = 0.9


@dataclass(frozen=True)
class Agreement:
    """Of so many `items`, the number on which `grader` gave every answer the first person's grade."""

    grader: str
    items: int
    agreed: int
    interval: Interval


def agreements(answers: Answers) -> list[Agreement]:
    """The second person's agreement, then each judge's on the same items. Empty until there are some."""
    settings, people = answers.settings, []
    judges: list[list[bool]] = [[] for _ in settings.judges]
    for task, second in answers.final.items():
        if task.second:
            first, item = answers.final[task._replace(second=False)], answers.file.item(task.row)
            people.append(first.grades == second.grades)
            for judge, agreed in enumerate(judges):
                said = [settings.judges_grade(item, system, judge) for system in task.systems]
                if None not in said:
                    agreed.append(said == [first.grades[system] for system in task.systems])
    graders = zip(["a second person", *settings.judges], [people, *judges], strict=True)
    return [_agreement(grader, agreed) for grader, agreed in graders if agreed]


def _agreement(grader: str, agreed: Sequence[bool]) -> Agreement:
    """With Clopper and Pearson's interval. Items are the unit, as the grades of one item are dependent."""
    items, hits, tail = len(agreed), sum(agreed), (1 - _CONFIDENCE) / 2
    low = float(betaincinv(hits, items - hits + 1, tail)) if hits else 0.0
    high = float(betaincinv(hits + 1, items - hits, 1 - tail)) if hits < items else 1.0
    return Agreement(grader, items, hits, Interval(low, high, _CONFIDENCE))
