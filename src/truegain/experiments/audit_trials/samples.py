"""Intervals from a random sample of labels: the audit's, beside those of PPI++."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from truegain.auditing import Audit
from truegain.experiments.audit_trials.baselines import ppi_estimates
from truegain.experiments.audit_trials.protocol import ALPHA, chosen_pairs
from truegain.experiments.field_tables import JUDGED

ITEMS, LABELS = 1_000, 150


def compare_intervals(name: str, *, runs: int, seed: int = 0) -> pd.DataFrame:
    """The width of each 90% interval, and whether it missed, in `runs` pools that go round a set's pairs."""
    rng, pairs, records = np.random.default_rng(seed), chosen_pairs(name), []
    for run in range(runs):
        pair = pairs[run % len(pairs)]
        grades = np.array([pair.incumbent_human, pair.candidate_human])
        rows = rng.choice(grades.shape[1], ITEMS)
        judged = np.array([pair.incumbent_judged[rows, 0], pair.candidate_judged[rows, 0]])
        human = np.where(np.arange(ITEMS) < LABELS, grades[:, rows], np.nan)
        result = Audit(*judged, human=tuple(human), human_is_random=True, alpha=ALPHA, rng=run).result()
        filled = np.where(np.isnan(judged), np.nanmean(judged), judged)
        targets = [
            ("Gain", result.interval, np.array([-1, 1])),
            ("Own score", result.scores["incumbent"], np.array([1, 0])),
            ("Own score", result.scores["candidate"], np.array([0, 1])),
        ]
        for target, interval, weights in targets:
            truth = weights @ grades
            estimate, error = ppi_estimates(truth[None, rows], (weights @ filled)[None], LABELS)
            reach = -ndtri(ALPHA) * error[0]
            for method, (low, high) in {
                "Audit": interval,
                "PPI++": estimate + reach * np.array([-1, 1]),
            }.items():
                records.append((JUDGED[name], target, method, high - low, not low <= truth.mean() <= high))
    return pd.DataFrame(records, columns=["data", "target", "method", "width", "missed"])
