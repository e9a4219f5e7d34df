"""Filling gaps, which is the last step: a classifier gets none."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, column_medians
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.parameters import PerFeature
from panelhouse.analysis.steps.base import Recipe, Step, training_columns
from panelhouse.analysis.steps.detection import assay_loses_dim_values, features_lose_dim_values
from panelhouse.analysis.vocabulary import Imputation

_LOW = "a value just below the feature's smallest in training"
_SENTENCES = {
    Imputation.MEDIAN: "Gaps were filled with the feature's training median.",
    Imputation.LOW: f"Gaps were taken to lie below detection, and filled with {_LOW}.",
    Imputation.AUTO: (
        "Gaps were filled with the feature's training median or, where they gathered in the training class with the "
        f"lower values, with {_LOW}."
    ),
}


@dataclass(frozen=True)
class Impute(Step):
    """A gap becomes the feature's training median or, if it lies below detection, a value below its training range.

    The step sees only some features, so the pipeline has `settled` judge the whole assay first.
    """

    name = "impute"
    changes_finite_values = False

    fills: PerFeature

    @classmethod
    def fit(cls, train: Cohort, recipe: Recipe) -> Self:
        if recipe.impute == Imputation.LOW:
            return cls(_lows(train.values))
        fills = column_medians(train.values)
        if recipe.impute == Imputation.AUTO:
            is_low = features_lose_dim_values(train.values, train.outcome.groups)
            if is_low.any():
                fills[is_low] = _lows(train.values[:, is_low])
        return cls(fills)

    def apply(self, samples: Samples) -> Floats:
        return np.where(np.isfinite(samples.values), samples.values, self.fills)

    @classmethod
    def sentence(cls, train: Cohort, recipe: Recipe) -> str | None:
        return _SENTENCES[settled(train, recipe).impute] if np.isnan(train.values.max(initial=0.0)) else None

    @classmethod
    def in_splits(cls, values: Floats, markers: Cohort, is_train: Bools, recipe: Recipe) -> Floats:
        if np.isfinite(values).all():
            return values
        if recipe.impute == Imputation.AUTO:
            return super().in_splits(values, markers, is_train, recipe)
        learn = _lows if recipe.impute == Imputation.LOW else column_medians
        fills = learn(training_columns(values, is_train)).reshape(len(values), -1, 1)
        return np.where(np.isfinite(values), values, fills)


def settled(train: Cohort, recipe: Recipe) -> Recipe:
    """The recipe with `low` in place of `auto`, if the assay as a whole loses its dim values."""
    if recipe.impute != Imputation.AUTO:
        return recipe
    [is_low] = assay_loses_dim_values(train.values, np.ones((1, len(train)), dtype=bool))
    return replace(recipe, impute=Imputation.LOW) if is_low else recipe


def filled_in_splits(values: Floats, markers: Cohort, whole: Cohort, is_train: Bools, recipe: Recipe) -> Floats:
    """`Impute.in_splits`, with the recipe settled by each split's training samples of the `whole` assay."""
    if recipe.impute != Imputation.AUTO or np.isfinite(values).all():
        return Impute.in_splits(values, markers, is_train, recipe)
    is_low, filled = assay_loses_dim_values(whole.values, is_train), np.empty(values.shape)
    for splits, impute in ((is_low, Imputation.LOW), (~is_low, Imputation.AUTO)):
        filled[splits] = Impute.in_splits(values[splits], markers, is_train[splits], replace(recipe, impute=impute))
    return filled


def _lows(values: Floats) -> Floats:
    """One less than each column's smallest value, which on log2 is half of it. A narrower range steps by its width."""
    is_known = np.isfinite(values)
    least = np.min(values, axis=0, where=is_known, initial=np.inf)
    width = np.max(values, axis=0, where=is_known, initial=-np.inf) - least
    return np.where(is_known.any(axis=0), least - np.where(width > 0, np.minimum(width, 1), 1), 0.0)
