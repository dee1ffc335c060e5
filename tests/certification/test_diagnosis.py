import numpy as np
import pytest
from support.validity import holds_level

from truegain.certification.certify import certify_table, make_rule
from truegain.certification.margin import estimate_margin, margin_ceiling, normal_limit
from truegain.experiments.controls.protocol import Control
from truegain.experiments.sharper.null_laws import flattering_world
from truegain.planning.power import acceptance_rate
from truegain.planning.records import upgrade_law


def typical(law, n):
    return law.table(np.rint(law.joint * n))


@pytest.mark.parametrize("method", ["betting", "hoeffding"])
def test_each_kind_of_refusal_is_recognised(method):
    def diagnosis(law, n):
        return certify_table(typical(law, n), method=method).diagnosis

    worse = diagnosis(upgrade_law(0.2, 0.3, win_rate=0.3), 10**5)
    assert (worse.kind, worse.guaranteed) == ("worse", True)
    hidden = Control("beneficial", 3, 0.2, 0.5, 1).law
    assert (diagnosis(hidden, 10**6).kind, diagnosis(hidden, 10**6).guaranteed) == ("not_identified", True)
    assert (diagnosis(hidden, 100).kind, diagnosis(hidden, 100).guaranteed) == ("not_identified", False)
    assert "not a guarantee" in str(diagnosis(hidden, 100))


@pytest.mark.parametrize("method", ["betting", "hoeffding"])
@pytest.mark.parametrize("law", [upgrade_law(0.05, 0.3), Control("beneficial", 2, 0.6, 0.5, 1).law])
def test_the_projected_records_give_about_the_promised_power(method, law):
    diagnosis = certify_table(law.table(np.rint(law.joint * 1000)), method=method).diagnosis
    assert (diagnosis.kind, diagnosis.guaranteed) == ("more_records", False)
    assert 0.68 < acceptance_rate(law, diagnosis.records_needed, method=method, rng=0, repetitions=400) < 0.93


def test_the_ceiling_covers_the_margin_and_the_plug_in_does_not():
    law, rng = flattering_world(3, win_rate=0.6).law, np.random.default_rng(0)
    tables = [law.sample(2000, rng) for _ in range(200)]
    margin = law.margin(0.01)
    assert holds_level(
        sum(margin_ceiling(make_rule(t, 0.1, "betting"), 0.01) < margin for t in tables), 200, 0.1
    )
    assert not holds_level(sum(estimate_margin(t, 0.01).margin < margin for t in tables), 200, 0.1)


def test_the_influence_function_predicts_the_spread_of_the_margin():
    law, rng = Control("beneficial", 3, 0.6, 0.5, 1).law, np.random.default_rng(0)
    margins = [estimate_margin(law.sample(10**5, rng), 0.0).margin for _ in range(1500)]
    assert np.mean(margins) == pytest.approx(law.margin(), rel=0.01)
    assert normal_limit(law) == pytest.approx((2.4865 * np.std(margins) / law.margin()) ** 2 * 10**5, rel=0.1)
