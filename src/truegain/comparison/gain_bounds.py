"""Bounds on the mean difference of paired scores: overall and on each slice, whatever the absent scores."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from truegain.comparison.exact import DISCORDANCE_SHARE, least_gain
from truegain.comparison.pairing import Floats, Pool, Side
from truegain.core.bounded_mean import lower_bound, upper_bound
from truegain.core.checks import check_alpha
from truegain.core.codes import number_ids
from truegain.core.interval import Interval
from truegain.core.labels import in_order
from truegain.core.scores import as_range
from truegain.core.slices import Slice, check_slice_count
from truegain.core.wording import named

Method = Literal["betting", "exact"]


@dataclass(frozen=True)
class Gains:
    """The least and the most that each item's gain could be. `items` marks those that either side ran."""

    least: Floats
    most: Floats
    items: NDArray[np.bool_]


@dataclass(frozen=True)
class Design:
    """The settings of one comparison, as `compare` describes them."""

    alpha: float = 0.05
    score_range: tuple[float, float] = (0.0, 1.0)
    margin: float = 0.0
    method: Method = "betting"
    higher_is_better: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "alpha", check_alpha(self.alpha))
        object.__setattr__(self, "score_range", as_range("score_range", self.score_range))
        if isinstance(self.margin, bool) or not 0 <= self.margin < self.span:
            raise ValueError(
                f"margin is in the units of the scores, so it must be at least 0 and below {self.span:g}; "
                f"got {self.margin!r}. One percentage point of accuracy is 0.01"
            )
        object.__setattr__(self, "margin", float(self.margin))
        if not isinstance(self.higher_is_better, bool | np.bool_):
            raise ValueError(f"higher_is_better must be True or False, got {self.higher_is_better!r}")
        if self.method not in ("betting", "exact"):
            raise ValueError(f"method must be 'betting' or 'exact', got {self.method!r}")

    @property
    def span(self) -> float:
        return self.score_range[1] - self.score_range[0]

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def confidence(self) -> float:
        """Without a margin the exact test keeps all of alpha, so the size of the gain costs a little more."""
        return 1 - self.alpha * (1 + DISCORDANCE_SHARE * (self.method == "exact" and not self.margin))

    def gains(self, a: Side, b: Side) -> Gains:
        """Each item's gain, with every absent score at one end of the range and then at the other."""
        worst, best = self.score_range[:: self.sign]
        return Gains(
            self.sign * (b.means_if(worst) - a.means_if(best)),
            self.sign * (b.means_if(best) - a.means_if(worst)),
            (a.runs > 0) | (b.runs > 0),
        )

    def tally(self, differences: Floats) -> tuple[int, int]:
        """Wins and losses. In the worst case a difference can be a fraction, which is rounded down."""
        return int((differences == self.span).sum()), int((differences < 0).sum())

    def least(self, differences: Floats) -> float:
        """The lower end of the interval for the mean of these independent differences."""
        if self.method == "betting":
            return lower_bound(differences, alpha=self.alpha / 2, value_range=(-self.span, self.span))
        level = self.alpha / 2 / (1 + DISCORDANCE_SHARE * bool(self.margin))
        return self.span * least_gain(*self.tally(differences), len(differences), level)

    def most(self, differences: Floats) -> float:
        return 0.0 - self.least(-differences)


def slice_intervals(pool: Pool, gains: Gains, design: Design) -> dict[str, tuple[Slice, ...]]:
    """An interval for each slice of each column. They share alpha, so they hold all together."""
    items, slices, ends = np.flatnonzero(gains.items), {}, (-design.span, design.span)
    for column, names in pool.by.items():
        codes, firsts = number_ids(names[items])
        check_slice_count(len(firsts), named(column))
        parts = np.split(items[codes.argsort()], np.bincount(codes).cumsum()[:-1])
        members = dict(zip(names[items[firsts]], parts, strict=True))
        level, pieces = design.alpha / len(pool.by) / len(members) / 2, []
        for name in in_order(members):
            low = lower_bound(pool.units(gains.least, members[name]), alpha=level, value_range=ends)
            high = upper_bound(pool.units(gains.most, members[name]), alpha=level, value_range=ends)
            pieces.append(Slice(name, len(members[name]), Interval(low, high, 1 - design.alpha)))
        slices[column] = tuple(pieces)
    return slices
