"""Slower, independent routes to the sharp interval, which check the sorting rule."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from truegain.core.interval import Interval
from truegain.identification.examples import random_world
from truegain.identification.interval import sharp_interval
from truegain.identification.observed import ObservedLaw

MOST_CLASSES_TO_ENUMERATE = 16


def vertex_gains(law: ObservedLaw) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """For every corner of the compatible box: which classes are at their cap, and the true gain."""
    law.require_varying_reports()
    classes = law.report_floor.size
    if classes > MOST_CLASSES_TO_ENUMERATE:
        raise ValueError(f"law has {classes} classes; at most {MOST_CLASSES_TO_ENUMERATE} can be enumerated")
    filled = (np.arange(2**classes)[:, None] >> np.arange(classes) & 1).astype(bool)
    backgrounds = filled * law.report_floor
    return filled, (law.proxy_gain - backgrounds @ law.mass_change) / (1 - backgrounds.sum(axis=1))


def interval_by_vertices(law: ObservedLaw) -> Interval:
    """The sharp interval, from all 2^K corners of the compatible box."""
    _, gains = vertex_gains(law)
    return Interval(float(gains.min()), float(gains.max()))


def interval_by_linear_program(law: ObservedLaw) -> Interval:
    """The sharp interval, from the paper's linear program in t = 1/signal and w = t * background mass."""
    law.require_varying_reports()
    classes = law.report_floor.size
    objective = np.append(law.proxy_gain, -law.mass_change)

    def least(sign: int) -> float:
        solution = linprog(
            sign * objective,
            A_ub=np.column_stack([-law.report_floor, np.eye(classes)]),
            b_ub=np.zeros(classes),
            A_eq=[np.append(1.0, -np.ones(classes))],
            b_eq=[1.0],
            bounds=[(1, None)] + [(0, None)] * classes,
        )
        if not solution.success:
            raise RuntimeError(f"the linear program failed: {solution.message}")
        return float(solution.fun)

    return Interval(least(+1), -least(-1))


def sign_vertex_gain(law: ObservedLaw) -> float:
    """The true gain at the corner that fills every class that gains mass (the paper's equation 8)."""
    law.require_varying_reports()
    return law.sharp_numerator / (1 - float(law.report_floor[law.mass_change > 0].sum()))


@dataclass(frozen=True)
class RouteComparison:
    """How the routes to the sharp interval compared on random laws with one number of classes."""

    classes: int
    laws: int
    gap_to_vertices: float
    gap_to_linear_program: float
    truth_covered: int
    sign_vertex_has_sign: int
    sign_vertex_is_lowest: int


def compare_routes(classes: int, *, laws: int, rng: np.random.Generator) -> RouteComparison:
    """Draw random worlds and compute each one's interval by sorting, by enumeration and by program."""
    if laws < 1:
        raise ValueError(f"laws must be at least 1, but is {laws}")
    worlds = [random_world(classes, rng=rng) for _ in range(laws)]
    observed = [world.observed for world in worlds]
    by_sorting, by_vertices, by_program = (
        np.array([(found.low, found.high) for found in map(route, observed)])
        for route in (sharp_interval, interval_by_vertices, interval_by_linear_program)
    )
    low, high = by_sorting.T
    truth = np.array([world.true_gain for world in worlds])
    at_sign_vertex = np.array([sign_vertex_gain(law) for law in observed])
    rounding = 1e-12
    return RouteComparison(
        classes=classes,
        laws=laws,
        gap_to_vertices=float(np.abs(by_sorting - by_vertices).max()),
        gap_to_linear_program=float(np.abs(by_sorting - by_program).max()),
        truth_covered=int(((low - rounding <= truth) & (truth <= high + rounding)).sum()),
        sign_vertex_has_sign=int(((at_sign_vertex > rounding) == (low > rounding)).sum()),
        sign_vertex_is_lowest=int((at_sign_vertex <= low + rounding).sum()),
    )
