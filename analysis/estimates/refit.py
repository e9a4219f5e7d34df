"""A fixed panel, refitted on parts of one cohort. Preprocessing is relearned in every split."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.cohort import Cohort, Columns
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.estimates.metrics import Answer, gather, summarise
from panelhouse.analysis.estimates.results import Estimate
from panelhouse.analysis.estimates.splits import Splits, leave_one_out, random_splits, stratified_folds
from panelhouse.analysis.pipeline.fitted import panel_columns
from panelhouse.analysis.pipeline.models import (
    Classifier,
    Scores,
    classifier_name,
    fit_on,
    is_named,
    load_classifier,
    new_classifier,
    score_with,
    seeds_by_repeat,
)
from panelhouse.analysis.pipeline.preprocessing import CORRECTED, Adjustment, preprocess_splits
from panelhouse.analysis.svm.splits import split_scores
from panelhouse.analysis.tasks import run_tasks

_VALUES_PER_TASK = 100_000
_FITS_PER_TASK = 10


@dataclass(frozen=True)
class Strata:
    """An estimate for each stratum that allows one, and the reason for each that does not."""

    estimates: tuple[Estimate, ...]
    skipped: dict[str, str]


def loocv(
    cohort: Cohort,
    panel: Columns,
    *,
    classifier: Classifier = "SVM",
    adjustment: Adjustment = CORRECTED,
    seed: int = 0,
) -> Estimate:
    """Leave each subject out in turn."""
    return refit(cohort, panel, leave_one_out(cohort), "loocv", classifier, adjustment, seed)


def holdout(
    cohort: Cohort,
    panel: Columns,
    *,
    splits: int = 5000,
    train_per_class: int | tuple[int, int] | None = None,
    classifier: Classifier = "SVM",
    adjustment: Adjustment = CORRECTED,
    seed: int = 0,
) -> Estimate:
    """Random splits with a fixed training count per class (Long et al. 2016)."""
    divided = random_splits(cohort, splits=splits, train_per_class=train_per_class, seed=seed)
    return refit(cohort, panel, divided, "holdout", classifier, adjustment, seed)


def kfold(
    cohort: Cohort,
    panel: Columns,
    *,
    folds: int = 10,
    repeats: int = 10,
    classifier: Classifier = "SVM",
    adjustment: Adjustment = CORRECTED,
    seed: int = 0,
) -> Estimate:
    """Repeated stratified cross-validation (Gomez Ravetti and Moscato 2008)."""
    divided = stratified_folds(cohort, folds=folds, repeats=repeats, seed=seed)
    return refit(cohort, panel, divided, "kfold", classifier, adjustment, seed)


def per_stratum(cohort: Cohort, estimate: Callable[[Cohort], Estimate]) -> Strata:
    """Run a protocol within each stratum: `per_stratum(cohort, lambda part: loocv(part, panel))`."""
    if cohort.strata is None:
        raise AnalysisError(f"{cohort.name} has no strata. Define it with --stratum KEY.")
    estimates, skipped = [], {}
    for stratum in cohort.stratum_names():
        part = cohort.stratum(stratum)
        try:
            found = estimate(part)
        except AnalysisError as error:
            skipped[stratum] = str(error)
            continue
        train_cohort = cohort.name if found.train_cohort == part.name else found.train_cohort
        estimates.append(replace(found, cohort=cohort.name, train_cohort=train_cohort, stratum=stratum))
    return Strata(tuple(estimates), skipped)


@dataclass(frozen=True)
class _Work:
    cohort: Cohort
    splits: Splits
    classifier: Classifier
    adjustment: Adjustment
    seeds: list[list[int]]


def refit(
    cohort: Cohort,
    panel: Columns,
    splits: Splits,
    protocol: str,
    classifier: Classifier,
    adjustment: Adjustment,
    seed: int,
) -> Estimate:
    """The estimate of a fixed panel over any splits."""
    cohort = panel_columns(cohort, panel)
    adjustment.check(cohort)
    work = _Work(cohort, splits, classifier, adjustment, seeds_by_repeat(classifier, splits.repeat.max() + 1, seed))
    is_batched = is_named(classifier, "SVM")
    if not is_batched:
        load_classifier(classifier)
    n = len(cohort.is_case)
    size = max(1, _VALUES_PER_TASK // max(cohort.values.size, n * n // 30)) if is_batched else _FITS_PER_TASK
    blocks = [slice(start, start + size) for start in range(0, len(splits.fold), size)]
    answers = run_tasks(_solve_together if is_batched else _fit_in_turn, work, blocks, stage=f"Validating ({protocol})")
    return summarise(
        gather(cohort, [answer for block in answers for answer in block]),
        protocol=protocol,
        classifier=classifier_name(classifier),
        cohort=cohort.name,
        train_cohort=cohort.name,
        is_corrected=bool(adjustment.covariates_of(cohort)),
    )


def _solve_together(work: _Work, block: slice) -> list[Answer]:
    is_train = work.splits.is_train[block]
    values = preprocess_splits(work.cohort, is_train, work.adjustment)
    split, rows = np.nonzero(~is_train)
    score = split_scores(values, work.cohort.is_case, is_train)[split, rows]
    return [
        (
            work.splits.repeat[block][split],
            work.splits.fold[block][split],
            rows,
            Scores(score, score > 0, None),
        )
    ]


def _fit_in_turn(work: _Work, block: slice) -> list[Answer]:
    masks = work.splits.is_train[block]
    matrices = preprocess_splits(work.cohort, masks, work.adjustment)
    answers: list[Answer] = []
    for values, is_train, repeat, fold in zip(
        matrices, masks, work.splits.repeat[block], work.splits.fold[block], strict=True
    ):
        train, rows, seeds = work.cohort.rows(is_train), np.flatnonzero(~is_train), work.seeds[repeat]
        for turn, seed in enumerate(seeds):
            model = fit_on(new_classifier(work.classifier, seed), values[is_train], train)
            answers.append((repeat * len(seeds) + turn, fold, rows, score_with(model, values[rows])))
    return answers
