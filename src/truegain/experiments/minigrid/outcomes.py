"""From one run's records to its verdicts and its held-out results."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.certification.certify import certify_table
from truegain.certification.comparators import unrestricted_certificate
from truegain.experiments.by_run import Arrays
from truegain.experiments.minigrid.controller import choose_branch
from truegain.experiments.minigrid.evidence import count_calibration
from truegain.experiments.minigrid.protocol import CANDIDATE, INCUMBENTS, POLICIES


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
