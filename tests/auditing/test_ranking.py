import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.fixed_sets import answer, finished, raced, right_or_wrong, set_of

from truegain import Ranking
from truegain.core.gate import Status

NAMES = "abcdefgh"


def by_name(rows):
    return dict(zip(NAMES, rows, strict=False))


def finish(ranking, human, batch=1):
    """Answer each batch backwards, and return the answers that were graded."""
    asked = []
    while len(items := ranking.next_items(batch)):
        for item, names in reversed([(item, ranking.wanted(item)) for item in items]):
            grades = {name: human[NAMES.index(name)][item] for name in names}
            ranking.record(
                item, {name: "cannot tell" if np.isnan(each) else each for name, each in grades.items()}
            )
            asked += [(name, item) for name in names]
    return asked


def test_the_best_is_found_and_losers_are_no_longer_graded():
    human, judged = right_or_wrong([0.2, 0.7, 0.8, 0.5], 600)
    ranking = Ranking(by_name(judged))
    assert (ranking.result().gate.status, bool(ranking)) == (Status.PERSON_NEEDED, False)
    asked, result = finish(ranking, human), ranking.result()
    assert (result.best, result.reason, result.accepted, bool(ranking)) == (("c",), "one left", True, True)
    assert list(result.scores) == ["c", "b", "d", "a"]
    assert all(human[NAMES.index(name)].mean() in score for name, score in result.scores.items())
    assert {name: sum(each == name for each, _ in asked) for name in "abd"} == result.dropped
    assert result.dropped["a"] < result.dropped["b"] / 3
    assert (result.grades, result.labels) == (len(asked), result.dropped["b"])


def test_every_form_opens_with_what_to_do_and_names_the_set():
    human, judged = right_or_wrong([0.3, 0.8, 0.5], 200)
    ranking = Ranking(
        dict(zip(["a", "<b>", "c"], judged, strict=True)),
        human=dict(zip(["a", "<b>", "c"], human, strict=True)),
    )
    result = ranking.result()
    assert (ranking.finished, result.labels, result.reused) == (True, 0, 600)
    assert result.to_text().startswith("Ship '<b>'")
    assert all("these items" in form for form in (result.to_text(), result.to_markdown(), result.to_html()))
    assert "<svg" in result.to_html()
    assert "<b>'" not in result.to_html()
    fields = json.loads(result.to_json())
    assert (fields["accepted"], result.to_dict()["best"], result.estimates["c"]) == (True, ["<b>"], 0.5)


@pytest.mark.parametrize(
    ("tolerance", "reason", "status"), [(0, "items exhausted", 1), (0.1, "within tolerance", 0)]
)
def test_a_tie_for_first_place_is_accepted_only_with_a_tolerance(tolerance, reason, status):
    human, judged = right_or_wrong([0.7, 0.4, 0.7], 500)
    ranking = Ranking(by_name(judged), tolerance=tolerance)
    finish(ranking, human)
    result = ranking.result()
    assert (set(result.best), result.reason, result.gate.status) == ({"a", "c"}, reason, status)
    assert (result.labels < 400) == bool(tolerance)


@st.composite
def cases(draw):
    shape = draw(st.integers(2, 5)), draw(st.integers(1, 20))
    answers = draw(arrays(int, shape, elements=st.integers(0, 3), fill=st.nothing()))
    grades = draw(
        arrays(float, (4, shape[1]), elements=st.sampled_from([0, 1, 0.1, 0.2, 0.3]), fill=st.nothing())
    )
    human = np.take_along_axis(grades, answers, axis=0)
    earlier = np.where(draw(arrays(bool, shape)), human, np.nan)
    judged = draw(arrays(float, shape, elements=st.sampled_from([0, 1, 5, np.nan])))
    return (
        human,
        by_name(judged),
        {"answers": by_name(answers), "human": by_name(earlier), "alpha": 1e-9, "rng": 0},
    )


