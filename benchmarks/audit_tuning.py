"""How the audit's cost on simulated laws responds to each constant of its strategy. No real data is read.

    python benchmarks/audit_tuning.py                          # the released constants
    python benchmarks/audit_tuning.py cruise=2 cruise=3,hurry=1.1
    python benchmarks/audit_tuning.py --open plain=0.5         # the strategy for no budget

The cost is the logarithm of the mean labels at 80% power, plus smaller terms for the budget that this needs
and for the labels used when the budget is three times too large. With no budget, labels and power are set
against those of "paced-1" with a budget of all the items, on plain gains and on marginal ones.
"""

import sys
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from truegain.auditing.limit import information_limit
from truegain.auditing.simulation import Population, simulate_audits, size_for_power
from truegain.auditing.strategy import OPEN_STRATEGY, STRATEGIES, STRATEGY, Strategy
from truegain.experiments.audit_trials.laws import preferences, right_or_wrong, tuning_laws

ITEMS, RUNS = 2_000, 1_000
WEIGHTS = np.array([1.0, 0.35, 0.15])


def budget_for(law: Population, strategy: Strategy) -> int:
    rng = np.random.default_rng(0)

    def power(budget: int) -> float:
        return simulate_audits(
            law, items=ITEMS, budget=budget, runs=400, strategy=strategy, rng=rng
        ).better.mean()

    return size_for_power(power, start=150, most=ITEMS, power=0.8, alpha=0.05)


def costs(law: Population, budget: int, strategy: Strategy, seed: int) -> np.ndarray:
    audits = simulate_audits(law, items=ITEMS, budget=budget, runs=RUNS, strategy=strategy, rng=seed)
    ample = simulate_audits(law, items=ITEMS, budget=3 * budget, runs=RUNS // 8, strategy=strategy, rng=seed)
    # Rescale to exactly 80% power, as for a normal test.
    shortfall = ((ndtri(0.8) + ndtri(0.95)) / (ndtri(audits.better.mean()) + ndtri(0.95))) ** 2
    return np.array([audits.labels.mean() * shortfall, budget * shortfall, ample.labels.mean()])


def changed(strategy: Strategy, change: str) -> Strategy:
    pairs = (pair.split("=") for pair in change.split(",") if pair)
    return replace(strategy, **{name: float(value) for name, value in pairs})


def without_budget(changes: list[str]) -> None:
    plain = list(tuning_laws().values())
    marginal = [
        right_or_wrong(0.025, 0.25, 0.07, 0.07),
        right_or_wrong(0.028, 0.25, 0.5, 0.5),
        preferences(0.045, 0.3, 0.3),
    ]
    trials = {
        "plain gains": [(plain, 100, 400), (plain, 300, 300), (plain, 3_000, 100)],
        "marginal gains": [(marginal, 3_000, 400)],
    }
    for name, cases in trials.items():
        for laws, items, runs in cases:
            capped = simulate_audits(
                laws, items=items, budget=items, runs=runs, strategy=STRATEGIES["paced-1"]
            )
            for change in ["", *changes]:
                strategy = changed(STRATEGIES[OPEN_STRATEGY], change)
                audits = simulate_audits(laws, items=items, budget=None, runs=runs, strategy=strategy)
                print(
                    f"{name}, {items:,} items, {change or OPEN_STRATEGY}: power "
                    f"{100 * (audits.better.mean() - capped.better.mean()):+.1f} points, labels "
                    f"{(audits.labels.mean(axis=1) / capped.labels.mean(axis=1)).mean():.2f} times",
                    flush=True,
                )


def with_budget(changes: list[str]) -> None:
    released, laws = STRATEGIES[STRATEGY], tuning_laws().values()
    budgets = [budget_for(law, released) for law in laws]
    limits = [
        information_limit(
            law.difference, np.round(law.candidate + 3 * law.incumbent, 1)[:, 0], law.probability
        )
        for law in laws
    ]
    print("budgets", budgets)
    for change in ["", *changes]:
        strategy = changed(released, change)
        table = np.array(
            [costs(*case, strategy, seed) for seed, case in enumerate(zip(laws, budgets, strict=True))]
        )
        means = np.log(table).mean(axis=0)
        print(
            f"{change or STRATEGY:24} cost {means @ WEIGHTS:.3f}; labels, budget, ample "
            f"{np.exp(means).round(1)}; "
            f"labels / limit {(table[:, 0] / limits).round(2)}",
            flush=True,
        )


if __name__ == "__main__":
    if "--open" in sys.argv:
        without_budget([change for change in sys.argv[1:] if change != "--open"])
    else:
        with_budget(sys.argv[1:])
