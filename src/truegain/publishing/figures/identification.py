"""Figures and tables of the identification chapter."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from matplotlib.ticker import PercentFormatter

from truegain.identification.channel import Channel, Population
from truegain.identification.cross_checks import RouteComparison, sign_vertex_gain, vertex_gains
from truegain.identification.examples import TICKET_KINDS
from truegain.identification.interval import sharp_interval
from truegain.identification.worlds import World, extreme_worlds
from truegain.publishing import style

_HISTORY_MARKERS = ("o", "D", "s")
# Finer near zero, where the sign is decided.
_GAIN_LEVELS = (-0.5, -0.4, -0.3, -0.2, -0.1, -0.05, 0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)


def bias_trap(world: World) -> Figure:
    """The two rankings of one pair of policies, and the proxy gain as the judge's lean varies."""
    figure, (ranking, sweep) = style.subplots(1, 2, height=2.9, width_ratios=(1, 1.35))
    population, channel = world.population, world.channel
    judged = Population(
        population.history_mass, population.report_law(channel), population.incumbent, population.candidate
    )
    for name, policy, offset, colour in (
        ("Incumbent", population.incumbent, -0.2, style.INCUMBENT),
        ("Candidate", population.candidate, 0.2, style.CANDIDATE),
    ):
        scores = [judged.accuracy(policy), population.accuracy(policy)]
        bars = ranking.bar(np.arange(2) + offset, scores, 0.38, color=colour, label=name)
        ranking.bar_label(bars, fmt="{:.0%}", padding=2)
    ranking.set_xticks([0, 1], ["Agrees with\nthe judge", "Agrees with\nthe truth"])
    ranking.set(ylim=(0, 1.05), title="Two rankings")
    ranking.yaxis.set_major_formatter(PercentFormatter(1))
    ranking.grid(axis="x", visible=False)
    ranking.legend(ncols=2, loc="upper center", columnspacing=0.8, handlelength=1, borderaxespad=0)

    sweep.axhspan(0, 1, color=style.PAPER, alpha=0.07, linewidth=0)
    sweep.axhline(0, color=style.MUTED, linewidth=0.7)
    for signal, dashes in ((0.3, ":"), (channel.signal, "-"), (0.9, "--")):
        gains = [population.observe(Channel(signal, [1 - lean, lean])).proxy_gain for lean in (0, 1)]
        sweep.plot([0, 1], gains, dashes, color=style.CANDIDATE, label=rf"$\rho$ = {signal:g}")
    sweep.axhline(world.true_gain, color=style.TRUTH, linewidth=1.2)
    sweep.text(0.99, world.true_gain - 0.012, "true gain", color=style.TRUTH, ha="right", va="top")
    sweep.text(0.02, 0.2, "the judge prefers\nthe worse policy", color=style.PAPER, va="top")
    sweep.plot(channel.background[1], world.observed.proxy_gain, "o", color=style.INK)
    sweep.set(xlim=(0, 1), ylim=(-0.26, 0.22), title="What the judge's lean does")
    sweep.set(xlabel="Share of guesses that say “urgent”", ylabel=r"Proxy gain $\Delta_Y$")
    sweep.legend(loc="lower right")
    return figure


def same_reports(worlds: Mapping[str, World], histories: Sequence[str]) -> Figure:
    """Binary channels drawn as squeezes of the unit interval onto one set of report rates."""
    figure, panels = style.subplots(1, len(worlds), height=3.1, sharey=True)
    for axes, (name, world) in zip(panels, worlds.items(), strict=True):
        low, high = world.channel.matrix[:, 1]
        funnel = [(0, 0), (0, 1), (1, high), (1, low)]
        axes.add_patch(Polygon(funnel, color=style.REPORT, alpha=0.22, linewidth=0))
        axes.vlines([0, 1], 0, 1, color=style.MUTED, linewidth=0.8)
        axes.hlines(0.5, 0, 1, color=style.MUTED, linewidth=0.7, linestyle=":")
        population = world.population
        for history, marker in enumerate(_HISTORY_MARKERS):
            contested = population.incumbent[history] != population.candidate[history]
            axes.plot(
                [0, 1],
                [population.truth_law[history, 1], world.observed.report_law[history, 1]],
                marker=marker,
                color=style.CANDIDATE if contested else style.MUTED,
                linewidth=2 if contested else 1,
                label=histories[history].capitalize(),
            )
        gain = f"{world.true_gain:+.3f}".replace("-", "−")
        axes.set_title(f"{name}\n$\\rho$ = {world.channel.signal:.2f}, $\\Delta$ = {gain}", loc="center")
        axes.set_xticks([0, 1], ["truth", "report"])
        axes.set(xlim=(-0.18, 1.18), ylim=(-0.04, 1.04))
        axes.grid(visible=False)
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.tick_params(length=0)
    panels[0].set_ylabel("Probability of “urgent”")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def compatible_boxes(worlds: Mapping[str, World]) -> Figure:
    """The true gain over each binary world's compatible box."""
    figure, panels = style.subplots(1, len(worlds), height=3.5, sharey=True)
    for axes, (name, world) in zip(panels, worlds.items(), strict=True):
        shading = _draw_box(axes, world)
        axes.set(title=name, xlabel="Background mass $u_1$")
    panels[0].set_ylabel("Background mass $u_0$")
    figure.colorbar(
        shading, ax=panels, label="Implied gain $F(u)$", ticks=[-0.4, -0.1, 0, 0.1, 0.4], aspect=28
    )
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _draw_box(axes: Axes, world: World) -> ContourSet:
    law = world.observed
    across, up = np.meshgrid(np.linspace(0, 0.65, 66), np.linspace(0, 0.3, 31))
    gains = (law.proxy_gain - law.mass_change[0] * up - law.mass_change[1] * across) / (1 - across - up)
    scale = BoundaryNorm(_GAIN_LEVELS, 256, extend="both")
    shading = axes.contourf(across, up, gains, _GAIN_LEVELS, cmap=style.DIVERGING, norm=scale, extend="both")
    axes.contour(across, up, gains, [0], colors=style.INK, linewidths=1, linestyles="--")
    height, width = law.report_floor
    outside = [(0, height), (width, height), (width, 0), (0.65, 0), (0.65, 0.3), (0, 0.3)]
    axes.add_patch(Polygon(outside, color="white", alpha=0.75, linewidth=0))
    axes.add_patch(Rectangle((0, 0), width, height, fill=False, edgecolor=style.INK, linewidth=1.3, zorder=3))
    axes.text(0.02, 0.285, "ruled out by the reports", va="top")
    worst, best = extreme_worlds(law)
    for marked, marker, label in (
        (worst, "v", "Low end"),
        (world, "*", "Actual channel"),
        (best, "^", "High end"),
    ):
        axes.plot(
            *marked.channel.background_mass[::-1],
            marker,
            color=style.INK,
            markeredgecolor="white",
            markersize=12 if marked is world else 9,
            label=label,
            clip_on=False,
            zorder=5,
        )
    axes.plot([], [], "--", color=style.INK, linewidth=1, label="Zero gain")
    axes.grid(visible=False)
    return shading


