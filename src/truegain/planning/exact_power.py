"""The probability that the paper's certificate accepts, by summation rather than simulation."""

import functools
import itertools
import math

import numpy as np
from scipy.special import bdtrc, gammaln, xlog1py, xlogy
from scipy.stats import multinomial

from truegain.certification.certify import accepts
from truegain.certification.hoeffding import hoeffding_radius
from truegain.certification.law import RecordLaw
from truegain.certification.table import Floats
from truegain.certification.witness_box import clopper_pearson_upper
from truegain.core.checks import check_fraction, check_level, check_whole

MOST_RECORDS_TO_SUM = 20_000
MOST_TABLES_TO_ENUMERATE = 200_000


def acceptance_probability(
    law: RecordLaw, n: int, *, alpha: float = 0.05, epsilon: float = 0.0, negligible: float = 1e-15
) -> float:
    """The chance that `method="hoeffding"` accepts `n` records from a binary one-direction comparison.

    The class that gains mass must be witnessed by exactly the histories on which the policies agree. The
    verdict then depends on three binomial counts: the disagreements, the witness hits and the wins. Pairs
    of the first two with probability below `negligible` are skipped, which loses at most
    `(n + 1)**2 * negligible`; zero gives the complete sum.
    """
    n, alpha, epsilon = check_whole(n, "n"), check_level(alpha), check_fraction(epsilon)
    negligible = check_fraction(negligible, "negligible")
    if n > MOST_RECORDS_TO_SUM:
        raise ValueError(
            f"n must be at most {MOST_RECORDS_TO_SUM:,} for an exact sum, got {n:,}; simulate instead"
        )
    win_rate, witness_rate = _one_direction_rates(law)
    allowance = n * hoeffding_radius(n, alpha, epsilon)
    total = 0.0
    for moved, chance in enumerate(_binomial_law(n, min(law.disagreement, 1.0))):
        if chance <= negligible or moved <= allowance:
            continue
        chances, bounds = _witness_bounds(n - moved, witness_rate, alpha, negligible)
        likely = chance * chances > negligible
        cap = np.minimum(1, bounds[likely] + epsilon)
        # n L = (2 wins - moved) - moved (cap + 2 epsilon) - allowance must be positive.
        too_few_wins = np.minimum(moved, (moved * (1 + cap + 2 * epsilon) + allowance) // 2)
        total += chance * float(chances[likely] @ bdtrc(too_few_wins, moved, win_rate))
    return min(float(total), 1.0)


def acceptance_by_enumeration(law: RecordLaw, n: int, *, alpha: float = 0.05, epsilon: float = 0.0) -> float:
    """The same probability for any law and a small `n`, by certifying every possible table."""
    n, cells = check_whole(n, "n", least=1), law.joint.size
    if (tables := math.comb(n + cells - 1, n)) > MOST_TABLES_TO_ENUMERATE:
        raise ValueError(
            f"n = {n} gives {tables:,} tables; at most {MOST_TABLES_TO_ENUMERATE:,} can be listed"
        )
    dividers = np.array(list(itertools.combinations(range(n + cells - 1), cells - 1)))
    counts = np.diff(dividers, prepend=-1, append=n + cells - 1) - 1
    accepted = [accepts(law.table(row), alpha=alpha, epsilon=epsilon, method="hoeffding") for row in counts]
    return float(multinomial.pmf(counts, n, law.joint.ravel()) @ accepted)


def negligible_for(power: float) -> float:
    """The skipped terms must stay far below 1 - power, or a power near one could never be reached."""
    return 1e-9 * (1 - power)


def exact_records_for_power(
    law: RecordLaw, *, power: float, alpha: float = 0.05, epsilon: float = 0.0
) -> int | None:
    """An n whose acceptance probability reaches `power` when that of n - 1 does not; None if out of reach.

    The counts are discrete, so the curve may cross `power` again within a few records.
    """
    power = check_level(power, "power")
    negligible = negligible_for(power)

    def enough(n: int) -> bool:
        return acceptance_probability(law, n, alpha=alpha, epsilon=epsilon, negligible=negligible) >= power

    short, long = 0, 1
    while not enough(long):
        if long == MOST_RECORDS_TO_SUM:
            return None
        short, long = long, min(2 * long, MOST_RECORDS_TO_SUM)
    while long - short > 1:
        middle = (short + long) // 2
        short, long = (short, middle) if enough(middle) else (middle, long)
    return long


def _one_direction_rates(law: RecordLaw) -> tuple[float, float]:
    """How often the gaining class is reported where the policies differ, and where they agree."""
    present = law.history_mass > 0
    moved = present & (law.incumbent != law.candidate)
    targets = np.unique(law.candidate[moved])
    if len(law.classes) != 2 or len(targets) != 1:
        raise ValueError(
            "law must have two classes, and a candidate that changes predictions in one direction"
        )
    (target,) = targets
    if (law.regions[present, target] == moved[present]).any():
        raise ValueError(f"law must witness class {target} by exactly the histories where the policies agree")
    return float(law.joint[moved, target].sum() / law.joint[moved].sum()), float(law.witness_rates[target])


@functools.lru_cache(maxsize=2048)  # Nearby sizes share most of their counts of witnesses.
def _witness_bounds(trials: int, rate: float, alpha: float, negligible: float) -> tuple[Floats, Floats]:
    """The chance of each number of hits that is not negligible, and the bound that it gives."""
    chances = _binomial_law(trials, rate)
    hits = np.flatnonzero(chances > negligible)
    return chances[hits], clopper_pearson_upper(hits, trials, alpha / 4)


def _binomial_law(trials: int, rate: float) -> Floats:
    hits = np.arange(trials + 1)
    log_factorial = gammaln(hits + 1)
    log_ways = log_factorial[-1] - log_factorial - log_factorial[::-1]
    return np.exp(log_ways + xlogy(hits, rate) + xlog1py(trials - hits, -min(rate, 1.0)))
