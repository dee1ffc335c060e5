"""Is the candidate really more accurate than the incumbent? Finite-sample answers from noisy labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from truegain.auditing import Audit, AuditFamily, AuditPlan, AuditResult, plan_audit
    from truegain.certification.certificate import Certificate
    from truegain.certification.certify import certify
    from truegain.certification.diagnosis import Diagnosis
    from truegain.certification.monitor import Monitor
    from truegain.certification.panel import PanelCertificate, certify_with_panel
    from truegain.comparison.candidates import CandidateComparisons, compare_candidates
    from truegain.comparison.matched import MatchedComparison, compare
    from truegain.core.interval import Interval
    from truegain.core.labels import LabelWarning
    from truegain.core.results import Result
    from truegain.core.slices import Slice
    from truegain.core.summary import Names, Summary
    from truegain.gold.sampling import sample_disagreements
    from truegain.gold.sign_test import GoldCertificate, certify_with_gold
    from truegain.identification.interval import GainInterval, identified_interval
    from truegain.planning.records import Plan, plan, plan_from_pilot

__version__ = "0.2.0"

__all__ = [
    "Audit",
    "AuditFamily",
    "AuditPlan",
    "AuditResult",
    "CandidateComparisons",
    "Certificate",
    "Diagnosis",
    "GainInterval",
    "GoldCertificate",
    "Interval",
    "LabelWarning",
    "MatchedComparison",
    "Monitor",
    "Names",
    "PanelCertificate",
    "Plan",
    "Result",
    "Slice",
    "Summary",
    "certify",
    "certify_with_gold",
    "certify_with_panel",
    "compare",
    "compare_candidates",
    "identified_interval",
    "plan",
    "plan_audit",
    "plan_from_pilot",
    "sample_disagreements",
]

# Loaded on first use, so that `truegain --help` does not wait for SciPy.
_HOMES = {
    "Audit": "auditing",
    "AuditFamily": "auditing",
    "AuditPlan": "auditing",
    "AuditResult": "auditing",
    "CandidateComparisons": "comparison.candidates",
    "Certificate": "certification.certificate",
    "Diagnosis": "certification.diagnosis",
    "GainInterval": "identification.interval",
    "GoldCertificate": "gold.sign_test",
    "Interval": "core.interval",
    "LabelWarning": "core.labels",
    "MatchedComparison": "comparison.matched",
    "Monitor": "certification.monitor",
    "Names": "core.summary",
    "PanelCertificate": "certification.panel",
    "Plan": "planning.records",
    "Result": "core.results",
    "Slice": "core.slices",
    "Summary": "core.summary",
    "certify": "certification.certify",
    "certify_with_gold": "gold.sign_test",
    "certify_with_panel": "certification.panel",
    "compare": "comparison.matched",
    "compare_candidates": "comparison.candidates",
    "identified_interval": "identification.interval",
    "plan": "planning.records",
    "plan_audit": "auditing",
    "plan_from_pilot": "planning.records",
    "sample_disagreements": "gold.sampling",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'truegain' has no attribute {name!r}")
    return getattr(import_module(f"truegain.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
