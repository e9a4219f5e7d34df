"""The facts about samples that no model corrects for, and whether the label follows one closely enough to matter."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from panelhouse.analysis.arrays import Texts
from panelhouse.analysis.audit.attributes import as_attribute, undeclared
from panelhouse.analysis.audit.confounding import find_confounding, independent_rows
from panelhouse.analysis.audit.whole_samples import whole_sample_measures
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.findings import Confounding
from panelhouse.analysis.vocabulary import Measure

STRONG_AUC = 0.8
"""Cramér's V of 0.6 is as strong."""


def with_technical_facts(cohort: Cohort, candidates: Mapping[str, Texts]) -> Cohort:
    """The cohort with the undeclared attributes that the audit tests, and the measures of whole samples."""
    facts: dict[str, Any] = dict(undeclared(cohort, candidates))
    for part in cohort.against_the_rest().values():
        facts |= whole_sample_measures(part)
    return replace(cohort, technical=facts)


def strongest_technical(cohort: Cohort, least_auc: float = STRONG_AUC) -> Confounding | None:
    """The audit's strongest finding among the technical facts, if it reaches `least_auc`.

    Pooled cohorts are judged one by one, since what differs between them is a batch.
    """
    if not cohort.technical:
        return None
    cohort = cohort.columns([])
    parts = [cohort.stratum(name) for name in cohort.stratum_names()] if cohort.is_pooled else [cohort]
    findings = []
    for part in (each for whole in parts for each in whole.against_the_rest().values()):
        attributes = [as_attribute(name, column, is_declared=False) for name, column in part.technical.items()]
        findings += find_confounding(part, attributes, independent_rows(part))
    strongest = max(findings, key=_as_auc, default=None)
    return strongest if strongest and _as_auc(strongest) >= least_auc else None


def _as_auc(finding: Confounding) -> float:
    """Exact for two categories and two classes of equal size."""
    return round(finding.effect if finding.measure is Measure.AUC else (1 + finding.effect) / 2, 9)
