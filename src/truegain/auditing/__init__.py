"""The audit: a verdict that holds for any judge, from as few human checks as possible.

`Audit` compares one candidate with the incumbent or a bar, `AuditFamily` several, and `Ranking` finds the
best of many; `plan_audit` forecasts the labels. `design` checks an audit's arguments and gives each
candidate a `contest`, which reads the book of `grades`:

- `comparison`, for a population: `sampling` chooses the items and `betting` weighs the answers;
- `sample_contest`, for a population and grades declared random: `random_sample` has the bets;
- `set_contest`, for a fixed set: `fixed_set`, `set_betting` and `set_comparison` have them.

`findings` makes a contest into a `result`. `simulation` runs many audits at once, and `limit` bounds the
labels that any method needs.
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
