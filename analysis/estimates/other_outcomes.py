"""What an estimate of a time to an event, a number or several classes has to say."""

from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.notes import Gain
from panelhouse.analysis.metrics.results import Estimate, Ranged
from panelhouse.analysis.notes import Note
from panelhouse.analysis.outcomes import OUTCOMES
from panelhouse.analysis.vocabulary import Metric


@dataclass(frozen=True)
class OutcomeTransferResult(Note):
    """`others` are the values of the metrics beside the main one."""

    train_cohort: str
    left_out: str | None
    metric: Metric
    result: Ranged
    others: dict[str, float]
    horizon: float | None
    gain: Gain | None
    has_shifted: bool
    is_optimistic: bool


@dataclass(frozen=True)
class OutcomesApart(Note):
    """The median time or number of one cohort lies outside the range of the other."""

    cohort: str
    train_cohort: str
    median: float
    train_median: float


@dataclass(frozen=True)
class HorizonOutside(Note):
    """No sample has the event by the horizon, or none outlives it."""

    cohort: str
    horizon: float


def outcome_notes(train: Cohort, test: Cohort, frozen: Estimate) -> list[Note]:
    """Signs that the two cohorts give their outcome in different units."""
    notes: list[Note] = []
    for name in train.outcome.columns().keys() & {"time", "outcome_value"}:
        own, trained_on = test.outcome.columns()[name], train.outcome.columns()[name]
        median, train_median = float(np.median(own)), float(np.median(trained_on))
        if not (trained_on.min() <= median <= trained_on.max() and own.min() <= train_median <= own.max()):
            notes.append(OutcomesApart(test.name, train.name, median, train_median))
    if frozen.horizon is not None and np.isnan(frozen.metrics[Metric.AUC]):
        notes.append(HorizonOutside(test.name, frozen.horizon))
    return notes


def other_metrics(estimate: Estimate) -> dict[str, float]:
    """By name, all but the outcome's main one."""
    metrics = estimate.metrics
    main = OUTCOMES.named(estimate.outcome).main_metric
    is_other = np.asarray(metrics.name != main)
    return dict(zip(metrics.name[is_other].tolist(), metrics.value[is_other].tolist(), strict=True))


def outcome_transfer_result(frozen: Estimate) -> OutcomeTransferResult:
    metric = OUTCOMES.named(frozen.outcome).main_metric
    return OutcomeTransferResult(
        frozen.train_cohort,
        frozen.stratum,
        metric,
        frozen.metrics.with_interval(metric),
        other_metrics(frozen),
        frozen.horizon,
        Gain.of(frozen.added_value),
        frozen.is_uncalibrated,
        frozen.is_optimistic,
    )
