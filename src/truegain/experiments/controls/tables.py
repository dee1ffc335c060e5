"""What happened in each cell of the controls, beside what its law forecasts.

The forecasts use a normal approximation to the paper's bound. No verdict depends on them.
"""

import math

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr

from truegain.certification.hoeffding import hoeffding_radius
from truegain.certification.law import RecordLaw
from truegain.certification.margin import estimate_margin
from truegain.certification.witness_box import clopper_pearson_upper
from truegain.core.checks import MAX_RECORDS, check_level
from truegain.experiments.controls.protocol import Protocol
from truegain.experiments.controls.study import cells
from truegain.experiments.records import Records


def typical_bound(law: RecordLaw, n: float, *, alpha: float = 0.05) -> float:
    """The bound L on `n` records whose frequencies are exactly those of the law."""
    sizes = n * (law.history_mass @ law.regions)
    caps = clopper_pearson_upper(sizes * law.witness_rates, sizes, alpha / (2 * len(law.classes)))
    bias = np.maximum(law.mass_change, 0) @ caps
    return float(law.proxy_gain - bias - hoeffding_radius(1, alpha) / math.sqrt(n))


def predicted_acceptance(law: RecordLaw, n: float, *, alpha: float = 0.05) -> float:
    """About how likely the paper's certificate is to accept `n` records."""
    bound = typical_bound(law, n, alpha=check_level(alpha))
    spread = estimate_margin(law.exact_table, 0.0).spread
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


def cell_table(records: Records[Protocol], part: str) -> pd.DataFrame:
    """One row per cell of the "lag" or "grid" part.

    `accepted`, `unrestricted` and `agreement` count each rule's acceptances; `low` and `high` are the
    two-sided 95% Clopper–Pearson interval for the first. `predicted` and `records_needed` are forecasts.
    """
    alpha, certificates = records.protocol.alpha, records["certificates.npz"]
    controls, rows = cells(records.protocol, part), []
    for result in records["results.json"][part]:
        control, bounds = controls[result["key"]], certificates[f"{result['key']}.bound"]
        design = ("kind", "classes", "signal", "background", "n", "lag", "true_gain", "identifiable")
        rows.append(
            {
                **{name: getattr(control, name) for name in design},
                **result,
                "proxy_gain": control.observed.proxy_gain,
                "numerator": control.observed.sharp_numerator,
                "least_bound": bounds.min(),
                "greatest_bound": bounds.max(),
                "predicted": predicted_acceptance(control.law, control.n, alpha=alpha),
                "records_needed": records_needed(control.law, alpha=alpha) or np.nan,
            }
        )
    return pd.DataFrame(rows)
