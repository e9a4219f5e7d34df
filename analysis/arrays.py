"""The types of arrays, and summaries of columns that have gaps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Texts = NDArray[np.str_]
Columns = Sequence[int] | Ints


def is_numeric(column: NDArray[Any]) -> bool:
    """Whether a covariate is a measurement, as opposed to a category."""
    return column.dtype.kind in "fiub"


def column_medians(values: Floats) -> Floats:
    """The median of each column's finite values; 0 where there is none."""
    is_finite = np.isfinite(values)
    ordered = np.where(is_finite, values, np.nan)
    ordered.sort(axis=0)
    counts, columns = is_finite.sum(axis=0), np.arange(values.shape[1])
    return np.nan_to_num((ordered[(counts - 1) // 2, columns] + ordered[counts // 2, columns]) / 2)


def moments(values: Floats) -> tuple[Ints, Floats, Floats]:
    """Per column, without its gaps: the count, the mean (0 if none) and the sum of squared deviations."""
    is_known = np.isfinite(values)
    count = is_known.sum(axis=0)
    mean = np.where(is_known, values, 0.0).sum(axis=0) / np.maximum(count, 1)
    return count, mean, (np.where(is_known, values - mean, 0.0) ** 2).sum(axis=0)


def median_in_place(values: Floats) -> float:
    """It reorders `values`. One partition is several times quicker than the two of `np.median`."""
    middle = len(values) // 2
    values.partition(middle)
    return float(values[middle] if len(values) % 2 else (values[:middle].max() + values[middle]) / 2)
