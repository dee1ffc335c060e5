"""A card is all that a labeller sees of an item, on the page or on a sheet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from truegain.core.transcript import Response, Turn
from truegain.evidence.audit_file import AuditFile
from truegain.evidence.audit_state import Task
from truegain.labelling.blinding import shown_answers, task_key
from truegain.labelling.masking import masked


@dataclass(frozen=True)
class Card:
    """One item, with nothing that says whose answer is whose.

    Attributes:
        key: Names the card when its grades come back.
        question: Empty if `opening` has it.
        reference: The expected answer, or empty.
        opening: The turns with which every answer begins.
        answers: Distinct and shuffled; None is a crash. `turns` run from `opening` to the final text.
    """

    key: str
    question: str
    reference: str
    opening: tuple[Turn, ...]
    answers: list[Response | None]


def make_card(file: AuditFile, task: Task) -> Card:
    item = file.item(task.row)
    # A class is a choice on offer, whatever a model is called.
    names = [] if file.settings.ask == "class" else file.settings.masked
    return lay_out(task_key(file, task), item.question, item.reference, shown_answers(file, task), names)


def lay_out(
    key: str, question: str, reference: str, answers: Sequence[Response | None], names: Collection[str]
) -> Card:
    """Mask `names`, and take out of the answers the turns that they share."""
    asked = (Turn("user", question),)
    runs = {answer: _before_the_answer(answer) for answer in answers if answer}
    opening = _shared(list(runs.values()), question)
    if opening in ((), asked):  # The question has a place of its own.
        runs, opening = {answer: run[run[:1] == asked :] for answer, run in runs.items()}, ()
    own = [answer and replace(answer, turns=runs[answer][len(opening) :]) for answer in answers]
    repeated = _says(opening, question)
    subject = [question, reference, *(turn.text for turn in opening if turn.role == "user")]
    begun, *own = masked([Response("", opening), *own], names, "\n".join(subject))
    opening = begun.turns if begun else ()
    return Card(key, "" if repeated else question, reference, opening, own)


def _before_the_answer(answer: Response) -> tuple[Turn, ...]:
    return answer.turns[:-1] if answer.turns[-1:] == (Turn("assistant", answer.text),) else answer.turns


def _says(opening: Sequence[Turn], question: str) -> bool:
    """Whether the question is one of these turns, or several of them written out with their speakers."""
    for turn in sorted(opening, key=lambda turn: -len(turn.text)):
        question = question.replace(_written_out(turn), "", 1)
    return not question.strip() or any(turn.text.strip() == question.strip() for turn in opening)


def _written_out(turn: Turn) -> str:
    return f"{turn.role}: {turn.text}"


def _shared(runs: Sequence[tuple[Turn, ...]], question: str) -> tuple[Turn, ...]:
    def is_given(turn: Turn) -> bool:
        return turn.role != "assistant" or (not turn.calls and _written_out(turn) in question)

    if len(runs) == 1:  # All that the model did belongs to its answer.
        return tuple(takewhile(is_given, runs[0]))
    alike = takewhile(lambda turns: len(set(turns)) == 1, zip(*runs, strict=False))
    return tuple(turns[0] for turns in alike)
