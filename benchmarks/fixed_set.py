"""Labels on a fixed set: one pair, the best of many, and a season; and the time to choose an item.

Each judged set is run at its real size, and resampled to a pool of 3,000. The judge is the set's first.
Beside the method stand the same with uniform draws, the same with no judge, and grading every distinct
answer once. Arena has no ranking or season, as each of its pairs has its own prompts. In a season the models
arrive in a random order, or else in the order of their names.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from tabulate import tabulate

from truegain import Audit, Ranking
from truegain.auditing.strategy import SET_STRATEGIES, SET_STRATEGY, SetStrategy
from truegain.experiments.field_tables import JUDGED
from truegain.experiments.fixed_set.benches import (
    RANKED,
    Bench,
    chosen_pairs,
    load_bench,
    made_up,
    tuning_pairs,
)
from truegain.experiments.fixed_set.trials import SEASON_TOLERANCE, quick_audit, rank, season

POOL = 3_000
TARGETS_MS = {3_000: 2, 1_000_000: 50}
# From a prototype with uniform draws, at the real sizes: labels for a pair, the share of answers graded to
# find the best, and a season's grades with reuse.
TARGETS = {
    "nq301": (87, 0.78, 905),
    "xstest": (122, 0.18, 451),
    "hanna": (36, 0.12, 429),
    "imagenhub": (27, 0.09, 327),
    "realsumm": (57, 0.46, 1_199),
}
SET_STRATEGIES["uniform"] = SetStrategy(steering=0, oddness=0, shared_weight=1)
RIVALS = ("ours", "uniform draws", "no judge")


def three_ways(run: Callable, benches: list[Bench], runs: int, pool: bool) -> list[list]:
    """Each rival's bench and outcome, for every bench and seed. A pool is drawn afresh for each run."""
    cases = [(each.resampled(POOL, seed) if pool else each, seed) for seed, each in enumerate(benches * runs)]
    return [
        [(bench, run(bench, seed)) for bench, seed in cases],
        [(bench, run(bench, seed, strategy="uniform")) for bench, seed in cases],
        [(bench, run(bench.without_judge(), seed)) for bench, seed in cases],
    ]


def with_error(values: list[float], digits: int = 0) -> str:
    return f"{np.mean(values):,.{digits}f} ± {np.std(values, ddof=1) / len(values) ** 0.5:.{digits}f}"


def pairs(name: str, runs: int, pool: bool) -> dict:
    outcomes = three_ways(quick_audit, chosen_pairs(name), runs, pool)
    labels = np.array([[match.labels for _, match in each] for each in outcomes])
    by_run = labels.reshape(len(RIVALS), runs, -1).mean(axis=2)
    return dict(zip(RIVALS, map(with_error, by_run), strict=True)) | {
        "ours / uniform": f"{labels[0].mean() / labels[1].mean():.2f}",
        "certified": f"{np.mean([match.verdict == 'better' for _, match in outcomes[0]]):.1%}",
        "everything": round(np.mean([np.not_equal(*bench.answers).sum() for bench, _ in outcomes[0]])),
    }


def best_of_many(name: str, runs: int, pool: bool) -> dict:
    outcomes = three_ways(rank, [load_bench(name)], runs, pool)
    shares = [[result.grades / bench.distinct_answers for bench, result in each] for each in outcomes]
    found = [bench.models[bench.human.mean(axis=1).argmax()] in result.best for bench, result in outcomes[0]]
    return {rival: with_error(each, 3) for rival, each in zip(RIVALS, shares, strict=True)} | {
        "ours / uniform": f"{np.mean(shares[0]) / np.mean(shares[1]):.2f}",
        "best kept": f"{sum(found)} of {runs}",
        "everything": round(np.mean([bench.distinct_answers for bench, _ in outcomes[0]])),
    }


