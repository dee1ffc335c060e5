"""The sharp interval: every true gain that a law of noisy reports leaves possible."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from truegain.core.interval import Interval
from truegain.identification.observed import ObservedLaw


def identified_interval(
    history_mass: ArrayLike, report_law: ArrayLike, incumbent: ArrayLike, candidate: ArrayLike
) -> Interval:
    """Return the true gains that are compatible with a known law of histories and reports.

    The report is assumed to keep the truth with some probability above zero, and otherwise to be
    drawn from one background distribution shared by all histories and truths. Every gain in the
    interval is attained by such a channel, and no other is (Singh 2026, Theorem 3). This is a
    statement about a population; with a sample, use ``certify``.

    Args:
        history_mass: The probability of each history. Histories of mass zero are ignored.
        report_law: ``report_law[h, k]`` is the probability that history ``h`` is reported as class ``k``.
        incumbent: The class index that the incumbent predicts at each history.
        candidate: The class index that the candidate predicts at each history.

    Returns:
        An ``Interval`` whose ``confidence`` is None, since no sampling is involved.

    Raises:
        ValueError: If an argument is malformed, or the report law is the same at every history.

    Notes:
        The gain is a ratio of linear functions of the background mass, so both ends are found by sorting
        the classes by their change in predicted mass. No solver is needed.

    See Also:
        ``certify``: The verdict and interval from a finite sample.

    References:
        Singh (2026), Theorem 3.

    Examples:
        >>> report_law = [[0.69, 0.31], [0.21, 0.79]]
        >>> print(identified_interval([0.5, 0.5], report_law, [0, 0], [0, 1]))
        [+0.1957, +0.5000]
    """
    return sharp_interval(ObservedLaw(history_mass, report_law, incumbent, candidate))


def sharp_interval(law: ObservedLaw) -> Interval:
    """Return ``identified_interval`` for a law that has already been built."""
    law.require_varying_reports()
    found = gain_range(law.proxy_gain, law.mass_change, law.report_floor)
    # Both ends are differences of accuracies, so only rounding can carry them past one.
    return Interval(*np.clip([found.low, found.high], -1.0, 1.0).tolist())


def gain_range(proxy_gain: float, mass_change: ArrayLike, caps: ArrayLike) -> Interval:
    """Return the range of ``(proxy_gain - mass_change @ u) / (1 - sum(u))`` over ``0 <= u <= caps``.

    The caps must sum to less than one. Unless they are the report floors, the ends may lie outside [-1, 1].
    """
    _, gains = _prefix_gains(proxy_gain, mass_change, caps, direction=-1)
    _, reverse_gains = _prefix_gains(proxy_gain, mass_change, caps, direction=+1)
    return Interval(float(gains.min()), float(reverse_gains.max()))


def extreme_backgrounds(
    proxy_gain: float, mass_change: ArrayLike, caps: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return background masses that attain the low and the high end of ``gain_range``."""

    def attaining(direction: int) -> NDArray[np.float64]:
        order, gains = _prefix_gains(proxy_gain, mass_change, caps, direction=direction)
        background = np.array(caps, dtype=float)
        background[order[np.argmax(direction * gains) :]] = 0.0
        return background

    return attaining(-1), attaining(+1)


def _prefix_gains(
    proxy_gain: float, mass_change: ArrayLike, caps: ArrayLike, *, direction: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Fill the caps one class at a time, and return the order and the K + 1 gains on the way.

    Raising u_k lowers the gain exactly when m_k exceeds it, so the minimum fills the largest mass
    changes first (direction -1) and the maximum the smallest (direction +1).
    """
    change, cap = np.asarray(mass_change, dtype=float), np.asarray(caps, dtype=float)
    if change.ndim != 1 or change.shape != cap.shape:
        raise ValueError(
            f"mass_change and caps need one entry per class, but have shapes {change.shape} and {cap.shape}"
        )
    if not (np.isfinite(proxy_gain) and np.isfinite(change).all()):
        raise ValueError("proxy_gain and mass_change must be finite")
    order = np.argsort(direction * change, kind="stable")
    signal = 1.0 - np.append(0.0, np.cumsum(cap[order]))
    if not ((cap >= 0).all() and signal[-1] > 0):
        raise ValueError(f"caps must be non-negative and sum to less than one, but sum to {cap.sum():.6g}")
    bias = np.append(0.0, np.cumsum((change * cap)[order]))
    return order, (proxy_gain - bias) / signal
