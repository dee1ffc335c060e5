import doctest
import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from support.governed_memory import create_memory, governed, receipt_for, registered

from truegain.evidence.proposals import Proposal
from truegain.evidence.receipts import AlteredReceiptError, issue_receipt
from truegain.memory.adapter import NousAdapter, PolicyMismatchError, StaleSnapshotError, open_offline_memory

REVISED = {"Oslo": 0.9, "Lima": 0.1}


@pytest.fixture
def path(tmp_path):
    return create_memory(tmp_path / "memory.db")


@pytest.fixture
def adapter(path):
    with governed(path) as opened:
        yield opened


def propose(adapter, entity="Ada", distribution=REVISED, policy="filter", **options):
    return Proposal(adapter.snapshot(entity, "location"), distribution, policy=policy, **options)


def nous_part(path):
    """Nous's schema, and its rows apart from Ada's Dimension."""
    with closing(sqlite3.connect(path)) as connection:
        lines = list(connection.iterdump())
    ada = """INSERT INTO "dimensions" VALUES('Ada.location'"""
    return [line for line in lines if "truegain_" not in line and not line.startswith(ada)]


@pytest.mark.parametrize("method", ["hoeffding", "betting"])
@pytest.mark.parametrize("better", [True, False])
def test_the_receipt_decides_and_the_decision_survives_a_restart(path, method, better):
    before = nous_part(path)
    with governed(path) as adapter:
        prior = adapter.memory.predict("Ada", "location")
        delta = adapter.decide(propose(adapter), registered(adapter.log, better=better, method=method))
        expected = pytest.approx(REVISED if better else prior)
        assert (delta.applied, delta.release) == (better, 1)
        assert delta.prior == pytest.approx(prior)
        assert delta.posterior == expected
        assert adapter.memory.predict("Ada", "location") == expected
    with governed(path) as adapter:
        assert adapter.memory.predict("Ada", "location") == expected
        assert adapter.log.deltas() == adapter.log.deltas("Ada.location") == [delta]
        assert adapter.log.deltas("Ben.location") == []
    assert nous_part(path) == before


def test_an_earlier_releases_acceptance_on_a_judge_alone_revises_nothing(adapter):
    new = receipt_for(adapter.log)
    verdict = {name: value for name, value in new.verdict.items() if name != "blockers"}
    old = issue_receipt(verdict, candidate="filter", incumbent="native", calibration=new.calibration)
    adapter.log.register(old)
    assert old.verdict["accepted"] and not adapter.decide(propose(adapter), old).applied


def test_nous_carries_on_from_the_revised_belief(adapter):
    adapter.decide(propose(adapter), registered(adapter.log))
    (observed,) = adapter.memory.observe("Ada lives in Lima", reliability=0.9)
    assert observed.prior == REVISED
    assert observed.posterior == pytest.approx({"Oslo": 0.5, "Lima": 0.5})


@pytest.mark.parametrize("better", [True, False])
@pytest.mark.parametrize(
    "change", [lambda memory: memory.observe("Ada lives in Rome"), lambda memory: memory.apply_decay()]
)
def test_a_stale_snapshot_is_rejected(adapter, change, better):
    proposal = propose(adapter)
    change(adapter.memory)
    current = adapter.memory.predict("Ada", "location")
    with pytest.raises(StaleSnapshotError, match=r"Ada\.location has changed"):
        adapter.decide(proposal, registered(adapter.log, better=better))
    assert adapter.memory.predict("Ada", "location") == current
    assert adapter.log.deltas() == []


def test_an_observation_that_moves_nothing_still_makes_a_snapshot_stale(adapter):
    for _ in range(3):
        adapter.memory.observe("Ben lives in Oslo")
    proposal = propose(adapter, "Ben")
    adapter.memory.observe("Ben lives in Oslo")
    assert adapter.snapshot("Ben", "location").distribution == proposal.snapshot.distribution
    with pytest.raises(StaleSnapshotError):
        adapter.decide(proposal, registered(adapter.log))


