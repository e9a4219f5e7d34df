"""Each feature's values in order, laid out as compiled scans read them: features by samples."""

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints


def sorted_by_feature(values: Floats) -> Floats:
    """From samples by features. Gaps come last."""
    by_feature = np.array(values.T, order="C")
    by_feature.sort()
    return by_feature


def order_by_feature(values: Floats) -> Ints:
    """The sample that each of `sorted_by_feature` belongs to."""
    return np.ascontiguousarray(np.argsort(values.T, axis=1))
