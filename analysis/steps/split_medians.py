"""Each sample's median difference from the references of many splits, which are all much alike."""

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Floats, Ints

_ROUNDING = 1e-9


def median_differences(values: Floats, references: Floats, needed: Ints) -> Floats:
    """Splits by samples: the median of the finite `values - references[split]`, or 0 without `needed[split]` of them.

    A reference is the first one, plus a level, plus a wobble that is at most `reach` in each feature. So a feature
    whose difference from the first lies further than that from the middle stays on its side in every split.
    """
    wobbles = references - references[0]
    is_steady = np.isfinite(wobbles).all(axis=0)
    levels = wobbles[:, is_steady].sum(axis=1) / max(is_steady.sum(), 1)
    wobbles -= levels[:, None]
    centre = references[0] + (wobbles.max(axis=0) + wobbles.min(axis=0)) / 2
    reach = np.where(is_steady, np.ptp(wobbles, axis=0) / 2 + _ROUNDING, np.inf)
    is_ever_used = np.isfinite(references).any(axis=0)
    by_feature, medians = np.ascontiguousarray(references.T), np.zeros((len(values), len(references)))
    for row, sample in enumerate(values):
        differences = sample - centre
        low, high = _middle_window(differences[np.isfinite(differences)])
        is_known = np.isfinite(sample) & is_ever_used
        is_below, is_above = is_known & (differences + reach < low), is_known & (differences - reach > high)
        unsure = np.flatnonzero(is_known & ~is_below & ~is_above)
        sides = int(is_below.sum()), int(is_above.sum())
        medians[row] = _medians(sample[unsure], unsure, by_feature, low - levels, high - levels, *sides, needed)
        for split in np.flatnonzero(np.isnan(medians[row])):
            exact = sample - references[split]
            medians[row, split] = np.median(exact[np.isfinite(exact)])
    return medians.T


def _middle_window(differences: Floats) -> tuple[float, float]:
    """A range that nearly always holds the median of every split, whose rank moves by less than the root of n."""
    middle, room = len(differences) // 2, int(np.sqrt(len(differences)) / 2) + 4
    if middle <= room:
        return -np.inf, np.inf
    differences.partition(middle - room)
    upper = differences[middle - room :]
    low = upper[0]
    upper.partition(2 * room)
    return low, upper[2 * room]


@njit(cache=True, nogil=True)
def _medians(
    values: Floats,
    features: Ints,
    references: Floats,
    lows: Floats,
    highs: Floats,
    n_below: int,
    n_above: int,
    needed: Ints,
) -> Floats:
    """One sample's median in each split, or NaN where it lies outside that split's window."""
    n_splits = len(lows)
    below, above = np.full(n_splits, n_below), np.full(n_splits, n_above)
    n_inside, inside = np.zeros(n_splits, np.int64), np.empty((n_splits, len(values) + 1))
    for index in range(len(values)):
        value, reference, n_hits = values[index], references[features[index]], 0
        for split in range(n_splits):  # without a branch, so that it is vectorised
            difference = value - reference[split]
            below[split] += difference < lows[split]
            above[split] += difference > highs[split]
            n_hits += (difference >= lows[split]) & (difference <= highs[split])
        if n_hits:
            for split in range(n_splits):
                difference = value - reference[split]
                inside[split, n_inside[split]] = difference
                n_inside[split] += (difference >= lows[split]) & (difference <= highs[split])
    medians = np.zeros(n_splits)
    for split in range(n_splits):
        count = below[split] + n_inside[split] + above[split]
        first, second = (count - 1) // 2 - below[split], count // 2 - below[split]
        if count < needed[split]:
            continue
        if first < 0 or second >= n_inside[split]:
            medians[split] = np.nan
        else:
            ordered = np.partition(inside[split, : n_inside[split]], second)
            medians[split] = (ordered[: first + 1].max() + ordered[second]) / 2
    return medians
