"""Each sample's median difference from the references of many splits, which are all much alike."""

from typing import NamedTuple

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Floats, Ints, slices
from panelhouse.analysis.kernels import middle_of
from panelhouse.analysis.tasks import run_tasks

_ROUNDING = 1e-9
_VALUES_PER_TASK = 250_000
_SAMPLES_PER_CACHE_LINE = 8


class _References(NamedTuple):
    """A split's reference is `centre`, plus its level, plus a wobble that is at most `reach` in each feature.

    `by_feature` is features by splits. A feature that only some splits use has no `centre`, and an infinite reach.
    """

    by_feature: Floats
    centre: Floats
    levels: Floats
    reach: Floats
    needed: Ints


def median_differences(values: Floats, references: Floats, needed: Ints) -> Floats:
    """Splits by samples: the median of the finite `values - references[split]`, or 0 without `needed[split]` of them.

    A feature whose difference from the centre lies further than its reach from the middle stays on its side in every
    split, and is only counted.
    """
    wobbles = references - references[0]
    is_steady = np.isfinite(wobbles).all(axis=0)
    levels = wobbles[:, is_steady].sum(axis=1) / max(is_steady.sum(), 1)
    wobbles -= levels[:, None]
    highest, lowest = wobbles.max(axis=0), wobbles.min(axis=0)
    unsteady_reach = np.where(np.isfinite(references).any(axis=0), np.inf, 0.0)
    reach = np.where(is_steady, (highest - lowest) / 2 + _ROUNDING, unsteady_reach)
    shared = _References(references.T.copy(), references[0] + (highest + lowest) / 2, levels, reach, needed)
    tiles = slices(len(values), max(_SAMPLES_PER_CACHE_LINE, _VALUES_PER_TASK // values.shape[1]))
    return np.vstack(run_tasks(_of_samples, (values, shared), tiles, stage="Normalising", local=True)).T.copy()


def _of_samples(shared: tuple[Floats, _References], rows: slice) -> Floats:
    values, references = shared
    samples = _by_sample(values[rows].T)
    lows, highs = _middle_windows(_balanced_differences(samples, references.centre))
    return _medians(samples, lows, highs, references)


def _middle_windows(differences: Floats) -> tuple[Floats, Floats]:
    """Ranges that nearly always hold the median of every split, whose rank moves by less than the root of n."""
    n_samples, n_features = differences.shape
    middle, room = n_features // 2, int(n_features**0.5 / 2) + 4
    if middle <= room:
        return np.full(n_samples, -np.inf), np.full(n_samples, np.inf)
    differences.partition(middle - room)
    upper = differences[:, middle - room :]
    lows = upper[:, 0].copy()
    upper.partition(2 * room)
    return lows, upper[:, 2 * room].copy()


@njit(cache=True, nogil=True)
def _by_sample(by_feature: Floats) -> Floats:
    """The transpose, which takes each line of the cache once."""
    n_features, n_samples = by_feature.shape
    samples = np.empty((n_samples, n_features))
    for feature in range(n_features):
        for sample in range(n_samples):
            samples[sample, feature] = by_feature[feature, sample]
    return samples


@njit(cache=True, nogil=True)
def _balanced_differences(samples: Floats, centre: Floats) -> Floats:
    """Gaps go to either end in turn, so that every sample has its median in the middle."""
    differences = np.empty(samples.shape)
    for row in range(len(samples)):
        end = np.inf
        for feature in range(len(centre)):
            difference = samples[row, feature] - centre[feature]
            is_known = abs(difference) < np.inf
            differences[row, feature] = difference if is_known else end
            end = end if is_known else -end
    return differences


@njit(cache=True, nogil=True)
def _medians(samples: Floats, lows: Floats, highs: Floats, references: _References) -> Floats:
    medians = np.empty((len(samples), len(references.levels)))
    for row in range(len(samples)):
        if not _in_window(samples[row], lows[row], highs[row], references, medians[row]):
            _in_window(samples[row], -np.inf, np.inf, references, medians[row])
    return medians


@njit(nogil=True)
def _in_window(sample: Floats, low: float, high: float, shared: _References, medians: Floats) -> bool:
    """Writes one sample's median in each split. Returns whether all lay in the window."""
    references, centre, levels, reach, needed = shared
    unsure, n_unsure, n_below, n_above = np.empty(len(sample), np.uintp), 0, 0, 0
    for feature in range(len(sample)):  # without a branch, here and below
        is_known = (abs(sample[feature]) < np.inf) & (reach[feature] > 0)
        difference = sample[feature] - centre[feature]
        is_below, is_above = difference + reach[feature] < low, difference - reach[feature] > high
        n_below += is_known & is_below
        n_above += is_known & is_above
        unsure[np.uintp(n_unsure)] = feature
        n_unsure += is_known & ~is_below & ~is_above

    n_splits, lows, highs = len(levels), low - levels, high - levels
    below, above = np.full(n_splits, n_below), np.full(n_splits, n_above)
    n_inside, inside = np.zeros(n_splits, np.intp), np.empty((n_splits, n_unsure + 1))
    for feature in unsure[:n_unsure]:
        value, n_hits = sample[feature], 0
        for split in range(n_splits):
            difference = value - references[feature, split]
            below[split] += difference < lows[split]
            above[split] += difference > highs[split]
            n_hits += (difference >= lows[split]) & (difference <= highs[split])
        for split in range(n_splits if n_hits else 0):
            difference = value - references[feature, split]
            inside[split, np.uintp(n_inside[split])] = difference
            n_inside[split] += (difference >= lows[split]) & (difference <= highs[split])
    for split in range(n_splits):
        count = below[split] + n_inside[split] + above[split]
        lower, upper = (count - 1) // 2 - below[split], count // 2 - below[split]
        if count < needed[split]:
            medians[split] = 0.0
        elif lower < 0 or upper >= n_inside[split]:
            return False
        else:
            medians[split] = middle_of(inside[split], n_inside[split], lower, upper)
    return True
