"""Cross-validation that repeats filtering, correction, imputation, selection and fitting in each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.abk.errors import NoFeatureSetError
from panelhouse.analysis.cohort import Cohort, Floats, Ints, Texts
from panelhouse.analysis.correction import learn_design
from panelhouse.analysis.estimates.metrics import Answer, gather, summarise
from panelhouse.analysis.estimates.results import Estimate
from panelhouse.analysis.estimates.splits import Splits, stratified_folds
from panelhouse.analysis.pipeline.models import (
    Classifier,
    Scores,
    as_searched,
    classifier_name,
    fit_on,
    load_classifier,
    new_classifier,
    score_with,
    seeds_by_repeat,
    threshold_of,
)
from panelhouse.analysis.pipeline.preprocessing import CORRECTED, UNCORRECTED, Adjustment
from panelhouse.analysis.pipeline.selection import Method, fit_selector, prepare_candidates
from panelhouse.analysis.tasks import run_tasks

TEST_FOLDS = 5

CONFOUNDED_AUC = 0.85
"""Covariates that reach this cross-validated AUC by themselves explain most of the label."""

COST_OF_CORRECTION = 0.1
"""The headline names the AUC without correction if it is higher by this much."""


@dataclass(frozen=True)
class Stability:
    """The features chosen in any fold, most frequent first, and the index of Nogueira et al. (2018).

    The index is 1 for the same panel in every fold and near 0 for panels drawn at random.
    """

    column: Ints
    feature_id: Texts
    frequency: Floats
    index: float


@dataclass(frozen=True)
class Nested:
    """`uncorrected` is None where nothing was corrected, and `covariates_only` where there are no covariates.

    `fold_panels` are cohort columns, in the order of repeat and fold; a fold without a panel has none.
    """

    estimate: Estimate
    uncorrected: Estimate | None
    covariates_only: Estimate | None
    fold_panels: tuple[Ints, ...]
    stability: Stability
    is_confounded: bool
    headline: str


@dataclass(frozen=True)
class Procedure:
    """Everything that is repeated in a fold. The classifier defaults to the method's own."""

    method: Method
    given_classifier: Classifier
    adjustment: Adjustment
    seed: int

    def __post_init__(self) -> None:
        self.method.new_selector((), self.seed)
        load_classifier(self.classifier)

    @property
    def classifier(self) -> Classifier:
        """What is fitted on each fold's panel."""
        return self.method.classifier if self.given_classifier is None else self.given_classifier


def nested(
    cohort: Cohort,
    method: Method,
    *,
    folds: int = 5,
    repeats: int = 3,
    classifier: Classifier = None,
    adjustment: Adjustment = CORRECTED,
    seed: int = 0,
) -> Nested:
    """The estimate to report for a panel that `select` chose, beside what its covariates alone achieve."""
    splits = nested_folds(cohort, folds=folds, repeats=repeats, seed=seed)
    adjustment.check(cohort)
    procedures = [Procedure(method, classifier, adjustment, seed)]
    if adjustment.covariates_of(cohort):
        procedures.append(replace(procedures[0], adjustment=UNCORRECTED))
    (estimate, panels), *others = cross_validate(cohort, splits, procedures)
    uncorrected, baseline = others[0][0] if others else None, _covariates_only(cohort, splits)
    return Nested(
        estimate=estimate,
        uncorrected=uncorrected,
        covariates_only=baseline,
        fold_panels=panels,
        stability=selection_stability(panels, cohort.feature_ids),
        is_confounded=_confounding(cohort, baseline) is not None,
        headline=_headline(cohort, estimate, uncorrected, baseline),
    )


def nested_folds(cohort: Cohort, *, folds: int, repeats: int, seed: int) -> Splits:
    """The outer folds, each of which leaves enough samples to select on."""
    cohort.require(4, "A nested estimate")
    return stratified_folds(cohort, folds=folds, repeats=repeats, seed=seed)


def confounding(cohort: Cohort, *, seed: int = 0) -> str | None:
    """What `nested` would say of a cohort whose covariates explain most of its label; None for any other."""
    if min(cohort.count_subjects()) < 3:
        return None
    splits = stratified_folds(cohort, folds=5, repeats=3, seed=seed)
    return _confounding(cohort, _covariates_only(cohort, splits))


def nested_auc(cohort: Cohort, procedure: Procedure) -> float:
    """The statistic that shuffled labels and random pools are compared by: one repeat of five folds."""
    splits = stratified_folds(cohort, folds=TEST_FOLDS, repeats=1, seed=procedure.seed)
    return cross_validate(cohort, splits, [procedure])[0][0].metrics["auc"]


def cross_validate(
    cohort: Cohort, splits: Splits, procedures: Sequence[Procedure]
) -> list[tuple[Estimate, tuple[Ints, ...]]]:
    """For each procedure, its estimate over these splits and the panel of each split."""
    n_splits = len(splits.fold)
    items = [(procedure, split) for procedure in procedures for split in range(n_splits)]
    done = run_tasks(_run_fold, (cohort, splits), items, stage="Nested cross-validation")
    results = []
    for position, procedure in enumerate(procedures):
        panels, answers = zip(*done[position * n_splits : (position + 1) * n_splits], strict=True)
        is_corrected = bool(procedure.adjustment.covariates_of(cohort))
        flat = [answer for fold in answers for answer in fold]
        estimate = _estimate(cohort, flat, classifier_name(procedure.classifier), is_corrected)
        if empty := sum(not len(panel) for panel in panels):
            note = f"{empty} of {n_splits} folds found no panel and predicted their training share of cases"
            estimate = replace(estimate, notes=(note,))
        results.append((estimate, panels))
    return results


