"""Whether predictions mean what they say: the regression of the outcome on them, and the Brier score.

Intervals are from sandwich errors by subject, so repeats add no precision. They take the models as given.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.likelihoods import Binomial, Likelihood, Normal
from panelhouse.analysis.metrics.intervals import Z
from panelhouse.analysis.metrics.results import PredictionRows, Ranged
from panelhouse.analysis.metrics.survival import censoring_weights

_NEAREST_TO_CERTAIN = 1e-12


@dataclass(frozen=True)
class CalibrationSummary:
    """The intercept is fitted with the slope at 1. Separated classes, and constant predictions, have no slope.

    `brier_of_chance` is that of giving everyone the share of cases.
    """

    slope: Ranged | None
    intercept: Ranged
    brier_score: Ranged | None = None
    brier_of_chance: float | None = None


def of_probabilities(predictions: PredictionRows) -> CalibrationSummary | None:
    """Cox's (1958) regression of the class on the predicted log odds. None without both classes."""
    return _of_weighted(predictions, Binomial(np.ones(len(predictions.score)), predictions.is_case))


def of_risks(predictions: PredictionRows, horizon: float) -> CalibrationSummary | None:
    """The same for an event by the horizon, weighted for censoring as in Graf et al. (1999)."""
    has_had_event = predictions.is_case & (predictions.details["time"] <= horizon)
    return _of_weighted(predictions, Binomial(censoring_weights(predictions, horizon), has_had_event))


def of_numbers(predictions: PredictionRows) -> CalibrationSummary | None:
    """Least squares of the observed number on the predicted one. The intercept is their mean difference."""
    observed = predictions.details["outcome_value"]
    predicted = predictions.score
    if not np.ptp(observed):
        return None
    unit, ones = float(observed.std()), np.ones(len(observed))
    likelihood = Normal(ones, (observed - predicted.mean()) / unit, float(predicted.mean()), unit)
    centred = (predicted - predicted.mean()) / unit
    value, low, high = _last_coefficient(likelihood, ones[:, None], centred, predictions.subject)
    slope = None
    if np.ptp(predicted):
        slope = _last_coefficient(likelihood, np.c_[ones, centred], 0 * ones, predictions.subject)
    return CalibrationSummary(slope, (unit * value, unit * low, unit * high))


def _of_weighted(predictions: PredictionRows, likelihood: Binomial) -> CalibrationSummary | None:
    probability, subject = predictions.probability, predictions.subject
    weights, is_case = likelihood.weights, likelihood.is_case
    is_control = ~is_case & (weights > 0)
    if probability is None or not (is_case.any() and is_control.any()):
        return None
    log_odds = logit(np.clip(probability, _NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN))
    ones = np.ones(len(weights))
    cases, controls = log_odds[is_case], log_odds[is_control]
    overlaps = cases.min() < controls.max() and controls.min() < cases.max()
    errors = (probability - is_case) ** 2
    brier, share = (float(np.average(column, weights=weights)) for column in (errors, is_case))
    margin = Z * float(np.linalg.norm(np.bincount(subject, weights * (errors - brier))) / weights.sum())
    return CalibrationSummary(
        slope=_last_coefficient(likelihood, np.c_[ones, log_odds], 0 * ones, subject) if overlaps else None,
        intercept=_last_coefficient(likelihood, ones[:, None], log_odds, subject),
        brier_score=(brier, max(0.0, brier - margin), min(1.0, brier + margin)),
        brier_of_chance=share * (1 - share),
    )


def _last_coefficient(likelihood: Likelihood, terms: Floats, offset: Floats, subject: Ints) -> Ranged:
    design = terms[:, None]
    found = likelihood.maximise(design, np.zeros(terms.shape[1]), offset[:, None])
    scores = offset[:, None] + design @ found
    sensitivity = np.linalg.pinv(likelihood.expansion(scores, design).information)[-1]
    influence = np.bincount(subject, likelihood.slopes(scores)[0][:, 0] * (terms @ sensitivity))
    margin = Z * float(np.sqrt(influence @ influence * len(influence) / max(len(influence) - 1, 1)))
    return float(found[-1]), float(found[-1]) - margin, float(found[-1]) + margin
