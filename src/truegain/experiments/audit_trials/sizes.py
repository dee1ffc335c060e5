"""The size at which each method has 80% power on each real pair, in pools of 3,000.

The search takes minutes, so `benchmarks/audit_labels.py --search` stores what it finds, and every other use
measures afresh at these sizes.
"""

import json
from bisect import bisect_left
from collections.abc import Callable
from pathlib import Path

import numpy as np

from truegain.auditing.simulation import Population, simulate_audits, size_for_power
from truegain.experiments.audit_trials.baselines import (
    CRITICAL,
    Score,
    decide,
    judged_difference,
    ppi_score,
    scores_at_looks,
    sign_score,
    without_judge,
)
from truegain.experiments.audit_trials.protocol import ALPHA, ITEMS, POWER, chosen_pairs, population_of, tied

_FILE = Path(__file__).with_name("sizes.json")
_RUNS = 600
_CRITICALS = np.arange(1.0, 6.0, 0.01)


def load_sizes(name: str) -> dict[str, list[float]]:
    """For each method, a size for each of a set's pairs; and the tuned rival's critical values."""
    sizes: dict[str, list[float]] = json.loads(_FILE.read_text("utf-8"))[name]
    return sizes


def search_and_save(name: str) -> None:
    """Replace one set's sizes."""
    rng = np.random.default_rng(1)
    found = [find_sizes(population_of(pair), rng) for pair in chosen_pairs(name)]
    stored = json.loads(_FILE.read_text("utf-8")) | {
        name: {key: [each[key] for each in found] for key in found[0]}
    }
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(stored[key])}" for key in sorted(stored))
    _FILE.write_text(f"{{\n{lines}\n}}\n", "utf-8")


def find_sizes(law: Population, rng: np.random.Generator, items: int = ITEMS) -> dict[str, float]:
    """Search for each method's size on one population."""

    def search(power_at: Callable[[int], float], start: float) -> int:
        return size_for_power(power_at, start=start, most=items, power=POWER, alpha=ALPHA)

    def audit(law: Population, pool: int, budget: int) -> float:
        return float(simulate_audits(law, items=pool, budget=budget, runs=_RUNS, rng=rng).better.mean())

    def rival(score: Score, pool: int, size: int, critical: float = CRITICAL) -> float:
        scores = scores_at_looks(score, law, items=pool, size=size, runs=_RUNS, rng=rng)
        return float(decide(scores, size, critical)[0].mean())

    def tuned_critical(size: int, runs: int) -> float:
        scores = scores_at_looks(ppi_score, tied(law), items=items, size=size, runs=runs, rng=rng)
        index = bisect_left(_CRITICALS[:-1], True, key=lambda c: decide(scores, size, c)[0].mean() <= ALPHA)
        return round(float(_CRITICALS[index]), 2)

    alone = 7 * law.difference.var() / law.gain**2 + 5
    helped = alone * (1 - np.corrcoef(judged_difference(law), law.difference)[0, 1] ** 2)
    ppi = search(lambda size: rival(ppi_score, items, size), helped)
    critical = tuned_critical(ppi, 2 * _RUNS)
    tuned = search(lambda size: rival(ppi_score, items, size, critical), ppi)
    critical = tuned_critical(tuned, 4 * _RUNS)
    return {
        "audit": search(lambda size: audit(law, items, size), helped + 2 / law.gain),
        "no judge": search(lambda size: audit(without_judge(law), size, size), alone + 2 / law.gain),
        "ppi": ppi,
        "tuned": search(lambda size: rival(ppi_score, items, size, critical), tuned),
        "critical": critical,
        "sign": search(lambda size: rival(sign_score, size, size), alone),
    }
