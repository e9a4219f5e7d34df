"""A training cohort as the models that allow for subjects, sites and covariates take it."""

from typing import Any

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.regression import Predictors
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.correction import learn_design
from panelhouse.analysis.likelihoods import Likelihood
from panelhouse.analysis.outcomes import Outcome
from panelhouse.analysis.outcomes.linked import Linked


def predictors_of(train: Cohort) -> Predictors:
    """The samples of a subject that share an outcome count as one."""
    n = len(train)
    units = np.arange(n)
    if train.subjects is not None:
        units = train.outcome.units(np.unique(train.subjects, return_inverse=True)[1])
    sites = np.zeros(n, np.intp) if train.batches is None else np.unique(train.batches, return_inverse=True)[1]
    responses = train.outcome.responses(1 / np.bincount(units)[units])
    return Predictors(responses.T.copy(), units, sites, learn_design(train.covariates).rows(train.covariates, n))


def site_offsets(values: Floats, predictors: Predictors) -> Floats:
    """Sites by columns: how far each lies above the average site.

    The sites' outcomes are not allowed for. Chosen markers follow the outcome in training even if they are noise, so
    that would put each site's own outcome into the scores, and the panel would get the credit.
    """
    if len(predictors.is_in_site) == 1:
        return np.zeros((1, values.shape[1]))
    weights = predictors.is_in_site * predictors.weights
    levels = weights @ values / weights.sum(axis=1, keepdims=True)
    return levels - levels.mean(axis=0)


def by_site(train: Cohort, offsets: Floats) -> dict[str, Floats]:
    """The rows of `site_offsets` by the sites' names."""
    return {} if train.batches is None else dict(zip(np.unique(train.batches).tolist(), offsets, strict=True))


def linked_fields(
    outcome: Outcome, likelihood: Likelihood, sums: Floats, weights: Floats, intercepts: Floats
) -> dict[str, Any]:
    """A formula's weights, intercept and link. `sums` are the training samples' scores before the intercepts."""
    if not isinstance(outcome, Linked):
        return {"weights": weights[:, 0], "intercept": float(intercepts[0]), "is_log_odds": True}
    weights, own_intercepts = likelihood.in_own_unit(weights, intercepts)
    link = outcome.link(likelihood.in_own_unit(sums, intercepts)[0] + own_intercepts, likelihood.weights)
    if likelihood.n_scores > 1:
        return {"weights": weights, "intercept": tuple(own_intercepts.tolist()), "link": link}
    return {"weights": weights[:, 0], "intercept": float(own_intercepts[0]), "link": link}
