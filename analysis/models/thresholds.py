"""Learning a classifier's threshold from its training samples."""

from typing import Any

import numpy as np
from scipy.special import logit

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.models.classifiers import fit_on, new_classifier, score_with
from panelhouse.analysis.models.plain import OwnModel
from panelhouse.analysis.splits import stratified_folds
from panelhouse.analysis.vocabulary import Aim

FOLDS = 5


def check_cut(cut: Cut | None, train: Cohort) -> None:
    """Other outcomes than two classes have only their model's own way to call."""
    if cut is not None and cut.aim not in (Aim.BALANCED, Aim.OWN) and not train.has_two_classes:
        raise AnalysisError(
            f"A threshold is for two classes, and the outcome of {train.name} is {train.outcome.name}. Leave it out."
        )


def learn_threshold(fitted: Any, train: Cohort, cut: Cut | None, seed: int) -> float | None:
    """None leaves the calls to the classifier. But for `own`, no cut calls all training samples one class."""
    if not train.has_two_classes:
        check_cut(cut, train)
        return None
    own = _own_threshold(fitted)
    if cut is not None and cut.aim == Aim.OWN:
        return own
    seen = score_with(fitted, train.values)
    if np.ptp(seen.score) == 0:
        return own
    if cut is None or (cut.aim == Aim.BALANCED and own is not None):
        is_one_class = seen.predicted_case.all() or not seen.predicted_case.any()
        return float(midpoints(seen.score, train.is_case, True)) if is_one_class else own
    threshold = _aimed(fitted, honest_scores(fitted, train, seed), train.is_case, cut)
    levels = np.unique(seen.score)
    return float(np.clip(threshold, levels[:2].mean(), levels[-2:].mean()))


def honest_scores(fitted: Any, train: Cohort, seed: int) -> Floats:
    """The training samples' scores as they would be had they been new: the classifier's own, or cross-validated."""
    if hasattr(fitted, "honest_scores_"):
        return np.asarray(fitted.honest_scores_)
    scores = score_with(fitted, train.values).score
    if min(train.count_subjects()) < 3:
        return scores
    for is_train in stratified_folds(train, folds=FOLDS, repeats=1, seed=seed).is_train:
        refitted = fit_on(new_classifier(fitted, seed), train.rows(is_train))
        scores[~is_train] = score_with(refitted, train.values[~is_train]).score
    return scores


def midpoints(scores: Floats, is_case: Bools, is_train: Bools | bool) -> Floats:
    """Halfway between the mean training scores of the two classes, along the last axis."""
    means = [np.mean(scores, axis=-1, where=is_train & in_class) for in_class in (is_case, ~is_case)]
    return np.asarray(np.mean(means, axis=0))


def _own_threshold(fitted: Any) -> float | None:
    """Of the models of methods. In other classifiers `threshold_` need not be a cut: it is PAM's shrinkage."""
    if isinstance(fitted, OwnModel):
        return float(fitted.formula_.threshold)
    from panelhouse.analysis.auto.estimator import GivenCovariates

    return fitted.threshold_ if isinstance(fitted, GivenCovariates) else None


def _aimed(fitted: Any, scores: Floats, is_case: Bools, cut: Cut) -> float:
    # With these plotting positions, a new sample falls below the quantile with just that probability.
    if cut.aim == Aim.SENSITIVITY:
        return float(np.nextafter(np.quantile(scores[is_case], 1 - cut.share, method="weibull"), -np.inf))
    if cut.aim == Aim.SPECIFICITY:
        return float(np.quantile(scores[~is_case], cut.share, method="weibull"))
    if cut.aim == Aim.BALANCED:
        return float(midpoints(scores, is_case, True))
    if hasattr(fitted, "formula_") and fitted.formula_.is_log_odds:
        return float(logit(cut.share))
    from panelhouse.analysis.auto.calibration import calibrate

    spread = scores.std() or 1.0
    prior, slope, middle = calibrate(scores / spread, is_case, np.ones(len(scores)))
    return float(spread * (middle + (logit(cut.share) - prior) / slope))
