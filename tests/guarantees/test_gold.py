"""The gold test: its exact level, and each interval rebuilt from the shares of alpha in its proof."""

import numpy as np
import pytest
from scipy.special import betaincinv
from support.exact_errors import chances, samples
from support.validity import holds_level

from truegain import certify_with_gold
from truegain.core.bounded_mean import lower_bound, upper_bound
from truegain.gold.gain import row_bounds

ALPHA = 0.1


def rate(hits, size, below, above):
    misses = size - hits
    return (
        betaincinv(hits, misses + 1, below) if hits else 0,
        betaincinv(hits + 1, misses, 1 - above) if misses else 1,
    )


def extremes(*factors):
    corners = np.prod(np.meshgrid(*factors), axis=0)
    return np.array([corners.min(), corners.max()])


def proved_for_rows(wins, losses, labelled, disagreements, n, alpha):
    errors = alpha * np.array([[1, 1 / 2], [1 / 8, 1 / 8], [1 / 8, 1 / 8]])
    assert errors.sum() == pytest.approx(2 * alpha)
    share, decisive, differ = map(
        rate, [wins, wins + losses, disagreements], [wins + losses, labelled, n], *errors.T
    )
    return extremes(2 * np.array(share) - 1, decisive, differ)


def mean(values, below, above, value_range):
    return [
        bound(values, alpha=error, value_range=value_range)
        for bound, error in [(lower_bound, below), (upper_bound, above)]
    ]


def proved_for_clusters(scores, disputed, clusters, alpha):
    errors = alpha * np.array([[1, 1 / 2], [1 / 4, 1 / 4]])
    assert errors.sum() == pytest.approx(2 * alpha)
    return extremes(mean(scores, *errors[0], (-1, 1)), rate(disputed, clusters, *errors[1]))


@pytest.mark.parametrize("clusters", [None, range(4)])
def test_four_wins_certify_exactly_when_the_level_allows_one_in_sixteen(clusters):
    for alpha, verdict in [(0.0624, False), (0.0626, True)]:
        result = certify_with_gold([0] * 4, [1] * 4, [1] * 4, clusters=clusters, alpha=alpha, classes=[0, 1])
        assert (
            bool(result) == result.accepted == (result.bound > 0) == (result.verdict == "better") == verdict
        )


def test_without_evidence_nothing_is_certified():
    for clusters in (None, range(2)):
        assert not certify_with_gold([0, 1], [0, 1], [0, 1], clusters=clusters)
        assert not certify_with_gold([0, 1], [1, 0], [None, None], clusters=clusters)


def test_the_interval_covers_over_every_sample():
    counts = samples(16, 4)
    wins, losses, neither, _ = counts.T
    low, high = row_bounds(wins, losses, wins + losses + neither, wins + losses + neither, 16, ALPHA)
    for law in [(0.45, 0.45, 0.05, 0.05), (0.5, 0, 0, 0.5), (0, 0.5, 0.5, 0), (0.2, 0.8, 0, 0)]:
        gain, chance = law[0] - law[1], chances(counts, law)
        assert chance @ ((low > gain) | (high < gain)) <= 2 * ALPHA
        assert gain > 0 or chance @ (low > 0) <= ALPHA


@pytest.mark.parametrize(("wins", "losses"), [(30, 6), (6, 30), (9, 8)])
def test_the_intervals_for_rows_spend_the_shares_of_the_proof(wins, losses):
    # The second slice has three more wins and one more unlabelled row.
    counts = [wins, losses, 4, 10, 50, 3, 1]
    columns = [0] * 7, [1, 1, 1, 1, 0, 1, 1], [1, 0, 2, None, 0, 1, None]
    result = certify_with_gold(*columns, counts=counts, classes=range(3), by=[0] * 5 + [1] * 2, alpha=ALPHA)
    sizes = wins + losses + np.array([7, 18, 68])
    assert tuple(result.interval) == pytest.approx(proved_for_rows(wins + 3, losses, *sizes, ALPHA))
    harms = [
        proved_for_rows(losses, 0, *sizes, ALPHA / 3),
        proved_for_rows(0, wins + 3, *sizes, ALPHA / 3),
        proved_for_rows(losses, wins, *(sizes - [3, 4, 4]), ALPHA / 2),
        proved_for_rows(0, 3, 3, 4, 4, ALPHA / 2),
    ]
    for part, harm in zip([*result.per_class, *result.slices], harms, strict=True):
        assert tuple(part.interval) == pytest.approx(-harm[::-1])
        assert part.interval.confidence == result.interval.confidence == 1 - 2 * ALPHA


