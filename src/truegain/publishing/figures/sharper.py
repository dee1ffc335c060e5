"""Figures of the chapter "Sharper certificates"."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, PercentFormatter, StrMethodFormatter

from truegain.certification.betting import BettingRule
from truegain.certification.table import CountTable
from truegain.core.interval import Interval
from truegain.experiments.separation.measurement import Curve
from truegain.experiments.sharper.efficiency import DEFAULT, PAPER, PLAIN, UNRESTRICTED
from truegain.publishing import style

_RULES = {
    "mcnemar": ("McNemar's test on the reports", style.MUTED, ":", "^"),
    "unrestricted": ("The unrestricted certificate", style.UNRESTRICTED, "-.", "D"),
    "hoeffding": ("The paper's certificate", style.PAPER, "--", "s"),
    "betting": ("The betting certificate", style.BETTING, "-", "o"),
}


def acceptance(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Acceptance rate against records, one panel per candidate."""
    figure, row = style.subplots(1, len(panels), height=3.0, sharey=True)
    for axes, (title, curves) in zip(row, panels.items(), strict=True):
        for rule, (label, colour, dashes, marker) in _RULES.items():
            # Graded sizes keep each rule visible where the curves coincide.
            size = {"unrestricted": 4.6, "hoeffding": 3.6}.get(rule, 2.4)
            axes.plot(
                curves[rule], color=colour, linestyle=dashes, marker=marker, markersize=size, label=label
            )
        axes.set(xscale="log", xlabel="Records $n$", title=title)
        axes.xaxis.set_major_locator(LogLocator(100))
        axes.minorticks_off()
    row[0].set(ylabel="Share of samples accepted", ylim=(-0.04, 1.04))
    row[0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def hedge(table: CountTable, alpha: float) -> Figure:
    """Log-wealth against the unknown background mass of class 1, for a binary table."""
    rule = BettingRule(table, alpha)
    bet, cap = rule.bets(0.0)[0], rule.witness_bounds[1]
    assert bet.hedges is not None
    rate = rule.region_hits[1] / rule.region_sizes[1]
    mass = np.linspace(0, min(1.2 * cap, 1), 200)[:, None]
    direction = (table.candidate == 1) * 1.0 - (table.incumbent == 1)
    plain = np.log1p(bet.stake * (table.contrast - mass * direction)) @ table.counts
    side = np.log1p(bet.hedges[1] * table.region(1) * (mass - (table.report == 1))) @ table.counts
    figure, axes = style.subplots(height=3.2)
    axes.axvspan(0, cap, color=style.FAINT, alpha=0.6, linewidth=0, label="Witness box")
    axes.plot(mass, plain, color=style.INCUMBENT, linestyle="--", label="Stake alone")
    axes.plot(mass, side, color=style.TRUTH, linestyle="-.", label="Hedge alone")
    axes.plot(mass, plain + side, color=style.BETTING, linewidth=2.4, label="Both")
    axes.axhline(rule.log_threshold, color=style.INK, linewidth=0.9, label="Threshold")
    axes.axvline(rate, color=style.MUTED, linestyle=":", linewidth=1, label="Witness rate seen")
    axes.set(xlabel="Supposed background mass $u_1$", ylabel="Log-wealth", xlim=(0, mass.max()))
    figure.legend(loc="outside right center")
    return figure


def records_against_limit(grid: pd.DataFrame, upgrades: pd.DataFrame) -> Figure:
    """Each rule's records against the limit, one point per law."""
    figure, row = style.subplots(1, 2, height=3.5, sharey=True)
    series = {
        PAPER: ("The paper's certificate", style.PAPER, "s"),
        UNRESTRICTED: ("The unrestricted certificate", style.UNRESTRICTED, "D"),
        PLAIN: ("Plain bet", style.INCUMBENT, "^"),
        DEFAULT: ("The betting certificate", style.BETTING, "o"),
    }
    for axes, measured, title in zip(
        row, (grid, upgrades), ("The paper's grid", "Model upgrades"), strict=True
    ):
        for rule, (label, colour, marker) in series.items():
            ratio = measured.get(rule, np.nan) / measured["limit"]
            axes.plot(measured["limit"], ratio, marker, color=colour, alpha=0.85, label=label)
        axes.axhline(1, color=style.LIMIT, linewidth=1, label="The limit")
        axes.set(xscale="log", yscale="log", xlabel="Records at the limit", title=title)
        axes.tick_params(which="minor", labelbottom=False)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    row[0].set(ylabel="Records needed ÷ limit", yticks=[1, 2, 5, 10, 30, 100, 300])
    row[0].yaxis.set_major_formatter(StrMethodFormatter("{x:g}×"))
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def separation(curves: Mapping[str, Curve], limits: list[float]) -> Figure:
    """Records to certify against persistence, for both certificates and the limit."""
    figure, axes = style.subplots(height=3.1)
    ells = [float(ell) for ell in curves["betting"].ells]
    for method, curve in curves.items():
        label, colour, dashes, marker = _RULES[method]
        axes.plot(ells, curve.records, color=colour, linestyle=dashes, marker=marker, label=label)
    axes.plot(ells, limits, color=style.LIMIT, linewidth=1, label="The limit")
    axes.set(xscale="log", yscale="log", xlabel=r"Persistence $\ell$", ylabel="Records for 90% power")
    axes.set_xticks(ells, [str(ell) for ell in curves["betting"].ells])
    axes.set_xticks([], minor=True)
    axes.invert_xaxis()
    axes.legend()
    return figure


def closing_interval(path: pd.DataFrame, identified: Interval, true_gain: float) -> Figure:
    """The gain interval along a growing sample."""
    figure, axes = style.subplots(height=3.1)
    axes.fill_between(path.index, path["low"], path["high"], color=style.BETTING, alpha=0.15, linewidth=0)
    axes.plot(path["low"], color=style.BETTING, label="Ends of the confidence interval")
    axes.plot(path["high"], color=style.BETTING)
    axes.axhline(
        identified.low,
        color=style.LIMIT,
        linestyle="--",
        linewidth=1,
        label="Ends of the identified interval",
    )
    axes.axhline(identified.high, color=style.LIMIT, linestyle="--", linewidth=1)
    axes.axhline(true_gain, color=style.TRUTH, linestyle="-.", label="True gain")
    axes.axhline(0, color=style.MUTED, linewidth=0.8)
    axes.set(xscale="log", xlabel="Records $n$", ylabel=r"Gain $\Delta$")
    axes.margins(x=0)
    axes.legend(loc="lower right")
    return figure


def stopping(panels: Mapping[str, pd.DataFrame], looks: list[int], alpha: float) -> Figure:
    """The share of runs accepted by each look, one panel per candidate."""
    figure, row = style.subplots(1, len(panels), height=3.0, sharey=True)
    series = {
        "mcnemar": ("McNemar's test at every look", style.MUTED, ":"),
        "monitor": ("The monitor", style.BETTING, "-"),
    }
    for axes, (title, first) in zip(row, panels.items(), strict=True):
        for rule, (label, colour, dashes) in series.items():
            shares = [(first[rule] <= n).mean() for n in looks]
            axes.step(looks, shares, where="post", color=colour, linestyle=dashes, label=label)
        axes.axhline(alpha, color=style.INK, linewidth=0.8, linestyle="--", label=r"The level $\alpha$")
        axes.set(xscale="log", xlabel="Records so far", title=title)
    row[0].set(ylabel="Share of runs accepted so far", ylim=(-0.04, 1.04))
    row[0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
