"""Figures for the chapter on gold labels."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter
from numpy.typing import NDArray
from scipy.stats import binom

from truegain.planning.gold_power import sign_test_power
from truegain.publishing import style


def three_answers(
    noisy: Mapping[str, float], gold: Mapping[str, float], true_gain: float, gold_labels: int
) -> Figure:
    """The report's interval and the gold interval, against the true gain."""
    figure, axes = style.subplots(height=1.9)
    axes.use_sticky_edges = False
    for height, interval, colour in ((1, noisy, style.BETTING), (0, gold, style.GOLD)):
        low, high = 100 * interval["low"], 100 * interval["high"]
        axes.barh(height, high - low, left=low, height=0.3, color=colour, zorder=2)
    axes.axvline(0, color=style.MUTED, linewidth=1)
    axes.axvline(100 * true_gain, color=style.INK, linestyle="--", linewidth=1.2, zorder=3)
    axes.annotate("true gain", (100 * true_gain, 1.35), xytext=(5, 0), textcoords="offset points")
    axes.set_yticks([1, 0], ["The judge's reports", f"{gold_labels:,} gold labels"])
    axes.set(xlabel="Gain in accuracy (percentage points)", ylim=(-0.5, 1.7))
    axes.grid(axis="y", visible=False)
    return figure


def where_to_label(disagreement: float, win_rate: float, alpha: float) -> Figure:
    """The sign test's exact power, with labels on disagreements and with labels on any rows."""
    labels = np.unique(np.geomspace(3, 2000, 160).round().astype(int))
    useful = np.arange(labels[-1] + 1)
    power = sign_test_power(useful, win_rate, alpha=alpha)
    figure, axes = style.subplots(height=2.8)
    axes.plot(labels, power[labels], color=style.GOLD, label="Labels on disagreements")
    scattered = binom.pmf(useful, labels[:, None], disagreement) @ power
    axes.plot(labels, scattered, color=style.INK, linestyle="--", label="Labels on any rows")
    axes.set(xscale="log", xlabel="Gold labels", ylabel="Chance of certifying", ylim=(0, 1.03))
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left")
    return figure


def catching_a_copier(shares: Sequence[float], epsilon_min: NDArray, misled: NDArray) -> Figure:
    """Both arrays have a row for each share of copied reports and a column for each simulated table."""
    figure, (left, right) = style.subplots(1, 2, height=2.9, sharex=True)
    left.plot(shares, misled.mean(axis=1), "s--", color=style.BETTING, label="Wrongly certified")
    left.plot(shares, (epsilon_min > 0).mean(axis=1), "o-", color=style.GOLD, label="Contradicted")
    left.set(ylabel="Share of tables", ylim=(-0.04, 1.34), yticks=np.linspace(0, 1, 5))
    left.legend(loc="upper left")
    low, middle, high = np.quantile(epsilon_min, [0.1, 0.5, 0.9], axis=1)
    right.fill_between(shares, low, high, color=style.GOLD, alpha=0.2, linewidth=0)
    right.plot(shares, middle, "o-", color=style.GOLD)
    right.set(ylabel=r"Least budget $\varepsilon_{\min}$")
    for axes in (left, right):
        axes.set(xlabel="Share of reports copied")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
