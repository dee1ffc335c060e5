"""The mutable-state study: fit, select, lock, judge, revise, and only then score.

A JSON file has one entry for each run. An npz file has arrays named "run.part", such as
"copied-2.training.values".
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.certification.certify import certify_table
from truegain.certification.comparators import paired_agreement, unrestricted_certificate
from truegain.certification.table import CountTable
from truegain.certification.tabulation import tabulate
from truegain.evidence.fingerprints import fingerprint
from truegain.evidence.receipts import issue_receipt
from truegain.experiments.mutable_state.protocol import SPLITS, Protocol
from truegain.experiments.mutable_state.revision import revise_memory
from truegain.experiments.mutable_state.selection import (
    HARMFUL,
    INCUMBENT,
    Experience,
    LockedPolicies,
    fit_and_lock,
)
from truegain.experiments.mutable_state.world import QUERY, Histories, draw_histories, replay
from truegain.experiments.parallel import parallel_map
from truegain.experiments.records import Arrays, Records, RecordsError
from truegain.experiments.seeds import Seeds
from truegain.experiments.study import Study
from truegain.memory import policies
from truegain.memory.reports import Reports

RULES = ("agreement", "unrestricted", "paper")
# When a file differs from its rebuilt self, the altered value may lie in one of these.
_INPUTS = {
    "truth.npz": "ledgers.npz",
    "policies.json": "reports.npz",
    "certificates.json": "calibration.npz",
    "predictions.npz": "reports.npz",
}


def run(protocol: Protocol, seeds: Seeds, stored: Records[Protocol] | None) -> dict[str, Any]:
    names = protocol.run_names
    streams = [{stream: seeds.seed(name, stream) for stream in (*SPLITS, "restarts")} for name in names]
    given = _stored_splits(stored) if stored else [{}] * len(names)
    runs = parallel_map(partial(run_one, protocol), names.values(), streams, given)
    files: dict[str, Any] = {}
    for name, shares in zip(names, runs, strict=True):
        for file, share in shares.items():
            files.setdefault(file, {}).update(_prefixed(name, share) if ".npz" in file else {name: share})
    if stored:
        for file, inputs in _INPUTS.items():
            stored.expect(file, files[file], f" (from {inputs})")
    return files


def run_one(
    protocol: Protocol, regime: str, seeds: Mapping[str, int], given: Mapping[str, Histories]
) -> dict[str, Any]:
    """One run's share of every record file. A split is drawn unless it is given."""
    raw: dict[str, Any] = {"ledgers.npz": {}, "truth.npz": {}, "reports.npz": {}}

    def draw(name: str) -> Histories:
        rng = np.random.default_rng(seeds[name])
        split = given.get(name) or draw_histories(protocol, regime, getattr(protocol, name), rng)
        raw["ledgers.npz"] |= _prefixed(name, {"commands": split.commands, "outcomes": split.outcomes})
        raw["truth.npz"][name] = split.states
        if name == "calibration":
            raw["calibration.npz"] = {**vars(split.reports), "audit": split.audit}
        else:
            raw["reports.npz"] |= _prefixed(name, {**vars(split.reports), "next_anchor": split.next_anchor})
        return split

    training, development = (Experience(each.reports, each.next_anchor) for each in map(draw, SPLITS[:2]))
    locked = fit_and_lock(protocol, training, development, np.random.default_rng(seeds["restarts"]))

    # The audit and the test histories do not exist until the choice is locked.
    calibration = draw("calibration")
    tables = audit_tables(locked, calibration.reports, calibration.audit)
    certificates = {name: _verdicts(table, protocol.alpha) for name, table in tables.items()}
    records = np.column_stack([calibration.reports.in_arrival_order(), calibration.audit])
    receipt = issue_receipt(
        certificates["selected"]["unrestricted"],
        candidate=locked.identifier,
        incumbent=INCUMBENT,
        calibration=fingerprint(tables["selected"], records=records),
    )
    test = draw("test")
    answers = locked.answers(test.reports)
    revision = revise_memory(answers[INCUMBENT], locked.belief(locked.selected, test.reports), receipt)
    return raw | {
        "policies.json": locked.to_dict(),
        "certificates.json": certificates,
        "receipts.json": receipt.to_dict(),
        "predictions.npz": answers,
        "revisions.npz": revision,
        "results.json": _score(answers, revision, test.states[:, QUERY]),
    }


def audit_tables(locked: LockedPolicies, reports: Reports, audit: NDArray[np.int8]) -> dict[str, CountTable]:
    """The calibration counts of the selected policy and of the harmful one, with the default witnesses."""
    proposals = {"selected": locked.answer(locked.selected, reports), HARMFUL: policies.constant(reports, 1)}
    incumbent = policies.last_write_wins(reports)
    return {name: tabulate(incumbent, answers, audit, classes=(0, 1)) for name, answers in proposals.items()}


def read_reports(arrays: Arrays, prefix: str) -> Reports:
    """The stored reports of one run or split, such as "copied-2.test"."""
    return Reports(*(arrays[f"{prefix}.{name}"] for name in ("values", "roots", "arrival")))


def _verdicts(table: CountTable, alpha: float) -> dict[str, dict[str, Any]]:
    """Three separate tests at level `alpha`. Only the unrestricted certificate governs the memory."""
    return {
        "agreement": paired_agreement(table, alpha=alpha, trust_judge=True).to_dict(),
        "unrestricted": unrestricted_certificate(table, alpha=alpha, trust_judge=True).to_dict(),
        "paper": certify_table(table, alpha=alpha, epsilon=0, method="hoeffding").to_dict(),
    }


def _score(answers: Arrays, revision: Arrays, truth: NDArray[np.int8]) -> dict[str, Any]:
    """Each policy's accuracy, and what the governed memory gained on the incumbent."""
    deployed = policies.most_believed(revision["belief"])
    difference = (deployed == truth).astype(int) - (answers[INCUMBENT] == truth)
    return {
        "accuracy": {name: float(np.mean(answer == truth)) for name, answer in answers.items()},
        "decisions": len(revision["applied"]),
        "applied": int(revision["applied"].sum()),
        "beneficial": int((difference > 0).sum()),
        "harmful": int((difference < 0).sum()),
        "gain": float(difference.mean()),
        "standard_error": float(difference.std(ddof=1) / np.sqrt(len(difference))),
    }


def _prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def _stored_splits(stored: Records[Protocol]) -> list[dict[str, Histories]]:
    """Each run's splits as stored, except that the truth is found by replaying the ledger's commands."""
    arrays = {file: stored[file] for file in ("ledgers.npz", "reports.npz", "calibration.npz")}

    def read(run: str, split: str) -> Histories:
        file = "ledgers.npz"
        try:
            commands = arrays[file][f"{run}.{split}.commands"]
            replayed = replay(commands, getattr(stored.protocol, split))
            file, prefix, name = "reports.npz", f"{run}.{split}", "next_anchor"
            if split == "calibration":
                file, prefix, name = "calibration.npz", run, "audit"
            label = arrays[file][f"{prefix}.{name}"]  # a split stores, and is asked for, only one of the two
            return Histories(commands, *replayed, read_reports(arrays[file], prefix), label, label)
        except (KeyError, ValueError) as error:
            raise RecordsError(stored.folder / file, f"cannot be used: {error}") from None

    return [{split: read(run, split) for split in SPLITS} for run in stored.protocol.run_names]


STUDY = Study("mutable_state", Protocol(), run)