@given(cases(), st.integers(1, 8))
def test_at_a_tiny_level_it_ends_with_exactly_the_best_and_asks_nothing_twice(case, batch):
    human, judged, options = case
    ranking = Ranking(judged, **options)
    asked = [(options["answers"][name][item], item) for name, item in finish(ranking, human, batch)]
    means, result = human.mean(axis=1).round(9), ranking.result()
    assert set(result.best) == {NAMES[model] for model in np.flatnonzero(means == means.max())}
    assert len(asked) == len(set(asked)) == result.grades
    for name, earlier in options["human"].items():
        assert not {(options["answers"][name][item], item) for item in np.flatnonzero(earlier >= 0)} & set(
            asked
        )
        low, high = result.scores[name]
        assert low - 1e-7 <= means[NAMES.index(name)] <= high + 1e-7


@pytest.mark.parametrize("tolerance", [0, 0.15])
def test_the_size_of_a_batch_changes_no_finding(tolerance):
    human, judged = right_or_wrong([0.5, 0.7, 0.75, 0.6], 300)
    results = []
    for batch in (1, 13, 300):
        ranking = Ranking(by_name(judged), tolerance=tolerance)
        finish(ranking, human, batch)
        results.append((set(ranking.result().best), ranking.result().reason, ranking.result().dropped))
    assert results[0] == results[1] == results[2]


def test_a_winner_that_later_grades_prove_wrong_is_withdrawn():
    human = np.zeros((3, 40))
    fixed_set = set_of(human, human)
    human[1, fixed_set.order[:10]] = human[2, fixed_set.order[10:]] = 1
    race = raced(fixed_set, human)
    assert race.systems == [1]
    for row in range(40):
        answer(race, human, row, (1, 2))
    assert finished(race, human).systems == [2]


@pytest.mark.parametrize("how", ["missing", "cannot tell"])
def test_a_model_cannot_win_by_skipping_its_hard_items(how):
    human = np.array([[1] * 70 + [0] * 30, [1] * 60 + [np.nan] * 40])
    missing = by_name(np.isnan(human)) if how == "missing" else None
    ranking = Ranking(by_name(np.ones((2, 100))), missing=missing, rng=0)
    asked, result = finish(ranking, human), ranking.result()
    assert (set(result.best), result.gate.status, result.cannot_tell) == ({"a", "b"}, 1, 40)
    assert tuple(result.scores["b"]) == (0.6, 1)
    assert len(asked) == (160 if missing else 200)


def test_a_budget_caps_the_items_and_raising_it_costs_nothing():
    human, judged = right_or_wrong([0.6, 0.7, 0.65], 300)
    free, capped = Ranking(by_name(judged)), Ranking(by_name(judged), budget=10)
    assert len(capped.next_items(50, skip=capped.next_items(3))) == 7
    finish(free, human), finish(capped, human, batch=4)
    assert (capped.labels, capped.result().reason, capped.result().gate.status) == (10, "budget spent", 1)
    with pytest.raises(ValueError, match="must exceed"):
        capped.extend(10)
    with pytest.raises(ValueError, match="no budget"):
        free.extend(10)
    capped.extend(300)
    finish(capped, human)
    assert capped.result().dropped == free.result().dropped


def test_going_on_grades_the_winner_alone_until_its_score_is_exact():
    human, judged = right_or_wrong([0.3, 0.8], 100)
    ranking = Ranking(by_name(judged))
    finish(ranking, human)
    ranking.go_on()
    assert ranking.result().accepted
    assert {name for name, _ in finish(ranking, human)} == {"b"}
    assert tuple(ranking.result().scores["b"]) == (0.8, 0.8)


