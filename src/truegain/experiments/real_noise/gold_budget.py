"""How many gold labels settle a comparison, by the sign test and by PPI++ on the very same rows.

Each data set serves as the population. Rows are drawn from it with replacement, so the draws are
independent whatever its clusters, and the target is the gain over its rows.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from truegain.core.checks import check_whole
from truegain.experiments.real_noise.sets import Codes, FieldSet
from truegain.experiments.seeds import derive_seed
from truegain.experiments.sharper.verdicts import sign_tests

ROUTES = ("disagreements", "ppi_disagreements", "uniform", "ppi")
BUDGETS = (5, 10, 20, 40, 80, 160, 320, 640, 1280)
UNLABELLED = 1_000_000  # so many that PPI++ knows the population's reports all but exactly

Contrast = NDArray[np.float64]

# A row is one of nine kinds, by whom the gold label favours and whom the report does.
_BY_GOLD, _BY_REPORT = np.repeat([-1, 0, 1], 3), np.tile([-1, 0, 1], 3)


class _Pair(NamedTuple):
    """The better policy's score minus the worse one's on each row, and the rows where they differ."""

    by_gold: Contrast
    by_report: Contrast
    disagreements: Codes


def gold_power(
    sets: Iterable[FieldSet],
    *,
    budgets: Sequence[int] = BUDGETS,
    repetitions: int = 20,
    alpha: float = 0.05,
    seed: int = 0,
) -> pd.DataFrame:
    """Per set, route and budget, the share of trials that accept the better policy of a pair (`power`).

    `false_acceptance` is the same share once the truth is altered to make the pair tie exactly. Every
    pair counts equally, and no budget exceeds the number of rows in its set.
    """
    repetitions = check_whole(repetitions, "repetitions", least=1)
    rows = []
    for data in sets:
        rng = np.random.default_rng(derive_seed("real_noise", seed, data.name, "budget"))
        real = list(_pairs(data))
        tied = [pair._replace(by_gold=make_tie(pair.by_gold, rng)) for pair in real]
        laws = [[_laws(pair) for pair in pairs] for pairs in (real, tied)]
        for budget in (budget for budget in budgets if real and budget <= len(data.truth)):
            power, error = (
                np.mean([_rates(law, budget, repetitions, alpha, rng) for law in each], axis=0)
                for each in laws
            )
            for route, *shares in zip(ROUTES, power, error, strict=True):
                rows.append((data.name, route, budget, *shares, len(real) * repetitions))
    return pd.DataFrame(rows, columns=["data", "route", "labels", "power", "false_acceptance", "trials"])


def make_tie(by_gold: Contrast, rng: np.random.Generator) -> Contrast:
    """Hand just enough of the leader's wins, chosen at random, to the other policy to leave no gain."""
    lead = round(by_gold.sum())
    wins = rng.permutation(np.flatnonzero(by_gold > 0))
    tied = by_gold.copy()
    tied[wins[: (lead + 1) // 2]] = 0
    tied[wins[: lead // 2]] = -1
    return tied


def count_kinds(by_gold: Contrast, by_report: Contrast) -> Codes:
    """How many rows are of each of the nine kinds."""
    return np.bincount((3 * by_gold + by_report + 4).astype(int), minlength=9)


def sign_accepts(labelled: Codes, alpha: float) -> NDArray[np.bool_]:
    """The exact sign test's verdict on each row of counts."""
    wins, losses = ((labelled @ (side * _BY_GOLD > 0)).astype(float) for side in (1, -1))
    return sign_tests(wins, losses) <= alpha


def ppi_lower_bounds(labelled: Codes, unlabelled: Contrast, alpha: float) -> Contrast:
    """The low end of PPI++'s interval for each row of counts. The tests hold it to ppi-python's."""
    n, total = labelled.sum(axis=1), unlabelled.sum()
    shares, pooled = labelled / n[:, None], labelled + unlabelled
    gold, report = shares @ _BY_GOLD, shares @ _BY_REPORT
    covariance = shares @ (_BY_GOLD * _BY_REPORT) - gold * report
    spread = (pooled @ _BY_REPORT**2 - (pooled @ _BY_REPORT) ** 2 / (n + total)) / (n + total - 1)
    # With the report constant there is nothing to tune.
    weight = np.divide(covariance, (1 + n / total) * spread, out=np.zeros(len(n)), where=spread > 1e-12).clip(
        0, 1
    )
    correction = gold - weight * report
    residuals = _BY_GOLD - weight[:, None] * _BY_REPORT - correction[:, None]
    mean = unlabelled @ _BY_REPORT / total
    variance = (shares * residuals**2).sum(axis=1) / n + weight**2 * (
        unlabelled @ (_BY_REPORT - mean) ** 2
    ) / total**2
    return weight * mean + correction + ndtri(alpha) * np.sqrt(variance)


def _pairs(data: FieldSet) -> Iterator[_Pair]:
    """Every pair of policies that is not tied, with the most accurate other source as the report."""
    for names in data.pairs():
        worse, better = (data.sources[name] for name in sorted(names, key=data.accuracy))
        report = data.sources[data.best_judge(*names)]
        by_gold, by_report = ((better == label) * 1.0 - (worse == label) for label in (data.truth, report))
        if by_gold.sum() > 0:
            yield _Pair(by_gold, by_report, np.flatnonzero(better != worse))


def _laws(pair: _Pair) -> list[Contrast]:
    """The law of a row's kind: among the disagreements, and among all rows."""
    counts = (
        count_kinds(pair.by_gold[rows], pair.by_report[rows]) for rows in (pair.disagreements, slice(None))
    )
    return [each / each.sum() for each in counts]


def _rates(
    laws: list[Contrast], budget: int, repetitions: int, alpha: float, rng: np.random.Generator
) -> list[float]:
    """The share of samples accepted by each of `ROUTES`."""
    rates = []
    for law in laws:
        labelled = rng.multinomial(budget, law, size=repetitions)
        # A sample with no disagreement gives an interval at zero whose sign is only rounding.
        by_ppi = ppi_lower_bounds(labelled, UNLABELLED * law, alpha) > 1e-12
        rates += [sign_accepts(labelled, alpha).mean(), by_ppi.mean()]
    return rates
