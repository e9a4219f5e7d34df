"""Samples that lie far from the rest of their class over the assay as a whole."""

import numpy as np

from panelhouse.analysis.audit.profiles import profiles
from panelhouse.analysis.audit.records import Finding
from panelhouse.analysis.cohort import Cohort, Floats
from panelhouse.analysis.correction import NORMAL_MAD
from panelhouse.analysis.pipeline.preprocessing import column_medians

MIN_RATIO = 2.0
MIN_Z = 4.0
MIN_EXTRA_GAPS = 0.3
_MIN_CLASS = 5
_MIN_FEATURES = 10


def find_outliers(cohort: Cohort) -> list[Finding]:
    """Samples at least twice as far from their class's medians as is typical, or with many more gaps."""
    (values,) = profiles(cohort.values)
    findings: list[Finding] = []
    if values.shape[1] < _MIN_FEATURES:
        return findings
    for name, rows in (("case", cohort.is_case), ("control", ~cohort.is_case)):
        if rows.sum() < _MIN_CLASS:
            continue
        gaps = 1 - np.isfinite(values[rows]).mean(axis=1)
        typical = np.median(gaps)
        is_sparse = gaps >= typical + MIN_EXTRA_GAPS
        ratios = _distance_ratios(values[rows])
        spread = np.median(np.abs(np.log(ratios))) / NORMAL_MAD
        is_far = (ratios >= MIN_RATIO) & (np.log(ratios) >= MIN_Z * spread)
        for row in np.flatnonzero(is_sparse | is_far):
            sample = str(cohort.sample_ids[rows][row])
            if is_sparse[row]:
                measure, effect = "share missing", gaps[row]
                fact = f"has a gap or a zero in {effect:.0%} of the usual features, a typical {name} in {typical:.0%}"
            else:
                measure, effect = "distance ratio", ratios[row]
                fact = f"lies {effect:.1f} times as far from the other {name}s as a typical one does"
            message = f"Sample {sample} {fact}. Check its quality; it has not been removed."
            findings.append(Finding("outlier_sample", message, sample, measure, float(effect)))
    return findings


def _distance_ratios(values: Floats) -> Floats:
    """Each sample's median robust distance over the features, relative to the median sample's."""
    deviations = np.abs(values - column_medians(values))
    scales = column_medians(deviations)
    distances = np.maximum(column_medians((deviations / np.where(scales > 0, scales, np.nan)).T), 1e-9)
    return distances / np.median(distances)
