"""AUC, ROC curves and DeLong's variance, all from each score's place among the other class's scores."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.metrics.intervals import Z
from panelhouse.analysis.metrics.results import Estimate, PredictionRows, Roc

GRID = np.linspace(0.0, 1.0, 101)


@dataclass(frozen=True)
class Placements:
    """Per prediction, the shares of the other class's scores from the same model that it beats and ties.

    A case beats lower scores and a control higher ones. `weight` sums to 1 in each class, gives each model
    the same say, and is 0 where a model was tested on one class only.
    """

    beaten: Floats
    tied: Floats
    weight: Floats

    @property
    def value(self) -> Floats:
        """Ties count half."""
        return self.beaten + self.tied / 2

    @property
    def auc(self) -> float:
        """The mean of the models' AUCs; NaN if none has one."""
        total = self.weight.sum()
        return float(np.clip((self.weight * self.value).sum() / total, 0, 1)) if total else np.nan


@dataclass(frozen=True)
class DeLong:
    """An AUC with its Wald interval, or a paired difference of two; `p_value` is against 0.5, or 0."""

    value: float
    standard_error: float
    ci_low: float
    ci_high: float
    p_value: float


def place(predictions: PredictionRows, *, pool_folds: bool = False) -> Placements:
    """Rank the scores within each fold of each repeat, or within each repeat."""
    model = predictions.repeat if pool_folds else predictions.model
    order = np.argsort(predictions.score)
    order = order[np.argsort(model[order].astype(np.min_scalar_type(model.max())), kind="stable")]
    score = predictions.score[order]
    model = model[order]
    is_case = predictions.is_case[order]
    starts_model = np.r_[True, model[1:] != model[:-1]]
    # A run is the scores of one model that are equal. Everything is counted per run, then spread out.
    starts_run = starts_model | np.r_[True, score[1:] != score[:-1]]
    run = np.cumsum(starts_run) - 1
    run_starts = np.flatnonzero(starts_run)
    cases = np.add.reduceat(is_case, run_starts, dtype=np.intp)
    controls = np.diff(run_starts, append=len(score)) - cases
    first_runs = np.flatnonzero(starts_model[run_starts])
    n_runs = np.diff(first_runs, append=len(run_starts))
    n_cases, n_controls = np.add.reduceat(cases, first_runs), np.add.reduceat(controls, first_runs)
    controls_below = np.cumsum(controls) - controls - np.repeat(np.cumsum(n_controls) - n_controls, n_runs)
    cases_above = np.repeat(np.cumsum(n_cases), n_runs) - np.cumsum(cases)
    n_models = max(np.count_nonzero(n_cases * n_controls), 1)
    of_model = np.cumsum(starts_model) - 1
    own = np.where(is_case, n_cases[of_model], n_controls[of_model])
    other = (n_cases + n_controls)[of_model] - own
    placed = np.empty((3, len(score)))
    placed[0, order] = np.where(is_case, controls_below[run], cases_above[run]) / np.maximum(other, 1)
    placed[1, order] = np.where(is_case, controls[run], cases[run]) / np.maximum(other, 1)
    placed[2, order] = (other > 0) / (own * n_models)
    return Placements(*placed)


def mean_sensitivity(predictions: PredictionRows, placements: Placements, rates: Floats) -> Floats:
    """The models' mean sensitivity at each of the sorted false positive `rates` (vertical averaging)."""
    weight, beaten, tied = (
        column[predictions.is_case] for column in (placements.weight, placements.beaten, placements.tied)
    )
    # A case is found once the controls above it are allowed through; among ties, gradually.
    found_at = np.searchsorted(rates, 1 - beaten - 1e-9)
    sensitivity = np.cumsum(np.bincount(found_at, weight, minlength=len(rates) + 1))[:-1]
    is_tied = tied > 0
    ramps, ramp = np.unique(beaten[is_tied] + 1j * tied[is_tied], return_inverse=True)
    climbed = 1 - (1 - ramps.real - rates[:, None]) / ramps.imag
    climbed[(climbed < 0) | (rates[:, None] >= 1 - ramps.real - 1e-9)] = 0.0
    return np.minimum(sensitivity + climbed @ np.bincount(ramp, weight[is_tied]), 1.0)


def roc_curve(predictions: PredictionRows, placements: Placements) -> Roc:
    """Every corner of a single model's curve; the mean curve of several models on a grid."""
    if predictions.repeat.any() or predictions.fold.any():
        sensitivity = mean_sensitivity(predictions, placements, GRID)
        return Roc(np.r_[0.0, GRID], np.r_[0.0, sensitivity], np.full(len(GRID) + 1, np.nan))
    negated, level = np.unique(-predictions.score, return_inverse=True)
    false, true = (
        np.r_[0.0, np.cumsum(np.bincount(level, chosen))] / chosen.sum()
        for chosen in (~predictions.is_case, predictions.is_case)
    )
    return Roc(false, true, np.r_[np.nan, -negated])


def subject_influence(predictions: PredictionRows, placements: Placements) -> Floats:
    """Each subject's part in the AUC's error; the sum of their squares is DeLong's variance.

    DeLong et al. (1988), summed over each subject's samples as in Obuchowski (1997).
    """
    deviation = placements.weight * (placements.value - placements.auc)
    for chosen in (predictions.is_case, ~predictions.is_case):
        n = len(np.unique(predictions.subject[chosen]))
        deviation[chosen] *= np.sqrt(n / (n - 1)) if n > 1 else np.nan
    return np.asarray(np.bincount(predictions.subject, deviation), dtype=np.float64)


def compare_aucs(first: Estimate, second: Estimate) -> DeLong:
    """DeLong's paired test of first minus second on the same samples, as `pROC::roc.test` gives it."""
    one, other = _frozen_predictions(first), _frozen_predictions(second)
    subjects, other_subjects = (_subjects_by_sample(predictions) for predictions in (one, other))
    if first.cohort != second.cohort or subjects.keys() != other_subjects.keys():
        raise AnalysisError(
            f"A paired test needs the same samples twice, but has {len(subjects)} of {first.cohort} and "
            f"{len(other_subjects)} of {second.cohort}. Validate both panels on one cohort."
        )
    other = replace(other, subject=np.array([subjects[sample] for sample in other.sample_id.tolist()]))
    placed, other_placed = place(one), place(other)
    influence = subject_influence(one, placed) - subject_influence(other, other_placed)
    return wald(placed.auc - other_placed.auc, influence, null=0.0, lowest=-1.0)


def wald(value: float, influence: Floats, *, null: float, lowest: float, highest: float = 1.0) -> DeLong:
    """The normal interval and two-sided test. Without any spread, a difference has no p value."""
    error = float(np.sqrt(influence @ influence))
    no_spread = 1.0 if abs(value - null) < 1e-12 else np.nan
    p_value = float(2 * ndtr(-abs(value - null) / error)) if error > 1e-12 else no_spread
    low, high = np.clip([value - Z * error, value + Z * error], lowest, highest).tolist()
    return DeLong(value, error, low, high, p_value)


def _subjects_by_sample(predictions: PredictionRows) -> dict[str, int]:
    return dict(zip(predictions.sample_id.tolist(), predictions.subject.tolist(), strict=True))


def _frozen_predictions(estimate: Estimate) -> PredictionRows:
    if not estimate.protocol.is_frozen or estimate.predictions is None:
        raise AnalysisError(f"DeLong's method is for a frozen model, not for {estimate.protocol}. Use a second cohort.")
    if estimate.roc is None:
        raise AnalysisError(f"An AUC needs cases and controls, and {estimate.cohort} has one class only.")
    return estimate.predictions
