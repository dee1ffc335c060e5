"""Figures and tables of the identification chapter."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from truegain.identification.channel import Channel, Population
from truegain.identification.cross_checks import RouteComparison, sign_vertex_gain, vertex_gains
from truegain.identification.examples import TICKET_KINDS
from truegain.identification.interval import sharp_interval
from truegain.identification.worlds import World, extreme_worlds
from truegain.publishing import style

# Finer near zero, where the sign is decided.
_GAIN_LEVELS = (-0.5, -0.4, -0.3, -0.2, -0.1, -0.05, 0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)


def bias_trap(world: World) -> Figure:
    """The two rankings of one pair of policies, and the proxy gain as the judge's lean varies."""
    figure, (ranking, sweep) = style.subplots(1, 2, height=2.9, width_ratios=(1, 1.35))
    population, channel = world.population, world.channel
    reports = population.report_law(channel)
    judged = Population(population.history_mass, reports, population.incumbent, population.candidate)
    for name, policy, offset, colour in (
        ("Incumbent", population.incumbent, -0.2, style.INCUMBENT),
        ("Candidate", population.candidate, 0.2, style.CANDIDATE),
    ):
        scores = [judged.accuracy(policy), population.accuracy(policy)]
        bars = ranking.bar(np.arange(2) + offset, scores, 0.38, color=colour, label=name)
        ranking.bar_label(bars, fmt="{:.0%}", padding=2)
    ranking.set_xticks([0, 1], ["Agrees with\nthe judge", "Agrees with\nthe truth"])
    ranking.set(ylim=(0, 1.05), title="Two rankings", yformat=style.PERCENT)
    ranking.grid(axis="x", visible=False)
    ranking.legend(ncols=2, loc="upper center", columnspacing=0.8, handlelength=1, borderaxespad=0)

    sweep.axhspan(0, 1, color=style.PAPER, alpha=0.07, lw=0)
    sweep.zero()
    for signal, dashes in ((0.3, ":"), (channel.signal, "-"), (0.9, "--")):
        gains = [population.observe(Channel(signal, [1 - lean, lean])).proxy_gain for lean in (0, 1)]
        sweep.plot([0, 1], gains, dashes, color=style.CANDIDATE, label=rf"$\rho$ = {signal:g}")
    sweep.axhline(world.true_gain, color=style.TRUTH, lw=1.2)
    sweep.text(0.99, world.true_gain - 0.012, "true gain", color=style.TRUTH, ha="right", va="top")
    sweep.text(0.02, 0.2, "the judge prefers\nthe worse policy", color=style.PAPER, va="top")
    sweep.plot(channel.background[1], world.observed.proxy_gain, "o", color=style.INK)
    sweep.set(xlim=(0, 1), ylim=(-0.26, 0.22), title="What the judge's lean does")
    sweep.set(xlabel="Share of guesses that say “urgent”", ylabel=r"Proxy gain $\Delta_Y$")
    sweep.legend(loc="lower right")
    return figure


def same_reports(worlds: Mapping[str, World], histories: Sequence[str]) -> Figure:
    """Binary channels drawn as squeezes of the unit interval onto one set of report rates."""
    figure, panels = style.panels([""] * len(worlds), "", "Probability of “urgent”", height=3.1)
    for axes, (name, world) in zip(panels, worlds.items(), strict=True):
        population, (low, high) = world.population, world.channel.matrix[:, 1]
        axes.band([0, 1], [0, low], [1, high], style.REPORT)
        axes.vlines([0, 1], 0, 1, color=style.MUTED, lw=0.8)
        axes.hlines(0.5, 0, 1, color=style.MUTED, lw=0.7, ls=":")
        for history, marker in enumerate("oDs"):
            contested = population.incumbent[history] != population.candidate[history]
            colour, width = (style.CANDIDATE, 2) if contested else (style.MUTED, 1)
            rates = [population.truth_law[history, 1], world.observed.report_law[history, 1]]
            axes.plot(rates, marker=marker, color=colour, lw=width, label=histories[history].capitalize())
        gain = f"{world.true_gain:+.3f}".replace("-", "−")
        axes.set_title(f"{name}\n$\\rho$ = {world.channel.signal:.2f}, $\\Delta$ = {gain}", loc="center")
        axes.set(xlim=(-0.18, 1.18), ylim=(-0.04, 1.04), xticks=[0, 1], xticklabels=["truth", "report"])
        axes.strip()
    return style.with_legend(figure)


