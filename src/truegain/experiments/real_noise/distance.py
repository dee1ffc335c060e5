"""How far real reports are from the assumed channel, measured with the gold labels."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog

from truegain.certification.table import Codes, Floats
from truegain.core.checks import check_law


@dataclass(frozen=True)
class NearestChannel:
    """The channel `signal * e_z + background_mass` whose worst total variation from the data is least."""

    distance: float
    signal: float
    background_mass: tuple[float, ...]


def nearest_channel(truths: Codes, report_laws: Floats) -> NearestChannel:
    """Solve the linear program for groups of rows with the given truths and laws of the report.

    A signal of zero is allowed, so that the minimum is attained; it is the infimum over positive signals.
    """
    laws = check_law(report_laws, "report_laws", ndim=2)
    groups, classes = laws.shape
    # Unknowns: the budget, the signal, the background mass, then each group's excess over the channel.
    on_truth = np.eye(classes)[truths].reshape(-1, 1)
    background = np.tile(np.eye(classes), (groups, 1))
    constraints = np.block(
        [
            [np.zeros((laws.size, 1)), -on_truth, -background, -np.eye(laws.size)],
            [-np.ones((groups, 1)), np.zeros((groups, 1 + classes)), np.eye(groups).repeat(classes, axis=1)],
        ]
    )
    unknowns = np.arange(2 + classes + laws.size)
    solution = linprog(
        unknowns == 0,
        A_ub=constraints,
        b_ub=np.concatenate([-laws.ravel(), np.zeros(groups)]),
        A_eq=[(unknowns >= 1) & (unknowns < 2 + classes)],
        b_eq=[1],
    )
    if not solution.success:
        raise RuntimeError(f"the linear program failed: {solution.message}")
    distance, signal, *mass = solution.x[: 2 + classes].tolist()
    return NearestChannel(max(0.0, distance), signal, tuple(mass))


def measured_distance(
    incumbent: Codes, candidate: Codes, report: Codes, truth: Codes, *, n_classes: int, least_rows: int
) -> float:
    """The smallest budget that covers every (incumbent, candidate, truth) group of `least_rows` or more.

    A tiny group looks far from any channel by chance, hence the threshold. NaN if no group is that large.
    """
    cells = np.ravel_multi_index((incumbent, candidate, truth, report), (n_classes,) * 4)
    counts = np.bincount(cells, minlength=n_classes**4).reshape(-1, n_classes)
    sizes = counts.sum(axis=1)
    large = np.flatnonzero(sizes >= max(least_rows, 1))
    if not large.size:
        return np.nan
    return nearest_channel(large % n_classes, counts[large] / sizes[large, None]).distance


def obedient_reports(report: Codes, truth: Codes, *, n_classes: int, rng: np.random.Generator) -> Codes:
    """Simulated reports that do follow the assumed channel, with about the real ones' error rates.

    Their measured distance is what sampling noise alone produces.
    """
    mass = np.array([np.sum(report[truth != k] == k) / max(np.sum(truth != k), 1) for k in range(n_classes)])
    if not mass.any():
        return truth
    background = rng.choice(n_classes, size=len(truth), p=mass / mass.sum())
    return np.where(rng.random(len(truth)) < mass.sum(), background, truth)
