"""Floors, correction and imputation, learned from training samples alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelhouse.analysis.cohort import BATCH, Bools, Cohort, Columns, Floats, Texts
from panelhouse.analysis.correction import (
    Covariates,
    Design,
    apply_floors,
    correct,
    learn_design,
    learn_floors,
    rlm,
)
from panelhouse.analysis.errors import AnalysisError

MAX_MISSING = 0.2


@dataclass(frozen=True)
class Adjustment:
    """What is regressed out of each feature, without the label: the cohort's covariates, and its batches.

    Batches enter the same regression as a text covariate named `batch`, so a batch that training never saw
    is left where it is: it takes the training mean, like any unseen level.
    """

    covariates: bool = True
    batches: bool = False
    reference: str = "mean"

    def covariates_of(self, cohort: Cohort) -> Covariates:
        """The columns that this adjustment uses."""
        columns = dict(cohort.covariates) if self.covariates else {}
        if self.batches and cohort.batches is not None:
            columns[BATCH] = cohort.batches.astype(str)
        return columns

    def check(self, cohort: Cohort) -> None:
        """Refuse a batch adjustment that this training cohort cannot support."""
        if self.batches and cohort.batches is None:
            raise AnalysisError(f"{cohort.name} has no batches to adjust for. Define it with --batch KEY.")
        n_terms = len(learn_design(self.covariates_of(cohort), reference=self.reference).terms)
        if n_terms > max(2, len(cohort.is_case) / 3):
            raise AnalysisError(
                f"Correcting {cohort.name} would take {n_terms} terms (one per number, category and batch) "
                f"for {len(cohort.is_case)} samples, and each term needs three. Use fewer covariates or "
                "coarser batches."
            )


CORRECTED = Adjustment()
UNCORRECTED = Adjustment(covariates=False)


@dataclass(frozen=True)
class Preprocessing:
    """Minus infinity becomes `floors`, `design rows . slopes` is subtracted, and a gap becomes `fills`."""

    adjustment: Adjustment
    floors: Floats
    design: Design
    slopes: Floats
    fills: Floats

    def corrected(self, cohort: Cohort) -> Floats:
        """The cohort's values after floors and correction, with their gaps."""
        values = apply_floors(cohort.values, self.floors)
        if not self.design.terms:
            return values
        rows = self.design.rows(self.adjustment.covariates_of(cohort), len(values))
        return correct(values, rows, self.slopes)

    def apply(self, cohort: Cohort) -> Floats:
        """What a selector or classifier receives."""
        return self.filled(self.corrected(cohort))

    def filled(self, corrected: Floats) -> Floats:
        """Corrected values without gaps."""
        return np.where(np.isfinite(corrected), corrected, self.fills)

    def substitutions(self, cohort: Cohort) -> tuple[str, ...]:
        """One sentence for each covariate of `cohort` that takes the training mean."""
        return self.design.substitutions(self.adjustment.covariates_of(cohort))

    def columns(self, columns: Columns) -> Self:
        """The same steps for these features only."""
        kept = np.asarray(columns, dtype=np.intp)
        return replace(self, floors=self.floors[kept], slopes=self.slopes[kept], fills=self.fills[kept])


def learn_preprocessing(train: Cohort, adjustment: Adjustment = CORRECTED) -> tuple[Preprocessing, Floats]:
    """The steps learned from `train`, and its values after them. Labels are not used."""
    floors = learn_floors(train.values)
    values = apply_floors(train.values, floors)
    covariates = adjustment.covariates_of(train)
    design = learn_design(covariates, reference=adjustment.reference)
    slopes = np.zeros((len(floors), 0))
    if design.terms:
        rows = design.rows(covariates, len(values))
        slopes = rlm(values, rows)[:, 1:]
        values = correct(values, rows, slopes)
    preprocessing = Preprocessing(adjustment, floors, design, slopes, column_medians(values))
    return preprocessing, preprocessing.filled(values)


def preprocess_splits(cohort: Cohort, is_train: Bools, adjustment: Adjustment) -> Floats:
    """Splits by samples by features: `learn_preprocessing` on a split's training rows, applied to all.

    Each pair of split and feature is a column whose test samples are gaps, so one call of each step learns
    every split.
    """
    (n_splits, n), k = is_train.shape, len(cohort.feature_ids)

    def training_columns(values: Floats) -> Floats:
        return np.where(is_train[:, None, :], values, np.nan).reshape(-1, n).T

    values = np.broadcast_to(np.ascontiguousarray(cohort.values.T), (n_splits, k, n))
    if np.isneginf(cohort.values).any():
        values = apply_floors(values, learn_floors(training_columns(values)).reshape(n_splits, k, 1))
    covariates = adjustment.covariates_of(cohort)
    design = learn_design(covariates, reference=adjustment.reference)
    if design.terms:
        rows = design.rows(covariates, n)
        slopes = rlm(training_columns(values), rows)[:, 1:].reshape(n_splits, k, -1)
        values = values - slopes @ rows.T
        if adjustment.reference == "mean":
            values += slopes @ (is_train @ rows / is_train.sum(axis=1, keepdims=True))[:, :, None]
    if not np.isfinite(values).all():
        fills = column_medians(training_columns(values)).reshape(n_splits, k, 1)
        values = np.where(np.isfinite(values), values, fills)
    result = np.array(values.transpose(0, 2, 1), order="C")
    # A split that trains without some level has a design of its own.
    lacks_level = np.zeros(n_splits, dtype=bool)
    for name, levels in design.levels.items():
        for level in levels:
            lacks_level |= ~is_train[:, covariates[name].astype(str) == level].any(axis=1)
    for split in np.flatnonzero(lacks_level):
        result[split] = learn_preprocessing(cohort.rows(is_train[split]), adjustment)[0].apply(cohort)
    return result


def column_medians(values: Floats) -> Floats:
    """The median of each column's finite values; 0 where there is none."""
    is_finite = np.isfinite(values)
    ordered = np.where(is_finite, values, np.nan)
    ordered.sort(axis=0)
    counts, columns = is_finite.sum(axis=0), np.arange(values.shape[1])
    return np.nan_to_num((ordered[(counts - 1) // 2, columns] + ordered[counts // 2, columns]) / 2)


def set_aside_reasons(values: Floats) -> Texts:
    """Why each feature cannot be a candidate; empty where it can."""
    is_gap = np.isnan(values)
    is_constant = np.fmin.reduce(values, axis=0) == np.fmax.reduce(values, axis=0)
    is_sparse = is_gap.sum(axis=0) > MAX_MISSING * len(values) + 1e-9
    return np.select([is_sparse, is_constant], [f"missing in over {MAX_MISSING:.0%} of samples", "constant"], "")
