"""Pairs of discretised samples, and the features that cover them.

A feature covers a case-control pair if it puts the two in different bins, and a pair from one class if it
puts them in the same bin. The pairs-by-features matrix can take gigabytes, so only chosen rows are built.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from panelhouse.analysis.arrays import Bools, Floats, Ints

Bins = NDArray[np.int16]

_GRID = 2.0**26


def conflicting_rows(bins: Bins, is_case: Bools) -> Ints:
    """The samples that share every bin with a sample of the other class."""
    profile = _profiles(bins)
    return np.flatnonzero(np.isin(profile, np.intersect1d(profile[is_case], profile[~is_case])))


def pairs_covered(bins: Bins, is_case: Bools) -> Ints:
    """How many pairs of samples each feature covers."""
    cover = np.full(bins.shape[1], is_case.sum() * (~is_case).sum())
    for level in range(bins.max() + 1):
        cases = (bins[is_case] == level).sum(axis=0)
        controls = (bins[~is_case] == level).sum(axis=0)
        cover += (cases * (cases - 1) + controls * (controls - 1)) // 2 - cases * controls
    return cover


def _profiles(bins: Bins) -> Ints:
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in bins])


@dataclass(frozen=True)
class Pairs:
    """The distinct pairs of one problem. Row r joins samples `first[r]` and `second[r]` of `bins`."""

    bins: Bins
    first: Ints
    second: Ints
    is_within: Bools
    cover: Ints

    @classmethod
    def of(cls, bins: Bins, is_case: Bools) -> Self:
        """Equal samples of one class give equal rows, so one stands for all. Inseparable pairs are left out."""
        profile = _profiles(bins)
        kept = np.sort(np.unique(2 * profile + is_case, return_index=True)[1])
        first, second = np.triu_indices(len(kept), 1)
        differ = profile[kept][first] != profile[kept][second]
        first, second = first[differ], second[differ]
        is_within = is_case[kept][first] == is_case[kept][second]
        return cls(np.ascontiguousarray(bins[kept]), first, second, is_within, pairs_covered(bins, is_case))

    @property
    def n_features(self) -> int:
        return self.bins.shape[1]

    def matrix(self, rows: Ints) -> Bools:
        """Which features cover each of these pairs."""
        return (self.bins[self.first[rows]] == self.bins[self.second[rows]]) == self.is_within[rows, None]

    def coverage(self, weights: Floats | Bools) -> Floats:
        """For each pair, the total weight of the features that cover it."""
        # On a binary grid the sums are exact, so they do not depend on how BLAS divides the work.
        weights = np.round(weights * _GRID) / _GRID
        bins, weights = self.bins[:, weights > 0], weights[weights > 0]
        agreement = np.zeros((len(bins), len(bins)))
        for level in range(bins.max(initial=0) + 1):
            used = (bins == level).any(axis=0)
            inside = (bins[:, used] == level).astype(float)
            agreement += (inside * weights[used]) @ inside.T
        agreed = agreement[self.first, self.second]
        return np.where(self.is_within, agreed, weights.sum() - agreed)

    def levels(self, chosen: Bools) -> tuple[int, int, int]:
        """The alpha, beta and k that a set of features reaches."""
        coverage, size = self.coverage(chosen), int(chosen.sum())
        alpha, beta = (coverage[rows].min(initial=size) for rows in (~self.is_within, self.is_within))
        return int(alpha), int(beta), size

    def demand(self, alpha: float, beta: float) -> Floats:
        """The coverage that each pair needs."""
        return np.where(self.is_within, float(beta), float(alpha))
