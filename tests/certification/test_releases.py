import numpy as np
import pytest
from support.validity import holds_level

from truegain.certification.budgets import record_law
from truegain.certification.comparators import paired_agreement
from truegain.certification.examples import alarm_law, useless_alarm_law, with_label_chosen_witnesses
from truegain.certification.releases import certify_releases, release_level
from truegain.identification.channel import Channel
from truegain.identification.examples import alarm_population

METHODS = ["hoeffding", "betting"]


@pytest.mark.parametrize("releases", [0, 1, 7, 1000])
def test_the_levels_never_exhaust_the_allowance(releases):
    total = sum(release_level(0.05, t) for t in range(1, releases + 1))
    assert total == pytest.approx(0.05 * releases / (releases + 1))
    assert total < 0.05


def test_spending_holds_the_level_of_a_series_and_a_fixed_level_does_not():
    # Under symmetric noise the sign test is exact, so it has no slack to hide a wrong schedule.
    law = record_law(alarm_population(ringing=0.5), Channel(0.8, [0.5, 0.5]))
    rng = np.random.default_rng(11)
    p_values = np.array(
        [[paired_agreement(law.sample(5000, rng)).p_value for _ in range(10)] for _ in range(300)]
    )
    levels = [release_level(0.05, t) for t in range(1, 11)]
    assert holds_level((p_values <= levels).any(axis=1).sum(), 300, 0.05)
    assert not holds_level((p_values <= 0.05).any(axis=1).sum(), 300, 0.05)


@pytest.mark.parametrize("method", METHODS)
def test_a_series_of_useless_candidates_holds_its_level_unless_witnesses_cheat(method):
    law, rng = useless_alarm_law(), np.random.default_rng(12)
    series = [[law.sample(50_000, rng) for _ in range(3)] for _ in range(50)]

    def errors(all_series):
        return sum(
            any(c.accepted for c in certify_releases(tables, method=method, epsilon=0))
            for tables in all_series
        )

    assert holds_level(errors(series), 50, 0.05)
    assert not holds_level(errors(map(with_label_chosen_witnesses, tables) for tables in series), 50, 0.05)


@pytest.mark.parametrize("method", METHODS)
def test_each_table_is_drawn_after_the_previous_verdict(method):
    verdicts = []

    def tables():
        for release in range(3):
            assert len(verdicts) == release
            yield alarm_law().sample(50_000, release)

    for certificate in certify_releases(tables(), method=method, alpha=0.06, epsilon=0.01):
        verdicts.append(certificate)
    assert [c.alpha for c in verdicts] == pytest.approx([0.03, 0.01, 0.005])
    assert {(c.accepted, c.method, c.epsilon) for c in verdicts} == {(True, method, 0.01)}


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="release"):
        release_level(0.05, 0)
    with pytest.raises(ValueError, match="alpha"):
        certify_releases([], method="hoeffding", alpha=1.5)
