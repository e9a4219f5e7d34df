"""What a panel would mean in practice: calibration, net benefit, other thresholds and other prevalences."""

from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.metrics.intervals import SubjectCounter, proportion_interval
from panelhouse.analysis.metrics.results import Estimate, MetricRow, Metrics, PredictionRows
from panelhouse.analysis.metrics.roc import mean_sensitivity, place
from panelhouse.analysis.vocabulary import Metric, Protocol

RISKS = np.arange(1, 100) / 100
_BINS = 10


@dataclass(frozen=True)
class Calibration:
    """One row per bin of probability that holds predictions; `n_subjects` is their effective number."""

    predicted: Floats
    observed: Floats
    ci_low: Floats
    ci_high: Floats
    n_subjects: Floats
    brier_score: float


@dataclass(frozen=True)
class DecisionCurve:
    """Net benefit (Vickers and Elkin 2006) of treating those called, or everyone, at each risk threshold."""

    risk: Floats
    net_benefit: Floats
    treat_all: Floats


def calibration(estimate: Estimate) -> Calibration | None:
    """The share of cases at each predicted probability; None for a classifier that gives no probabilities."""
    predictions = _predictions(estimate)
    probability = predictions.probability
    if probability is None:
        return None
    cell = np.minimum((probability * _BINS).astype(np.intp), _BINS - 1)
    used = np.unique(cell)
    counter = SubjectCounter(predictions, cell, n_cells=_BINS)
    predicted, observed = (
        np.bincount(cell, column)[used] / np.bincount(cell)[used] for column in (probability, predictions.is_case)
    )
    counts = np.array([counter([each]) for each in used])
    # A bin's share of cases is no score, so neither side of it is the likelier error.
    symmetric = Protocol.KFOLD if estimate.protocol == Protocol.NESTED else estimate.protocol
    low, high = np.transpose(
        [proportion_interval(share, count, symmetric)[:2] for share, count in zip(observed, counts, strict=True)]
    )
    brier_score = float(np.mean((probability - predictions.is_case) ** 2))
    return Calibration(predicted, observed, low, high, counts, brier_score)


def decision_curve(estimate: Estimate) -> DecisionCurve:
    """At the predicted samples' share of cases. Without probabilities, every risk has the same calls."""
    predictions = _predictions(estimate)
    probability = predictions.predicted_case if predictions.probability is None else predictions.probability
    true, false = (
        (chosen.sum() - np.searchsorted(np.sort(probability[chosen]), RISKS)) / len(chosen)
        for chosen in (predictions.is_case, ~predictions.is_case)
    )
    odds, prevalence = RISKS / (1 - RISKS), predictions.is_case.mean()
    return DecisionCurve(RISKS, true - false * odds, prevalence - (1 - prevalence) * odds)


def sensitivity_at(estimate: Estimate, specificity: float) -> Metrics:
    """The interval allows for the threshold being an estimate too."""
    _check_share("specificity", specificity)
    predictions = _predictions(estimate)
    _require_both_classes(estimate)
    # One split tests too few controls to place a threshold at, say, 95%, so the splits are taken together.
    if estimate.protocol == Protocol.HOLDOUT:
        predictions = replace(predictions, repeat=np.zeros_like(predictions.repeat))
    placements = place(predictions, pool_folds=True)
    counter = SubjectCounter(predictions, predictions.is_case.astype(np.intp), n_cells=2)
    lowest, highest, _ = proportion_interval(1 - specificity, counter([0]), estimate.protocol)
    below, value, above = mean_sensitivity(predictions, placements, np.array([lowest, 1 - specificity, highest]))
    low, high, _ = proportion_interval(value, counter([1]), estimate.protocol, chance=1 - specificity)
    # The cases' error and the threshold's are independent, so their margins add in squares.
    low = value - np.hypot(value - low, value - below)
    high = value + np.hypot(high - value, above - value)
    return Metrics.of([(Metric.SENSITIVITY, value, max(low, 0.0), min(high, 1.0), "Square and add")])


def predictive_values(estimate: Estimate, prevalence: float) -> Metrics:
    """PPV and NPV by Bayes' rule, with the limits of Donner and Zou (2012) for their likelihood ratios."""
    _check_share("prevalence", prevalence)
    _require_both_classes(estimate)
    sensitivity, specificity = (
        np.array(estimate.metrics.with_interval(name)) for name in (Metric.SENSITIVITY, Metric.SPECIFICITY)
    )
    rows: list[MetricRow] = []
    for name, right, wrong, share in (
        (Metric.PPV, sensitivity, 1 - specificity[[0, 2, 1]], prevalence),
        (Metric.NPV, specificity, 1 - sensitivity[[0, 2, 1]], 1 - prevalence),
    ):
        if right[0] + wrong[0] > 0:
            value = share * right[0] / (share * right[0] + (1 - share) * wrong[0])
            low = share / (share + (1 - share) * _ratio_upper(wrong, right))
            high = share / (share + (1 - share) / _ratio_upper(right, wrong))
            rows.append((name, value, min(low, value), max(high, value), "Likelihood ratio"))
    return Metrics.of(rows)


def _ratio_upper(top: Floats, bottom: Floats) -> float:
    """The largest r at which the interval of top - r * bottom still reaches 0. Each is (value, low, high)."""
    square = bottom[1] * (2 * bottom[0] - bottom[1])
    if square <= 1e-12:
        return np.inf
    product = top[0] * bottom[0]
    return float(product + np.sqrt(max(product**2 - square * top[2] * (2 * top[0] - top[2]), 0.0))) / square


def _predictions(estimate: Estimate) -> PredictionRows:
    if estimate.predictions is None:
        raise AnalysisError(f"The {estimate.protocol} score has no predictions. Use a nested or transfer estimate.")
    return estimate.predictions


def _require_both_classes(estimate: Estimate) -> None:
    if np.ptp(_predictions(estimate).is_case.astype(int)) == 0:
        raise AnalysisError(f"This needs cases and controls, and {estimate.cohort} has one class only.")


def _check_share(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise AnalysisError(f"The {name} must be a fraction between 0 and 1, such as 0.9, not {value:g}.")
