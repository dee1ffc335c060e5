from pathlib import Path

import numpy as np
import pytest
from support.validity import holds_level

from truegain.experiments.sharper.efficiency import (
    DEFAULT,
    PAPER,
    PLAIN,
    RULES,
    SEED,
    TRIALS,
    UNRESTRICTED,
    grid_laws,
    measure,
    one_way_upgrade,
    upgrade_laws,
)
from truegain.experiments.sharper.null_laws import flattering_world
from truegain.experiments.verdicts import Samples
from truegain.planning.power import acceptance_rate


@pytest.mark.parametrize(("rule", "method"), [(PAPER, "hoeffding"), (DEFAULT, "betting")])
def test_the_library_has_the_promised_power_at_the_size_found(rule, method):
    law = one_way_upgrade(0.05)
    n = measure({"law": law}, [rule], trials=8000).loc["law", rule]
    assert acceptance_rate(law, n, method=method, rng=0, repetitions=1500) == pytest.approx(0.8, abs=0.035)


def test_only_witnesses_can_certify_changes_that_run_one_way():
    laws = {"one way": one_way_upgrade(0.05), "both ways": upgrade_laws(0.05)["upgrade-0.05-K2"]}
    found = measure(laws, [UNRESTRICTED, DEFAULT], trials=2000)
    assert np.isnan(found.loc["one way", UNRESTRICTED]) and found.loc["one way", DEFAULT] < 100_000
    assert found.loc["both ways", UNRESTRICTED] == pytest.approx(4_400, rel=0.08)


def test_the_chapter_and_the_benchmark_share_their_settings():
    chapter = (Path(__file__).parents[3] / "notebooks/sharper.md").read_text("utf-8")
    assert f"\nseed = {SEED}\n" in chapter and f"\ntrials = {TRIALS:_} " in chapter
    assert len(grid_laws()) == 29


@pytest.mark.parametrize("name", [PAPER, PLAIN, DEFAULT])
def test_every_rule_keeps_its_level_and_has_power(name):
    null, better, rng = flattering_world().law, flattering_world(win_rate=0.7).law, np.random.default_rng(0)
    assert holds_level(RULES[name](Samples.draw(null, 5000, 200, rng), 0.2).sum(), 200, 0.2)
    assert RULES[name](Samples.draw(better, 10**5, 1, rng), 0.05).all()


def test_the_comparison_gives_the_known_sample_sizes():
    name, law = next(iter(upgrade_laws(0.05).items()))
    found = measure({name: law}, [PAPER, PLAIN, DEFAULT], trials=1000).iloc[0]
    assert found[PAPER] == pytest.approx(163_000, rel=0.05)
    assert found[PLAIN] == pytest.approx(3_500, rel=0.12)
    assert found[DEFAULT] < found[PAPER] / 44
