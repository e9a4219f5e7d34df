"""The metrics of predicted numbers."""

import numpy as np
from scipy.special import stdtrit

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.metrics.intervals import widened
from panelhouse.analysis.metrics.results import Measures, MetricRow, Metrics, Predictions
from panelhouse.analysis.vocabulary import Metric, Protocol

_LEAST_SUBJECTS = 4


def measure(predictions: Predictions, protocol: Protocol) -> Measures:
    """R squared is against each model's training mean, so a model that is off in level or scale can score below 0."""
    observed, n = predictions.details["outcome_value"], len(np.unique(predictions.subject))
    if n < _LEAST_SUBJECTS or not np.ptp(observed):
        raise AnalysisError(
            f"The predicted samples ({predictions.sample_id[0]} and others) have a constant outcome or fewer than "
            f"{_LEAST_SUBJECTS} subjects, so nothing can be measured. Use a larger cohort or stratum."
        )
    quantile = float(stdtrit(n - 1, 0.975))
    share, influence = unexplained(predictions)
    # The second term is what a fitted slope adds, and keeps a width where every model is nearly a constant.
    variance = influence @ influence / max(share, 1e-12) ** 2 + (0 if protocol.is_frozen else 2 / n**2)

    def r2_limits(value: float, inflation: float) -> tuple[float, float]:
        factor = float(np.exp(quantile * np.sqrt(inflation * variance)))
        high = 1 - (1 - value) / factor
        if not protocol.is_frozen:
            high = max(high, _highest_r2(value, quantile**2 * inflation / n))
        return 1 - (1 - value) * factor, high

    errors = np.abs(observed - predictions.score)
    mae, of_mae = _ratio(predictions, errors, np.ones(len(errors)))
    margin = quantile * float(np.linalg.norm(of_mae)) / max(mae, 1e-300)

    def mae_limits(value: float, inflation: float) -> tuple[float, float]:
        """Of minus its logarithm, which is better when higher."""
        return value - margin * inflation**0.5, value + margin * inflation**0.5

    worst, best, method = widened(mae_limits, 0.0, -np.inf, protocol, "Delta method")
    rows: list[MetricRow] = [
        (Metric.R2, 1 - share, *widened(r2_limits, 1 - share, 0.0, protocol, "Delta method")),
        (Metric.MAE, mae, mae * float(np.exp(-best)), mae * float(np.exp(-worst)), method),
    ]
    first, second = predictions.standardised(predictions.score), predictions.standardised(observed)
    if first.any() and second.any():
        correlation = float(np.clip(first @ second / np.sqrt((first @ first) * (second @ second)), -1, 1))
        freedom = max(n - 3 - predictions.fold.max(), 1)

        def limits(value: float, inflation: float) -> tuple[float, float]:
            reach, middle = quantile * np.sqrt(inflation / freedom), np.arctanh(value * (1 - 1e-15))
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


def unexplained(predictions: Predictions) -> tuple[float, Floats]:
    """One less R squared, and each subject's influence on it."""
    observed, blind = predictions.details["outcome_value"], predictions.details["training_mean"]
    return _ratio(predictions, (observed - predictions.score) ** 2, (observed - blind) ** 2)


def _ratio(predictions: Predictions, above: Floats, below: Floats) -> tuple[float, Floats]:
    value = float(above.sum() / below.sum())
    return value, np.bincount(predictions.subject, above - value * below) / below.sum()
