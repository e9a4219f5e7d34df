"""The arrays of one cohort, as every analysis receives them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Texts = NDArray[np.str_]


@dataclass(frozen=True)
class Cohort:
    """Labelled samples on the analysis scale, before any correction.

    `values` is samples by features. NaN is a gap. Minus infinity is the logarithm of a zero or a negative
    value; the floor that replaces it is learned from training samples, like every other parameter.
    A covariate is a float array (age) or a text array (sex); included samples have no gaps in them.
    """

    name: str
    sample_ids: Texts
    feature_ids: Texts
    values: Floats
    is_case: Bools
    covariates: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    subjects: Texts | None = None
    batches: Texts | None = None
    strata: Texts | None = None

    def rows(self, rows: Ints | Bools) -> Self:
        """The same cohort with these samples only."""
        subjects, batches, strata = (
            None if column is None else column[rows] for column in (self.subjects, self.batches, self.strata)
        )
        return replace(
            self,
            sample_ids=self.sample_ids[rows],
            values=self.values[rows],
            is_case=self.is_case[rows],
            covariates={name: column[rows] for name, column in self.covariates.items()},
            subjects=subjects,
            batches=batches,
            strata=strata,
        )

    def columns(self, columns: Ints | Bools) -> Self:
        """The same cohort with these features only."""
        return replace(self, feature_ids=self.feature_ids[columns], values=self.values[:, columns])
