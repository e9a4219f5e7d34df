"""How a sample was loaded, sequenced and detected, as its values over the whole assay show."""

import math

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, column_blocks, column_medians, gap_shares, moments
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
    columns, spreads, shift = _shift(cohort)
    if abs(shift) >= LEAST_SHIFT:
        found[LEVEL] = _levels(cohort.values, columns, spreads)
    sizes = cohort.library_sizes
    if cohort.scale == Scale.COUNTS and sizes is not None and difference(np.log1p(sizes)) >= np.log(LEAST_FOLD):
        found[LIBRARY_SIZE] = sizes
    gaps = gap_shares(cohort.values)
    if difference(gaps) >= max(LEAST_GAP_SHARE, LEAST_GAPS / n_features):
        found[MISSINGNESS] = gaps
    return found


def _shift(cohort: Cohort) -> tuple[Ints, Floats, float]:
    """Some columns, their SDs within the classes, and the median one's cases minus controls in those SDs."""
    step = math.ceil(len(cohort.feature_ids) / _MOST_FEATURES)
    values = cohort.values[:, ::step]

    def moments_of(is_member: Bools) -> Floats:
        rows = np.flatnonzero(is_member)
        return np.hstack([moments(values.T[block].take(rows, axis=1).T) for block in column_blocks(*values.shape)])

    n_cases, case_mean, case_squares = moments_of(cohort.is_case)
    n_controls, control_mean, control_squares = moments_of(~cohort.is_case)
    spreads = np.sqrt((case_squares + control_squares) / np.maximum(n_cases + n_controls - 2, 1))
    usable = np.flatnonzero((np.minimum(n_cases, n_controls) > 1) & (spreads > 0))
    effects = (case_mean - control_mean)[usable] / spreads[usable]
    shift = float(np.median(effects)) if len(usable) >= MIN_FEATURES else 0.0
    return usable * step, spreads[usable], shift


def _levels(values: Floats, columns: Ints, spreads: Floats) -> Floats:
    """Each sample's median deviation in these columns."""
    medians = np.concatenate(
        [column_medians(values[:, columns[some]]) for some in column_blocks(len(values), len(columns))]
    )
    deviations = ((values[rows][:, columns] - medians) / spreads for rows in column_blocks(len(columns), len(values)))
    return np.concatenate([column_medians(some.T) for some in deviations])
