"""Working through a large matrix a block of columns at a time, so that no step copies it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, column_blocks, slices
from panelhouse.analysis.tasks import single_threaded

_VALUES_PER_BATCH = 2_000_000
_LEAST_BATCH = 8


@dataclass(frozen=True)
class LazyMatrix:
    """`read` gives some columns as a new array of features by samples."""

    n_samples: int
    n_features: int
    read: Callable[[Ints], Floats]

    @classmethod
    def of(cls, values: Floats) -> Self:
        """From samples by features."""
        n_samples, n_features = values.shape
        return cls(n_samples, n_features, lambda columns: np.ascontiguousarray(values.T[columns]))

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        columns = np.arange(self.n_features)
        return ((block, self.read(columns[block])) for block in column_blocks(self.n_samples, self.n_features))


def split_batches(n_splits: int, n_features: int) -> list[slice]:
    """As many splits at a time as can each have a few numbers for every feature."""
    return slices(n_splits, max(_LEAST_BATCH, _VALUES_PER_BATCH // max(n_features, 1)))


@single_threaded()
def means_in_splits(values: Floats, is_train: Bools) -> Floats:
    """Splits by features: the mean of the finite training values, or a gap."""
    weights = is_train.astype(np.float64)
    sizes, means = weights.sum(axis=1, keepdims=True), np.empty((len(weights), values.shape[1]))
    with np.errstate(invalid="ignore"):
        for block in column_blocks(*values.shape):
            part = values[:, block]
            is_known = np.isfinite(part)
            if is_known.all():
                means[:, block] = weights @ part / sizes
            else:
                means[:, block] = weights @ np.where(is_known, part, 0.0) / (weights @ is_known.astype(np.float64))
    return means
