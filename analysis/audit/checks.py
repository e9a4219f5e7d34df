"""The audit of one cohort, and of a pair."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from panelhouse.analysis.arrays import Texts
from panelhouse.analysis.audit.attributes import as_attribute, possible_confounders
from panelhouse.analysis.audit.banded import find_banded
from panelhouse.analysis.audit.confounding import find_confounding, independent_rows
from panelhouse.analysis.audit.outliers import find_outliers
from panelhouse.analysis.audit.records import Audit, SampleMatch
from panelhouse.analysis.audit.shared_samples import match_across, match_within
from panelhouse.analysis.audit.whole_samples import whole_sample_measures
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.findings import Finding, ScaleShift, SharedSamples, SimilarSamples
from panelhouse.analysis.models.shift import cohort_shift
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.vocabulary import Measure


def audit(cohort: Cohort, *, candidates: Mapping[str, Texts] | None = None) -> Audit:
    """Confounding, repeated specimens, outliers and banded markers in one cohort.

    `candidates` are other sample attributes, one text per sample and empty where unknown. Those that look
    technical are tested like the cohort's own covariates and batch.
    """
    if not cohort.has_two_classes:
        return _audit_by_groups(cohort, candidates or {})
    for key, column in (candidates or {}).items():
        if len(column) != len(cohort.is_case):
            raise AnalysisError(
                f"The attribute {key!r} has {len(column)} values. Give one for each of the "
                f"{len(cohort.is_case)} samples of {cohort.name}."
            )
    attributes = possible_confounders(cohort, candidates or {})
    matches = match_within(cohort)
    rows = independent_rows(cohort.linked([(m.row, m.other_row) for m in matches if m.is_same_specimen]))
    banded, markers, correlations = find_banded(cohort, attributes, rows)
    subjects = cohort.subject_codes()
    unexpected = [m for m in matches if m.is_same_specimen or subjects[m.row] != subjects[m.other_row]]
    measures = [as_attribute(*each, is_declared=False) for each in whole_sample_measures(cohort).items()]
    findings = (
        *find_confounding(cohort, attributes + measures, rows),
        *_match_findings(unexpected, cohort, cohort),
        *find_outliers(cohort),
        *banded,
    )
    return Audit(findings, matches, tuple(markers), tuple(correlations))


def _audit_by_groups(cohort: Cohort, candidates: Mapping[str, Texts]) -> Audit:
    """Each group of the outcome is set against the rest. Bands are a matter of cases and controls alone."""
    matches, subjects = match_within(cohort), cohort.subject_codes()
    same = [(m.row, m.other_row) for m in matches if m.is_same_specimen]
    findings: list[Finding] = []
    parts = cohort.against_the_rest()
    for name, part in parts.items():
        measures = [as_attribute(*each, is_declared=False) for each in whole_sample_measures(part).items()]
        attributes = possible_confounders(part, candidates) + measures
        outliers = [each for each in find_outliers(part) if each.among_cases or len(parts) == 1]
        found = (*find_confounding(part, attributes, independent_rows(part.linked(same))), *outliers)
        findings += [replace(each, as_cases=name) for each in found]
    unexpected = [m for m in matches if m.is_same_specimen or subjects[m.row] != subjects[m.other_row]]
    return Audit((*findings, *_match_findings(unexpected, cohort, cohort)), matches)


def audit_pair(cohort: Cohort, other: Cohort, *, recipe: Recipe = CORRECTED) -> Audit:
    """Shared specimens and a shift of scale between two cohorts whose columns are matched one to one.

    The shift is that of `other` after the correction learned on `cohort`, as a transfer would see it.
    """
    matches = match_across(cohort, other)
    findings = _match_findings(matches, cohort, other)
    shift = cohort_shift(cohort, other, recipe=recipe)
    if shift.is_detected:
        finding = ScaleShift(
            subject=other.name,
            measure=Measure.SHARE_SHIFTED,
            effect=shift.share,
            cohort=cohort.name,
            n_shifted=int(shift.is_shifted.sum()),
            n_features=len(shift.size),
            median_size=float(np.median(np.abs(shift.size[shift.is_shifted]))),
        )
        findings.append(finding)
    return Audit(tuple(findings), matches)


def _match_findings(matches: Sequence[SampleMatch], cohort: Cohort, other: Cohort) -> list[Finding]:
    findings: list[Finding] = []
    for note, is_same in ((SharedSamples, True), (SimilarSamples, False)):
        pairs = [match for match in matches if match.is_same_specimen == is_same]
        if not pairs:
            continue
        finding = note(
            subject=other.name,
            measure=Measure.PAIRS,
            effect=float(len(pairs)),
            cohort=cohort.name,
            other_cohort=None if other is cohort else other.name,
            pairs=tuple((match.sample_id, match.other_sample_id) for match in pairs),
            n_conflicts=_count_conflicts(pairs, cohort, other),
        )
        findings.append(finding)
    return findings


def _count_conflicts(pairs: Sequence[SampleMatch], cohort: Cohort, other: Cohort) -> int:
    if not (cohort.has_two_classes and other.has_two_classes):
        return 0
    return sum(bool(cohort.is_case[match.row] != other.is_case[match.other_row]) for match in pairs)
