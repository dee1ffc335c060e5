"""Figures and tables for the chapter on a fixed set."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from truegain import Audit, RankingResult
from truegain.core.wording import percent
from truegain.experiments.field_tables import JUDGED
from truegain.experiments.fixed_set.benches import Bench, chosen_pairs
from truegain.experiments.fixed_set.trials import Match, quick_audit
from truegain.publishing import style


def tuning(errors: pd.DataFrame, alpha: float) -> Figure:
    """Left: the gain that tuning brings. Right: how often each audit overstates its own gain."""
    figure, (left, right) = style.subplots(1, 2, height=2.9, sharex=True)
    left.plot(errors["tries"], 100 * errors["gain"], "o-", color=style.BETTING, label="On the benchmark")
    left.axhline(0, color=style.PAPER, label="On new items")
    left.set(xscale="log", xlabel="Prompts tried", ylabel="True gain, points")
    right.plot(
        errors["tries"], errors["population"], "o-", color=style.PAPER, label="Audit of the population"
    )
    right.plot(errors["tries"], errors["set"], "o-", color=style.BETTING, label="Audit of the set")
    right.axhline(alpha, color=style.LIMIT, linestyle="--", linewidth=1, label=r"The level $\alpha$")
    right.set(xlabel="Prompts tried", ylabel="Teams told too much", ylim=(0, None))
    right.yaxis.set_major_formatter(lambda share, _: percent(share))
    for axes in (left, right):
        axes.xaxis.set_major_formatter("{x:g}")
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
        path.append((audit.labels, *result.interval))
        decided = decided or (audit.labels if result.verdict != "undecided" else None)
    labels, low, high = np.array(path).T
    figure, axes = style.subplots(height=2.7)
    axes.fill_between(labels, 100 * low, 100 * high, color=style.BETTING, alpha=0.25, lw=0, label="Interval")
    axes.axhline(
        100 * np.diff(pair.human.mean(axis=1))[0], color=style.TRUTH, ls="--", label="Gain on the set"
    )
    axes.axhline(0, color=style.INK, linewidth=0.8)
    if decided:
        axes.axvline(decided, color=style.MUTED, linestyle=":", label="Verdict")
    axes.set(xlabel="Items graded", ylabel="Gain, points", xlim=(0, pair.items), ylim=(-40, 60))
    axes.legend(loc="upper right")
    return figure


def season_costs(bench: Bench, seasons: Mapping[str, list[list[Match]]]) -> Figure:
    """The grades spent up to each week, in each run and on average."""
    figure, axes = style.subplots(height=2.9)
    for (name, runs), colour in zip(seasons.items(), (style.PAPER, style.BETTING), strict=True):
        spent = np.cumsum([[0] + [match.grades for match in matches] for matches in runs], axis=1)
        axes.plot(spent.T, color=colour, linewidth=0.6, alpha=0.4)
        axes.plot(spent.mean(axis=0), "o-", color=colour, label=name)
    axes.axhline(bench.distinct_answers, color=style.LIMIT, ls="--", lw=1, label="Grading every answer once")
    axes.set(xlabel="Week", ylabel="Grades so far", ylim=(0, None))
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.legend(loc="upper left", frameon=True, edgecolor="white", framealpha=0.9)
    return figure


def ranking(bench: Bench, result: RankingResult) -> Figure:
    """Each model's interval, beside its mean grade from the judge and from people."""
    figure, axes = style.subplots(height=3.2)
    models = [bench.models.index(name) for name in result.scores]
    for place, (name, score) in enumerate(result.scores.items()):
        colour = style.BETTING if name in result.best else style.MUTED
        axes.plot(list(score), [place, place], color=colour, linewidth=5, alpha=0.5, solid_capstyle="butt")
    places = np.arange(len(models))
    axes.plot([], [], color=style.MUTED, linewidth=5, alpha=0.5, label="Interval")
    axes.plot(bench.human[models].mean(axis=1), places, "o", color=style.TRUTH, label="People, on all items")
    axes.plot(np.nanmean(bench.judged[models], axis=1), places, "x", color=style.PAPER, label="The judge")
    notes = {name: f" (out at {drawn})" for name, drawn in result.dropped.items()}
    axes.set_yticks(places, [name + notes.get(name, "") for name in result.scores])
    axes.set(xlabel="Mean grade", xlim=(-0.02, 1), ylim=(len(models) - 0.5, -0.5))
    axes.grid(axis="y", visible=False)
    axes.legend(loc="lower right")
    return figure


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
