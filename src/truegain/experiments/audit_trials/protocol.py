"""The real pairs of systems on which methods are measured, and their true ties.

A pair's graded items are taken as the population, so its true gain is known, and pools are drawn from them
with replacement.
"""

from bisect import bisect_left
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from truegain.auditing.limit import information_limit
from truegain.auditing.simulation import Population
from truegain.experiments.audit_trials.baselines import sign_test_rate
from truegain.experiments.field_tables import JudgedPair, load_judged

ALPHA, POWER = 0.05, 0.8
ITEMS = 3_000
SIGN_TEST_RANGE = (30, 600)


def population_of(pair: JudgedPair, judge: int | None = 0) -> Population:
    """A pair's items as a population, seen by one judge or, with None, by all."""
    columns = slice(None) if judge is None else slice(judge, judge + 1)
    difference = np.round(pair.candidate_human - pair.incumbent_human, 9)
    return Population(pair.incumbent_judged[:, columns], pair.candidate_judged[:, columns], difference)


def tied(population: Population) -> Population:
    """The nearest population with no gain: the same rows, with the candidate's losses made likelier."""
    x = population.difference
    if x.min() >= 0:  # with no loss to make likelier, the two systems swap places on half the items
        old, new = population.incumbent, population.candidate
        return Population(np.concatenate([old, new]), np.concatenate([new, old]), np.concatenate([x, -x]))
    slope = brentq(lambda slope: softmax(slope * x) @ x, -1e4, 1e4)
    return replace(population, probability=softmax(slope * x))


def sign_test_labels(population: Population, most: int) -> int:
    """The size at which the exact sign test's power passes 80%, by bisection; `most` + 1 if it does not."""
    if not population.difference.any() or sign_test_rate(population, most, ALPHA) < POWER:
        return most + 1
    return 1 + bisect_left(
        range(1, most + 1), True, key=lambda n: sign_test_rate(population, n, ALPHA) >= POWER
    )


@cache
def _eligible_pairs(name: str) -> list[JudgedPair]:
    least, most = SIGN_TEST_RANGE
    sized = [(sign_test_labels(population_of(pair), most), pair) for pair in load_judged(name)]
    return [pair for size, pair in sorted(sized, key=lambda entry: entry[0]) if least <= size <= most]


def chosen_pairs(name: str, most: int = 8) -> list[JudgedPair]:
    """Up to `most` pairs that the sign test settles with 30 to 600 labels, spread from easy to hard."""
    pairs = _eligible_pairs(name)
    count = min(most, len(pairs))
    return [pairs[(2 * index + 1) * len(pairs) // (2 * count)] for index in range(count)]


def limit_of(population: Population) -> float:
    """The information limit, with each of the first judge's scores cut into thirds, or missing."""
    old, new = (
        np.nan_to_num(np.minimum(np.floor(3 * scores[:, 0]), 2), nan=3)
        for scores in (population.incumbent, population.candidate)
    )
    return information_limit(
        population.difference, 4 * old + new, population.probability, alpha=ALPHA, power=POWER
    )
