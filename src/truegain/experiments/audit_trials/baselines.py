"""Other ways to decide, on the same populations: valid ones to compare with, and invalid ones as controls."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import ndtri
from scipy.stats import binom

from truegain.auditing.sampling import Flags, Floats
from truegain.auditing.simulation import Population
from truegain.planning.gold_power import sign_test_power

# (people's differences, the judge's, labels) -> a score for each run that is about normal at a tie
Score = Callable[[Floats, Floats, int], Floats]

LOOKS = np.arange(1, 6) / 5
# Pampallona and Tsiatis's boundaries of shape 0.25. For an exactly normal score they give
# a level of 5% and a power of 80%.
CRITICAL, FUTILE = 1.757, 1.119


def judged_difference(population: Population) -> Floats:
    """The first judge's difference on each row, with a missing score as a tie."""
    return np.nan_to_num(population.candidate[:, 0] - population.incumbent[:, 0])


def without_judge(population: Population) -> Population:
    """The same items with a judge that says nothing, to separate its saving from that of stopping early."""
    silent = np.zeros((len(population.difference), 1))
    return replace(population, incumbent=silent, candidate=silent)


def sign_test_rate(population: Population, labels: int, alpha: float = 0.05) -> float:
    """The exact chance that the sign test certifies, on `labels` items drawn at random."""
    wins, losses = (
        np.average(sign * population.difference > 1e-9, weights=population.probability) for sign in (1, -1)
    )
    untied = np.arange(1, labels + 1)
    chances = binom.pmf(untied, labels, min(wins + losses, 1.0))
    return float(chances @ sign_test_power(untied, wins / (wins + losses), alpha=alpha))


def _sign_test_passes(truth: Floats, alpha: float) -> Flags:
    """Whether the sign test certifies after each label, for differences shaped (run, label)."""
    untied = np.cumsum(truth != 0, axis=1)
    most_by_chance = binom.ppf(1 - alpha, np.arange(truth.shape[1] + 1), 0.5)
    return np.cumsum(truth > 0, axis=1) > most_by_chance[untied]


def trusting_ties(truth: Floats, judged: Floats, labels: int, alpha: float) -> Flags:
    """Invalid: the sign test on items where the judge sees a difference, taking its ties as true."""
    checked = (judged != 0) & (np.cumsum(judged != 0, axis=1) <= labels)
    return _sign_test_passes(truth * checked, alpha)[:, -1]


def peeking_sign_test(truth: Floats, judged: Floats, labels: int, alpha: float) -> Flags:
    """Invalid: the sign test after every label, stopping as soon as it certifies."""
    return _sign_test_passes(truth[:, :labels], alpha).sum(axis=1) > 0


def ppi_estimates(truth: Floats, judged: Floats, labels: int) -> tuple[Floats, Floats]:
    """PPI++'s estimate and standard error from the first `labels` items of each run, as in ppi-python."""
    x, seen, unseen = truth[:, :labels], judged[:, :labels], judged[:, labels:]
    if not unseen.size:
        return x.mean(axis=1), np.sqrt(x.var(axis=1) / labels)
    covariance = (x * seen).mean(axis=1) - x.mean(axis=1) * seen.mean(axis=1)
    spread = (1 + labels / unseen.shape[1]) * np.maximum(judged.var(axis=1, ddof=1), 1e-12)
    weight = np.clip(covariance / spread, 0, 1)
    errors = x - weight[:, None] * seen
    variance = errors.var(axis=1) / labels + weight**2 * unseen.var(axis=1) / unseen.shape[1]
    return weight * unseen.mean(axis=1) + errors.mean(axis=1), np.sqrt(variance)


def ppi_score(truth: Floats, judged: Floats, labels: int) -> Floats:
    """PPI++'s estimate in standard errors."""
    estimate, error = ppi_estimates(truth, judged, labels)
    return estimate / np.maximum(error, 1e-9)


def sign_score(truth: Floats, judged: Floats, labels: int) -> Floats:
    """Wins less losses, in standard errors. It ignores the judge, and the size of each difference."""
    signs = np.sign(truth[:, :labels])
    return signs.sum(axis=1) / np.sqrt(np.maximum(np.abs(signs).sum(axis=1), 1))


def peeking_ppi(truth: Floats, judged: Floats, labels: int, alpha: float) -> Flags:
    """Invalid: PPI++ after every ten labels, stopping as soon as it certifies."""
    looks = [ppi_score(truth, judged, seen) for seen in range(10, labels + 1, 10)]
    return np.max(looks, axis=0) > -ndtri(alpha)


CONTROLS = {
    "trusting the judge's ties": trusting_ties,
    "peeking at the sign test": peeking_sign_test,
    "peeking at PPI++": peeking_ppi,
}


def control_rates(
    population: Population, *, items: int, labels: int, runs: int, alpha: float = 0.05, rng: int = 0
) -> dict[str, float]:
    """How often each invalid control certifies, on the same pools."""
    rows = population.draw((runs, items), np.random.default_rng(rng))
    truth, judged = population.difference[rows], judged_difference(population)[rows]
    return {name: float(control(truth, judged, labels, alpha).mean()) for name, control in CONTROLS.items()}


def looks_at(size: int) -> list[int]:
    """The labels in hand at each of a rival's five looks."""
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
