"""The MiniGrid records and population as tidy tables."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from truegain.experiments.minigrid.population import TIE_RULES, Population
from truegain.experiments.minigrid.protocol import CANDIDATE, INCUMBENTS, Protocol
from truegain.experiments.records import Records
from truegain.experiments.verdicts import rerun

POLICY_NAMES = {
    "constant_zero": "Constant zero",
    "last_write_wins": "Last-write-wins",
    "native_nous": "Native Nous",
    "root_capped_nous": "Root-capped Nous",
    "source_0": "Source 0",
}


def success_table(records: Records[Protocol]) -> pd.DataFrame:
    """Each policy's share of successful test episodes, indexed by environment and run."""
    runs = pd.MultiIndex.from_tuples(records.protocol.run_names(), names=["environment", "run"])
    return pd.DataFrame([result["success"] for result in records["results.json"]], index=runs)


def comparison_table(records: Records[Protocol]) -> pd.DataFrame:
    """One row per incumbent and run: both verdicts, and what the candidate did on the test episodes."""
    protocol = records.protocol
    runs = list(zip(protocol.run_names(), records["certificates.json"], records["results.json"], strict=True))
    return pd.DataFrame(
        {
            "incumbent": incumbent,
            "environment": environment,
            "run": run,
            "certified": verdicts[incumbent]["witness"]["accepted"],
            "bound": verdicts[incumbent]["witness"]["bound"],
            "epsilon_max": verdicts[incumbent]["witness"]["epsilon_max"] or np.nan,
            "unrestricted": verdicts[incumbent]["unrestricted"]["accepted"],
            "episodes": protocol.test_episodes,
            "helpful": result["overrides"][incumbent]["helpful"],
            "harmful": result["overrides"][incumbent]["harmful"],
            "incumbent_success": result["success"][incumbent],
            "gain": result["success"][CANDIDATE] - result["success"][incumbent],
            "reward_gain": result["reward"][CANDIDATE] - result["reward"][incumbent],
        }
        for incumbent in INCUMBENTS
        for (environment, run), verdicts, result in runs
    )


def gated_success(comparisons: pd.DataFrame, incumbent: str, gate: str) -> pd.Series:
    """Each run's success when the candidate is deployed only if the column `gate` allows it."""
    rows = comparisons[comparisons["incumbent"] == incumbent].set_index(["environment", "run"])
    return rows["incumbent_success"] + rows[gate] * rows["gain"]


def deployment_table(comparisons: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 6, with an environment's runs pooled. A declined candidate overrides nothing.

    `radius` is half the width of a normal 95% interval for the mean paired difference in success.
    """
    effects = ["helpful", "harmful", "reward_gain"]
    deployed = comparisons.assign(**{name: comparisons[name] * comparisons["certified"] for name in effects})
    totals = deployed.groupby(["incumbent", "environment"], sort=False).agg(
        runs=("run", "size"),
        **{name: (name, "sum") for name in ("certified", "episodes", "helpful", "harmful")},
        reward_gain=("reward_gain", "mean"),
    )
    gain = (totals["helpful"] - totals["harmful"]) / totals["episodes"]
    variance = (totals["helpful"] + totals["harmful"]) / totals["episodes"] - gain**2
    radius = norm.ppf(0.975) * np.sqrt(variance / (totals["episodes"] - 1))
    return totals.assign(gain=gain, radius=radius).reset_index()


def tie_rule_table(protocol: Protocol, population: Population, *, draws: int = 40_000) -> pd.DataFrame:
    """For each reading of the candidate: its exact accuracy, and how often each gate would accept it."""
    rows = {}
    for rule in TIE_RULES:
        answers = population.candidate(rule)
        rows[rule] = {"accuracy": population.accuracy(answers), "says_one": population.share(answers == 1)}
        for incumbent in INCUMBENTS:
            law = population.law(incumbent, answers)
            others = rerun(law, protocol.calibration_episodes, alpha=protocol.alpha, draws=draws)
            rows[rule][f"witness_{incumbent}"] = others.acceptance
            rows[rule][f"unrestricted_{incumbent}"] = float(others.unrestricted.mean())
    return pd.DataFrame.from_dict(rows, orient="index")