def test_lower_can_be_better_on_any_scale_and_a_reversed_scale_blocks():
    human, judged = (1 + 4 * each for each in right_or_wrong([0.3, 0.8, 0.6], 300))
    for scores, allow, accepted in (
        (judged, (), True),
        (-judged, (), False),
        (-judged, "reversed-grades", True),
    ):
        ranking = Ranking(by_name(scores), score_range=(1, 5), higher_is_better=False, allow=allow)
        finish(ranking, human)
        assert (ranking.result().best, ranking.result().accepted) == (("a",), accepted)
        assert human[0].mean() in ranking.result().scores["a"]


def test_a_judge_that_only_hates_the_best_model_blocks_nothing():
    human, judged = right_or_wrong([0.8, 0.6, 0.5], 300)
    judged[0] = 0
    ranking = Ranking(by_name(judged), rng=0)
    finish(ranking, human)
    assert (ranking.result().best, ranking.result().accepted) == (("a",), True)


def test_with_no_judge_the_default_draws_are_new_each_time_and_the_seed_replays_them():
    blank = by_name(np.full((2, 100), np.nan))
    first, second = Ranking(blank), Ranking(blank)
    assert first.next_items(20).tolist() != second.next_items(20).tolist()
    assert first.next_items(20).tolist() == Ranking(blank, rng=first.seed).next_items(20).tolist()


def test_items_go_by_the_ids_of_a_pandas_index():
    human, judged = (
        pd.DataFrame(by_name(each)).rename(index="q{}".format) for each in right_or_wrong([0.3, 0.8], 80)
    )
    ranking = Ranking(dict(judged))
    finish(ranking, [human["a"], human["b"]])
    assert ranking.result().best == ("b",)
    with pytest.raises(ValueError, match="different indexes"):
        Ranking(dict(judged), human={"a": human["a"][::-1]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scores": {"a": [1]}}, "2 to 50"),
        ({"scores": {number: [1] for number in range(51)}}, "2 to 50"),
        ({"scores": {"a": [1], "b": [1, 0]}}, r"scores\['b'\] has 2 items"),
        ({"human": {"z": [1, 0]}}, "human must map"),
        ({"human": {"a": [1, 7]}}, "outside the range"),
        ({"answers": {"a": ["yes"]}}, "each of the 2 items"),
        ({"missing": {"a": [0, 2]}}, "True or False"),
        ({"tolerance": 2}, "tolerance"),
        ({"alpha": 0.95}, "alpha"),
        ({"budget": 0}, "budget"),
        ({"allow": "everything"}, "no code"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        Ranking(**{"scores": {"a": [0, 1], "b": [1, 1]}} | options)


@pytest.mark.parametrize(
    ("item", "grades", "message"),
    [
        (0, {"c": 1, "a": 0}, "different answer"),
        (0, {"c": 1, "b": 0}, "different answer"),
        (1, {"c": 1, "b": 1.5}, "outside the range"),
        (1, {"c": np.nan}, "outside the range"),
        (1, {"z": 1}, "models' names"),
        (2, {"a": 1}, "position"),
    ],
)
def test_a_bad_grade_is_refused_and_changes_nothing(item, grades, message):
    ranking = Ranking(by_name(np.ones((3, 2))), answers={"a": ["x", None], "b": ["x", None]})
    ranking.record(0, {"a": 1})
    before = ranking.result()
    with pytest.raises(ValueError, match=message):
        ranking.record(item, grades)
    assert (ranking.result(), ranking.wanted(0), ranking.wanted(1)) == (before, ("c",), ("a", "b", "c"))


def test_the_released_strategy_gives_the_same_ranking_for_ever():
    items, steps = np.arange(200), np.array([[7], [3], [4], [9]])
    human = items * steps % 11 < np.array([[5], [8], [7], [4]])
    ranking = Ranking(by_name(human + items * steps % 13 / 12), tolerance=0.05, rng=3, strategy="set-1")
    finish(ranking, human * 1.0)
    assert ranking.result().dropped == {"d": 20, "a": 28, "c": 129}
    assert tuple(ranking.result().scores["b"]) == (0.63862966, 0.74828137)
