"""How many gold labels settle a comparison, by the sign test and by PPI++ on the very same rows.

Each data set serves as the population. Rows are drawn from it with replacement, so the draws are
independent whatever its clusters, and the target is the gain over its rows.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from truegain.certification.table import Codes, Floats, Mask
from truegain.core.checks import check_whole
from truegain.experiments.real_noise.sets import FieldSet
from truegain.experiments.verdicts import sign_tests

ROUTES = ("disagreements", "ppi_disagreements", "uniform", "ppi")
BUDGETS = (5, 10, 20, 40, 80, 160, 320, 640, 1280)
UNLABELLED = 1_000_000  # so many that PPI++ knows the population's reports all but exactly

# A row is one of nine kinds, by whom the gold label favours and whom the report does.
_BY_GOLD, _BY_REPORT = np.repeat([-1, 0, 1], 3), np.tile([-1, 0, 1], 3)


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
        rng = data.rng(seed, "budget")
        real = list(_pairs(data))
        tied = [(make_tie(by_gold, rng), by_report, differ) for by_gold, by_report, differ in real]
        laws = [[_laws(*pair) for pair in pairs] for pairs in (real, tied)]
        for budget in (budget for budget in budgets if real and budget <= len(data.truth)):
            power, error = (
                np.mean([_rates(law, budget, repetitions, alpha, rng) for law in each], axis=0)
                for each in laws
            )
            for route, *shares in zip(ROUTES, power, error, strict=True):
                rows.append((data.name, route, budget, *shares, len(real) * repetitions))
    return pd.DataFrame(rows, columns=["data", "route", "labels", "power", "false_acceptance", "trials"])


def make_tie(by_gold: Floats, rng: np.random.Generator) -> Floats:
    """Hand just enough of the leader's wins, chosen at random, to the other policy to leave no gain."""
    lead = round(by_gold.sum())
    wins = rng.permutation(np.flatnonzero(by_gold > 0))
    tied = by_gold.copy()
    tied[wins[: (lead + 1) // 2]] = 0
    tied[wins[: lead // 2]] = -1
    return tied


def count_kinds(by_gold: Floats, by_report: Floats) -> Codes:
    """How many rows are of each of the nine kinds."""
    return np.bincount((3 * by_gold + by_report + 4).astype(int), minlength=9)


def sign_accepts(labelled: Codes, alpha: float) -> Mask:
    """The exact sign test's verdict on each row of counts."""
    wins, losses = ((labelled @ (side * _BY_GOLD > 0)).astype(float) for side in (1, -1))
    return sign_tests(wins, losses) <= alpha


def ppi_lower_bounds(labelled: Codes, unlabelled: Floats, alpha: float) -> Floats:
    """The low end of PPI++'s interval for each row of counts. The tests hold it to ppi-python's."""
    n, total = labelled.sum(axis=1), unlabelled.sum()
    shares, pooled = labelled / n[:, None], labelled + unlabelled
    gold, report = shares @ _BY_GOLD, shares @ _BY_REPORT
    covariance = shares @ (_BY_GOLD * _BY_REPORT) - gold * report
    spread = (pooled @ _BY_REPORT**2 - (pooled @ _BY_REPORT) ** 2 / (n + total)) / (n + total - 1)
    # With the report constant there is nothing to tune.
    weight = np.divide(covariance, (1 + n / total) * spread, out=np.zeros(len(n)), where=spread > 1e-12)
    weight = weight.clip(0, 1)
    correction = gold - weight * report
    residuals = _BY_GOLD - weight[:, None] * _BY_REPORT - correction[:, None]
    mean = unlabelled @ _BY_REPORT / total
    scatter = unlabelled @ (_BY_REPORT - mean) ** 2
    variance = (shares * residuals**2).sum(axis=1) / n + weight**2 * scatter / total**2
    return weight * mean + correction + ndtri(alpha) * np.sqrt(variance)


def _pairs(data: FieldSet) -> Iterator[tuple[Floats, Floats, Mask]]:
    """Per untied pair: the better one's lead on each row by gold and by the best judge; where they differ."""
    for names in data.pairs():
        worse, better = (data.sources[name] for name in sorted(names, key=data.accuracy))
        report = data.sources[data.best_judge(*names)]
        by_gold, by_report = ((better == label) * 1.0 - (worse == label) for label in (data.truth, report))
        if by_gold.sum() > 0:
            yield by_gold, by_report, better != worse


def _laws(by_gold: Floats, by_report: Floats, differ: Mask) -> list[Floats]:
    """The law of a row's kind: among the disagreements, and among all rows."""
    counts = count_kinds(by_gold[differ], by_report[differ]), count_kinds(by_gold, by_report)
    return [each / each.sum() for each in counts]


def _rates(
    laws: list[Floats], budget: int, repetitions: int, alpha: float, rng: np.random.Generator
) -> list[float]:
    """The share of samples accepted by each of `ROUTES`."""
    rates = []
    for law in laws:
        labelled = rng.multinomial(budget, law, size=repetitions)
        # A sample with no disagreement gives an interval at zero whose sign is only rounding.
        by_ppi = ppi_lower_bounds(labelled, UNLABELLED * law, alpha) > 1e-12
        rates += [sign_accepts(labelled, alpha).mean(), by_ppi.mean()]
    return rates
