"""Checks for what makes a cohort's results untrustworthy: confounding, shared samples, bands, outliers, shifts."""

from panelhouse.analysis.audit.checks import audit, audit_pair
from panelhouse.analysis.audit.records import Audit, MarkerCorrelation, SampleMatch
from panelhouse.analysis.audit.shared_samples import match_across, match_within

__all__ = [
    "Audit",
    "MarkerCorrelation",
    "SampleMatch",
    "audit",
    "audit_pair",
    "match_across",
    "match_within",
]
