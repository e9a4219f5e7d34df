"""Seeded divisions into training and test samples that never part the samples of one subject."""

from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Bools, Ints
from panelhouse.analysis.blocks import split_batches
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError, joined
from panelhouse.analysis.vocabulary import Protocol

MAX_CELLS = 200_000_000
_FEWEST_SPLITS, _USUAL_SPLITS, _SVM_SPLITS, _USUAL_CELLS = 200, 500, 5000, 1_000_000


@dataclass(frozen=True)
class Splits:
    """`is_train` is splits by samples; the other samples of a split are tested."""

    protocol: Protocol
    is_train: Bools
    repeat: Ints
    fold: Ints


def leave_one_out(cohort: Cohort) -> Splits:
    """One split for each subject."""
    cohort.require(3, "Leaving one out")
    codes = cohort.subject_codes()
    folds = np.arange(codes.max() + 1)
    return Splits(Protocol.LOOCV, codes != folds[:, None], np.zeros_like(folds), folds)


def stratified_folds(cohort: Cohort, *, folds: int, repeats: int, seed: int = 0) -> Splits:
    """Folds with near equal counts of each group of the outcome; fewer folds if a group has fewer subjects."""
    from panelhouse.analysis.kernels import deal_subjects  # numba, which scoring with a model file does without

    if folds < 2:
        raise AnalysisError(f"Cross-validation needs at least 2 folds, not {folds}.")
    cohort.require(4 if folds == 2 else 3, "Cross-validation")
    folds = min(folds, *cohort.count_subjects())
    _check_count(cohort, repeats, folds)
    codes, counts = _group_counts(cohort)
    order = _shuffled_subjects(len(counts), repeats, seeded(seed))
    # Large subjects are placed first, while every fold still has room for them.
    order = np.take_along_axis(order, np.argsort(-counts.sum(axis=1)[order], axis=1, kind="stable"), axis=1)
    fold_of, each = deal_subjects(order, counts, int(folds)), np.arange(repeats)
    is_train = fold_of[:, None, codes] != np.arange(folds)[None, :, None]
    return Splits(
        Protocol.KFOLD, is_train.reshape(-1, len(codes)), each.repeat(folds), np.tile(np.arange(folds), repeats)
    )


def usual_splits(n_samples: int, *, is_svm: bool) -> int:
    """The mean of 200 random splits varies by about a tenth of its standard error. The SVM's 5,000 are Long's."""
    return min(max(_USUAL_CELLS // n_samples, _FEWEST_SPLITS), _SVM_SPLITS if is_svm else _USUAL_SPLITS)


def random_splits(
    cohort: Cohort, *, splits: int, train_per_class: int | tuple[int, int] | None = None, seed: int = 0
) -> Splits:
    """Training sets of a fixed count per class (or of cases, controls); two thirds of the smaller by default.

    Where subjects have several samples, a training set is the subjects that fit within those counts.
    """
    from panelhouse.analysis.kernels import fill_training_sets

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
    is_train, generator = np.empty((splits, len(cohort)), dtype=bool), seeded(seed)
    for batch in split_batches(splits, len(cohort)):
        order = _shuffled_subjects(len(counts), len(is_train[batch]), generator)
        is_taken = fill_training_sets(order, counts, np.array(wanted, dtype=np.intp))
        if (is_taken @ counts < 2).any():
            raise AnalysisError(
                f"The subjects of {cohort.name} have too many samples each to fill a training set of {asked}. "
                "Choose a larger training count."
            )
        is_train[batch] = is_taken[:, codes]
    return Splits(Protocol.HOLDOUT, is_train, np.arange(splits), np.zeros(splits, np.intp))


def _group_counts(cohort: Cohort) -> tuple[Ints, Ints]:
    """Each sample's subject, and each subject's number of samples in each group of the outcome.

    Subjects are numbered in the order of their ids, so the splits do not depend on the order of the rows.
    """
    codes = np.unique(cohort.unit_ids(), return_inverse=True)[1]
    counts = np.zeros((codes.max() + 1, len(cohort.outcome.group_names)), dtype=np.intp)
    np.add.at(counts, (codes, cohort.outcome.groups), 1)
    return codes, counts


def _shuffled_subjects(n_subjects: int, times: int, generator: np.random.Generator) -> Ints:
    return generator.random((times, n_subjects)).argsort(axis=1)


def seeded(seed: int, *stream: int) -> np.random.Generator:
    """The generator of one stream of a seed."""
    if not 0 <= seed < 2**31:
        raise AnalysisError(f"The seed must be a whole number from 0 to {2**31 - 1}, not {seed}.")
    return np.random.default_rng([seed, *stream])


def _check_count(cohort: Cohort, repeats: int, folds: int) -> None:
    most = MAX_CELLS // (folds * max(len(cohort), 200))
    if not 1 <= repeats <= most:
        raise AnalysisError(f"The number of repeats or splits must be from 1 to {most:,}, not {repeats:,}.")
