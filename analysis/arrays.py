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

NORMAL_MAD = 0.6745
"""The median absolute deviation of the standard normal distribution."""
_VALUES_PER_BLOCK, _LEAST_WIDTH = 65_000, 32


def is_numeric(column: NDArray[Any]) -> bool:
    """Whether a covariate is a measurement, as opposed to a category."""
    return column.dtype.kind in "fiub"


def column_blocks(n_rows: int, n_columns: int) -> list[slice]:
    """Runs of a matrix's columns, so that what is computed on the way stays in a core's own cache."""
    return slices(n_columns, max(_LEAST_WIDTH, _VALUES_PER_BLOCK // max(n_rows, 1)))


def slices(count: int, width: int) -> list[slice]:
    return [slice(start, start + width) for start in range(0, count, width)]


def gap_shares(values: Floats) -> Floats:
    """The share of each row that is not finite."""
    counts = np.zeros(len(values), np.intp)
    for block in column_blocks(*values.shape):
        counts += np.isfinite(values[:, block]).view(np.uint8).sum(axis=1, dtype=np.int32)
    return 1 - counts / values.shape[1]


def sorted_columns(values: Floats) -> tuple[Floats, Ints]:
    """A row for each column, with its finite values in order and then the rest, and how many are finite."""
    ordered = np.array(values.T, dtype=np.float64, order="C")
    is_gap = ~np.isfinite(ordered)
    np.copyto(ordered, np.inf, where=is_gap)
    ordered.sort()
    return ordered, len(values) - np.count_nonzero(is_gap, axis=1)


def column_medians(values: Floats) -> Floats:
    """The median of each column's finite values; 0 where there is none."""
    medians = np.zeros(values.shape[1])
    for block in column_blocks(*values.shape):
        ordered, counts = sorted_columns(values[:, block])
        at = np.flatnonzero(counts)
        medians[block][at] = (ordered[at, (counts[at] - 1) // 2] + ordered[at, counts[at] // 2]) / 2
    return medians


def moments(values: Floats) -> tuple[Ints, Floats, Floats]:
    """Per column, without its gaps: the count, the mean (0 if none) and the sum of squared deviations."""
    count, (mean, squares) = np.empty(values.shape[1], np.intp), np.empty((2, values.shape[1]))
    for block in column_blocks(*values.shape):
        count[block], mean[block], squares[block] = _moments(values[:, block])
    return count, mean, squares


def _moments(values: Floats) -> tuple[Ints, Floats, Floats]:
    is_known = np.isfinite(values)
    count = is_known.sum(axis=0)
    mean = np.where(is_known, values, 0.0).sum(axis=0) / np.maximum(count, 1)
    return count, mean, (np.where(is_known, values - mean, 0.0) ** 2).sum(axis=0)


def median_in_place(values: Floats) -> float:
    """It reorders `values`. One partition is several times quicker than the two of `np.median`."""
    middle = len(values) // 2
    values.partition(middle)
    return float(values[middle] if len(values) % 2 else (values[:middle].max() + values[middle]) / 2)
