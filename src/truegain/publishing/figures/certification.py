"""Figures of the certification chapter."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from truegain.certification.certificate import Certificate
from truegain.certification.certify import bound_curve, certify_table
from truegain.certification.hoeffding import HoeffdingRule
from truegain.certification.law import RecordLaw
from truegain.certification.table import CountTable, Floats
from truegain.identification.worlds import World
from truegain.planning.exact_power import MOST_RECORDS_TO_SUM, acceptance_probability, negligible_for
from truegain.publishing import style

_LINES = ((style.PAPER, "-"), (style.INK, "--"), (style.MUTED, ":"))


def witness_boxes(world: World, tables: Sequence[CountTable], alpha: float) -> Figure:
    """A binary world's compatible box, inside the witness boxes of samples of growing size."""
    figure, panels = style.subplots(1, len(tables), height=2.9, sharey=True)
    law = world.observed
    for axes, table in zip(panels, tables, strict=True):
        height, width = HoeffdingRule(table, alpha).witness_bounds
        # The classes' mass changes are opposite, so the gain is zero along a diagonal.
        crossing = law.proxy_gain / law.mass_change[1]
        no_gain = Polygon([(crossing, 0), (1, 0), (1, 1 - crossing)], color=style.FAINT, label="No gain")
        axes.add_patch(no_gain)
        axes.add_patch(
            Rectangle(
                (0, 0), *law.report_floor[::-1], color=style.REPORT, alpha=0.45, lw=0, label="Compatible box"
            )
        )
        axes.add_patch(
            Rectangle(
                (0, 0),
                width,
                height,
                fill=False,
                edgecolor=style.PAPER,
                lw=1.6,
                zorder=3,
                label="Witness box",
            )
        )
        axes.plot(
            *world.channel.background_mass[::-1], "*", color=style.INK, markersize=9, label="Actual channel"
        )
        axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", xlabel="$u_1$", title=f"{table.n:,} records")
        axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        axes.grid(visible=False)
    panels[0].set_ylabel("$u_0$")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def waterfall(certificate: Certificate, world: World) -> Figure:
    """The proxy gain, its two deductions, and what is left, beside the truth that it bounds."""
    figure, axes = style.subplots(height=2.7)
    proxy, bias, radius = (certificate.terms[name] for name in ("proxy_gain", "bias_allowance", "radius"))
    steps = (
        (r"Proxy gain $\hat\Delta_Y$", 0, proxy, style.REPORT),
        ("less the bias allowance", proxy, -bias, style.MUTED),
        ("less the radius", proxy - bias, -radius, style.MUTED),
        ("leaves the bound $L$", 0, certificate.bound, style.PAPER),
    )
    for row, (_, start, length, colour) in enumerate(steps):
        axes.barh(row, length, 0.62, left=start, color=colour)
        label = f"{length:+.3f}".replace("-", "−")
        ink = style.INK if colour == style.REPORT else "white"
        if abs(length) > 0.035:
            axes.text(start + length / 2, row, label, ha="center", va="center", color=ink, zorder=4)
        else:
            axes.text(max(start, start + length) + 0.003, row, label, va="center")
        if row < len(steps) - 1:
            axes.vlines(start + length, row, row + 1, color=style.INK, linewidth=0.6, zorder=0.9)
    for value, name, dashes in (
        (world.channel.signal * world.true_gain, r"target $\rho\Delta$", "--"),
        (world.true_gain, r"true gain $\Delta$", "-"),
    ):
        axes.axvline(value, color=style.TRUTH, linestyle=dashes, linewidth=1.2, zorder=0.9)
        axes.text(value - 0.003, 3, name, color=style.TRUTH, ha="right", va="center")
    axes.set_yticks(range(len(steps)), [step[0] for step in steps])
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    axes.set_xlabel("Gain")
    return figure


