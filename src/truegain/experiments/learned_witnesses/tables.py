"""What the learned-witness records show: each verdict, and what its receipt does to a real Nous memory."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from truegain.evidence.receipts import Receipt
from truegain.experiments.learned_witnesses.population import cell_population
from truegain.experiments.learned_witnesses.protocol import REGIONS, Protocol
from truegain.experiments.mutable_state.revision import revise_memory
from truegain.experiments.records import Records
from truegain.experiments.verdicts import rerun

REGION_NAMES = {"whole_space": "Whole space", "fixed": "Fixed", "learned": "Learned"}


def verdict_table(records: Records[Protocol], *, draws: int = 2_000) -> pd.DataFrame:
    """One row per cell and choice of regions: its verdicts, beside the truth about its locked policy.

    `chance` is the share of `draws` other calibration samples that certify under the same budget.
    """
    protocol, rows = records.protocol, []
    for index, (cell, lock) in enumerate(zip(records["results.json"], records["policies.json"], strict=True)):
        population = cell_population(lock)
        for regions in REGIONS:
            law, verdicts = population.laws[regions], cell[regions]
            others = rerun(law, protocol.calibration_records, alpha=protocol.alpha, draws=draws, rng=index)
            rows.append(
                {
                    "deviation": cell["deviation"],
                    "replicate": cell["replicate"],
                    "regions": regions,
                    "certified": verdicts["budgeted"]["accepted"],
                    "bound": verdicts["budgeted"]["bound"],
                    "nominal_certified": verdicts["nominal"]["accepted"],
                    "nominal_bound": verdicts["nominal"]["bound"],
                    "test_gain": cell["test_gain"],
                    "true_gain": population.true_gain,
                    "witness_rate": law.witness_rates[1],
                    "margin": law.margin(cell["deviation"]),
                    "chance": (others.epsilon_max > cell["deviation"]).mean(),
                }
            )
    return pd.DataFrame(rows)


@dataclass(frozen=True)
class Deployment:
    """How many proposals the memory took, and how often it then held the truth."""

    proposals: int
    applied: int
    accuracy: float


def deploy(records: Records[Protocol], cell: int) -> Deployment:
    """Store the incumbent's answer for each of a cell's test histories, and propose the candidate's."""
    test, receipt = records["predictions.npz"], Receipt.from_dict(records["receipts.json"][cell])
    candidate = test["candidate"][cell]
    revised = revise_memory(np.zeros_like(candidate), np.eye(2)[candidate], receipt)
    right = revised["belief"].argmax(axis=1) == test["truth"][cell]
    return Deployment(len(candidate), int(revised["applied"].sum()), float(right.mean()))
