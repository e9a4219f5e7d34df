"""A fixed panel, refitted on parts of one cohort. Every step is relearned in every split."""

import math
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from panelhouse.analysis import progress
from panelhouse.analysis.arrays import Columns, Ints, slices
from panelhouse.analysis.blocks import split_batches
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.estimates.batches import Keep, batches_of, joined_batches
from panelhouse.analysis.estimates.summary import Answer, summarise
from panelhouse.analysis.metrics.results import Estimate, Scores
from panelhouse.analysis.models.classifiers import (
    Classifier,
    classifier_name,
    is_named,
    load_classifier,
    seeds_by_repeat,
)
from panelhouse.analysis.models.model import finish_model, for_classifier, require_measured
from panelhouse.analysis.models.thresholds import midpoints
from panelhouse.analysis.splits import Splits
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.steps.pipeline import NO_STEPS, in_splits, needed_columns
from panelhouse.analysis.tasks import run_tasks
from panelhouse.analysis.vocabulary import Aim, OwnClassifier

_VALUES_PER_TASK = 100_000
_FITS_PER_TASK = 10
_FITS_PER_READING = 64
_LEAST_READINGS = 4


@dataclass(frozen=True)
class _Work:
    cohort: Cohort
    panel: Ints
    splits: Splits
    classifier: Classifier
    recipe: Recipe
    seeds: list[list[int]]


def refit(
    cohort: Cohort,
    panel: Columns,
    splits: Splits,
    *,
    classifier: Classifier = OwnClassifier.SVM,
    recipe: Recipe = CORRECTED,
    seed: int = 0,
    keep: Keep | None = None,
) -> Estimate:
    """The estimate of a fixed panel over splits from `leave_one_out`, `random_splits` or `stratified_folds`.

    With `keep`, many repeats are run in batches, and only the first batch's predictions stay in memory.
    """
    require_measured(cohort, panel)
    recipe.check(cohort)
    recipe = for_classifier(recipe, classifier)
    needed, places = needed_columns(cohort, panel, recipe)
    seeds = seeds_by_repeat(classifier, splits.repeat.max() + 1, seed)
    work = _Work(cohort.columns(needed), places, splits, classifier, recipe, seeds)
    if is_named(classifier, OwnClassifier.SVM) and cohort.has_two_classes and recipe.cut in (None, Cut(Aim.OWN)):
        import_module("panelhouse.analysis.svm.splits")
        task = _solve_together
        size = max(1, _VALUES_PER_TASK // max(len(cohort) * len(panel), len(cohort) ** 2 // 30))
    else:
        load_classifier(classifier)
        task, size = _fit_in_turn, _FITS_PER_TASK
    if len(needed) > len(panel):  # a task reads the whole assay once for all its splits
        readings = max(len(split_batches(len(splits.fold), len(needed))), _LEAST_READINGS)
        size = min(math.ceil(len(splits.fold) / readings), _FITS_PER_READING)
    batches = batches_of(splits) if keep else [splits]
    tasks, stage = [slices(len(batch.fold), size) for batch in batches], f"Validating ({splits.protocol})"

    def run(number: int, batch: Splits) -> Estimate:
        with progress.part(stage, sum(map(len, tasks[:number])), sum(map(len, tasks))):
            done = run_tasks(task, replace(work, splits=batch), tasks[number], stage=stage)
        # Metrics take repeats to be numbered from 0.
        first = batch.repeat[0] * len(seeds[0])
        answers = [answer._replace(repeat=answer.repeat - first) for block in done for answer in block]
        name, is_corrected = classifier_name(classifier), recipe.corrects(cohort)
        found = summarise(cohort, answers, splits.protocol, classifier=name, is_corrected=is_corrected)
        assert found.predictions is not None
        return replace(found, predictions=replace(found.predictions, repeat=found.predictions.repeat + first))

    estimates = (run(number, batch) for number, batch in enumerate(batches))
    return joined_batches(estimates, [len(batch.fold) for batch in batches], keep) if keep else next(estimates)


def _solve_together(work: _Work, block: slice) -> list[Answer]:
    from panelhouse.analysis.svm.splits import split_scores

    is_train = work.splits.is_train[block]
    values = in_splits(work.cohort, work.panel, is_train, work.recipe)
    split, rows = np.nonzero(~is_train)
    every_score = split_scores(values, work.cohort.is_case, is_train)
    thresholds = np.zeros(len(is_train))
    if work.recipe.cut is None:  # as `learn_threshold` does
        n_called = ((every_score > 0) & is_train).sum(axis=1)
        is_one_class = (n_called == 0) | (n_called == is_train.sum(axis=1))
        thresholds[is_one_class] = midpoints(every_score[is_one_class], work.cohort.is_case, is_train[is_one_class])
    score = every_score[split, rows]
    scores = Scores(score, score > thresholds[split], None)
    return [Answer(work.splits.repeat[block][split], work.splits.fold[block][split], rows, scores)]


def _fit_in_turn(work: _Work, block: slice) -> list[Answer]:
    masks, markers = work.splits.is_train[block], work.recipe.left_to_model(work.cohort.columns(work.panel))
    matrices = in_splits(work.cohort, work.panel, masks, work.recipe)
    answers = []
    for values, is_train, repeat, fold in zip(
        matrices, masks, work.splits.repeat[block], work.splits.fold[block], strict=True
    ):
        train = markers.with_values(values).rows(is_train)
        rows, seeds = np.flatnonzero(~is_train), work.seeds[repeat]
        for turn, seed in enumerate(seeds):
            model = finish_model(NO_STEPS, train, work.classifier, work.recipe, seed)
            scores = model.classify(values[rows], None if markers.batches is None else markers.batches[rows])
            answers.append(Answer(repeat * len(seeds) + turn, fold, rows, scores))
    return answers
