"""A measured number, such as a test score or the level of tau."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.effects import Effects, fisher_z
from panelhouse.analysis.likelihoods import Likelihood, Normal
from panelhouse.analysis.links import Identity
from panelhouse.analysis.metrics import numbers
from panelhouse.analysis.metrics.results import Measures, PredictionRows
from panelhouse.analysis.outcomes.linked import Linked
from panelhouse.analysis.vocabulary import Metric, OutcomeKind, Protocol


@dataclass(frozen=True)
class Number(Linked):
    name = OutcomeKind.NUMBER
    main_metric = Metric.R2
    chance = 0.0

    outcome_value: Floats

    @classmethod
    def from_columns(cls, samples: Mapping[str, Sequence[Any]]) -> Self:
        return cls(np.array(samples["outcome_value"], dtype=float))

    @property
    def target(self) -> Floats:
        return self.outcome_value

    @property
    def group_names(self) -> tuple[str, ...]:
        return "higher values", "lower values"

    @property
    def groups(self) -> Ints:
        """The two halves, as nearly as ties allow."""
        levels, counts = np.unique(self.outcome_value, return_counts=True)
        if len(levels) < 2:
            return np.ones(len(self.outcome_value), np.intp)
        cut = levels[np.abs(np.cumsum(counts)[:-1] - counts.sum() / 2).argmin()]
        return (self.outcome_value <= cut).astype(np.intp)

    def responses(self, weights: Floats) -> Floats:
        return self._normal(weights).standardised[:, None]

    def likelihood(self, weights: Floats, *, is_penalised: bool = False) -> Likelihood:
        return self._normal(weights)

    def link(self, scores: Floats, weights: Floats) -> Identity:
        return Identity(training_mean=float(np.average(self.outcome_value, weights=weights)))

    def measure(self, predictions: PredictionRows, protocol: Protocol) -> Measures:
        return numbers.measure(predictions, protocol)

    def influence(self, predictions: PredictionRows) -> Floats:
        return numbers.influence(predictions)

    def effect_sizes(self, values: Floats, adjusters: Floats) -> Effects:
        return fisher_z(values, self.outcome_value, adjusters)

    def _normal(self, weights: Floats) -> Normal:
        """In the unit of all the samples, whatever their weights, so that the losses of inner folds can be compared."""
        mean, sd = float(self.outcome_value.mean()), float(self.outcome_value.std()) or 1.0
        return Normal(weights, (self.outcome_value - mean) / sd, mean, sd)
