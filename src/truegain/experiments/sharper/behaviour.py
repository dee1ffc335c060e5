"""How the rules behave as records accumulate: power, false acceptance, intervals and stopping times."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from truegain.certification.budgets import record_law
from truegain.certification.certify import certify_table
from truegain.certification.law import RecordLaw
from truegain.certification.table import Codes
from truegain.experiments import verdicts
from truegain.experiments.seeds import derive_seed
from truegain.experiments.sharper.efficiency import SEED, one_way_upgrade, upgrade_laws
from truegain.experiments.sharper.null_laws import flattering_world
from truegain.experiments.verdicts import Samples
from truegain.identification.examples import help_desk

STRESS_CASES: dict[str, dict[str, Any]] = {
    "Reports without noise": {"signal": 1.0},
    "Lopsided background": {},
    "Few witnesses": {"disagreement": 0.95},
    "20 classes, 19 favoured": {"classes": 20, "gaining": 19},
    "Budget 0.03, changes one way": {"epsilon": 0.03},
    "Budget 0.03, changes both ways": {"epsilon": 0.03, "lean": 0.5, "both_ways": True},
}


def acceptance_curves(
    law: RecordLaw,
    sizes: Sequence[int],
    *,
    repetitions: int,
    alpha: float,
    rng: np.random.Generator,
    epsilon: float = 0.0,
) -> pd.DataFrame:
    """The share of samples that McNemar's test and each certificate accept, indexed by sample size.

    The unrestricted certificate takes no budget, so with one its column is NaN.
    """
    rates = {}
    for n in sizes:
        samples = Samples.draw(law, n, repetitions, rng)
        rates[n] = {
            "mcnemar": verdicts.mcnemar(samples, alpha).mean(),
            "unrestricted": np.nan if epsilon else verdicts.unrestricted(samples, alpha).mean(),
            "hoeffding": verdicts.hoeffding(samples, alpha, epsilon).mean(),
            "betting": verdicts.betting(samples, alpha, epsilon).mean(),
        }
    return pd.DataFrame(rates).T


def opening_curves(
    *, repetitions: int = 400, alpha: float = 0.05, seed: int = SEED
) -> dict[str, pd.DataFrame]:
    """The panels of the chapter's first figure, which the README also shows."""
    desk = help_desk()
    laws = {
        "Better candidate,\nchanges one way": one_way_upgrade(0.05),
        "Better candidate,\nchanges both ways": upgrade_laws(0.05)["upgrade-0.05-K2"],
        "Worse candidate": record_law(desk.population, desk.channel),
    }
    sizes = np.geomspace(30, 1e7, 23).round().astype(int).tolist()
    rng = np.random.default_rng(derive_seed("sharper", seed, "opening"))
    return {
        title: acceptance_curves(law, sizes, repetitions=repetitions, alpha=alpha, rng=rng)
        for title, law in laws.items()
    }


def worst_false_acceptance(
    sizes: Sequence[int], *, repetitions: int, alpha: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Per zero-gain world, each rule's highest acceptance rate over the sample sizes."""
    worst = {}
    for name, settings in STRESS_CASES.items():
        law, epsilon = flattering_world(**settings).law, settings.get("epsilon", 0.0)
        curves = acceptance_curves(law, sizes, repetitions=repetitions, alpha=alpha, rng=rng, epsilon=epsilon)
        worst[name] = curves.max()
    return pd.DataFrame(worst).T


def _growing_counts(law: RecordLaw, sizes: Sequence[int], rng: np.random.Generator) -> Codes:
    return rng.multinomial(np.diff([0, *sizes]), law.joint.ravel()).cumsum(axis=0)


def interval_path(
    law: RecordLaw, sizes: Sequence[int], *, alpha: float, rng: np.random.Generator
) -> pd.DataFrame:
    """The betting interval along one growing sample, indexed by its size."""
    tables = map(law.table, _growing_counts(law, sizes, rng))
    intervals = [certify_table(table, alpha=alpha).interval for table in tables]
    return pd.DataFrame([(each.low, each.high) for each in intervals], list(sizes), ["low", "high"])


def first_acceptances(
    law: RecordLaw, looks: Sequence[int], *, repetitions: int, alpha: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Per run, where the monitor and a repeated McNemar's test first accept; infinite if never."""
    samples = Samples(law, np.concatenate([_growing_counts(law, looks, rng) for _ in range(repetitions)]))
    accepted = {"monitor": verdicts.monitor(samples, alpha), "mcnemar": verdicts.mcnemar(samples, alpha)}
    return pd.DataFrame(
        {
            name: np.where(runs.reshape(repetitions, -1), looks, np.inf).min(axis=1)
            for name, runs in accepted.items()
        }
    )
