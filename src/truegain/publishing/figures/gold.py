"""Figures for the chapter on gold labels."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import binom

from truegain.planning.gold_power import sign_test_power
from truegain.publishing import style


def three_answers(
    noisy: Mapping[str, float], gold: Mapping[str, float], true_gain: float, gold_labels: int
) -> Figure:
    """The report's interval and the gold interval, against the true gain."""
    rows = ["The judge's reports", f"{gold_labels:,} gold labels"]
    figure, axes = style.chart("Gain in accuracy (percentage points)", height=1.9, rows=rows)
    ends = ([100 * noisy[end], 100 * gold[end]] for end in ("low", "high"))
    axes.hlines([0, 1], *ends, [style.BETTING, style.GOLD], lw=14)
    axes.zero("x")
    axes.axvline(100 * true_gain, color=style.INK, ls="--", lw=1.2)
    axes.note("true gain", (100 * true_gain, -0.3), (5, 0))
    return figure


def where_to_label(disagreement: float, win_rate: float, alpha: float) -> Figure:
    """The sign test's exact power, with labels on disagreements and with labels on any rows."""
    labels = np.unique(np.geomspace(3, 2000, 160).round().astype(int))
    useful = np.arange(labels[-1] + 1)
    power = sign_test_power(useful, win_rate, alpha=alpha)
    figure, axes = style.chart("Gold labels", "Chance of certifying", height=2.8, ylim=(0, 1.03))
    axes.plot(labels, power[labels], color=style.GOLD, label="Labels on disagreements")
    scattered = binom.pmf(useful, labels[:, None], disagreement) @ power
    axes.plot(labels, scattered, "--", color=style.INK, label="Labels on any rows")
    axes.set(xscale="log", xformat="{x:g}", yformat=style.PERCENT)
    return style.with_legend(figure, "upper left")


def catching_a_copier(shares: Sequence[float], epsilon_min: NDArray, misled: NDArray) -> Figure:
    """Both arrays have a row for each share of copied reports and a column for each simulated table."""
    figure, (left, right) = style.subplots(1, 2, height=2.9, sharex=True)
    left.plot(shares, misled.mean(axis=1), "s--", color=style.BETTING, label="Wrongly certified")
    left.plot(shares, (epsilon_min > 0).mean(axis=1), "o-", color=style.GOLD, label="Contradicted")
    left.set(ylim=(-0.04, 1.34), yticks=np.linspace(0, 1, 5))
    left.legend(loc="upper left")
    low, middle, high = np.quantile(epsilon_min, [0.1, 0.5, 0.9], axis=1)
    right.band(shares, low, high, style.GOLD)
    right.plot(shares, middle, "o-", color=style.GOLD)
    for axes, label in ((left, "Share of tables"), (right, r"Least budget $\varepsilon_{\min}$")):
        axes.set(xlabel="Share of reports copied", ylabel=label, xformat=style.PERCENT, yformat=style.PERCENT)
    return figure
