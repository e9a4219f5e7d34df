"""A ridge regression on every candidate: the yardstick for what a small panel gives up."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import Ridge

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.estimator import GivenCovariates
from panelhouse.analysis.auto.regression import Regression
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.formulas import Linear
from panelhouse.analysis.models.plain import fit_terms
from panelhouse.analysis.training import by_site, linked_fields, predictors_of, site_offsets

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
        self.coef_ = _ridge(values, regression, regression.residual)
        scores = values @ self.coef_
        self.threshold_ = float(scores.mean())
        self.site_offsets_ = self._site_offsets(sites, predictors, site_offsets(scores[:, None], predictors)[:, 0])
        return self

    def fit_outcome(self, train: Cohort) -> Self:
        """For a time to an event, a number or several classes: a ridge regression of the outcome's responses."""
        responses = predictors_of(train)
        regressions = [Regression.of(each) for each in responses]
        residuals = np.column_stack([each.residual for each in regressions])
        weights = _ridge(train.values, regressions[0], residuals).reshape(len(responses), -1).T
        likelihood, centres = train.outcome.likelihood(regressions[0].weights), train.values.mean(axis=0)
        sums = train.values @ weights - centres @ weights
        fields = linked_fields(train.outcome, likelihood, sums, weights, fit_terms(likelihood, sums[:, :0], 0.0)[1])
        self.formula_ = Linear(centres=centres, factors=np.ones_like(centres), **fields)
        self.site_offsets_ = by_site(train, site_offsets(train.values, responses[0]) @ fields["weights"])
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        return np.asarray(X) @ self.coef_


def _ridge(values: Floats, regression: Regression, residuals: Floats) -> Floats:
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
    return (ridge.fit(rest, (root * residuals.T).T.astype(np.float32)).coef_ / spreads).astype(float)
