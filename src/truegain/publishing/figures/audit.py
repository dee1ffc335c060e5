"""Figures for the chapters on the audit."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from truegain.auditing.simulation import Population
from truegain.experiments.audit_trials.baselines import judged_difference
from truegain.publishing import style


def running(audits: Mapping[str, tuple[Population, pd.DataFrame]]) -> Figure:
    """A column for each traced audit: both bettors' wealth above, and the interval below."""
    figure, grid = style.subplots(2, len(audits), height=4.8, sharex="col", sharey="row", squeeze=False)
    for (top, bottom), (title, (law, trace)) in zip(grid.T, audits.items(), strict=True):
        labels = trace["labels"]
        top.plot(labels, np.exp(trace["better"]), color=style.CANDIDATE, lw=1.2, label="Bet on “better”")
        top.plot(labels, np.exp(trace["worse"]), color=style.INCUMBENT, lw=1.2, label="Bet on “worse”")
        top.axhline(np.exp(trace["goal"].iloc[0]), color=style.LIMIT, ls=":", lw=1.2, label="Goal")
        top.set(title=title, yscale="log", ylim=(0.005, 3 * np.exp(trace["goal"].iloc[0])))
        top.set_yticks([0.01, 0.1, 1, 10], ["0.01", "0.1", "1", "10"])
        top.yaxis.set_minor_locator(NullLocator())
        ends = 100 * trace["low"], 100 * trace["high"]
        bottom.fill_between(labels, *ends, color=style.BETTING, alpha=0.2, lw=0, label="Interval")
        bottom.axhline(0, color=style.INK, lw=0.8)
        bottom.axhline(100 * law.gain, color=style.TRUTH, label="True gain")
        claim = np.average(judged_difference(law), weights=law.probability)
        bottom.axhline(100 * claim, color=style.PAPER, ls="--", label="The judge’s claim")
        bottom.set(xlabel="Items checked by people", xlim=(0, 1.02 * labels.max()), ylim=(-40, 40))
    for axes, label in zip(grid[:, 0], ("Wealth", "Gain, in points"), strict=True):
        axes.set_ylabel(label)
    for axes in grid[:, -1]:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.4)
    return figure


def capital(paths: Mapping[int, np.ndarray]) -> Figure:
    """The binomial bet's capital, answer by answer, for each count of unsafe answers."""
    figure, axes = style.subplots(height=3.0)
    for (unsafe, path), colour in zip(paths.items(), style.SERIES, strict=False):
        axes.plot(np.arange(1, len(path) + 1), path, color=colour, lw=1.4, label=f"{unsafe} unsafe")
    axes.axhline(1, color=style.LIMIT, ls=":", lw=1.2, label="Goal")
    axes.set(xlabel="Answers graded", ylabel="Capital", xlim=(0, None), ylim=(0, None))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.4)
    return figure


def labels_by_pair(pairs: pd.DataFrame, rival: str, methods: Sequence[str]) -> Figure:
    """A mark for each pair: the labels of two methods, as a multiple of a rival's."""
    figure, axes = style.subplots(height=3.9)
    marks = [(-0.16, "o", style.BETTING), (0.16, "s", style.MUTED)]
    for row, (_, group) in enumerate(pairs.groupby("data", sort=False)):
        labels = {method: part["labels"].to_numpy() for method, part in group.groupby("method")}
        for method, (shift, marker, colour) in zip(methods, marks, strict=True):
            share = labels[method] / labels[rival]
            height = np.full(len(share), row + shift)
            axes.plot(share, height, marker, color=colour, mfc="none", ms=6, label=None if row else method)
    names = pairs["data"].unique()
    axes.axvline(1, color=style.INK, lw=0.8)
    axes.set(
        xscale="log", xlabel="Labels used, as a multiple of tuned PPI++’s", ylim=(len(names) - 0.5, -0.5)
    )
    axes.set_xticks([0.5, 1, 2, 4], ["1/2", "1", "2", "4"])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_yticks(range(len(names)), names)
    axes.grid(axis="y", visible=False)
    for row in range(1, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=style.FAINT, alpha=0.45, lw=0, zorder=0)
    figure.legend(loc="outside upper right", ncols=len(methods))
    return figure