def selection_stability(panels: Sequence[Ints], feature_ids: Texts) -> Stability:
    """How often each feature was chosen. The index is NaN where every panel holds nothing or everything."""
    frequency = np.bincount(np.concatenate(panels), minlength=len(feature_ids)) / len(panels)
    share = frequency.mean()
    variance = np.mean(frequency * (1 - frequency)) * len(panels) / (len(panels) - 1)
    index = float(1 - variance / (share * (1 - share))) if 0 < share < 1 else np.nan
    columns = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]
    return Stability(columns, feature_ids[columns], frequency[columns], index)


def _run_fold(shared: tuple[Cohort, Splits], item: tuple[Procedure, int]) -> tuple[Ints, list[Answer]]:
    (cohort, splits), (procedure, split) = shared, item
    train, rows = cohort.rows(splits.is_train[split]), np.flatnonzero(~splits.is_train[split])
    repeat, fold = splits.repeat[split], splits.fold[split]
    seeds = seeds_by_repeat(procedure.classifier, splits.repeat.max() + 1, procedure.seed)[repeat]
    candidates = prepare_candidates(train, procedure.method, procedure.adjustment)
    try:
        selector = fit_selector(train, candidates, procedure.method.for_folds(), procedure.seed)
    except NoFeatureSetError:
        panel = np.empty(0, np.intp)
        scores = [_prior(new_classifier(procedure.classifier, seed), train, len(rows)) for seed in seeds]
    else:
        chosen = selector.panel_
        panel = candidates.columns[chosen]
        models = [new_classifier(as_searched(procedure.classifier, selector), seed) for seed in seeds]
        test = candidates.preprocessing.columns(chosen).apply(cohort.columns(panel).rows(rows))
        scores = [score_with(fit_on(model, candidates.values[:, chosen], train), test) for model in models]
    return panel, [(repeat * len(seeds) + turn, fold, rows, each) for turn, each in enumerate(scores)]


def _prior(model: object, train: Cohort, n_samples: int) -> Scores:
    prior = np.full(n_samples, train.is_case.mean())
    score = prior - 0.5 + threshold_of(model)
    return Scores(score, prior > 0.5, prior if hasattr(model, "predict_proba") else None)


def _covariates_only(cohort: Cohort, splits: Splits) -> Estimate | None:
    """Logistic regression on the possible confounders, over the same folds."""
    from sklearn.linear_model import LogisticRegression

    if not learn_design(cohort.possible_confounders()).terms:
        return None
    cohort = cohort.columns([])
    with_gaps = {**cohort.possible_confounders(), **cohort.background}
    answers: list[Answer] = []
    for is_train, repeat, fold in zip(splits.is_train, splits.repeat, splits.fold, strict=True):
        train, rows, model = cohort.rows(is_train), np.flatnonzero(~is_train), LogisticRegression()
        design = learn_design(train.possible_confounders())
        terms = design.rows(with_gaps, len(is_train))
        spread = terms[is_train].std(axis=0)
        terms /= np.where(spread > 1e-12, spread, 1.0)
        if design.terms:
            scores = score_with(fit_on(model, terms[is_train], train), terms[rows])
        else:
            scores = _prior(model, train, len(rows))
        answers.append((repeat, fold, rows, scores))
    return _estimate(cohort, answers, "covariates", is_corrected=False)


def _estimate(cohort: Cohort, answers: Sequence[Answer], classifier: str, is_corrected: bool) -> Estimate:
    return summarise(
        gather(cohort, answers),
        protocol="nested",
        classifier=classifier,
        cohort=cohort.name,
        train_cohort=cohort.name,
        is_corrected=is_corrected,
    )


def _confounding(cohort: Cohort, baseline: Estimate | None) -> str | None:
    if baseline is None or not baseline.metrics["auc"] >= CONFOUNDED_AUC:
        return None
    return (
        f"{cohort.name} cannot separate the disease from its covariates: {_covariate_names(cohort)} alone "
        f"can predict the label, with AUC {baseline.metrics['auc']:.2f}."
    )


def _covariate_names(cohort: Cohort) -> str:
    *others, last = cohort.possible_confounders()
    return f"{', '.join(others)} and {last}" if others else last


def _headline(cohort: Cohort, estimate: Estimate, uncorrected: Estimate | None, baseline: Estimate | None) -> str:
    auc, low, high = estimate.metrics.with_interval("auc")
    if warning := _confounding(cohort, baseline):
        return (
            f"{warning} The nested AUC ({auc:.2f}) is no evidence for or against the panel; that takes a "
            "matched cohort."
        )
    headline = f"Nested AUC {auc:.2f} (95% interval {low:.2f} to {high:.2f})"
    if not low > 0.5:
        headline += ": not shown to be better than chance"
    elif baseline is not None and (alone := baseline.metrics["auc"]) >= auc:
        headline += f": no better than {_covariate_names(cohort)} alone ({alone:.2f})"
    if uncorrected is not None and (raw := uncorrected.metrics["auc"]) >= auc + COST_OF_CORRECTION:
        headline += f". Without correction it is {raw:.2f}, but that may be owed to the covariates"
    return f"{headline}."
