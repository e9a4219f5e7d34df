"""The linear, Cox or multinomial model of a few standardised terms."""

from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.formulas import Linear
from panelhouse.analysis.likelihoods import Likelihood
from panelhouse.analysis.training import linked_fields


class PlainModel:
    """Each coefficient has a normal prior of precision `ridge`, as in scikit-learn's logistic regression."""

    def __init__(self, ridge: float = 1.0) -> None:
        self.ridge = ridge

    def fit_outcome(self, train: Cohort) -> Self:
        likelihood, centres = train.outcome.likelihood(np.ones(len(train))), train.values.mean(axis=0)
        inputs = train.values - centres
        weights, intercepts = fit_terms(likelihood, inputs, self.ridge)
        fields = linked_fields(train.outcome, likelihood, inputs @ weights, weights, intercepts)
        self.formula_ = Linear(centres=centres, factors=np.ones_like(centres), **fields)
        return self


def fit_terms(likelihood: Likelihood, terms: Floats, ridge: float) -> tuple[Floats, Floats]:
    """The weights, as terms by scores, and the intercepts."""
    width = likelihood.n_scores
    design = np.kron(np.column_stack([np.ones(len(terms)), terms])[:, None], np.eye(width)).astype(float)
    found = likelihood.maximise(design, np.where(np.arange(design.shape[2]) < width, 0.0, ridge)).reshape(-1, width)
    return found[1:], found[0]
