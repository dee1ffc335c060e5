"""Bounds on the mean difference of paired scores: overall, at worst, and on each slice."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from truegain.comparison.exact import DISCORDANCE_SHARE, least_gain
from truegain.comparison.pairing import Floats, Pool, Side
from truegain.core.bounded_mean import lower_bound, mean_interval
from truegain.core.checks import check_level
from truegain.core.codes import number_ids
from truegain.core.interval import Interval
from truegain.core.labels import in_order
from truegain.core.scores import as_range
from truegain.core.slices import Slice

MOST_SLICES = 1_000

Method = Literal["betting", "exact"]


@dataclass(frozen=True)
class Design:
    """The settings of one comparison, as `compare` describes them."""

    alpha: float = 0.05
    score_range: tuple[float, float] = (0.0, 1.0)
    margin: float = 0.0
    method: Method = "betting"

    def __post_init__(self) -> None:
        object.__setattr__(self, "alpha", check_level(self.alpha))
        object.__setattr__(self, "score_range", as_range("score_range", self.score_range))
        if isinstance(self.margin, bool) or not 0 <= self.margin < self.span:
            raise ValueError(
                f"margin is in the units of the scores, so it must be at least 0 and below {self.span:g}; "
                f"got {self.margin!r}. One percentage point of accuracy is 0.01"
            )
        if self.method not in ("betting", "exact"):
            raise ValueError(f"method must be 'betting' or 'exact', got {self.method!r}")

    @property
    def span(self) -> float:
        return self.score_range[1] - self.score_range[0]

    @property
    def confidence(self) -> float:
        """Without a margin the exact test keeps all of alpha, so the size of the gain costs a little more."""
        return 1 - self.alpha * (1 + DISCORDANCE_SHARE * (self.method == "exact" and not self.margin))

    def least(self, differences: Floats) -> float:
        """The lower end of the interval for the mean of these independent differences."""
        if self.method == "betting":
            return lower_bound(differences, alpha=self.alpha / 2, value_range=(-self.span, self.span))
        level = self.alpha / 2 / (1 + DISCORDANCE_SHARE * bool(self.margin))
        # In the worst case a difference can be a fraction. Rounding it down keeps the bound valid.
        wins, losses = int((differences == self.span).sum()), int((differences < 0).sum())
        return self.span * least_gain(wins, losses, len(differences), level)

    def most(self, differences: Floats) -> float:
        return 0.0 - self.least(-differences)


def worst_case(pool: Pool, a: Side, b: Side, design: Design) -> tuple[float, float]:
    """The interval over every item that either side ran, whatever the absent scores."""
    floor, ceiling = design.score_range
    items = (a.runs > 0) | (b.runs > 0)
    return (
        design.least(pool.units(b.means_if(floor) - a.means_if(ceiling), items)),
        design.most(pool.units(b.means_if(ceiling) - a.means_if(floor), items)),
    )


def slice_intervals(
    pool: Pool, differences: Floats, matched: NDArray[np.bool_], design: Design
) -> dict[str, tuple[Slice, ...]]:
    """An interval for each slice of each column. They share alpha, so they hold all together."""
    items, slices = np.flatnonzero(matched), {}
    for column, names in pool.by.items():
        codes, firsts = number_ids(names[items])
        if len(firsts) > MOST_SLICES:
            raise ValueError(
                f"{column!r} has {len(firsts):,} values, and the limit for slices is {MOST_SLICES:,}"
            )
        parts = np.split(items[codes.argsort()], np.bincount(codes).cumsum()[:-1])
        members = dict(zip(names[items[firsts]], parts, strict=True))
        level, pieces = design.alpha / len(pool.by) / len(members), []
        for name in in_order(members):
            units = pool.units(differences, members[name])
            bounds = mean_interval(units, alpha=level, value_range=(-design.span, design.span))
            pieces.append(
                Slice(name, len(members[name]), Interval(bounds.low, bounds.high, 1 - design.alpha))
            )
        slices[column] = tuple(pieces)
    return slices
