import itertools

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, multinomial
from support.validity import holds_level

from truegain import compare
from truegain.comparison.candidates import compare_candidates
from truegain.comparison.gain_bounds import Design
from truegain.core.codes import means_by, number_ids
from truegain.core.gate import Blocker


def paired(old, new, **options):
    return compare(range(len(old)), old, range(len(new)), new, **options)


def codes(result):
    return [blocker.code for blocker in result.gate.standing]


def tally(wins, losses, ties, **options):
    return paired([0] * wins + [1] * (losses + ties), [1] * wins + [0] * losses + [1] * ties, **options)


@pytest.mark.parametrize(
    ("wins", "losses", "margin", "verdict", "headline"),
    [
        (60, 10, 0, "better", "Better"),
        (10, 60, 0, "worse", "Worse"),
        (30, 30, 0, "undecided", "Undecided"),
        (30, 30, 0.05, "better", "Within the margin"),
        (10, 60, 0.1, "better", "Within the margin"),
        (10, 60, 0.05, "undecided", "Undecided"),
        (10, 60, 0.01, "worse", "Worse"),
    ],
)
def test_the_result_is_true_only_when_the_candidate_is_accepted(wins, losses, margin, verdict, headline):
    result = tally(wins, losses, 930, margin=margin)
    assert (result.verdict, bool(result)) == (verdict, verdict == "better")
    assert result.summary().headline.startswith(headline)
    assert ("does score lower" in result.summary().statement) == (losses > wins and verdict != "worse")


def test_the_margin_holds_its_level_against_rare_disasters_where_a_normal_interval_does_not():
    rng, errors, normal = np.random.default_rng(0), 0, 0
    for _ in range(300):
        new = (rng.random(100) > 0.02).astype(float)
        errors += paired(np.ones(100), new, margin=0.02).accepted
        normal += new.mean() - 1 - 1.96 * new.std() / 10 > -0.02
    assert holds_level(errors, 300, 0.025) and not holds_level(normal, 300, 0.025)


def test_clusters_hold_the_level_and_ignoring_them_does_not():
    rng, passage, errors, naive = np.random.default_rng(1), np.arange(400) // 20, 0, 0
    for _ in range(100):
        old, new = (rng.random((2, 20)) < 0.5)[:, passage]
        errors += paired(old, new, clusters=passage, alpha=0.2).verdict == "better"
        naive += paired(old, new, alpha=0.2).accepted
    assert holds_level(errors, 100, 0.1) and not holds_level(naive, 100, 0.1)


def test_a_loss_in_the_large_clusters_blocks():
    clusters = [*range(60), *[60] * 200]
    result = paired([0] * 60 + [1] * 200, [1] * 60 + [0] * 200, clusters=clusters)
    assert (result.verdict, result.n_clusters, codes(result)) == ("better", 61, ["cluster-weights"])
    assert paired([0] * 260, [1] * 260, clusters=clusters)


def test_several_candidates_hold_the_level_together_and_separate_comparisons_do_not():
    rng, ids, errors, separate = np.random.default_rng(2), range(200), 0, 0
    for _ in range(60):
        runs = {f"c{k}": (ids, rng.integers(2, size=200)) for k in range(10)}
        options = {"alpha": 0.4, "method": "exact"}
        incumbent = rng.integers(2, size=200)
        errors += bool(compare_candidates((ids, incumbent), runs, **options).accepted_candidates)
        separate += any(compare(ids, incumbent, *run, **options) for run in runs.values())
    assert holds_level(errors, 60, 0.2) and not holds_level(separate, 60, 0.2)


def test_slices_hold_together_and_one_at_a_time_they_do_not():
    rng, by, errors, alone = np.random.default_rng(3), np.arange(1500) % 30, 0, 0
    for _ in range(30):
        old, new = rng.random((2, 1500)) < 0.5
        errors += any(0 not in piece.interval for piece in paired(old, new, by=by, alpha=0.2).slices)
        alone += any(paired(old[by == k], new[by == k], alpha=0.2).winner for k in range(30))
    assert holds_level(errors, 30, 0.2) and not holds_level(alone, 30, 0.2)


def test_a_slice_shown_worse_blocks_until_it_is_allowed():
    result = paired([0] * 500 + [1] * 50, [1] * 500 + [0] * 50, by=["en"] * 500 + ["sw"] * 50)
    assert [(piece.name, piece.verdict) for piece in result.slices] == [("en", "better"), ("sw", "worse")]
    assert (result.verdict, codes(result)) == ("better", ["slice-worse"])
    assert result.with_blockers(allow="slice-worse")


@pytest.mark.parametrize(("margin", "expected"), [(0.05, ["slice-worse"]), (0.15, [])])
def test_under_a_margin_a_slice_blocks_only_if_it_is_shown_to_lose_more(margin, expected):
    result = paired([0.5] * 1000, [0.9] * 500 + [0.4] * 500, by=["en"] * 500 + ["sw"] * 500, margin=margin)
    assert (result.slices[1].verdict, codes(result)) == ("worse", expected)


