"""What every protocol returns. Each array of a class is one column of its table."""

from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.cohort import Bools, Floats, Ints, Texts

FROZEN_PROTOCOLS = ("transfer", "transfer_aligned")


@dataclass(frozen=True)
class Predictions:
    """One row per repeat and predicted sample. Each seed of a classifier with a random part is a repeat.

    `sample` is the row in the predicted cohort and `subject` its subject's number.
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

    def __getitem__(self, name: str) -> float:
        """The metric's value, or NaN if it is not defined."""
        return self.with_interval(name)[0]

    def with_interval(self, name: str) -> tuple[float, float, float]:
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

    @property
    def errors(self) -> float:
        """The mean number of wrong calls."""
        return self.false_positives + self.false_negatives


@dataclass(frozen=True)
class Roc:
    """A score of at least `threshold` is called a case. It is NaN on a curve averaged over several models."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    threshold: Floats


@dataclass(frozen=True)
class Estimate:
    """One classifier under one protocol. `search` has one metric and no predictions, confusion or curve.

    `is_uncalibrated` marks every metric but the AUC: the markers' levels have shifted since training.
    """

    protocol: str
    classifier: str
    cohort: str
    train_cohort: str
    is_corrected: bool
    metrics: Metrics
    predictions: Predictions | None = None
    confusion: Confusion | None = None
    roc: Roc | None = None
    stratum: str | None = None
    is_uncalibrated: bool = False
    notes: tuple[str, ...] = ()
