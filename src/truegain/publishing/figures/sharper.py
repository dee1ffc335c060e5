"""Figures of the chapter "Sharper certificates"."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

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
_RATES = {"xscale": "log", "ylim": (-0.04, 1.04), "yformat": style.PERCENT}


def acceptance(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Acceptance rate against records, one panel per candidate."""
    figure, row = style.panels(panels, "Records $n$", "Share of samples accepted", height=3.0, **_RATES)
    for axes, curves in zip(row, panels.values(), strict=True):
        for rule, (label, colour, dashes, marker) in _RULES.items():
            # Graded sizes keep each rule visible where the curves coincide.
            size = {"unrestricted": 4.6, "hoeffding": 3.6}.get(rule, 2.4)
            axes.plot(curves[rule], marker + dashes, color=colour, ms=size, label=label)
        axes.xaxis.set_major_locator(LogLocator(100))
        axes.minorticks_off()
    return style.with_legend(figure, ncols=2)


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
    figure, axes = style.chart("Supposed background mass $u_1$", "Log-wealth", height=3.2, xmargin=0)
    axes.axvspan(0, cap, color=style.FAINT, alpha=0.6, lw=0, label="Witness box")
    axes.plot(mass, plain, color=style.INCUMBENT, ls="--", label="Stake alone")
    axes.plot(mass, side, color=style.TRUTH, ls="-.", label="Hedge alone")
    axes.plot(mass, plain + side, color=style.BETTING, lw=2.4, label="Both")
    axes.limit(rule.log_threshold, "Threshold", "-")
    axes.axvline(rate, color=style.MUTED, ls=":", lw=1, label="Witness rate seen")
    return style.with_legend(figure, "beside")


def records_against_limit(grid: pd.DataFrame, upgrades: pd.DataFrame) -> Figure:
    """Each rule's records against the limit, one point per law."""
    titles = "The paper's grid", "Model upgrades"
    figure, row = style.panels(titles, "Records at the limit", "Records needed ÷ limit", height=3.5)
    plain = "Plain bet", style.INCUMBENT, "", "^"
    rules = {PAPER: _RULES["hoeffding"], UNRESTRICTED: _RULES["unrestricted"], PLAIN: plain}
    for axes, measured in zip(row, (grid, upgrades), strict=True):
        for rule, (label, colour, _, marker) in (rules | {DEFAULT: _RULES["betting"]}).items():
            ratio = measured.get(rule, np.nan) / measured["limit"]
            axes.loglog(measured["limit"], ratio, marker, color=colour, alpha=0.85, label=label)
        axes.limit(1, "The limit", "-")
        axes.tick_params(which="minor", labelbottom=False)
        axes.set_xformat("{x:,.0f}")
    axes.set(yticks=[1, 2, 5, 10, 30, 100, 300], yformat="{x:g}×")
    return style.with_legend(figure, ncols=3)


def separation(curves: Mapping[str, Curve], limits: list[float]) -> Figure:
    """Records to certify against persistence, for both certificates and the limit."""
    figure, axes = style.chart(r"Persistence $\ell$", "Records for 90% power", height=3.1)
    ells = np.array(curves["betting"].ells, dtype=float)
    for method, curve in curves.items():
        label, colour, dashes, marker = _RULES[method]
        axes.loglog(ells, curve.records, marker + dashes, color=colour, label=label)
    axes.plot(ells, limits, color=style.LIMIT, lw=1, label="The limit")
    axes.set_xmarks(curves["betting"].ells)
    axes.invert_xaxis()
    return style.with_legend(figure, "best")


def closing_interval(path: pd.DataFrame, identified: Interval, true_gain: float) -> Figure:
    """The gain interval along a growing sample."""
    figure, axes = style.chart("Records $n$", r"Gain $\Delta$", height=3.1, xscale="log", xmargin=0)
    axes.band(path.index, path["low"], path["high"], style.BETTING)
    for end in ("low", "high"):
        axes.plot(path[end], color=style.BETTING, label="Ends of the confidence interval")
        axes.limit(getattr(identified, end), "Ends of the identified interval")
    axes.axhline(true_gain, color=style.TRUTH, ls="-.", label="True gain")
    axes.axhline(0, color=style.MUTED, lw=0.8)
    return style.with_legend(figure, "lower right")


def stopping(panels: Mapping[str, pd.DataFrame], looks: list[int], alpha: float) -> Figure:
    """The share of runs accepted by each look, one panel per candidate."""
    figure, row = style.panels(panels, "Records so far", "Share of runs accepted so far", height=3, **_RATES)
    for axes, first in zip(row, panels.values(), strict=True):
        shares = pd.DataFrame([(first <= n).mean() for n in looks], looks)
        axes.plot(
            shares["mcnemar"], ":", ds="steps-post", c=style.MUTED, label="McNemar's test at every look"
        )
        axes.plot(shares["monitor"], ds="steps-post", c=style.BETTING, label="The monitor")
        axes.limit(alpha, r"The level $\alpha$")
    return style.with_legend(figure)
