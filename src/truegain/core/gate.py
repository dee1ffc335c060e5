"""The one place that decides whether to ship: exit 0, `.accepted` and a true result all come from here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from truegain.core.settings import setting
from truegain.core.wording import listed, named

# Stable names for the doubts that only the user can settle.
CODES = {
    "judge-only": "a model's scores or labels would be taken as true",
    "slice-worse": "the candidate is shown worse on a slice",
    "different-graders": "the systems were graded by different graders",
    "different-references": "the systems were graded against different references",
    "different-questions": "the systems were asked different things under one id",
    "different-conditions": "the systems ran under different limits or settings",
    "different-scales": "scores, grades, a margin or a bar seem to be on different scales",
    "edited-scores": "scores were changed after the run",
    "incomplete-log": "an evaluation stopped before it had run every item",
    "epochs-averaged": "a log combines its epochs by another rule than the mean, which is used here",
    "missing-rows": "rows are missing, and could have gone either way",
    "retried": "failed runs seem to have been repeated until they passed",
    "dependent-items": "items repeat or share a source, and the verdict needs them to be independent",
    "cluster-weights": "the verdict holds for clusters weighted equally, but not item by item",
    "swapped": "the incumbent and the candidate seem to be the wrong way round",
    "reversed-grades": "people's grades may be the wrong way round",
    "stale-grades": "people's grades may be of an earlier run's answers",
    "unrelated-grades": "one model's grades seem not to be of the answers that the judge scored",
    "lost-text": "some answers' text seems to be lost or garbled",
    "doubtful-labels": "a label may be a misspelling, a score, or a mark for no answer",
    "ungraded-runs": "the incumbent's failed runs or gradings were counted as wrong",
    "same-run": "the candidate has the incumbent's score on every item",
    "judge-copies": "a judge's labels equal the candidate's answers on every row",
    "misplaced-gold": "gold labels seem to be on the wrong rows",
    "not-random": "the items that people labelled seem not to be a random sample",
    "unblinded": "a column that labellers see tells whose answer it is, or what the judge said",
    "second-chance": "an audit of a set may be a second try, and its grades together do not show the gain",
    "doubt-as-tie": 'an earlier release counted "cannot tell" as a tie, and the verdict depends on that',
    "stored-warning": "an earlier release stored a warning beside the verdict",
}


class Status(IntEnum):
    """A command's exit status."""

    SHIP = 0
    NOT_CERTIFIED = 1
    BAD_INPUT = 2
    PERSON_NEEDED = 3


@dataclass(frozen=True)
class Blocker:
    """A doubt that could overturn a verdict. The message says what was seen and how to mend it."""

    code: str
    message: str
    allowed: bool = False

    def __post_init__(self) -> None:
        checked_codes(self.code)


@dataclass(frozen=True)
class Gate:
    """Whether the evidence shows the claim, whether more labels are wanted, and the doubts beside it."""

    shown: bool
    finished: bool = True
    blockers: tuple[Blocker, ...] = ()

    @property
    def standing(self) -> tuple[Blocker, ...]:
        """The blockers that the user has not allowed."""
        return tuple(blocker for blocker in self.blockers if not blocker.allowed)

    @property
    def status(self) -> Status:
        if self.standing or not (self.shown or self.finished):
            return Status.PERSON_NEEDED
        return Status.SHIP if self.shown else Status.NOT_CERTIFIED

    @property
    def accepted(self) -> bool:
        return self.status is Status.SHIP


def checked_codes(allow: str | Iterable[str]) -> tuple[str, ...]:
    """The codes that a user allows, if each names a blocker."""
    codes = tuple(allow) if isinstance(allow, Iterable) and not isinstance(allow, str) else (str(allow),)
    for code in codes:
        if code not in CODES:
            raise ValueError(
                f"{setting('allow')} has no code {named(code)}. The codes are {listed(CODES, len(CODES))}"
            )
    return codes


def allowing(blockers: Iterable[Blocker], allow: str | Iterable[str] = ()) -> tuple[Blocker, ...]:
    """The blockers, each once, with those whose code is in `allow` marked as allowed."""
    codes = checked_codes(allow)
    marked = (replace(each, allowed=each.allowed or each.code in codes) for each in blockers)
    return tuple({(each.code, each.message): each for each in marked}.values())