def bound_histograms(samples: Mapping[str, tuple[Floats, Floats, float]]) -> Figure:
    """For each named world: the plug-in numerators, the bounds, and the shrunken gain that they aim at."""
    figure, panels = style.subplots(1, len(samples), height=2.7, sharey=True)
    for axes, (name, (plug_in, bounds, target)) in zip(panels, samples.items(), strict=True):
        edges = np.histogram_bin_edges([bounds, plug_in], 45).tolist()
        axes.hist(bounds, edges, color=style.PAPER, label="The bound $L$")
        axes.hist(plug_in, edges, color=style.REPORT, alpha=0.8, label="Plug-in numerator")
        axes.axvline(0, color=style.INK, linewidth=0.8)
        axes.axvline(target, color=style.TRUTH, linestyle="--", label=r"Target $\rho\Delta$")
        axes.set(title=name, xlabel="Value in one sample")
        axes.locator_params(axis="x", nbins=4)
    panels[0].set_ylabel("Samples")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def power_curve(law: RecordLaw, *, alpha: float, eta: float, enough: int | None, guaranteed: int) -> Figure:
    """The exact acceptance probability, against the size that Proposition 6 asks for.

    `enough` is None when the wanted power lies beyond the sizes that can be summed.
    """
    figure, axes = style.subplots(height=2.9)
    power = 1 - eta
    rise = np.append(np.geomspace(0.4, 1.3, 18), [1.6]) * (enough or MOST_RECORDS_TO_SUM)
    sizes = np.unique(np.minimum(rise, MOST_RECORDS_TO_SUM).astype(int))
    chances = [
        acceptance_probability(law, int(n), alpha=alpha, negligible=negligible_for(power)) for n in sizes
    ]
    axes.plot(sizes, chances, color=style.PAPER, label="Exact probability")
    marks = [(guaranteed, f"{guaranteed:,} are\nasked for")]
    if enough is not None:
        axes.plot(enough, power, "o", color=style.PAPER)
        marks.append((enough, f"{enough:,} are\nenough"))
    promised = ([guaranteed, guaranteed, 2.5 * guaranteed], [0, power, power])
    axes.plot(*promised, "--", color=style.INK, linewidth=1.3, label="The proposition's guarantee")
    for n, text in marks:
        axes.annotate(text, (n, power), xytext=(7, -6), textcoords="offset points", va="top")
    axes.set(xscale="log", xlabel="Records $n$", ylabel="Probability of certifying", ylim=(-0.02, 1.03))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def witness_race(
    sizes: Sequence[int], bounds: Mapping[str, Sequence[float]], sharp_numerator: float
) -> Figure:
    """The bound under several choices of witness, as the samples grow."""
    figure, axes = style.subplots(height=3.0)
    for (name, values), (colour, dashes) in zip(bounds.items(), _LINES, strict=True):
        axes.plot(sizes, values, dashes, color=colour, marker="o", markersize=3, label=name)
    axes.axhline(0, color=style.INK, linewidth=0.8)
    axes.axhline(sharp_numerator, color=style.TRUTH, linewidth=1.1)
    axes.text(sizes[0], sharp_numerator + 0.003, "sharp numerator", color=style.TRUTH, va="bottom")
    axes.set(xscale="log", xlabel="Records $n$", ylabel="The bound $L$")
    axes.set_ylim(top=sharp_numerator + 0.03)
    axes.legend(loc="lower right")
    return figure


def sensitivity(tables: Mapping[str, CountTable], *, alpha: float, true_budget: float) -> Figure:
    """Each table's bound as the assumed budget grows. The last table's channel strays by `true_budget`."""
    figure, axes = style.subplots(height=3.1)
    budgets = np.linspace(0, 1.15 * true_budget, 30)
    for (name, table), (colour, dashes) in zip(tables.items(), _LINES, strict=False):
        axes.plot(
            budgets,
            bound_curve(table, budgets, alpha=alpha, method="hoeffding"),
            dashes,
            c=colour,
            label=name,
        )
        root = certify_table(table, alpha=alpha, method="hoeffding").epsilon_max
        if root is not None:
            axes.plot(root, 0, "o", color=colour, markerfacecolor="white", markersize=6, zorder=4)
    axes.axhline(0, color=style.INK, linewidth=0.8)
    axes.axvline(true_budget, color=colour, linewidth=0.9)
    axes.annotate(
        "the budget that the\nuseless alarm's judge\nreally needs",
        (true_budget, 0.96),
        xycoords=axes.get_xaxis_transform(),
        xytext=(-5, 0),
        textcoords="offset points",
        ha="right",
        va="top",
        color=colour,
    )
    axes.set(
        xlim=(0, budgets[-1]), xlabel=r"Assumed budget $\varepsilon$", ylabel=r"The bound $L_\varepsilon$"
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="lower left")
    return figure


def error_spending(p_values: Floats, levels: Sequence[float], alpha: float) -> Figure:
    """The share of series that have accepted a useless release, from `p_values[series, release]`."""
    figure, axes = style.subplots(height=2.8)
    releases = np.arange(1, len(levels) + 1)
    for schedule, name, (colour, dashes) in zip(
        (np.full(len(levels), alpha), np.asarray(levels)),
        (r"Level $\alpha$ every time", r"Level $\alpha / (t(t+1))$"),
        _LINES,
        strict=False,
    ):
        fooled = np.logical_or.accumulate(p_values <= schedule, axis=1).mean(axis=0)
        axes.plot(releases, 1 - np.cumprod(1 - schedule), dashes, color=colour, linewidth=1.2, label=name)
        axes.plot(releases, fooled, "o", color=colour, markersize=3.5)
    axes.axhline(alpha, color=style.INK, linewidth=0.8, linestyle=":", label=r"The allowance $\alpha$")
    axes.set(xlabel="Release $t$", ylabel="Chance of a false\nacceptance so far", ylim=(0, None))
    axes.xaxis.get_major_locator().set_params(integer=True, steps=[1, 2, 5, 10])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper left")
    return figure
