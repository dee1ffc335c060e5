"""Figures and tables for the chapter on a fixed set."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from truegain import Audit, RankingResult
from truegain.experiments.field_tables import JUDGED
from truegain.experiments.fixed_set.benches import Bench, chosen_pairs
from truegain.experiments.fixed_set.trials import Match, quick_audit
from truegain.publishing import style


def tuning(errors: pd.DataFrame, alpha: float) -> Figure:
    """Left: the gain that tuning brings. Right: how often each audit overstates its own gain."""
    figure, (left, right) = style.subplots(1, 2, height=2.9, sharex=True)
    tries = errors["tries"]
    left.plot(tries, 100 * errors["gain"], "o-", color=style.BETTING, label="On the benchmark")
    left.axhline(0, color=style.PAPER, label="On new items")
    left.set_ylabel("True gain, points")
    right.plot(tries, errors["population"], "o-", color=style.PAPER, label="Audit of the population")
    right.plot(tries, errors["set"], "o-", color=style.BETTING, label="Audit of the set")
    right.limit(alpha, r"The level $\alpha$")
    right.set(ylabel="Teams told too much", ylim=(0, None), yformat=style.PERCENT)
    for axes in (left, right):
        axes.set(xlabel="Prompts tried", xscale="log", xformat="{x:g}")
        axes.legend(loc="upper left")
    return figure


def closing_interval(pair: Bench, alpha: float, seed: int) -> Figure:
    """The interval of one audit that goes on to the last item, and the moment of its verdict."""
    audit, path, decided = Audit(*pair.judged, scope="set", alpha=alpha, rng=seed), [], None
    audit.go_on()
    while len(items := audit.next_items(max(pair.items // 60, 1))):
        for item in items:
            audit.record(item, incumbent=pair.human[0, item], candidate=pair.human[1, item])
        result = audit.result()
        path.append((audit.labels, *(100 * end for end in result.interval)))
        decided = decided or (audit.labels if result.verdict != "undecided" else None)
    figure, axes = style.chart("Items graded", "Gain, points", height=2.7)
    axes.band(*np.transpose(path), style.BETTING, "Interval")
    gain = np.diff(pair.human.mean(axis=1))[0]
    axes.axhline(100 * gain, color=style.TRUTH, ls="--", label="Gain on the set")
    axes.zero()
    if decided:
        axes.axvline(decided, color=style.MUTED, ls=":", label="Verdict")
    axes.set(xlim=(0, pair.items), ylim=(-40, 60))
    return style.with_legend(figure, "upper right")


def season_costs(bench: Bench, seasons: Mapping[str, list[list[Match]]]) -> Figure:
    """The grades spent up to each week, in each run and on average."""
    figure, axes = style.chart("Week", "Grades so far", height=2.9)
    for (name, runs), colour in zip(seasons.items(), (style.PAPER, style.BETTING), strict=True):
        spent = np.cumsum([[0] + [match.grades for match in matches] for matches in runs], axis=1)
        axes.plot(spent.T, color=colour, lw=0.6, alpha=0.4)
        axes.plot(spent.mean(axis=0), "o-", color=colour, label=name)
    axes.limit(bench.distinct_answers, "Grading every answer once")
    axes.set_ylim(bottom=0)
    axes.locator_params("x", integer=True)
    return style.with_legend(figure, "upper left", frameon=True, edgecolor="white", framealpha=0.9)


def ranking(bench: Bench, result: RankingResult) -> Figure:
    """Each model's interval, beside its mean grade from the judge and from people."""
    notes = {name: f" (out at {drawn})" for name, drawn in result.dropped.items()}
    names = [name + notes.get(name, "") for name in result.scores]
    figure, axes = style.chart("Mean grade", height=3.2, xlim=(-0.02, 1), rows=names)
    models, rows = [bench.models.index(name) for name in result.scores], range(len(names))
    colours = [style.BETTING if name in result.best else style.MUTED for name in result.scores]
    axes.hlines(rows, *zip(*result.scores.values(), strict=True), colours, lw=5, alpha=0.5)
    axes.plot([], [], color=style.MUTED, lw=5, alpha=0.5, label="Interval")
    axes.plot(bench.human[models].mean(axis=1), rows, "o", color=style.TRUTH, label="People, on all items")
    axes.plot(np.nanmean(bench.judged[models], axis=1), rows, "x", color=style.PAPER, label="The judge")
    return style.with_legend(figure, "lower right")


def labels_by_set(runs: int, alpha: float, seed: int) -> pd.DataFrame:
    """For each judged set, the mean labels that its chosen pairs take, with the judge and without."""
    rows = []
    for name, title in JUDGED.items():
        pairs = chosen_pairs(name) * runs
        cases = list(enumerate(pairs, seed * len(pairs)))
        judged = [quick_audit(pair, key, alpha) for key, pair in cases]
        alone = [quick_audit(pair.without_judge(), key, alpha) for key, pair in cases]
        rows.append(
            {
                "Set": title,
                "Grading all": np.mean([np.not_equal(*pair.answers).sum() for pair in pairs]),
                "No judge": np.mean([match.labels for match in alone]),
                "With the judge": np.mean([match.labels for match in judged]),
                "Audits": len(cases),
                "Wrong verdicts": sum(match.verdict != "better" for match in judged),
            }
        )
    return pd.DataFrame(rows)
