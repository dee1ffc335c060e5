"""The only place that knows whose answer is whose on a card: keys, the order of answers, and their grades."""

import hashlib
import json
from collections.abc import Sequence

from truegain.core.transcript import Response
from truegain.evidence.audit_contents import CANNOT_TELL, Grade, Item, Settings, stored_answer
from truegain.evidence.audit_file import AuditFile
from truegain.evidence.audit_state import Task

KEY_VERSION = 1
BETTER_CHOICES = ("1", "2", "tie")

# For each thing asked, a position in `choices_of(settings)`, or None for "cannot tell".
Picks = Sequence[int | None]


class BadPicksError(ValueError):
    """Picks that do not fit their card. The message is safe to show to a labeller."""


def choices_of(settings: Settings) -> Sequence[str]:
    return BETTER_CHOICES if settings.ask == "better" else settings.choices


def key_prefix(file: AuditFile) -> str:
    return f"ta{KEY_VERSION}-{_scrambled(file, 'audit')[:6]}-"


def task_key(file: AuditFile, task: Task) -> str:
    """Text that names a task without giving away its id or place, and that no spreadsheet will alter."""
    parts = [task.row] if file.version == 1 else [task.row, *task.systems, task.second]
    return key_prefix(file) + _scrambled(file, "key", *parts)[:14]


def shown_answers(file: AuditFile, task: Task) -> list[Response | None]:
    """The distinct answers that a task asks about, shuffled. None stands for a run that crashed."""
    return _shuffled(file, task, file.item(task.row))


def grades_from(file: AuditFile, task: Task, picks: Picks) -> list[Grade | None]:
    """Each system's grade, from what a labeller picked; None for a system whose answer was not shown."""
    settings, item = file.settings, file.item(task.row)
    shown, choices = _shuffled(file, task, item), len(choices_of(settings))
    needed = len(shown) if settings.ask == "grade" else 1
    if len(picks) != needed or not all(p is None or (type(p) is int and 0 <= p < choices) for p in picks):
        raise BadPicksError(f"This item takes {needed} of the choices 0 to {choices - 1}.")

    def grade(answer: Response | None) -> Grade:
        side = shown.index(answer)
        pick = picks[side if settings.ask == "grade" else 0]
        if answer is None:
            return settings.grades[0]
        if pick is None:
            return CANNOT_TELL
        if settings.ask == "better":
            return 0.5 if BETTER_CHOICES[pick] == "tie" else settings.grades[side == pick]
        return (
            settings.grades[pick] if settings.ask == "grade" else float(answer.text == settings.choices[pick])
        )

    return [
        grade(answer) if answer in shown and system not in item.absent else None
        for system, answer in enumerate(item.answers)
    ]


def _shuffled(file: AuditFile, task: Task, item: Item) -> list[Response | None]:
    answers = {item.answers[system] for system in task.systems}
    return sorted(answers, key=lambda answer: _scrambled(file, "side", task.row, _tag(answer)))


def _tag(answer: Response | None) -> str:
    stored = stored_answer(answer)
    if isinstance(stored, str):
        return stored.encode(errors="surrogatepass").hex()
    return "crashed" if stored is None else json.dumps(stored)


def _scrambled(file: AuditFile, *parts: object) -> str:
    # The digest covers the names and the judges' scores, so nobody who lacks the file can work this out,
    # yet the same inputs give the same cards on any machine.
    return hashlib.sha256(" ".join(map(str, [file.digest, *parts])).encode()).hexdigest()
