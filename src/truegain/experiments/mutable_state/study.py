"""The mutable-state study and its audit: fit, select, lock, judge, revise, and only then score."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.experiments.differences import first_difference
from truegain.experiments.mutable_state.gates import judge
from truegain.experiments.mutable_state.protocol import SPLITS, Protocol
from truegain.experiments.mutable_state.revision import revise_memory
from truegain.experiments.mutable_state.selection import INCUMBENT, Experience, LockedPolicies, fit_and_lock
from truegain.experiments.mutable_state.storage import combine, prefixed, read_experience, read_reports, under
from truegain.experiments.mutable_state.world import QUERY, Histories, draw_histories, replay
from truegain.experiments.parallel import parallel_map
from truegain.experiments.records import Arrays, AuditError, Records
from truegain.experiments.seeds import Seeds, derive_seed
from truegain.experiments.study import Study
from truegain.memory.policies import most_believed


def run(protocol: Protocol, seeds: Seeds) -> dict[str, Any]:
    tasks = [
        (protocol, regime, {stream: seeds.seed(name, stream) for stream in (*SPLITS, "restarts")})
        for name, regime in protocol.run_names.items()
    ]
    return combine(dict(zip(protocol.run_names, parallel_map(run_one, tasks), strict=True)))


def run_one(task: tuple[Protocol, str, dict[str, int]]) -> dict[str, Any]:
    """One run's share of every record file."""
    protocol, regime, seeds = task

    def draw(split: str) -> Histories:
        return draw_histories(protocol, regime, getattr(protocol, split), np.random.default_rng(seeds[split]))

    splits = {split: draw(split) for split in ("training", "development")}
    training, development = (Experience(split.reports, split.next_anchor) for split in splits.values())
    locked = fit_and_lock(protocol, training, development, np.random.default_rng(seeds["restarts"]))

    # The audit and the test histories do not exist until the choice is locked.
    calibration = splits["calibration"] = draw("calibration")
    certificates, receipt = judge(locked, calibration.reports, calibration.audit, protocol.alpha)
    test = splits["test"] = draw("test")
    answers = locked.answers(test.reports)
    revision = revise_memory(answers[INCUMBENT], locked.belief(locked.selected, test.reports), receipt)

    return {
        **_raw_files(splits),
        "policies.json": locked.to_dict(),
        "certificates.json": certificates,
        "receipts.json": receipt.to_dict(),
        "predictions.npz": answers,
        "revisions.npz": revision,
        "results.json": score(answers, revision, test.states[:, QUERY]),
    }


def score(
    answers: Mapping[str, NDArray[np.int8]], revision: Mapping[str, NDArray[Any]], truth: NDArray[np.int8]
) -> dict[str, Any]:
    """Each policy's accuracy, and what the governed memory gained on the incumbent."""
    deployed = most_believed(revision["belief"])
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


def _raw_files(splits: dict[str, Histories]) -> dict[str, Any]:
    files: dict[str, Any] = {"ledgers.npz": {}, "truth.npz": {}, "reports.npz": {}}
    for name, split in splits.items():
        files["ledgers.npz"] |= prefixed(name, {"commands": split.commands, "outcomes": split.outcomes})
        files["truth.npz"][name] = split.states
        if name == "calibration":
            files["calibration.npz"] = {**vars(split.reports), "audit": split.audit}
        else:
            files["reports.npz"] |= prefixed(name, {**vars(split.reports), "next_anchor": split.next_anchor})
    return files


def audit(records: Records[Protocol]) -> None:
    """Each file is checked before those made from it, so the first to disagree is named with its inputs."""
    protocol = records.protocol
    truth = _replay_ledgers(records)

    stored = records["reports.npz"]
    with _reading(records, "reports.npz"):
        experience = {
            run: [
                read_experience(under(f"{run}.{split}", stored))
                for split in ("training", "development", "test")
            ]
            for run in protocol.run_names
        }
    refits = {}
    for run, (training, development, _) in experience.items():
        rng = np.random.default_rng(derive_seed(records.study, run, "restarts"))
        refits[run] = {"policies.json": fit_and_lock(protocol, training, development, rng).to_dict()}
    _expect(records, refits, "reports.npz")
    locks = {run: LockedPolicies.from_dict(lock) for run, lock in records["policies.json"].items()}

    calibration, judged, receipts = records["calibration.npz"], {}, {}
    for run, locked in locks.items():
        arrays = under(run, calibration)
        with _reading(records, "calibration.npz"):
            certificates, receipts[run] = judge(locked, read_reports(arrays), arrays["audit"], protocol.alpha)
        judged[run] = {"certificates.json": certificates, "receipts.json": receipts[run].to_dict()}
    _expect(records, judged, "calibration.npz and policies.json")

    held_out = {}
    for run, locked in locks.items():
        reports = experience[run][-1].reports
        answers = locked.answers(reports)
        revision = revise_memory(answers[INCUMBENT], locked.belief(locked.selected, reports), receipts[run])
        results = score(answers, revision, truth[f"{run}.test"][:, QUERY])
        held_out[run] = {"predictions.npz": answers, "revisions.npz": revision, "results.json": results}
    _expect(records, held_out, "reports.npz, policies.json and receipts.json")


def _replay_ledgers(records: Records[Protocol]) -> Arrays:
    ledgers, truth = records["ledgers.npz"], {}
    for run in records.protocol.run_names:
        for split in SPLITS:
            name = f"{run}.{split}"
            with _reading(records, "ledgers.npz"):
                replayed = replay(ledgers[f"{name}.commands"], getattr(records.protocol, split))
                difference = first_difference(
                    ledgers[f"{name}.outcomes"], replayed.outcomes, f"{name}.outcomes"
                )
            records.require("ledgers.npz", difference is None, str(difference))
            truth[name] = replayed.states
    with _rebuilt_from("ledgers.npz"):
        records.expect("truth.npz", truth)
    return truth


def _expect(records: Records[Protocol], runs: Mapping[str, Mapping[str, Any]], inputs: str) -> None:
    with _rebuilt_from(inputs):
        for file, rebuilt in combine(runs).items():
            records.expect(file, rebuilt)


@contextmanager
def _rebuilt_from(inputs: str) -> Iterator[None]:
    try:
        yield
    except AuditError as error:
        raise AuditError(error.file, f"{error.problem} (from {inputs})") from None


@contextmanager
def _reading(records: Records[Protocol], file: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, ValueError) as error:
        raise AuditError(records.folder / file, f"cannot be used: {error}") from None


STUDY = Study("mutable_state", Protocol(), run, audit)
