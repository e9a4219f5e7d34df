"""How well the covariates, batches and strata alone predict the outcome, and whether anything else does."""

import numpy as np

from panelhouse.analysis.audit.technical import STRONG_AUC, strongest_technical
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.correction import learn_design
from panelhouse.analysis.estimates.added_value import predict_from
from panelhouse.analysis.estimates.notes import Confounded, TechnicallyConfounded
from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.splits import Splits, stratified_folds
from panelhouse.analysis.vocabulary import OwnClassifier, Protocol

CONFOUNDED_AUC = 0.85
"""Covariates that reach this cross-validated AUC by themselves explain most of the label."""


def confounding(cohort: Cohort, *, seed: int = 0) -> Confounded | None:
    """What a nested estimate would say of a cohort whose covariates explain most of its label."""
    if min(cohort.count_subjects()) < 3:
        return None
    return judge(cohort, covariates_only(cohort, stratified_folds(cohort, folds=5, repeats=3, seed=seed)))


def judge(cohort: Cohort, baseline: Estimate | None, estimate: Estimate | None = None) -> Confounded | None:
    """The note, if the estimate of the covariates alone is that good, or the label follows a technical fact.

    It must follow that strongly, or else closely enough to account for the panel's `estimate`.
    """
    metric = cohort.outcome.main_metric
    if baseline is not None and baseline.metrics[metric] >= CONFOUNDED_AUC:
        return Confounded(cohort.name, tuple(cohort.possible_confounders()), metric, baseline.metrics[metric])
    low = np.nan if estimate is None else estimate.metrics.with_interval(metric)[1]
    found = strongest_technical(cohort, low if cohort.outcome.chance == 0.5 < low < STRONG_AUC else STRONG_AUC)
    if found is None:
        return None
    return TechnicallyConfounded(found.cohort, (found.subject,), metric, found.effect, found.measure)


def covariates_only(cohort: Cohort, splits: Splits) -> Estimate | None:
    """The outcome's own model of the possible confounders, over these folds. None if there are none."""
    if not learn_design(cohort.possible_confounders()).terms:
        return None
    cohort = cohort.columns([])
    names, answers = cohort.possible_confounders(), []
    for is_train, repeat, fold in zip(splits.is_train, splits.repeat, splits.fold, strict=True):
        scores = predict_from(names, cohort.rows(is_train), cohort.rows(~is_train))
        answers.append(Answer(repeat, fold, np.flatnonzero(~is_train), scores))
    return summarise(cohort, answers, Protocol.NESTED, classifier=OwnClassifier.COVARIATES, is_corrected=False)
