import json

import numpy as np
import pytest
from support.validity import holds_level

from truegain.certification.certify import accepts, certify
from truegain.certification.panel import certify_with_panel
from truegain.experiments.panel.worlds import Judge, draw, true_gain

MIXED = {"sound": Judge(0.7), "copier": Judge(0.7, copying=0.3), "flatterer": Judge(0.7, copying=0.5)}
SOUND = {"weak": Judge(0.5), "strong": Judge(0.9, (0.5, 0.3, 0.2))}


def panel_of(sample, epsilon=0, **options):
    return certify_with_panel(
        sample.incumbent, sample.candidate, sample.reports, counts=sample.counts, epsilon=epsilon, **options
    )


def test_one_sound_judge_keeps_the_level_and_a_majority_vote_does_not():
    rng, trials, alpha = np.random.default_rng(0), 60, 0.2
    panels = [panel_of(draw(MIXED, 2000, win_rate=0.5, rng=rng), alpha=alpha) for _ in range(trials)]
    assert holds_level(sum(map(bool, panels)), trials, alpha)
    assert holds_level(sum(0 not in panel.interval for panel in panels), trials, 2 * alpha)
    assert not holds_level(sum(len(panel.dissenting) <= 1 for panel in panels), trials, alpha)


@pytest.mark.parametrize("seed", range(8))
def test_the_panel_is_its_least_favourable_judge(seed):
    rng = np.random.default_rng(seed)
    sample = draw(MIXED | SOUND, 1500, win_rate=rng.uniform(0.2, 1), rng=rng)
    panel = panel_of(sample)
    alone = [
        certify(sample.incumbent, sample.candidate, report, counts=sample.counts, epsilon=0)
        for report in sample.reports.values()
    ]
    assert panel.accepted == all(alone) == (panel.interval.low > 0)
    assert tuple(panel.interval) == (
        min(one.interval.low for one in alone),
        max(one.interval.high for one in alone),
    )
    assert (panel.epsilon_max is None) == (not panel.accepted)


def test_the_verdict_changes_at_epsilon_max():
    sample = draw(SOUND, 5000, win_rate=0.9, rng=np.random.default_rng(0))
    panel = panel_of(sample)
    assert true_gain(0.9) in panel.interval
    assert panel_of(sample, epsilon=0.999 * panel.epsilon_max)
    assert panel_of(sample, epsilon=1.001 * panel.epsilon_max).dissenting == ("weak",)
    assert accepts(sample.table("strong"), epsilon=1.001 * panel.epsilon_max)


def test_worse_needs_every_judge_too():
    rng = np.random.default_rng(0)
    assert panel_of(draw(SOUND, 5000, win_rate=0.1, rng=rng)).verdict == "worse"
    split = panel_of(draw(SOUND | {"flatterer": Judge(0.7, copying=0.8)}, 5000, win_rate=0.1, rng=rng))
    assert split.verdict == "undecided"
    assert split.gate.status == 1


def test_every_form_states_the_weaker_assumption_and_names_the_judges():
    panel = panel_of(draw(SOUND, 5000, win_rate=0.9, rng=np.random.default_rng(0)))
    for text in (panel.to_text(), panel.to_markdown(), panel.to_html(), panel.to_json()):
        assert "At least one of the judges" in text
        assert "weak" in text
    assert list(json.loads(panel.to_json())["judges"]) == list(SOUND)


@pytest.mark.parametrize("reports", [{}, [[0, 1]], {1: [0, 1]}])
def test_the_judges_must_be_named(reports):
    with pytest.raises(ValueError, match="reports must map"):
        certify_with_panel([0, 1], [1, 1], reports)


def test_an_error_names_the_judge():
    with pytest.raises(ValueError, match="with the judge 'short'"):
        certify_with_panel([0, 1], [1, 1], {"whole": [0, 1], "short": [0]})


def test_a_notebook_without_html_shows_the_summary_and_not_the_fields():
    formatters = pytest.importorskip("IPython.core.formatters")
    panel = panel_of(draw(SOUND, 500, win_rate=0.9, rng=np.random.default_rng(0)))
    shown, _ = formatters.DisplayFormatter().format(panel)
    assert shown["text/plain"] == panel.to_text()
    assert "<table" in shown["text/html"]
