import numpy as np
import pytest
from scipy.stats import binomtest
from support.validity import holds_level

from truegain import certify, certify_with_gold, certify_with_panel, sample_disagreements


def rare_class_lost(**options):
    """The candidate gains on two common classes, and its recall of "fraud" falls from 91% to 37%."""
    cells = {
        ("ok", "ok", "ok"): 4000,
        ("spam", "spam", "spam"): 2000,
        ("spam", "ok", "ok"): 300,
        ("ok", "spam", "spam"): 200,
        ("fraud", "fraud", "fraud"): 37,
        ("fraud", "ok", "fraud"): 54,
        ("ok", "ok", "fraud"): 9,
    }
    old, new, truth = np.repeat(list(cells), list(cells.values()), axis=0).T
    gold = np.full(len(truth), None)
    rows = sample_disagreements(old, new, 100, rng=0)
    gold[rows] = truth[rows]
    return certify_with_gold(old, new, gold, **options)


def test_a_rare_class_that_is_lost_blocks():
    result = rare_class_lost()
    assert (result.verdict, result.gate.status) == ("better", 3)
    assert [blocker.code for blocker in result.blockers] == ["slice-worse"]
    assert {part.name: part.verdict for part in result.per_class} == {
        "fraud": "worse",
        "ok": "better",
        "spam": "better",
    }
    assert -54 / 6600 in result.per_class[0].interval
    assert rare_class_lost(allow="slice-worse")


def test_recall_that_a_moved_threshold_trades_away_is_shown_and_does_not_block():
    result = certify_with_gold([0, 0], [1, 1], [1, 0], counts=[70, 30])
    assert result.accepted and [part.verdict for part in result.per_class] == ["worse", "better"]


@pytest.mark.parametrize(("wins", "losses"), [(0, 5), (0, 6), (3, 11), (3, 12), (3, 13)])
def test_a_class_is_worse_exactly_when_the_corrected_sign_test_says_so(wins, losses):
    result = certify_with_gold([0, 1, 0], [1, 0, 1], [0, 0, 1], counts=[losses, wins, 20])
    p_value = binomtest(losses, wins + losses, alternative="greater").pvalue
    assert (result.per_class[0].verdict == "worse") == (p_value <= 0.05 / 2)


def test_slices_and_classes_of_gold_hold_together_where_uncorrected_tests_fail():
    rng, trials, alpha, parts = np.random.default_rng(0), 150, 0.1, 12
    called_worse, missed, uncorrected = np.zeros(2), np.zeros(2), 0
    for _ in range(trials):
        truth, by = rng.integers(parts, size=(2, 900))
        old, new = (np.where(rng.random(900) < 0.6, truth, (truth + 1) % parts) for _ in range(2))
        gold = np.where(rng.random(900) < 0.8, truth, np.nan)
        result = certify_with_gold(old, new, gold, by=by, alpha=alpha, classes=range(parts))
        for j, pieces in enumerate((result.slices, result.per_class)):
            called_worse[j] += any(piece.verdict == "worse" for piece in pieces)
            missed[j] += any(0 not in piece.interval for piece in pieces)
        uncorrected += any(
            binomtest(x.losses, x.n, alternative="greater").pvalue <= alpha for x in result.per_class
        )
    assert all(holds_level(errors, trials, alpha) for errors in called_worse)
    assert all(holds_level(errors, trials, 2 * alpha) for errors in missed)
    assert not holds_level(uncorrected, trials, alpha)


def test_slices_that_cut_across_clusters_are_covered_where_rows_fail():
    rng, trials, by_cluster, by_row = np.random.default_rng(1), 50, 0, 0
    clusters, by = np.repeat(np.arange(40), 12), np.tile(np.arange(12) % 3, 40)
    chances = np.array([0.2, 0.5, 0.7])
    for _ in range(trials):
        gold = (rng.random((40, 3)) < chances)[clusters, by].astype(int)
        columns = np.zeros(480, int), np.ones(480, int), gold

        def misses(columns=columns, **options):
            slices = certify_with_gold(*columns, by=by, **options).slices
            return any(2 * chances[piece.name] - 1 not in piece.interval for piece in slices)

        by_cluster, by_row = by_cluster + misses(clusters=clusters), by_row + misses()
    assert holds_level(by_cluster, trials, 0.1)
    assert not holds_level(by_row, trials, 0.1)


def test_a_clustered_slice_closes_on_its_own_gain():
    clusters, by = np.repeat(np.arange(4000), 4), np.tile([0, 0, 0, 1], 4000)
    gold = (np.random.default_rng(2).random(16_000) < np.where(by, 0.25, 0.9)).astype(int)
    result = certify_with_gold(0 * by, 0 * by + 1, gold, by=by, clusters=clusters)
    for piece, gain in zip(result.slices, (0.8, -0.5), strict=True):
        assert gain - 0.1 < piece.interval.low < gain < piece.interval.high < gain + 0.1


def test_slices_of_a_judge_hold_together_where_agreement_fails():
    rng, trials, alpha, ours, naive = np.random.default_rng(3), 40, 0.1, 0, 0
    for _ in range(trials):
        # The models are equally accurate on every slice, and the judge's errors favour the incumbent's class.
        truth, by = rng.integers(2, size=2400), rng.integers(4, size=2400)
        slip = rng.random(2400) < 0.4
        old, new = np.where(slip, 0, truth), np.where(slip, 1, truth)
        report = np.where(rng.random(2400) < 0.8, truth, 0)
        ours += any(x.verdict == "worse" for x in certify(old, new, report, by=by, alpha=alpha).slices)
        naive += certify_with_gold(old, new, report, by=by, alpha=alpha).slices[0].verdict == "worse"
    assert holds_level(ours, trials, alpha)
    assert not holds_level(naive, trials, alpha)


def test_a_slice_of_a_judge_is_its_own_certificate_at_a_share_of_the_level():
    old, new, report, counts = [0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1], [345, 155, 105, 395]
    columns = old + new, new + old, report * 2
    options = {"counts": [10 * count for count in counts] + counts, "by": ["en"] * 4 + ["de"] * 4}
    result = certify(*columns, epsilon=0, **options)
    alone = certify(new, old, report, counts=counts, alpha=0.025)
    assert result.verdict == "better" and not result
    assert (result.slices[0].name, result.slices[0].n, *result.slices[0].interval) == (
        "de",
        1000,
        *alone.interval,
    )
    assert [blocker.code for blocker in result.blockers] == ["slice-worse"]
    panel = certify_with_panel(*columns[:2], {"a": columns[2], "b": columns[2]}, **options)
    assert panel.slices == result.slices
    assert {blocker.code for blocker in panel.blockers} == {"slice-worse", "judge-only"}
    with pytest.raises(ValueError, match="by repeats the judge's labels"):
        certify(*columns, by=columns[2])


def test_a_class_that_leans_against_the_candidate_is_noted():
    result = certify_with_gold([0, 2], [1, 1], [1, 2], counts=[90, 5], classes=range(3))
    assert (result.accepted, result.per_class[1].verdict) == (True, "undecided")
    assert result.summary().notes[-1].endswith("against the candidate on 2.")
