"""Naming the fields inside nested records by dotted paths."""

from collections.abc import Iterator, Sequence
from typing import Any

from truegain.reading.headers import column_key

_LEVELS_LISTED = 6
_MOST_NESTED_FIELDS = 500

# The keys and list positions that lead to a field.
Steps = tuple[str | int, ...]


def dotted(steps: Steps) -> str:
    return ".".join(map(str, steps))


def fields_of(shapes: Sequence[Any], wanted: Sequence[str]) -> dict[Steps, Any]:
    """Every field of these records, top-level ones first, with an example of its contents.

    A list is entered only at the positions that `wanted` names.
    """
    asked = [column_key(name) + "." for name in wanted]
    fields: dict[Steps, Any] = {}
    for shape in shapes:
        for steps, inner in _walk(shape, (), asked):
            if len(steps) == 1 or len(fields) < _MOST_NESTED_FIELDS or _beyond(steps, asked):
                fields.setdefault(steps, inner)
    return dict(sorted(fields.items(), key=lambda field: len(field[0]) > 1))


def _beyond(steps: Steps, asked: Sequence[str]) -> list[str]:
    """What follows these steps in each of the asked paths that begin with them."""
    start = column_key(dotted(steps)) + "."
    return [name.removeprefix(start) or "." for name in asked if name.startswith(start)]


def _walk(shape: Any, steps: Steps, asked: Sequence[str]) -> Iterator[tuple[Steps, Any]]:
    children: list[tuple[Any, Any]] = []
    if isinstance(shape, dict) and (len(steps) < _LEVELS_LISTED or _beyond(steps, asked)):
        children = list(shape.items())
    elif isinstance(shape, list) and shape and steps:
        following = {rest.partition(".")[0] for rest in _beyond(steps, asked)}
        children = [(int(step), shape[0]) for step in sorted(following) if step.isdecimal()]
    for step, inner in children:
        yield (*steps, step), inner
        yield from _walk(inner, (*steps, step), asked)