def test_changing_and_changing_back_makes_a_snapshot_stale(adapter):
    forward, old = registered(adapter.log), propose(adapter)
    adapter.decide(propose(adapter), forward)
    back = propose(adapter, distribution=old.snapshot.distribution, policy="native")
    adapter.decide(back, registered(adapter.log, candidate="native", incumbent="filter"))
    assert replace(adapter.snapshot("Ada", "location"), revisions=0) == old.snapshot
    with pytest.raises(StaleSnapshotError):
        adapter.decide(old, forward)


def test_reading_and_declining_leave_a_snapshot_fresh(adapter):
    proposal = propose(adapter)
    adapter.memory.world_model.get_dimension("Ada.location").get_probability("Oslo")
    adapter.memory.world_model.save_dimension("Ada.location")
    adapter.decide(propose(adapter), registered(adapter.log, better=False))
    assert adapter.decide(proposal, registered(adapter.log)).applied


def test_mismatched_altered_and_unregistered_receipts_are_rejected(adapter):
    proposal, refusal = propose(adapter), registered(adapter.log, better=False)
    with pytest.raises(PolicyMismatchError, match="candidate is 'other'"):
        adapter.decide(proposal, registered(adapter.log, candidate="other"))
    with pytest.raises(PolicyMismatchError, match="incumbent is 'other'"):
        adapter.decide(proposal, registered(adapter.log, incumbent="other"))
    with pytest.raises(AlteredReceiptError):
        adapter.decide(proposal, replace(refusal, verdict={**refusal.verdict, "accepted": True}))
    with pytest.raises(ValueError, match="not in this memory's log"):
        adapter.decide(proposal, receipt_for(adapter.log))
    assert adapter.snapshot("Ada", "location") == proposal.snapshot
    assert adapter.log.deltas() == []


def test_a_revision_is_the_incumbent_until_the_next_observation(adapter):
    adapter.decide(propose(adapter), registered(adapter.log))
    against_native = registered(adapter.log, candidate="third")
    with pytest.raises(PolicyMismatchError, match="holds the answer of 'filter'"):
        adapter.decide(propose(adapter, policy="third"), against_native)
    adapter.memory.observe("Ada lives in Rome")
    assert adapter.decide(propose(adapter, policy="third"), against_native).applied


def test_a_retry_returns_the_recorded_decision_and_writes_nothing(adapter):
    receipt, proposal = registered(adapter.log), propose(adapter, id="move-1")
    delta = adapter.decide(proposal, receipt)
    adapter.memory.observe("Ada lives in Rome")
    later = adapter.snapshot("Ada", "location")
    assert adapter.decide(proposal, receipt) == delta
    assert adapter.snapshot("Ada", "location") == later
    with pytest.raises(ValueError, match="'move-1' was used for another"):
        adapter.decide(propose(adapter, "Ben", id="move-1"), receipt)
    assert adapter.log.deltas() == [delta]


def test_one_stale_proposal_undoes_its_whole_batch(adapter):
    receipt, batch = registered(adapter.log), [propose(adapter), propose(adapter, "Ben")]
    adapter.memory.observe("Ben lives in Rome")
    with pytest.raises(StaleSnapshotError, match="Ben"):
        adapter.decide_all(batch, receipt)
    assert adapter.memory.predict("Ada", "location") == batch[0].snapshot.distribution
    assert adapter.log.deltas() == []


def test_the_loser_of_a_race_builds_on_the_winner(path):
    with governed(path) as winner, governed(path) as loser:
        receipt, late = registered(winner.log), propose(loser, distribution={"Rome": 1.0})
        winner.decide(propose(winner), receipt)
        with pytest.raises(StaleSnapshotError):
            loser.decide(late, receipt)
        assert loser.memory.observe("Ada lives in Oslo")[0].prior == REVISED


