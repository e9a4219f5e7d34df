"""Samples that lie far from the rest of their class over the assay as a whole."""

import numpy as np

from panelhouse.analysis.arrays import Floats, column_medians
from panelhouse.analysis.audit.profiles import profiles
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.findings import OutlierSample
from panelhouse.analysis.huber import NORMAL_MAD
from panelhouse.analysis.vocabulary import Measure

MIN_RATIO = 2.0
MIN_Z = 4.0
MIN_EXTRA_GAPS = 0.3
_MIN_CLASS = 5
_MIN_FEATURES = 10


def find_outliers(cohort: Cohort) -> list[OutlierSample]:
    """Samples at least twice as far from their class's medians as is typical, or with many more gaps."""
    (values,) = profiles(cohort.values)
    findings: list[OutlierSample] = []
    if values.shape[1] < _MIN_FEATURES:
        return findings
    for among_cases in (True, False):
        rows = cohort.is_case == among_cases
        if rows.sum() < _MIN_CLASS:
            continue
        gaps = 1 - np.isfinite(values[rows]).mean(axis=1)
        typical_gaps = np.median(gaps)
        is_sparse = gaps >= typical_gaps + MIN_EXTRA_GAPS
        ratios = _distance_ratios(values[rows])
        spread = np.median(np.abs(np.log(ratios))) / NORMAL_MAD
        is_far = (ratios >= MIN_RATIO) & (np.log(ratios) >= MIN_Z * spread)
        for row in np.flatnonzero(is_sparse | is_far):
            if is_sparse[row]:
                measure, effect, typical = Measure.SHARE_MISSING, gaps[row], typical_gaps
            else:
                measure, effect, typical = Measure.DISTANCE_RATIO, ratios[row], 1.0
            outlier = OutlierSample(
                subject=str(cohort.sample_ids[rows][row]),
                measure=measure,
                effect=float(effect),
                among_cases=among_cases,
                typical=float(typical),
            )
            findings.append(outlier)
    return findings


def _distance_ratios(values: Floats) -> Floats:
    """Each sample's median robust distance over the features, relative to the median sample's."""
    deviations = np.abs(values - column_medians(values))
    scales = column_medians(deviations)
    distances = np.maximum(column_medians((deviations / np.where(scales > 0, scales, np.nan)).T), 1e-9)
    return distances / np.median(distances)
