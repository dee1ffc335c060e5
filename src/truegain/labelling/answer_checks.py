"""People grade the answers' text, and equal texts tie unseen. So the text must be what the judges graded."""

from collections.abc import Sequence

from truegain.certification.comparators import sign_test
from truegain.core.settings import setting
from truegain.core.wording import counted, listed, named
from truegain.evidence.audit_file import Item

_BEYOND_A_JUDGES_NOISE = 0.01


def check_answers(systems: Sequence[str], items: Sequence[Item], lowest_score: float) -> list[str]:
    """Refuse answers that leave nothing to label, and return warnings of texts that may have been lost."""
    warnings, advice = [], f"Check the files and {setting('answer', 'COL')}"
    for system, name in enumerate(systems):
        if not any((item.answers[system] or "").strip() for item in items):
            raise ValueError(f"{named(name)} has no answer text on any item. {advice}")
        if system and all(item.answers[system] == item.answers[0] for item in items):
            raise ValueError(
                f"{named(name)} and {named(systems[0])} give the same answer on every item, so there is "
                f"nothing to label. {advice}"
            )
        if lost := [item.id for item in items if _seems_lost(item, system, lowest_score)]:
            warnings.append(
                f"{named(name)} has {counted(len(lost), 'blank answer')} that no judge marked as wrong: "
                f"{listed(lost, 3)}. If the text was lost, the verdict is void: people grade the blank, and "
                f"two blanks tie unseen. {advice}."
            )
        lower, higher = _scored_apart(items, system)
        if lower > higher and sign_test(lower, higher) <= _BEYOND_A_JUDGES_NOISE:
            warnings.append(
                f"Where its answer is the same as the incumbent's, {named(name)} scores lower on "
                f"{counted(lower, 'item')} and higher on {higher:,}. Those items tie unseen. If the judge "
                f"graded more than this text, such as an agent's actions, the verdict is void. {advice}."
            )
    return warnings


def _seems_lost(item: Item, system: int, lowest_score: float) -> bool:
    answer = item.answers[system]
    return answer is not None and not answer.strip() and lowest_score not in item.scores[system]


def _scored_apart(items: Sequence[Item], system: int) -> tuple[int, int]:
    """Of the items with the incumbent's very text, how many the judges put lower, and how many higher."""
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
