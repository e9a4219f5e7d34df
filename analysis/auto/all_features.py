"""A ridge regression on every candidate: the yardstick for what a small panel gives up.

Its penalty is the number of standardised features. Like `auto`, it scores by the markers' part alone.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.auto.regression import Regression
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.formulas import Linear
from panelhouse.analysis.models.plain import OwnModel
from panelhouse.analysis.steps.candidates import Candidates
from panelhouse.analysis.training import by_site, linked_fields, predictors_of, site_offsets

Singles = NDArray[np.float32]

_LARGEST_EXACT = 500
"""With more samples, conjugate gradients are quicker than the samples' products."""
_TOLERANCE = 1e-2
_MOST_KEPT = 40_000_000
"""More standardised values than this are made again in each iteration, to bound the memory of a fold."""


def ridge_sums(train: Candidates, test_rows: Ints) -> tuple[Floats, Floats]:
    """The fitted sums for the training samples and for other rows of their cohort, each samples by responses."""
    n_train, regression = len(train.part.rows), Regression.of(predictors_of(train.facts))
    root, nuisance = np.sqrt(regression.weights), regression.nuisance
    basis = nuisance / regression.weights
    values = train.in_rows(np.concatenate([train.part.rows, test_rows])).matrix

    def standardised(room: Singles | None) -> Iterator[Singles]:
        for columns, block in values.blocks():
            standard = np.empty(block.shape, np.float32) if room is None else room[columns]
            yield _standardise(block, nuisance, basis, regression.weights, standard)

    is_exact = n_train <= _LARGEST_EXACT
    times_products = _products(standardised, values.n_samples, values.n_features, is_exact=is_exact)

    def sums_of(duals: Floats) -> Floats:
        """Of all samples, where each feature's weight is its product with `duals`, given the covariates and sites."""
        weighted = root[:, None] * duals
        return times_products(weighted - nuisance.T @ (basis @ weighted))

    def normal_equations(duals: Floats) -> tuple[Floats, Floats]:
        """Their left side, and the sums that it was made from."""
        sums = sums_of(duals)
        given_nuisance = sums[:n_train] - basis.T @ (nuisance @ sums[:n_train])
        return root[:, None] * given_nuisance + values.n_features * duals, sums

    targets = (root * regression.residuals).T
    if is_exact:
        left_side, sums_by_dual = normal_equations(np.eye(n_train))
        sums = sums_by_dual @ np.linalg.solve(left_side, targets)
    else:
        sums = _conjugate_gradients(normal_equations, targets)
    sums -= sums[:n_train].mean(axis=0)
    return sums[:n_train], sums[n_train:]


@dataclass
class SumsAsScores(OwnModel):
    """Turns `ridge_sums` into the outcome's scores."""

    def fit_outcome(self, train: Cohort) -> Self:
        predictors, width = predictors_of(train), train.values.shape[1]
        likelihood = train.outcome.likelihood(predictors.weights)
        intercepts = likelihood.best_intercepts(np.zeros_like(train.values))
        fields = linked_fields(train.outcome, likelihood, train.values, np.eye(width), intercepts)
        self.formula_ = Linear(centres=np.zeros(width), factors=np.ones(width), **fields)
        self.site_offsets_ = by_site(train, site_offsets(train.values, predictors) @ self.formula_.weights)
        return self


def _products(
    blocks: Callable[[Singles | None], Iterator[Singles]], n_samples: int, n_features: int, *, is_exact: bool
) -> Callable[[Floats], Floats]:
    """Multiplication by Z'Z, where Z has the `blocks`, of columns that have a number for each of the first samples."""
    if is_exact:
        products = np.zeros((n_samples, n_samples))
        for block in blocks(None):
            products += block.T @ block
        return lambda columns: products[:, : len(columns)] @ columns
    # The system hands out one large array far sooner than many small ones.
    room = np.empty((n_features, n_samples), np.float32) if n_samples * n_features <= _MOST_KEPT else None
    kept: list[Singles] = []

    def each_block() -> Iterator[Singles]:
        for block in blocks(room):
            if room is not None:
                kept.append(block)
            yield block

    def multiply(columns: Floats) -> Floats:
        singles, total = columns.astype(np.float32), np.zeros((n_samples, columns.shape[1]))
        for block in kept or each_block():
            total += block.T @ (block[:, : len(singles)] @ singles)
        return total

    return multiply


def _conjugate_gradients(equations: Callable[[Floats], tuple[Floats, Floats]], targets: Floats) -> Floats:
    """The solution's sums, which are linear in it. All responses share each pass over the features."""
    residuals, directions, sums_by_step = targets.copy(), targets.copy(), []
    lengths = (residuals**2).sum(axis=0)
    enough = _TOLERANCE**2 * lengths
    for _ in range(len(targets)):
        moved, sums = equations(directions)
        steps = lengths / np.maximum((directions * moved).sum(axis=0), 1e-300)
        sums_by_step.append(steps * sums)
        residuals -= steps * moved
        before, lengths = lengths, (residuals**2).sum(axis=0)
        if not (lengths > enough).any():
            break
        directions = residuals + lengths / np.maximum(before, 1e-300) * directions
    return np.asarray(np.sum(sums_by_step, axis=0))


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _standardise(by_feature: Floats, nuisance: Floats, basis: Floats, weights: Floats, standard: Singles) -> Singles:
    """By the mean of the first samples, which have `weights`, and by their spread given the covariates and sites."""
    n_features, n_samples = by_feature.shape
    n_train, size = len(weights), weights.sum()
    rest = np.empty(n_train)
    for feature in range(n_features):
        own, total, squares = by_feature[feature], 0.0, 0.0
        for sample in range(n_train):
            total += weights[sample] * (own[sample] - own[0])
        mean = own[0] + total / size
        for sample in range(n_train):
            rest[sample] = own[sample] - mean
        for term in range(1, len(nuisance)):  # the first is the constant
            total = 0.0
            for sample in range(n_train):
                total += nuisance[term, sample] * (own[sample] - mean)
            for sample in range(n_train):
                rest[sample] -= total * basis[term, sample]
        for sample in range(n_train):
            squares += weights[sample] * rest[sample] ** 2
        factor = np.sqrt(size / squares) if squares > size * (1e-40 + 1e-28 * mean**2) else 0.0
        for sample in range(n_samples):
            standard[feature, sample] = (own[sample] - mean) * factor
    return standard
