"""The first principal components, and how much of each an attribute explains."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.linalg.blas import dsymv, dsyrk
from scipy.special import fdtrc

from panelhouse.analysis.arrays import Bools, Floats, Ints, is_numeric, moments, slices

N_COMPONENTS = 5
_NEGLIGIBLE = 1e-12
_PART = 512
_MOST_DECOMPOSED = 1200


@dataclass(frozen=True)
class Components:
    """`scores` is samples by components, and `shares` are their parts of the whole variance."""

    scores: Floats
    shares: Floats


@dataclass(frozen=True)
class Explained:
    """For each component, the adjusted R squared and the F test of its regression on one attribute."""

    n_samples: int
    shares: Floats
    p_values: Floats


def principal_components(
    values: Floats, columns: Ints | None = None, *, standardise: bool = False, count: int = N_COMPONENTS
) -> Components:
    """Of samples by features, or some `columns`, with each gap at its feature's mean.

    The largest score of each is positive. Only `count` eigenvectors of the smaller of X X' and X' X are found.
    Squaring costs precision in the smallest components only.
    """
    centred = _Centred(values, np.arange(values.shape[1]) if columns is None else columns, standardise=standardise)
    size = min(len(values), len(centred.columns))
    products = np.zeros((size, size), order="F")
    for part in centred.parts() if size else ():
        products = dsyrk(1.0, part, 1.0, products, trans=not centred.is_wide, overwrite_c=True)
    total = np.trace(products)
    if not total:
        return Components(np.empty((len(values), 0)), np.empty(0))
    squares, vectors = _largest(products, count)
    kept = np.flatnonzero(squares > _NEGLIGIBLE * total)[::-1]
    if centred.is_wide:
        scores = vectors[:, kept] * np.sqrt(squares[kept])
    else:
        scores = np.vstack([part @ vectors[:, kept] for part in centred.parts()])
    signs = np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(len(kept))])
    return Components(scores * signs, squares[kept] / total)


class _Centred:
    """The centred matrix, which is never held whole."""

    def __init__(self, values: Floats, columns: Ints, *, standardise: bool) -> None:
        self.columns, self.is_wide = columns, len(columns) >= len(values)
        _, means, squares = moments(values)
        self._values, self._means = values, means
        self._spreads = np.sqrt(np.where(squares > 0, squares / max(len(values) - 1, 1), 1)) if standardise else None

    def parts(self) -> Iterator[Floats]:
        """Runs of columns if it is wide, and else of rows."""
        for run in slices(max(len(self._values), len(self.columns)), _PART):
            rows, columns = (slice(None), self.columns[run]) if self.is_wide else (run, self.columns)
            part = self._values.T[columns, rows].T
            part -= self._means[columns]
            np.copyto(part, 0.0, where=~np.isfinite(part))
            if self._spreads is not None:
                part /= self._spreads[columns]
            yield part


def _largest(products: Floats, count: int) -> tuple[Floats, Floats]:
    """Eigenvalues, rising, and their vectors, from an upper triangle. Of a large one, by Lanczos' method."""
    size = len(products)
    if size <= max(_MOST_DECOMPOSED, 4 * count):
        return eigh(products, lower=False, subset_by_index=(max(0, size - count), size - 1))
    from scipy.sparse.linalg import LinearOperator, eigsh

    times = LinearOperator(products.shape, lambda vector: dsymv(1.0, products, vector), dtype=float)
    return eigsh(times, count, which="LA", ncv=min(size, 8 * count), tol=1e-12, rng=0)


def known(column: NDArray[Any]) -> Bools:
    """A number's gap is NaN, and a category's is empty."""
    return np.isfinite(column) if is_numeric(column) else np.asarray(column != "")


def explained(scores: Floats, column: NDArray[Any]) -> Explained | None:
    """Among the samples that have the attribute. None if it is constant, or leaves under two degrees of freedom.

    Adjusting takes off what so many categories would explain by chance.
    """
    rows = known(column)
    levels, codes, sizes = np.unique(column[rows], return_inverse=True, return_counts=True)
    n = int(rows.sum())
    n_terms = 1 if is_numeric(column) else len(levels) - 1
    n_free = n - n_terms - 1
    if len(levels) < 2 or n_free < 2:
        return None
    centred = scores[rows] - scores[rows].mean(axis=0)
    if is_numeric(column):
        x = column[rows] - column[rows].mean()
        between = (x @ centred) ** 2 / (x @ x)
    else:
        sums = np.zeros((len(levels), scores.shape[1]))
        np.add.at(sums, codes, centred)
        between = (sums**2 / sizes[:, None]).sum(axis=0)
    r_squared = between / np.maximum((centred**2).sum(axis=0), np.finfo(float).tiny)
    left = np.maximum(1 - r_squared, _NEGLIGIBLE)
    p_values = fdtrc(n_terms, n_free, r_squared / n_terms / (left / n_free))
    return Explained(n, np.maximum(0, 1 - left * (n - 1) / n_free), p_values)
