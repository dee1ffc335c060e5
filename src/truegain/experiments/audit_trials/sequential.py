"""Rivals that may stop early: five looks, with Pampallona and Tsiatis's boundaries of shape 0.25."""

from collections.abc import Callable

import numpy as np

from truegain.auditing.sampling import Flags, Floats
from truegain.auditing.simulation import Population
from truegain.experiments.audit_trials.baselines import judged_difference

# (people's differences, the judge's, labels) -> a score for each run that is about normal at a tie
Score = Callable[[Floats, Floats, int], Floats]

LOOKS = np.arange(1, 6) / 5
# For a score that is exactly normal, these give a level of 5% and a power of 80%.
CRITICAL, FUTILE = 1.757, 1.119


def looks_at(size: int) -> list[int]:
    """The labels in hand at each look."""
    return np.ceil(size * LOOKS - 1e-9).astype(int).tolist()


def scores_at_looks(
    score: Score, population: Population, *, items: int, size: int, runs: int, rng: np.random.Generator
) -> Floats:
    """A score for each look and run, on fresh pools of which at most `size` items are labelled."""
    rows = population.draw((runs, items), rng)
    truth, judged = population.difference[rows[:, :size]], judged_difference(population)[rows]
    return np.array([score(truth, judged, labels) for labels in looks_at(size)])


def decide(scores: Floats, size: int, critical: float = CRITICAL) -> tuple[Flags, Floats]:
    """Whether each run certifies, and the labels that it uses."""
    widening = LOOKS[:, None] ** -0.25
    passes = scores >= critical * widening
    stops = passes | (scores < (critical + FUTILE) * np.sqrt(LOOKS[:, None]) - FUTILE * widening)
    stops[-1] = True
    look = stops.argmax(axis=0)
    return passes[look, np.arange(len(look))], np.array(looks_at(size), dtype=float)[look]