def test_several_candidates_need_all_and_a_blocker_reaches_each():
    ids, good, bad = range(100), [1] * 100, [0] * 100
    mixed = compare_candidates((ids, [0.5] * 100), {"good": (ids, good), "bad": (ids, bad)})
    assert (mixed.gate.status, mixed.accepted_candidates) == (1, ("good",))
    both = compare_candidates((ids, bad), {"one": (ids, good), "two": (ids, good)})
    blocked = both.with_blockers([Blocker("swapped", "")])
    assert (both.gate.status, blocked.gate.status, blocked.accepted_candidates) == (0, 3, ())
    assert blocked.with_blockers(allow=["swapped"]).accepted_candidates == ("one", "two")


@pytest.mark.parametrize("empty", ["drop", "lowest"])
def test_lower_is_better_mirrors_the_scores(empty):
    old, new = np.random.default_rng(0).random((2, 200)) * [[1], [0.5]]
    new[:3], options = np.nan, {"empty": empty, "by": np.arange(200) % 2}
    lower, mirrored = paired(old, new, higher_is_better=False, **options), paired(1 - old, 1 - new, **options)
    assert lower.accepted and lower.mean_a == pytest.approx(1 - mirrored.mean_a)
    for ours, theirs in zip((lower, *lower.slices), (mirrored, *mirrored.slices), strict=True):
        assert tuple(ours.interval) == pytest.approx(tuple(theirs.interval))


@given(st.integers(0, 40), st.integers(0, 40), st.integers(1, 300))
def test_the_exact_method_is_the_sign_test(wins, losses, ties):
    result = tally(wins, losses, ties, method="exact")
    expected = binomtest(wins, wins + losses).pvalue if wins + losses else 1
    assert result.p_value == pytest.approx(expected)
    assert (result.winner is not None) == (expected < 0.05)
    assert result.low <= result.gain <= result.high


@pytest.mark.parametrize("margin", [0, 0.1])
def test_the_exact_interval_and_verdict_hold_by_enumeration(margin):
    n, design = 30, Design(alpha=0.1, method="exact", margin=margin)
    counts = np.array([(w, lo, n - w - lo) for w in range(n + 1) for lo in range(n + 1 - w)])
    low = np.array([design.least(np.repeat([1.0, -1.0, 0.0], row)) for row in counts])
    gains = (counts[:, 0] - counts[:, 1]) / n
    wald = gains - 1.645 * np.sqrt((counts[:, :2].sum(axis=1) / n - gains**2) / n)
    worst_wald = 0
    for win, loss in itertools.product(np.arange(0, 21) / 20, repeat=2):
        if win + loss <= 1:
            chance = multinomial.pmf(counts, n, [win, loss, max(0, 1 - win - loss)])
            assert chance[low > win - loss + 1e-12].sum() <= (1 - design.confidence) / 2
            assert win - loss > -margin + 1e-12 or chance[low > -margin].sum() <= 0.05
            worst_wald = max(worst_wald, chance[wald > win - loss + 1e-12].sum())
    assert worst_wald > 0.1


def test_dropped_runs_are_in_the_worst_case_and_lowest_counts_them_as_wrong():
    ids = np.repeat(range(30), 5)
    old, new = [1, 1, 1, 0, 0] * 30, [1, 1, None, None, None] * 30
    dropped, lowest = (compare(ids, old, ids, new, empty=empty) for empty in ("drop", "lowest"))
    assert (dropped.dropped_in_b, dropped.worst_case_low) == (90, pytest.approx(lowest.low))
    assert dropped.gain > 0 and dropped.verdict == "undecided"
    assert (lowest.verdict, lowest.mean_b) == ("worse", pytest.approx(0.4))


