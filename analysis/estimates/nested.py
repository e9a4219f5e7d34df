"""Cross-validation that repeats every step, the selection and the fitting in each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints, Texts
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.correction import learn_design
from panelhouse.analysis.errors import AnalysisError, NoPanelError, RefusalError
from panelhouse.analysis.estimates.added_value import PanelScores, added_value, predict_from
from panelhouse.analysis.estimates.confounding import judge
from panelhouse.analysis.estimates.notes import FoldsWithoutPanel, Gain, NestedResult
from panelhouse.analysis.estimates.other_outcomes import other_metrics
from panelhouse.analysis.estimates.selection import Procedure, assay_for, search_in
from panelhouse.analysis.estimates.sizes import SizeCurve, scores_by_size, size_curve
from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.metrics.results import Estimate
from panelhouse.analysis.models.classifiers import blind_scores, classifier_name, new_classifier, seeds_by_repeat
from panelhouse.analysis.splits import Splits, stratified_folds
from panelhouse.analysis.steps.assay import Assay
from panelhouse.analysis.tasks import run_tasks
from panelhouse.analysis.vocabulary import Metric, Protocol, Remedy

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
    """`uncorrected` is None where nothing was corrected, and `sizes` where a fold found no panel.

    `fold_panels` are cohort columns, in the order of repeat and fold; a fold without a panel has none.
    """

    estimate: Estimate
    uncorrected: Estimate | None
    fold_panels: tuple[Ints, ...]
    stability: Stability
    sizes: SizeCurve | None
    result: NestedResult

    @property
    def estimates(self) -> list[Estimate]:
        return [self.estimate] if self.uncorrected is None else [self.estimate, self.uncorrected]


@dataclass(frozen=True)
class Fold:
    """One fold's panel and answers. The last three are empty unless it was run in full."""

    panel: Ints
    answers: list[Answer]
    covariates_only: list[Answer] = field(default_factory=list)
    combined: list[Answer] = field(default_factory=list)
    by_size: list[Answer] = field(default_factory=list)


def nested(cohort: Cohort, procedure: Procedure, *, folds: int = 5, repeats: int = 3) -> Nested:
    """The estimate to report for a panel that `select` chose, with what it adds to the covariates."""
    splits = nested_folds(cohort, folds=folds, repeats=repeats, seed=procedure.seed)
    procedure.recipe.check(cohort)
    procedures = [procedure]
    if procedure.recipe.corrects(cohort):
        procedures.append(replace(procedure, recipe=replace(procedure.recipe, covariates=False, batches=False)))
    (estimate, done), *others = cross_validate(cohort, splits, procedures, in_full=True)
    uncorrected = others[0][0] if others else None
    if done[0].combined:
        alone = [answer for fold in done for answer in fold.covariates_only]
        together = [answer for fold in done for answer in fold.combined]
        names = list(cohort.possible_confounders())
        estimate = replace(estimate, added_value=added_value(cohort, estimate, names, alone, together))
    panels, n_offered = tuple(fold.panel for fold in done), len(procedure.offered(cohort))
    stability = selection_stability(panels, cohort.feature_ids, n_offered)
    by_size = [fold.by_size for fold in done]
    sizes = size_curve(cohort, by_size, n_offered) if all(by_size) else None
    return Nested(estimate, uncorrected, panels, stability, sizes, _result(cohort, estimate, uncorrected))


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
    cohort: Cohort, splits: Splits, procedures: Sequence[Procedure], *, in_full: bool = False
) -> list[tuple[Estimate, list[Fold]]]:
    """For each procedure, its estimate over these splits and each split's fold.

    The procedures share their pool and their steps for the whole assay. `in_full` is for the first alone.
    """
    n_splits = len(splits.fold)
    items = [
        (procedure, split, in_full and position == 0)
        for position, procedure in enumerate(procedures)
        for split in range(n_splits)
    ]
    assay = assay_for(cohort, procedures[0], splits.is_train)
    n_jobs = 1 if assay.offered.values.size < procedures[0].method.least_values_for_threads else None
    done = run_tasks(_run_fold, (assay, splits), items, stage="Nested cross-validation", n_jobs=n_jobs)
    results = []
    for position, procedure in enumerate(procedures):
        folds = done[position * n_splits : (position + 1) * n_splits]
        estimate = summarise(
            cohort,
            [answer for fold in folds for answer in fold.answers],
            Protocol.NESTED,
            classifier=classifier_name(procedure.classifier),
            is_corrected=procedure.recipe.corrects(cohort),
        )
        n_empty = sum(not len(fold.panel) for fold in folds)
        if n_empty:
            estimate = replace(estimate, notes=(FoldsWithoutPanel(n_empty, n_splits),))
        results.append((estimate, folds))
    return results


