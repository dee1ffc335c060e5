# The public names. lazy_loader reads this file, so a name is exported by adding its line.
from .auditing import Audit as Audit
from .auditing import AuditFamily as AuditFamily
from .auditing import AuditPlan as AuditPlan
from .auditing import AuditResult as AuditResult
from .auditing import Ranking as Ranking
from .auditing import RankingResult as RankingResult
from .auditing import plan_audit as plan_audit
from .certification.certificate import Certificate as Certificate
from .certification.certify import certify as certify
from .certification.diagnosis import Diagnosis as Diagnosis
from .certification.monitor import Monitor as Monitor
from .certification.panel import PanelCertificate as PanelCertificate
from .certification.panel import certify_with_panel as certify_with_panel
from .comparison.candidates import CandidateComparisons as CandidateComparisons
from .comparison.candidates import compare_candidates as compare_candidates
from .comparison.matched import compare as compare
from .comparison.result import MatchedComparison as MatchedComparison
from .core.interval import Interval as Interval
from .core.labels import LabelWarning as LabelWarning
from .core.results import Result as Result
from .core.slices import Slice as Slice
from .core.summary import Names as Names
from .core.summary import Summary as Summary
from .gold.certificate import GoldCertificate as GoldCertificate
from .gold.sampling import sample_disagreements as sample_disagreements
from .gold.sign_test import certify_with_gold as certify_with_gold
from .identification.interval import identified_interval as identified_interval
from .planning.records import Plan as Plan
from .planning.records import plan as plan
from .planning.records import plan_from_pilot as plan_from_pilot
from .workflows.audit_start import start_audit as start_audit
from .workflows.audit_status import AuditStatus as AuditStatus
from .workflows.saved_audit import SavedAudit as SavedAudit
from .workflows.saved_audit import open_audit as open_audit

__version__: str
