"""Which question an audit answers, a bar as the incumbent, and what keeps a verdict from shipping."""

import json

import numpy as np
import pytest
from support.audits import grade_what_is_wanted, label, make_pool

from truegain.auditing import Audit, AuditFamily
from truegain.core.gate import Status

pytestmark = pytest.mark.filterwarnings("error")
SCOPES = ["population", "set"]
POOL = make_pool(0.25, items=600)


def codes(result):
    return [blocker.code for blocker in result.gate.standing]


@pytest.mark.parametrize("scope", SCOPES)
def test_the_report_opens_with_what_to_do_and_names_its_question_and_level(scope):
    audit = Audit(*POOL.judged, scope=scope, alpha=0.025)
    assert audit.result().summary().action == "Do not ship yet: label more items"
    label(audit, POOL)
    summary = audit.result().summary()
    assert summary.action == "Ship the candidate" and "2.5%" in summary.statement
    assert scope in dict(summary.facts)["Question"]
    assert json.loads(audit.result().to_json())["scope"] == scope


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize(
    ("bar", "rising", "verdict"),
    [(3.6, True, "better"), (4.7, True, "worse"), (4.7, False, "better"), (3.6, False, "worse")],
)
def test_a_bar_is_met_from_above_or_below(scope, bar, rising, verdict):
    stars = 1 + 4 * POOL.new
    audit = Audit(bar, 1 + 4 * POOL.judged[1], score_range=(1, 5), higher_is_better=rising, scope=scope)
    assert {side for _, side in grade_what_is_wanted(audit, None, stars)} == {"candidate"}
    result = audit.result()
    assert (result.verdict, result.accepted, result.bar) == (verdict, verdict == "better", bar)
    assert stars.mean() in result.scores["candidate"] and bar not in result.scores["candidate"]
    assert (stars.mean() - bar) * (1 if rising else -1) in result.interval
    assert f"is {'above' if bar < 4 else 'below'} the bar of {bar}" in result.summary().statement


@pytest.mark.parametrize("scope", SCOPES)
def test_grades_on_a_reversed_scale_block_until_allowed(scope):
    upside_down = POOL._replace(judged=POOL.judged[::-1])
    for allow, status in [((), Status.PERSON_NEEDED), ("reversed-grades", Status.SHIP)]:
        audit = Audit(*upside_down.judged, scope=scope, allow=allow)
        label(audit, upside_down)
        assert (audit.result().verdict, audit.result().gate.status) == ("better", status)


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("top", [1, 10])
def test_reversed_grades_block_even_if_they_all_came_beforehand(scope, top):
    unsafe = np.arange(300) > 2
    audit = Audit(0.05, top * unsafe, human=~unsafe, higher_is_better=False, scope=scope)
    assert (audit.result().verdict, codes(audit.result())) == ("better", ["reversed-grades"])
    assert Audit(0.05, top * ~unsafe, human=~unsafe, higher_is_better=False, scope=scope)


def test_a_judge_that_guesses_seldom_looks_reversed():
    rng = np.random.default_rng(0)
    results = [Audit(*rng.random((2, 600)), human=POOL[:2], rng=seed).result() for seed in range(40)]
    assert sum(not result for result in results) <= 1


@pytest.mark.parametrize("options", [{}, {"scope": "set"}, {"human_is_random": True}])
def test_a_slice_shown_worse_blocks_a_gain(options):
    harmed = np.arange(600) % 5 < 2
    grades = (1.0 * harmed, 1.0 * ~harmed)
    human = grades if "human_is_random" in options else None
    for allow, standing in [((), ["slice-worse"]), (["slice-worse"], [])]:
        audit = Audit(
            np.zeros(600), np.zeros(600), human=human, by={"law": harmed}, allow=allow, rng=0, **options
        )
        grade_what_is_wanted(audit, *grades)
        result = audit.result()
        assert (result.verdict, codes(result), bool(audit)) == ("better", standing, not standing)
        assert [piece.verdict for piece in result.slices["law"]] == ["worse", "better"]


