"""The CPU time that an audit takes to start, and then to choose each item and record its answer."""

import time

import numpy as np

from truegain.auditing import Audit

TARGETS_MS = {3_000: 2, 1_000_000: 50}
LABELS = 300


def measure(items: int, judges: int, budget: int | None) -> None:
    rng = np.random.default_rng(0)
    truth = rng.random((2, items)) < 0.7  # a tie, so that the audit runs long
    old, new = truth[..., None] ^ (rng.random((2, items, judges)) < 0.1)
    began = time.process_time()
    audit = Audit(old, new, budget=budget)
    start, steps = time.process_time() - began, []
    while not audit.finished and len(steps) < LABELS:
        began = time.process_time()
        (item,) = audit.next_items()
        audit.record(item, incumbent=truth[0, item], candidate=truth[1, item])
        steps.append(1e3 * (time.process_time() - began))
    began = time.process_time()
    audit.result()
    print(
        f"{items:,} items, {judges} judge(s), budget {budget}: {np.mean(steps):.2f} ms an item, "
        f"slowest {max(steps):.1f} (target {TARGETS_MS[items]}); start {1e3 * start:.0f} ms, "
        f"result {1e3 * (time.process_time() - began):.0f} ms"
    )


def measure_sample(items: int, labels: int) -> None:
    rng = np.random.default_rng(0)
    truth = rng.random((2, items)) < 0.7
    human = np.where(np.arange(items) < labels, truth, np.nan)
    began = time.process_time()
    Audit(*(truth ^ (rng.random((2, items)) < 0.1)), human=human, human_is_random=True).result()
    print(f"A random sample of {labels:,} in {items:,}: {time.process_time() - began:.2f} s")


if __name__ == "__main__":
    for items in TARGETS_MS:
        for judges, budget in ((1, None), (3, None), (1, LABELS), (3, LABELS)):
            measure(items, judges, budget)
    measure_sample(1_000, 150)
    measure_sample(1_000_000, 5_000)
