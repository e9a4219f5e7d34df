"""Supervised discretisation: recursive entropy splits with the MDL stop (Fayyad and Irani 1993)."""

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Bools, Floats, Ints, slices
from panelhouse.analysis.entropy import count_entropies
from panelhouse.analysis.sorting import sorted_by_feature
from panelhouse.analysis.two_samples import without_gaps

_VALUES_PER_BLOCK = 2**20
_TIE = 1e-10  # bits; equal entropies summed in another order differ by far less


def cut_points(values: Floats, is_case: Bools) -> list[Floats]:
    """The ascending cut points of each column of `values`; empty where no split pays for itself.

    A cut lies midway between two observed values, and a value equal to it belongs to the lower bin:
    `np.searchsorted(cuts, value)` is the bin. Gaps (NaN) are ignored. Of equally good cuts the lowest wins.
    """
    values = np.asarray(values, dtype=np.float64)
    is_case = np.asarray(is_case, dtype=bool)
    n_log_n = count_entropies(len(values))
    found = [np.empty(0)] * values.shape[1]
    for columns in slices(values.shape[1], max(1, _VALUES_PER_BLOCK // len(n_log_n))):
        block = values[:, columns]
        cases = sorted_by_feature(block[is_case])
        controls = sorted_by_feature(block[~is_case])
        cuts = np.empty(block.shape[::-1])
        sizes = np.zeros(len(cuts), dtype=np.intp)
        _split_features(cases, controls, n_log_n, cuts, sizes, np.empty((3, len(n_log_n)), dtype=np.intp))
        for feature in np.flatnonzero(sizes):
            found[columns.start + feature] = np.sort(cuts[feature, : sizes[feature]])
    return found


@njit(cache=True, nogil=True)
def cut_between(below: float, above: float) -> float:
    """The midpoint, unless it rounds up to `above`, as it can between neighbouring floats."""
    middle = below / 2 + above / 2
    return middle if middle < above else below


@njit(cache=True, nogil=True)
def _split_features(cases: Floats, controls: Floats, n_log_n: Floats, cuts: Floats, sizes: Ints, scratch: Ints) -> None:
    """Fill `cuts` and `sizes` from each feature's sorted cases and controls (gaps last)."""
    # Cases and controls below each distinct value, and the upper ends of the intervals still to be split.
    below_case, below_control, ends = scratch[0], scratch[1], scratch[2]
    levels = np.empty(len(n_log_n))
    for feature in range(len(cuts)):
        n_levels = _merge(cases[feature], controls[feature], levels, below_case, below_control)
        first, depth = 0, 1
        ends[0] = n_levels
        while depth:
            split = _best_split(below_case, below_control, first, ends[depth - 1], n_log_n)
            if split:
                cuts[feature, sizes[feature]] = cut_between(levels[split - 1], levels[split])
                sizes[feature] += 1
                ends[depth] = split
                depth += 1
            else:
                depth -= 1
                first = ends[depth]


@njit(cache=True, nogil=True)
def _merge(cases: Floats, controls: Floats, levels: Floats, below_case: Ints, below_control: Ints) -> int:
    n_cases, n_controls = len(without_gaps(cases)), len(without_gaps(controls))
    i = j = n_levels = 0
    while i < n_cases or j < n_controls:
        take_case = j == n_controls or (i < n_cases and cases[i] <= controls[j])
        value = cases[i] if take_case else controls[j]
        if n_levels == 0 or value != levels[n_levels - 1]:
            levels[n_levels], below_case[n_levels], below_control[n_levels] = value, i, j
            n_levels += 1
        i += take_case
        j += not take_case
    below_case[n_levels], below_control[n_levels] = i, j
    return n_levels


@njit(cache=True, nogil=True)
def _best_split(below_case: Ints, below_control: Ints, first: int, end: int, n_log_n: Floats) -> int:
    """The first level above the best cut of levels `first` to `end`, or 0 if the MDL criterion rejects it."""
    cases, controls = below_case[end] - below_case[first], below_control[end] - below_control[first]
    if cases == 0 or controls == 0:
        return 0
    n = cases + controls
    # n times the entropy of counts (a, b) is n log n - a log a - b log b, so the scan needs no logarithm.
    whole = n_log_n[n] - n_log_n[cases] - n_log_n[controls]
    best, least, left_bits, left_size = 0, whole, 0.0, 0
    for split in range(first + 1, end):
        a, b = below_case[split] - below_case[first], below_control[split] - below_control[first]
        left = n_log_n[a + b] - n_log_n[a] - n_log_n[b]
        bits = left + n_log_n[n - a - b] - n_log_n[cases - a] - n_log_n[controls - b]
        if bits < least - _TIE:
            best, least, left_bits, left_size = split, bits, left, a + b
    if best == 0:
        return 0
    # Each side counts its entropy once per class present: twice if mixed, and a pure side has none.
    delta = np.log2(7.0) - 2 * (whole / n - left_bits / left_size - (least - left_bits) / (n - left_size))
    return best if whole - least > np.log2(n - 1.0) + delta else 0
