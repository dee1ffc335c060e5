"""Figures for the chapter on real label noise."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter

from truegain.experiments.real_noise.tables import ROUTE_NAMES
from truegain.publishing import style

_SET_MARKERS = {"ECG": "o", "NoiseBench": "s", "LLMBar": "^", "NQ301": "D", "Arena": "v"}
_ROUTE_LOOKS = {
    "disagreements": {"color": style.GOLD, "marker": "o"},
    "ppi_disagreements": {"color": style.CANDIDATE, "marker": "s"},
    "uniform": {"color": style.GOLD, "linestyle": ":"},
    "ppi": {"color": style.CANDIDATE, "linestyle": ":"},
}


def distances(trials: pd.DataFrame) -> Figure:
    """Measured distance against the tolerated budget, for every acceptance by the betting certificate."""
    figure, axes = style.subplots(height=3.4)
    accepted = trials[trials["betting"] & trials["clustered"]].dropna(subset="distance")
    right = 1.08 * max([0.1, *accepted["epsilon_max"]])
    top = 1.08 * max([0.1, *accepted["distance"]])
    axes.fill([0, 1, 1], [0, 0, 1], color=style.TRUTH, alpha=0.15, linewidth=0, label="Covered")
    for name, points in accepted.groupby("data", sort=False):
        look = {"marker": _SET_MARKERS.get(name, "o"), "linestyle": "", "markersize": 5.5}
        better, other = points[points["gain"] > 0], points[points["gain"] <= 0]
        axes.plot(
            better["epsilon_max"], better["distance"], color=style.BETTING, mfc="none", label=name, **look
        )
        axes.plot(other["epsilon_max"], other["distance"], color=style.PAPER, **look)
    axes.fill([], [], color=style.PAPER, label="Filled: wrongly\naccepted")
    axes.set(
        xlabel=r"Budget tolerated, $\varepsilon_{\max}$",
        ylabel="Measured distance from the channel",
        xlim=(-0.02 * right, right),
        ylim=(-0.02 * top, top),
    )
    figure.legend(loc="outside right center")
    return figure


def gold_curves(curves: pd.DataFrame, alpha: float) -> Figure:
    """Power above and false acceptance below, against the number of gold labels, for each set."""
    figure, axes = style.subplots(
        2,
        curves["data"].nunique(),
        height=4.6,
        sharex="col",
        sharey="row",
        squeeze=False,
        height_ratios=[3, 2],
    )
    for (above, below), (name, group) in zip(axes.T, curves.groupby("data", sort=False), strict=True):
        for route, look in _ROUTE_LOOKS.items():
            curve = group[group["route"] == route]
            above.plot(curve["labels"], curve["power"], label=ROUTE_NAMES[route], markersize=2.5, **look)
            below.plot(curve["labels"], curve["false_acceptance"], markersize=2.5, **look)
        below.axhline(alpha, color=style.LIMIT, linewidth=0.8)
        above.set(title=name, ylim=(-0.03, 1.03))
        below.set(xscale="log", xticks=[10, 100, 1000], xlim=(4, 2000))
        below.minorticks_off()
        below.xaxis.set_major_formatter(ScalarFormatter())
    axes[1, axes.shape[1] // 2].set_xlabel("Gold labels")
    for panel, label in zip(axes[:, 0], ("Better candidate accepted", "Accepted at a tie"), strict=True):
        panel.set_ylabel(label)
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
