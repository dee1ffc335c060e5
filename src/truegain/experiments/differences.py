"""Finding the first place where a stored value and a rebuilt one part."""

import math
from typing import Any

import numpy as np

from truegain.evidence import receipts

# Whole numbers, flags and text must be equal. Floats may differ in the last digits between machines.
_RELATIVE, _ABSOLUTE = 1e-10, 1e-13
# A verdict stored before there was a gate differs in having or lacking these.
_GATE_FIELDS = {"blockers", "verdict", "warnings"}


def first_difference(stored: Any, rebuilt: Any, where: str = "") -> str | None:
    """A sentence that locates the first difference between two decoded record files, or None."""
    place = where or "the file"
    if isinstance(stored, dict) and isinstance(rebuilt, dict):
        excused = _GATE_FIELDS if "accepted" in stored and "blockers" not in stored else set()
        if odd := sorted((stored.keys() ^ rebuilt.keys()) - excused):
            return f"{place} {'has an unexpected' if odd[0] in stored else 'lacks the'} entry {odd[0]!r}"
        keys = [key for key in stored if key in rebuilt]
        if stored.get("format") == receipts.FORMAT:
            # A receipt's hash covers every digit, so it must fit its own contents, not the rebuilt ones.
            try:
                receipts.Receipt.from_dict(stored)
            except ValueError as error:
                return f"{place}: {error}"
            keys.remove("hash")
        parts = ((stored[key], rebuilt[key], f"{where}.{key}" if where else key) for key in keys)
    elif isinstance(stored, list) and isinstance(rebuilt, list):
        if len(stored) != len(rebuilt):
            return f"{place} has {len(stored)} entries, but rebuilding gives {len(rebuilt)}"
        parts = ((stored[index], rebuilt[index], f"{where}[{index}]") for index in range(len(stored)))
    elif isinstance(stored, np.ndarray):
        return _array_difference(stored, rebuilt, where)
    else:
        return (
            None
            if _same(stored, rebuilt)
            else f"{place} is {stored!r:.80}, but rebuilding gives {rebuilt!r:.80}"
        )
    return next(filter(None, (first_difference(*part) for part in parts)), None)


def _same(stored: Any, rebuilt: Any) -> bool:
    if isinstance(stored, float) and isinstance(rebuilt, float):
        return math.isclose(stored, rebuilt, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    return bool(stored == rebuilt)


def _array_difference(stored: np.ndarray, rebuilt: np.ndarray, where: str) -> str | None:
    if stored.shape != rebuilt.shape:
        return f"{where} has shape {stored.shape}, but rebuilding gives {rebuilt.shape}"
    if stored.dtype.kind == rebuilt.dtype.kind == "f":
        same = np.isclose(stored, rebuilt, rtol=_RELATIVE, atol=_ABSOLUTE, equal_nan=True)
    else:
        same = np.asarray(stored == rebuilt)
    if same.all():
        return None
    index = tuple(int(axis) for axis in np.unravel_index(same.argmin(), same.shape))
    return f"{where}{list(index)} is {stored[index].item()!r}, but rebuilding gives {rebuilt[index].item()!r}"
