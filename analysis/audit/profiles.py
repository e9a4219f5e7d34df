"""The features on which whole samples are compared with each other."""

import numpy as np

from panelhouse.analysis.arrays import Floats, column_medians

_MOST_FEATURES = 2000
_MOST_EXAMINED = 3 * _MOST_FEATURES


def profiles(*matrices: Floats) -> list[Floats]:
    """Each matrix on up to 2,000 columns that are mostly measured, and not mostly one value, in all of them.

    Where there are more, those of highest level are taken: an array's dim probes are mainly noise.
    """
    n_features = matrices[0].shape[1]
    columns = np.linspace(0, n_features - 1, min(n_features, _MOST_EXAMINED)).round().astype(np.intp)
    is_usable, level = np.ones(len(columns), dtype=bool), np.zeros(len(columns))
    for matrix in matrices:
        values = matrix[:, columns]
        medians = column_medians(values)
        is_telling = (values > np.fmin.reduce(values, axis=0)) & (values != medians)
        is_usable &= is_telling.mean(axis=0) >= 0.5
        level += medians
    columns, level = columns[is_usable], level[is_usable]
    columns = np.sort(columns[np.argsort(-level, kind="stable")[:_MOST_FEATURES]])
    return [_without_skew(matrix[:, columns]) for matrix in matrices]


def _without_skew(values: Floats) -> Floats:
    """Logarithms of intensities or proportions, on whose own scale all low samples look alike."""
    known = values[np.isfinite(values)]
    if not len(known) or known.min() < 0 or np.quantile(known, 0.99) <= 5 * np.median(known):
        return values
    return np.log2(np.where(values > 0, values, np.nan))
