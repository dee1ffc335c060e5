"""The chapter's tables, from the sets, the trials and the gold-label curves."""

from collections.abc import Iterable

import pandas as pd

from truegain.experiments.real_noise.sets import FieldSet

METHOD_NAMES = {"mcnemar": "McNemar", "paper": "Paper", "betting": "Betting", "gold": "Gold"}
ROUTE_NAMES = {
    "disagreements": "Sign test, disagreements",
    "ppi_disagreements": "PPI++, disagreements",
    "uniform": "Sign test, uniform rows",
    "ppi": "PPI++, uniform rows",
}


def overview(sets: Iterable[FieldSet]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Set": data.name,
            "Rows": len(data.truth),
            "Clusters": f"{data.n_clusters:,} {data.unit}s",
            "Accuracy of each source": ", ".join(
                f"{name} {data.accuracy(name):.1%}"
                for name in sorted(data.sources, key=data.accuracy, reverse=True)
            ),
        }
        for data in sets
    )


def by_pair(trials: pd.DataFrame, *, clustered: bool = True) -> pd.DataFrame:
    """A row per ordered pair: whether each method accepts with the best judge, and with any judge."""
    chosen, keys = trials[trials["clustered"] == clustered], ["data", "incumbent", "candidate"]
    best = chosen[chosen["best_judge"]].set_index(keys)
    with_any = chosen.groupby(keys)[["mcnemar", "paper", "betting"]].any().add_suffix("_any")
    return best[["gain", *METHOD_NAMES]].join(with_any).assign(better=best["gain"] > 0).reset_index()


def pair_counts(pairs: pd.DataFrame) -> pd.DataFrame:
    """Per set, the better and the worse candidates that the methods without gold labels accept."""
    headings = {
        "mcnemar": "McNemar, best judge",
        "mcnemar_any": "McNemar, any judge",
        "betting": "Betting, best judge",
        "betting_any": "Betting, any judge",
    }
    return pd.DataFrame(
        {"Candidate": kind, "Set": name, "Pairs": len(group), **group[list(headings)].sum().rename(headings)}
        for kind, better in (("Better", True), ("Worse", False))
        for name, group in pairs[pairs["better"] == better].groupby("data", sort=False)
    )


def intervals(trials: pd.DataFrame) -> pd.DataFrame:
    """A row per pair and judge, the better policy as candidate: the betting interval, and if it holds."""
    chosen = trials[trials["clustered"]]
    # Exchanging the policies turns one interval's low end into the other's high end.
    exchanged = chosen.rename(columns={"incumbent": "candidate", "candidate": "incumbent"})
    keys = ["data", "incumbent", "candidate", "report"]
    both = chosen[chosen["gain"] > 0].merge(exchanged[keys].assign(high=-exchanged["low"]), on=keys)
    both["holds"] = both["gain"].between(both["low"], both["high"])
    return both[[*keys, "best_judge", "gain", "low", "high", "holds"]]


def by_judge(sets: Iterable[FieldSet], trials: pd.DataFrame) -> pd.DataFrame:
    """The betting certificate's record with each judge, over the pairs of other sources."""
    verdicts = trials[trials["clustered"]].groupby(["data", "report"])
    held = intervals(trials).groupby(["data", "report"])["holds"]
    rows = []
    for data in sets:
        for judge in sorted(data.reporters, key=data.accuracy, reverse=True):
            gains = verdicts.get_group((data.name, judge)).query("betting")["gain"]
            holds = held.get_group((data.name, judge))
            rows.append(
                {
                    "Set": data.name,
                    "Judge": judge,
                    "Accuracy": data.accuracy(judge),
                    "Pairs": len(holds),
                    "Better accepted": (gains > 0).sum(),
                    "Worse accepted": (gains <= 0).sum(),
                    "Interval holds": holds.sum(),
                }
            )
    return pd.DataFrame(rows)


def spot_checks(pairs: pd.DataFrame, ties: pd.DataFrame) -> pd.DataFrame:
    """Per set, the better candidates that the gold test accepts, and its rate of acceptance at true ties."""
    better, tied = (
        pairs[pairs["better"]].groupby("data", sort=False)["gold"],
        ties.groupby("data")["accepted"],
    )
    columns = {
        "Pairs": better.size(),
        "Better accepted": better.sum(),
        "Tied samples": tied.size(),
        "Accepted at a tie": tied.mean(),
    }
    return pd.concat(columns, axis=1).rename_axis("Set").reset_index()


def distances(trials: pd.DataFrame) -> pd.DataFrame:
    """Distance from the channel beside the budgets that the certificates tolerate, clusters respected."""
    return pd.DataFrame(
        {
            "Set": name,
            "Median distance": group["distance"].median(),
            "By chance": group["distance_by_chance"].median(),
            r"Largest $\varepsilon_{\max}$": group["epsilon_max"].max(),
            "Covered": f"{(group['distance'] < group['epsilon_max']).sum()} of {group['betting'].sum()}",
        }
        for name, group in trials[trials["clustered"]].groupby("data", sort=False)
    )


def same_rows(curves: pd.DataFrame, budgets: Iterable[int]) -> pd.DataFrame:
    """The sign test and PPI++ on the same disagreements, at each of the budgets."""
    chosen = curves[curves["labels"].isin(budgets)].rename(columns={"data": "Set", "labels": "Labels"})
    routes = chosen.set_index(["Set", "Labels"]).groupby("route")
    columns = {
        f"{heading}, {test}": routes.get_group(route)[measure]
        for measure, heading in (("power", "Power"), ("false_acceptance", "At a tie"))
        for route, test in (("disagreements", "sign test"), ("ppi_disagreements", "PPI++"))
    }
    return pd.DataFrame(columns).reset_index().sort_values("Labels", kind="stable")
