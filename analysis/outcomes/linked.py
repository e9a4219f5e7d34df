"""What the outcomes other than two classes share."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.links import Link
from panelhouse.analysis.metrics.results import Metrics, Scores
from panelhouse.analysis.outcomes.base import Outcome
from panelhouse.analysis.vocabulary import Metric


@dataclass(frozen=True)
class Linked(Outcome):
    """Its models have `fit_outcome(cohort)`, and a formula whose `link` says what the score means."""

    @abstractmethod
    def link(self, scores: Floats, weights: Floats) -> Link:
        """For a model that gives these samples these scores, which are samples by `n_scores`."""

    def blind_scores(self, n_samples: int, *, threshold: float, has_probability: bool) -> Scores:
        likelihood = self.likelihood(np.ones(len(self.target)))
        width = likelihood.n_scores
        found = likelihood.best_intercepts(np.zeros((len(self.target), width)))
        intercepts = likelihood.in_own_unit(found, found)[1]
        link = self.link(np.tile(intercepts, (len(self.target), 1)), likelihood.weights)
        return link.read(np.tile(intercepts, (n_samples, 1) if width > 1 else n_samples))

    def measure_search(self, metric: Metric, value: float, subjects: Ints) -> Metrics:
        raise AnalysisError(f"A search has no {metric} of its own for {self.name}. Give its `Search` no score.")
