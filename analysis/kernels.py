"""Small compiled loops that several analyses share."""

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Bools, Floats, Ints


@njit(cache=True, nogil=True)
def gather(by_feature: Floats, columns: Ints, rows: Ints) -> Floats:
    """These features by these samples, in one pass."""
    block = np.empty((len(columns), len(rows)))
    for place in range(len(columns)):
        column = np.uintp(columns[place])  # unsigned, so that no index is checked for being negative
        for row in range(len(rows)):
            block[place, row] = by_feature[column, np.uintp(rows[row])]
    return block


def start_numba() -> None:
    """Its first call of any loop sets up the compiler, even where the loop is cached."""
    gather(np.zeros((1, 1)), np.zeros(1, np.intp), np.zeros(1, np.intp))


@njit(nogil=True)
def middle_of(values: Floats, count: int, lower: int, upper: int) -> float:
    """The mean of the values of two equal or adjacent ranks, among the first `count`. It reorders them."""
    # Quickselect leaves the upper value in place, with nothing larger before it.
    left, right = 0, count
    while right - left > 1:
        pivot = values[upper]
        end = _move_lower_first(values, left, right, pivot, False)
        if end == left:  # the pivot is the least, so its ties go first
            end = _move_lower_first(values, left, right, pivot, True)
            if upper < end:
                break
        if upper < end:
            right = end
        else:
            left = end
    if lower == upper:
        return values[upper]
    before = values[0]
    for index in range(1, upper):
        before = max(before, values[index])
    return 0.5 * (before + values[upper])


@njit(nogil=True, inline="always")
def _move_lower_first(values: Floats, left: int, right: int, pivot: float, with_ties: bool) -> int:
    """Lomuto's partition, which needs no branch on the values. Returns where the lower ones end."""
    end = np.uintp(left)
    for index in range(np.uintp(left), np.uintp(right)):
        value = values[index]
        values[index] = values[end]
        values[end] = value
        end += np.uintp(not value > pivot if with_ties else value < pivot)
    return int(np.intp(end))


@njit(cache=True, nogil=True)
def deal_subjects(order: Ints, counts: Ints, folds: int) -> Ints:
    """Repeats by subjects: each in turn joins the fold where its groups are least crowded, and then the smallest."""
    n_subjects, n_groups = counts.shape
    totals, fold_of = np.zeros(n_groups), np.empty_like(order)
    for subject in range(n_subjects):
        for group in range(n_groups):
            totals[group] += counts[subject, group]
    for repeat in range(len(order)):
        held, sizes, crowding = np.zeros((folds, n_groups)), np.zeros(folds), np.zeros(folds)
        for subject in order[repeat]:
            least = np.inf
            for fold in range(folds):
                crowding[fold] = 0.0
                for group in range(n_groups):
                    crowding[fold] += held[fold, group] * counts[subject, group] / totals[group] ** 2
                least = min(least, crowding[fold])
            best = -1
            for fold in range(folds):
                if crowding[fold] <= least * (1 + 1e-9) and (best < 0 or sizes[fold] < sizes[best]):
                    best = fold
            for group in range(n_groups):
                held[best, group] += counts[subject, group]
                sizes[best] += counts[subject, group]
            fold_of[repeat, subject] = best
    return fold_of


@njit(cache=True, nogil=True)
def fill_training_sets(order: Ints, counts: Ints, wanted: Ints) -> Bools:
    """Splits by subjects: each in turn is taken if there is still room for its samples in every group."""
    is_taken = np.zeros(order.shape, np.bool_)
    for split in range(len(order)):
        room = wanted.copy()
        for subject in order[split]:
            fits = True
            for group in range(len(room)):
                fits &= counts[subject, group] <= room[group]
            for group in range(len(room)):
                room[group] -= fits * counts[subject, group]
            is_taken[split, subject] = fits
    return is_taken
