"""What a result has to say, apart from any layout. `truegain.reporting` lays it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from truegain.core.gate import Gate, Status
from truegain.core.interval import Interval
from truegain.core.wording import named

Tone = Literal["good", "caution", "bad", "neutral"]


@dataclass(frozen=True)
class Names:
    """What to call the two models and the sources of labels. A part without a name is called by its role."""

    incumbent: str | None = None
    candidate: str | None = None
    judge: str | None = None
    gold: str | None = None

    def of(self, role: Literal["incumbent", "candidate", "judge", "gold"]) -> str:
        """The full name in quotes, or else the role."""
        name = getattr(self, role)
        return f"the {role}" if name is None else named(name)


NAMELESS = Names()


@dataclass(frozen=True)
class Table:
    """Rows of text under column headings. Without rows, the caption stands alone."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""


@dataclass(frozen=True)
class Example:
    """One item to read, under the heading of its `group`. `parts` pairs a caption with users' text."""

    group: str
    title: str
    parts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Bar:
    """One interval in a chart. The style says whether it rests on people or on a judge."""

    name: str
    interval: Interval
    style: Literal["gold", "noisy", "doubted"] = "gold"
    estimate: float | None = None


@dataclass(frozen=True)
class IntervalChart:
    """Intervals against the line that they must clear. Values are multiplied by `scale` when drawn."""

    bars: Sequence[Bar]
    axis: str = "True gain in accuracy, percentage points"
    scale: float = 100
    threshold: float = 0.0


@dataclass(frozen=True)
class ScoreChart:
    """Many models' own scores, a row for each. The style "doubted" fades a model that has dropped out."""

    bars: Sequence[Bar]
    axis: str = "Score"
    scale: float = 1


@dataclass(frozen=True)
class SensitivityChart:
    """The least gain at each budget, with a vertical line for each (caption, style, budget) in `marks`."""

    budgets: Sequence[float]
    floors: Sequence[float]
    marks: Sequence[tuple[str, str, float]] = ()


@dataclass(frozen=True)
class Summary:
    """A result in words. Every form shows all of it, except that only HTML has charts and examples.

    Attributes:
        headline: The finding, in a few words.
        statement: What was found.
        facts: Pairs of a name and a finding.
        notes: What else was noticed or done.
        assumptions: The conditions under which the decision holds.
        next_step: How to get further. Whether to ship is for the gate alone to say.
        command: The words of the command that takes that step, without shell quoting.
        tables: Findings that come in rows.
        charts: Pictures of findings that the facts or tables also state.
        tone: How the page colours the headline. With a gate, only an acceptance is "good".
        source: The files that were read.
        date: The day of the decision, as year-month-day. A page without one shows the day it was made.
        gate: What decides the opening line, with the blockers. None if nothing is to be shipped or kept.
        actions: The opening line if the gate accepts, and if it refuses.
        examples: Items to read. They hold users' text.
    """

    headline: str
    statement: str
    facts: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()
    assumptions: Sequence[str] = ()
    next_step: str = ""
    command: Sequence[str] = ()
    tables: Sequence[Table] = ()
    charts: Sequence[IntervalChart | ScoreChart | SensitivityChart] = ()
    tone: Tone = "neutral"
    source: str = ""
    date: str = ""
    gate: Gate | None = None
    actions: tuple[str, str] = ("Ship the candidate", "Keep the incumbent")
    examples: Sequence[Example] = ()

    @property
    def action(self) -> str:
        """What to do, which every form opens with. Empty without a gate."""
        if self.gate is None:
            return ""
        if codes := list(dict.fromkeys(blocker.code for blocker in self.gate.standing)):
            return f"Do not ship yet: settle {' and '.join(codes)}"
        if self.gate.status is Status.PERSON_NEEDED:
            return "Do not ship yet: label more items"
        return self.actions[not self.gate.accepted]

    def render(self, form: str, fields: Mapping[str, Any] | None = None) -> str:
        """The summary as "text", "markdown", "html" or "json". JSON also holds the given `fields`."""
        # Loaded on first use, so that computing a result needs only NumPy and SciPy.
        rendered: str = import_module("truegain.reporting.render").render(self, form, fields)
        return rendered

    def __str__(self) -> str:
        return self.render("text")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return self.render("card")


def option(flag: str, *values: object) -> list[str]:
    """The words of a command's option; none if its value is None."""
    words = [str(value) for value in values]
    if values == (None,):
        return []
    # A parser would take such a value for another option, and PowerShell drops an empty word.
    if len(words) == 1 and words[0][:1] in ("-", ""):
        return [f"{flag}={words[0]}"]
    return [flag, *words]
