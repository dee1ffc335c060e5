"""The MiniGrid study, which calibrates, judges and only then plays the test episodes."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from truegain.certification.certify import certify_table
from truegain.certification.comparators import unrestricted_certificate
from truegain.certification.table import CountTable
from truegain.experiments.minigrid.controller import BRANCH_ACTIONS, LOWER, UPPER, choose_branch
from truegain.experiments.minigrid.protocol import (
    CANDIDATE,
    INCUMBENTS,
    LOCK,
    POLICIES,
    Protocol,
    count_calibration,
    draw_audit,
    draw_reports,
    reports_in,
)
from truegain.experiments.minigrid.simulator import look_at_cue, make_environment, play, replay
from truegain.experiments.parallel import parallel_map
from truegain.experiments.records import Arrays, Records, each_run, stack_runs
from truegain.experiments.seeds import Seeds
from truegain.experiments.study import Study

# Action sequences are stored padded. The longest, in S17Random, has 35 actions.
ACTION_SLOTS = 40
NO_ACTION = -1
# Episodes of each run that a check of the records plays again without the shared views.
UNMODIFIED_EPISODES = 25


@dataclass(frozen=True)
class RunPlan:
    """All that a worker needs: one seed per episode, and one for each stream of noise."""

    environment: str
    calibration_seeds: list[int]
    test_seeds: list[int]
    calibration_reports_seed: int
    audit_seed: int
    test_reports_seed: int


def plan_runs(protocol: Protocol, seeds: Seeds) -> list[RunPlan]:
    """A plan for each run. A seed depends on the environment, run, split and index, and on nothing else."""
    return [
        RunPlan(
            name,
            [seeds.seed(name, run, "calibration", index) for index in range(protocol.calibration_episodes)],
            [seeds.seed(name, run, "test", index) for index in range(protocol.test_episodes)],
            seeds.seed(name, run, "calibration", "reports"),
            seeds.seed(name, run, "calibration", "audit"),
            seeds.seed(name, run, "test", "reports"),
        )
        for name, run in protocol.run_names()
    ]


def run(protocol: Protocol, seeds: Seeds, stored: Records[Protocol] | None) -> dict[str, Any]:
    plans = plan_runs(protocol, seeds)
    episodes = each_run(stored["episodes.npz"]) if stored else [{}] * len(plans)
    if stored:
        for problem in parallel_map(replay_run, plans, episodes):
            stored.require("episodes.npz", problem is None, str(problem))
    return {"policies.json": LOCK, **stack_runs(parallel_map(partial(run_one, protocol), plans, episodes))}


def run_one(protocol: Protocol, plan: RunPlan, episodes: Arrays) -> dict[str, Any]:
    """One run's share of every record file. The test episodes are played unless they are given."""
    environment = make_environment(plan.environment)
    cues = np.array([look_at_cue(environment, seed) for seed in plan.calibration_seeds], dtype=np.int8)
    # The calibration cues themselves are not kept.
    calibration = {
        "seed": np.array(plan.calibration_seeds),
        **draw_reports(protocol, cues, plan.calibration_reports_seed),
        "audit": draw_audit(protocol, cues, plan.audit_seed),
    }
    certificates = {each: _judge(count_calibration(calibration, each), protocol.alpha) for each in INCUMBENTS}

    episodes = episodes or play_episodes(environment, plan.test_seeds)
    reports = draw_reports(protocol, episodes["cue"], plan.test_reports_seed)
    predictions = {name: policy(reports_in(reports)) for name, policy in POLICIES.items()}
    return {
        "calibration.npz": calibration,
        "certificates.json": certificates,
        "episodes.npz": episodes,
        "reports.npz": reports,
        "predictions.npz": predictions,
        "results.json": _evaluate(episodes, predictions),
    }


def play_episodes(environment: gymnasium.Env, seeds: list[int]) -> Arrays:
    """`actions[i, branch]` is a whole episode from reset, and `rewards[i, branch]` is what it earned."""
    episodes = [play(environment, seed) for seed in seeds]
    actions = np.full((len(seeds), len(BRANCH_ACTIONS), ACTION_SLOTS), NO_ACTION, dtype=np.int8)
    for slots, episode in zip(actions, episodes, strict=True):
        for branch, ending in enumerate(BRANCH_ACTIONS):
            sequence = episode.route.actions + ending
            slots[branch, : len(sequence)] = sequence
    return {
        "seed": np.array(seeds),
        "cue": np.array([episode.route.cue for episode in episodes], dtype=np.int8),
        "upper_object": np.array([episode.route.upper_object for episode in episodes], dtype=np.int8),
        "actions": actions,
        "rewards": np.array([episode.branch_rewards for episode in episodes]),
    }


def unpadded(slots: NDArray[np.int8]) -> list[int]:
    """A stored action sequence without its padding."""
    return slots[: np.count_nonzero(slots != NO_ACTION)].tolist()


def replay_run(plan: RunPlan, stored: Arrays) -> str | None:
    """Replay both saved action sequences of every episode from reset, and describe the first mismatch."""
    environment = make_environment(plan.environment)
    for seed, saved in zip(plan.test_seeds, each_run(stored), strict=True):
        where, cue = f"the {plan.environment} episode with seed {seed}", look_at_cue(environment, seed)
        try:
            rewards = [replay(environment, seed, unpadded(slots)) for slots in saved["actions"]]
        except ValueError as error:
            return f"{where} cannot be replayed: {error}"
        upper_object = cue if rewards[UPPER] > rewards[LOWER] else 1 - cue
        for name, value in (
            ("seed", seed),
            ("cue", cue),
            ("upper_object", upper_object),
            ("rewards", rewards),
        ):
            if saved[name].tolist() != value:
                return f"{where} has the {name} {saved[name]}, but replaying it gives {value}"
    unmodified = make_environment(plan.environment, share_views=False)
    for name, values in play_episodes(unmodified, plan.test_seeds[:UNMODIFIED_EPISODES]).items():
        if not np.array_equal(values, stored[name][: len(values)]):
            return f"the unmodified {plan.environment} environment gives other values of {name}"
    return None


def _judge(table: CountTable, alpha: float) -> dict[str, Any]:
    return {
        "witness": certify_table(table, alpha=alpha, epsilon=0, method="hoeffding").to_dict(),
        "unrestricted": unrestricted_certificate(table, alpha=alpha, trust_judge=True).to_dict(),
    }


def _evaluate(episodes: Arrays, predictions: Arrays) -> dict[str, Any]:
    """Each policy's success and reward, and what the candidate's overrides did to each incumbent."""
    rewards = {
        name: np.choose(choose_branch(remembered, episodes["upper_object"]), episodes["rewards"].T)
        for name, remembered in predictions.items()
    }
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


STUDY = Study("minigrid", Protocol(), run)
