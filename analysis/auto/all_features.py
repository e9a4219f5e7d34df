"""A ridge regression on every candidate: the yardstick for what a small panel gives up."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import Ridge

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.estimator import GivenCovariates
from panelhouse.analysis.auto.regression import Regression

_LARGEST_EXACT = 1000


class AllFeatures(GivenCovariates):
    """Its penalty is the number of standardised features. Like `auto`, it scores by the markers' part alone."""

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sites: ArrayLike | None = None,
        covariates: ArrayLike | None = None,
    ) -> Self:
        values, predictors = self._training_data(X, y, groups, sites, covariates)
        regression = Regression.of(predictors)
        root = np.sqrt(regression.weights)
        rest = (values - values[0]).astype(np.float32)
        nuisance = regression.nuisance.astype(np.float32)
        rest -= (nuisance / regression.weights.astype(np.float32)).T @ (nuisance @ rest)
        rest *= root[:, None].astype(np.float32)
        spreads = np.sqrt(np.einsum("sm,sm->m", rest, rest) / regression.size)
        spreads[spreads < 1e-20] = np.inf
        rest /= spreads
        solver = "cholesky" if min(rest.shape) <= _LARGEST_EXACT else "sparse_cg"
        ridge = Ridge(rest.shape[1], fit_intercept=False, copy_X=False, solver=solver, tol=1e-2)
        self.coef_ = (ridge.fit(rest, (root * regression.residual).astype(np.float32)).coef_ / spreads).astype(float)
        scores = values @ self.coef_
        self.threshold_ = float(scores.mean())
        self.site_offsets_ = self._site_offsets(sites, predictors, regression.site_levels @ scores)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        return np.asarray(X) @ self.coef_
