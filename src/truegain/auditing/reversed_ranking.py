"""Whether the grades of a ranking seem to be upside down, so that it would name the worst model."""

import numpy as np

from truegain.auditing.judges import opposes
from truegain.auditing.set_betting import Floats

_PLAINLY = 2.5  # standard errors


def look_reversed(graded: Floats, scores: Floats, winner: int) -> bool:
    """Whether grades shaped (model, item), with NaN for none, run against every judge's scores.

    A judge that merely dislikes the winner still agrees with people on which of a loser's answers are good.
    """
    leads, losers = np.nan_to_num(graded[winner] - graded).ravel(), np.arange(len(graded)) != winner
    opposed = []
    for judge in np.moveaxis(scores, 2, 0):
        said = (judge[winner] - judge).ravel()
        against = _agreement(judge.T, graded.T) < -_PLAINLY or opposes(said, said, leads)
        opposed.append(against and _agreement(judge[losers], graded[losers]) < _PLAINLY)
    return True in opposed and False not in opposed


def _agreement(scores: Floats, grades: Floats) -> float:
    """The covariance of scores and grades within rows, in standard errors."""
    both = ~np.isnan(scores + grades)
    counts = np.maximum(both.sum(axis=1, keepdims=True), 1)
    first, second = (np.where(both, each, 0) for each in (scores, grades))
    for each in (first, second):
        each -= each.sum(axis=1, keepdims=True) / counts
    products = (first * second * both).round(12)
    return float(products.sum() / (np.linalg.norm(products) or 1))
