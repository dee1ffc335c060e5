"""The gold test on a set: as a user would run it, and on policies that have been made to tie."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from truegain.core.labels import UNLABELLED
from truegain.experiments.real_noise.sets import FieldSet
from truegain.experiments.seeds import derive_seed
from truegain.gold.certificate import GoldCertificate
from truegain.gold.gain import gain_over_clusters, gain_over_rows
from truegain.gold.sampling import draw, sample_disagreements
from truegain.gold.sign_test import certify_with_gold
from truegain.gold.table import GoldTable


class Comparison:
    """Two sources of a set as policies. For speed, one row stands for all of a cluster's agreements."""

    def __init__(self, data: FieldSet, incumbent: str, candidate: str, *, clustered: bool = True) -> None:
        self.data = data
        agree = data.sources[incumbent] == data.sources[candidate]
        _, first, agreements = np.unique(data.clusters[agree], return_index=True, return_counts=True)
        self.rows = np.concatenate([np.flatnonzero(~agree), np.flatnonzero(agree)[first]])
        self.counts = np.concatenate([np.ones(np.sum(~agree), int), agreements])
        self.policies = np.array([data.sources[name][self.rows] for name in (incumbent, candidate)])
        self.clusters = data.clusters[self.rows] if clustered and data.n_clusters < len(agree) else None

    def check(
        self, labels: int, alpha: float, rng: np.random.Generator, *, report: str | None = None
    ) -> GoldCertificate:
        """Reveal the gold labels of a random sample of the disagreements, and test the candidate."""
        data, policies = self.data, self.policies
        drawn = sample_disagreements(policies[0], policies[1], labels, clusters=self.clusters, rng=rng)
        gold = np.full(len(self.rows), np.nan)
        gold[drawn] = data.truth[self.rows[drawn]]
        return certify_with_gold(
            policies[0],
            policies[1],
            gold,
            report=None if report is None else data.sources[report][self.rows],
            counts=self.counts,
            classes=range(data.n_classes),
            clusters=self.clusters,
            alpha=alpha,
        )

    def accepts_at_tie(self, labels: int, alpha: float, rng: np.random.Generator) -> bool:
        """The verdict alone of `check` on the `tied` policies, which is all that a simulation needs."""
        incumbent, candidate = self.tied(rng).astype(np.int64)
        differ = np.flatnonzero(incumbent != candidate)
        clusters = self.clusters
        drawn = differ[draw(len(differ), labels, None if clusters is None else clusters[differ], rng)]
        gold = np.full(len(self.rows), UNLABELLED)
        gold[drawn] = self.data.truth[self.rows[drawn]]
        table = GoldTable(self.data.n_classes, incumbent, candidate, gold, self.counts, None, clusters)
        return (gain_over_rows if clusters is None else gain_over_clusters)(table.collapsed(), alpha).low > 0

    def tied(self, rng: np.random.Generator) -> np.ndarray:
        """The policies once a coin per cluster has traded their answers, so that the true gain is zero."""
        traded = rng.random(self.data.n_clusters) < 0.5
        return np.where(traded[self.data.clusters[self.rows]], self.policies[::-1], self.policies)


def gold_at_ties(
    sets: Iterable[FieldSet],
    *,
    gold_labels: int = 100,
    repetitions: int = 20,
    alpha: float = 0.05,
    seed: int = 0,
) -> pd.DataFrame:
    """A row per pair and repetition: whether the gold test accepts, although the true gain is zero."""
    rows = []
    for data in sets:
        rng = np.random.default_rng(derive_seed("real_noise", seed, data.name, "ties"))
        for pair in data.pairs():
            comparison = Comparison(data, *pair)
            for _ in range(repetitions):
                rows.append((data.name, comparison.accepts_at_tie(gold_labels, alpha, rng)))
    return pd.DataFrame(rows, columns=["data", "accepted"])
