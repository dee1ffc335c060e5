"""Pools with known grades, and a labeller who answers from them."""

from typing import NamedTuple

import numpy as np


class Pool(NamedTuple):
    old: np.ndarray
    new: np.ndarray
    judged: tuple[np.ndarray, np.ndarray]


def make_pool(gain, items=1500, flips=0.08, seed=0):
    rng = np.random.default_rng(seed)
    old, new = rng.random(items) < 0.55, rng.random(items) < 0.55 + gain
    judged = tuple((right ^ (rng.random(items) < flips)) * 1.0 for right in (old, new))
    return Pool(old * 1.0, new * 1.0, judged)


def label(audit, pool, batch=1, arrange=list):
    """Answer until the audit finishes, and return the items in the order answered."""
    answered = []
    while len(items := audit.next_items(batch)):
        for item in arrange(items):
            audit.record(item, incumbent=pool.old[item], candidate=pool.new[item])
            answered.append(int(item))
    return answered


def grade_what_is_wanted(audit, old, new, batch=10):
    """Answer until the audit finishes, and return each (item, side) that was graded."""
    graded = []
    while len(items := audit.next_items(batch)):
        for item in items:
            grades = {side: (old if side == "incumbent" else new)[item] for side in audit.wanted(item)}
            audit.record(item, **grades)
            graded += [(int(item), side) for side in grades]
    return graded
