"""The base of every result."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from truegain.core.gate import Blocker, Gate, allowing
from truegain.core.summary import Summary

Verdict = Literal["better", "worse", "undecided"]


@dataclass(frozen=True)
class Result(ABC):
    """What every result offers. It is true exactly when it means "ship", and it prints as a summary.

    Results use the same names for the same things: ``accepted``, ``verdict``, ``interval``, ``estimate``,
    ``alpha``, ``n`` and ``assumptions``. The ``verdict`` is the statistical finding: ``"better"``,
    ``"worse"`` or ``"undecided"``. ``accepted`` also needs every blocker to be settled.

    Attributes:
        blockers: The doubts that only you can settle, each with a ``code``, a ``message`` and whether it is
            ``allowed``.
    """

    blockers: tuple[Blocker, ...] = field(default=(), kw_only=True)

    if TYPE_CHECKING:
        # Each result has this as a field or as a property.
        @property
        def verdict(self) -> Verdict: ...

    @property
    def gate(self) -> Gate:
        """What decides whether to ship. Its ``status`` is the command's exit status."""
        return Gate(self.verdict == "better", blockers=self.blockers)

    @property
    def accepted(self) -> bool:
        """Whether to ship: the claim is shown, and no blocker stands."""
        return self.gate.accepted

    def with_blockers(self, blockers: Iterable[Blocker] = (), *, allow: str | Iterable[str] = ()) -> Self:
        """The same result with these blockers too. Those whose code is in `allow` no longer stand."""
        return replace(self, blockers=allowing([*self.blockers, *blockers], allow))

    @abstractmethod
    def summary(self) -> Summary:
        """The result in words, from which every form is made."""

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values. A label that JSON cannot hold is given as text."""
        values: dict[str, Any] = json_value(self)
        return {"accepted": self.accepted} | values

    def to_text(self) -> str:
        """The summary for a terminal."""
        return self.summary().render("text")

    def to_markdown(self) -> str:
        """The summary for a pull request."""
        return self.summary().render("markdown")

    def to_html(self) -> str:
        """The summary as a page that needs no other file."""
        return self.summary().render("html")

    def to_json(self) -> str:
        """The fields of ``to_dict``, with the summary."""
        return self.summary().render("json", self.to_dict())

    def __bool__(self) -> bool:
        # Without this, `if certify(...)` would ship every candidate.
        return self.accepted

    def __str__(self) -> str:
        return self.to_text()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        # IPython prefers a dataclass's own __repr__ to an inherited _repr_pretty_.
        return {"text/plain": str(self)}

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def verdict_of(shown: bool, high: float) -> Verdict:
    """The verdict in a word, given the upper end of the interval for the gain."""
    return "better" if shown else "worse" if high < 0 else "undecided"


def json_value(value: Any) -> Any:
    """Dataclasses as objects, sequences as lists, and whatever else JSON cannot hold as text."""
    if is_dataclass(value):
        return {each.name: json_value(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, Mapping):
        return {str(name): json_value(inner) for name, inner in value.items()}
    if isinstance(value, np.generic | np.ndarray):
        return json_value(value.tolist())
    if isinstance(value, list | tuple):
        return [json_value(inner) for inner in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)
