"""Whether a cohort's covariates alone explain most of its label."""

from dataclasses import replace

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.nested import CONFOUNDED_AUC, _covariates_only
from panelhouse.analysis.estimates.splits import stratified_folds
from panelhouse.analysis.pipeline.preprocessing import Adjustment


def confounding(cohort: Cohort, adjustment: Adjustment, *, seed: int) -> tuple[bool, str]:
    if min(cohort.count_subjects()) < 3:
        return False, ""
    adjustment = replace(adjustment, covariates=True)
    baseline = _covariates_only(cohort, stratified_folds(cohort, folds=5, repeats=3, seed=seed), adjustment)
    if baseline is None or baseline.metrics["auc"] < CONFOUNDED_AUC:
        return False, ""
    names = " and ".join(adjustment.covariates_of(cohort))
    return (
        True,
        f"{cohort.name} cannot separate the disease from {names}, which alone predict the label with AUC {baseline.metrics['auc']:.2f}.",
    )
