"""What reviewers ask of stored predictions: how well they are calibrated, and how they do in subgroups."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit, ndtri

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.metrics.results import Predictions

Ranged = tuple[float, float, float]
"""A value and the limits of its 95% interval."""

_Z = float(ndtri(0.975))
_NEAREST_TO_CERTAIN = 1e-12


@dataclass(frozen=True)
class CalibrationSummary:
    """`brier_of_chance` is that of giving everyone the share of cases. Separated classes have no finite slope."""

    slope: Ranged | None
    intercept: Ranged
    brier_score: Ranged
    brier_of_chance: float


def summarise_calibration(predictions: Predictions) -> CalibrationSummary | None:
    """Cox's (1958) regression of the class on the predicted log odds. The intercept is fitted with the slope at 1.

    Intervals are from sandwich errors by subject, so repeats add no precision. They take the models as given.
    None without probabilities, or without both classes.
    """
    probability, is_case = predictions.probability, predictions.is_case
    if probability is None or is_case.all() or not is_case.any():
        return None
    log_odds = logit(np.clip(probability, _NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN))
    cases, controls, ones = log_odds[is_case], log_odds[~is_case], np.ones((len(is_case), 1))
    overlaps = cases.min() < controls.max() and controls.min() < cases.max()
    errors = (probability - is_case) ** 2
    brier = float(errors.mean())
    margin = _Z * float(np.linalg.norm(np.bincount(predictions.subject, errors - brier))) / len(errors)
    return CalibrationSummary(
        slope=_last_coefficient(predictions, np.c_[ones, log_odds], None) if overlaps else None,
        intercept=_last_coefficient(predictions, ones, log_odds),
        brier_score=(brier, max(0.0, brier - margin), min(1.0, brier + margin)),
        brier_of_chance=float(is_case.var()),
    )


def _last_coefficient(predictions: Predictions, design: Floats, offset: Floats | None) -> Ranged:
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    model = GLM(predictions.is_case.astype(float), design, family=Binomial(), offset=offset)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Perfect separation|overflow")  # of predictions that are all but certain
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": predictions.subject})
    low, high = fit.conf_int()[-1]
    return float(fit.params[-1]), float(low), float(high)


def among(predictions: Predictions, rows: Bools) -> Predictions:
    """Some rows, with their repeats, samples and subjects numbered from 0 again."""
    kept = {name: column[rows] for name, column in vars(predictions).items() if isinstance(column, np.ndarray)}
    numbered = {name: np.unique(getattr(predictions, name)[rows], return_inverse=True)[1] for name in _NUMBERED}
    return replace(predictions, **kept | numbered)  # type: ignore[arg-type]


_NUMBERED = ("repeat", "sample", "subject")
