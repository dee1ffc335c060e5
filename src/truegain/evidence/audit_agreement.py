"""How far people agree with one another, and with the judges."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from truegain.auditing.doubts import covariation
from truegain.core.gate import Blocker
from truegain.core.interval import Interval
from truegain.evidence.audit_state import Answers, AuditState

_CONFIDENCE = 0.9
_CONFIRMING = 2.0  # standard errors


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


def doubts_about_the_scale(state: AuditState) -> list[Blocker]:
    """A scale in unknown words may be upside down, unless a judge's scores plainly rise with the grades."""
    doubts, design = state.settings.doubts_about_the_scale, state.design
    if not doubts:
        return []
    grades = np.full(design.alike.shape, np.nan)
    for each in state.grades():
        if not (each.second or isinstance(each.grade, str) or design.crashed[each.system, each.row]):
            grades[each.system, each.row] = each.grade
    judges = np.moveaxis(design.scores, 2, 0)
    agreed = max(covariation(judge.reshape(1, -1), grades.reshape(1, -1)) for judge in judges)
    return doubts if agreed < _CONFIRMING else []


def _agreement(grader: str, agreed: Sequence[bool]) -> Agreement:
    """With Clopper and Pearson's interval. Items are the unit, as the grades of one item are dependent."""
    items, hits, tail = len(agreed), sum(agreed), (1 - _CONFIDENCE) / 2
    low = float(betaincinv(hits, items - hits + 1, tail)) if hits else 0.0
    high = float(betaincinv(hits + 1, items - hits, 1 - tail)) if hits < items else 1.0
    return Agreement(grader, items, hits, Interval(low, high, _CONFIDENCE))
