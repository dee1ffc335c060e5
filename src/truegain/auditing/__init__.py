"""The audit: a verdict that holds for any judge, from as few human checks as possible.

`Audit` compares one candidate with the incumbent or a bar, `AuditFamily` several, and `Ranking` finds the
best of many; `plan_audit` forecasts the labels. All three have a `design`, one book of `grades`, and the loop
of `grading`. They differ in each `contest`, which asks for grades and weighs them:

- `population_contest`: `sampling` chooses the items and `betting` weighs the answers;
- `sample_contest`, for a population and grades declared random: `random_sample` has the bets;
- `set_contest` for a pair, and `elimination` for a ranking: `fixed_set` draws and `set_betting` weighs.

`findings` makes a contest into a `result`. `simulation` runs many audits at once, and `limit` bounds the
labels that any method needs.
"""

from truegain.auditing.family import AuditFamily
from truegain.auditing.judges import JudgeSummary
from truegain.auditing.one_candidate import Audit
from truegain.auditing.planning import AuditPlan, plan_audit
from truegain.auditing.ranking import Ranking
from truegain.auditing.ranking_result import RankingResult
from truegain.auditing.result import AuditResult

__all__ = [
    "Audit",
    "AuditFamily",
    "AuditPlan",
    "AuditResult",
    "JudgeSummary",
    "Ranking",
    "RankingResult",
    "plan_audit",
]
