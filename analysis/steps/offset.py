"""Moving each marker by an amount that was learned in the cohort to be predicted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.parameters import PerFeature
from panelhouse.analysis.steps.base import Recipe, Step


@dataclass(frozen=True)
class Offset(Step):
    """Subtracts `offsets`. Training never makes this step; an alignment adds it to a finished model."""

    name = "offset"

    offsets: PerFeature

    @classmethod
    def applies(cls, train: Cohort, recipe: Recipe) -> bool:
        return False

    @classmethod
    def fit(cls, train: Cohort, recipe: Recipe) -> Self:
        return cls(np.zeros(len(train.feature_ids)))

    def apply(self, samples: Samples) -> Floats:
        return samples.values - self.offsets

    @classmethod
    def sentence(cls, train: Cohort, recipe: Recipe) -> None:
        return None
