"""How the runs of the study are laid out in its record files.

A JSON file has one entry for each run. An npz file has arrays named "run.part", such as
"copied-2.training.values".
"""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from truegain.experiments.mutable_state.selection import Experience
from truegain.experiments.records import Arrays
from truegain.memory.reports import Reports


def combine(runs: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Merge each run's share of each file."""
    files: dict[str, dict[str, Any]] = {}
    for run, shares in runs.items():
        for file, share in shares.items():
            files.setdefault(file, {}).update(prefixed(run, share) if file.endswith(".npz") else {run: share})
    return files


def prefixed(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """The inverse of `prefixed`, leaving out all other arrays."""
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


def read_reports(arrays: Arrays) -> Reports:
    return Reports(arrays["values"], arrays["roots"], arrays["arrival"])


def read_experience(arrays: Arrays) -> Experience:
    return Experience(read_reports(arrays), arrays["next_anchor"])
