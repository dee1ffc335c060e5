"""Argument checks shared by every package. Each error names the argument and the cause."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

LAW_TOLERANCE = 1e-9
MAX_RECORDS = 2**53  # the largest total that floating point counts exactly


def _number(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ValueError(f"{name} must be a number, got {value!r}")
    return float(value)


def check_level(value: Any, name: str = "alpha") -> float:
    """Return a probability that lies strictly between 0 and 1."""
    level = _number(value, name)
    if not 0 < level < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, got {value}")
    return level


def check_alpha(value: Any) -> float:
    """Return the level of a verdict. A half or more guarantees nothing, and is likely a confidence."""
    if (alpha := check_level(value)) >= 0.5:
        raise ValueError(f"alpha must be below 0.5, got {value}. It is the chance of an error, such as 0.05")
    return alpha


def check_fraction(value: Any, name: str = "epsilon") -> float:
    """Return a number in [0, 1]."""
    fraction = _number(value, name)
    if not 0 <= fraction <= 1:
        raise ValueError(f"{name} must lie between 0 and 1 inclusive, got {value}")
    return fraction


def check_whole(value: Any, name: str, *, least: int = 0) -> int:
    """Return a whole number no smaller than `least`; 1e6 counts as whole."""
    number = _number(value, name)
    if not number.is_integer() or number < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value}")
    return int(value)


def check_law(values: ArrayLike, name: str, *, ndim: int = 1) -> NDArray[np.float64]:
    """Return a probability vector, or with `ndim=2` a matrix whose rows are probability vectors."""
    try:
        law = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of probabilities: {error}") from None
    if law.ndim != ndim or law.size == 0:
        raise ValueError(f"{name} must be a non-empty {ndim}-dimensional array, got shape {law.shape}")
    if law.min() >= 0 and abs(law.sum(axis=-1) - 1).max() <= LAW_TOLERANCE:
        return law
    if not np.isfinite(law).all():
        raise ValueError(f"{name} has a missing or infinite probability")
    if (law < 0).any():
        raise ValueError(f"{name} has a negative probability, {law.min():g}")
    totals = np.atleast_1d(law.sum(axis=-1))
    worst = int(np.argmax(np.abs(totals - 1)))
    subject = "it" if ndim == 1 else f"row {worst}"
    raise ValueError(f"{name} must sum to one, but {subject} sums to {totals[worst]:.12g}")


def check_policy(values: ArrayLike, name: str, *, histories: int, classes: int) -> NDArray[np.int64]:
    """Return a policy given as one class index per history."""
    policy = np.asarray(values)
    if policy.shape != (histories,):
        raise ValueError(f"{name} needs one class index per history ({histories}), got shape {policy.shape}")
    if policy.dtype.kind not in "biuf" or not ((policy >= 0) & (policy < classes) & (policy % 1 == 0)).all():
        raise ValueError(f"{name} must hold whole class indices from 0 to {classes - 1}")
    return policy.astype(np.int64)
