"""The features on which whole samples are compared with each other."""

import numpy as np

from panelhouse.analysis.arrays import Floats, column_blocks, column_medians

_MOST_FEATURES = 2000
_MOST_EXAMINED = 3 * _MOST_FEATURES
_VALUES_FOR_SKEW = 2_000_000


def profiles(*matrices: Floats) -> Floats:
    """A copy of the matrices, one under another, on up to 2,000 columns that are mostly measured and vary in each.

    Where there are more, those of highest level are taken: an array's dim probes are mainly noise.
    """
    n_features = matrices[0].shape[1]
    columns = np.linspace(0, n_features - 1, min(n_features, _MOST_EXAMINED)).round().astype(np.intp)
    is_usable = np.ones(len(columns), dtype=bool)
    level = np.zeros(len(columns))
    for matrix in matrices:
        for block in column_blocks(len(matrix), len(columns)):
            values = matrix[:, columns[block]]
            medians = column_medians(values)
            is_telling = (values > np.fmin.reduce(values, axis=0)) & (values != medians)
            is_usable[block] &= 2 * np.count_nonzero(is_telling, axis=0) >= len(values)
            level[block] += medians
    columns, level = columns[is_usable], level[is_usable]
    columns = np.sort(columns[np.argsort(-level, kind="stable")[:_MOST_FEATURES]])
    heights = [len(matrix) for matrix in matrices]
    stacked = np.empty((sum(heights), len(columns)), order="F")
    for matrix, own in zip(matrices, np.split(stacked, np.cumsum(heights)[:-1]), strict=True):
        for block in column_blocks(*own.shape):
            own[:, block] = matrix[:, columns[block]]
        if _is_skewed(own):
            np.copyto(own, np.nan, where=own <= 0)
            np.log2(own, out=own)
    return stacked


def _is_skewed(values: Floats) -> bool:
    """As intensities and proportions are, on whose own scale all low samples look alike."""
    if np.min(values, where=np.isfinite(values), initial=0) < 0:
        return False
    some = values[:: values.size // _VALUES_FOR_SKEW + 1].ravel("K")
    known = np.sort(some[np.isfinite(some)])
    if not len(known):
        return False
    median, top = np.quantile(known, [0.5, 0.99], overwrite_input=True)
    return bool(top > 5 * median)