def sorting_paths(world: World) -> Figure:
    """Every corner of the box, and the two short paths through them that reach the ends."""
    figure, axes = style.subplots(height=3.3)
    law = world.observed
    filled, gains = vertex_gains(law)
    interval = sharp_interval(law)
    axes.axhspan(
        interval.low, interval.high, color=style.TRUTH, alpha=0.09, linewidth=0, label="Sharp interval"
    )
    axes.plot(filled.sum(axis=1), gains, "o", color=style.MUTED, markersize=3.5, label="Corners of the box")
    order = np.argsort(-law.mass_change)
    for classes, colour, marker, label in (
        (order[::-1], style.CANDIDATE, "^", "Smallest $m_k$ first"),
        (order, style.PAPER, "v", "Largest $m_k$ first"),
    ):
        # Corner number c fills the classes at the binary digits of c.
        corners = np.append(0, np.cumsum(2**classes))
        axes.plot(gains[corners], marker=marker, color=colour, markersize=6, label=label)
    corner = (int((law.mass_change > 0).sum()), sign_vertex_gain(law))
    axes.plot(*corner, "o", markersize=13, markerfacecolor="none", markeredgecolor=style.INK)
    axes.annotate(
        "the corner that\ngives the sign",
        corner,
        xytext=(52, 2),
        textcoords="offset points",
        va="center",
        arrowprops={"arrowstyle": "-", "color": style.INK, "linewidth": 0.7, "shrinkB": 7},
    )
    axes.set(xlabel="Classes whose background mass is at its cap", ylabel="Implied gain $F(u)$")
    figure.legend(loc="outside lower center", ncols=4, columnspacing=1)
    return figure


def interval_against_signal(population: Population, leans: Sequence[float]) -> Figure:
    """The sharp interval of a binary population as the signal fades, for several backgrounds."""
    figure, panels = style.subplots(1, len(leans), height=3.0, sharey=True)
    signals = np.linspace(0.01, 1, 100)
    for axes, lean in zip(panels, leans, strict=True):
        laws = [population.observe(Channel(signal, [1 - lean, lean])) for signal in signals]
        low, high = np.array([(found.low, found.high) for found in map(sharp_interval, laws)]).T
        axes.fill_between(
            signals, low, high, color=style.REPORT, alpha=0.3, linewidth=0, label="Sharp interval"
        )
        axes.axhline(0, color=style.MUTED, linewidth=0.7)
        axes.axhline(population.true_gain, color=style.TRUTH, label="True gain")
        axes.plot(signals, [law.proxy_gain for law in laws], "--", color=style.CANDIDATE, label="Proxy gain")
        identified = signals[low > 0]
        axes.plot(identified, 0 * identified, color=style.INK, linewidth=3, label="Sign identified")
        axes.set(
            xlim=(0, 1), xticks=[0, 0.5, 1], xlabel=r"Signal $\rho$", title=f"{lean:.0%} of guesses say 1"
        )
    panels[0].set_ylabel("Gain")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def tickets(desk: World) -> pd.DataFrame:
    """The help desk, with a row for each kind of ticket."""
    population, decisions = desk.population, np.array(["routine", "urgent"])
    return pd.DataFrame(
        {
            "Ticket $h$": [kind.capitalize() for kind in TICKET_KINDS],
            "Share": population.history_mass,
            "Truly urgent $p_1(h)$": population.truth_law[:, 1],
            "Judged urgent $q_1(h)$": desk.observed.report_law[:, 1],
            "Incumbent": decisions[population.incumbent],
            "Candidate": decisions[population.candidate],
        }
    )


def routes(checks: Iterable[RouteComparison]) -> pd.DataFrame:
    """How the three computations of the sharp interval compare, for each number of classes."""
    return pd.DataFrame(
        {
            "Classes": check.classes,
            "Worlds": check.laws,
            "Routes agree": max(check.gap_to_vertices, check.gap_to_linear_program) < 1e-6,
            "Truth inside": check.truth_covered,
            "Corner has the sign": check.sign_vertex_has_sign,
            "Corner is lowest": check.sign_vertex_is_lowest,
        }
        for check in checks
    )
