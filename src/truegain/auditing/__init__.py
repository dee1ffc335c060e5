"""The audit: a verdict that holds for any judge, from as few human checks as possible.

`Audit` compares one candidate with the incumbent and `AuditFamily` several; `plan_audit` suggests a budget.
Beneath them, `sampling` chooses the items, `betting` weighs the answers and `comparison` joins the two.
`simulation` runs many audits at once, and `limit` bounds the labels that any method needs.
"""

from truegain.auditing.audit import Audit
from truegain.auditing.family import AuditFamily
from truegain.auditing.judges import JudgeSummary
from truegain.auditing.planning import AuditPlan, plan_audit
from truegain.auditing.ranking import Ranking
from truegain.auditing.ranking_result import RankingResult
from truegain.auditing.result import AuditResult
from truegain.auditing.strategy import STRATEGY

__all__ = [
    "STRATEGY",
    "Audit",
    "AuditFamily",
    "AuditPlan",
    "AuditResult",
    "JudgeSummary",
    "Ranking",
    "RankingResult",
    "plan_audit",
]