@pytest.mark.parametrize(
    "scores",
    [
        np.ma.array([1, 1, 1], mask=[0, 1, 0]),
        pa.chunked_array([pa.array([1, None, 1]).dictionary_encode()]),
        pd.Series([1, None, 1], dtype="Int64"),
        pd.Series([True, None, True], dtype="boolean"),
        pl.Series([True, None, True]),
    ],
)
def test_a_null_score_is_missing_in_every_kind_of_column(scores):
    with pytest.raises(ValueError, match="scores_b has 1 missing"):
        paired([0, 0, 0], scores)
    assert paired([0, 0, 0], scores, empty="lowest").mean_b == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"margin": 1}, "units of the scores"),
        ({"margin": -0.1}, "at least 0"),
        ({"method": "t"}, "method must be"),
        ({"empty": "zero"}, "empty must be"),
        ({"method": "exact", "scores_b": [0.5, 1]}, "lie between"),
        ({"method": "exact", "ids_b": [1, 1]}, "more than once"),
        ({"method": "exact", "clusters": ["p", "q"]}, "in clusters"),
        ({"clusters": ["p"]}, "clusters has 1 rows"),
        ({"clusters": {1: "p"}}, "none for the id 2"),
        ({"ids_a": [1, 1], "by": ["x", "y"]}, "two values for the id 1"),
        ({"ids_b": pd.Series([1, 2]), "scores_b": pd.Series([0, 1])[::-1]}, "position"),
        ({"scores_a": pd.Series([0, 1]), "scores_b": pd.Series([0, 1])[::-1]}, "position"),
        ({"allow": "everything"}, "has no code"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        compare(**{"ids_a": [1, 2], "scores_a": [0, 1], "ids_b": [1, 2], "scores_b": [1, 1]} | options)


@given(st.lists(st.tuples(st.sampled_from([-1, -2, "a", "b", ""]), st.floats(0, 1)), min_size=1))
def test_numbering_and_averaging_agree_with_pandas(rows):
    # -1 and -2 have the same hash.
    ids, values = (pd.Series(column, dtype=object) for column in zip(*rows, strict=True))
    codes, firsts = number_ids(ids.to_numpy())
    assert codes.tolist() == pd.factorize(ids)[0].tolist()
    expected = values.astype(float).groupby(codes).mean().tolist()
    assert means_by(codes, values.to_numpy(float), len(firsts)) == pytest.approx(expected)


@pytest.mark.parametrize("argument", ["clusters", "by"])
def test_a_series_keyed_by_id_is_never_lined_up_by_position(argument):
    frame = pd.DataFrame({"id": np.arange(40), "group": np.arange(40) // 10, "score": 1})
    keyed, rows = frame.set_index("id").group, frame.sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match="position"):
        compare(rows.id.tolist(), rows.score, rows.id, rows.score, **{argument: keyed})
    rows = rows.reset_index(drop=True)
    assert compare(rows.id.tolist(), rows.score, rows.id, rows.score, **{argument: rows.group}).n == 40


def test_row_numbers_left_by_a_sort_are_not_ids():
    frame = pd.DataFrame({"id": np.arange(40)[::-1], "old": 1.0, "new": np.arange(40) < 10}).sort_values("id")
    by_series = compare(frame.id.tolist()[20:], frame.old.iloc[20:], frame.id.tolist(), frame.new)
    by_list = compare(frame.id.tolist()[20:], [1.0] * 20, frame.id.tolist(), frame.new.tolist())
    assert by_series.to_dict() == by_list.to_dict()


@pytest.mark.parametrize("kept", ["successes", "at random"])
def test_runs_that_were_kept_for_their_score_block(kept):
    rng, ids = np.random.default_rng(0), np.repeat(np.arange(400), 5)
    old, new = rng.random((2, 2000)) < 0.5
    rows = (new if kept == "successes" else rng.random(2000) < 0.5) | (np.arange(2000) % 5 == 0)
    result = compare(ids, old, ids[rows], new[rows])
    assert codes(result) == ["retried"] * (kept == "successes")


@pytest.mark.parametrize(("wins", "blockers"), [(5, ["retried"]), (30, [])])
def test_a_few_retries_block_only_if_they_tip_the_verdict(wins, blockers):
    ids, new = [*range(100), *[97, 98, 99] * 3], [1] * wins + [0] * (100 - wins) + [1] * 9
    result = compare(range(100), [0] * 100, ids, new)
    assert (result.verdict, codes(result)) == ("better", blockers)


def test_a_margin_on_another_scale_than_the_scores_blocks():
    old, new = np.arange(1000) % 10 < 8, np.arange(1000) % 10 < 6
    assert codes(paired(old, new, score_range=(0, 100), margin=20)) == ["different-scales"]
    assert paired(100 * new, 100 * old, score_range=(0, 100), margin=2)


def test_an_outage_logged_as_zeros_almost_never_ships_an_equal_model():
    old, new = (np.random.default_rng(0).random((2, 100, 400)) < 0.7).astype(float)
    old[:, 150:200] = 0
    results = list(map(paired, old, new))
    assert sum(each.verdict == "better" for each in results) > 30 and sum(map(bool, results)) <= 2


def test_doubts_that_need_only_the_scores_block_in_python_too():
    scores = [1, 0, 1] * 100
    assert codes(paired([None] * 99 + scores[99:], scores, empty="lowest")) == ["ungraded-runs"]
    assert codes(paired([0] * 99 + scores[99:], scores)) == ["ungraded-runs"]
    errors = 1 - np.array(scores)
    assert codes(paired([1] * 99 + [*errors[99:]], errors, higher_is_better=False)) == ["ungraded-runs"]
    assert codes(paired([None] + [0] * 299, scores, empty="lowest")) == []
    assert codes(paired([0.9] * 300, [50] * 300, score_range=(0, 100))) == ["different-scales"]
    assert codes(paired([5, 2], [10, 4], score_range=(0, 10))) == ["different-scales"]
    assert codes(paired([5, 2], [10, 8], score_range=(0, 10))) == []
    assert codes(paired([40] * 300, [50] * 300, score_range=(0, 100))) == []
    assert codes(paired(scores, scores, margin=0.05)) == ["same-run"]


@pytest.mark.parametrize(
    "options", [{"higher_is_better": None}, {"higher_is_better": "False"}, {"alpha": 0.95}]
)
def test_an_option_that_could_turn_the_verdict_round_is_refused(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        paired([1] * 50, [0] * 50, **options)
