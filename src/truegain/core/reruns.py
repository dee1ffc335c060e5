"""Averaging an item's runs is fair only if their number does not depend on how they scored."""

import numpy as np
from numpy.typing import NDArray

_FEWEST_ODD_ITEMS = 5
_STANDARD_ERRORS = 3


def runs_follow_scores(runs: NDArray[np.intp], means: NDArray[np.float64]) -> bool:
    """Whether the items' numbers of runs are plainly correlated with their mean scores."""
    if runs.max(initial=0) <= 1:
        return False
    runs, means = runs[~np.isnan(means)], means[~np.isnan(means)]
    if len(runs) - np.bincount(runs).max(initial=0) < _FEWEST_ODD_ITEMS or np.ptp(means) == 0:
        return False
    return bool(abs(np.corrcoef(runs, means)[0, 1]) * np.sqrt(len(runs)) > _STANDARD_ERRORS)
