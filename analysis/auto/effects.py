"""Each marker's effect on each response."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.regression import Regression
from panelhouse.analysis.blocks import LazyMatrix
from panelhouse.analysis.sums import levelled_sums


@dataclass(frozen=True)
class MarkerEffects:
    """Responses by markers: the slope on the response, the residual variance, and that slope's z score.

    `noise` adds to that variance the variance between sites of the marker's level and of its slope. A constant marker
    has only zeros. `on_nuisance` is `regression.nuisance` times the markers, each less its first value.
    """

    slope: Floats
    variance: Floats
    z: Floats
    noise: Floats
    on_nuisance: Floats

    @classmethod
    def of(cls, regression: Regression, products: Floats, squares: Floats) -> Self:
        """From the products of the markers with `regression.rows`, and of their squares with `regression.weights`."""
        n_responses = len(regression.contrasts)
        end = n_responses + len(regression.nuisance)
        slopes, on_nuisance = products[:n_responses], products[n_responses:end]
        slope, variance, z = _tested(slopes, on_nuisance, squares, regression.precisions, regression.freedom)
        if not len(regression.site_means):
            return cls(slope, variance, z, variance, on_nuisance)
        ends = np.cumsum([len(each) for each in (regression.site_means, *regression.site_contrasts[:-1])])
        means, *site_slopes = np.split(products[end:], ends)
        noise = variance.copy()
        for response, above in enumerate(regression.site_responses):
            noise[response] += (means - np.outer(above, slopes[response])).var(axis=0, ddof=1)
            if len(site_slopes[response]) > 1:
                noise[response] += site_slopes[response].var(axis=0, ddof=1)
        return cls(slope, variance, z, noise, on_nuisance)


def effects_under(regressions: Sequence[Regression], values: LazyMatrix) -> list[MarkerEffects]:
    """For several folds in one pass over the values."""
    rows = np.concatenate([regression.rows for regression in regressions])
    weights = np.array([regression.weights for regression in regressions])
    products, squares = np.empty((len(rows), values.n_features)), np.empty((len(weights), values.n_features))
    for block, by_feature in values.blocks():
        products[:, block], squares[:, block] = levelled_sums(by_feature, rows, weights)
    effects, start = [], 0
    for regression, own_squares in zip(regressions, squares, strict=True):
        effects.append(MarkerEffects.of(regression, products[start : start + len(regression.rows)], own_squares))
        start += len(regression.rows)
    return effects


def effects_of(regression: Regression, by_feature: Floats) -> MarkerEffects:
    """Of a few markers."""
    products, [squares] = levelled_sums(np.ascontiguousarray(by_feature), regression.rows, regression.weights[None])
    return MarkerEffects.of(regression, products, squares)


@njit(cache=True, nogil=True, error_model="numpy")
def _tested(
    slopes: Floats, on_nuisance: Floats, squares: Floats, precisions: Floats, freedom: float
) -> tuple[Floats, Floats, Floats]:
    totals = squares.copy()
    for term in range(len(on_nuisance)):
        for marker in range(len(totals)):
            totals[marker] -= on_nuisance[term, marker] ** 2
    slope, variance, z = np.empty(slopes.shape), np.empty(slopes.shape), np.empty(slopes.shape)
    for response in range(len(slopes)):
        precision = precisions[response]
        for marker in range(len(totals)):
            own, total = slopes[response, marker], totals[marker]
            varies = total > 1e-10 * squares[marker]
            # A marker that the response explains entirely keeps a trace of variance, so that it has a z score.
            rest = max(total - precision * own**2, 1e-9 * total) / freedom
            slope[response, marker] = own if varies else 0.0
            variance[response, marker] = rest if varies else 0.0
            z[response, marker] = own * np.sqrt(precision) / np.sqrt(rest) if varies and rest > 0 else 0.0
    return slope, variance, z