@pytest.mark.parametrize("scope", SCOPES)
def test_a_family_is_true_only_if_every_candidate_is(scope):
    pools = {"up": make_pool(0.3, 300, seed=1), "down": make_pool(-0.3, 300, seed=1)}
    for names, status in [(["up"], Status.SHIP), (["up", "down"], Status.NOT_CERTIFIED)]:
        human = (pools["up"].old, {name: pools[name].new for name in names})
        candidates = {name: pools[name].judged[1] for name in names}
        family = AuditFamily(pools["up"].judged[0], candidates, human=human, scope=scope)
        assert family.results()["up"] and family.gate.status is status and bool(family) == (len(names) == 1)


def test_an_estimate_outside_the_interval_is_left_there_with_a_note():
    audit = Audit(np.zeros(200), np.zeros(200), budget=200, alpha=0.4)
    for rank, item in enumerate(audit.next_items(150)):
        audit.record(item, preference="candidate" if rank < 5 else "incumbent")
    result = audit.result()
    assert result.estimate < 0 < result.interval.low
    assert any("outside the interval" in note for note in result.summary().notes)


def test_on_a_set_with_no_judge_a_new_model_does_not_get_last_weeks_order():
    nothing = np.zeros((2, 300))
    first, second = Audit(*nothing, scope="set"), Audit(*nothing, scope="set")
    assert list(first.next_items(30)) != list(second.next_items(30))
    assert list(first.next_items(30)) == list(Audit(*nothing, scope="set", rng=first.seed).next_items(30))
    assert Audit(*POOL.judged, scope="set").seed == Audit(*nothing).seed == 0


def test_on_a_set_labelling_can_go_on_to_the_exact_gain():
    audit = Audit(*POOL.judged, scope="set")
    label(audit, POOL)
    assert audit and audit.labels < 100
    audit.go_on()
    assert audit and not audit.finished
    label(audit, POOL, 100)
    assert tuple(audit.result().interval) == pytest.approx([(POOL.new - POOL.old).mean()] * 2)


def test_on_a_set_a_budget_only_pauses_and_a_tolerance_stops_a_near_tie():
    pool = make_pool(0.0, items=600)
    capped, free = (Audit(*pool.judged, scope="set", tolerance=0.15, budget=each) for each in (20, None))
    label(capped, pool, 7)
    assert (capped.labels, capped.result().reason, capped.result().next_budget) == (20, "budget spent", 40)
    capped.extend(600)
    for audit in (capped, free):
        label(audit, pool)
    assert capped.result().interval == free.result().interval
    assert (free.result().reason, free.result().gate.status) == ("within tolerance", Status.NOT_CERTIFIED)


def test_on_a_set_a_preference_is_a_difference_of_the_whole_range():
    graded, preferred = Audit(*POOL.judged, scope="set"), Audit(*POOL.judged, scope="set")
    label(graded, POOL)
    while len(items := preferred.next_items()):
        word = ("tie", "candidate", "incumbent")[int(POOL.new[items[0]] - POOL.old[items[0]])]
        preferred.record(items[0], preference=word)
    assert preferred.result() == graded.result()


@pytest.mark.parametrize(
    ("incumbent", "options", "cause"),
    [
        (90, {}, "strictly between"),
        (1.0, {}, "strictly between"),
        (0.1, {"margin": 0.2}, "strictly between"),
        (0.5, {"identical": [0, 0, 1]}, "a bar has no answers"),
        ([0, 1, 0], {"scope": "all"}, "scope"),
        ([0, 1, 0], {"tolerance": 0.1}, "needs scope='set'"),
        ([0, 1, 0], {"allow": "everything"}, "no code"),
        ([0, 1, 0], {"by": ["a", "b", "a"]}, "by must map"),
    ],
)
def test_a_bad_question_is_refused(incumbent, options, cause):
    with pytest.raises(ValueError, match=cause):
        Audit(incumbent, [1, 1, 0], **options)
