"""`compare`: each end of each interval spends its share of alpha and no more."""

import numpy as np
import pytest
from scipy.stats import binom
from support.exact_errors import chances, samples
from support.validity import holds_level

from truegain import compare
from truegain.comparison.candidates import compare_candidates
from truegain.comparison.exact import least_gain, p_value
from truegain.comparison.gain_bounds import Design, Gains, slice_intervals
from truegain.comparison.pairing import Pool


def chance_of_ties(end, n, span=4):
    """The largest chance of n ties under a law whose gain is this end."""
    return (1 - abs(end) / span) ** n


def test_candidates_slices_and_ends_share_alpha():
    run, by = (range(12), [2] * 12), [0, 1, 2] * 4
    both = compare_candidates(run, {"a": run, "b": run}, alpha=0.2, score_range=(1, 5), by=by)
    assert not both
    for result in both.candidates.values():
        assert result.low == -result.high < 0 and result.interval.confidence == 0.9
        assert chance_of_ties(result.low, 12) == pytest.approx(0.2 / 2 / 2)
        pieces = [piece for column in result.by.values() for piece in column]
        errors = [chance_of_ties(end, piece.n) for piece in pieces for end in piece.interval]
        assert errors == pytest.approx([0.2 / 2 / 6] * 6)
        assert {piece.interval.confidence for piece in pieces} == {0.9}


def test_a_cluster_is_one_draw():
    run, options = (range(12), [0.5] * 12), {"clusters": np.arange(12) // 3}
    for result in (
        compare(*run, *run, **options),
        compare_candidates(run, {"a": run}, **options).candidates["a"],
    ):
        assert chance_of_ties(result.low, 4, span=1) == pytest.approx(0.025)


@pytest.mark.parametrize("method", ["betting", "exact"])
def test_five_wins_are_accepted_exactly_when_half_of_alpha_allows_one_in_thirty_two(method):
    for alpha, verdict in [(0.0624, False), (0.0626, True)]:
        options = {"alpha": alpha, "method": method, "score_range": (1, 5)}
        assert bool(compare(range(5), [1] * 5, range(5), [5] * 5, **options)) == verdict
        assert (compare(range(5), [5] * 5, range(5), [1] * 5, **options).verdict == "worse") == verdict


@pytest.mark.parametrize("margin", [0, 0.1])
@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (0, 1)])
def test_the_exact_intervals_two_shares_add_up_to_its_stated_error(margin, wins, losses):
    design = Design(0.1, (1, 5), margin, "exact")
    level = 0.05 / (1.1 if margin else 1)
    assert 2 * 1.1 * level == pytest.approx(1 - design.confidence)
    low = design.least(np.repeat([4.0, -4, 0], [20 * wins, 20 * losses, 30])) / 4
    if wins:
        assert binom.sf(19, 50, low / (2 * level ** (1 / 20) - 1)) == pytest.approx(level / 10)
    else:
        assert binom.cdf(20, 50, -low) == pytest.approx(level / 10)


def test_the_exact_bound_holds_over_every_sample_and_agrees_with_the_p_value():
    counts = samples(12, 3)
    low = np.array([least_gain(wins, losses, 12, 0.2) for wins, losses, _ in counts])
    p_values = np.array([p_value((wins, losses), (losses, wins)) for wins, losses, _ in counts])
    most, least = np.sort(counts[:, :2])[:, ::-1].T
    assert p_values == pytest.approx(np.minimum(1, 2 * binom.cdf(least, most + least, 0.5)))
    assert ((low > 0) == ((p_values <= 0.4) & (counts[:, 0] > counts[:, 1]))).all()
    for law in [(0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5), (0.7, 0.3, 0), (0, 0.1, 0.9), (0.3, 0.7, 0)]:
        assert chances(counts, law) @ (low > law[0] - law[1]) <= 0.22


