"""Every pair of sources before every panel of the remaining judges, marked against the gold labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from truegain.certification.certify import accepts
from truegain.certification.table import CountTable
from truegain.certification.tabulation import tabulate
from truegain.experiments.panel.affine import judges_conflict
from truegain.experiments.real_noise.sets import FieldSet
from truegain.experiments.real_noise.trials import true_gain

PAIR = ["data", "incumbent", "candidate", "better"]
# Divisors of alpha for a single judge, in half decades.
STRICTER = 10 ** np.arange(0, 20.1, 0.5)


def without_clusters(data: FieldSet) -> FieldSet:
    """The same labels with every row taken as independent, which they are not."""
    return replace(data, name=f"{data.name}, no clusters", clusters=np.arange(len(data.truth)))


def run_panels(sets: Iterable[FieldSet], *, alpha: float = 0.05, largest: int = 3) -> pd.DataFrame:
    """A row for each ordered pair of sources and each panel of up to `largest` judges.

    `accepted` is the panel's verdict at `alpha`. For one judge, `rungs` counts the levels `alpha / STRICTER`
    passed before the first refusal. For two, `conflict` is the check that needs no gold.
    """
    rows = []
    for data in sets:
        for (incumbent, candidate), tables, gain in _comparisons(data):
            rungs = {judge: _rungs(table, alpha) for judge, table in tables.items()}
            for size in range(1, largest + 1):
                rows += [
                    dict(zip(PAIR, (data.name, incumbent, candidate, gain > 0), strict=True))
                    | {
                        "size": size,
                        "judges": panel,
                        "accepted": all(rungs[judge] > 0 for judge in panel),
                        "rungs": min(rungs[judge] for judge in panel),
                        "conflict": size == 2
                        and judges_conflict(*map(tables.__getitem__, panel), alpha=alpha),
                    }
                    for panel in combinations(tables, size)
                ]
    return pd.DataFrame(rows)


def approval_rates(panels: pd.DataFrame) -> pd.DataFrame:
    """By set and panel size: the pairs, and the shares of better and of other candidates approved."""
    return pd.DataFrame(
        {
            "data": name,
            "size": size,
            "pairs": len(group[PAIR].drop_duplicates()) // 2,
            **_rates(group, "accepted"),
        }
        for (name, size), group in panels.groupby(["data", "size"], sort=False)
    )


def single_judge_rates(panels: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """By set and level: the same shares for one judge at ever smaller levels."""
    return pd.DataFrame(
        {
            "data": name,
            "level": alpha / divisor,
            **_rates(group.assign(passed=group["rungs"] > rung), "passed"),
        }
        for name, group in panels[panels["size"] == 1].groupby("data", sort=False)
        for rung, divisor in enumerate(STRICTER)
    )


def against_one_judge(panels: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Each panel size beside one judge on the same pairs, at the largest level that errs no more often."""
    rows = []
    for (name, size), group in panels[panels["size"] > 1].groupby(["data", "size"], sort=False):
        panel = _rates(group, "accepted")
        single = single_judge_rates(panels.merge(group[PAIR].drop_duplicates()), alpha)
        matched = single[single["wrong"] <= panel["wrong"] + 1e-12].head(1).reset_index().reindex([0]).loc[0]
        rows.append(
            {"data": name, "size": size, **panel, "level": matched["level"], "single": matched["right"]}
        )
    return pd.DataFrame(rows)


def conflict_rates(panels: pd.DataFrame) -> pd.DataFrame:
    """By set: two-judge panels, and how many the check flags among all, right and wrong approvals."""
    rows = []
    for name, group in panels[panels["size"] == 2].groupby("data", sort=False):
        approved = group[group["accepted"]]
        # The check is the same whichever source is the candidate.
        once = group[group["incumbent"] < group["candidate"]]
        parts = {"all": once, "right": approved[approved["better"]], "wrong": approved[~approved["better"]]}
        rows.append(
            {"data": name} | {key: f"{part['conflict'].sum()} of {len(part)}" for key, part in parts.items()}
        )
    return pd.DataFrame(rows)


def _rates(panels: pd.DataFrame, column: str) -> dict[str, float]:
    # Each ordered pair counts once, with the share of its panels that approve it.
    shares = panels.groupby(PAIR)[column].mean().groupby("better").mean()
    return {"right": shares.get(True, np.nan), "wrong": shares.get(False, np.nan)}


def _comparisons(data: FieldSet) -> Iterator[tuple[Sequence[str], dict[str, CountTable], float]]:
    count = partial(tabulate, classes=range(data.n_classes), clusters=data.shared_clusters)
    for pair in combinations(data.sources, 2):
        first, second = (data.sources[name] for name in pair)
        gain = true_gain(data, *pair, clustered=True)
        tables = {
            each: count(first, second, data.sources[each]) for each in data.reporters if each not in pair
        }
        yield pair, tables, gain
        yield pair[::-1], {judge: table.swapped() for judge, table in tables.items()}, -gain


def _rungs(table: CountTable, alpha: float) -> int:
    refusals = (rung for rung, divisor in enumerate(STRICTER) if not accepts(table, alpha=alpha / divisor))
    return next(refusals, len(STRICTER))
