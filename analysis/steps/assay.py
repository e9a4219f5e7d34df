"""What the splits of one cohort share: its values, which none copies, and the work on the whole assay."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.kernels import gather
from panelhouse.analysis.steps.base import Recipe, SplitStep, Step
from panelhouse.analysis.steps.detection import assay_loses_dim_values
from panelhouse.analysis.steps.pipeline import fit_in_splits, fit_steps, kinds_of, through
from panelhouse.analysis.vocabulary import Imputation


@dataclass(frozen=True)
class Part:
    """Some `rows` of a cohort, whose columns are gathered when they are asked for.

    `steps` are those for the whole assay. The values have been through them, or else `pending` does that.
    """

    cohort: Cohort
    rows: Ints
    steps: tuple[Step, ...] = ()
    pending: SplitStep | None = None

    @cached_property
    def facts(self) -> Cohort:
        """The samples without any feature."""
        return self.cohort.columns([]).rows(self.rows)

    def read(self, columns: Ints) -> Floats:
        """A new array of samples by features."""
        block = gather(self.cohort.values.T, columns, self.rows).T
        return block if self.pending is None else self.pending.adjust(block, self.rows, columns)

    def columns(self, columns: Ints) -> Cohort:
        return replace(self.facts, feature_ids=self.cohort.feature_ids[columns], values=self.read(columns))


@dataclass(frozen=True)
class Assay:
    """`offered` is `cohort` cut to `columns`, and `is_finite` says which of those have a number for every sample.

    `is_train` is splits by samples. `fitted` and `loses_dim_values` have an entry for each split.
    """

    cohort: Cohort
    columns: Ints
    offered: Cohort
    is_finite: Bools
    is_train: Bools
    fitted: list[SplitStep] | None
    loses_dim_values: Bools

    @classmethod
    def of(cls, cohort: Cohort, columns: Ints, is_train: Bools, recipe: Recipe) -> Self:
        offered = cohort.columns(columns)
        with np.errstate(invalid="ignore", over="ignore"):
            is_finite = np.isfinite(offered.values.sum(axis=0))
        loses_dim_values = np.zeros(len(is_train), dtype=bool)
        if recipe.impute == Imputation.AUTO and not is_finite.all():
            loses_dim_values = assay_loses_dim_values(cohort.values, is_train)
        fitted = fit_in_splits(kinds_of(cohort, replace(recipe, added=()))[0], cohort, columns, is_train, recipe)
        return cls(cohort, columns, offered, is_finite, is_train, fitted, loses_dim_values)

    def training(self, split: int, recipe: Recipe) -> tuple[Part, Recipe]:
        """A split's training samples after the steps for the whole assay, and the recipe of the other steps.

        That recipe keeps only the added steps that apply to these samples.
        """
        rows = np.flatnonzero(self.is_train[split])
        if recipe.added:
            recipe = recipe.for_cohort(self.cohort.rows(rows))
        if self.loses_dim_values[split]:
            recipe = replace(recipe, impute=Imputation.LOW)
        rest = recipe.without_assay_steps()
        if rest == recipe:
            return Part(self.offered, rows), rest
        if self.fitted is not None and rest.added == recipe.added:
            return Part(self.offered, rows, (self.fitted[split].step,), self.fitted[split]), rest
        train = self.cohort.rows(rows)
        steps, _ = fit_steps(kinds_of(train, recipe)[0], train, recipe, [])
        return Part(through(steps, self.cohort).columns(self.columns), rows, steps), rest
