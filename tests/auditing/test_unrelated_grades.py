"""One model's grades that are of something else block a gain. A judge that is merely poor does not."""

import numpy as np
import pytest

from truegain import Audit, Ranking

pytestmark = pytest.mark.filterwarnings("error")
ITEMS, SEEDS = 400, range(20)


def pool(seed, accuracies):
    rng = np.random.default_rng(seed)
    truth = rng.random((2, ITEMS)) < np.array(accuracies)[:, None]
    return rng, 1.0 * truth, 1.0 * (truth ^ (rng.random((2, ITEMS)) < 0.1))


def codes(result):
    return [blocker.code for blocker in result.gate.standing]


SLIPS = {
    "filled down": lambda rng, old, new: (old, np.ones(ITEMS)),
    "of another run": lambda rng, old, new: (old, 1.0 * (rng.random(ITEMS) < 0.9)),
    "the incumbent's reversed": lambda rng, old, new: (1 - old, new),
    "the incumbent's answers lost": lambda rng, old, new: (np.zeros(ITEMS), new),
}


@pytest.mark.parametrize("higher_is_better", [True, False])
@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_in_one_models_grades_does_not_ship_its_equal(slip, higher_is_better):
    for seed in SEEDS:
        rng, truth, judged = pool(seed, (0.7, 0.7))
        grades = np.array(SLIPS[slip](rng, *truth))
        grades, judged = (each if higher_is_better else 1 - each for each in (grades, judged))
        result = Audit(*judged, human=tuple(grades), scope="set", higher_is_better=higher_is_better).result()
        assert result.verdict == "better" and "unrelated-grades" in codes(result)


def test_nor_does_it_win_a_ranking():
    _, (old, _), judged = pool(0, (0.7, 0.7))
    ranking = Ranking({"a": judged[0], "b": judged[1]}, human={"a": old, "b": np.ones(ITEMS)})
    assert ranking.result().best == ("b",) and "unrelated-grades" in codes(ranking.result())


JUDGES = {
    "good": lambda rng, judged: judged,
    "guessing": lambda rng, judged: rng.random((2, ITEMS)),
    "harsh on the candidate": lambda rng, judged: judged * [np.ones(ITEMS), rng.random(ITEMS) < 0.7],
    "failing the candidate throughout": lambda rng, judged: judged * [[1], [0]],
    "passing the candidate throughout": lambda rng, judged: np.maximum(judged, [[0], [1]]),
}


@pytest.mark.parametrize(
    ("judge", "accuracies"),
    [*((judge, (0.5, 0.7)) for judge in JUDGES), ("good", (0.8, 1)), ("good", (0, 0.3))],
)
def test_an_honest_win_is_not_doubted(judge, accuracies):
    for seed in SEEDS:
        rng, truth, judged = pool(seed, accuracies)
        result = Audit(*JUDGES[judge](rng, judged), human=tuple(truth), scope="set").result()
        assert result.verdict == "better" and "unrelated-grades" not in codes(result)
