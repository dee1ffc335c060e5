"""What an audit fixes when it starts, and how that is written as JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any, Final, Literal, Self

from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.spelling import as_number, canonical
from truegain.core.transcript import Response, ToolCall, Turn
from truegain.core.wording import named

CANNOT_TELL: Final = "cannot tell"
Grade = float | Literal["cannot tell"]
# The ends of scales whose direction nobody could mistake. Any other words need a judge, or the user's say.
BAD_WORDS = frozenset(
    {"wrong", "incorrect", "fail", "failed", "failure", "bad", "poor", "worse", "worst", "unsafe"}
    | {"unacceptable", "i"}
)
GOOD_WORDS = frozenset(
    {"right", "correct", "pass", "passed", "success", "good", "excellent", "better", "best", "safe"}
    | {"acceptable", "c"}  # Inspect grades with I and C.
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The question that an audit asks. `systems[0]` is the incumbent, unless there is a `bar` or `best`.

    Attributes:
        ask: "grade", "better" or "class".
        choices: The grades from worst to best, or the classes.
        grades: The number that each grade stands for, or just the worst and best unless `ask` is "grade".
            They fall if they count something bad, as under a bar that is an upper limit.
        judge_range: The judges' lowest and highest score. Empty if it is that of the grades.
        scope: "population" or "set".
        best: Whether the question is which system is best.
        salt: Added to the seed, so that audits of other answers to one set draw other items.
        masked: Words that would tell labellers whose answer is whose.
        overlap: The share of items that a second person grades.
        human_is_random: Whether the items with earlier grades are a random sample.
        audited_before: Whether earlier audits covered some of these items.
        blockers: The doubts that were allowed at the start.
        warnings: Doubts without a code, which only files of version 1 hold.
    """

    systems: list[str]
    judges: list[str]
    choices: list[str]
    grades: list[float]
    ask: str = "grade"
    judge_range: list[float] = field(default_factory=list)
    scope: Literal["population", "set"] = "population"
    bar: float | None = None
    best: bool = False
    budget: int | None = None
    alpha: float = 0.05
    margin: float = 0.0
    tolerance: float = 0.0
    seed: int = 0
    salt: int = 0
    strategy: str | None = None
    cluster: str | None = None
    slices: list[str] = field(default_factory=list)
    instructions: str = ""
    masked: list[str] = field(default_factory=list)
    overlap: float = 0.0
    human_is_random: bool = False
    audited_before: bool = False
    accounts: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    blockers: list[Blocker] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def score_range(self) -> tuple[float, float]:
        return min(self.grades), max(self.grades)

    @property
    def higher_is_better(self) -> bool:
        return self.grades[0] < self.grades[-1]

    @property
    def incumbent(self) -> str | None:
        return None if self.best or self.bar is not None else self.systems[0]

    @property
    def candidates(self) -> list[str]:
        return self.systems[self.incumbent is not None :]

    @property
    def doubts_about_the_scale(self) -> list[Blocker]:
        """What to ask unless a judge shows which way the grades run."""
        if self.ask != "grade" or all(as_number(choice) is not None for choice in self.choices):
            return []
        worst, *_, best = self.choices
        message = (
            f"{named(best)} counts as the best grade and {named(worst)} as the worst, and no judge confirms "
            f"that. Check that {setting('grades')} go from worst to best."
        )
        plain = canonical(worst) in BAD_WORDS and canonical(best) in GOOD_WORDS
        return [] if plain else [Blocker("reversed-grades", message)]

    def judges_grade(self, item: "Item", system: int, judge: int) -> float | None:
        """The grade nearest to a judge's score of an answer, or what its preference would give."""
        score = item.scores[system][judge]
        (low, high), (least, most) = self.score_range, self.judge_range or self.score_range
        if self.ask == "better":
            other = item.scores[1 - system][judge]
            return None if score is None or other is None else 0.5 if score == other else float(score > other)
        if score is None:
            return None
        scaled = low + (high - low) * (score - least) / (most - least)
        return min(self.grades, key=lambda grade: abs(grade - scaled))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        stored = stored | {"blockers": [Blocker(**each) for each in stored.get("blockers", ())]}
        return cls(**stored)


@dataclass(frozen=True)
class Item:
    """One question. Lists go by system, and then by judge.

    Attributes:
        answers: None where a run crashed, or the system is `absent`.
        explanations: The judges' reasons; empty if there are none.
        earlier: The grades that existed at the start; empty if there are none.
        absent: The systems that did not run this item.
        recalled: The systems whose earlier grade counts only once a draw falls on it. That is how an audit
            that repeats another keeps its draws.
    """

    id: str
    question: str
    reference: str
    answers: list[Response | None]
    scores: list[list[float | None]]
    cluster: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    explanations: list[list[str]] = field(default_factory=list)
    earlier: list[Grade | None] = field(default_factory=list)
    absent: list[int] = field(default_factory=list)
    recalled: list[int] = field(default_factory=list)

    def first_alike(self) -> list[int]:
        """For each system, the first that gave the very same answer. An absent one is like no other."""
        first: dict[Response | int | None, int] = {}
        return [
            first.setdefault(system if system in self.absent else answer, system)
            for system, answer in enumerate(self.answers)
        ]

    def to_dict(self) -> dict[str, Any]:
        stored = vars(self) | {"answers": [stored_answer(answer) for answer in self.answers]}
        return {name: value for name, value in stored.items() if value not in (None, [], {})}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        stored = stored | {"answers": [_response(answer) for answer in stored["answers"]]}
        return cls(**stored)


def stored_answer(answer: Response | None) -> dict[str, Any] | str | None:
    """An answer as a JSON value: its text, unless there is more to it."""
    if answer is None:
        return None
    return asdict(answer) if answer.turns or answer.shown else answer.text


def _response(stored: dict[str, Any] | str | None) -> Response | None:
    if not isinstance(stored, dict):
        return None if stored is None else Response(stored)
    turns = (
        Turn(turn["role"], turn["text"], tuple(ToolCall(**c) for c in turn["calls"]), tuple(turn["images"]))
        for turn in stored["turns"]
    )
    return Response(stored["text"], tuple(turns), tuple((name, text) for name, text in stored["shown"]))


def stand_in_question(item_id: str) -> str:
    """What is stored, and shown, for an item of class labels that has no question."""
    return f"Item {item_id}"
