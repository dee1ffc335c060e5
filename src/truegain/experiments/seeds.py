"""Seeds that depend on what they are for, not on the order in which they are asked for."""

import hashlib
import json
import operator
from typing import Any

import numpy as np

Coordinate = str | int | float | np.integer


def seed_label(*coordinates: Coordinate) -> str:
    """The coordinates as one unambiguous string, such as ``["episode",3,17]``."""
    try:
        plain = [part if isinstance(part, str | float) else operator.index(part) for part in coordinates]
    except TypeError:
        raise ValueError(f"coordinates must be strings or numbers, got {coordinates!r}") from None
    return json.dumps(plain, separators=(",", ":"))


def derive_seed(namespace: str, *coordinates: Coordinate) -> int:
    """The first 63 bits of the SHA-256 of the namespace and the coordinates."""
    digest = hashlib.sha256(seed_label(namespace, *coordinates).encode()).digest()
    return int.from_bytes(digest[:8], "big") >> 1


class Seeds:
    """Issues the seeds of one study, remembers them, and refuses to issue any twice."""

    def __init__(self, namespace: str) -> None:
        self.namespace = namespace
        self.labels: dict[int, str] = {}

    def seed(self, *coordinates: Coordinate) -> int:
        label, seed = seed_label(*coordinates), derive_seed(self.namespace, *coordinates)
        if seed in self.labels:
            raise ValueError(f"coordinates {label} and {self.labels[seed]} would share the seed {seed}")
        self.labels[seed] = label
        return seed

    def rng(self, *coordinates: Coordinate) -> np.random.Generator:
        return np.random.default_rng(self.seed(*coordinates))

    def to_dict(self) -> dict[str, Any]:
        """The contents of a study's ``seeds.json``."""
        issued = sorted((label, seed) for seed, label in self.labels.items())
        return {"namespace": self.namespace, "seeds": dict(issued)}

    def __reduce__(self) -> str:
        # A copy in a worker would issue seeds that are neither recorded nor checked for collisions.
        raise TypeError("Seeds stays in the process that runs the study: send workers the integer seeds")
