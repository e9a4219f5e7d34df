"""How a sample was loaded, sequenced and detected, as its values over the whole assay show."""

import numpy as np

from panelhouse.analysis.arrays import Floats, column_medians, moments
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.vocabulary import Scale

LEVEL, LIBRARY_SIZE, MISSINGNESS = "sample level", "library size", "missingness"

MIN_FEATURES = 20
"""In a smaller assay, a few true markers move the whole."""
LEAST_SHIFT = 0.25
LEAST_FOLD = 1.2
LEAST_GAP_SHARE = 0.03
LEAST_GAPS = 3
_MOST_FEATURES = 2000


def whole_sample_measures(cohort: Cohort) -> dict[str, Floats]:
    """Those of the three in which the classes lie far enough apart for it to matter, whether by chance or not.

    In a large assay they are so precise that a trifling difference can separate the classes.
    """
    is_case, n_features = cohort.is_case, len(cohort.feature_ids)
    if n_features < MIN_FEATURES or is_case.all() or not is_case.any():
        return {}

    def difference(measure: Floats) -> float:
        return abs(float(np.median(measure[is_case]) - np.median(measure[~is_case])))

    found = {}
    levels, shift = _levels(cohort)
    if abs(shift) >= LEAST_SHIFT:
        found[LEVEL] = levels
    sizes = cohort.library_sizes
    if cohort.scale == Scale.COUNTS and sizes is not None and difference(np.log1p(sizes)) >= np.log(LEAST_FOLD):
        found[LIBRARY_SIZE] = sizes
    gaps = 1 - np.isfinite(cohort.values).mean(axis=1)
    if difference(gaps) >= max(LEAST_GAP_SHARE, LEAST_GAPS / n_features):
        found[MISSINGNESS] = gaps
    return found


def _levels(cohort: Cohort) -> tuple[Floats, float]:
    """Each sample's median deviation, and the median feature's cases minus controls, in SDs within the classes."""
    values = cohort.values[:, :: -(-len(cohort.feature_ids) // _MOST_FEATURES)]
    values = np.where(np.isfinite(values), values, np.nan)
    n_cases, case_mean, case_squares = moments(values[cohort.is_case])
    n_controls, control_mean, control_squares = moments(values[~cohort.is_case])
    spread = np.sqrt((case_squares + control_squares) / np.maximum(n_cases + n_controls - 2, 1))
    is_usable = (np.minimum(n_cases, n_controls) > 1) & (spread > 0)
    if is_usable.sum() < MIN_FEATURES:
        return np.zeros(len(cohort)), 0.0
    deviations = (values - column_medians(values))[:, is_usable] / spread[is_usable]
    effects = (case_mean - control_mean)[is_usable] / spread[is_usable]
    return np.nan_to_num(column_medians(deviations.T)), float(np.median(effects))
