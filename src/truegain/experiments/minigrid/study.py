"""The MiniGrid study, which calibrates, judges and only then plays the test episodes, and its audit."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.certification.certify import certify_table
from truegain.certification.comparators import unrestricted_certificate
from truegain.certification.table import CountTable
from truegain.experiments.minigrid.controller import LOWER, UPPER, choose_branch
from truegain.experiments.minigrid.episodes import look_at_cue, replay
from truegain.experiments.minigrid.evidence import count_calibration, draw_reports, recall
from truegain.experiments.minigrid.protocol import CANDIDATE, INCUMBENTS, LOCK, POLICIES, Protocol
from truegain.experiments.minigrid.runs import (
    NO_ACTION,
    RunPlan,
    collect_calibration,
    plan_runs,
    play_episodes,
    play_test,
    unpadded,
)
from truegain.experiments.minigrid.simulator import make_environment
from truegain.experiments.parallel import parallel_map
from truegain.experiments.records import Arrays, Records, each_run, stack_runs
from truegain.experiments.seeds import Seeds, derive_seed
from truegain.experiments.study import Study

# Episodes of each run that the audit plays again without the shared views.
UNMODIFIED_EPISODES = 25


def run(protocol: Protocol, seeds: Seeds) -> dict[str, Any]:
    plans = plan_runs(protocol, seeds.seed)
    calibration = parallel_map(collect_calibration, plans)
    certificates = [judge(records, protocol.alpha) for records in calibration]
    episodes = parallel_map(play_test, plans)
    reports = [
        draw_reports(protocol, played["cue"], plan.test_reports_seed)
        for plan, played in zip(plans, episodes, strict=True)
    ]
    predictions = [recall(heard) for heard in reports]
    return {
        "policies.json": LOCK,
        "calibration.npz": stack_runs(calibration),
        "certificates.json": certificates,
        "episodes.npz": stack_runs(episodes),
        "reports.npz": stack_runs(reports),
        "predictions.npz": stack_runs(predictions),
        "results.json": list(map(evaluate, episodes, predictions)),
    }


def audit(records: Records[Protocol]) -> None:
    """Each file is checked before anything is rebuilt from it, so a failure names the altered one."""
    plans = plan_runs(records.protocol, partial(derive_seed, records.study))
    records.expect("policies.json", LOCK)
    records.expect("calibration.npz", stack_runs(parallel_map(collect_calibration, plans)))
    records.expect("episodes.npz", np.array([plan.test_seeds for plan in plans]), key="seed")
    episodes = each_run(records["episodes.npz"])
    for problem in parallel_map(replay_run, zip(plans, episodes, strict=True)):
        records.require("episodes.npz", problem is None, str(problem))
    reports = [
        draw_reports(plan.protocol, run["cue"], plan.test_reports_seed)
        for plan, run in zip(plans, episodes, strict=True)
    ]
    records.expect("reports.npz", stack_runs(reports))
    predictions = [recall(run) for run in reports]
    records.expect("predictions.npz", stack_runs(predictions))
    calibration = each_run(records["calibration.npz"])
    records.expect("certificates.json", [judge(run, records.protocol.alpha) for run in calibration])
    records.expect("results.json", list(map(evaluate, episodes, predictions)))


def replay_run(task: tuple[RunPlan, Arrays]) -> str | None:
    """Replay both saved action sequences of every episode from reset, and describe the first mismatch."""
    plan, stored = task
    environment = make_environment(plan.environment)
    for index, seed in enumerate(plan.test_seeds):
        where = f"the {plan.environment} episode with seed {seed}"
        cue, rewards = stored["cue"][index], stored["rewards"][index]
        for slots, reward in zip(stored["actions"][index], rewards, strict=True):
            actions = unpadded(slots)
            if NO_ACTION in slots[: len(actions)]:
                return f"{where} has a gap in its actions"
            try:
                replayed = replay(environment, seed, actions)
            except ValueError as error:
                return f"{where} cannot be replayed: {error}"
            if replayed != reward:
                return f"{where} has the reward {reward}, but its actions earn {replayed}"
        if look_at_cue(environment, seed) != cue:
            return f"{where} does not have the saved cue"
        if stored["upper_object"][index] != (cue if rewards[UPPER] > rewards[LOWER] else 1 - cue):
            return f"{where} does not have the saved upper object"
    unmodified = make_environment(plan.environment, share_views=False)
    for name, values in play_episodes(unmodified, plan.test_seeds[:UNMODIFIED_EPISODES]).items():
        if not np.array_equal(values, stored[name][: len(values)]):
            return f"the unmodified {plan.environment} environment gives other values of {name}"
    return None


def judge(calibration: Arrays, alpha: float) -> dict[str, Any]:
    """Both gates' verdicts against each incumbent, from calibration alone."""
    tables = {incumbent: count_calibration(calibration, incumbent) for incumbent in INCUMBENTS}
    return {
        incumbent: {
            "witness": certify_table(table, alpha=alpha, epsilon=0, method="hoeffding").to_dict(),
            "unrestricted": unrestricted_certificate(table, alpha=alpha).to_dict(),
        }
        for incumbent, table in tables.items()
    }


def earned(episodes: Arrays, remembered_cue: NDArray[np.int8]) -> NDArray[np.float64]:
    """The simulator's reward in each episode for the branch that this memory leads to."""
    branch = choose_branch(remembered_cue, episodes["upper_object"])
    return episodes["rewards"][np.arange(len(branch)), branch]


def evaluate(episodes: Arrays, predictions: Arrays) -> dict[str, Any]:
    """Each policy's success and reward, and what the candidate's overrides did to each incumbent."""
    rewards = {name: earned(episodes, predictions[name]) for name in POLICIES}
    succeeded = {name: reward > 0 for name, reward in rewards.items()}
    return {
        "success": {name: success.mean() for name, success in succeeded.items()},
        "reward": {name: reward.mean() for name, reward in rewards.items()},
        "overrides": {
            incumbent: {
                "helpful": np.sum(succeeded[CANDIDATE] & ~succeeded[incumbent]),
                "harmful": np.sum(~succeeded[CANDIDATE] & succeeded[incumbent]),
                "fraction": np.mean(predictions[CANDIDATE] != predictions[incumbent]),
            }
            for incumbent in INCUMBENTS
        },
    }


def calibration_tables(records: Records[Protocol], incumbent: str) -> list[CountTable]:
    """Each run's count table against one incumbent, in the order of `Protocol.run_names`."""
    if incumbent not in INCUMBENTS:
        raise ValueError(f"incumbent must be one of {', '.join(INCUMBENTS)}, got {incumbent!r}")
    return [count_calibration(calibration, incumbent) for calibration in each_run(records["calibration.npz"])]


STUDY = Study("minigrid", Protocol(), run, audit)
