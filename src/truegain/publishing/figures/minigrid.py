"""Figures and tables of the MiniGrid section."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from truegain.experiments.minigrid.controller import BRANCH_ACTIONS, choose_branch
from truegain.experiments.minigrid.population import Population
from truegain.experiments.minigrid.protocol import CANDIDATE, INCUMBENTS
from truegain.experiments.minigrid.simulator import make_environment, play, world_of
from truegain.experiments.minigrid.tables import POLICY_NAMES, deployment_table, gated_success
from truegain.experiments.verdicts import Reruns
from truegain.publishing import style

_TILE_PIXELS = 32


def episode(name: str, seed: int) -> Figure:
    """Four moments of one episode, as MiniGrid draws them, with the memory recalling the right cue."""
    environment = make_environment(name, share_views=False)
    route = play(environment, seed).route
    branch = choose_branch(np.array(route.cue), np.array(route.upper_object))
    environment.reset(seed=seed)
    world = world_of(environment)
    frames, directions = [world.get_frame(tile_size=_TILE_PIXELS)], [world.agent_dir]
    for action in route.actions + BRANCH_ACTIONS[int(branch)]:
        environment.step(action)
        frames.append(world.get_frame(tile_size=_TILE_PIXELS))
        directions.append(world.agent_dir)
    # The agent faces north in passing on its first turn, and again when it stops at the cue.
    steps = 0, directions.index(directions[1], 2), len(route.actions), len(frames) - 1
    moments = "Start", "Sees the cue", "At the junction", "Chooses"
    middle = world.height // 2
    figure, panels = style.subplots(2, 2, height=3.9)
    for axes, moment, step in zip(panels.flat, moments, steps, strict=True):
        axes.imshow(frames[step][(middle - 3) * _TILE_PIXELS : (middle + 4) * _TILE_PIXELS])
        axes.set_title(f"{moment} (step {step})")
        axes.set_axis_off()
    return figure


def bounds_among_reruns(others: Mapping[str, Reruns], comparisons: pd.DataFrame) -> Figure:
    """The sampling law of the paper's bound against each incumbent, with this build's runs beneath it."""
    figure, panels = style.subplots(len(others), 1, height=3.8, sharex=True)
    every_bound = np.concatenate([reruns.bound for reruns in others.values()])
    low, high = np.quantile(every_bound, [1e-4, 1 - 1e-4])
    width = (high - low) / 110
    edges = width * np.arange(np.floor(low / width), np.ceil(high / width) + 1)
    for axes, (incumbent, reruns) in zip(panels, others.items(), strict=True):
        counts = np.histogram(reruns.bound, edges)[0]
        heights = counts / counts.max()
        axes.stairs(heights * (edges[:-1] < 0), edges, fill=True, color=style.FAINT, label="Not certified")
        axes.stairs(heights * (edges[:-1] >= 0), edges, fill=True, color=style.PAPER, label="Certified")
        ours = comparisons.loc[comparisons["incumbent"] == incumbent, "bound"]
        axes.plot(ours, np.full(len(ours), -0.11), "|", color=style.INK, ms=9, label="Our runs")
        axes.axvline(0, color=style.MUTED, lw=0.8, zorder=0)
        title = f"Against {POLICY_NAMES[incumbent].lower()}: {reruns.acceptance:.1%} of samples certify"
        axes.set(title=title, yticks=[], ylim=(-0.22, 1.05))
        axes.grid(False)
        axes.spines["left"].set_visible(False)
    panels[-1].set_xlabel("The paper's bound $L$")
    return style.with_legend(figure, "upper right")


def forecast_table(population: Population, others: Mapping[str, Reruns], radius: float) -> pd.DataFrame:
    """The candidate against each incumbent in the population, and each certificate's chance of accepting."""
    accuracy = population.accuracy(population.answers(CANDIDATE))
    columns = {}
    for name, reruns in others.items():
        law = population.law(name)
        columns[f"Against {POLICY_NAMES[name].lower()}"] = {
            r"True gain $\Delta$": accuracy - population.accuracy(population.answers(name)),
            r"Proxy gain $\Delta_Y$": law.proxy_gain,
            "Mass change $m_1$": law.mass_change[1],
            "Disagreement rate $d$": law.disagreement,
            "Witness rate $r_0 = r_1$": law.witness_rates[1],
            "Margin $M$": law.margin(),
            "Radius": radius,
            "Chance that the paper's certificate accepts": reruns.acceptance,
            "Chance that the unrestricted certificate accepts": reruns.unrestricted.mean(),
        }
    return pd.DataFrame(columns).reset_index(names="Quantity")


def success_by_maze(
    success: pd.DataFrame, comparisons: pd.DataFrame, accuracy: Mapping[str, float]
) -> pd.DataFrame:
    """Per cent of episodes won by each policy, and by following each certificate, beside the exact value."""
    columns = {label: success[name] for name, label in POLICY_NAMES.items()}
    for gate, label in [("unrestricted", "unrestricted certificate"), ("certified", "paper's certificate")]:
        for name in INCUMBENTS:
            columns[f"From {POLICY_NAMES[name].lower()}, by {label}"] = gated_success(comparisons, name, gate)
    by_maze = (100 * pd.DataFrame(columns)).groupby("environment", sort=False)
    frame = by_maze.mean().T.map("{:.1f}".format)
    if by_maze.size().min() > 1:
        frame += by_maze.std().T.map(" ± {:.1f}".format)
    frame["Exact"] = pd.Series({POLICY_NAMES[name]: 100 * value for name, value in accuracy.items()})
    return frame.reset_index(names="Policy")


def deployment_by_maze(comparisons: pd.DataFrame) -> pd.DataFrame:
    """What following the paper's certificate changed, against keeping each incumbent."""
    deployed = deployment_table(comparisons)
    points = zip(100 * deployed["gain"], 100 * deployed["radius"], strict=True)
    intervals = [f"{gain:.1f} ({gain - half:.1f} to {gain + half:.1f})" for gain, half in points]
    return pd.DataFrame(
        {
            "Incumbent": deployed["incumbent"].map(POLICY_NAMES),
            "Maze": deployed["environment"],
            "Certified": [f"{row.certified} of {row.runs}" for row in deployed.itertuples()],
            "Gain (95% interval)": intervals,
            "Mended": deployed["helpful"],
            "Broken": deployed["harmful"],
            "Reward": deployed["reward_gain"],
        }
    )


def tie_rules(ties: pd.DataFrame) -> pd.DataFrame:
    """The study's `tie_rule_table`, with the book's headings."""
    readings = {
        "zero": "Ties to 0 (ours)",
        "one": "Ties to 1",
        "coin": "Ties by a coin",
        "source_0": "Ties to source 0",
        "last_write": "Ties to last write",
        "rounding": "Larger float",
        "unknown_start": "Default start",
    }
    headings = {
        "accuracy": "Accuracy",
        "says_one": r"$\mathbb{P}(g=1)$",
        "witness_constant_zero": "Paper's, zero",
        "witness_last_write_wins": "Paper's, last write",
        "unrestricted_last_write_wins": "Unrestricted, last write",
    }
    return ties[list(headings)].rename(index=readings, columns=headings).reset_index(names="Reading")
