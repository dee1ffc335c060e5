"""Numbers and users' text, as messages and summaries show them."""

import math
from collections.abc import Iterable

_LONGEST_QUOTE = 40


def percent(fraction: float) -> str:
    """A level or budget as a short percentage."""
    return f"{100 * fraction:.3g}%"


def points(gain: float) -> str:
    """A difference of accuracies in percentage points, with enough digits to show its sign."""
    return f"{100 * gain:+.2g}" if 0 < abs(gain) < 1e-3 else f"{100 * gain + 0.0:+.1f}"


def figure(value: float, width: float, *, signed: bool = True) -> str:
    """A number to the precision that an interval of this width supports. It is never rounded to zero."""
    decimals = min(max(1 - math.floor(math.log10(width)), 1), 6) if width > 0 else 3
    sign = "+" if signed else ""
    return (
        f"{value:{sign}.1g}" if value and not round(value, decimals) else f"{value + 0.0:{sign}.{decimals}f}"
    )


def between(low: float, high: float, *, scale: float = 1, signed: bool = True) -> str:
    """The ends of an interval, multiplied by `scale`."""
    return " to ".join(figure(scale * end, scale * (high - low), signed=signed) for end in (low, high))


def named(name: object) -> str:
    """The name of a model, column or class, in full: two names may differ only at the end."""
    return repr(name)


def quoted(cell: object) -> str:
    """A cell for a message: short, and with control characters spelled out."""
    if isinstance(cell, str) and len(cell) > _LONGEST_QUOTE:
        half = _LONGEST_QUOTE // 2
        cell = f"{cell[: half - 1]}…{cell[-half:]}"
    return repr(cell)


def listed(cells: Iterable[object], most: int = 6) -> str:
    """The first few cells, and how many more there are."""
    items = list(cells)
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + rest or "none"


def counted(number: int, noun: str) -> str:
    """A number with its noun, singular or plural."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"
