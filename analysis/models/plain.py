"""The package's own models, and the plainest: the logistic, linear, Cox or multinomial model of a few terms."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.formulas import Linear
from panelhouse.analysis.likelihoods import Likelihood
from panelhouse.analysis.training import linked_fields


class OwnModel(ABC):
    """A dataclass of settings that is fitted to a cohort of any outcome, and does without scikit-learn.

    It allows for subjects, sites and covariates itself, if at all.
    """

    formula_: Any

    @abstractmethod
    def fit_outcome(self, train: Cohort) -> Self:
        """Set `formula_`."""

    def get_params(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]


@dataclass
class PlainModel(OwnModel):
    """Each coefficient has a normal prior of precision `ridge`, as in scikit-learn's logistic regression."""

    ridge: float = 1.0

    def fit_outcome(self, train: Cohort) -> Self:
        likelihood, centres = train.outcome.likelihood(np.ones(len(train))), train.values.mean(axis=0)
        inputs = train.values - centres
        weights, intercepts = fit_terms(likelihood, inputs, self.ridge)
        linked = linked_fields(train.outcome, likelihood, inputs @ weights, weights, intercepts)
        self.formula_ = Linear(centres=centres, factors=np.ones_like(centres), **linked)
        return self


def fit_terms(likelihood: Likelihood, terms: Floats, ridge: float) -> tuple[Floats, Floats]:
    """The weights, as terms by scores, and the intercepts."""
    width = likelihood.n_scores
    design = np.kron(np.column_stack([np.ones(len(terms)), terms])[:, None], np.eye(width)).astype(float)
    found = likelihood.maximise(design, np.where(np.arange(design.shape[2]) < width, 0.0, ridge)).reshape(-1, width)
    return found[1:], found[0]