@pytest.mark.parametrize("win_rate", [0.1, 0.9])
def test_the_intervals_for_clusters_spend_the_shares_of_the_proof(win_rate):
    rng, shape = np.random.default_rng(0), (90, 3)
    differs, labelled, won, part = rng.random((4, *shape)) < np.reshape([0.6, 0.7, win_rate, 0.5], (4, 1, 1))
    counts, labelled = rng.integers(1, 4, shape), labelled & differs
    columns = 0 * counts, 1 * differs, np.where(labelled, won, np.nan)
    result = certify_with_gold(
        *map(np.ravel, columns),
        counts=counts.ravel(),
        clusters=np.arange(270) // 3,
        by=part.ravel(),
        alpha=ALPHA,
    )

    def total(rows):
        return (counts * rows).sum(axis=1)

    def added(net, alpha):
        seen = labelled.any(axis=1)
        scores = (total(differs) / total(1) * total(labelled * net))[seen] / total(labelled)[seen]
        return proved_for_clusters(scores, differs.any(axis=1).sum(), 90, alpha)

    net = 2 * won - 1
    assert tuple(result.interval) == pytest.approx(added(net, ALPHA))
    for piece in result.per_class:
        assert tuple(piece.interval) == pytest.approx(-added(-net * (won == piece.name), ALPHA / 2)[::-1])
    for piece in result.slices:
        inside, level = part == piece.name, ALPHA / 2
        share = np.array(mean(total(inside) / total(1), level / 4, level / 4, (0, 1)))
        harm = extremes(added(-net * inside, 3 / 4 * level), 1 / share)
        assert tuple(piece.interval) == pytest.approx(np.clip(-harm[::-1], -1, 1))
    assert len(result.per_class) == len(result.slices) == 2


def test_declared_classes_share_alpha_even_if_unseen():
    columns, counts = ([0, 1], [1, 0], [0, 0]), [9, 1]
    for classes in (2, 5):
        result = certify_with_gold(*columns, counts=counts, classes=range(classes), alpha=ALPHA)
        harm = proved_for_rows(9, 1, 10, 10, 10, ALPHA / classes)
        assert tuple(result.per_class[0].interval) == pytest.approx(-harm[::-1])
    with pytest.raises(ValueError, match="alpha must be below"):
        certify_with_gold(*columns, alpha=0.5)


@pytest.mark.parametrize("claim", ["better", "worse"])
def test_cannot_tell_keeps_the_level_of_either_verdict_and_leaving_those_rows_out_does_not(claim):
    rng, trials, priced, left_out = np.random.default_rng(0), 100, 0, 0
    models = [0] * 80, [1] * 80
    for _ in range(trials):
        truth = rng.integers(2, size=80)
        hard = (truth == (claim == "worse")) & (rng.random(80) < 0.7)
        doubts, gaps = (
            np.where(hard, mark, truth.astype(object)) for mark in (np.array("Cannot tell", object), None)
        )
        priced += certify_with_gold(*models, doubts, alpha=0.1).verdict == claim
        left_out += certify_with_gold(*models, gaps, alpha=0.1).verdict == claim
    assert holds_level(priced, trials, 0.1) and not holds_level(left_out, trials, 0.1)


@pytest.mark.parametrize("clusters", [None, np.arange(60) // 2])
def test_each_end_fills_cannot_tell_against_itself_overall_and_in_every_part(clusters):
    ours, least, most = (
        certify_with_gold(
            [0] * 60, [1] * 60, [1] * 40 + [0] * 10 + [mark] * 10, by=[0, 1] * 30, clusters=clusters
        )
        for mark in ("cannot tell", 0, 1)
    )
    assert ours.skipped == 10
    for each, low, high in zip(*([r, *r.slices, *r.per_class] for r in (ours, least, most)), strict=True):
        assert tuple(each.interval) == (low.interval.low, high.interval.high)


def test_cannot_tell_is_a_label_like_any_other_where_a_model_gives_it():
    result = certify_with_gold(["yes"] * 10, *[["cannot tell"] * 10] * 2, classes=["yes", "cannot tell"])
    assert (result.wins, result.skipped) == (10, 0)
