"""Regressing covariates and batches out of each feature, without the outcome."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.cohort import BATCH, Cohort, Samples
from panelhouse.analysis.correction import Covariates, Design, correct, learn_design, rlm
from panelhouse.analysis.errors import joined
from panelhouse.analysis.notes import Note
from panelhouse.analysis.parameters import PerFeature
from panelhouse.analysis.steps.base import Recipe, Step, training_columns
from panelhouse.analysis.vocabulary import Reference


@dataclass(frozen=True)
class Correct(Step):
    """Subtracts `slopes` times the sample's row of the design. The `intercepts` stay in the values."""

    name = "correct"

    design: Design
    slopes: PerFeature
    intercepts: PerFeature
    uses_batches: bool = False

    @classmethod
    def applies(cls, train: Cohort, recipe: Recipe) -> bool:
        return recipe.corrects(train) and not recipe.in_model

    @classmethod
    def fit(cls, train: Cohort, recipe: Recipe) -> Self:
        covariates = recipe.covariates_of(train)
        design = learn_design(covariates, reference=recipe.reference)
        coefficients = np.zeros((len(train.feature_ids), 1))
        if design.terms:
            coefficients = rlm(train.values, design.rows(covariates, len(train)))
        return cls(design, coefficients[:, 1:], np.nan_to_num(coefficients[:, 0]), recipe.batches)

    def apply(self, samples: Samples) -> Floats:
        return correct(samples.values, self.design.rows(self._covariates(samples), len(samples)), self.slopes)

    def notes(self, samples: Samples) -> tuple[Note, ...]:
        return self.design.substitutions(self._covariates(samples))

    def fits(self, n_features: int) -> bool:
        return super().fits(n_features) and self.slopes.shape == (n_features, len(self.design.terms))

    @classmethod
    def sentence(cls, train: Cohort, recipe: Recipe) -> str:
        return corrected_for(covariate_names(train, recipe), recipe.reference)

    @classmethod
    def in_splits(cls, values: Floats, markers: Cohort, is_train: Bools, recipe: Recipe) -> Floats:
        covariates = recipe.covariates_of(markers)
        design = learn_design(covariates, reference=recipe.reference)
        if not design.terms:
            return values
        rows = design.rows(covariates, len(markers))
        slopes = rlm(training_columns(values, is_train), rows)[:, 1:].reshape(*values.shape[:2], -1)
        corrected = values - slopes @ rows.T
        if recipe.reference == Reference.MEAN:
            training_means = is_train @ rows / is_train.sum(axis=1, keepdims=True)
            corrected += slopes @ training_means[:, :, None]
        # A split that trains without some level has a design of its own.
        lacks_level = np.zeros(len(values), dtype=bool)
        for name, levels in design.levels.items():
            for level in levels:
                lacks_level |= ~is_train[:, covariates[name].astype(str) == level].any(axis=1)
        if lacks_level.any():
            corrected[lacks_level] = super().in_splits(values[lacks_level], markers, is_train[lacks_level], recipe)
        return corrected

    def _covariates(self, samples: Samples) -> Covariates:
        return Recipe(batches=self.uses_batches).covariates_of(samples)


def covariate_names(train: Cohort, recipe: Recipe) -> list[str]:
    """For the methods text, where the batches of pooled cohorts are the cohorts."""
    return ["cohort" if name == BATCH and train.is_pooled else name for name in recipe.covariates_of(train)]


def corrected_for(names: Iterable[str], reference: Reference) -> str:
    """The step's sentence."""
    level = "the average sample" if reference == Reference.MEAN else "the intercept"
    return (
        f"Each feature was corrected for {joined(names)} by robust regression (Huber 1964), without the label, "
        f"to {level}."
    )
