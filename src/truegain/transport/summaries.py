"""Compaction kernels: what a rule can still tell apart once records are reduced to summaries.

A kernel is a matrix whose row r is the law of the output when the input is r.
"""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from truegain.core.checks import check_law


def observable_kernel(summaries: Iterable[Hashable]) -> NDArray[np.float64]:
    """The kernel of a deterministic summary, given each record's. Columns follow first appearance."""
    column: dict[Hashable, int] = {}
    chosen = [column.setdefault(summary, len(column)) for summary in summaries]
    return np.eye(len(column))[chosen]


def decision_laws(compaction: ArrayLike, rule: ArrayLike) -> NDArray[np.float64]:
    """Row r is the law of the action taken on record r by a rule that sees only the summary."""
    to_summary, to_action = check_law(compaction, "compaction", ndim=2), check_law(rule, "rule", ndim=2)
    if to_summary.shape[1] != len(to_action):
        raise ValueError(f"rule must have a row for each of the {to_summary.shape[1]} summaries")
    return to_summary @ to_action
