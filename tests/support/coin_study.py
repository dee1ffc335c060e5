"""A study small enough to run in every test of the study machinery."""

from dataclasses import dataclass

import numpy as np

from truegain.experiments.parallel import parallel_map
from truegain.experiments.study import Study


@dataclass(frozen=True)
class Protocol:
    biases: tuple[float, ...] = (0.3, 0.6)
    tosses: int = 50


def toss(bias, tosses, seed):
    return np.random.default_rng(seed).random(tosses) < bias


def run(protocol, seeds, stored):
    biases = protocol.biases
    if stored:
        heads = stored["calibration.npz"]["heads"]
    else:
        streams = [seeds.seed("coin", bias) for bias in biases]
        heads = np.array(parallel_map(toss, biases, [protocol.tosses] * len(biases), streams))
    results = [{"bias": bias, "rate": row.mean()} for bias, row in zip(biases, heads, strict=True)]
    return {"calibration.npz": {"heads": heads}, "results.json": results}


STUDY = Study("coins", Protocol(), run)
