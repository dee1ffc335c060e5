"""Judging the locked proposals against last-write-wins on the pinned audit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.certification.certify import certify_table
from truegain.certification.comparators import paired_agreement, unrestricted_certificate
from truegain.certification.table import CountTable
from truegain.certification.tabulation import tabulate
from truegain.evidence.fingerprints import fingerprint
from truegain.evidence.receipts import Receipt, issue_receipt
from truegain.experiments.mutable_state.selection import HARMFUL, INCUMBENT, LockedPolicies
from truegain.memory import policies
from truegain.memory.reports import Reports

RULES = ("agreement", "unrestricted", "paper")


def audit_tables(locked: LockedPolicies, reports: Reports, audit: NDArray[np.int8]) -> dict[str, CountTable]:
    """The calibration counts of the selected policy and of the harmful one, with the default witnesses."""
    proposals = {"selected": locked.answer(locked.selected, reports), HARMFUL: policies.constant(reports, 1)}
    incumbent = policies.last_write_wins(reports)
    return {name: tabulate(incumbent, answers, audit, classes=(0, 1)) for name, answers in proposals.items()}


def verdicts(table: CountTable, alpha: float) -> dict[str, dict[str, Any]]:
    """Three separate tests at level `alpha`. Only the unrestricted certificate governs the memory."""
    return {
        "agreement": paired_agreement(table, alpha=alpha).to_dict(),
        "unrestricted": unrestricted_certificate(table, alpha=alpha).to_dict(),
        "paper": certify_table(table, alpha=alpha, epsilon=0, method="hoeffding").to_dict(),
    }


def judge(
    locked: LockedPolicies, reports: Reports, audit: NDArray[np.int8], alpha: float
) -> tuple[dict[str, Any], Receipt]:
    """Every verdict on both proposals, and the receipt for the selected one."""
    tables = audit_tables(locked, reports, audit)
    certificates = {name: verdicts(table, alpha) for name, table in tables.items()}
    records = np.column_stack([reports.in_arrival_order(), audit])
    receipt = issue_receipt(
        certificates["selected"]["unrestricted"],
        candidate=locked.identifier,
        incumbent=INCUMBENT,
        calibration=fingerprint(tables["selected"], records=records),
    )
    return certificates, receipt
