"""Figures for the chapter on a panel of judges."""

import pandas as pd
from matplotlib.figure import Figure

from truegain.certification.panel import PanelCertificate
from truegain.core.wording import counted
from truegain.experiments.panel.affine import rate_bounds
from truegain.experiments.panel.worlds import Sample
from truegain.publishing import style


def intervals(panel: PanelCertificate, gain: float) -> Figure:
    """Each judge's interval for the gain, the panel's below them, and the truth."""
    bars = {judge: one.interval for judge, one in panel.certificates.items()} | {"Panel": panel.interval}
    figure, axes = style.chart("Gain in accuracy, percentage points", height=2.2, rows=bars)
    for row, (name, (low, high)) in enumerate(bars.items()):
        axes.hlines(row, 100 * low, 100 * high, style.BETTING if name == "Panel" else style.REPORT, lw=7)
    axes.zero("x")
    axes.axvline(100 * gain, color=style.TRUTH, ls="--", label="True gain")
    return style.with_legend(figure, "above")


def tradeoff(panels: pd.DataFrame, single: pd.DataFrame) -> Figure:
    """Right against wrong approvals on each set: larger panels, and one judge at smaller levels."""
    titles = [name.replace(", ", ",\n") for name in panels["data"].unique()]
    figure, row = style.panels(titles, "Wrong approvals", "Right approvals", height=3.0, ylim=(-0.05, 1.05))
    for axes, (name, group) in zip(row, panels.groupby("data", sort=False), strict=True):
        curve = single[single["data"] == name]
        axes.plot(curve["wrong"], curve["right"], c=style.MUTED, label="One judge, at ever smaller levels")
        for panel, marker in zip(group.itertuples(), "os^", strict=False):
            label = counted(panel.size, "judge")
            axes.plot(panel.wrong, panel.right, marker, color=style.BETTING, mfc="none", ms=7, label=label)
        right = max(0.1, 1.15 * group["wrong"].max())
        axes.set(xlim=(-0.12 * right, right), xformat=style.PERCENT, yformat=style.PERCENT)
        axes.locator_params("x", nbins=3)
    return style.with_legend(figure)


def report_rates(sample: Sample, reference: str) -> Figure:
    """Each other judge's report rates against the reference judge's, a point for each cell and class."""
    others = [judge for judge in sample.reports if judge != reference]
    labels = f"Report rate of {reference}", "Report rate of the other judge"
    figure, panels = style.panels(others, *labels, height=3.2, xlim=(0, 1), ylim=(0, 1))
    across = rate_bounds(sample.table(reference), 0.05)[1]
    for axes, judge in zip(panels, others, strict=True):
        up = rate_bounds(sample.table(judge), 0.05)[1]
        for label, marker in enumerate("os^"):
            order = across[:, label].argsort()
            axes.plot(across[order, label], up[order, label], marker=marker, lw=0.8, label=f"Class {label}")
    return style.with_legend(figure)
