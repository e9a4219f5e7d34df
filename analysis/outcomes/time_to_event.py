"""The time to an event, which some samples were not followed long enough to have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.cox import RiskSets
from panelhouse.analysis.effects import Effects
from panelhouse.analysis.hazard_ratios import log_hazard_ratios
from panelhouse.analysis.likelihoods import Likelihood, Partial
from panelhouse.analysis.links import Hazard
from panelhouse.analysis.metrics import survival
from panelhouse.analysis.metrics.results import Measures, PredictionRows
from panelhouse.analysis.outcomes.base import Outcome
from panelhouse.analysis.outcomes.linked import Linked
from panelhouse.analysis.vocabulary import Metric, OutcomeKind, Protocol


@dataclass(frozen=True)
class TimeToEvent(Linked):
    """A case had the event at its `time`; any other sample was last seen then. Risks are of an event by `horizon`."""

    name = OutcomeKind.TIME_TO_EVENT
    main_metric = Metric.C_INDEX
    chance = 0.5

    time: Floats
    is_case: Bools
    horizon: float

    @classmethod
    def from_columns(cls, samples: Mapping[str, Sequence[Any]]) -> Self:
        """The `horizon` is the median time of the events."""
        time, is_case = np.array(samples["time"], dtype=float), np.array([bool(each) for each in samples["is_case"]])
        found = cls(time, is_case, 0.0)
        return replace(found, horizon=found.median_time)

    @property
    def median_time(self) -> float:
        """Of the events."""
        return float(np.quantile(self.time[self.is_case], 0.5, method="lower")) if self.is_case.any() else 0.0

    @property
    def target(self) -> Floats:
        """Negative where censored."""
        return np.where(self.is_case, self.time, -self.time)

    @property
    def group_names(self) -> tuple[str, ...]:
        is_all = np.array_equal(self.groups == 0, self.is_case)
        return ("events", "censored samples") if is_all else ("early events", "later or censored ones")

    @property
    def groups(self) -> Ints:
        """The events, or as many of the earliest as make half of the samples; and the rest."""
        earliest = np.sort(self.time[self.is_case])[: max(len(self.time) // 2, 1)]
        return (~(self.is_case & (self.time <= earliest.max(initial=0.0)))).astype(np.intp)

    def like(self, other: Outcome, names: tuple[str, str]) -> Self:
        super().like(other, names)
        assert isinstance(other, TimeToEvent)
        return replace(self, horizon=other.horizon)

    def responses(self, weights: Floats) -> Floats:
        """Martingale residuals: the event, less the hazard that the average sample has met by that time."""
        expected = RiskSets.of(self.time, self.is_case, weights).at(np.zeros(len(weights))).expected
        return (self.is_case - expected / weights)[:, None]

    def likelihood(self, weights: Floats, *, is_penalised: bool = False) -> Likelihood:
        return Partial(weights, RiskSets.of(self.time, self.is_case, weights, is_efron=not is_penalised))

    def link(self, scores: Floats, weights: Floats) -> Hazard:
        """With Breslow's estimate of the baseline hazard."""
        score, sets = scores[:, 0], RiskSets.of(self.time, self.is_case, weights, is_efron=False)
        steps = sets.event_weights / sets.at(score).at_risk * np.exp(-score.max())
        low, high = np.quantile(score, [1 / 3, 2 / 3]).tolist()
        baseline = float(steps[self.time[sets.events] <= self.horizon].sum())
        return Hazard(horizon=self.horizon, baseline=baseline, cuts=(low, high))

    def measure(self, predictions: PredictionRows, protocol: Protocol) -> Measures:
        return survival.measure(predictions, protocol, self.horizon)

    def influence(self, predictions: PredictionRows) -> Floats:
        return survival.harrell(predictions).influence

    def effect_sizes(self, values: Floats, adjusters: Floats) -> Effects:
        return log_hazard_ratios(values, self.time, self.is_case, adjusters)
