from pathlib import Path

import numpy as np
import pytest

from truegain.experiments.separation.measurement import (
    ELLS,
    TASKS,
    records_needed,
    reported_curve,
    separation_curve,
    trial,
)
from truegain.separation.divergence import ORIENTATION, SCALE, fewest_records
from truegain.separation.procedures import (
    binomial_records,
    moment_learner,
    oriented_source_estimator,
    source_estimator,
    success_probability,
)
from truegain.separation.worlds import family_world, orientation_pair, scale_pair

REFERENCE = {
    "learn": (11_959, 47_837, 191_351, 765_401),
    "certify": (1.17e7, 4.65e7, 1.87e8, 7.46e8),
    "calibrate": (2.23e7, 3.57e8, 5.71e9, 9.14e10),
    "calibrate_oriented": (6.87e6, 1.10e8, 1.76e9, 2.81e10),
}


@pytest.fixture(scope="module")
def curves():
    return {task: separation_curve(task, ELLS[:4], rng=0) for task in TASKS}


def test_binomial_sums_give_the_reference_sizes():
    learn = tuple(binomial_records(moment_learner(), orientation_pair(ell)) for ell in ELLS[:4])
    calibrate = [binomial_records(source_estimator(ell), scale_pair(ell)) for ell in ELLS[:4]]
    assert learn == REFERENCE["learn"]
    assert calibrate == pytest.approx(REFERENCE["calibrate"], rel=2e-3)


@pytest.mark.parametrize(("task", "slope"), list(zip(TASKS, (-2, -2, -4, -4), strict=True)))
def test_simulation_gives_the_reference_sizes_and_slopes(curves, task, slope):
    assert curves[task].records == pytest.approx(REFERENCE[task], rel=0.08)
    assert curves[task].slope == pytest.approx(slope, abs=0.05)
    floor = fewest_records((ORIENTATION if slope == -2 else SCALE).kl(ELLS[0]), failure=0.1)
    assert curves[task].records[0] > floor


def test_calibrating_can_be_cheaper_than_certifying_until_the_curves_cross(curves):
    certify, oriented = curves["certify"], curves["calibrate_oriented"]
    assert oriented.records[0] < certify.records[0]
    crossing = certify.crossing(oriented)
    assert crossing == pytest.approx(0.096, abs=0.003)
    assert certify.fitted(crossing) == pytest.approx(oriented.fitted(crossing))


@pytest.mark.parametrize(("ell", "n"), [("1/8", 10**7), ("1/256", 10**13)])
def test_trials_follow_the_binomial_law_even_at_huge_sizes(ell, n):
    succeeds, rng = trial("calibrate", ell), np.random.default_rng(0)
    expected = success_probability(source_estimator(ell), family_world(ell, scale=1.5), n)
    assert np.mean([succeeds(n, rng) for _ in range(10_000)]) == pytest.approx(expected, abs=0.014)


def test_the_binomial_law_agrees_with_enumeration_of_one_record():
    world, learner = family_world("1/8", orientation=-1), moment_learner()
    single_records = np.eye(128, dtype=int).reshape(128, 64, 2)
    right = np.array([learner(counts) == -1 for counts in single_records])
    assert success_probability(learner, world, 1) == pytest.approx(float(world.record_law.ravel() @ right))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: records_needed("guess", "1/8", rng=0), "task must be one of learn, certify"),
        (lambda: records_needed("learn", "1/8", rng=0, success=0.5), "success must"),
        (lambda: records_needed("calibrate", "1e-6", rng=0, trials=50), "too small"),
        (lambda: separation_curve("learn", ["1/8", 0.125, "1/16"], rng=0), "three different"),
        (lambda: success_probability(oriented_source_estimator("1/8"), family_world("1/8"), 5), "rule must"),
        (lambda: binomial_records(source_estimator("1e-6"), scale_pair("1e-6")), "too close"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_chapter_and_the_scorecard_share_their_settings():
    chapter = (Path(__file__).parents[3] / "notebooks/separation.md").read_text(encoding="utf-8")
    for name, default in reported_curve.__kwdefaults__.items():
        assert f"\n{name} = {default}\n" in chapter
