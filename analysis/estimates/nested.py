"""Cross-validation that repeats every step, the selection and the fitting in each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints, Texts
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError, NoPanelError, RefusalError
from panelhouse.analysis.estimates.confounding import covariates_only, judge
from panelhouse.analysis.estimates.notes import Confounded, FoldsWithoutPanel, NestedResult
from panelhouse.analysis.estimates.selection import Procedure, search_in
from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.models.classifiers import blind_scores, classifier_name, new_classifier, seeds_by_repeat
from panelhouse.analysis.splits import Splits, stratified_folds
from panelhouse.analysis.tasks import run_tasks
from panelhouse.analysis.vocabulary import Protocol, Remedy

TEST_FOLDS = 5

COST_OF_CORRECTION = 0.1
"""The result without correction is worth a mention if it is higher by this much."""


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
    result: NestedResult

    @property
    def estimates(self) -> list[Estimate]:
        return [each for each in (self.estimate, self.uncorrected, self.covariates_only) if each is not None]


def nested(cohort: Cohort, procedure: Procedure, *, folds: int = 5, repeats: int = 3) -> Nested:
    """The estimate to report for a panel that `select` chose, beside what its covariates alone achieve."""
    splits = nested_folds(cohort, folds=folds, repeats=repeats, seed=procedure.seed)
    procedure.recipe.check(cohort)
    procedures = [procedure]
    if procedure.recipe.corrects(cohort):
        procedures.append(replace(procedure, recipe=replace(procedure.recipe, covariates=False, batches=False)))
    (estimate, panels), *others = cross_validate(cohort, splits, procedures)
    uncorrected = others[0][0] if others else None
    baseline = covariates_only(cohort, splits)
    stability = selection_stability(panels, cohort.feature_ids, len(procedure.offered(cohort)))
    result = _result(cohort, estimate, uncorrected, baseline, judge(cohort, baseline, estimate))
    return Nested(estimate, uncorrected, baseline, panels, stability, result)


def nested_folds(cohort: Cohort, *, folds: int, repeats: int, seed: int) -> Splits:
    """The outer folds, each of which leaves enough samples to select on."""
    try:
        cohort.require(4, "A nested estimate")
    except AnalysisError as error:
        if min(cohort.count_subjects()) < 3:
            raise
        raise RefusalError(str(error), Remedy.SKIP_NESTED) from None
    return stratified_folds(cohort, folds=folds, repeats=repeats, seed=seed)


def nested_statistic(cohort: Cohort, procedure: Procedure) -> float:
    """What shuffled labels and random pools are compared by: the main metric over one repeat of five folds."""
    splits = stratified_folds(cohort, folds=TEST_FOLDS, repeats=1, seed=procedure.seed)
    [(estimate, _)] = cross_validate(cohort, splits, [procedure])
    return estimate.metrics[cohort.outcome.main_metric]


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
        estimate = summarise(
            cohort,
            [answer for fold in answers for answer in fold],
            Protocol.NESTED,
            classifier=classifier_name(procedure.classifier),
            is_corrected=procedure.recipe.corrects(cohort),
        )
        n_empty = sum(not len(panel) for panel in panels)
        if n_empty:
            estimate = replace(estimate, notes=(FoldsWithoutPanel(n_empty, n_splits),))
        results.append((estimate, panels))
    return results


def selection_stability(panels: Sequence[Ints], feature_ids: Texts, n_offered: int) -> Stability:
    """How often each feature was chosen. The index is NaN where every panel holds nothing or everything."""
    frequency = np.bincount(np.concatenate(panels), minlength=len(feature_ids)) / len(panels)
    share = frequency.sum() / n_offered
    variance = np.sum(frequency * (1 - frequency)) / n_offered * len(panels) / (len(panels) - 1)
    index = float(1 - variance / (share * (1 - share))) if 0 < share < 1 else np.nan
    columns = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]
    return Stability(columns, feature_ids[columns], frequency[columns], index)


def _run_fold(shared: tuple[Cohort, Splits], item: tuple[Procedure, int]) -> tuple[Ints, list[Answer]]:
    (cohort, splits), (procedure, split) = shared, item
    train, rows = cohort.rows(splits.is_train[split]), np.flatnonzero(~splits.is_train[split])
    repeat, fold = splits.repeat[split], splits.fold[split]
    seeds = seeds_by_repeat(procedure.classifier, splits.repeat.max() + 1, procedure.seed)[repeat]
    try:
        selection = search_in(train, procedure, procedure.method.for_folds())
    except NoPanelError:
        panel = np.empty(0, np.intp)
        scores = [blind_scores(new_classifier(procedure.classifier, seed), train, len(rows)) for seed in seeds]
    else:
        panel, test = selection.panel, cohort.rows(rows)
        scores = [selection.model(seed).predict(test) for seed in seeds]
    return panel, [Answer(repeat * len(seeds) + turn, fold, rows, each) for turn, each in enumerate(scores)]


def _result(
    cohort: Cohort,
    estimate: Estimate,
    uncorrected: Estimate | None,
    baseline: Estimate | None,
    confounded: Confounded | None,
) -> NestedResult:
    metric = cohort.outcome.main_metric
    value, low, high = estimate.metrics.with_interval(metric)
    alone = np.nan if baseline is None else baseline.metrics[metric]
    raw = np.nan if uncorrected is None else uncorrected.metrics[metric]
    return NestedResult(
        metric,
        (value, low, high),
        beats_chance=low > cohort.outcome.chance,
        covariates=tuple(cohort.possible_confounders()),
        covariates_alone=alone if alone >= value else None,
        uncorrected=raw if raw >= value + COST_OF_CORRECTION else None,
        confounded=confounded,
    )
