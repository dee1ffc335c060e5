"""MiniGrid's Memory environments, and episodes in them: a staged look at the cue, and the whole walk."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import gymnasium
from minigrid.envs import MemoryEnv
from minigrid.minigrid_env import MiniGridEnv

from truegain.experiments.minigrid.controller import BRANCH_ACTIONS, Route, object_ahead, walk_to_junction

# All that MiniGrid sets when it builds a grid, and our views of that grid.
_START = ("grid", "agent_pos", "agent_dir", "success_pos", "failure_pos", "mission", "_views")
WEST, NORTH = 2, 3


class MemoryEnvWithSharedViews(MemoryEnv):
    """MiniGrid's own resets, moves and rewards. Only the building of a grid and its views are remembered.

    A view depends on the grid and the agent's pose alone. No action alters a Memory grid, because
    nothing can be picked up, and each kind of object has one colour.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._views_by_layout: dict[tuple[type, ...], dict[tuple[int, ...], dict[str, Any]]] = {}
        self._starts: dict[tuple[int, ...], dict[str, Any]] = {}

    def _gen_grid(self, width: int, height: int) -> None:
        before = self.np_random.bit_generator.state
        # MiniGrid's draws, in its order: the corridor's end, the agent's place, the cue and the far objects.
        end = self._rand_int(4, width - 2) if self.random_length else width - 3
        draws = (end, self._rand_int(1, end + 1), self._rand_int(0, 2), self._rand_int(0, 2))
        if draws not in self._starts:
            self.np_random.bit_generator.state = before
            super()._gen_grid(width, height)
            self._views = self._views_by_layout.setdefault(tuple(map(type, self.grid.grid)), {})
            self._starts[draws] = {name: getattr(self, name) for name in _START}
        vars(self).update(self._starts[draws])

    def gen_obs(self) -> dict[str, Any]:
        pose = (*self.agent_pos, self.agent_dir)
        if pose not in self._views:
            self._views[pose] = super().gen_obs()
            self._views[pose]["image"].flags.writeable = False
        return dict(self._views[pose])


def make_environment(name: str, *, share_views: bool = True) -> gymnasium.Env:
    """The registered environment `MiniGrid-Memory<name>-v0`; with `share_views=False`, wholly unmodified."""
    spec = gymnasium.spec(f"MiniGrid-Memory{name}-v0")
    if share_views:
        spec = replace(spec, entry_point=MemoryEnvWithSharedViews)
    # The checker objects to an observation that is returned twice.
    return gymnasium.make(spec, disable_env_checker=share_views)


@dataclass(frozen=True)
class Episode:
    """One walk to the junction, and the simulator's reward for each branch from there."""

    route: Route
    branch_rewards: tuple[float, ...]


def look_at_cue(environment: gymnasium.Env, seed: int) -> int:
    """Reset, put the camera in front of the cue and read the cue from its view."""
    environment.reset(seed=seed)
    world = world_of(environment)
    world.agent_pos, world.agent_dir = (1, world.height // 2), NORTH
    return object_ahead(world.gen_obs()["image"], distance=1)


def play(environment: gymnasium.Env, seed: int) -> Episode:
    """Walk to the junction, then finish the episode both ways, each in its own clone."""
    environment.reset(seed=seed)
    route = walk_to_junction(lambda action: environment.step(action)[0]["image"])
    # A shallow clone is enough: a move rebinds the pose and the step count and leaves the grid alone.
    rewards = tuple(_finish(copy.copy(world_of(environment)), actions) for actions in BRANCH_ACTIONS)
    return Episode(route, rewards)


def replay(environment: gymnasium.Env, seed: int, actions: Iterable[int]) -> float:
    """The reward for a whole action sequence played from reset, with no controller and no clone."""
    environment.reset(seed=seed)
    return _finish(environment, actions)


@dataclass(frozen=True)
class Survey:
    """Counts over a set of seeds. A start is a layout together with the agent's place in it."""

    starts: int
    layouts: int
    layouts_showing_cue: int


def survey(name: str, seeds: Iterable[int]) -> Survey:
    """Reset with each seed. In each new layout, stand at the junction and look back for the cue."""
    environment = make_environment(name)
    world = world_of(environment)
    starts: set[tuple[object, int]] = set()
    shows_cue: dict[object, bool] = {}
    for seed in seeds:
        environment.reset(seed=int(seed))
        layout, corridor = tuple(map(type, world.grid.grid)), world.height // 2
        starts.add((layout, int(world.agent_pos[0])))
        if layout not in shows_cue:
            junction = next(x for x in range(1, world.width) if world.grid.get(x + 1, corridor) is not None)
            world.agent_pos, world.agent_dir = (junction, corridor), WEST
            shows_cue[layout] = world.agent_sees(1, corridor - 1)
    return Survey(len(starts), len(shows_cue), sum(shows_cue.values()))


def world_of(environment: gymnasium.Env) -> MiniGridEnv:
    """The simulator inside Gymnasium's wrappers."""
    world = environment.unwrapped
    assert isinstance(world, MiniGridEnv)
    return world


def _finish(environment: gymnasium.Env, actions: Iterable[int]) -> float:
    reward, ended = 0.0, False
    for action in actions:
        if ended:
            raise ValueError("actions go on after the episode has ended")
        _, step_reward, ended, _, _ = environment.step(action)
        reward += float(step_reward)
    if not ended:
        raise ValueError("actions stop before the episode has ended")
    return reward
