"""An audit under way must ask for the same items, and reach the same bits, on every platform and version."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from truegain.auditing import Audit
from truegain.auditing.portable import log, random_bits, uniforms

FROZEN = Path(__file__).with_name("frozen_audits.json")


def replay(strategy, intricate):
    """Audit a fixed pool. The intricate case has two judges, gaps, clusters, a margin and two extensions."""
    draws = uniforms(7, "example", 8 * 900).reshape(8, 900)
    old, new = np.floor(1 + 4.5 * draws[0]), np.minimum(np.floor(1.4 + 4.5 * draws[1]), 5)
    judged = [np.column_stack([grade + 2 * draws[2 + k], draws[4 + k]]) for k, grade in enumerate((old, new))]
    options = {"score_range": (1, 5), "rng": 11, "strategy": strategy}
    first, larger = (12, [24, 96]) if intricate else (90, [])
    if strategy == "open-1":
        first, larger = None, []
    if intricate:
        judged[0][draws[6] < 0.1, 0] = np.nan
        same = (old == new) & (draws[7] < 0.5)
        audit = Audit(
            *judged, budget=first, margin=0.1, identical=same, clusters=np.arange(900) // 2, **options
        )
    else:
        audit = Audit(judged[0][:, 0], judged[1][:, 0], budget=first, **options)
    asked = []
    for budget in [*larger, None]:
        while len(items := audit.next_items(5)):
            for item in items[::-1]:
                audit.record(item, incumbent=old[item], candidate=new[item])
            asked += items.tolist()
        if budget and audit.result().verdict == "undecided":
            audit.extend(budget)
    result = audit.result()
    return {"asked": asked, "verdict": result.verdict, "interval": [end.hex() for end in result.interval]}


@pytest.mark.parametrize("case", ["plain", "intricate"])
@pytest.mark.parametrize("strategy", ["paced-1", "paced-2", "open-1"])
def test_a_released_strategy_never_changes(strategy, case):
    assert replay(strategy, case == "intricate") == json.loads(FROZEN.read_text())[strategy][case]


def sample_result():
    draws = uniforms(7, "sample", 4 * 500).reshape(4, 500)
    grades = np.floor(5 * draws[:2]) / 4
    human = np.where(np.arange(500) % 5 == 0, grades, np.nan)
    result = Audit(
        *(grades + draws[2:]), human=tuple(human), human_is_random=True, strategy="sample-1"
    ).result()
    return [[end.hex() for end in interval] for interval in (result.interval, *result.scores.values())]


def test_the_strategy_for_a_random_sample_never_changes():
    assert sample_result() == json.loads(FROZEN.read_text())["sample-1"]


def test_the_draws_are_splitmix64_in_whole_numbers():
    state, expected = int(hashlib.sha256(b"5/order").hexdigest()[:16], 16), []
    for _ in range(4):
        state = bits = (state + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        expected.append(bits ^ bits >> 31)
    assert random_bits(5, "order", 4).tolist() == expected


def test_the_portable_logarithm_is_the_logarithm():
    values = np.concatenate([np.geomspace(1e-300, 1e300, 2001), np.linspace(0.5, 2, 2001)])
    np.testing.assert_allclose(log(values), np.log(values), rtol=2e-15)
