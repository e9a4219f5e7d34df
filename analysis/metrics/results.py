"""What every protocol returns. Each array of a class is one column of its table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Bools, Floats, Ints, Texts
from panelhouse.analysis.notes import Note
from panelhouse.analysis.vocabulary import Alignment, Metric, OutcomeKind, Protocol

Ranged = tuple[float, float, float]
"""A value and the limits of its 95% interval."""

MetricRow = tuple[Metric, float, float, float, str]
"""A metric, its value, the two limits and their method."""

NO_CALLS = np.empty(0, dtype=bool)
"""Stands for the cases, true or called, of an outcome that has none."""


@dataclass(frozen=True)
class Scores:
    """A model's answers for some samples. A higher score is more like a case, an earlier event or a larger number.

    With several classes there is a column of scores for each. `details` are the answers that only its outcome has.
    """

    score: Floats
    predicted_case: Bools
    probability: Floats | None
    details: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    def rows(self, rows: Bools) -> "Scores":
        probability = None if self.probability is None else self.probability[rows]
        calls = self.predicted_case[rows] if len(self.predicted_case) else self.predicted_case
        return Scores(self.score[rows], calls, probability, {key: each[rows] for key, each in self.details.items()})


def of_the_call(score: Floats, details: Mapping[str, NDArray[Any]], classes: Sequence[str]) -> tuple[Floats, Floats]:
    """With several classes, the one score and probability that a table has room for: those of the class called."""
    called = np.arange(len(score)), np.searchsorted(classes, details["predicted_group"])
    return score[called], details["class_probabilities"][called]


@dataclass(frozen=True)
class PredictionRows:
    """One row per repeat and predicted sample. Each seed of a classifier with a random part is a repeat.

    `sample` is the row in the predicted cohort and `subject` its subject's number. `details` has those of the
    scores, and the outcome's columns other than `is_case`.
    """

    repeat: Ints
    fold: Ints
    sample: Ints
    sample_id: Texts
    subject: Ints
    is_case: Bools
    score: Floats
    predicted_case: Bools
    probability: Floats | None
    details: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    @property
    def model(self) -> Ints:
        """A number for each fold of each repeat."""
        return self.repeat * (self.fold.max() + 1) + self.fold

    def among(self, rows: Bools) -> Self:
        """Some rows, with their repeats, samples and subjects numbered from 0 again."""
        kept: dict[str, Any] = {
            name: column[rows] for name, column in vars(self).items() if isinstance(column, np.ndarray) and len(column)
        }
        for name in ("repeat", "sample", "subject"):
            kept[name] = np.unique(kept[name], return_inverse=True)[1]
        return replace(self, **kept, details={name: column[rows] for name, column in self.details.items()})

    def standardised(self, column: Floats) -> Floats:
        """To mean 0 and variance 1 within each model's predictions; 0 where they are all alike."""
        model = np.unique(self.model, return_inverse=True)[1]
        counts = np.bincount(model)
        means = (np.bincount(model, column) / counts)[model]
        spreads = np.sqrt(np.bincount(model, (column - means) ** 2) / counts)[model]
        return (column - means) / np.where(spreads > 1e-12 * np.abs(means), spreads, np.inf)


@dataclass(frozen=True)
class Metrics:
    """One row per metric that is defined: PPV is not, where nobody is called positive.

    `interval` names the method behind the 95% interval.
    """

    name: Texts
    value: Floats
    ci_low: Floats
    ci_high: Floats
    interval: Texts

    @classmethod
    def of(cls, rows: Sequence[MetricRow]) -> Self:
        """From rows."""
        return cls(*(np.array(column) for column in zip(*rows, strict=True)))

    def __getitem__(self, name: str) -> float:
        """The metric's value, or NaN if it is not defined."""
        return self.with_interval(name)[0]

    def with_interval(self, name: str) -> Ranged:
        """The value and the two ends of its interval."""
        for row in np.flatnonzero(self.name == name):
            return float(self.value[row]), float(self.ci_low[row]), float(self.ci_high[row])
        return np.nan, np.nan, np.nan


@dataclass(frozen=True)
class Confusion:
    """Mean counts per repeat, and Fisher's two-sided exact test of them after rounding."""

    true_positives: float
    false_positives: float
    false_negatives: float
    true_negatives: float
    fisher_p: float


@dataclass(frozen=True)
class Roc:
    """A score of at least `threshold` is called a case. It is NaN on a curve averaged over several models."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    threshold: Floats


@dataclass(frozen=True)
class Measures:
    """What an outcome makes of some predictions. `tables` are dataclasses of columns that only it has."""

    metrics: Metrics
    confusion: Confusion | None = None
    roc: Roc | None = None
    tables: tuple[object, ...] = ()


@dataclass(frozen=True)
class Estimate:
    """One classifier under one protocol. `search` has one metric and no predictions, confusion or curve.

    `is_uncalibrated` marks every metric but the AUC: the markers' levels have shifted since training.
    `kept_predictions` find those of later batches of repeats, which are no longer in memory.
    """

    protocol: Protocol
    classifier: str
    cohort: str
    train_cohort: str
    is_corrected: bool
    metrics: Metrics
    predictions: PredictionRows | None = None
    confusion: Confusion | None = None
    roc: Roc | None = None
    stratum: str | None = None
    alignment: Alignment | None = None
    is_optimistic: bool = False
    is_uncalibrated: bool = False
    is_confounded: bool = False
    notes: tuple[Note, ...] = ()
    added_value: "AddedValue | None" = None
    tables: tuple[object, ...] = ()
    outcome: OutcomeKind = OutcomeKind.TWO_CLASSES
    horizon: float | None = None
    groups: tuple[str, ...] = ()
    kept_predictions: tuple[object, ...] = ()


@dataclass(frozen=True)
class AddedValue:
    """The `covariates` alone and with the panel's score, on the same samples, and the gain in `metric`."""

    covariates: tuple[str, ...]
    metric: Metric
    covariates_only: Estimate
    combined: Estimate
    gain: float
    ci_low: float
    ci_high: float
    p_value: float
