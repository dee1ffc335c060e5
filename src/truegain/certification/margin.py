"""The margin: the gain that is left once the worst bias allowed by the witnesses is removed."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from truegain.certification.law import RecordLaw
from truegain.certification.rule import Rule
from truegain.certification.table import CountTable
from truegain.certification.witness_box import largest_bias, time_uniform_upper, worst_background
from truegain.core.checks import check_fraction, check_level


@dataclass(frozen=True)
class MarginEstimate:
    """The plug-in margin, and the standard deviation per unit of its influence function."""

    margin: float
    spread: float


def estimate_margin(table: CountTable, epsilon: float) -> MarginEstimate:
    """Treat the table as the population. This is an estimate, with no guarantee."""
    if table.n == 0:
        return MarginEstimate(0.0, 0.0)
    sizes, hits = table.region_counts()
    has_region = sizes > 1e-9
    rates = np.divide(hits, sizes, out=np.ones(len(sizes)), where=has_region)
    mass_change = np.where(np.abs(table.mass_change) > 1e-10, table.mass_change, 0)
    background = worst_background(mass_change, np.minimum(1, rates + epsilon))
    hedges = np.divide(
        np.maximum(mass_change, 0) * table.units, sizes, out=np.zeros(len(sizes)), where=has_region
    )
    scores = table.contrast - background[table.candidate] + background[table.incumbent]
    scores += table.region_sums(hedges * rates) - hedges[table.report] * table.witnessed
    scores = table.pool(scores - 2 * epsilon * table.disagrees)
    margin = float(table.unit_counts @ scores) / table.units
    return MarginEstimate(margin, math.sqrt(table.unit_counts @ (scores - margin) ** 2 / table.units))


def margin_ceiling(rule: Rule, epsilon: float) -> float:
    """An upper bound on the population margin that holds with probability at least 1 - alpha."""
    table = rule.table
    error = rule.alpha / (3 * len(table.classes) + 3)
    sizes, hits = table.region_counts()
    wins = rule.rate_upper(table.weights @ (table.contrast > 0), table.units, error)
    losses = rule.rate_lower(table.weights @ (table.contrast < 0), table.units, error)
    disagreement = rule.rate_lower(table.weights @ table.disagrees, table.units, error)
    gained = rule.rate_lower(table.class_totals(table.candidate, table.disagrees), table.units, error)
    lost = rule.rate_upper(table.class_totals(table.incumbent, table.disagrees), table.units, error)
    if table.clusters is None:
        witness_rates = rule.rate_lower(hits, sizes, error)
    else:  # Chernoff's bound needs sizes fixed in advance, and here they cannot be conditioned on.
        witness_rates = 1 - time_uniform_upper(sizes - hits, sizes, error)
    caps = np.minimum(1, witness_rates + epsilon)
    return float(wins - losses - 2 * epsilon * disagreement) - largest_bias(gained - lost, caps)


def normal_limit(law: RecordLaw, *, power: float = 0.8, alpha: float = 0.05, epsilon: float = 0.0) -> float:
    """The records that a z-test on the margin would need; infinite if the margin is not positive.

    This is an asymptotic yardstick for certificates, not a certificate.
    """
    estimate = estimate_margin(law.exact_table, check_fraction(epsilon))
    z = ndtri(1 - check_level(alpha)) + ndtri(check_level(power, "power"))
    return float((z * estimate.spread / estimate.margin) ** 2) if estimate.margin > 1e-12 else math.inf
