"""The metrics of predicted numbers."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.metrics.intervals import widened
from panelhouse.analysis.metrics.results import Measures, MetricRow, Metrics, PredictionRows
from panelhouse.analysis.vocabulary import Metric, Protocol

_LEAST_SUBJECTS = 4


class _Ratio(NamedTuple):
    """A ratio of two sums, and what it is `without` each of the `subjects`."""

    value: float
    subjects: Ints
    without: Floats


def measure(predictions: PredictionRows, protocol: Protocol) -> Measures:
    """R squared is against each model's training mean, so a model that is off in level or scale can score below 0."""
    observed = predictions.details["outcome_value"]
    n = len(np.unique(predictions.subject))
    if n < _LEAST_SUBJECTS or not np.ptp(observed):
        raise AnalysisError(
            f"The predicted samples ({predictions.sample_id[0]} and others) have a constant outcome or fewer than "
            f"{_LEAST_SUBJECTS} subjects, so nothing can be measured. Use a larger cohort or stratum."
        )
    quantile = float(stdtrit(n - 1, 0.975))
    unexplained = _unexplained(predictions)
    # The second term is what a fitted slope adds, and keeps a width where every model is nearly a constant.
    r2_margin = np.hypot(_log_margin(unexplained), 0 if protocol.is_frozen else quantile * np.sqrt(2) / n)

    def r2_limits(value: float, inflation: float) -> tuple[float, float]:
        factor = float(np.exp(r2_margin * np.sqrt(inflation)))
        high = 1 - (1 - value) / factor
        if not protocol.is_frozen:
            high = max(high, _highest_r2(value, quantile**2 * inflation / n))
        return 1 - (1 - value) * factor, high

    errors = np.abs(observed - predictions.score)
    mean_error = _ratio(predictions, errors, np.ones(len(errors)))
    r2 = 1 - unexplained.value
    mae = mean_error.value
    margin = _log_margin(mean_error)

    def mae_limits(value: float, inflation: float) -> tuple[float, float]:
        """Of minus its logarithm, which is better when higher."""
        return value - margin * inflation**0.5, value + margin * inflation**0.5

    worst, best, method = widened(mae_limits, 0.0, -np.inf, protocol, "Jackknife")
    rows: list[MetricRow] = [
        (Metric.R2, r2, *widened(r2_limits, r2, 0.0, protocol, "Jackknife")),
        (Metric.MAE, mae, mae * float(np.exp(-best)), mae * float(np.exp(-worst)), method),
    ]
    first = predictions.standardised(predictions.score)
    second = predictions.standardised(observed)
    if first.any() and second.any():
        correlation = float(np.clip(first @ second / np.sqrt((first @ first) * (second @ second)), -1, 1))
        freedom = max(n - 3 - predictions.fold.max(), 1)

        def limits(value: float, inflation: float) -> tuple[float, float]:
            reach = quantile * np.sqrt(inflation / freedom)
            middle = np.arctanh(value * (1 - 1e-15))
            return float(np.tanh(middle - reach)), float(np.tanh(middle + reach))

        rows.append((Metric.CORRELATION, correlation, *widened(limits, correlation, 0.0, protocol, "Fisher's z")))
    return Measures(Metrics.of(rows))


def _highest_r2(value: float, reach: float) -> float:
    """The greatest R squared that a z test would not reject, at the variance 4 R^2 / n of log(1 - R^2) that it implies.

    Folds that miss the markers shrink their predictions, whose own variance then says little of the final panel.
    """
    high = 1.0
    for _ in range(50):
        high = 1 - (1 - value) * float(np.exp(-np.sqrt(4 * reach * max(high, 0.0))))
    return high


def influence(predictions: PredictionRows) -> Floats:
    """Each subject's part in the error of R squared."""
    ratio = _unexplained(predictions)
    return np.bincount(ratio.subjects, _jackknife(ratio.without)).astype(float)


def _unexplained(predictions: PredictionRows) -> _Ratio:
    """One less R squared."""
    observed, blind = predictions.details["outcome_value"], predictions.details["training_mean"]
    return _ratio(predictions, (observed - predictions.score) ** 2, (observed - blind) ** 2)


def _ratio(predictions: PredictionRows, above: Floats, below: Floats) -> _Ratio:
    subjects, subject = np.unique(predictions.subject, return_inverse=True)
    top, bottom = (np.maximum(each.sum() - np.bincount(subject, each), 1e-12 * each.sum()) for each in (above, below))
    return _Ratio(float(above.sum() / below.sum()), subjects, top / bottom)


def _jackknife(without: Floats) -> Floats:
    """Parts whose squares sum to the variance."""
    return (without - without.mean()) * np.sqrt(1 - 1 / len(without))


def _log_margin(ratio: _Ratio) -> float:
    """Half the interval of the logarithm.

    A variance that rests on a few large errors is itself uncertain, so t has Satterthwaite's degrees of freedom.
    """
    squares = _jackknife(np.log(np.maximum(ratio.without, 1e-300))) ** 2
    variance, n = squares.sum(), len(squares)
    its_variance = max(n * squares.var(), 2 * variance**2 / (n - 1))
    return float(stdtrit(2 * variance**2 / its_variance, 0.975) * np.sqrt(variance)) if its_variance else 0.0
