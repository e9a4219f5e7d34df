"""The audit of one cohort, and of a pair."""

from collections.abc import Mapping, Sequence

import numpy as np

from panelhouse.analysis.audit.attributes import possible_confounders
from panelhouse.analysis.audit.banded import find_banded
from panelhouse.analysis.audit.confounding import find_confounding
from panelhouse.analysis.audit.outliers import find_outliers
from panelhouse.analysis.audit.records import Audit, Finding, SampleMatch
from panelhouse.analysis.audit.shared_samples import match_across, match_within
from panelhouse.analysis.cohort import Bools, Cohort, Texts
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.pipeline.preprocessing import CORRECTED, Adjustment
from panelhouse.analysis.pipeline.shift import cohort_shift

_MOST_NAMED = 3


def audit(cohort: Cohort, *, candidates: Mapping[str, Texts] | None = None) -> Audit:
    """Confounding, repeated specimens, outliers and banded markers in one cohort.

    `candidates` are other sample attributes, one text per sample and empty where unknown. Those that look
    technical are tested like the cohort's own covariates and batch.
    """
    for key, column in (candidates or {}).items():
        if len(column) != len(cohort.is_case):
            raise AnalysisError(
                f"The attribute {key!r} has {len(column)} values. Give one for each of the "
                f"{len(cohort.is_case)} samples of {cohort.name}."
            )
    attributes = possible_confounders(cohort, candidates or {})
    matches = match_within(cohort)
    rows = _independent_rows(cohort.linked([(m.row, m.other_row) for m in matches if m.is_same_specimen]))
    banded, markers, correlations = find_banded(cohort, attributes, rows)
    subjects = cohort.subject_codes()
    unexpected = [m for m in matches if m.is_same_specimen or subjects[m.row] != subjects[m.other_row]]
    findings = (
        *find_confounding(cohort, attributes, rows),
        *_match_findings(unexpected, cohort, cohort),
        *find_outliers(cohort),
        *banded,
    )
    return Audit(findings, matches, tuple(markers), tuple(correlations))


def audit_pair(cohort: Cohort, other: Cohort, *, adjustment: Adjustment = CORRECTED) -> Audit:
    """Shared specimens and a shift of scale between two cohorts whose columns are matched one to one.

    The shift is that of `other` after the correction learned on `cohort`, as a transfer would see it.
    """
    matches = match_across(cohort, other)
    findings = _match_findings(matches, cohort, other)
    shift = cohort_shift(cohort, other, adjustment=adjustment)
    if shift.is_detected:
        message = (
            f"{shift.is_shifted.sum():,} of {len(shift.size):,} features sit at other levels in {other.name} than "
            f"in {cohort.name}, by a median of {np.median(np.abs(shift.size[shift.is_shifted])):.1f} standard "
            "deviations. A threshold learned in one will not hold in the other; the AUC may."
        )
        findings.append(Finding("scale_shift", message, other.name, "share of features shifted", shift.share))
    return Audit(tuple(findings), matches)


def _independent_rows(cohort: Cohort) -> Bools:
    """One sample for each subject and class, as the tests count people and not their repeats."""
    first = np.unique(2 * cohort.subject_codes() + cohort.is_case, return_index=True)[1]
    return np.isin(np.arange(len(cohort.is_case)), first)


def _match_findings(matches: Sequence[SampleMatch], cohort: Cohort, other: Cohort) -> list[Finding]:
    where = f"in {cohort.name}" if other is cohort else f"across {cohort.name} and {other.name}"
    findings = []
    for kind, is_same, claim in (
        ("shared_samples", True, "are one specimen, judging by their values"),
        ("similar_samples", False, "are alike enough to come from one donor"),
    ):
        pairs = [match for match in matches if match.is_same_specimen == is_same]
        if not pairs:
            continue
        named = ", ".join(f"{match.sample_id} and {match.other_sample_id}" for match in pairs[:_MOST_NAMED])
        more = f"; {len(pairs) - _MOST_NAMED:,} more" if len(pairs) > _MOST_NAMED else ""
        message = (
            f"{'Two' if len(pairs) == 1 else f'{len(pairs):,} pairs of'} samples {where} {claim} ({named}{more}). "
            "Testing on one after training on the other overstates accuracy."
        )
        if conflicts := sum(cohort.is_case[match.row] != other.is_case[match.other_row] for match in pairs):
            message += f" In {conflicts:,} of them one is a case and the other a control."
        findings.append(Finding(kind, message, other.name, "pairs", float(len(pairs))))
    return findings
