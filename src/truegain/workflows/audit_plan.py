"""`audit plan`: how many labels an audit of these answers would need."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from truegain.auditing import plan_audit
from truegain.core.gate import allowing
from truegain.core.settings import setting
from truegain.evidence.audit_contents import Item, Settings
from truegain.evidence.audit_design import Design
from truegain.evidence.audit_file import AuditFile
from truegain.evidence.audit_state import Answers
from truegain.labelling.starting import lay_out
from truegain.reading.items import read_items
from truegain.workflows import FilePath
from truegain.workflows.done import Done

_Grades = dict[int, list[Any]]


def plan_budget(
    files: Any,
    *,
    gain: float,
    power: float = 0.8,
    agreement: float = 0.8,
    pilot: FilePath | None = None,
    alpha: float = 0.05,
    margin: float = 0.0,
    seed: int = 0,
    ask: str | None = None,
    grades: Sequence[object] | None = None,
    allow: str | Iterable[str] = (),
    **reading: Any,
) -> Done:
    """The plan for the candidate that needs the most labels, with each one's own under "candidates"."""
    read = read_items(files, texts=True, **reading)
    settings, items = lay_out(read, ask=ask, grades=grades, alpha=alpha, margin=margin, seed=seed)
    standing = [each for each in allowing(settings.blockers, allow) if not each.allowed]
    design = Design(settings, items)
    graded = {} if pilot is None else _pilot_grades(Path(pilot), settings, items)
    scores = design.scores if settings.higher_is_better else sum(read.score_range) - design.scores
    plans = {}
    for system, name in enumerate(settings.candidates, start=1):
        pairs = {row: (given[0], given[system]) for row, given in graded.items()}
        plans[name] = plan_audit(
            scores[0],
            scores[system],
            gain=gain,
            power=power,
            alpha=alpha / len(settings.candidates),
            margin=margin,
            score_range=settings.score_range,
            identical=design.alike[system] == 0,
            clusters=design.clusters,
            pilot={
                row: (old, new) if settings.higher_is_better else (new, old)
                for row, (old, new) in pairs.items()
                if isinstance(old, int | float) and isinstance(new, int | float)
            },
            agreement=agreement,
            rng=seed,
        )
    hardest = max(plans.values(), key=lambda each: each.budget or float("inf"))
    budgets = [(name, f"{each.budget:,}" if each.budget else "none would do") for name, each in plans.items()]
    notes = [*settings.notes, *(f"`start` will stop at {each.code}: {each.message}" for each in standing)]
    if pilot:
        notes.append("The guarantee is exact only if the pilot's items are left out of the audit.")
    begin = f"Run `truegain audit start` on the same inputs. For a hard cap, add --budget {hardest.budget}."
    summary = replace(
        hardest.summary(),
        facts=budgets if len(plans) > 1 else [],
        notes=notes,
        next_step=begin if hardest else "",
    )
    fields = {**hardest.to_dict(), "candidates": {name: each.to_dict() for name, each in plans.items()}}
    return Done(summary, fields, status=int(not hardest))


def _pilot_grades(path: Path, settings: Settings, items: list[Item]) -> _Grades:
    with AuditFile(path) as file:
        if (file.settings.systems, file.settings.grades) != (settings.systems, settings.grades):
            raise ValueError(
                f"{setting('pilot', str(path))} must audit the same models, in order, on the same scale"
            )
        answers = Answers(file).final.items()
        grades = {file.item(task.row).id: answer.grades for task, answer in answers if not task.second}
    found = {row: grades[item.id] for row, item in enumerate(items) if item.id in grades}
    if not found:
        raise ValueError(f"{setting('pilot', str(path))} has no answer to any of these items")
    return found
