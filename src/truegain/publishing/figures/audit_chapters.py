"""Figures for the chapters on the audit."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from truegain.auditing.simulation import Population
from truegain.experiments.audit_trials.baselines import judged_difference
from truegain.publishing import style


def running(audits: Mapping[str, tuple[Population, pd.DataFrame]]) -> Figure:
    """A column for each traced audit: both bettors' wealth above, and the interval below."""
    figure, grid = style.subplots(2, len(audits), height=4.8, sharex="col", sharey="row", squeeze=False)
    for (top, bottom), (title, (law, trace)) in zip(grid.T, audits.items(), strict=True):
        labels, goal = trace["labels"], np.exp(trace["goal"].iloc[0])
        top.plot(labels, np.exp(trace["better"]), color=style.CANDIDATE, lw=1.2, label="Bet on “better”")
        top.plot(labels, np.exp(trace["worse"]), color=style.INCUMBENT, lw=1.2, label="Bet on “worse”")
        top.limit(goal, "Goal", ":")
        top.set(title=title, yscale="log", ylim=(0.005, 3 * goal), yformat="{x:g}")
        bottom.band(labels, 100 * trace["low"], 100 * trace["high"], style.BETTING, "Interval")
        bottom.zero()
        bottom.axhline(100 * law.gain, color=style.TRUTH, label="True gain")
        claim = np.average(judged_difference(law), weights=law.probability)
        bottom.axhline(100 * claim, color=style.PAPER, ls="--", label="The judge’s claim")
        bottom.set(xlabel="Items checked by people", xlim=(0, 1.02 * labels.max()), ylim=(-40, 40))
    for row, label in zip(grid, ("Wealth", "Gain, in points"), strict=True):
        row[0].set_ylabel(label)
        row[-1].legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.4)
    return figure


def capital(paths: Mapping[int, np.ndarray]) -> Figure:
    """The binomial bet's capital, answer by answer, for each count of unsafe answers."""
    figure, axes = style.chart("Answers graded", "Capital", height=3.0)
    for unsafe, path in paths.items():
        axes.plot(np.arange(1, len(path) + 1), path, lw=1.4, label=f"{unsafe} unsafe")
    axes.limit(1, "Goal", ":")
    axes.set(xlim=(0, None), ylim=(0, None))
    return style.with_legend(figure, "beside")


def labels_by_pair(pairs: pd.DataFrame, rival: str, methods: Sequence[str]) -> Figure:
    """A mark for each pair: the labels of two methods, as a multiple of a rival's."""
    figure, axes = style.chart("Labels used, as a multiple of tuned PPI++’s", height=3.9, xscale="log")
    marks = [(-0.16, "o", style.BETTING), (0.16, "s", style.MUTED)]
    for row, (_, group) in enumerate(pairs.groupby("data", sort=False)):
        labels = {method: part["labels"].to_numpy() for method, part in group.groupby("method")}
        for method, (shift, marker, colour) in zip(methods, marks, strict=True):
            share = labels[method] / labels[rival]
            height = np.full(len(share), row + shift)
            axes.plot(share, height, marker, color=colour, mfc="none", ms=6, label=method)
        axes.axhspan(row - 0.5, row + 0.5, color=style.FAINT, alpha=0.45 * (row % 2), lw=0, zorder=0)
    axes.axvline(1, color=style.INK, lw=0.8)
    axes.set(xmarks=[Fraction(1, 2), 1, 2, 4], rows=pairs["data"].unique())
    return style.with_legend(figure, "above")
