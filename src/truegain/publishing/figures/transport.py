"""Figures for the Transport chapter."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.stats import norm

from truegain.comparison.result import MatchedComparison
from truegain.publishing import style
from truegain.transport.couplings import Coupling
from truegain.transport.laws import expected_gain, expected_score, worst_gain


def reversal(law: ArrayLike, incumbent: ArrayLike, candidate: ArrayLike) -> Figure:
    """Left: the two-outcome ranking reversal. Right: the given pair's worst gain against its bound."""
    figure, (left, right) = style.subplots(1, 2, height=2.9)
    masses = np.linspace(0, 1, 11)
    for name, scores, colour, dashes in (
        ("Candidate", [1, 0], style.CANDIDATE, "-"),
        ("Incumbent", [0, 1], style.INCUMBENT, "--"),
    ):
        curve = [expected_score([1 - mass, mass], scores) for mass in masses]
        left.plot(masses, curve, dashes, color=colour, label=name, marker="o", markevery=[1, 9])
    for mass, name in ((0.1, "training"), (0.9, "evaluation")):
        left.vlines(mass, 0.1, 0.9, color=style.MUTED, lw=0.8, ls=":")
        left.text(mass, 0.5, name, rotation=90, ha="right", va="center", color=style.MUTED)
    left.set(xlabel="Mass on the second outcome", ylabel="Expected score", title="Two outcomes")
    left.legend(loc="upper center")

    shifts = np.linspace(0, 0.3, 61)
    worst = [worst_gain(law, incumbent, candidate, shift=shift) for shift in shifts]
    right.zero()
    right.plot(shifts, worst, color=style.CANDIDATE, label="Exact worst case")
    bound = expected_gain(law, incumbent, candidate) - 2 * shifts
    right.plot(shifts, bound, "--", color=style.LIMIT, label=r"Bound $G - 2\tau$")
    right.set(xlabel=r"Task shift $\tau$", ylabel="Gain", title="Partial credit")
    right.legend(loc="lower left")
    return figure


def couplings(named: Mapping[str, Coupling], n: int, rng: np.random.Generator) -> Figure:
    """Each joint law as a table, beside the spread of the estimates that it gives."""
    figure, axes = style.subplots(1, len(named) + 1, height=2.6, width_ratios=[1] * len(named) + [1.6])
    spread = axes[-1]
    colours = (style.PAPER, style.CANDIDATE)
    for panel, (name, coupling), colour in zip(axes, named.items(), colours, strict=False):
        panel.imshow(coupling.joint, cmap="Greys", vmin=0, vmax=2)
        for (row, column), mass in np.ndenumerate(coupling.joint):
            panel.text(column, row, f"{mass:.2f}", ha="center", va="center")
        panel.set(xlabel="Candidate", xticks=[0, 1], xticklabels=["fails", "solves"])
        panel.set_yticks([0, 1], ["fails", "solves"], rotation=90, va="center")
        panel.set_title(name, color=colour)
        panel.grid(False)
        totals = [round(np.sum(coupling.sample(n, rng) * coupling.differences)) for _ in range(4000)]
        values, counts = np.unique(totals, return_counts=True)
        spread.fill_between(values / n, counts / counts.sum(), step="mid", color=colour, alpha=0.6)
        spread.axvline(coupling.gain, color=style.LIMIT, lw=0.8, ls="--")
    axes[0].set_ylabel("Incumbent")
    spread.set(xlabel="Paired estimate", ylabel="Share of runs", ylim=(0, None))
    return figure


def widths(named: Mapping[str, Coupling], alpha: float) -> Figure:
    """Half-widths at each coupling's expected counts, against Hoeffding's and the normal approximation."""
    figure, axes = style.chart("Pairs $n$", "Half-width of the interval", height=3.3)
    sizes = np.array([100, 200, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000, 100_000])
    axes.loglog(sizes, np.sqrt(2 * np.log(2 / alpha) / sizes), "--", color=style.LIMIT, label="Hoeffding")
    looks = ((style.PAPER, "s"), (style.CANDIDATE, "o"))
    for (name, coupling), (colour, marker) in zip(named.items(), looks, strict=False):
        intervals = [coupling.estimate(np.rint(n * coupling.joint).astype(int), alpha=alpha) for n in sizes]
        halves = [(interval.high - interval.low) / 2 for interval in intervals]
        axes.loglog(sizes, halves, color=colour, marker=marker, label=name)
        axes.loglog(sizes, norm.isf(alpha / 2) * np.sqrt(coupling.variance / sizes), ":", color=colour)
    axes.plot([], [], ":", color=style.MUTED, label="Normal approximations")
    axes.set_yformat("{x:g}")
    return style.with_legend(figure, "best")


def survival(result: MatchedComparison) -> Figure:
    """The combinations of drift and shift under which a comparison keeps its winner."""
    figure, axes = style.subplots(height=2.6)
    drift, shift = result.evaluator_drift, result.task_shift
    if drift is None or shift is None:
        axes.text(0.5, 0.5, "Undecided: no conclusion to transport", ha="center", transform=axes.transAxes)
    else:
        axes.fill([0, shift, 0], [0, 0, drift], color=style.CANDIDATE, alpha=0.25, lw=0)
        axes.plot([shift, 0], [0, drift], color=style.CANDIDATE)
        axes.text(0.06 * shift, 0.2 * drift, "The winner stays the winner")
        axes.text(0.75 * shift, 0.8 * drift, "No promise either way", color=style.MUTED)
        axes.set(xlim=(0, 1.3 * shift), ylim=(0, 1.2 * drift))
    axes.set(xlabel=r"Task shift $\tau$ (total variation)", ylabel=r"Evaluator drift $\varepsilon$")
    return figure
