"""Simulated benchmarks, on which the constants of `SetStrategy` were chosen."""

from itertools import product

import numpy as np
from scipy.special import ndtri

from truegain.auditing.set_betting import Floats

# How strongly two models' answers to one item go together, and how noisy the judge is.
_LIKENESS = {"right or wrong": (0.5, 0.95), "ratings": (0.2, 0.7), "preferences": (-1.0, -1.0)}
_JUDGE_NOISE = {"sharp": 0.1, "good": 0.3, "fair": 0.7, "poor": 2.0}


def simulated_pair(kind: str, judge: str, items: int, lead: float, seed: int) -> tuple[Floats, Floats]:
    """People's grades and a judge's scores of two models, each shaped (model, item).

    Each answer has a hidden quality, and the candidate's is higher by `lead` standard deviations on average.
    The judge sees it with noise, half of which it repeats on the item's other answer.
    """
    rng = np.random.default_rng(seed)

    def noise(likeness: float) -> Floats:
        first, other = rng.standard_normal((2, items))
        return np.array([first, likeness * first + np.sqrt(1 - likeness**2) * other])

    quality = noise(rng.uniform(*_LIKENESS[kind])) + np.array([[-lead / 2], [lead / 2]])
    seen = quality + _JUDGE_NOISE[judge] * noise(-1.0 if kind == "preferences" else 0.5)
    both = np.array([quality, seen])
    if kind == "right or wrong":
        both = both > ndtri(rng.uniform(0.05, 0.5))
    elif kind == "ratings":
        both = np.clip(0.5 + rng.uniform(0.1, 0.25) * both, 0, 1)
    else:
        both = 0.5 + np.sign(both) * (np.abs(both) > 0.4) / 2
    return both[0].astype(float), both[1].astype(float)


def tuning_pairs() -> dict[tuple[str, str, int, float], tuple[Floats, Floats]]:
    """A pair of each kind, judge, size and lead."""
    cases = product(_LIKENESS, _JUDGE_NOISE, (150, 400, 3000), (0.2, 0.3, 0.5, 0.8))
    return {case: simulated_pair(*case, seed) for seed, case in enumerate(cases)}
