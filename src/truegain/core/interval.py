"""The interval that every result gives."""

from collections.abc import Iterator
from dataclasses import dataclass

from truegain.core.wording import between


@dataclass(frozen=True)
class Interval:
    """A closed interval for the true gain, the candidate's accuracy or score minus the incumbent's.

    Attributes:
        low: The lower end. For accuracy it is a fraction: 0.05 is five percentage points.
        high: The upper end.
        confidence: The least probability that the interval holds the true gain. None for a statement
            about a known population, where nothing is left to chance.

    Examples:
        >>> from truegain import Interval
        >>> low, high = interval = Interval(0.01, 0.04, confidence=0.9)
        >>> 0 in interval
        False
        >>> print(interval)
        [+0.0100, +0.0400] (90% confidence)
    """

    low: float
    high: float
    confidence: float | None = None

    def __iter__(self) -> Iterator[float]:
        return iter((self.low, self.high))

    def __contains__(self, gain: float) -> bool:
        return self.low <= gain <= self.high

    def __str__(self) -> str:
        return f"[{self.low:+.4f}, {self.high:+.4f}]{self._level()}"

    def in_points(self) -> str:
        """The ends in percentage points, with the confidence."""
        return f"{between(*self, scale=100)} percentage points{self._level()}"

    def _level(self) -> str:
        return f" ({100 * self.confidence:.10g}% confidence)" if self.confidence else ""
