"""Figures and tables for the chapter on betting."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import binom, norm

from truegain.core.bounded_mean import mean_interval
from truegain.publishing import style

Floats = NDArray[np.float64]

_ITEMS_BETWEEN_LOOKS = 10


def chance_of_passing_a_tie(items: int, stake: float, alpha: float) -> dict[str, Floats]:
    """After each item, the exact chance that each test has passed a candidate that wins by a fair coin."""

    def sign_test(wins: NDArray[np.int_], seen: int) -> NDArray[np.bool_]:
        return wins > (seen if seen % _ITEMS_BETWEEN_LOOKS else binom.isf(alpha, seen, 0.5))

    def bet(wins: NDArray[np.int_], seen: int) -> NDArray[np.bool_]:
        return wins * np.log1p(stake) + (seen - wins) * np.log1p(-stake) >= -np.log(alpha)

    chances = {}
    for name, passes in {"The sign test, repeated": sign_test, "The bet": bet}.items():
        waiting, passed = np.ones(1), []
        for seen in range(1, items + 1):
            waiting = np.convolve(waiting, [0.5, 0.5])
            stops = passes(np.arange(seen + 1), seen)
            passed.append(waiting[stops].sum())
            waiting[stops] = 0
        chances[name] = np.cumsum(passed)
    return chances


def wealth_and_errors(
    tied: Floats, better: Floats, errors: Mapping[str, Floats], stake: float, alpha: float
) -> Figure:
    """Left: paths of wealth, each until it reaches the goal. Right: the chance of having passed a tie."""
    figure, (left, right) = style.subplots(1, 2, height=3.0)
    for name, runs, colour in (("A tie", tied, style.MUTED), ("A better candidate", better, style.BETTING)):
        for differences in runs:
            log_wealth = np.append(0, np.log1p(stake * differences).cumsum())
            end = np.append(log_wealth[:-1] >= -np.log(alpha), True).argmax()
            left.plot(np.exp(log_wealth[: end + 1].clip(-50)), color=colour, lw=0.6, alpha=0.6)
        left.plot([], [], color=colour, label=name)
    left.limit(1 / alpha, r"The goal $1/\alpha$")
    left.set(xlabel="Items", ylabel="Wealth", yscale="log", ylim=(1e-4, 3 / alpha))
    left.legend(loc="lower left", frameon=True, edgecolor="white", framealpha=0.9)

    for (name, chances), colour in zip(errors.items(), (style.PAPER, style.BETTING), strict=True):
        right.plot(np.arange(len(chances)) + 1, chances, color=colour, label=name)
    right.limit(alpha, r"The level $\alpha$")
    right.set(xlabel="Items", ylabel="Chance of passing a tie", ylim=(0, None), yformat=style.PERCENT)
    right.legend(loc="lower right", bbox_to_anchor=(1, 0.25))
    return figure


def confidence_sequence(differences: Floats, ends: Floats, gain: float) -> Figure:
    """The gains not yet refuted, around the running average."""
    figure, axes = style.chart("Items", "Gain", height=2.7, xlim=(0, len(differences)), ylim=(-1, 1))
    seen = np.arange(len(differences)) + 1
    axes.band(seen, *ends.T, style.BETTING, "Not refuted")
    axes.plot(seen, differences.cumsum() / seen, color=style.BETTING, lw=1, label="Average so far")
    axes.axhline(gain, color=style.TRUTH, ls="--", label="True gain")
    axes.zero()
    return style.with_legend(figure, "lower right")


def misses(alpha: float) -> pd.DataFrame:
    """The exact chance that each interval misses the gain, when every difference is 0 or 1."""
    rows = []
    for size, chance in [(20, 0.05), (50, 0.05), (50, 0.3), (200, 0.01), (200, 0.3)]:
        wins = np.arange(size + 1)
        weight = binom.pmf(wins, size, chance)
        betting = [
            mean_interval([0, 1], counts=[size - count, count], alpha=alpha, value_range=(-1, 1))
            for count in wins
        ]
        radius = norm.isf(alpha / 2) * np.sqrt(wins * (size - wins) / size**3)
        rows.append(
            {
                "Items $n$": size,
                "Gain": chance,
                "Betting interval misses": weight @ [not one.low <= chance <= one.high for one in betting],
                "Normal interval misses": weight @ (np.abs(wins / size - chance) > radius),
            }
        )
    return pd.DataFrame(rows)
