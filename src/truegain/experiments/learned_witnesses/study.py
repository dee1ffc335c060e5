"""The learned-witness study: learn, select, lock, calibrate, and only then draw the test."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from truegain.certification.certify import certify_table
from truegain.certification.learned_witnesses import design_regions
from truegain.certification.table import CountTable
from truegain.certification.tabulation import tabulate
from truegain.evidence.fingerprints import fingerprint, policy_identifier
from truegain.evidence.receipts import issue_receipt
from truegain.experiments.learned_witnesses.protocol import (
    REGIONS,
    SPLITS,
    Protocol,
    draw,
    draw_split,
    fit_ridge,
    unlearned_regions,
)
from truegain.experiments.parallel import parallel_map
from truegain.experiments.records import Arrays, Records, each_run, stack_runs
from truegain.experiments.seeds import Seeds
from truegain.experiments.study import Study


def run(protocol: Protocol, seeds: Seeds, stored: Records[Protocol] | None) -> dict[str, Any]:
    """The histories are not stored, so a check of the records draws them again too."""
    streams = [{split: seeds.seed(*cell, split) for split in SPLITS} for cell in protocol.cells()]
    return stack_runs(parallel_map(partial(run_cell, protocol), protocol.cells(), streams))


def run_cell(protocol: Protocol, cell: tuple[float, int], seeds: Mapping[str, int]) -> dict[str, Any]:
    """One cell's share of every record file. Each choice of regions is judged with its budget and without."""
    deviation, replicate = cell
    design, selection, calibration = (draw_split(protocol, deviation, key, seeds[key]) for key in SPLITS[:3])
    score = fit_ridge(design.histories, design.report, penalty=protocol.ridge_penalty)
    family = design_regions(design, lambda *_: score, classes=(0, 1), quantiles=protocol.quantiles)
    witnesses = family.select(selection)
    lock = {
        "coefficients": score.coefficients.tolist(),
        "thresholds": family.thresholds.tolist(),
        "selection_rates": witnesses.selection_rates.tolist(),
        "chosen": list(witnesses.chosen),
        "epsilon": deviation,
    }
    columns = {
        "candidate": score.predict(calibration.histories),
        "report": calibration.report,
        "learned": np.column_stack(list(witnesses.masks(calibration.histories).values())),
        **unlearned_regions(calibration.histories[:, 0]),
    }
    tables = {regions: _count(columns, regions) for regions in REGIONS}
    certify = partial(certify_table, alpha=protocol.alpha, method="hoeffding")
    verdicts: dict[str, Any] = {
        regions: {
            "region_sizes": table.region_counts()[0].astype(int),
            "budgeted": certify(table, epsilon=deviation).to_dict(),
            "nominal": certify(table, epsilon=0.0).to_dict(),
        }
        for regions, table in tables.items()
    }
    receipt = issue_receipt(
        verdicts["learned"]["budgeted"],
        candidate=policy_identifier("ridge", lock["coefficients"]),
        incumbent="constant-zero",
        calibration=fingerprint(tables["learned"]),
        context={"witness_thresholds": lock["thresholds"], "chosen": lock["chosen"]},
    )

    histories, truth, _ = draw(protocol, deviation, protocol.test_records, seeds["test"])
    answers = score.predict(histories)
    paired = (answers == truth).astype(int) - (truth == 0)
    test = {
        "test_accuracy": np.mean(answers == truth),
        "test_gain": paired.mean(),
        "test_standard_error": paired.std(ddof=1) / np.sqrt(len(paired)),
    }
    return {
        "policies.json": lock,
        "calibration.npz": columns,
        "predictions.npz": {"candidate": answers, "truth": truth},
        "results.json": {"deviation": deviation, "replicate": replicate, **test, **verdicts},
        "receipts.json": receipt.to_dict(),
    }


def calibration_tables(records: Records[Protocol], regions: str = "learned") -> list[CountTable]:
    """Each cell's count table under one choice of witness regions, in the order of `Protocol.cells`."""
    if regions not in REGIONS:
        raise ValueError(f"regions must be one of {', '.join(REGIONS)}, got {regions!r}")
    return [_count(columns, regions) for columns in each_run(records["calibration.npz"])]


def _count(columns: Arrays, regions: str) -> CountTable:
    candidate, witnesses = columns["candidate"], dict(enumerate(columns[regions].T))
    return tabulate(0 * candidate, candidate, columns["report"], witnesses=witnesses, classes=(0, 1))


STUDY = Study("learned_witnesses", Protocol(), run)
