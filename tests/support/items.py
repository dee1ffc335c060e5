"""Questions about `Items` that only tests ask."""

import numpy as np


def identical(items):
    """Shaped (1, N): whether every run of the first two systems did the very same."""
    runs = ([*items.answers(0, item), *items.answers(1, item)] for item in range(len(items.ids)))
    return np.array([[len(set(answers)) == 1 for answers in runs]]) & items.ran[:2].all(axis=0)
