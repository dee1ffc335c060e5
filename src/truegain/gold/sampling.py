"""Choosing the rows that are worth a gold label, and noticing when they were chosen some other way."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.core.checks import check_whole
from truegain.core.labels import UNLABELLED
from truegain.core.sampling_checks import differs_from_the_rest, memberships
from truegain.gold.table import GoldTable, read_rows

_ENDLESS = 1e9


def sample_disagreements(
    incumbent: Any,
    candidate: Any,
    n: int = 100,
    *,
    classes: Any = None,
    clusters: Any = None,
    rng: Any = None,
) -> NDArray[np.int64]:
    """Draw rows on which the policies differ, without replacement, and return their positions.

    The order is random, so the first so many are a random sample too, if you fix that number beforehand.

    Args:
        incumbent: The incumbent's prediction for each record.
        candidate: The candidate's prediction for each record.
        n: The most rows to draw.
        classes: The label set. By default it is the labels seen.
        clusters: A cluster for each row, as in ``certify_with_gold``. Every cluster that has a disagreement
            gets the same chance and the same quota, so fewer than ``n`` rows may come back. Every cluster's
            first row comes before any second row, so that stopping early favours no cluster.
        rng: A seed or generator for the draw. By default each call draws afresh.

    Returns:
        The positions of the drawn rows, in the order in which to label them.

    Notes:
        Where the policies agree, a gold label cannot tell them apart, so those rows are never drawn.

    See Also:
        ``certify_with_gold``: The verdict, once the rows are labelled.

    Examples:
        >>> from truegain import sample_disagreements
        >>> incumbent, candidate = ["a", "b", "a", "b"], ["a", "a", "a", "c"]
        >>> rows = sample_disagreements(incumbent, candidate, rng=0)
        >>> print(sorted(rows.tolist()))
        [1, 3]
    """
    n = check_whole(n, "n", least=1)
    rows = read_rows(incumbent, candidate, classes=classes, clusters=clusters)
    positions = np.flatnonzero(rows.disagrees)
    return positions[
        draw(len(positions), n, None if rows.clusters is None else rows.clusters[positions], rng)
    ]


def draw(size: int, n: int, clusters: NDArray[np.int64] | None, rng: Any) -> NDArray[np.int64]:
    """Up to `n` of the positions below `size`; `clusters` holds a code for each position."""
    generator = np.random.default_rng(rng)
    if clusters is None or size == 0:
        return generator.permutation(size)[:n]
    # Numbering clusters by first appearance makes the draw independent of what they are called.
    _, first, codes = np.unique(clusters, return_index=True, return_inverse=True)
    codes = generator.permutation(len(first))[np.argsort(np.argsort(first))][codes]
    shuffled = generator.permutation(size)
    grouped = shuffled[np.argsort(codes[shuffled], kind="stable")]
    place_in_cluster = np.arange(size) - np.searchsorted(codes[grouped], codes[grouped])
    quota = max(1, n // len(first))
    # Round by round: in a plain shuffle, the first rows would come mostly from the large clusters.
    rounds = np.argsort(place_in_cluster, kind="stable")
    return grouped[rounds[place_in_cluster[rounds] < quota][:n]]


def seems_hand_picked(table: GoldTable) -> bool:
    """Whether the drawn disagreements differ from the others far beyond chance, in what the table shows."""
    rows = table.disagrees
    drawn, counts = table.gold[rows] != UNLABELLED, table.counts[rows]
    if drawn.all():
        return False
    old, new = table.incumbent[rows], table.candidate[rows]
    kinds = [old, new, old * table.n_classes + new, *([] if table.slices is None else [table.slices[rows]])]
    traits = [members for kind in kinds for members in memberships(kind)]
    if table.report is not None:
        traits += [table.report[rows] == new, table.report[rows] == old]
    if table.clusters is None:
        return differs_from_the_rest(np.transpose(traits), drawn, counts)

    # Quotas favour the rows of small clusters, so the clusters are checked first, and then the rows in each.
    cluster = np.unique(table.clusters[rows], return_inverse=True)[1]
    sizes = np.bincount(cluster, counts)
    means = np.transpose([np.bincount(cluster, counts * trait) / sizes for trait in traits])
    shares = np.bincount(cluster, counts * drawn) / sizes
    if differs_from_the_rest(means, shares > 0):
        return True
    # The drawn rows are set against an endless supply of rows, taken from each cluster at its own rate.
    partial = ((shares > 0) & (shares < 1))[cluster]
    centred = np.transpose(traits)[partial] - means[cluster[partial]]
    weights = counts[partial] * [drawn[partial], _ENDLESS * shares[cluster[partial]]]
    is_sample = np.repeat([True, False], len(centred))
    return differs_from_the_rest(np.tile(centred, (2, 1)), is_sample, weights.ravel())