def test_a_snapshot_finds_a_dimension_that_another_writer_created(path):
    with governed(path) as first, governed(path) as second:
        first.memory.observe("Cy lives in Rome")
        assert second.snapshot("Cy", "location").observations == 1
        assert second.memory.predict("Cy", "location") == first.memory.predict("Cy", "location")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distribution": {"Oslo": 0.5}}, "distribution must sum to one"),
        ({"distribution": {"Oslo": float("nan")}}, "distribution has a missing"),
        ({"distribution": {0: 1.0}}, "as text"),
        ({"policy": ""}, "policy must be non-empty text"),
        ({"entity": "Nobody'; --"}, "no Dimension"),
    ],
)
def test_bad_proposals_are_named(adapter, options, message):
    with pytest.raises(ValueError, match=message):
        propose(adapter, **options)


def test_arguments_of_the_wrong_kind_are_named(adapter):
    receipt, proposal = registered(adapter.log), propose(adapter)
    with pytest.raises(ValueError, match="receipt must be a Receipt"):
        adapter.decide(proposal, receipt.to_dict())
    with pytest.raises(ValueError, match="receipt must be a Receipt"):
        adapter.log.register(receipt.to_dict())
    with pytest.raises(ValueError, match="proposal must be a Proposal"):
        adapter.decide(proposal.snapshot, receipt)
    with pytest.raises(ValueError, match="timestamp must be finite"):
        adapter.decide(proposal, receipt, timestamp=float("nan"))


def test_a_memory_without_a_file_is_refused():
    with closing(open_offline_memory(":memory:")) as memory, pytest.raises(ValueError, match="in a file"):
        NousAdapter(memory, incumbent="native")


def test_an_offline_memory_is_silent_and_ignores_a_service_key(monkeypatch, capsys):
    monkeypatch.setenv("OPENROUTER_API_KEY", "placeholder")
    with closing(open_offline_memory(":memory:")) as memory:
        assert memory.query_rewriter is None
    assert os.environ["OPENROUTER_API_KEY"] == "placeholder"
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(("budget", "failures"), [(", epsilon=0", 0), ("", 1)])
def test_the_example_revises_the_memory_only_under_a_stated_budget(tmp_path, monkeypatch, budget, failures):
    monkeypatch.chdir(tmp_path)
    text, runner = NousAdapter.__doc__.replace(", epsilon=0", budget), doctest.DocTestRunner()
    example = doctest.DocTestParser().get_doctest(text, {}, "example", None, 0)
    assert runner.run(example, clear_globs=False).failed == failures
    assert example.globs["receipt"].accepted == (not failures)


def test_a_proposal_rebuilt_from_a_new_snapshot_is_a_retry(path):
    with governed(path) as adapter:
        delta = adapter.decide(propose(adapter, id="move-1"), registered(adapter.log))
    with governed(path) as adapter:
        (receipt,) = adapter.log.receipts()
        assert adapter.decide(propose(adapter, id="move-1"), receipt) == delta
        adapter.memory.observe("Ada lives in Rome")
        assert adapter.decide(propose(adapter, id="move-1"), receipt) == delta
        with pytest.raises(ValueError, match="'move-1' was used for another"):
            adapter.decide(propose(adapter, distribution={"Lima": 1.0}, id="move-1"), receipt)
        assert adapter.log.deltas() == [delta]
        assert "Rome" in adapter.memory.predict("Ada", "location")


@pytest.mark.parametrize(
    ("entity", "overwrite"),
    [("Ada", lambda memory: memory.apply_decay()), ("Cy", lambda memory: memory.predict("Cy", "location"))],
)
def test_a_revision_that_an_old_cache_overwrote_can_be_made_again(path, adapter, entity, overwrite):
    receipt = registered(adapter.log)
    with closing(open_offline_memory(path)) as other:
        adapter.memory.observe("Cy lives in Oslo")
        adapter.decide(propose(adapter, entity, {"Rome": 1.0}), receipt)
        overwrite(other)
    again = propose(adapter, entity, {"Rome": 1.0})
    assert again.snapshot.incumbent == "native"
    assert adapter.decide(again, receipt).applied


def test_decay_leaves_a_revision_the_incumbent(adapter):
    adapter.decide(propose(adapter), registered(adapter.log), timestamp=2.0)
    adapter.memory.apply_decay()
    snapshot = adapter.snapshot("Ada", "location")
    assert snapshot.distribution != REVISED
    assert snapshot.incumbent == "filter"