def selection_stability(panels: Sequence[Ints], feature_ids: Texts, n_offered: int) -> Stability:
    """How often each feature was chosen. The index is NaN where every panel holds nothing or everything."""
    frequency = np.bincount(np.concatenate(panels), minlength=len(feature_ids)) / len(panels)
    share = frequency.sum() / n_offered
    variance = np.sum(frequency * (1 - frequency)) / n_offered * len(panels) / (len(panels) - 1)
    index = float(1 - variance / (share * (1 - share))) if 0 < share < 1 else np.nan
    columns = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]
    return Stability(columns, feature_ids[columns], frequency[columns], index)


def _run_fold(shared: tuple[Assay, Splits], item: tuple[Procedure, int, bool]) -> Fold:
    (assay, splits), (procedure, split, in_full) = shared, item
    facts, rows = assay.cohort.columns([]), np.flatnonzero(~splits.is_train[split])
    train, test = facts.rows(splits.is_train[split]), facts.rows(rows)
    repeat, number = splits.repeat[split], splits.fold[split]
    seeds = seeds_by_repeat(procedure.classifier, splits.repeat.max() + 1, procedure.seed)[repeat]
    try:
        selection = search_in(assay, split, procedure, procedure.method.for_folds())
    except NoPanelError:
        selection = None

    fold = Fold(selection.panel if selection else np.empty(0, np.intp), [])
    confounders = facts.possible_confounders() if in_full else {}
    has_covariates = bool(learn_design(confounders).terms)
    if has_covariates:
        fold.covariates_only.append(Answer(repeat, number, rows, predict_from(confounders, train, test)))
    for turn, seed in enumerate(seeds, repeat * len(seeds)):
        of_panel = None
        if selection is None:
            scores = blind_scores(new_classifier(procedure.classifier, seed), train, len(rows))
        else:
            model, markers = selection.model(seed)
            markers_of_test = selection.candidates.in_rows(rows).before_marker_steps(selection.search.panel)
            scores = model.on_markers().predict(markers_of_test)
            of_panel = PanelScores(model.training_scores(markers, seed), scores.score) if has_covariates else None
        fold.answers.append(Answer(turn, number, rows, scores))
        if has_covariates:
            fold.combined.append(Answer(turn, number, rows, predict_from(confounders, train, test, of_panel)))
    if in_full and selection:
        fold.by_size.extend(Answer(repeat, number, rows, scores) for scores in scores_by_size(selection, rows))
    return fold


def _result(cohort: Cohort, estimate: Estimate, uncorrected: Estimate | None) -> NestedResult:
    metric, added = cohort.outcome.main_metric, estimate.added_value
    value, low, high = estimate.metrics.with_interval(metric)
    raw = np.nan if uncorrected is None else uncorrected.metrics[metric]
    return NestedResult(
        metric,
        (value, low, high),
        beats_chance=low > cohort.outcome.chance,
        balanced_accuracy=estimate.metrics[Metric.BALANCED_ACCURACY],
        gain=Gain.of(added),
        uncorrected=raw if raw >= value + COST_OF_CORRECTION else None,
        confounded=judge(cohort, added.covariates_only if added else None, estimate),
        others={} if cohort.has_two_classes else other_metrics(estimate),
        horizon=estimate.horizon,
    )
