"""Samples that lie far from the rest of their class over the assay as a whole."""

from collections.abc import Iterator

import numpy as np

from panelhouse.analysis.arrays import NORMAL_MAD, Floats, Ints, column_blocks, column_medians, gap_shares
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.findings import OutlierSample
from panelhouse.analysis.vocabulary import Measure

MIN_RATIO = 2.0
MIN_Z = 4.0
MIN_EXTRA_GAPS = 0.3
_MIN_CLASS = 5
_MIN_FEATURES = 10


def find_outliers(cohort: Cohort, profiles: Floats) -> dict[str, list[OutlierSample]]:
    """For each part of `against_the_rest`, the samples that stand out in their own group of the outcome.

    They are at least twice as far from the group's medians as is typical, or have many more gaps.
    """
    parts = cohort.against_the_rest()
    sides = (True, False) if len(parts) == 1 else (True,)
    return {
        name: [outlier for among_cases in sides for outlier in _among(part, among_cases, profiles)]
        for name, part in parts.items()
    }


def _among(cohort: Cohort, among_cases: bool, profiles: Floats) -> Iterator[OutlierSample]:
    rows = np.flatnonzero(cohort.is_case == among_cases)
    if profiles.shape[1] < _MIN_FEATURES or len(rows) < _MIN_CLASS:
        return
    gaps = gap_shares(profiles)[rows]
    typical_gaps = float(np.median(gaps))
    is_sparse = gaps >= typical_gaps + MIN_EXTRA_GAPS
    ratios = _distance_ratios(profiles, rows)
    spread = np.median(np.abs(np.log(ratios))) / NORMAL_MAD
    is_far = (ratios >= MIN_RATIO) & (np.log(ratios) >= MIN_Z * spread)
    for at in np.flatnonzero(is_sparse | is_far):
        if is_sparse[at]:
            measure = Measure.SHARE_MISSING
            effect = gaps[at]
            typical = typical_gaps
        else:
            measure, effect, typical = Measure.DISTANCE_RATIO, ratios[at], 1.0
        yield OutlierSample(
            subject=str(cohort.sample_ids[rows[at]]),
            measure=measure,
            effect=float(effect),
            among_cases=among_cases,
            typical=typical,
        )


def _distance_ratios(profiles: Floats, rows: Ints) -> Floats:
    """Each sample's median robust distance over the features, relative to the median sample's."""
    n_features = profiles.shape[1]
    medians, scales = np.empty((2, n_features))
    for columns in column_blocks(len(rows), n_features):
        values = profiles.T[columns].take(rows, axis=1).T
        medians[columns] = column_medians(values)
        scales[columns] = column_medians(np.abs(values - medians[columns]))
    scales[scales <= 0] = np.nan
    distances = np.empty(len(rows))
    for some in column_blocks(n_features, len(rows)):
        distances[some] = column_medians((np.abs(profiles[rows[some]] - medians) / scales).T)
    distances = np.maximum(distances, 1e-9)
    return distances / np.median(distances)
