"""Seeded divisions into training and test samples that never part the samples of one subject."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Ints
from panelhouse.analysis.blocks import split_batches
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError, joined
from panelhouse.analysis.vocabulary import Protocol

MAX_CELLS = 200_000_000
_FEWEST_SPLITS = 200
_USUAL_SPLITS = 500
_SVM_SPLITS = 5000
_USUAL_CELLS = 1_000_000


@dataclass(frozen=True)
class Splits:
    """A run of splits, each named by its `repeat` and `fold`, from which `masks_of` makes its training set.

    So a `part` takes the memory of its own splits alone, and has the same ones wherever it is made.
    """

    protocol: Protocol
    repeat: Ints
    fold: Ints
    masks_of: Callable[[Ints, Ints], Bools]

    def __len__(self) -> int:
        return len(self.fold)

    @cached_property
    def is_train(self) -> Bools:
        """Splits by samples. The other samples of a split are tested."""
        return self.masks_of(self.repeat, self.fold)

    def part(self, block: slice) -> Self:
        return replace(self, repeat=self.repeat[block], fold=self.fold[block])


def leave_one_out(cohort: Cohort) -> Splits:
    """One split for each subject."""
    cohort.require(3, "Leaving one out")
    codes = cohort.subject_codes()
    folds = np.arange(codes.max() + 1)
    return Splits(Protocol.LOOCV, np.zeros_like(folds), folds, partial(_without_subjects, codes))


def stratified_folds(cohort: Cohort, *, folds: int, repeats: int, seed: int = 0) -> Splits:
    """Folds with near equal counts of each group of the outcome; fewer folds if a group has fewer subjects."""
    if folds < 2:
        raise AnalysisError(f"Cross-validation needs at least 2 folds, not {folds}.")
    cohort.require(4 if folds == 2 else 3, "Cross-validation")
    folds = min(folds, *cohort.count_subjects())
    _check_count(cohort, repeats, folds)
    check_seed(seed)
    repeat, fold = np.divmod(np.arange(repeats * folds), folds)
    return Splits(Protocol.KFOLD, repeat, fold, partial(_without_folds, *_group_counts(cohort), int(folds), seed))


def usual_splits(n_samples: int, *, is_svm: bool) -> int:
    """The mean of 200 random splits varies by about a tenth of its standard error. The SVM's 5,000 are Long's."""
    return min(max(_USUAL_CELLS // n_samples, _FEWEST_SPLITS), _SVM_SPLITS if is_svm else _USUAL_SPLITS)


def random_splits(
    cohort: Cohort, *, splits: int, train_per_class: int | tuple[int, int] | None = None, seed: int = 0
) -> Splits:
    """Training sets of a fixed count per class (or of cases, controls); two thirds of the smaller by default.

    Where subjects have several samples, a training set is the subjects that fit within those counts.
    """
    cohort.require(3, "A random split")
    _check_count(cohort, splits, 1)
    codes, counts = _group_counts(cohort)
    totals = counts.sum(axis=0)
    wanted = np.broadcast_to(2 * totals.min() // 3 if train_per_class is None else train_per_class, len(totals))
    asked = joined(f"{count} {name}" for count, name in zip(wanted, cohort.outcome.group_names, strict=True))
    if (wanted < 2).any() or (wanted >= totals).any():
        raise AnalysisError(
            f"Cannot train on {asked}: {cohort.name} has {joined(totals)}. "
            f"Choose a training count from 2 to {totals.min() - 1}."
        )
    check_seed(seed)
    masks_of = partial(_within_counts, codes, counts, np.array(wanted, dtype=np.intp), seed)
    drawn = Splits(Protocol.HOLDOUT, np.arange(splits), np.zeros(splits, np.intp), masks_of)
    if len(counts) < len(cohort) and _fewest_of_a_group(drawn, cohort) < 2:
        raise AnalysisError(
            f"The subjects of {cohort.name} have too many samples each to fill a training set of {asked}. "
            "Choose a larger training count."
        )
    return drawn


def _fewest_of_a_group(splits: Splits, cohort: Cohort) -> int:
    """The fewest samples that any training set has of any group of the outcome."""
    members = [cohort.outcome.groups == group for group in range(len(cohort.outcome.group_names))]
    masks = (splits.part(batch).is_train for batch in split_batches(len(splits), len(cohort)))
    return min(int(is_train[:, rows].sum(axis=1).min()) for is_train in masks for rows in members)


def _without_subjects(codes: Ints, _repeat: Ints, fold: Ints) -> Bools:
    return np.asarray(codes != fold[:, None])


def _without_folds(codes: Ints, counts: Ints, n_folds: int, seed: int, repeat: Ints, fold: Ints) -> Bools:
    from panelhouse.analysis.kernels import deal_subjects  # numba, which scoring with a model file does without

    order = _shuffled_subjects(len(counts), repeat, seed)
    # Large subjects are placed first, while every fold still has room for them.
    by_size = np.argsort(-counts.sum(axis=1)[order], axis=1, kind="stable")
    fold_of_subject = deal_subjects(np.take_along_axis(order, by_size, axis=1), counts, n_folds)
    fold_of_sample = fold_of_subject.take(codes, axis=1)
    return np.asarray(fold_of_sample[repeat - repeat[0]] != fold[:, None])


def _within_counts(codes: Ints, counts: Ints, wanted: Ints, seed: int, repeat: Ints, _fold: Ints) -> Bools:
    from panelhouse.analysis.kernels import fill_training_sets

    is_train = np.empty((len(repeat), len(codes)), dtype=bool)
    for batch in split_batches(*is_train.shape):
        order = _shuffled_subjects(len(counts), repeat[batch], seed)
        is_train[batch] = fill_training_sets(order, counts, wanted)[:, codes]
    return is_train


def _group_counts(cohort: Cohort) -> tuple[Ints, Ints]:
    """Each sample's subject, and each subject's number of samples in each group of the outcome.

    Subjects are numbered in the order of their ids, so the splits do not depend on the order of the rows.
    """
    codes = np.unique(cohort.unit_ids(), return_inverse=True)[1]
    counts = np.zeros((codes.max() + 1, len(cohort.outcome.group_names)), dtype=np.intp)
    np.add.at(counts, (codes, cohort.outcome.groups), 1)
    return codes, counts


def _shuffled_subjects(n_subjects: int, repeat: Ints, seed: int) -> Ints:
    """An order for each repeat from the first to the last. Each has its own stretch of the seed's stream."""
    first, last = int(repeat[0]), int(repeat[-1])
    stream = np.random.PCG64([seed]).advance(first * n_subjects)
    return np.random.Generator(stream).random((last - first + 1, n_subjects)).argsort(axis=1)


def seeded(seed: int, *stream: int) -> np.random.Generator:
    """The generator of one stream of a seed."""
    check_seed(seed)
    return np.random.default_rng([seed, *stream])


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**31:
        raise AnalysisError(f"The seed must be a whole number from 0 to {2**31 - 1}, not {seed}.")


def _check_count(cohort: Cohort, repeats: int, folds: int) -> None:
    most = MAX_CELLS // (folds * max(len(cohort), 200))
    if not 1 <= repeats <= most:
        raise AnalysisError(f"The number of repeats or splits must be from 1 to {most:,}, not {repeats:,}.")
