"""Markers as t = spread * asinh((value - centre) / spread), which tames outliers and keeps units."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.kernels import gather


@dataclass(frozen=True)
class Damped:
    """`values` is markers by samples. `detection` is what each variance owes to samples that share the lowest value.

    Those lay below detection, and the next lab's limit will be another.
    """

    values: Floats
    centres: Floats
    spreads: Floats
    detection: Floats

    @classmethod
    def of(cls, by_feature: Floats, train: Ints) -> Self:
        """Learned from the samples `train`. It overwrites `by_feature`."""
        ordered = gather(by_feature, np.arange(len(by_feature)), train)
        ordered.sort(axis=1)
        centres, spreads, n_lowest = _standardise(by_feature, ordered)
        np.arcsinh(by_feature, out=by_feature)
        return cls(by_feature, centres, spreads, _restore_units(by_feature, train, spreads, n_lowest))


@njit(cache=True, nogil=True, error_model="numpy")
def _standardise(by_feature: Floats, ordered: Floats) -> tuple[Floats, Floats, Ints]:
    """By medians and interquartile ranges. Where the quartiles tie, half the range stands in."""
    n_markers, last = len(ordered), ordered.shape[1] - 1
    quartile = round(last / 4)
    centres, spreads, n_lowest = np.empty(n_markers), np.empty(n_markers), np.ones(n_markers, np.intp)
    for marker in range(n_markers):
        own = ordered[marker]
        centre, spread = (own[last // 2] + own[(last + 1) // 2]) / 2, own[last - quartile] - own[quartile]
        spread = spread if spread > 0 else (own[last] - own[0]) / 2
        spread = spread if spread > 1e-100 else 1.0
        for sample in range(by_feature.shape[1]):
            by_feature[marker, sample] = (by_feature[marker, sample] - centre) / spread
        centres[marker], spreads[marker] = centre, spread
        while n_lowest[marker] <= last and own[n_lowest[marker]] == own[0]:
            n_lowest[marker] += 1
    return centres, spreads, n_lowest


@njit(cache=True, nogil=True, error_model="numpy")
def _restore_units(by_feature: Floats, train: Ints, spreads: Floats, n_lowest: Ints) -> Floats:
    """Returns the variance of detection."""
    detection = np.zeros(len(by_feature))
    for marker in range(len(by_feature)):
        own, spread = by_feature[marker], spreads[marker]
        for sample in range(len(own)):
            own[sample] *= spread
        if 1 < n_lowest[marker] < len(train):
            total, lowest = 0.0, np.inf
            for sample in train:
                total += own[sample]
                lowest = min(lowest, own[sample])
            share = n_lowest[marker] / len(train)
            detection[marker] = share / (1 - share) * (total / len(train) - lowest) ** 2
    return detection
