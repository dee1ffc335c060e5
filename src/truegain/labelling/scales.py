"""What labellers are asked, and the number that each of their choices stands for."""

from collections.abc import Sequence

import numpy as np

from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import listed, named
from truegain.evidence.audit_contents import BAD_WORDS, CANNOT_TELL, GOOD_WORDS
from truegain.reading.items import Items

MOST_GRADES = 11
USUAL_ASK = {"grades": "grade", "preferences": "better", "classes": "class"}
_NO_GRADES = frozenset(
    {CANNOT_TELL, "can't tell", "can’t tell", "?", "unsure", "not sure", "uncertain", "unknown"}
    | {"don't know", "don’t know", "skip", "n/a", "na", "not applicable", "other"}
)


def choices_for(items: Items, ask: str, grades: Sequence[object] | None) -> tuple[list[str], list[float]]:
    """The choices from worst to best, and their values. These fall if lower scores are better."""
    if ask not in USUAL_ASK.values():
        raise ValueError(f"{setting('ask')} must be one of {listed(USUAL_ASK.values())}, got {ask!r}")
    if grades is not None and ask != "grade":
        raise ValueError(f"{setting('grades')} goes only with {setting('ask', 'grade')}")
    rising = items.higher_is_better
    if not rising and items.kind != "grades":
        raise ValueError(
            f"a right class or a preferred answer is always the better, so {setting('lower_is_better')} and "
            f"{setting('at_most')} do not apply. Set a bar on accuracy, with {setting('at_least')}"
        )
    if ask == "class":
        if items.kind != "classes":
            raise ValueError(
                f"{setting('ask', 'class')} needs answers that are class labels: name the judge's column "
                f"with {setting('report', 'COL')}"
            )
        return list(items.classes), [0.0, 1.0]
    if ask == "better":
        return [], [0.0, 1.0] if rising else [1.0, 0.0]
    if isinstance(grades, str):
        raise ValueError(f"{setting('grades')} must be a list, from worst to best")
    return _scale(_usual_grades(items) if grades is None else [str(g).strip() for g in grades], rising)


def _usual_grades(items: Items) -> list[str]:
    """People grade on the judges' scale."""
    low, high = map(float, items.score_range)
    if (low, high) == (0, 1):
        return ["Wrong", "Right"] if items.higher_is_better else ["Bad", "Good"]
    steps = int(high - low) + 1 if low.is_integer() and high.is_integer() and high - low < MOST_GRADES else 5
    ends = (low, high) if items.higher_is_better else (high, low)
    return [f"{grade:g}" for grade in np.linspace(*ends, steps)]


def _scale(names: list[str], rising: bool) -> tuple[list[str], list[float]]:
    """Numbers stand for themselves, and words are spread evenly between 0 and 1."""
    if not (all(names) and 2 <= len({name.casefold() for name in names}) == len(names) <= MOST_GRADES):
        raise ValueError(f"there must be 2 to {MOST_GRADES} different grades, got {listed(names, 12)}")
    if reserved := [name for name in names if canonical(name) in _NO_GRADES]:
        raise ValueError(
            f"{named(reserved[0])} cannot be a grade, as it has no place between worst and best. Labellers "
            f"are always offered '{CANNOT_TELL}'"
        )
    try:
        values = [float(name) for name in names]
    except ValueError:
        if canonical(names[0]) in GOOD_WORDS and canonical(names[-1]) in BAD_WORDS:
            raise ValueError(f"{setting('grades')} go from worst to best, got {listed(names, 12)}") from None
        return names, np.linspace(0, 1, len(names))[:: 1 if rising else -1].tolist()
    if not (np.isfinite(values).all() and (np.diff(values) * (1 if rising else -1) > 0).all()):
        order = "rise" if rising else "fall, as lower is better,"
        raise ValueError(f"grades that are numbers must {order} from worst to best, got {listed(names, 12)}")
    return names, values
