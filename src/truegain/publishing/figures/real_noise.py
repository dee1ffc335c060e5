"""Figures for the chapter on real label noise."""

import pandas as pd
from matplotlib.figure import Figure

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
    accepted = trials[trials["betting"] & trials["clustered"]].dropna(subset="distance")
    right, top = (1.08 * max([0.1, *accepted[column]]) for column in ("epsilon_max", "distance"))
    labels = r"Budget tolerated, $\varepsilon_{\max}$", "Measured distance from the channel"
    figure, axes = style.chart(*labels, height=3.4, xlim=(-0.02 * right, right), ylim=(-0.02 * top, top))
    axes.fill([0, 1, 1], [0, 0, 1], color=style.TRUTH, alpha=0.15, lw=0, label="Covered")
    for name, points in accepted.groupby("data", sort=False):
        marks = "epsilon_max", "distance", _SET_MARKERS.get(name, "o")
        axes.plot(*marks, data=points[points["gain"] > 0], c=style.BETTING, ms=5.5, mfc="none", label=name)
        axes.plot(*marks, data=points[points["gain"] <= 0], c=style.PAPER, ms=5.5, label="_wrong")
    axes.fill([], [], color=style.PAPER, label="Filled: wrongly\naccepted")
    return style.with_legend(figure, "beside")


def gold_curves(curves: pd.DataFrame, alpha: float) -> Figure:
    """Power above and false acceptance below, against the number of gold labels, for each set."""
    sets = curves.groupby("data", sort=False)
    figure, grid = style.subplots(
        2, len(sets), height=4.6, sharex="col", sharey="row", squeeze=False, height_ratios=[3, 2]
    )
    for (above, below), (name, group) in zip(grid.T, sets, strict=True):
        for route, look in _ROUTE_LOOKS.items():
            curve = group[group["route"] == route]
            above.plot(curve["labels"], curve["power"], label=ROUTE_NAMES[route], ms=2.5, **look)
            below.plot(curve["labels"], curve["false_acceptance"], ms=2.5, **look)
        below.limit(alpha, dashes="-")
        above.set(title=name, ylim=(-0.03, 1.03))
        below.set(xscale="log", xmarks=[10, 100, 1000], xlim=(4, 2000))
    grid[1, len(sets) // 2].set_xlabel("Gold labels")
    grid[0, 0].set(ylabel="Better candidate accepted", yformat=style.PERCENT)
    grid[1, 0].set(ylabel="Accepted at a tie", yformat=style.PERCENT)
    return style.with_legend(figure, ncols=2)
