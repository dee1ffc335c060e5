import sqlite3
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from support.governed_memory import receipt_for, registered

from truegain.certification.tabulation import tabulate
from truegain.evidence.decision_log import DecisionLog, ReusedCalibrationError
from truegain.evidence.fingerprints import fingerprint
from truegain.evidence.receipts import AlteredReceiptError

FROZEN = Path(__file__).parent / "fixtures" / "log-v1.sql"
TABLE = tabulate([0, 0, 1], [0, 1, 1], [0, 1, 1])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.db"


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def register_ids(log, ids):
    return log.register(receipt_for(log, calibration=fingerprint(TABLE, records=ids)), record_ids=ids)


def test_spending_follows_the_schedule_across_restarts_and_counts_refusals(path):
    DecisionLog(path, alpha=0.1).close()
    for release in range(1, 7):
        with DecisionLog(path) as log:
            assert log.next_alpha == pytest.approx(Fraction(1, 10 * release * (release + 1)))
            receipt = receipt_for(log, better=release % 2 == 0)
            assert log.release_of(receipt) is None
            assert log.register(receipt) == log.release_of(receipt) == release
            assert log.spent == pytest.approx(Fraction(release, 10 * (release + 1)))
            assert log.receipts()[-1] == receipt


def test_overspending_and_altered_receipts_spend_nothing(path):
    with DecisionLog(path) as log:
        with pytest.raises(ValueError, match=r"level 0\.05, but the next release may spend only 0\.025"):
            log.register(receipt_for(log, alpha=0.05))
        with pytest.raises(AlteredReceiptError):
            log.register(replace(receipt_for(log), candidate="other"))
        assert (log.receipts(), log.spent, log.next_alpha) == ([], 0, 0.025)


def test_a_reordered_copy_is_refused_after_a_restart(path):
    with DecisionLog(path) as log:
        registered(log, calibration=fingerprint(TABLE), better=False)
    reordered = tabulate([1, 0, 0], [1, 1, 0], [1, 1, 0])
    with DecisionLog(path) as log, pytest.raises(ReusedCalibrationError, match="served release 1"):
        registered(log, calibration=fingerprint(reordered))


def test_ids_admit_a_fresh_twin_and_refuse_any_overlap(path):
    with DecisionLog(path) as log:
        assert register_ids(log, ["a", "b", "c"]) == 1
        assert register_ids(log, ["d", "e", "f'); --"]) == 2
    with DecisionLog(path) as log:
        with pytest.raises(ReusedCalibrationError, match=r"1 of these 3 records .* 'e' in release 2"):
            register_ids(log, ["g", "e", "h"])
        assert register_ids(log, ["g", "h", "i"]) == 3


def test_ids_must_be_distinct_and_be_the_receipts_own(path):
    with DecisionLog(path) as log:
        with pytest.raises(ValueError, match="must be distinct"):
            register_ids(log, [1, 1, 2])
        with pytest.raises(ValueError, match="not the records"):
            log.register(receipt_for(log), record_ids=[1, 2, 3])


def test_the_total_error_cannot_be_changed(path):
    DecisionLog(path).close()
    with pytest.raises(ValueError, match=r"created with 0\.05"):
        DecisionLog(path, alpha=0.5)


def test_version_1_keeps_opening_and_a_later_version_is_refused(path):
    run_sql(path, FROZEN.read_text())
    with DecisionLog(path) as log:
        assert [receipt.verdict["accepted"] for receipt in log.receipts()] == [False, True]
        assert [(delta.release, delta.applied) for delta in log.deltas()] == [(1, False), (2, True)]
        assert log.deltas()[1].posterior == {"Oslo": 0.9, "Lima": 0.1}
        assert log.next_alpha == pytest.approx(0.05 / 12)
        with pytest.raises(ReusedCalibrationError):
            register_ids(log, ["c", "d", "e"])
    run_sql(path, "UPDATE truegain_log SET version = 2")
    with pytest.raises(ValueError, match="has version 2; this truegain reads version 1"):
        DecisionLog(path)


def test_a_file_that_is_no_database_is_named_and_left_alone(path):
    path.write_text("notes " * 100)
    with pytest.raises(ValueError, match=r"log\.db: file is not a database"):
        DecisionLog(path)
    assert path.read_text() == "notes " * 100
