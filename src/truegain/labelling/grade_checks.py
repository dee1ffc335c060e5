"""Existing grades come without their scale and their story. These are the signs of a misreading."""

from collections.abc import Iterator

from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import listed, named
from truegain.evidence.audit_contents import CANNOT_TELL, Settings
from truegain.reading.grades import CRASHES, GAPS, are_verdicts, numbers_in
from truegain.reading.items import Items


def check_grades(settings: Settings, items: Items) -> Iterator[Blocker]:
    """Refuse grades that would be misread, and yield a blocker for those that may be."""
    columns = [
        {canonical(cell) for cell, ran in zip(runs.human, runs.answers, strict=True) if ran is not None}
        for runs in items.runs
        if runs.human is not None and runs.answers is not None
    ]
    words = set(map(canonical, settings.choices)) if settings.ask == "grade" else set()
    if settings.human_is_random:
        for cells in columns:
            _check_whole_sample(cells - words)
    if settings.ask != "grade":
        return
    numbers = {
        number
        for cell in set[str]().union(*columns)
        if not are_verdicts({cell})
        for number in numbers_in({cell}, settings.score_range)
    }
    name = str(items.request.human)
    # Shrunken grades keep their order, so they matter only where an amount is tested.
    if len(numbers) > 1 and (settings.margin or settings.tolerance or settings.bar is not None):
        top, high = max(numbers), settings.score_range[1]
        if (top <= 1 and high > 2) or (top <= 10 and high >= 100):
            yield Blocker(
                "different-scales",
                f"No grade in {named(name)} is above {top:g}, while the audit's scale runs to {high:g}. Name "
                f"people's own scale with {setting('grades')}.",
            )


def _check_whole_sample(cells: set[str]) -> None:
    """A mark such as NA may stand for "not drawn", but not where an empty cell already does."""
    if marks := sorted(cells & (GAPS if "" in cells else CRASHES) - {""}):
        raise ValueError(
            f"{listed(marks)} in {setting('human')} seems to mark items that were drawn and not graded. A "
            f"random sample must keep them: write a grade or '{CANNOT_TELL}' there, and leave only the items "
            "that were not drawn empty"
        )