@pytest.mark.parametrize("method", ["betting", "exact"])
def test_the_worst_case_fills_absent_scores_against_each_end(method):
    old, new, options = [1, 1, 5, 1, 5] * 4, [5, 5, 5, 1, 1] * 4, {"score_range": (1, 5), "method": method}
    result = compare([*range(20), 20], [*old, 5], [*range(20), 21], [*new, 1], **options)
    least = compare(range(22), [*old, 5, 5], range(22), [*new, 1, 1], **options)
    most = compare(range(22), [*old, 5, 1], range(22), [*new, 5, 1], **options)
    assert (result.low, result.high) == (least.low, most.high)


def test_the_slices_of_several_columns_share_alpha():
    ids = np.arange(12).astype(object)
    pool = Pool(ids, by={"half": ids % 2, "third": ids % 3})
    columns = slice_intervals(
        pool, Gains(np.zeros(12), np.zeros(12), np.ones(12, bool)), Design(0.1, (1, 5))
    ).values()
    errors = [
        chance_of_ties(end, piece.n) for column in columns for piece in column for end in piece.interval
    ]
    assert sum(errors) == pytest.approx(0.1)


def test_a_gain_survives_only_changes_that_are_smaller_than_it():
    result = compare(range(20), [1] * 20, range(20), [5] * 20, score_range=(1, 5), by=[0, 1] * 10)
    room = result.evaluator_drift
    assert 0 < 2 * room <= result.low and len(result.slices) == 2
    assert result.survives(drift=0.49 * room, shift=0.49 * room / 4)
    assert not result.survives(drift=0.51 * room, shift=0.51 * room / 4)
    assert not result.survives(drift=room)
    for negative in ({"drift": -0.1}, {"shift": -0.1}):
        with pytest.raises(ValueError, match="drift"):
            result.survives(**negative)


@pytest.mark.parametrize(("ids", "new"), [([0, 0, 1], [1, 1, 1]), ([0, 1], [0.5, 1])])
def test_the_exact_method_refuses_repeated_runs_and_partial_scores(ids, new):
    with pytest.raises(ValueError, match="exact method needs"):
        compare([0, 1], [0, 0], ids, new, method="exact")


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(("item", "score"), [(9, 0.5), (0, np.nan)])
def test_one_unmatched_item_or_lost_run_on_either_side_widens_the_worst_case(side, item, score):
    runs = [(range(9), [0.5] * 9)] * 2
    runs[side] = [*range(9), item], [0.5] * 9 + [score]
    result = compare(*runs[0], *runs[1], empty="drop")
    complete = compare(range(10), [0.5] * 10, range(10), [0.5] * 10)
    assert result.low < complete.low and result.high > complete.high


@pytest.mark.parametrize("method", ["betting", "exact"])
@pytest.mark.parametrize("claim", ["better", "worse"])
def test_losing_failures_keeps_the_level_of_either_verdict_and_the_matched_items_alone_do_not(method, claim):
    rng, trials, priced, matched_only = np.random.default_rng(0), 120, 0, 0
    options = {"alpha": 0.2, "method": method}
    for _ in range(trials):
        honest, lossy = rng.random((2, 80)) < 0.5
        kept = np.flatnonzero(lossy | (rng.random(80) < 0.3))
        order = 1 if claim == "better" else -1
        for_all, for_kept = (
            sum([first, (kept, lossy[kept])][::order], ())
            for first in ((range(80), honest), (kept, honest[kept]))
        )
        priced += compare(*for_all, **options).verdict == claim
        matched_only += compare(*for_kept, **options).verdict == claim
    assert holds_level(priced, trials, 0.1) and not holds_level(matched_only, trials, 0.1)


def test_a_slices_ends_take_absent_scores_at_their_worst():
    old, new, by = [1] * 40, [0] * 30 + [None] * 10, [0, 1] * 20
    ours, least, most = (
        compare(range(40), old, range(40), scores, by=by, empty="drop").slices
        for scores in (new, [0] * 40, [0] * 30 + [1] * 10)
    )
    for piece, low, high in zip(ours, least, most, strict=True):
        assert tuple(piece.interval) == (low.interval.low, high.interval.high)
