"""Figures and tables of the section on sensitivity and learned witnesses."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from truegain.certification.certify import bound_curve
from truegain.certification.learned_witnesses import Split
from truegain.certification.table import CountTable
from truegain.experiments.learned_witnesses.protocol import BACKGROUND_MASS, RidgeScore
from truegain.experiments.learned_witnesses.tables import REGION_NAMES
from truegain.experiments.minigrid.tables import POLICY_NAMES
from truegain.publishing import style


def sensitivity(
    tables: Mapping[str, Sequence[CountTable]], comparisons: pd.DataFrame, alpha: float
) -> Figure:
    """The paper's Figure 3: each MiniGrid comparison's bound as the assumed budget grows."""
    titles = [f"Against {POLICY_NAMES[incumbent].lower()}" for incumbent in tables]
    labels = r"Assumed budget $\varepsilon$", r"The paper's bound $L_\varepsilon$"
    figure, panels = style.panels(titles, *labels, height=3.2, xformat=style.PERCENT)
    budgets = np.linspace(0, max(0.06, 1.15 * comparisons["epsilon_max"].fillna(0).max()), 25)
    for axes, (incumbent, runs) in zip(panels, tables.items(), strict=True):
        for table in runs:
            curve = bound_curve(table, budgets, alpha=alpha, method="hoeffding")
            if curve[0] > 0:
                axes.plot(budgets, curve, color=style.PAPER, lw=1.1, label="Certified at zero")
            else:
                axes.plot(budgets, curve, "--", color=style.MUTED, lw=1, label="Never certified")
        roots = comparisons.loc[comparisons["incumbent"] == incumbent, "epsilon_max"]
        axes.zero()
        axes.plot(roots, 0 * roots, "o", color=style.INK, mfc="white", ms=3.8, label=r"$\varepsilon_{\max}$")
    return style.with_legend(figure, "upper right")


def regions(lock: Mapping[str, Any], selection: Split, quantiles: Sequence[float]) -> Figure:
    """One cell's selection split with its learned region for class 1, and the rates that chose it."""
    figure, (plane, rates) = style.subplots(1, 2, height=3.2, width_ratios=[1.25, 1])
    histories, report = selection.histories[:1_500], selection.report[:1_500]
    score = RidgeScore(np.array(lock["coefficients"]))(histories)[:, 1]
    for label, colour, marker in ((0, style.REPORT, "o"), (1, style.PAPER, "^")):
        points = histories[report == label, 0], score[report == label]
        plane.scatter(*points, s=5, color=colour, marker=marker, lw=0, label=f"Report {label}")
    chosen, bottom = lock["chosen"][1], score.min() - 0.05
    plane.axhspan(bottom, lock["thresholds"][1][chosen], color=style.FAINT, zorder=0)
    plane.axvline(0, color=style.INK, lw=0.9, ls="--")
    plane.text(0.98, 0.03, "Learned $A_1$", ha="right", transform=plane.transAxes)
    plane.text(0.02, 0.62, "Fixed $A_1$:\nleft of the\ndashed line", transform=plane.transAxes)
    plane.set(title="Records", xlabel="First coordinate $H_0$", ylabel="Ridge score $s(H)$")
    plane.set_ylim(bottom=bottom)
    plane.grid(False)
    plane.legend(loc="upper left", markerscale=2.2, handletextpad=0.1, borderpad=0)

    levels, shares = sorted(quantiles), lock["selection_rates"][1]
    rates.plot(levels, shares, "o-", color=style.PAPER)
    rates.plot(levels[chosen], shares[chosen], "o", color=style.INK, mfc="none", ms=11)
    rates.axhline(BACKGROUND_MASS, color=style.TRUTH, lw=1.1, ls=":")
    rates.note("True background $u_1$", (levels[-1], BACKGROUND_MASS), (0, -12), ha="right")
    rates.set(title="Regions on offer", xlabel="Design quantile", ylabel="Share reporting 1")
    rates.set(xticks=levels, xmargin=0.08, ylim=(0, None))
    return figure


def bounds(verdicts: pd.DataFrame) -> Figure:
    """Every cell's bound under each choice of regions, beside the margin that it tends to."""
    deviations = verdicts["deviation"].unique()
    titles = [rf"$\gamma = \varepsilon = {deviation:g}$" for deviation in deviations]
    figure, panels = style.panels(titles, "", "Bound or margin", height=3.4)
    for axes, deviation in zip(panels, deviations, strict=True):
        for place, name in enumerate(REGION_NAMES):
            cells = verdicts[(verdicts["deviation"] == deviation) & (verdicts["regions"] == name)]
            axes.hlines(cells["margin"].mean(), place - 0.3, place + 0.3, style.TRUTH, label="Margin $M$")
            across = place + 0.5 * ((np.arange(len(cells)) + 0.5) / len(cells) - 0.5)
            axes.plot(across, cells["bound"], "o", color=style.PAPER, ms=3.8, label=r"Bound $L_\varepsilon$")
        axes.zero()
        axes.set_xticks(range(len(REGION_NAMES)), [name.replace(" ", "\n") for name in REGION_NAMES.values()])
        axes.grid(axis="x", visible=False)
    return style.with_legend(figure)


def budget_table(zero: pd.DataFrame, last: pd.DataFrame) -> pd.DataFrame:
    """Each MiniGrid run's bound and largest budget, against constant zero and against last-write-wins."""
    return pd.DataFrame(
        {
            "Maze": zero["environment"],
            "Run": zero["run"] + 1,
            "$L_0$, zero": zero["bound"],
            r"$\varepsilon_{\max}$, zero": zero["epsilon_max"],
            "$L_0$, last write": last["bound"],
            r"$\varepsilon_{\max}$, last write": last["epsilon_max"],
        }
    )


def learned_table(verdicts: pd.DataFrame, replicates: int) -> pd.DataFrame:
    """The verdicts for each deviation and choice of regions, over the replicates."""
    cells = verdicts.groupby(["deviation", "regions"], sort=False)
    means = cells.mean()
    return pd.DataFrame(
        {
            "Regions": [REGION_NAMES[name] for _, name in means.index],
            "Certified": cells["certified"].sum().map(f"{{}} of {replicates}".format),
            "Chance": means["chance"],
            r"Mean $L_\varepsilon$": means["bound"],
            "Margin $M$": means["margin"],
            "Test gain": means["test_gain"],
        }
    ).reset_index(level="deviation", names=[r"$\gamma$", "regions"])
