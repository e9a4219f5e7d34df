"""The audit of one cohort, and of a pair."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from panelhouse.analysis.arrays import Texts
from panelhouse.analysis.audit.attributes import Attribute, as_attribute, possible_confounders
from panelhouse.analysis.audit.banded import find_banded
from panelhouse.analysis.audit.confounding import find_confounding, independent_rows
from panelhouse.analysis.audit.outliers import find_outliers
from panelhouse.analysis.audit.profiles import profiles
from panelhouse.analysis.audit.records import Audit, SampleMatch
from panelhouse.analysis.audit.shared_samples import match_across, match_within
from panelhouse.analysis.audit.whole_samples import whole_sample_measures
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.findings import Confounding, Finding, OutlierSample, ScaleShift, SharedSamples, SimilarSamples
from panelhouse.analysis.models.shift import cohort_shift
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.vocabulary import Measure


def audit(cohort: Cohort, *, candidates: Mapping[str, Texts] | None = None) -> Audit:
    """Confounding, repeated specimens, outliers and banded markers in one cohort.

    `candidates` are other sample attributes, one text per sample and empty where unknown. Those that look
    technical are tested like the cohort's own covariates and batch.
    """
    candidates = candidates or {}
    for key, column in candidates.items():
        if len(column) != len(cohort):
            raise AnalysisError(
                f"The attribute {key!r} has {len(column)} values. Give one for each of the "
                f"{len(cohort)} samples of {cohort.name}."
            )
    outliers, matches = _outliers_and_matches(cohort)
    subjects = cohort.subject_codes()
    unexpected = [m for m in matches if m.is_same_specimen or subjects[m.row] != subjects[m.other_row]]
    repeats = _match_findings(unexpected, cohort, cohort)
    cohort = cohort.linked([(match.row, match.other_row) for match in matches if match.is_same_specimen])
    if not cohort.has_two_classes:
        # Each group of the outcome is set against the rest. Bands are a matter of cases and controls alone.
        by_group = [
            replace(finding, as_cases=name)
            for name, part in cohort.against_the_rest().items()
            for finding in (*_confounding(part, possible_confounders(part, candidates)), *outliers[name])
        ]
        return Audit((*by_group, *repeats), matches)
    attributes = possible_confounders(cohort, candidates)
    banded, markers, correlations = find_banded(cohort, attributes, independent_rows(cohort))
    findings = (*_confounding(cohort, attributes), *repeats, *chain(*outliers.values()), *banded)
    return Audit(findings, matches, tuple(markers), tuple(correlations))


def _outliers_and_matches(cohort: Cohort) -> tuple[dict[str, list[OutlierSample]], tuple[SampleMatch, ...]]:
    """Both come from one copy of the profiles, which matching overwrites."""
    own_profiles = profiles(cohort.values)
    outliers = find_outliers(cohort, own_profiles)
    return outliers, match_within(cohort, own_profiles)


def _confounding(cohort: Cohort, attributes: Sequence[Attribute]) -> list[Confounding]:
    measures = [as_attribute(*each, is_declared=False) for each in whole_sample_measures(cohort).items()]
    return find_confounding(cohort, [*attributes, *measures], independent_rows(cohort))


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
