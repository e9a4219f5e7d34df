"""A value for the logarithm of zero."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.parameters import PerFeature
from panelhouse.analysis.steps.base import Recipe, Step, training_columns


@dataclass(frozen=True)
class Floor(Step):
    """Minus infinity becomes the logarithm of half the feature's smallest positive training value."""

    name = "floor"
    changes_finite_values = False

    floors: PerFeature

    @classmethod
    def fit(cls, train: Cohort, recipe: Recipe) -> Self:
        return cls(_floors(train.values))

    def apply(self, samples: Samples) -> Floats:
        return _raised(samples.values, self.floors)

    @classmethod
    def sentence(cls, train: Cohort, recipe: Recipe) -> str | None:
        if np.fmin.reduce(train.values, axis=None, initial=0.0) > -np.inf:
            return None
        return "Zeros and negative values were set to half of the feature's smallest positive training value."

    @classmethod
    def in_splits(cls, values: Floats, markers: Cohort, is_train: Bools, recipe: Recipe) -> Floats:
        if not np.isneginf(values).any():
            return values
        return _raised(values, _floors(training_columns(values, is_train)).reshape(len(values), -1, 1))


def floored(values: Floats) -> Floats:
    """Samples-by-features `values` under their own floors, for a look at a whole cohort."""
    return _raised(values, _floors(values))


def _floors(values: Floats) -> Floats:
    least = np.fmin.reduce(values, axis=0, initial=np.inf)
    has_zeros = least == -np.inf
    if has_zeros.any():
        some = values[:, has_zeros]
        least[has_zeros] = np.where(some > -np.inf, some, np.inf).min(axis=0)
    return np.where(np.isfinite(least), least - 1, 0.0)


def _raised(values: Floats, floors: Floats) -> Floats:
    is_low = values == -np.inf
    return np.where(is_low, floors, values) if is_low.any() else values
