"""Fixed sets whose grades are known, and programs that answer for the people. NaN is "cannot tell"."""

import numpy as np

from truegain.auditing.elimination import Elimination
from truegain.auditing.fixed_set import FixedSet
from truegain.auditing.set_comparison import SetComparison


def set_of(human, judged, known=False, same=None, seed=0, **options):
    human = np.asarray(human, float)
    known = np.broadcast_to(known, human.shape)
    exact = known & ~np.isnan(human)
    same = np.arange(len(human)) if same is None else np.asarray(same)
    scores = np.asarray(judged, float)[..., None]
    return FixedSet(
        scores, np.where(exact, human, 0), np.where(exact, human, 1), known, same, seed=seed, **options
    )


def answer(engine, human, row):
    grades = {system: float(human[system][row]) for system in engine.ungraded(row)}
    engine.record(
        row, {system: (0, 1) if np.isnan(each) else (each, each) for system, each in grades.items()}
    )


def compared(fixed_set, human, *, to_the_end=False, alpha=0.05, **options):
    comparison = SetComparison(fixed_set, 1, alpha=alpha, **options)
    if to_the_end:
        comparison.go_on()
    while rows := comparison.next_rows(1):
        answer(comparison, human, rows[0])
    return comparison


def raced(fixed_set, human, *, alpha=0.05, **options):
    race = Elimination(fixed_set, alpha=alpha, **options)
    while (row := next(race.wanted_rows(), None)) is not None:
        answer(race, human, row)
    return race


def right_or_wrong(accuracies, items, seed=0):
    """Grades with exactly these means, and a judge that is wrong on a tenth of them."""
    rng = np.random.default_rng(seed)
    human = np.array([rng.permutation(items) < round(share * items) for share in accuracies])
    return human.astype(float), (human ^ (rng.random(human.shape) < 0.1)).astype(float)
