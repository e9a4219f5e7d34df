"""One linear model for each feature, with that feature's gaps left out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, column_blocks
from panelhouse.analysis.tasks import run_tasks, single_threaded

_MOST_PRODUCTS = 2**23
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


def least_squares(values: Floats, design: Floats, rearranged: Callable[[Floats], Floats] = np.asarray) -> Fits:
    """Regress each column of `values` on `design`, which is samples by terms and has its own intercept.

    `rearranged` makes the design's rows from those of some columns.
    """
    blocks = column_blocks(max(len(values), design.shape[1] ** 2), values.shape[1])
    parts = [values[:, block] for block in blocks] or [values]
    with single_threaded():
        shared = _CrossProducts(design), rearranged
    return Fits(*np.hstack(run_tasks(_fit_block, shared, parts, stage="Fitting features", local=True)))


class _CrossProducts:
    """Those of a design's terms, among the samples that have a feature."""

    def __init__(self, design: Floats) -> None:
        self.design, self.whole = design, design.T @ design
        has_few_terms = design.size * design.shape[1] <= _MOST_PRODUCTS
        self._by_sample = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1) if has_few_terms else None

    def among(self, is_known: Bools) -> tuple[Floats, Floats]:
        """Terms by terms by features, and the sums of squares against which rounding is to be judged."""
        if self._by_sample is not None:
            gram = (self._by_sample.T @ is_known).reshape(*self.whole.shape, -1)
            return gram, gram.diagonal().T.copy()
        # With many samples and terms, it is far less work to take the gaps' products from the whole.
        gaps = (self.design[~column] for column in is_known.T)
        return np.stack([self.whole - rows.T @ rows for rows in gaps], axis=2), self.whole.diagonal()[:, None]


def _fit_block(shared: tuple[_CrossProducts, Callable[[Floats], Floats]], values: Floats) -> Floats:
    """Gaussian elimination of all features' normal equations at once. Features without gaps share one matrix."""
    products, rearranged = shared
    design, values = products.design, rearranged(values)
    is_known = ~np.isnan(values)
    if is_known.all():
        gram, sizes = products.whole[:, :, None].copy(), products.whole.diagonal()[:, None]
    else:
        values = np.where(is_known, values, 0.0)
        gram, sizes = products.among(is_known)
    cross, squares = design.T @ values, np.einsum("ij,ij->j", values, values)
    least_pivots = _ALIASED * sizes
    freedom, log_determinant = is_known.sum(axis=0).astype(float), np.zeros(values.shape[1])
    for term in range(len(gram)):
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
    if groups.max() + 1 == len(groups):
        return values if (np.diff(groups) > 0).all() else values[np.argsort(groups)]
    from scipy.sparse import csr_array

    members = csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    means = np.empty((members.shape[0], values.shape[1]), order="F")
    for block in column_blocks(*values.shape):
        is_known = ~np.isnan(values[:, block])
        counts = members @ is_known.astype(float)
        means[:, block] = members @ np.where(is_known, values[:, block], 0.0) / np.where(counts > 0, counts, np.nan)
    return means
