"""A ridge regression on every candidate: the yardstick for what a small panel gives up.

Its penalty is the number of standardised features. Like `auto`, it scores by the markers' part alone.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.auto.regression import Regression
from panelhouse.analysis.blocks import LazyMatrix
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.formulas import Linear
from panelhouse.analysis.models.plain import OwnModel
from panelhouse.analysis.steps.candidates import Candidates
from panelhouse.analysis.training import by_site, linked_fields, predictors_of, site_offsets

Singles = NDArray[np.float32]

_LARGEST_EXACT = 1000
"""With more samples, conjugate gradients are quicker than the samples' products."""
_TOLERANCE = 1e-2
_MOST_KEPT = 40_000_000
"""More standardised values than this are made again in each iteration, to bound the memory of a fold."""


def ridge_sums(train: Candidates, test_rows: Ints) -> tuple[Floats, Floats]:
    """The fitted sums for the training samples and for other rows of their cohort, each samples by responses."""
    n_train = len(train.part.rows)
    duals, spreads = _duals(train.matrix, Regression.of(predictors_of(train.facts)))
    both = train.in_rows(np.concatenate([train.part.rows, test_rows])).matrix
    sums = np.zeros((both.n_samples, duals.shape[1]))
    for block, by_feature in both.blocks():
        sums += by_feature.T @ (by_feature[:, :n_train] @ duals / spreads[block, None] ** 2)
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


def _duals(values: LazyMatrix, regression: Regression) -> tuple[Floats, Floats]:
    """Samples by responses, and the spreads. A feature's weight is its product with those, over its variance."""
    root, basis = np.sqrt(regression.weights), regression.nuisance / regression.weights
    spreads, targets = np.empty(values.n_features), (root * regression.residuals).T

    def standardised() -> Iterator[Singles]:
        for block, by_feature in values.blocks():
            yield _standardise(by_feature, regression.nuisance, basis, root, regression.size, spreads[block])

    if values.n_samples <= _LARGEST_EXACT:
        products = values.n_features * np.eye(values.n_samples)
        for block in standardised():
            products += block.T @ block
        solved = np.linalg.solve(products, targets)
    elif values.n_samples * values.n_features <= _MOST_KEPT:
        kept = list(standardised())
        solved = _conjugate_gradients(lambda: kept, values.n_features, targets)
    else:
        solved = _conjugate_gradients(standardised, values.n_features, targets)
    solved *= root[:, None]
    return solved - regression.nuisance.T @ (basis @ solved), spreads


def _conjugate_gradients(blocks: Callable[[], Iterable[Singles]], penalty: int, targets: Floats) -> Floats:
    """Solves (Z'Z + penalty) x = targets, for all responses in each pass over the blocks of Z."""
    solved, residuals, directions = np.zeros_like(targets), targets.copy(), targets.copy()
    lengths = (residuals**2).sum(axis=0)
    enough = _TOLERANCE**2 * lengths
    while True:
        singles, moved = directions.astype(np.float32), penalty * directions
        for block in blocks():
            moved += block.T @ (block @ singles)
        steps = lengths / np.maximum((directions * moved).sum(axis=0), 1e-300)
        solved += steps * directions
        residuals -= steps * moved
        before, lengths = lengths, (residuals**2).sum(axis=0)
        if not (lengths > enough).any():
            return solved
        directions = residuals + lengths / np.maximum(before, 1e-300) * directions


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _standardise(
    by_feature: Floats, nuisance: Floats, basis: Floats, root: Floats, size: float, spreads: Floats
) -> Singles:
    """Each feature without the covariates and sites, weighted and over its spread, which it writes."""
    n_features, n_samples = by_feature.shape
    standard, on_nuisance = np.empty((n_features, n_samples), np.float32), np.empty(len(nuisance))
    for feature in range(n_features):
        own, first = by_feature[feature], by_feature[feature, 0]
        for sample in range(n_samples):
            own[sample] -= first
        for term in range(len(nuisance)):
            total = 0.0
            for sample in range(n_samples):
                total += nuisance[term, sample] * own[sample]
            on_nuisance[term] = total
        for term in range(len(nuisance)):
            share = on_nuisance[term]
            for sample in range(n_samples):
                own[sample] -= share * basis[term, sample]
        squares = 0.0
        for sample in range(n_samples):
            own[sample] *= root[sample]
            squares += own[sample] ** 2
        spreads[feature] = np.sqrt(squares / size) if squares > 1e-40 * size else np.inf
        factor = 1 / spreads[feature]
        for sample in range(n_samples):
            standard[feature, sample] = own[sample] * factor
    return standard
