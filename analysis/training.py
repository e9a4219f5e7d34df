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


def predictors_of(train: Cohort) -> list[Predictors]:
    """One for each of the outcome's responses. The samples of a subject that share an outcome count as one."""
    n = len(train)
    subjects = np.arange(n) if train.subjects is None else np.unique(train.subjects, return_inverse=True)[1]
    sites = np.zeros(n, np.intp) if train.batches is None else np.unique(train.batches, return_inverse=True)[1]
    covariates = learn_design(train.covariates).rows(train.covariates, n)
    units = train.outcome.units(subjects)
    responses = train.outcome.responses(1 / np.bincount(units)[units])
    return [Predictors(response, units, sites, covariates) for response in responses.T]


def site_offsets(values: Floats, predictors: Predictors) -> Floats:
    """Sites by columns: how far each lies above the average site.

    The sites' outcomes are not allowed for. Chosen markers follow the outcome in training even if they are noise, so
    that would put each site's own outcome into the scores, and the panel would get the credit.
    """
    weights = (predictors.sites == np.arange(predictors.sites.max() + 1)[:, None]) * predictors.weights
    levels = weights @ values / weights.sum(axis=1, keepdims=True)
    return levels - levels.mean(axis=0)


def by_site(train: Cohort, offsets: Floats) -> dict[str, Floats]:
    """The rows of `site_offsets` by the sites' names."""
    return {} if train.batches is None else dict(zip(np.unique(train.batches).tolist(), offsets, strict=True))


def linked_fields(
    outcome: Outcome, likelihood: Likelihood, sums: Floats, weights: Floats, intercepts: Floats
) -> dict[str, Any]:
    """A formula's weights, intercept and link. `sums` are the training samples' scores before the intercepts."""
    assert isinstance(outcome, Linked)
    weights, own_intercepts = likelihood.in_own_unit(weights, intercepts)
    link = outcome.link(likelihood.in_own_unit(sums, intercepts)[0] + own_intercepts, likelihood.weights)
    if likelihood.n_scores > 1:
        return {"weights": weights, "intercept": tuple(own_intercepts.tolist()), "link": link}
    return {"weights": weights[:, 0], "intercept": float(own_intercepts[0]), "link": link}
