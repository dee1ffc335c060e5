"""Put every triple of sources before each method, and mark the verdicts against the gold labels."""

from collections.abc import Iterable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from truegain.certification.certify import accepts, make_rule
from truegain.certification.comparators import paired_agreement
from truegain.certification.tabulation import tabulate
from truegain.core.labels import UNLABELLED
from truegain.experiments.real_noise.distance import measured_distance, obedient_reports
from truegain.experiments.real_noise.sets import FieldSet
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
        self.clusters = data.clusters[self.rows] if clustered and data.shared_clusters is not None else None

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
        rng = data.rng(seed, "ties")
        for pair in (Comparison(data, *names) for names in data.pairs()):
            rows += [(data.name, pair.accepts_at_tie(gold_labels, alpha, rng)) for _ in range(repetitions)]
    return pd.DataFrame(rows, columns=["data", "accepted"])


def run_trials(
    sets: Iterable[FieldSet],
    *,
    alpha: float = 0.05,
    gold_labels: int = 100,
    least_rows: int = 20,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each triple of sources with its clusters respected, and again with them ignored.

    `gain` is the true gain that the treatment aims at. `epsilon_max` is the betting certificate's, and
    `contradicted` says whether the gold sample refutes the channel; both are missing unless it accepts.
    `low` is the low end of its interval, with clusters respected. `best_judge` marks the pair's most accurate
    report.
    """
    return pd.DataFrame([row for data in sets for row in _trials(data, alpha, gold_labels, least_rows, seed)])


def true_gain(data: FieldSet, incumbent: str, candidate: str, *, clustered: bool) -> float:
    """The gain against gold, on a random row or on a random row of a random cluster."""
    difference = (data.sources[candidate] == data.truth) * 1.0 - (data.sources[incumbent] == data.truth)
    if clustered:
        difference = np.bincount(data.clusters, difference) / np.bincount(data.clusters)
    return round(float(difference.mean()), 12)  # an exact tie must not become a gain by rounding


def _trials(data: FieldSet, alpha: float, gold_labels: int, least: int, seed: int) -> list[dict[str, Any]]:
    labels, classes = data.sources, range(data.n_classes)
    independent_rows = data.one_row_per_cluster(data.rng(seed, "rows"))
    obedient = {
        name: obedient_reports(labels[name], data.truth, n_classes=data.n_classes, rng=data.rng(seed, name))
        for name in data.reporters
    }
    compare = cache(partial(Comparison, data))

    @cache
    def distances(report: str, first: str, second: str) -> dict[str, float]:
        distance = partial(measured_distance, labels[first], labels[second], n_classes=data.n_classes)
        return {
            "distance": distance(labels[report], data.truth, least_rows=least),
            "distance_by_chance": distance(obedient[report], data.truth, least_rows=least),
            "distance_all_groups": distance(labels[report], data.truth, least_rows=1),
        }

    @cache
    def spot_check(*pair: str, clustered: bool, report: str | None = None) -> GoldCertificate:
        rng = data.rng(seed, "gold", *sorted(pair))
        return compare(*pair, clustered=clustered).check(gold_labels, alpha, rng, report=report)

    @cache
    def trial(incumbent: str, candidate: str, report: str, clustered: bool) -> dict[str, Any]:
        if not clustered and data.shared_clusters is None:
            return trial(incumbent, candidate, report, True) | {"clustered": False, "low": np.nan}
        pair, columns = (incumbent, candidate), [labels[name] for name in (incumbent, candidate, report)]
        table = plain = tabulate(
            *columns, classes=classes, clusters=data.shared_clusters if clustered else None
        )
        if table.clusters is not None:
            # McNemar's exact test and the paper's rule need independent rows.
            plain = tabulate(*(column[independent_rows] for column in columns), classes=classes)
        # A full certificate would also pay for a diagnosis and for the interval's other end.
        rule = make_rule(table, alpha, "betting")
        betting = rule.evidence(0.0) > 0
        check = spot_check(*pair, clustered=clustered, report=report).channel if betting else None
        return {
            "data": data.name,
            "incumbent": incumbent,
            "candidate": candidate,
            "report": report,
            "clustered": clustered,
            "gain": true_gain(data, *pair, clustered=clustered),
            "mcnemar": paired_agreement(plain, alpha=alpha).verdict == "better",
            "paper": accepts(plain, alpha=alpha, method="hoeffding"),
            "betting": betting,
            "gold": spot_check(*pair, clustered=clustered).verdict == "better",
            "epsilon_max": brentq(rule.evidence, 0, 1, xtol=1e-6) if betting else np.nan,
            "contradicted": check and check.contradicted,
            **distances(report, *sorted(pair)),
            "low": rule.gain_floor(0.0) if clustered else np.nan,
            "best_judge": report == data.best_judge(*pair),
        }

    return [trial(*triple, clustered) for clustered in (True, False) for triple in data.triples()]
