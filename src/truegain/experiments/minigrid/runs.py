"""One run: its seeds, its calibration records and its test episodes, as arrays."""

from collections.abc import Callable
from dataclasses import dataclass

import gymnasium
import numpy as np
from numpy.typing import NDArray

from truegain.experiments.minigrid.controller import BRANCH_ACTIONS
from truegain.experiments.minigrid.episodes import look_at_cue, play
from truegain.experiments.minigrid.evidence import draw_audit, draw_reports
from truegain.experiments.minigrid.protocol import Protocol
from truegain.experiments.minigrid.simulator import make_environment
from truegain.experiments.records import Arrays

# Action sequences are stored padded. The longest, in S17Random, has 35 actions.
ACTION_SLOTS = 40
NO_ACTION = -1


@dataclass(frozen=True)
class RunPlan:
    """All that a worker needs: one seed per episode, and one for each stream of noise."""

    protocol: Protocol
    environment: str
    calibration_seeds: list[int]
    test_seeds: list[int]
    calibration_reports_seed: int
    audit_seed: int
    test_reports_seed: int


def plan_runs(protocol: Protocol, seed_of: Callable[..., int]) -> list[RunPlan]:
    """A plan for each run. A seed depends on the environment, run, split and index, and on nothing else."""
    return [
        RunPlan(
            protocol,
            name,
            [seed_of(name, run, "calibration", index) for index in range(protocol.calibration_episodes)],
            [seed_of(name, run, "test", index) for index in range(protocol.test_episodes)],
            seed_of(name, run, "calibration", "reports"),
            seed_of(name, run, "calibration", "audit"),
            seed_of(name, run, "test", "reports"),
        )
        for name, run in protocol.run_names()
    ]


def collect_calibration(plan: RunPlan) -> Arrays:
    """Reports and audits of freshly reset episodes. The cues themselves are not kept."""
    environment = make_environment(plan.environment)
    cues = np.array([look_at_cue(environment, seed) for seed in plan.calibration_seeds], dtype=np.int8)
    return {
        "seed": np.array(plan.calibration_seeds),
        **draw_reports(plan.protocol, cues, plan.calibration_reports_seed),
        "audit": draw_audit(plan.protocol, cues, plan.audit_seed),
    }


def play_test(plan: RunPlan) -> Arrays:
    """The evaluator's record of the run's test episodes."""
    return play_episodes(make_environment(plan.environment), plan.test_seeds)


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
    return slots[slots != NO_ACTION].tolist()