def seasons(name: str, runs: int, pool: bool) -> dict:
    outcomes = three_ways(
        lambda *case, **rule: season(*case, reuse=True, **rule), [load_bench(name)], runs, pool
    )
    outcomes.append(
        [(bench, season(bench, seed, reuse=False)) for seed, (bench, _) in enumerate(outcomes[0])]
    )
    outcomes.append(
        [
            (bench, season(bench, seed, reuse=True, shuffled=False))
            for seed, (bench, _) in enumerate(outcomes[0])
        ]
    )
    grades = [[sum(match.grades for match in matches) for _, (_, matches) in each] for each in outcomes]
    gaps = [
        np.ptp(bench.human.mean(axis=1)[[champion, bench.human.mean(axis=1).argmax()]])
        for bench, (champion, _) in outcomes[0]
    ]
    return dict(zip((*RIVALS, "no reuse", "ours, by name"), map(with_error, grades), strict=True)) | {
        "ours / uniform": f"{np.mean(grades[0]) / np.mean(grades[1]):.2f}",
        "champion close": f"{sum(gap <= SEASON_TOLERANCE for gap in gaps)} of {runs}",
        "everything": round(np.mean([bench.distinct_answers for bench, _ in outcomes[0]])),
    }


def speed(items: int, models: int, steps: int = 300) -> None:
    rng = np.random.default_rng(0)
    human = rng.random((models, items)) < 0.7  # a tie, so that no model drops out soon
    judged = human ^ (rng.random(human.shape) < 0.1)
    began = time.process_time()
    audit = Audit(*judged, scope="set") if models == 2 else Ranking(dict(enumerate(judged)))
    start, times = time.process_time() - began, []
    while len(times) < steps and not audit.finished:
        began = time.process_time()
        (item,) = audit.next_items()
        if models == 2:
            audit.record(item, incumbent=human[0, item], candidate=human[1, item])
        else:
            audit.record(item, {model: human[model, item] for model in audit.wanted(item)})
        times.append(1e3 * (time.process_time() - began))
    print(
        f"{items:,} items, {models} models: {np.mean(times):.2f} ms to choose and record an item, slowest "
        f"{max(times):.1f} (target {TARGETS_MS[items]}); start {1e3 * start:,.0f} ms"
    )


def tuning(runs: int) -> None:
    """On the simulated laws, the labels with each constant halved or doubled, over those as released."""
    benches = [made_up(*pair) for pair in tuning_pairs().values()]

    def labels(rule: SetStrategy) -> float:
        SET_STRATEGIES["trial"] = rule
        counts = [
            [quick_audit(each, seed, strategy="trial").labels for seed in range(runs)] for each in benches
        ]
        return np.exp(np.log(np.mean(counts, axis=1)).mean())

    released = SET_STRATEGIES[SET_STRATEGY]
    usual = labels(released)
    for name in ("steering", "rarity", "oddness", "slope", "spread", "boldness", "caution"):
        changed = (replace(released, **{name: getattr(released, name) * times}) for times in (0.5, 2))
        print("{}: halved {:.3f}, doubled {:.3f}".format(name, *(labels(rule) / usual for rule in changed)))


JOBS = {
    "pairs": ("One pair: labels", pairs, JUDGED, (50, 25)),
    "best": ("The best of many: share of distinct answers graded", best_of_many, RANKED, (20, 4)),
    "season": ("A season: grades", seasons, RANKED, (10, 2)),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=[*JOBS, "speed", "tuning"], default=[*JOBS, "speed"])
    parser.add_argument("--times", type=int, default=1, help="multiply the number of runs")
    options = parser.parse_args()
    for column, (job, (title, measure, names, counts)) in enumerate(JOBS.items()):
        for pool, count in zip((False, True), counts, strict=True) if job in options.jobs else ():
            runs = count * options.times
            rows = [{"set": JUDGED[name]} | measure(name, runs, pool) for name in names]
            for name, row in zip(names, rows, strict=True):
                row |= {} if pool or name not in TARGETS else {"target": TARGETS[name][column]}
            size = (
                f"pools of {POOL:,} (target: ours / uniform 0.75 on right-or-wrong sets)"
                if pool
                else "real sizes"
            )
            print(f"{title}, {size}; {runs} runs, ± one standard error")
            print(tabulate(rows, headers="keys", disable_numparse=True), end="\n\n", flush=True)
    if "tuning" in options.jobs:
        tuning(10 * options.times)
    if "speed" in options.jobs:
        for items, models in ((3_000, 2), (3_000, 50), (1_000_000, 2), (1_000_000, 5)):
            speed(items, models)