def compatible_boxes(worlds: Mapping[str, World]) -> Figure:
    """The true gain over each binary world's compatible box."""
    figure, panels = style.panels(worlds, "Background mass $u_1$", "Background mass $u_0$", height=3.5)
    across, up = np.meshgrid(np.linspace(0, 0.65, 66), np.linspace(0, 0.3, 31))
    scale = {"cmap": style.DIVERGING, "norm": BoundaryNorm(_GAIN_LEVELS, 256, extend="both")}
    for axes, world in zip(panels, worlds.values(), strict=True):
        law = world.observed
        gains = (law.proxy_gain - law.mass_change[0] * up - law.mass_change[1] * across) / (1 - across - up)
        shading = axes.contourf(across, up, gains, _GAIN_LEVELS, extend="both", **scale)
        axes.contour(across, up, gains, [0], colors=style.INK, linewidths=1, linestyles="--")
        height, width = law.report_floor
        axes.fill_between([0, width, 0.65], [height, 0, 0], 0.3, step="post", color="white", alpha=0.75, lw=0)
        axes.add_patch(Rectangle((0, 0), width, height, fill=False, ec=style.INK, lw=1.3, zorder=3))
        axes.text(0.02, 0.285, "ruled out by the reports", va="top")
        worst, best = extreme_worlds(law)
        marks = (worst, "v", 9, "Low end"), (world, "*", 12, "Actual channel"), (best, "^", 9, "High end")
        for marked, marker, size, label in marks:
            point = marked.channel.background_mass[::-1]
            axes.plot(*point, marker, c=style.INK, mec="white", ms=size, label=label, clip_on=False, zorder=5)
        axes.plot([], [], "--", color=style.INK, lw=1, label="Zero gain")
        axes.grid(False)
    ticks = [-0.4, -0.1, 0, 0.1, 0.4]
    figure.colorbar(shading, ax=panels, label="Implied gain $F(u)$", ticks=ticks, aspect=28)
    return style.with_legend(figure)


def sorting_paths(world: World) -> Figure:
    """Every corner of the box, and the two short paths through them that reach the ends."""
    figure, axes = style.chart(
        "Classes whose background mass is at its cap", "Implied gain $F(u)$", height=3.3
    )
    law = world.observed
    filled, gains = vertex_gains(law)
    sharp = sharp_interval(law)
    axes.axhspan(sharp.low, sharp.high, color=style.TRUTH, alpha=0.09, lw=0, label="Sharp interval")
    axes.plot(filled.sum(axis=1), gains, "o", color=style.MUTED, ms=3.5, label="Corners of the box")
    order = np.argsort(-law.mass_change)
    for classes, colour, marker, label in (
        (order[::-1], style.CANDIDATE, "^", "Smallest $m_k$ first"),
        (order, style.PAPER, "v", "Largest $m_k$ first"),
    ):
        # Corner number c fills the classes at the binary digits of c.
        corners = np.append(0, np.cumsum(2**classes))
        axes.plot(gains[corners], marker=marker, color=colour, ms=6, label=label)
    corner = (int((law.mass_change > 0).sum()), sign_vertex_gain(law))
    axes.plot(*corner, "o", color=style.INK, ms=13, mfc="none")
    pointer = {"arrowstyle": "-", "color": style.INK, "lw": 0.7, "shrinkB": 7}
    axes.note("the corner that\ngives the sign", corner, (52, 2), va="center", arrowprops=pointer)
    return style.with_legend(figure, columnspacing=1)


def interval_against_signal(population: Population, leans: Sequence[float]) -> Figure:
    """The sharp interval of a binary population as the signal fades, for several backgrounds."""
    titles = [f"{lean:.0%} of guesses say 1" for lean in leans]
    figure, panels = style.panels(titles, r"Signal $\rho$", "Gain", height=3, xlim=(0, 1), xticks=[0, 0.5, 1])
    signals = np.linspace(0.01, 1, 100)
    for axes, lean in zip(panels, leans, strict=True):
        laws = [population.observe(Channel(signal, [1 - lean, lean])) for signal in signals]
        low, high = np.array([(found.low, found.high) for found in map(sharp_interval, laws)]).T
        axes.band(signals, low, high, style.REPORT, "Sharp interval")
        axes.axhline(0, color=style.MUTED, lw=0.7)
        axes.axhline(population.true_gain, color=style.TRUTH, label="True gain")
        axes.plot(signals, [law.proxy_gain for law in laws], "--", color=style.CANDIDATE, label="Proxy gain")
        identified = signals[low > 0]
        axes.plot(identified, 0 * identified, color=style.INK, lw=3, label="Sign identified")
    return style.with_legend(figure)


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
