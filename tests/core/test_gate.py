"""Only the gate says "ship", in every result and every form."""

import json
from itertools import product

import pytest

import truegain
from truegain.certification.certify import certify_table
from truegain.certification.releases import certify_releases
from truegain.certification.tabulation import tabulate
from truegain.core.gate import Blocker, Gate, allowing
from truegain.core.summary import Summary
from truegain.evidence.fingerprints import fingerprint
from truegain.evidence.receipts import issue_receipt

COLUMNS = [0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]
COUNTS = [3450, 1550, 1050, 3950]
TABLE = tabulate(*COLUMNS, counts=COUNTS)
BY_A_JUDGE = {
    "certify": lambda **options: truegain.certify(*COLUMNS, counts=COUNTS, **options),
    "table": lambda **options: certify_table(TABLE, **options),
    "panel": lambda **options: truegain.certify_with_panel(
        *COLUMNS[:2], {"a": COLUMNS[2], "b": COLUMNS[2]}, counts=COUNTS, **options
    ),
    "monitor": lambda **options: truegain.Monitor([0, 1], **options).update(*COLUMNS, counts=COUNTS),
}
DOUBTS = {
    "none": (),
    "standing": (Blocker("retried", "Why."),),
    "allowed": (Blocker("retried", "Why.", True),),
}


@pytest.mark.parametrize("route", BY_A_JUDGE.values(), ids=BY_A_JUDGE)
def test_a_judge_alone_gives_the_same_numbers_and_accepts_only_under_a_stated_budget(route):
    unstated, stated = route(), route(epsilon=0)
    assert (unstated.verdict, unstated.gate.status, bool(unstated)) == ("better", 3, False)
    assert [blocker.code for blocker in unstated.blockers] == ["judge-only"]
    assert (unstated.interval, unstated.epsilon_max) == (stated.interval, stated.epsilon_max)
    assert stated.accepted and not stated.blockers and route(allow="judge-only").accepted
    names = {"candidate": "new", "incumbent": "old", "calibration": fingerprint(TABLE)}
    assert not issue_receipt(unstated.to_dict(), **names).accepted
    with pytest.raises(ValueError, match="blocker"):
        issue_receipt(unstated.to_dict() | {"accepted": True}, **names)


def test_a_series_of_releases_needs_a_stated_budget_too():
    series = (certify_releases([TABLE], method="betting", epsilon=epsilon) for epsilon in (None, 0))
    assert [next(each).accepted for each in series] == [False, True]


def test_a_judge_that_shows_no_gain_is_a_plain_refusal():
    result = truegain.certify(*COLUMNS, counts=[3, 2, 1, 4])
    assert (result.gate.status, result.blockers) == (1, ())


@pytest.mark.parametrize(("shown", "finished", "doubt"), list(product([True, False], [True, False], DOUBTS)))
def test_every_form_opens_with_what_to_do_and_says_ship_only_if_the_gate_accepts(shown, finished, doubt):
    gate = Gate(shown, finished, DOUBTS[doubt])
    assert gate.accepted == (shown and doubt != "standing")
    assert (gate.status == 3) == (doubt == "standing" or not (shown or finished))
    summary = Summary("Finding", "Statement.", gate=gate, tone="good")
    fields = json.loads(summary.render("json", {"accepted": True}))
    assert (next(iter(fields)), fields["accepted"], fields["status"]) == (
        "action",
        gate.accepted,
        gate.status,
    )
    for form in ("text", "markdown", "html", "card"):
        page = summary.render(form).lower()
        assert page.index(summary.action.lower()) < page.index("finding")
        assert ("ship the candidate" in page) == gate.accepted
        assert ("retried" in page, "allow=" in page) == (doubt != "none", doubt == "standing")
    assert ('class="good"' in summary.render("html")) == gate.accepted


def test_allowing_marks_only_the_named_codes_and_refuses_unknown_ones():
    blockers = [Blocker("retried", "a"), Blocker("swapped", "b"), Blocker("retried", "a")]
    assert [(each.code, each.allowed) for each in allowing(blockers, "retried")] == [
        ("retried", True),
        ("swapped", False),
    ]
    with pytest.raises(ValueError, match="no code 'all'"):
        allowing(blockers, ["all"])
