"""What is particular to each specimen, and the pairs of samples that share it.

Any two arrays of one tissue correlate well, so each sample is reduced to how it deviates from its cohort's
average, feature by feature. That survives a new normalisation. Deviations that many samples share (disease,
batch, cell mix) are then damped, and what is left is particular to the specimen.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from panelhouse.analysis.arrays import Floats, Ints, column_blocks, slices
from panelhouse.analysis.tasks import run_tasks, single_threaded

_TILE = 1024
_LEAST_SKETCH = 200
_MOST_DEVIATION = 3
_LEAST_LENGTH = 1e-4
# In standard errors of a sketch: how far its cut lies below the least similarity, and above none at all.
_BELOW_LEAST = 7.5
_ABOVE_NONE = 5.0


class Pair(NamedTuple):
    """Two rows, the cosine of their fingerprints, and that of their deviations before the damping."""

    row: int
    other_row: int
    similarity: float
    correlation: float


def make_deviations(values: Floats) -> None:
    """Turn `values` into unit rows of standardised values, without the sample's own level and contrast.

    A gap deviates by 0. It is done in place, for the values may be as large as the cohort's.
    """
    is_known = np.isfinite(values)
    in_column, in_row = (np.maximum(is_known.sum(axis=axis), 1) for axis in (0, 1))
    np.copyto(values, 0.0, where=~is_known)

    def subtract(amounts: Floats) -> None:
        np.subtract(values, amounts, out=values)
        np.multiply(values, is_known, out=values)

    average = values.sum(axis=0) / in_column
    profile = average - average.mean()
    for is_first in (True, False):
        subtract(values.sum(axis=0) / in_column)
        subtract((values.sum(axis=1) / in_row)[:, None])
        # Arrays are rescaled in normalisation, which adds a multiple of the average profile to a sample.
        if is_first and profile.any():
            multiples = np.einsum("sf,f->s", values, profile / (profile @ profile))
            for columns in column_blocks(*values.shape):
                values[:, columns] -= np.outer(profile[columns], multiples).T * is_known[:, columns]
        variances = np.einsum("sf,sf->f", values, values) / in_column - (values.sum(axis=0) / in_column) ** 2
        values /= np.sqrt(np.maximum(variances, 1e-18))
        np.clip(values, -_MOST_DEVIATION, _MOST_DEVIATION, out=values)
    values *= _inverse_lengths(np.einsum("sf,sf->s", values, values))[:, None]


@dataclass(frozen=True)
class Fingerprints:
    """The `deviations`, with no principal component weighing more than three times the median one.

    Few components are damped, so the fingerprints are never written out: the inner product of two is that of their
    deviations less that of their `excess`, which is along the `directions`. Of each direction's length the
    share `kept` stays, and `scale` gives each fingerprint unit length.
    """

    deviations: Floats
    directions: Floats
    kept: Floats
    excess: Floats
    scale: Floats

    @classmethod
    def of(cls, deviations: Floats) -> Self:
        with single_threaded():
            directions, shares = _damped_components(deviations)
            excess = deviations @ (directions * np.sqrt(1 - shares))
        squares = np.einsum("sf,sf->s", deviations, deviations) - np.einsum("sc,sc->s", excess, excess)
        return cls(deviations, directions, np.sqrt(shares), excess, _inverse_lengths(squares))

    def close_pairs(self, rows: range, others: range, least: float) -> list[Pair]:
        """In order, each of `rows` with each later one of `others` that has at least this similarity."""
        tiles = [(rows[own], others[other]) for own in slices(len(rows), _TILE) for other in slices(len(others), _TILE)]
        tiles = [(own, other) for own, other in tiles if own[0] < other[-1]]
        sketch = _Sketch.of(self, least) if len(tiles) > 1 else None
        found = run_tasks(_pairs_in_tile, (self, sketch, least), tiles, stage="Comparing samples", local=True)
        return sorted(pair for pairs in found for pair in pairs)

    def pairs_among(self, rows: Ints, others: Ints, least: float) -> list[Pair]:
        correlations = self.deviations[rows] @ self.deviations[others].T
        products = correlations - self.excess[rows] @ self.excess[others].T
        similarities = products * self.scale[rows, None] * self.scale[others]
        i, j = np.nonzero((similarities >= least) & (rows[:, None] < others))
        fields = rows[i], others[j], similarities[i, j], correlations[i, j]
        return list(map(Pair, *(field.tolist() for field in fields)))


@dataclass(frozen=True)
class _Sketch:
    """Fingerprints projected on a few hundred random directions, in which all pairs can be compared quickly.

    Whatever the data, a pair's cosine there is distributed as the correlation of that many normal draws, with the
    similarity as its true value. So fewer than one close pair in 10^11 falls below the `cut`.
    """

    unit_rows: NDArray[np.float32]
    cut: float

    @classmethod
    def of(cls, prints: Fingerprints, least: float) -> Self | None:
        """None where the features are too few for it to save work."""
        size = max(_LEAST_SKETCH, int(((_BELOW_LEAST + _ABOVE_NONE) / np.arctanh(least)) ** 2))
        n_features = len(prints.directions)
        if size >= n_features:
            return None
        axes = np.random.default_rng(0).standard_normal((n_features, size))
        with single_threaded():
            axes -= prints.directions * (1 - prints.kept) @ (prints.directions.T @ axes)
            projected = prints.deviations @ axes
        projected *= _inverse_lengths(np.einsum("sa,sa->s", projected, projected))[:, None]
        return cls(projected.astype(np.float32), float(np.tanh(np.arctanh(least) - _BELOW_LEAST / np.sqrt(size))))

    def candidates(self, rows: Ints, others: Ints) -> tuple[Ints, Ints]:
        """Those of each side that may be in a close pair."""
        is_near = self.unit_rows[rows] @ self.unit_rows[others].T >= self.cut
        if rows[0] == others[0]:
            np.fill_diagonal(is_near, False)
        return rows[is_near.any(axis=1)], others[is_near.any(axis=0)]


def _pairs_in_tile(shared: tuple[Fingerprints, _Sketch | None, float], tile: tuple[range, range]) -> list[Pair]:
    prints, sketch, least = shared
    rows, others = (np.arange(side.start, side.stop) for side in tile)
    return prints.pairs_among(*(sketch.candidates(rows, others) if sketch else (rows, others)), least)


def _damped_components(deviations: Floats) -> tuple[Floats, Floats]:
    """The directions of the components that weigh too much, as columns, and the share of its variance that each keeps.

    They come from the smaller of X X' and X' X, in single precision, which moves a similarity by about a millionth.
    """
    is_wide = deviations.shape[1] >= len(deviations)
    side = deviations if is_wide else deviations.T
    products = np.zeros((len(side), len(side)), np.float32)
    for columns in slices(side.shape[1], _TILE):
        part = side[:, columns].astype(np.float32)
        products += part @ part.T
    variances, vectors = eigh(products, driver="evd", overwrite_a=True, check_finite=False)
    variances = np.maximum(variances.astype(float), 1e-12)
    most = max(3 * float(np.median(variances)), float(variances.mean()))
    is_damped = variances > most
    directions = vectors[:, is_damped].astype(float)
    variances = variances[is_damped]
    if is_wide:
        directions = deviations.T @ directions / np.sqrt(variances)
    return directions, most / variances


def _inverse_lengths(squares: Floats) -> Floats:
    """0 for what has next to no length."""
    return np.where(squares > _LEAST_LENGTH**2, 1 / np.sqrt(np.maximum(squares, _LEAST_LENGTH**2)), 0.0)
