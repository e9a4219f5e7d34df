"""A fixed panel, refitted on parts of one cohort. Every step is relearned in every split."""

import math
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from panelhouse.analysis import progress
from panelhouse.analysis.arrays import Bools, Columns, Floats, Ints, slices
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
from panelhouse.analysis.tasks import run_tasks, task_slots
from panelhouse.analysis.vocabulary import Aim, OwnClassifier

_VALUES_PER_TASK = 100_000
_FITS_PER_TASK = 10
_MOST_SPLITS_PER_READING = 64
_LEAST_READINGS = 4


class _Prepared(NamedTuple):
    """Some splits, with the panel's `values` after each one's steps: splits by samples by markers."""

    repeat: Ints
    fold: Ints
    is_train: Bools
    values: Floats


@dataclass(frozen=True)
class _Work:
    """The steps are learned for a reading of splits at once, and `fit` takes `fits_per_task` of them at a time.

    Neither size depends on the number of workers, so the results do not.
    """

    cohort: Cohort
    panel: Ints
    splits: Splits
    classifier: Classifier
    recipe: Recipe
    seeds: list[list[int]]
    fit: Callable[["_Work", _Prepared], list[Answer]]
    fits_per_task: int
    splits_per_reading: int

    def readings(self, batch: range) -> list[range]:
        return [batch[some] for some in slices(len(batch), self.splits_per_reading)]

    def fits_apart(self, readings: Sequence[range]) -> bool:
        """Whether the fits are tasks of their own, since the readings are too few for the workers."""
        return self.fits_per_task < self.splits_per_reading and len(readings) < task_slots()

    def count_tasks(self, readings: Sequence[range]) -> int:
        if self.fits_apart(readings):
            return sum(math.ceil(len(reading) / self.fits_per_task) for reading in readings)
        return len(readings)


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
    work = _plan(cohort, panel, splits, classifier, recipe, seed)
    batches = batches_of(splits, len(cohort)) if keep else [range(len(splits))]
    starts = [splits.repeat[batch.start] * len(work.seeds[0]) for batch in batches]
    by_batch = groupby(_answers(work, batches), key=lambda answer: bisect(starts, np.min(answer.repeat)) - 1)
    estimates = (_summarised(work, list(answers), starts[number]) for number, answers in by_batch)
    return joined_batches(estimates, [len(batch) for batch in batches], keep) if keep else next(estimates)


def _plan(cohort: Cohort, panel: Columns, splits: Splits, classifier: Classifier, recipe: Recipe, seed: int) -> _Work:
    require_measured(cohort, panel)
    recipe.check(cohort)
    recipe = for_classifier(recipe, classifier)
    needed, places = needed_columns(cohort, panel, recipe)
    if is_named(classifier, OwnClassifier.SVM) and cohort.has_two_classes and recipe.cut in (None, Cut(Aim.OWN)):
        import_module("panelhouse.analysis.svm.splits")
        values_per_fit = max(len(cohort) * len(panel), len(cohort) ** 2 // 30)
        fit = _solve_together
        fits_per_task = max(1, _VALUES_PER_TASK // values_per_fit)
    else:
        load_classifier(classifier)
        fit, fits_per_task = _fit_in_turn, _FITS_PER_TASK
    splits_per_reading = fits_per_task
    if len(needed) > len(panel):  # the whole assay is read once for many splits
        n_readings = max(len(split_batches(len(splits), len(needed))), _LEAST_READINGS)
        splits_per_reading = min(math.ceil(len(splits) / n_readings), _MOST_SPLITS_PER_READING)
    seeds = seeds_by_repeat(classifier, splits.repeat.max() + 1, seed)
    return _Work(
        cohort.columns(needed), places, splits, classifier, recipe, seeds, fit, fits_per_task, splits_per_reading
    )


def _answers(work: _Work, batches: Sequence[range]) -> Iterator[Answer]:
    """In order. A round has as few batches as give every worker a reading."""
    by_batch = [work.readings(batch) for batch in batches]
    batches_per_round = math.ceil(task_slots() / len(by_batch[0]))
    rounds = [list(chain(*by_batch[some])) for some in slices(len(batches), batches_per_round)]
    n_tasks = [work.count_tasks(readings) for readings in rounds]
    stage = f"Validating ({work.splits.protocol})"
    for number, readings in enumerate(rounds):
        with progress.part(stage, sum(n_tasks[:number]), sum(n_tasks)):
            done = _run_round(work, readings, stage)
        yield from chain(*done)
        del done


def _run_round(work: _Work, readings: Sequence[range], stage: str) -> list[list[Answer]]:
    if not work.fits_apart(readings):
        return run_tasks(_read_and_fit, work, readings, stage=stage)
    with progress.listening(None):
        read = run_tasks(_read, work, readings, stage=stage)
    return run_tasks(work.fit, work, list(chain(*read)), stage=stage)


def _summarised(work: _Work, answers: list[Answer], first: int) -> Estimate:
    """Metrics take repeats to be numbered from 0, and these are from `first`."""
    found = summarise(
        work.cohort,
        [answer._replace(repeat=answer.repeat - first) for answer in answers],
        work.splits.protocol,
        classifier=classifier_name(work.classifier),
        is_corrected=work.recipe.corrects(work.cohort),
    )
    assert found.predictions is not None
    return replace(found, predictions=replace(found.predictions, repeat=found.predictions.repeat + first))


def _read(work: _Work, reading: range) -> list[_Prepared]:
    splits = work.splits.part(slice(reading.start, reading.stop))
    values = in_splits(work.cohort, work.panel, splits.is_train, work.recipe)
    return [
        _Prepared(splits.repeat[some], splits.fold[some], splits.is_train[some], values[some])
        for some in slices(len(splits), work.fits_per_task)
    ]


def _read_and_fit(work: _Work, reading: range) -> list[Answer]:
    return [answer for prepared in _read(work, reading) for answer in work.fit(work, prepared)]


def _solve_together(work: _Work, prepared: _Prepared) -> list[Answer]:
    from panelhouse.analysis.svm.splits import split_scores

    is_train, is_case = prepared.is_train, work.cohort.is_case
    every_score = split_scores(prepared.values, is_case, is_train)
    thresholds = np.zeros(len(is_train))
    if work.recipe.cut is None:  # as `learn_threshold` does
        n_called = ((every_score > 0) & is_train).sum(axis=1)
        is_one_class = (n_called == 0) | (n_called == is_train.sum(axis=1))
        thresholds[is_one_class] = midpoints(every_score[is_one_class], is_case, is_train[is_one_class])
    split, rows = np.nonzero(~is_train)
    score = every_score[split, rows]
    scores = Scores(score, score > thresholds[split], None)
    return [Answer(prepared.repeat[split], prepared.fold[split], rows, scores)]


def _fit_in_turn(work: _Work, prepared: _Prepared) -> list[Answer]:
    markers = work.recipe.left_to_model(work.cohort.columns(work.panel))
    answers = []
    for repeat, fold, is_train, values in zip(*prepared, strict=True):
        train = markers.with_values(values).rows(is_train)
        rows, seeds = np.flatnonzero(~is_train), work.seeds[repeat]
        batches = None if markers.batches is None else markers.batches[rows]
        for turn, seed in enumerate(seeds):
            model = finish_model(NO_STEPS, train, work.classifier, work.recipe, seed)
            answers.append(Answer(repeat * len(seeds) + turn, fold, rows, model.classify(values[rows], batches)))
    return answers
