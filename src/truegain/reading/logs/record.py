"""One run from a log, in terms that every tool shares."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from truegain.core.transcript import Response


class Scorer(NamedTuple):
    """What a log says of a score: whether higher is better, who gave it, and with which options."""

    rises: bool | None = None
    by_model: bool = False
    grader: str = ""
    options: str = ""


class Caveat(NamedTuple):
    """What a run's score and answer do not show. With a `code`, it blocks a comparison by `scorer`."""

    text: str
    code: str | None = None
    scorer: str | None = None


@dataclass(frozen=True)
class Record:
    """One run of one item.

    Attributes:
        id: None if the log has lost it.
        identity: The text that two runs of one item must have in common.
        response: Works out what the model did, which only an audit needs. None if the run crashed.
        fields: Facts about the item, by their short names.
        whole: The record as logged, for dotted paths.
        criteria: What each scorer graded the run against, with "" standing for any other scorer. A scorer
            that some records name here does not apply to the rest.
        conditions: Settings of the evaluation that a fair comparison keeps equal.
        said: All that a scorer can have seen of the answer, where the log is sure of that.
        variant: What the scores went through, where a tool logs several versions of one run.
    """

    system: str
    id: Any
    identity: str
    question: str
    reference: Sequence[Any]
    response: Callable[[], Response] | None
    scores: Mapping[str, Any]
    scorers: Mapping[str, Scorer]
    fields: Mapping[str, Any]
    whole: Mapping[str, Any]
    task: str = ""
    explanations: Mapping[str, Any] = field(default_factory=dict)
    criteria: Mapping[str, Any] = field(default_factory=dict)
    conditions: Mapping[str, Hashable] = field(default_factory=dict)
    caveats: Sequence[Caveat] = ()
    said: Any = None
    variant: str = ""

    def get(self, name: str) -> Any:
        found = _follow(self.fields, name)
        return _follow(self.whole, name) if found is None else found


def _follow(value: Any, path: str) -> Any:
    if isinstance(value, Mapping) and path in value:
        return value[path]
    for step in path.split("."):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, Mapping) else None
    return value
