import copy

import numpy as np
import pytest

from truegain.experiments.minigrid.controller import (
    BRANCH_ACTIONS,
    choose_branch,
    object_ahead,
    walk_to_junction,
)
from truegain.experiments.minigrid.protocol import ENVIRONMENTS
from truegain.experiments.minigrid.simulator import (
    Survey,
    look_at_cue,
    make_environment,
    play,
    replay,
    survey,
    world_of,
)

LAYOUTS = {"S7": 4, "S13": 4, "S17Random": 44}


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_shared_views_equal_minigrids_own_at_every_corridor_pose_of_every_layout(name):
    shared, unmodified = make_environment(name), make_environment(name, share_views=False)
    seed_of_layout = {}
    for seed in range(8 * LAYOUTS[name]):
        play(shared, seed)
        seed_of_layout[world_of(shared).grid.encode().tobytes()] = seed
    assert len(seed_of_layout) == LAYOUTS[name]
    for seed in seed_of_layout.values():
        shared.reset(seed=seed), unmodified.reset(seed=seed)
        worlds = world_of(shared), world_of(unmodified)
        for column, direction in np.ndindex(worlds[1].success_pos[0], 4):
            for world in worlds:
                world.agent_pos, world.agent_dir = (column + 1, world.height // 2), direction
            assert np.array_equal(worlds[0].gen_obs()["image"], worlds[1].gen_obs()["image"])


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_the_controller_reads_the_objects_that_the_hidden_grid_holds(name):
    environment = make_environment(name)
    for seed in range(40):
        episode, world = play(environment, seed), world_of(environment)
        cue = world.grid.get(1, world.height // 2 - 1).type
        assert ("key", "ball")[episode.route.cue] == cue
        assert world.agent_pos == (world.success_pos[0], world.height // 2)
        right = choose_branch(episode.route.cue, episode.route.upper_object)
        assert episode.branch_rewards[right] > 0 == episode.branch_rewards[1 - right]
        assert look_at_cue(environment, seed) == episode.route.cue


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_shallow_clones_agree_with_deep_copies_and_with_replays_in_unmodified_minigrid(name):
    shared, unmodified = make_environment(name), make_environment(name, share_views=False)
    for seed in range(6):
        episode = play(shared, seed)
        assert play(unmodified, seed) == episode
        clones = [copy.deepcopy(unmodified) for _ in BRANCH_ACTIONS]
        for clone, ending, reward in zip(clones, BRANCH_ACTIONS, episode.branch_rewards, strict=True):
            assert [clone.step(action)[1] for action in ending][-1] == reward
            assert replay(unmodified, seed, episode.route.actions + ending) == reward


def test_the_controller_needs_nothing_but_the_views():
    environment = make_environment("S17Random")
    route = play(environment, 3).route
    environment.reset(seed=3)
    film = iter([environment.step(action)[0]["image"].copy() for action in route.actions])
    assert walk_to_junction(lambda action: next(film)) == route


def test_a_replay_must_end_exactly_when_its_episode_does():
    environment = make_environment("S7")
    route = play(environment, 0).route.actions
    with pytest.raises(ValueError, match="stop before"):
        replay(environment, 0, route)
    with pytest.raises(ValueError, match="go on after"):
        replay(environment, 0, route + BRANCH_ACTIONS[0] * 2)


def test_an_empty_view_is_not_read_as_an_object():
    with pytest.raises(ValueError, match="neither a key nor a ball"):
        object_ahead(np.zeros((7, 7, 3), dtype=np.uint8), distance=1)


def test_the_cue_shows_from_the_junction_of_the_smallest_maze_only():
    assert survey("S7", range(200)) == Survey(starts=16, layouts=4, layouts_showing_cue=4)
    assert survey("S13", range(400)) == Survey(starts=40, layouts=4, layouts_showing_cue=0)


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_a_remembered_start_is_the_one_that_minigrid_builds_from_the_same_seed(name):
    shared, unmodified = make_environment(name), make_environment(name, share_views=False)

    def start(environment, seed):
        environment.reset(seed=seed)
        world = world_of(environment)
        cells = [cell and (cell.type, cell.color) for cell in world.grid.grid]
        pose = (*world.agent_pos, world.agent_dir)
        return cells, pose, world.success_pos, world.failure_pos, world.np_random.random()

    for seed in range(400):
        assert start(shared, seed) == start(unmodified, seed)
