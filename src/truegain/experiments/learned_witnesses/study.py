"""The learned-witness study and its audit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.certification.certify import certify_table
from truegain.certification.learned_witnesses import design_regions
from truegain.certification.table import CountTable
from truegain.certification.tabulation import tabulate
from truegain.evidence.fingerprints import fingerprint, policy_identifier
from truegain.evidence.receipts import issue_receipt
from truegain.experiments.learned_witnesses.policies import REGIONS, RidgeScore, fit_ridge, unlearned_regions
from truegain.experiments.learned_witnesses.protocol import SPLITS, Protocol, draw_split, draw_test
from truegain.experiments.parallel import parallel_map
from truegain.experiments.records import Arrays, Records, each_run, stack_runs
from truegain.experiments.seeds import Seeds, derive_seed
from truegain.experiments.study import Study

INCUMBENT_NAME = "constant-zero"


@dataclass(frozen=True)
class Cell:
    """What is stored of one cell: its lock, its calibration columns and its test predictions."""

    lock: dict[str, Any]
    calibration: dict[str, NDArray[Any]]
    test: dict[str, NDArray[Any]]


def run_cell(task: tuple[Protocol, float, Mapping[str, int]]) -> Cell:
    """From a deviation and each split's seed: learn, select, lock, calibrate, and only then draw the test."""
    protocol, deviation, seeds = task
    design, selection, calibration = (
        draw_split(protocol, deviation, split, seeds[split])
        for split in ("design", "selection", "calibration")
    )
    learn_score = partial(fit_ridge, penalty=protocol.ridge_penalty)
    family = design_regions(design, learn_score, classes=(0, 1), quantiles=protocol.quantiles)
    witnesses = family.select(selection)
    score = family.score
    assert isinstance(score, RidgeScore)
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
    histories, truth = draw_test(protocol, deviation, seeds["test"])
    return Cell(lock, columns, {"candidate": score.predict(histories), "truth": truth})


def run(protocol: Protocol, seeds: Seeds) -> dict[str, Any]:
    files = _simulate(protocol, seeds.seed)
    return {**files, **_conclude(protocol, files)}


def audit(records: Records[Protocol]) -> None:
    """Regenerate every split, refit and reselect; then rebuild the verdicts from the stored columns."""
    regenerated = _simulate(records.protocol, lambda *coordinates: derive_seed(records.study, *coordinates))
    for file, content in {**regenerated, **_conclude(records.protocol, records)}.items():
        records.expect(file, content)


def calibration_tables(records: Records[Protocol], regions: str = "learned") -> list[CountTable]:
    """Each cell's count table under one choice of witness regions, in the order of `Protocol.cells`."""
    if regions not in REGIONS:
        raise ValueError(f"regions must be one of {', '.join(REGIONS)}, got {regions!r}")
    return [_count(columns, regions) for columns in each_run(records["calibration.npz"])]


def _simulate(protocol: Protocol, seed_of: Callable[..., int]) -> dict[str, Any]:
    tasks = [
        (protocol, deviation, {split: seed_of(deviation, replicate, split) for split in SPLITS})
        for deviation, replicate in protocol.cells()
    ]
    cells = parallel_map(run_cell, tasks)
    return {
        "policies.json": [cell.lock for cell in cells],
        "calibration.npz": stack_runs(cell.calibration for cell in cells),
        "predictions.npz": stack_runs(cell.test for cell in cells),
    }


def _conclude(protocol: Protocol, files: Any) -> dict[str, Any]:
    """Certificates with the right budget and with none, the learned regions' receipt, and test gains."""
    results, receipts = [], []
    stored = files["policies.json"], each_run(files["calibration.npz"]), each_run(files["predictions.npz"])
    for (deviation, replicate), lock, columns, test in zip(protocol.cells(), *stored, strict=True):
        tables = {regions: _count(columns, regions) for regions in REGIONS}
        verdicts = {
            regions: {
                "region_sizes": table.region_counts()[0].astype(int),
                "budgeted": _verdict(table, protocol.alpha, lock["epsilon"]),
                "nominal": _verdict(table, protocol.alpha, 0.0),
            }
            for regions, table in tables.items()
        }
        receipt = issue_receipt(
            verdicts["learned"]["budgeted"],
            candidate=policy_identifier("ridge", lock["coefficients"]),
            incumbent=INCUMBENT_NAME,
            calibration=fingerprint(tables["learned"]),
            context={"witness_thresholds": lock["thresholds"], "chosen": lock["chosen"]},
        )
        receipts.append(receipt.to_dict())
        results.append({"deviation": deviation, "replicate": replicate, **_evaluate(test), **verdicts})
    return {"results.json": results, "receipts.json": receipts}


def _count(columns: Arrays, regions: str) -> CountTable:
    candidate, witnesses = columns["candidate"], dict(enumerate(columns[regions].T))
    return tabulate(
        np.zeros_like(candidate), candidate, columns["report"], witnesses=witnesses, classes=(0, 1)
    )


def _verdict(table: CountTable, alpha: float, epsilon: float) -> Any:
    return certify_table(table, alpha=alpha, epsilon=epsilon, method="hoeffding").to_dict()


def _evaluate(test: Arrays) -> dict[str, float]:
    right = test["candidate"] == test["truth"]
    paired = right.astype(int) - (test["truth"] == 0)
    return {
        "test_accuracy": right.mean(),
        "test_gain": paired.mean(),
        "test_standard_error": paired.std(ddof=1) / np.sqrt(len(paired)),
    }


STUDY = Study("learned_witnesses", Protocol(), run, audit)
