"""The labels that the audit needs on real pairs of systems, beside rivals that may also stop early.

    python benchmarks/audit_labels.py              # no budget, at the real sizes and in pools of 3,000
    python benchmarks/audit_labels.py --budget     # each method at the size that gives it 80% power
    python benchmarks/audit_labels.py --sample     # intervals from a random sample of 150 in 1,000
    python benchmarks/audit_labels.py --search     # find those sizes anew and store them; takes minutes

Pools are drawn with replacement from each pair's graded items. Labels are medians over pairs of the mean;
power and errors at a true tie are means. `truegain.experiments.audit_trials` has the method.
"""

import argparse

import pandas as pd

from truegain.experiments.audit_trials import samples, sizes, summary
from truegain.experiments.audit_trials.protocol import ITEMS
from truegain.experiments.field_tables import JUDGED

RIGHT_OR_WRONG = ("nq301", "xstest")


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string(na_rep='')}", flush=True)


def without_budget(names: list[str], runs: int) -> None:
    for items, target in ((None, 1.05), (ITEMS, 0.7)):
        pairs = summary.without_budget(
            names, runs=runs if items is None else runs // 2, items=items, variants=True
        )
        show(
            f"No budget, {'real sizes' if items is None else f'pools of {items:,}'}", summary.summarise(pairs)
        )
        means = pairs.groupby(["method", "data"], sort=False)[["power", "labels"]].mean()
        ours, capped = means.loc[summary.AUDIT], means.loc[summary.CAPPED]
        against = {"power, points": 100 * (ours.power - capped.power), "labels": ours.labels / capped.labels}
        show(
            f"Means against a budget of all the items (targets: -3 points, {target} times)",
            pd.DataFrame(against),
        )


def with_budget(names: list[str], runs: int) -> None:
    table = summary.summarise(summary.with_budget(names, runs=runs))
    show(f"The size for 80% power, pools of {ITEMS:,}", table)
    labels = table["labels"].unstack(sort=False)
    show(
        "The audit's labels over those of tuned PPI++ (goal: 1)",
        labels[summary.AUDIT] / labels[summary.TUNED],
    )


def random_sample(names: list[str], runs: int) -> None:
    found = pd.concat(samples.compare_intervals(name, runs=runs // 2) for name in names)
    table = found.groupby(["data", "target", "method"], sort=False).mean().unstack()
    table["width", "ratio"] = table["width", "Audit"] / table["width", "PPI++"]
    show("90% intervals from 150 labels of 1,000 (target ratio 1.2; 0.1 may be missed)", table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    jobs = parser.add_mutually_exclusive_group()
    for flag in ("--budget", "--sample", "--search"):
        jobs.add_argument(flag, action="store_true")
    parser.add_argument("--sets", nargs="+", choices=JUDGED)
    parser.add_argument("--runs", type=int, default=400)
    options = parser.parse_args()
    names = options.sets or list(RIGHT_OR_WRONG if options.sample else JUDGED)
    if options.search:
        for name in names:
            sizes.search_and_save(name)
    else:
        job = with_budget if options.budget else random_sample if options.sample else without_budget
        job(names, options.runs)


if __name__ == "__main__":
    main()
