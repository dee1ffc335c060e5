from dataclasses import replace

import numpy as np
import pytest

import truegain
from truegain.publishing.explorers import records, replays
from truegain.publishing.explorers.bias import BIAS, SIGNAL, WIN_RATE, bias_explorer


@pytest.fixture(scope="module")
def judge():
    return bias_explorer()


def test_the_band_holds_the_true_gain_and_stays_on_the_chart(judge):
    true, naive, band = (series.values for series in judge.series)
    assert ((band[..., 0] <= true) & (true <= band[..., 1])).all()
    assert max(np.abs(band).max(), np.abs(naive).max()) <= judge.y.ticks[-1]


def test_certifying_is_promised_exactly_under_the_binary_sign_condition(judge):
    bias, signal, win_rate = np.meshgrid(BIAS.values, SIGNAL.values, WIN_RATE.values, indexing="ij")
    identified = signal * (2 * win_rate - 1.05) - (1 - signal) * (1 - bias) > 1e-9
    assert ((np.char.find(judge.messages, "enough records") >= 0) == identified).all()


def test_a_value_off_the_slider_is_named(judge):
    with pytest.raises(ValueError, match="Signal must be one of"):
        judge.at(0.5, 0.85, 0.8)


def test_text_stays_text(judge):
    assert "<b>" not in replace(judge, title="<b>", messages=np.full(judge.messages.shape, '"><b>')).html()


def test_the_surface_agrees_with_the_planner_between_the_simulated_settings():
    cost = records.records_explorer(win_rate=0.8, power=0.9, alpha=0.01)
    assert (0.07, 0.55) not in records.SIMULATED
    setting = {"disagreement": 0.07, "noise": 0.55, "win_rate": 0.8, "power": 0.9, "alpha": 0.01}
    planned = [truegain.plan(**setting, method=method).records for method in ("hoeffding", "betting")]
    assert list(cost.at(0.07, 0.55).values()) == pytest.approx(planned, rel=0.12)
    for series in cost.series:
        assert (np.diff(series.values, axis=0) < 0).all()
        assert (np.diff(series.values, axis=1) >= 0).all()
        assert cost.y.ticks[0] <= series.values.min() <= series.values.max() <= cost.y.ticks[-1]


def test_a_candidate_with_no_gain_is_refused():
    with pytest.raises(ValueError, match="win_rate must be"):
        records.records_explorer(win_rate=0.5)


def test_a_replay_shows_the_audit_as_it_stood_after_so_many_labels():
    law = replays.votes(0.5, -12)
    assert law.gain == pytest.approx(-0.12)
    results = replays.replay(law, 0.05, seed=0)
    assert [result.labels for result in results] == [
        min(n, results[-1].labels) for n in replays.LABELS.values
    ]
    assert [result.finished for result in results] == [n >= results[-1].labels for n in replays.LABELS.values]


def test_the_judge_changes_and_the_votes_do_not():
    laws = [replays.votes(quality, 12) for quality in replays.QUALITY.values]
    drawn = [law.difference[law.draw(500, np.random.default_rng(0))] for law in laws]
    assert (np.array(drawn) == drawn[0]).all()
