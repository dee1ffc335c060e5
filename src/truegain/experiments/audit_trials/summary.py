"""Each method's power, labels and error at a true tie, on the real pairs with their set's first judge."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from truegain.auditing.simulation import Population, simulate_audits
from truegain.auditing.strategy import STRATEGIES
from truegain.experiments.audit_trials.baselines import (
    CRITICAL,
    Score,
    decide,
    ppi_score,
    scores_at_looks,
    sign_score,
    without_judge,
)
from truegain.experiments.audit_trials.protocol import ITEMS, chosen_pairs, population_of, tied
from truegain.experiments.audit_trials.sizes import load_sizes
from truegain.experiments.field_tables import JUDGED

AUDIT, NO_JUDGE, CAPPED = "Audit", "Audit, no judge", "Audit, paced-1, budget of all"
PPI, TUNED, SIGN = "Sequential PPI++", "PPI++, tuned", "Sequential sign test"


class Trial:
    """One set's pairs. Each method gives an array with a row for each pair: power, labels and error."""

    def __init__(self, name: str, runs: int, seed: int):
        self.name, self.runs, self.rng = name, runs, np.random.default_rng(seed)
        self.laws = [population_of(pair) for pair in chosen_pairs(name)]
        self.ties = [tied(law) for law in self.laws]

    def audit(
        self,
        pools: Sequence[int],
        budgets: Sequence[int] | None = None,
        *,
        judge: bool = True,
        ties: bool = True,
        strategy: str | None = None,
        extensions: int = 0,
    ) -> np.ndarray:
        """The audit, one label at a time. Without `ties` the error is not measured."""
        found = np.full((len(pools), 3), np.nan)
        for items, group in groupby(range(len(pools)), key=pools.__getitem__):
            pairs = list(group)
            laws = [side[pair] for side in (self.laws, self.ties)[: 1 + ties] for pair in pairs]
            audits = simulate_audits(
                laws if judge else [without_judge(law) for law in laws],
                items=items,
                budget=None if budgets is None else [budgets[pair] for pair in pairs] * (1 + ties),
                runs=self.runs,
                extensions=extensions,
                strategy=STRATEGIES[strategy] if strategy else None,
                rng=self.rng,
            )
            rates, labels = audits.better.mean(axis=1), audits.labels.mean(axis=1)
            found[pairs, 0], found[pairs, 1] = rates[: len(pairs)], labels[: len(pairs)]
            found[pairs, 2] = rates[len(pairs) :] if ties else np.nan
        return found

    def rival(
        self, score: Score, pools: Sequence[int], sizes: Sequence[int], criticals: Sequence[float] = ()
    ) -> np.ndarray:
        """A test with five looks."""

        def run(law: Population, pair: int) -> np.ndarray:
            scores = scores_at_looks(
                score, law, items=pools[pair], size=sizes[pair], runs=self.runs, rng=self.rng
            )
            return np.mean(decide(scores, sizes[pair], criticals[pair] if criticals else CRITICAL), axis=1)

        pairs = enumerate(zip(self.laws, self.ties, strict=True))
        return np.array([(*run(law, pair), run(tie, pair)[0]) for pair, (law, tie) in pairs])

    def table(self, pools: Sequence[int], methods: dict[str, np.ndarray]) -> pd.DataFrame:
        """A row for each method and pair."""
        facts = {"data": JUDGED[self.name], "items": pools, "gain": [law.gain for law in self.laws]}
        return pd.concat(
            pd.DataFrame(found, columns=["power", "labels", "error"]).assign(method=method, **facts)
            for method, found in methods.items()
        ).reset_index(names="pair")


def without_budget(
    names: Iterable[str] = JUDGED,
    *,
    runs: int,
    seed: int = 0,
    items: int | None = None,
    variants: bool = False,
) -> pd.DataFrame:
    """Every method may label the whole pool, which is as large as the real set unless `items` is given.

    In larger pools only the audits are run, and not at a tie. `variants` adds the audit with no judge,
    and one whose budget is the pool.
    """
    tables = []
    for name in names:
        trial, real = Trial(name, runs, seed), items is None
        pools = [items or len(law.difference) for law in trial.laws]
        methods = {AUDIT: trial.audit(pools, ties=real)}
        if variants:
            methods[NO_JUDGE] = trial.audit(pools, judge=False, ties=real)
            methods[CAPPED] = trial.audit(pools, pools, ties=real, strategy="paced-1")
        if real:
            methods |= {
                PPI: trial.rival(ppi_score, pools, pools),
                SIGN: trial.rival(sign_score, pools, pools),
            }
        tables.append(trial.table(pools, methods))
    return pd.concat(tables, ignore_index=True)


def with_budget(names: Iterable[str] = JUDGED, *, runs: int, seed: int = 0) -> pd.DataFrame:
    """Every method has the size that gives it 80% power, in pools of 3,000."""
    tables = []
    for name in names:
        trial, stored = Trial(name, runs, seed), load_sizes(name)
        sizes, pools = {key: list(map(int, each)) for key, each in stored.items()}, [ITEMS] * len(trial.laws)
        # A method that ignores the judge has no use for a pool larger than its budget.
        unjudged = [max(sizes["no judge"])] * len(pools)
        methods = {
            AUDIT: trial.audit(pools, sizes["audit"]),
            NO_JUDGE: trial.audit(unjudged, sizes["no judge"], judge=False),
            PPI: trial.rival(ppi_score, pools, sizes["ppi"]),
            TUNED: trial.rival(ppi_score, pools, sizes["tuned"], stored["critical"]),
            SIGN: trial.rival(sign_score, sizes["sign"], sizes["sign"]),
        }
        tables.append(trial.table(pools, methods))
    return pd.concat(tables, ignore_index=True)


def power_after_extension(name: str, *, runs: int, seed: int = 0) -> float:
    """The mean power of audits that start with half of the budget for 80%, and double it if undecided."""
    trial, halves = Trial(name, runs, seed), [int(size) // 2 for size in load_sizes(name)["audit"]]
    return float(trial.audit([ITEMS] * len(halves), halves, ties=False, extensions=1)[:, 0].mean())


def summarise(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each set and method: medians over the pairs of items, gains and mean labels, and means of rates."""
    medians = dict.fromkeys(("items", "gain", "labels"), "median")
    return pairs.groupby(["data", "method"], sort=False).agg(medians | {"power": "mean", "error": "mean"})
