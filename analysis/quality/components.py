"""The first principal components, and how much of each an attribute explains."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.special import fdtrc

from panelhouse.analysis.arrays import Bools, Floats, is_numeric

N_COMPONENTS = 5
_NEGLIGIBLE = 1e-12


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


def principal_components(values: Floats, *, standardise: bool = False, count: int = N_COMPONENTS) -> Components:
    """Of samples by features, with each gap at its feature's mean. The largest score of each is positive.

    Only `count` eigenvectors of the smaller of X X' and X' X are found. Squaring costs precision in the smallest
    components only.
    """
    centred = _centred(values)
    if standardise:
        spreads = centred.std(axis=0, ddof=1)
        centred /= np.where(spreads > 0, spreads, 1)
    is_wide = centred.shape[1] >= len(centred)
    products = centred @ centred.T if is_wide else centred.T @ centred
    size, total = len(products), np.trace(products)
    if not total:
        return Components(np.empty((len(values), 0)), np.empty(0))
    squares, vectors = eigh(products, subset_by_index=(max(0, size - count), size - 1))
    kept = np.flatnonzero(squares > _NEGLIGIBLE * total)[::-1]
    scores = vectors[:, kept] * np.sqrt(squares[kept]) if is_wide else centred @ vectors[:, kept]
    signs = np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(len(kept))])
    return Components(scores * signs, squares[kept] / total)


def _centred(values: Floats) -> Floats:
    is_known = np.isfinite(values)
    if is_known.all():
        return values - values.mean(axis=0)
    centred = np.where(is_known, values, 0.0)
    centred -= centred.sum(axis=0) / np.maximum(is_known.sum(axis=0), 1)
    centred *= is_known
    return centred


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
