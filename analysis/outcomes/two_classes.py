"""Cases against controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.effects import Effects, hedges_g
from panelhouse.analysis.likelihoods import Binomial, Likelihood
from panelhouse.analysis.metrics.intervals import proportion_interval, resampled_auc_interval
from panelhouse.analysis.metrics.results import Measures, Metrics, PredictionRows, Scores
from panelhouse.analysis.metrics.roc import place, subject_influence
from panelhouse.analysis.metrics.two_classes import measure
from panelhouse.analysis.outcomes.base import Outcome
from panelhouse.analysis.vocabulary import Metric, OutcomeKind, Protocol


@dataclass(frozen=True)
class TwoClasses(Outcome):
    """Each sample is a case or a control."""

    name = OutcomeKind.TWO_CLASSES
    main_metric = Metric.AUC
    chance = 0.5

    is_case: Bools

    @classmethod
    def from_columns(cls, samples: Mapping[str, Sequence[Any]]) -> Self:
        return cls(np.array([bool(is_case) for is_case in samples["is_case"]]))

    @property
    def target(self) -> Ints:
        return self.is_case.astype(np.intp)

    @property
    def group_names(self) -> tuple[str, ...]:
        return "cases", "controls"

    @property
    def groups(self) -> Ints:
        return (~self.is_case).astype(np.intp)

    def responses(self, weights: Floats) -> Floats:
        return self.is_case[:, None].astype(float)

    def likelihood(self, weights: Floats, *, is_penalised: bool = False) -> Likelihood:
        return Binomial(weights, self.is_case)

    def blind_scores(self, n_samples: int, *, threshold: float, has_probability: bool) -> Scores:
        share = np.full(n_samples, self.is_case.mean())
        return Scores(share - 0.5 + threshold, share > 0.5, share if has_probability else None)

    def measure(self, predictions: PredictionRows, protocol: Protocol) -> Measures:
        return measure(predictions, protocol)

    def effect_sizes(self, values: Floats, adjusters: Floats) -> Effects:
        return hedges_g(values, self.is_case, adjusters)

    def influence(self, predictions: PredictionRows) -> Floats:
        return subject_influence(predictions, place(predictions))

    def measure_search(self, metric: Metric, value: float, subjects: Ints) -> Metrics:
        if metric == Metric.AUC:
            n_cases, n_controls = self.count_subjects(subjects)
            interval = resampled_auc_interval(value, n_cases, n_controls, Protocol.SEARCH)
        else:
            interval = proportion_interval(value, subjects.max() + 1, Protocol.SEARCH)
        return Metrics.of([(metric, value, *interval)])
