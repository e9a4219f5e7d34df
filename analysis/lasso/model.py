"""The model of the methods `lasso` and `elastic-net`, at one penalty."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.estimator import LogOddsClassifier
from panelhouse.analysis.auto.regression import Predictors
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.formulas import Linear
from panelhouse.analysis.lasso.solver import Solver
from panelhouse.analysis.likelihoods import Binomial, Likelihood
from panelhouse.analysis.tasks import single_threaded
from panelhouse.analysis.training import by_site, linked_fields, predictors_of, site_offsets
from panelhouse.analysis.vocabulary import OwnClassifier

_TOLERANCE = 1e-10


class PenalisedModel(LogOddsClassifier):
    """A penalised regression given covariates and sites. Its score is the markers' part alone.

    The intercept is fitted to that score, since a site of one class pulls the regression's own towards infinity.

    Parameters
    ----------
    penalty
        The lambda of glmnet. By default it is one over the number of subjects.
    l1_ratio
        The alpha of glmnet: 1 for the lasso.
    forced
        Columns without a penalty.
    """

    def __init__(self, *, penalty: float | None = None, l1_ratio: float = 1.0, forced: Sequence[int] = ()) -> None:
        self.penalty = penalty
        self.l1_ratio = l1_ratio
        self.forced = forced

    @property
    def name_in_results(self) -> str:
        return (OwnClassifier.LASSO if self.l1_ratio == 1 else OwnClassifier.ELASTIC_NET).value

    @single_threaded()
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sites: ArrayLike | None = None,
        covariates: ArrayLike | None = None,
    ) -> Self:
        """The threshold lies halfway between the mean scores of the two classes."""
        values, predictors = self._training_data(X, y, groups, sites, covariates)
        is_case, weights = predictors.responses[0] > 0, predictors.weights
        likelihood = Binomial(weights, is_case)
        solver = self._solved(values, predictors, likelihood)
        scores = (values - solver.centres) * solver.factors @ solver.coefficients[:, 0]
        levels = site_offsets(scores[:, None], predictors)[:, 0]
        offsets = levels[predictors.sites]
        intercept = float(likelihood.best_intercepts((scores - offsets)[:, None])[0])
        means = [np.average(scores - offsets, weights=weights * rows) for rows in (is_case, ~is_case)]
        self.threshold_ = intercept + float(np.mean(means))
        self.site_offsets_ = self._site_offsets(sites, predictors, levels)
        self.formula_ = Linear(
            centres=solver.centres,
            factors=solver.factors,
            weights=solver.coefficients[:, 0],
            intercept=intercept,
            threshold=self.threshold_,
            is_log_odds=True,
        )
        return self

    @single_threaded()
    def fit_outcome(self, train: Cohort) -> Self:
        """For a time to an event, a number or several classes."""
        predictors = predictors_of(train)
        likelihood = train.outcome.likelihood(predictors.weights, is_penalised=True)
        solver = self._solved(train.values, predictors, likelihood)
        inputs = (train.values - solver.centres) * solver.factors
        offsets = site_offsets(inputs, predictors)
        sums = (inputs - offsets[predictors.sites]) @ solver.coefficients
        intercepts = likelihood.best_intercepts(sums)
        fields = linked_fields(train.outcome, likelihood, sums, solver.coefficients, intercepts)
        self.formula_ = Linear(centres=solver.centres, factors=solver.factors, **fields)
        self.site_offsets_ = by_site(train, offsets @ fields["weights"])
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log odds of `classes_[1]`. A gap takes its column's training mean."""
        values = self._new_data(X)
        return self.formula_.decision_function(np.where(np.isnan(values), self.formula_.centres, values))

    def _solved(self, values: Floats, predictors: Predictors, likelihood: Likelihood) -> Solver:
        solver = Solver(
            values, predictors.nuisance, likelihood, l1_ratio=self.l1_ratio, forced=self.forced, tolerance=_TOLERANCE
        )
        solver.solve(self.penalty or 1 / solver.size)
        return solver
