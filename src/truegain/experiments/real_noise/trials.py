"""Put every triple of sources before each method, and mark the verdicts against the gold labels."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from truegain.certification.certify import accepts, make_rule
from truegain.certification.comparators import paired_agreement
from truegain.certification.tabulation import tabulate
from truegain.experiments.real_noise.distance import measured_distance, obedient_reports
from truegain.experiments.real_noise.sets import FieldSet
from truegain.experiments.real_noise.spot_checks import Comparison
from truegain.experiments.seeds import derive_seed
from truegain.gold.certificate import GoldCertificate

METHODS = ("mcnemar", "paper", "betting", "gold")


@dataclass(frozen=True)
class Trial:
    """One triple under one treatment of the clusters.

    `gain` is the true gain that the treatment aims at. `epsilon_max` is the betting certificate's, and
    `contradicted` says whether the gold sample refutes the channel; both are None unless it accepts.
    `low` is the low end of its interval, with clusters respected. `best_judge` marks the pair's most accurate
    report.
    """

    data: str
    incumbent: str
    candidate: str
    report: str
    clustered: bool
    gain: float
    mcnemar: bool
    paper: bool
    betting: bool
    gold: bool
    epsilon_max: float | None
    contradicted: bool | None
    distance: float | None
    distance_by_chance: float | None
    distance_all_groups: float | None
    low: float | None
    best_judge: bool


def run_trials(
    sets: Iterable[FieldSet],
    *,
    alpha: float = 0.05,
    gold_labels: int = 100,
    least_rows: int = 20,
    seed: int = 0,
) -> pd.DataFrame:
    """A row per `Trial`: each triple with its clusters respected, and again with them ignored."""
    trials = [
        vars(trial) for data in sets for trial in _trials_of(data, alpha, gold_labels, least_rows, seed)
    ]
    frame = pd.DataFrame(trials, columns=[field.name for field in fields(Trial)])
    measures = [field.name for field in fields(Trial) if field.type in (float, float | None)]
    return frame.astype(
        dict.fromkeys(measures, float) | dict.fromkeys(("clustered", "best_judge", *METHODS), bool)
    )


def true_gain(data: FieldSet, incumbent: str, candidate: str, *, clustered: bool) -> float:
    """The gain against gold, on a random row or on a random row of a random cluster."""
    difference = (data.sources[candidate] == data.truth) * 1.0 - (data.sources[incumbent] == data.truth)
    if clustered:
        difference = np.bincount(data.clusters, difference) / np.bincount(data.clusters)
    return round(float(difference.mean()), 12)  # an exact tie must not become a gain by rounding


def _trials_of(data: FieldSet, alpha: float, gold_labels: int, least_rows: int, seed: int) -> list[Trial]:
    def generator(*purpose: str) -> np.random.Generator:
        return np.random.default_rng(derive_seed("real_noise", seed, data.name, *purpose))

    labels, classes = data.sources, range(data.n_classes)
    independent_rows = data.one_row_per_cluster(generator("rows"))
    obedient = {
        name: obedient_reports(labels[name], data.truth, n_classes=data.n_classes, rng=generator(name))
        for name in data.reporters
    }

    @cache
    def distances(first: str, second: str, report: str) -> list[float | None]:
        pair = labels[first], labels[second]
        return [
            measured_distance(*pair, reports, data.truth, n_classes=data.n_classes, least_rows=least)
            for reports, least in (
                (labels[report], least_rows),
                (obedient[report], least_rows),
                (labels[report], 1),
            )
        ]

    has_clusters = data.n_clusters < len(data.truth)
    compare = cache(lambda *policies, clustered: Comparison(data, *policies, clustered=clustered))

    def spot_check(
        incumbent: str, candidate: str, clustered: bool, report: str | None = None
    ) -> GoldCertificate:
        rng = generator("gold", *sorted((incumbent, candidate)))
        return compare(incumbent, candidate, clustered=clustered).check(
            gold_labels, alpha, rng, report=report
        )

    gold_verdict = cache(spot_check)

    @cache
    def trial(incumbent: str, candidate: str, report: str, clustered: bool) -> Trial:
        if not clustered and not has_clusters:
            return replace(trial(incumbent, candidate, report, True), clustered=False, low=None)
        columns = [labels[name] for name in (incumbent, candidate, report)]
        clusters = data.clusters if clustered and has_clusters else None
        table = plain = tabulate(*columns, classes=classes, clusters=clusters)
        if clusters is not None:
            # McNemar's exact test and the paper's rule need independent rows.
            plain = tabulate(*(column[independent_rows] for column in columns), classes=classes)
        rule = make_rule(table, alpha, "betting")
        # A full certificate would also pay for a diagnosis and for the interval's other end.
        betting = float(brentq(rule.evidence, 0, 1, xtol=1e-6)) if rule.evidence(0.0) > 0 else None
        check = None if betting is None else spot_check(incumbent, candidate, clustered, report).channel
        distance, by_chance, all_groups = distances(*sorted((incumbent, candidate)), report)
        return Trial(
            data=data.name,
            incumbent=incumbent,
            candidate=candidate,
            report=report,
            clustered=clustered,
            gain=true_gain(data, incumbent, candidate, clustered=clustered),
            mcnemar=paired_agreement(plain, alpha=alpha).accepted,
            paper=accepts(plain, alpha=alpha, method="hoeffding"),
            betting=betting is not None,
            gold=gold_verdict(incumbent, candidate, clustered).verdict == "better",
            epsilon_max=betting,
            contradicted=None if check is None else check.contradicted,
            distance=distance,
            distance_by_chance=by_chance,
            distance_all_groups=all_groups,
            low=rule.gain_floor(0.0) if clustered else None,
            best_judge=report == data.best_judge(incumbent, candidate),
        )

    return [trial(*triple, clustered) for clustered in (True, False) for triple in data.triples()]
