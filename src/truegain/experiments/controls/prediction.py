"""What the paper's certificate should do on a law, by a normal approximation to its bound.

These are forecasts for reading the controls. No verdict depends on them.
"""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from truegain.certification.hoeffding import hoeffding_radius
from truegain.certification.law import RecordLaw
from truegain.certification.margin import estimate_margin
from truegain.certification.witness_box import clopper_pearson_upper
from truegain.core.checks import MAX_RECORDS, check_level


def typical_bound(law: RecordLaw, n: float, *, alpha: float = 0.05) -> float:
    """The bound L on `n` records whose frequencies are exactly those of the law."""
    sizes = n * (law.history_mass @ law.regions)
    caps = clopper_pearson_upper(sizes * law.witness_rates, sizes, alpha / (2 * len(law.classes)))
    bias = np.maximum(law.mass_change, 0) @ caps
    return float(law.proxy_gain - bias - hoeffding_radius(1, alpha) / math.sqrt(n))


def predicted_acceptance(law: RecordLaw, n: float, *, alpha: float = 0.05) -> float:
    """About how likely the paper's certificate is to accept `n` records."""
    bound, spread = (
        typical_bound(law, n, alpha=check_level(alpha)),
        estimate_margin(law.exact_table, 0.0).spread,
    )
    return float(ndtr(bound * math.sqrt(n) / spread) if spread else bound > 0)


def records_needed(law: RecordLaw, *, power: float = 0.8, alpha: float = 0.05) -> int | None:
    """About how many records give that power; None if no number does."""
    check_level(power, "power")

    def shortfall(log_n: float) -> float:
        return predicted_acceptance(law, math.exp(log_n), alpha=alpha) - power

    most = math.log(MAX_RECORDS)
    if law.margin() <= 0 or shortfall(most) < 0:
        return None
    return 1 if shortfall(0) >= 0 else math.ceil(math.exp(brentq(shortfall, 0, most)))
