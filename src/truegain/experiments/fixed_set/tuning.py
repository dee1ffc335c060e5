"""Teams that choose a prompt on their benchmark, although every prompt is equally good on new items."""

from typing import Any

import numpy as np
import pandas as pd

from truegain.auditing.fixed_set import SLACK
from truegain.auditing.sampling import Floats
from truegain.auditing.simulation import Population, simulate_audits
from truegain.experiments.fixed_set.benches import Bench, made_up
from truegain.experiments.fixed_set.trials import unseen_set

ACCURACY = 0.7
CHANGED = 0.3  # the share of answers that a new prompt draws afresh
JUDGE_ERROR = 0.05


class _Benchmarks(Population):
    """The teams' benchmarks end to end, so that each simulated audit gets one of them as it stands."""

    def draw(self, shape: Any, rng: np.random.Generator) -> np.ndarray:
        return np.arange(len(self.difference)).reshape(shape)


def tuned_pair(items: int, tries: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """People's grades and the judge's, of the old prompt and of the try that the judge scored highest."""
    human = rng.random((1 + tries, items)) < ACCURACY
    judged = human ^ (rng.random(human.shape) < JUDGE_ERROR)
    changed = rng.random(human.shape) < CHANGED
    human, judged = (np.where(changed, each, each[0]) for each in (human, judged))
    kept = [0, 1 + judged[1:].sum(axis=1).argmax()]
    return human[kept].astype(float), judged[kept].astype(float)


def overstatements(items: int, tries: int, teams: int, alpha: float, seed: int) -> pd.DataFrame:
    """By the number of tries, how often each audit's lower bound exceeds the gain that it is about."""
    rng, rows = np.random.default_rng(seed), []
    for count in np.unique(np.geomspace(1, tries, 5).round().astype(int)).tolist():
        human, judged = np.array([tuned_pair(items, count, rng) for _ in range(teams)]).swapaxes(0, 1)
        leads = human[:, 1] - human[:, 0]
        sets = _Benchmarks(judged[:, 0].reshape(-1, 1), judged[:, 1].reshape(-1, 1), leads.ravel())
        audits = simulate_audits(sets, items=items, budget=None, runs=teams, alpha=alpha, rng=rng)
        too_high = [_ever_too_high(made_up(*team), alpha, seed) for team in zip(human, judged, strict=True)]
        rows.append((count, leads.mean(), audits.better.mean(), np.mean(too_high)))
    return pd.DataFrame(rows, columns=["tries", "gain", "population", "set"])


def _ever_too_high(pair: Bench, alpha: float, seed: int) -> bool:
    """Whether the lower bound passes the set's gain at any time, if labelling goes on to the last item."""
    leads = pair.human[1] - pair.human[0]
    rows, bettor = unseen_set(pair, seed).duel(1, 0, alpha)
    for lead in leads[rows].tolist():
        bettor.play(lead)
    return bettor.passed(leads.sum() + SLACK * len(leads))
