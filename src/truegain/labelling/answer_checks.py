"""People grade the answers' text, and equal texts tie unseen. So the text must be what the judges graded."""

from collections.abc import Iterator, Sequence

from truegain.certification.comparators import sign_test
from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.transcript import Response
from truegain.core.wording import counted, listed, named
from truegain.evidence.audit_contents import Item, Settings

_BEYOND_A_JUDGES_NOISE = 0.01


def check_answers(settings: Settings, items: Sequence[Item]) -> Iterator[Blocker]:
    """Refuse answers that leave nothing to label, and yield a blocker for texts that may have been lost."""
    advice = f"Check the files and {setting('answer', 'COL')}"
    worst = (min if settings.higher_is_better else max)(settings.judge_range or settings.grades)
    for system, name in enumerate(settings.systems):
        if all(item.answers[system] is None or _blank(item.answers[system]) for item in items):
            raise ValueError(f"{named(name)} has no answer text on any item. {advice}")
        lost = [
            item.id for item in items if _blank(item.answers[system]) and worst not in item.scores[system]
        ]
        if lost:
            yield Blocker(
                "lost-text",
                f"{named(name)} has {counted(len(lost), 'blank answer')} that no judge marked as wrong: "
                f"{listed(lost, 3)}. People would grade the blank, and two blanks tie unseen. {advice}.",
            )
        if not system or settings.incumbent is None:
            continue
        if all(item.answers[system] == item.answers[0] for item in items):
            raise ValueError(
                f"{named(name)} and {named(settings.incumbent)} give the same answer on every item, so there "
                f"is nothing to label. {advice}"
            )
        worse, better = _scored_apart(items, system)[:: 1 if settings.higher_is_better else -1]
        if worse > better and sign_test(worse, better) <= _BEYOND_A_JUDGES_NOISE:
            yield Blocker(
                "lost-text",
                f"Where its answer is the same as the incumbent's, {named(name)} scores worse on "
                f"{counted(worse, 'item')} and better on {better:,}. Those items would tie unseen. If the "
                f"judge graded more than this text, add that with {setting('show', 'COL')}.",
            )


def _blank(answer: Response | None) -> bool:
    if answer is None:
        return False
    said = (turn for turn in answer.turns if turn.role == "assistant")
    return not (answer.text.strip() or any(turn.text.strip() or turn.calls or turn.images for turn in said))


def _scored_apart(items: Sequence[Item], system: int) -> tuple[int, int]:
    """Of the items with the incumbent's very answer, how many the judges put lower, and how many higher."""
    gains = [
        sum(
            new - old
            for old, new in zip(item.scores[0], item.scores[system], strict=True)
            if old is not None and new is not None
        )
        for item in items
        if item.answers[system] and item.answers[system] == item.answers[0]
    ]
    return sum(gain < 0 for gain in gains), sum(gain > 0 for gain in gains)
