"""The betting certificate's constants against their neighbours, on laws that no reported figure uses."""

from functools import partial
from itertools import permutations

import numpy as np

from truegain.certification.betting import BettingRule
from truegain.certification.law import RecordLaw
from truegain.certification.margin import normal_limit
from truegain.experiments.sharper.efficiency import records_needed
from truegain.experiments.verdicts import betting

NEIGHBOURS = {
    "box_share": (0.005, 0.2),
    "boldness": (0.85, 1.5),
    "hedge_shortfall": (0.0, 2.0),
    "unhedged_weight": (0.001, 0.2),
}


def random_law(rng: np.random.Generator) -> RecordLaw:
    """An upgrade with random classes, noise and background, and changes between a few pairs of classes."""
    size, disagreement = int(rng.choice([2, 3, 4, 6])), rng.choice([0.03, 0.1, 0.25, 0.45])
    signal = rng.uniform(0.35, 0.95)
    background = (1 - signal) * rng.dirichlet(np.full(size, 2))
    accuracy, wins = rng.uniform(0.8, 0.97), rng.uniform(0.6, 0.9)
    losses = (1 - wins) * (1 if size == 2 else rng.uniform(0.4, 1))
    pairs = list(permutations(range(size), 2))
    pairs = [pairs[i] for i in rng.choice(len(pairs), min(len(pairs), rng.choice([1, 2, 6])), replace=False)]
    truth_law = list(np.where(np.eye(size, dtype=bool), accuracy, (1 - accuracy) / (size - 1)))
    for pair in pairs:
        truth_law.append(np.full(size, max(1 - wins - losses, 0) / max(size - 2, 1)))
        truth_law[-1][list(pair)] = losses, wins
    agreed, changed = rng.dirichlet(np.full(size, 5)), rng.dirichlet(np.full(len(pairs), 3))
    incumbent, candidate = np.transpose([(k, k) for k in range(size)] + pairs)
    mass = np.r_[(1 - disagreement) * agreed, disagreement * changed]
    return RecordLaw(mass, signal * np.array(truth_law) + background, incumbent, candidate)


def score(laws: list[RecordLaw], **constants: float) -> str:
    verdict = partial(betting, rule=type("Variant", (BettingRule,), constants))
    ratios = [
        records_needed(law, verdict, alpha=0.05, trials=4000, rng=1) / normal_limit(law) for law in laws
    ]
    return f"geometric mean {np.exp(np.log(ratios).mean()):.2f}, most {max(ratios):.2f}"


def main() -> None:
    rng, laws = np.random.default_rng(11), []
    while len(laws) < 32:
        if (law := random_law(rng)).margin() > 0.03 * law.disagreement:
            laws.append(law)
    print(f"Records / limit on {len(laws)} random laws\nas shipped: {score(laws)}")
    for name, values in NEIGHBOURS.items():
        for value in values:
            print(f"{name} = {value}: {score(laws, **{name: value})}", flush=True)


if __name__ == "__main__":
    main()
