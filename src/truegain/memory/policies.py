"""Memory policies: each turns a batch of reports into one predicted state per history."""

import numpy as np
from nous.dimension import Dimension
from nous.updater import BayesianUpdater
from numpy.typing import ArrayLike, NDArray

from truegain.memory.reports import Reports

DECLARED_RELIABILITY = 0.75
# Far above the updater's rounding error, far below the weight of one report.
TIE_TOLERANCE = 1e-9

# A distribution, with its keys in Nous's own order: that order decides how its sums round.
_Belief = tuple[tuple[str, float], ...]
_EVEN_ODDS: _Belief = (("0", 0.5), ("1", 0.5))
_UNKNOWN: _Belief = (("unknown", 1.0),)


def constant(reports: Reports, label: int) -> NDArray[np.int8]:
    """Always answer `label`."""
    if label not in (0, 1):
        raise ValueError(f"label must be 0 or 1, not {label}")
    return np.full(len(reports), label, dtype=np.int8)


def single_source(reports: Reports, source: int) -> NDArray[np.int8]:
    """Repeat what one source said at the latest snapshot."""
    if source not in range(reports.sources):
        raise ValueError(f"source must be a number from 0 to {reports.sources - 1}, not {source}")
    return reports.values[:, -1, source].copy()


def last_write_wins(reports: Reports) -> NDArray[np.int8]:
    """Repeat the report that arrived last, however old it is."""
    return reports.in_arrival_order()[:, -1]


def nous_policy(reports: Reports, *, root_capped: bool = False, on_tie: ArrayLike = 0) -> NDArray[np.int8]:
    """Answer with the state that Nous believes more, or with `on_tie` when it believes both equally."""
    return most_believed(nous_belief(reports, root_capped=root_capped), on_tie=on_tie)


def nous_belief(
    reports: Reports, *, root_capped: bool = False, start_unknown: bool = False
) -> NDArray[np.float64]:
    """`belief[i, state]` after Nous's own updater has read history i in arrival order.

    With `root_capped` it reads each root once per snapshot. The Dimension starts at even odds, or with
    `start_unknown` as Nous's default, in which case some belief may remain on "unknown".

    The updater depends only on the current distribution and the report, so we call it once for each
    distinct pair of those and share the result. The outcome is the same to the last bit.
    """
    values = reports.in_arrival_order()
    read = reports.first_of_root() if root_capped else np.ones(values.shape, dtype=bool)
    beliefs = [_UNKNOWN if start_unknown else _EVEN_ODDS]
    index_of = {beliefs[0]: 0}
    held = np.zeros(len(reports), dtype=np.intp)
    for turn in range(values.shape[1]):
        readers = read[:, turn]
        pairs, pair_of_reader = np.unique(2 * held[readers] + values[readers, turn], return_inverse=True)
        successors = np.empty_like(pairs)
        for position, pair in enumerate(pairs.tolist()):
            updated = _update(beliefs[pair // 2], pair % 2)
            if updated not in index_of:
                index_of[updated] = len(beliefs)
                beliefs.append(updated)
            successors[position] = index_of[updated]
        held[readers] = successors[pair_of_reader]
    return np.array([[dict(belief).get(state, 0.0) for state in "01"] for belief in beliefs])[held]


def is_tie(belief: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Where the two states are believed equally, rounding aside."""
    return np.abs(belief[:, 1] - belief[:, 0]) <= TIE_TOLERANCE


def most_believed(belief: NDArray[np.float64], *, on_tie: ArrayLike = 0) -> NDArray[np.int8]:
    """The more believed state. `on_tie` is one label, or one for each history."""
    tie_labels = np.asarray(on_tie)
    if tie_labels.shape not in ((), (len(belief),)) or not np.isin(tie_labels, (0, 1)).all():
        raise ValueError("on_tie must be 0 or 1, or one such label for each history")
    return np.where(is_tie(belief), tie_labels, belief[:, 1] > belief[:, 0]).astype(np.int8)


def _update(belief: _Belief, value: int) -> _Belief:
    dimension = Dimension("state", last_accessed=0.0)
    # Assigned, because the constructor would renormalise and could move the last bit.
    dimension.distribution = dict(belief)
    BayesianUpdater().update(dimension, str(value), "report", "source", DECLARED_RELIABILITY, timestamp=0.0)
    return tuple(dimension.distribution.items())
