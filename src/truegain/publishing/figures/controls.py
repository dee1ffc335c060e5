"""Figures and tables of the controls. Each takes a table from `truegain.experiments.controls.tables`."""

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from truegain.publishing import style

_CERTIFIED = LinearSegmentedColormap.from_list("certified", ["#FDF0D5", style.CANDIDATE])
_UNIDENTIFIED = {"facecolor": "#F1F1F1", "edgecolor": "#CFCFCF", "hatch": "////", "linewidth": 0}


def lagged_bounds(cells: pd.DataFrame) -> Figure:
    """For each beneficial law: the true gain, the best possible bound, and the bounds that were drawn."""
    beneficial = cells[cells.kind == "beneficial"]
    laws = beneficial.drop_duplicates(["classes", "lag"])
    rows, sizes = np.arange(len(laws)), beneficial.groupby("n")
    names = [f"$K$ = {law.classes}, lag {law.lag}" for law in laws.itertuples()]
    figure, axes = style.chart("Gain in accuracy", height=1.3 + 0.28 * len(laws), rows=names)
    axes.grid(True)
    axes.zero("x")
    for rank, (n, drawn) in enumerate(sizes, start=1):
        bars = rows + 0.3 * (rank - (len(sizes) + 1) / 2), drawn.least_bound, drawn.greatest_bound
        axes.hlines(*bars, style.PAPER, alpha=rank / len(sizes), lw=3.5, label=f"Bounds $L$ at $n$ = {n:,}")
    axes.plot(laws.numerator, rows, "D", color=style.LIMIT, label="Limit of $L$ with unlimited records")
    axes.plot(laws.true_gain, rows, "o", color=style.TRUTH, ms=6, label=r"True gain $\Delta$")
    return style.with_legend(figure, "above", ncols=2)


def acceptance_grid(cells: pd.DataFrame) -> Figure:
    """The paper's Figure 1, with an interval in each cell and the two kinds of silence told apart."""
    grids = {f"$K$ = {classes}": grid for classes, grid in cells.groupby("classes")}
    figure, panels = style.panels(grids, "Background share $v_0$", r"Signal $\rho$", height=3.9)
    for axes, grid in zip(panels, grids.values(), strict=True):
        signals, backgrounds = sorted(set(grid.signal)), sorted(set(grid.background))
        for cell in grid.itertuples():
            x, y = backgrounds.index(cell.background), signals.index(cell.signal)
            share = cell.accepted / cell.trials
            look = {"facecolor": _CERTIFIED(share), "linewidth": 0} if cell.identifiable else _UNIDENTIFIED
            axes.add_patch(Rectangle((x - 0.48, y - 0.48), 0.96, 0.96, **look))
            ink = {"color": "white" if share > 0.7 else style.INK, "ha": "center", "va": "center"}
            axes.text(x, y + 0.12, f"{share:.0%}", weight="bold", **ink)
            axes.text(x, y - 0.22, f"{100 * cell.low:.0f}–{100 * cell.high:.0f}", size=7.5, **ink)
        axes.set_xticks(range(len(backgrounds)), [f"{share:g}" for share in backgrounds])
        axes.set_yticks(range(len(signals)), [f"{signal:g}" for signal in signals])
        axes.set(xlim=(-0.5, len(backgrounds) - 0.5), ylim=(-0.5, len(signals) - 0.5))
        axes.strip()
    axes.fill([], [], color=_CERTIFIED(1.0), label="Certified")
    axes.fill([], [], color=_CERTIFIED(0.0), label="Not enough records")
    axes.fill([], [], label="Cannot be identified", **_UNIDENTIFIED)
    return style.with_legend(figure, "above", handleheight=1.4)


def records_against_margin(cells: pd.DataFrame) -> Figure:
    """How the records needed grow as the margin shrinks, and which cells the grid's sample size reaches."""
    figure, axes = style.chart("Margin $M$", "Records for 80% power", height=3.2, xscale="log", yscale="log")
    cells, n = cells.dropna(subset="records_needed"), cells.n.iloc[0]
    for label, chosen, marker, colour in (
        ("Always certified", cells.accepted == cells.trials, "o", style.CANDIDATE),
        ("Sometimes", cells.accepted.between(0, cells.trials, inclusive="neither"), "D", style.INCUMBENT),
        ("Never", cells.accepted == 0, "X", style.PAPER),
    ):
        axes.plot(cells.numerator[chosen], cells.records_needed[chosen], marker, c=colour, ms=6, label=label)
    axes.limit(n, f"Records drawn, {n:,}")
    return style.with_legend(figure, "best")


def acceptance_table(totals: pd.DataFrame) -> pd.DataFrame:
    """Each rule's acceptances, from the cells summed by kind of candidate."""
    headings = {
        "trials": "Samples",
        "accepted": "Paper's certificate",
        "unrestricted": "Unrestricted certificate",
        "agreement": "Paired agreement",
    }
    return totals.rename(index=str.capitalize, columns=headings).reset_index(names="Candidate")


def smallest_margins(cells: pd.DataFrame) -> pd.DataFrame:
    """Observed and forecast acceptance in the seven identifiable cells with the smallest margins."""
    hardest = cells[cells["identifiable"]].nsmallest(7, "numerator")
    shares = zip(hardest["accepted"] / hardest["trials"], hardest["low"], hardest["high"], strict=True)
    return pd.DataFrame(
        {
            "$K$": hardest["classes"],
            r"$\rho$": hardest["signal"],
            "$v_0$": hardest["background"],
            "Margin $M$": hardest["numerator"],
            "Certified (95% interval)": [
                f"{share:.0%} ({low:.1%} to {high:.1%})" for share, low, high in shares
            ],
            "Forecast": hardest["predicted"],
            "Records for 80% power": hardest["records_needed"].round(-3),
        }
    )
