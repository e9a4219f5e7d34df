"""Filling gaps, which is the last step: a classifier gets none."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, column_medians
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.parameters import PerFeature
from panelhouse.analysis.steps.base import Recipe, Step, training_columns


@dataclass(frozen=True)
class Impute(Step):
    """A gap becomes the feature's training median."""

    name = "impute"

    fills: PerFeature

    @classmethod
    def fit(cls, train: Cohort, recipe: Recipe) -> Self:
        return cls(column_medians(train.values))

    def apply(self, samples: Samples) -> Floats:
        return np.where(np.isfinite(samples.values), samples.values, self.fills)

    @classmethod
    def sentence(cls, train: Cohort, recipe: Recipe) -> str | None:
        return "Gaps were filled with the feature's training median." if np.isnan(train.values).any() else None

    @classmethod
    def in_splits(cls, values: Floats, markers: Cohort, is_train: Bools, recipe: Recipe) -> Floats:
        if np.isfinite(values).all():
            return values
        fills = column_medians(training_columns(values, is_train)).reshape(len(values), -1, 1)
        return np.where(np.isfinite(values), values, fills)
