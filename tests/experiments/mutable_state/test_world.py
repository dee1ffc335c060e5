import numpy as np
import pytest
from scipy.stats import binomtest

from truegain.certification.comparators import paired_agreement
from truegain.certification.law import RecordLaw
from truegain.experiments.mutable_state import population
from truegain.experiments.mutable_state.protocol import REGIMES, Protocol
from truegain.experiments.mutable_state.world import QUERY, Outcome, draw_commands, draw_histories, replay
from truegain.memory.policies import last_write_wins, most_believed

PROTOCOL = Protocol()


def is_plausible(events, rate):
    return binomtest(int(np.sum(events)), np.size(events), rate).pvalue > 1e-3


def test_replay_gives_the_intended_states_only_because_it_checks_versions():
    states, commands = draw_commands(PROTOCOL, 500, np.random.default_rng(0))
    replayed = replay(commands, 500)
    np.testing.assert_array_equal(replayed.states, states)
    assert set(replayed.outcomes) == set(Outcome)
    unchecked = {entity: value for _, _, entity, _, value in commands.tolist()}
    assert [unchecked[entity] for entity in range(500)] != states[:, -1].tolist()


@pytest.mark.parametrize("regime", REGIMES)
def test_histories_follow_the_exact_law(regime):
    drawn = draw_histories(PROTOCOL, regime, 8000, np.random.default_rng(1))
    truth = drawn.states[:, QUERY]
    best = most_believed(population.true_filter(PROTOCOL, regime).belief(drawn.reports))
    accuracy = population.best_accuracy(PROTOCOL, regime)
    assert is_plausible(truth, 0.5)
    assert is_plausible(np.diff(drawn.states) != 0, 0.12)
    assert is_plausible(drawn.audit[truth == 0], 0.45)
    assert is_plausible(drawn.audit[truth == 1], 0.95)
    assert is_plausible(
        last_write_wins(drawn.reports) == truth, population.last_write_accuracy(PROTOCOL, regime)
    )
    assert is_plausible(best == truth, accuracy)
    assert is_plausible(best == drawn.next_anchor, 0.5 + population.anchor_slope(PROTOCOL) * (accuracy - 0.5))


@pytest.mark.parametrize(
    ("regime", "last_write", "best"),
    [("independent", 0.75, 0.9367), ("copied", 0.687, 0.8567), ("delayed", 0.5821, 0.8567)],
)
def test_exact_accuracies_match_a_separate_implementation(regime, last_write, best):
    assert population.last_write_accuracy(PROTOCOL, regime) == pytest.approx(last_write, abs=5e-5)
    assert population.best_accuracy(PROTOCOL, regime) == pytest.approx(best, abs=5e-5)


def test_the_chance_of_fooling_agreement_matches_the_real_test():
    law = RecordLaw([0.5, 0.5], [[0.425, 0.575], [0.175, 0.825]], [0, 1], [1, 1])
    rng = np.random.default_rng(2)
    accepted = [paired_agreement(law.sample(200, rng)).verdict == "better" for _ in range(1000)]
    assert is_plausible(
        accepted, population.chance_agreement_accepts_constant_one(Protocol(calibration=200), "independent")
    )


@pytest.mark.parametrize(
    "changes", [{"runs": 0}, {"test": 1}, {"alpha": 0.5}, {"audit_rates": (0.9, 0.1)}, {"accuracies": (0.8,)}]
)
def test_a_bad_protocol_names_its_field(changes):
    with pytest.raises(ValueError, match=next(iter(changes))):
        Protocol(**changes)


@pytest.mark.parametrize(
    ("regime", "share"),
    [
        ("independent", (93.67 - 90.41) / (93.67 - 75)),
        ("copied", (85.67 - 80.02) / (85.67 - 68.70)),
        ("delayed", (85.67 - 80.02 + 68.70 - 58.21) / (85.67 - 58.21)),
    ],
)
def test_time_gets_the_earlier_snapshots_and_the_late_report(regime, share):
    assert population.share_from_time(Protocol(), regime) == pytest.approx(share, abs=0.002)
