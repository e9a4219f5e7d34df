"""What every step provides, and the settings that steps read."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Columns, Floats, Ints
from panelhouse.analysis.cohort import BATCH, Cohort, Samples
from panelhouse.analysis.correction import Covariates, learn_design
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.errors import AnalysisError, RefusalError
from panelhouse.analysis.notes import Note
from panelhouse.analysis.parameters import Parameters
from panelhouse.analysis.vocabulary import Imputation, Normalisation, Reference, Remedy


@dataclass(frozen=True)
class Recipe:
    """The settings of the steps.

    `covariates` and `batches` say what is regressed out of each feature. `added` are steps from outside the package.
    A candidate may lack `max_missing` of its values in its best class; None allows a fifth of all samples.
    `cut` is the rule for the threshold, if not the classifier's default. With `in_model`, the covariates and batches
    are not regressed out, since the selector or classifier allows for them itself.
    """

    covariates: bool = True
    batches: bool = False
    reference: Reference = Reference.MEAN
    added: tuple[type["Step"], ...] = ()
    normalise: Normalisation = Normalisation.NONE
    impute: Imputation = Imputation.MEDIAN
    max_missing: float | None = None
    cut: Cut | None = None
    in_model: bool = False

    def covariates_of(self, samples: Samples) -> Covariates:
        """The columns that are regressed out. Batches are a text covariate, so an unseen one is left where it is."""
        columns = dict(samples.covariates) if self.covariates else {}
        if self.batches and samples.batches is not None:
            columns[BATCH] = samples.batches.astype(str)
        return columns

    def corrects(self, samples: Samples) -> bool:
        """Whether there is anything to regress out."""
        return bool(self.covariates_of(samples))

    def for_cohort(self, train: Cohort) -> Self:
        """With only the added steps that apply to these training samples, which have all their features."""
        return replace(self, added=tuple(kind for kind in self.added if kind.applies(train, self)))

    def without_assay_steps(self) -> Self:
        """For values that have been through them."""
        added = tuple(kind for kind in self.added if not kind.needs_whole_assay)
        return replace(self, normalise=Normalisation.NONE, added=added)

    def left_to_model(self, train: Cohort) -> Cohort:
        """The training samples with only the covariates that no step has dealt with."""
        return train if self.covariates and self.in_model else replace(train, covariates={})

    def check(self, cohort: Cohort) -> None:
        """Refuse a correction that this training cohort cannot support."""
        if self.batches and cohort.batches is None:
            raise RefusalError(f"{cohort.name} has no batches to adjust for.", Remedy.DEFINE_BATCH)
        n_terms = len(learn_design(self.covariates_of(cohort), reference=self.reference).terms)
        if n_terms > max(2, len(cohort) / 3):
            raise AnalysisError(
                f"Correcting {cohort.name} would take {n_terms} terms (one per number, category and batch) "
                f"for {len(cohort)} samples, and each term needs three. Use fewer covariates or coarser batches."
            )


class SplitStep(NamedTuple):
    """A step for the whole assay as one split fitted it, with what belongs to each sample of the cohort worked out.

    `adjust(block, rows, places)` applies it to those rows of the cohort and those of the prepared columns. It may
    overwrite `block`, which is samples by features.
    """

    step: "Step"
    adjust: Callable[[Floats, Ints, Ints], Floats]


@dataclass(frozen=True)
class Step(Parameters, ABC):
    """A frozen dataclass of what was learned from training samples, which is all that a model file keeps of it.

    A step that `needs_whole_assay` sees every feature of the training cohort, with a gap for any that a new sample
    lacks. The others see some of the features, and keep what they learn of each in `PerFeature` fields.
    """

    name: ClassVar[str]
    needs_whole_assay: ClassVar[bool] = False
    changes_finite_values: ClassVar[bool] = True

    @classmethod
    def applies(cls, train: Cohort, recipe: Recipe) -> bool:
        """Whether the step is part of this cohort's pipeline."""
        return True

    @classmethod
    @abstractmethod
    def fit(cls, train: Cohort, recipe: Recipe) -> Self:
        """Learn the parameters."""

    @abstractmethod
    def apply(self, samples: Samples) -> Floats:
        """The new values, each sample's from that sample alone. `samples.values` must stay as it is."""

    def apply_to(self, samples: Samples, columns: Columns) -> Floats:
        """Some columns of `apply`. A step for the whole assay may override this to spare the others."""
        return self.apply(samples)[:, columns]

    @classmethod
    @abstractmethod
    def sentence(cls, train: Cohort, recipe: Recipe) -> str | None:
        """For the methods text; None where the step changes nothing."""

    def is_normalised(self, samples: Samples) -> Bools:
        """Which samples the step brings to the training level, whatever their unit."""
        return np.zeros(len(samples), dtype=bool)

    def notes(self, samples: Samples) -> tuple[Note, ...]:
        """What `apply` has to assume about these samples."""
        return ()

    @classmethod
    def in_splits(cls, values: Floats, markers: Cohort, is_train: Bools, recipe: Recipe) -> Floats:
        """Fit on each split's training samples and apply to all. `values` is splits by markers by samples.

        A step may override this with a quicker way to the same result.
        """
        done = []
        for split_values, rows in zip(values, is_train, strict=True):
            samples = markers.with_values(split_values.T)
            done.append(cls.fit(samples.rows(rows), recipe).apply(samples).T)
        return np.array(done)

    @classmethod
    def fit_splits(cls, cohort: Cohort, columns: Ints, is_train: Bools, recipe: Recipe) -> list[SplitStep] | None:
        """For a step of the whole assay, a quick way to fit many splits, prepared for `columns`, if it has one."""
        return None


def training_columns(values: Floats, is_train: Bools) -> Floats:
    """Each pair of split and marker as a column whose test samples are gaps, so that one fit learns every split."""
    return np.where(is_train[:, None, :], values, np.nan).reshape(-1, is_train.shape[1]).T


CORRECTED = Recipe()
UNCORRECTED = Recipe(covariates=False)
