"""A training cohort as the models that allow for subjects, sites and covariates take it."""

import numpy as np

from panelhouse.analysis.auto.regression import Predictors
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.correction import learn_design


def predictors_of(train: Cohort) -> list[Predictors]:
    """One for each of the outcome's responses. The samples of a subject that share an outcome count as one."""
    n = len(train)
    subjects = np.arange(n) if train.subjects is None else np.unique(train.subjects, return_inverse=True)[1]
    sites = np.zeros(n, np.intp) if train.batches is None else np.unique(train.batches, return_inverse=True)[1]
    covariates = learn_design(train.covariates).rows(train.covariates, n)
    units = train.outcome.units(subjects)
    responses = train.outcome.responses(1 / np.bincount(units)[units])
    return [Predictors(response, units, sites, covariates) for response in responses.T]
