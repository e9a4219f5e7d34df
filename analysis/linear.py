"""One linear model for each feature, with that feature's gaps left out."""

from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.tasks import run_tasks

_VALUES_PER_BLOCK = 2**19
_ALIASED = 1e-10
"""A term is dropped where earlier terms leave less than this share of its sum of squares."""


@dataclass(frozen=True)
class Fits:
    """Each feature's `coefficient` of the design's last term, whose variance is `unscaled * variance`.

    The coefficient is NaN where the other terms determine that term, and the residual `variance` where no
    `freedom` is left. `log_determinant` is that of the kept terms' cross products.
    """

    coefficient: Floats
    unscaled: Floats
    variance: Floats
    freedom: Floats
    log_determinant: Floats


def least_squares(values: Floats, design: Floats) -> Fits:
    """Regress each column of `values` on `design`, which is samples by terms and has its own intercept."""
    width = max(1, _VALUES_PER_BLOCK // max(len(values), design.shape[1] ** 2))
    blocks = [values[:, start : start + width] for start in range(0, max(values.shape[1], 1), width)]
    return Fits(*np.hstack(run_tasks(_fit_block, design, blocks, stage="Fitting features", local=True)))


def _fit_block(design: Floats, values: Floats) -> Floats:
    """Gaussian elimination of all features' normal equations at once. Features without gaps share one matrix."""
    n_terms = design.shape[1]
    is_known = ~np.isnan(values)
    if is_known.all():
        gram = (design.T @ design)[:, :, None]
    else:
        values = np.where(is_known, values, 0.0)
        products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
        gram = (products.T @ is_known).reshape(n_terms, n_terms, -1)
    cross, squares = design.T @ values, np.einsum("ij,ij->j", values, values)
    least_pivots = _ALIASED * gram.diagonal().T
    freedom, log_determinant = is_known.sum(axis=0).astype(float), np.zeros(values.shape[1])
    for term in range(n_terms):
        is_kept = gram[term, term] > least_pivots[term]
        pivot = np.where(is_kept, gram[term, term], 1.0)
        inverse, later = is_kept / pivot, slice(term + 1, None)
        multiples = gram[later, term] * inverse
        squares -= cross[term] ** 2 * inverse
        cross[later] -= multiples * cross[term]
        gram[later, later] -= multiples[:, None] * gram[term, later]
        freedom -= is_kept
        log_determinant += np.log(pivot)
    unscaled = np.broadcast_to(np.where(is_kept, inverse, np.nan), freedom.shape)
    variance = np.maximum(squares, 0.0) / np.where(freedom > 0, freedom, np.nan)
    return np.array([cross[-1] * unscaled, unscaled, variance, freedom, log_determinant])


def group_means(values: Floats, groups: Ints) -> Floats:
    """One row for each group, numbered from 0: the mean of its rows, without gaps."""
    from scipy.sparse import csr_array

    if groups.max() + 1 == len(groups):
        return values if (np.diff(groups) > 0).all() else values[np.argsort(groups)]
    members = csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    is_known = ~np.isnan(values)
    counts = members @ is_known.astype(float)
    return np.asarray(members @ np.where(is_known, values, 0.0) / np.where(counts > 0, counts, np.nan))
