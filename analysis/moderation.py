"""Empirical Bayes variances (Smyth 2004), as limma's `eBayes` makes them."""

import numpy as np
from scipy.special import digamma, polygamma

from panelhouse.analysis.arrays import Floats

_SPLINE_TERMS_FROM = (3, 6, 30)
"""The numbers of features at which the trend gains a term."""


def moderate(variance: Floats, freedom: Floats, trend_on: Floats | None = None) -> tuple[Floats, Floats]:
    """Posterior variances and their degrees of freedom, under a prior fitted to the moments of log variance.

    With `trend_on`, each feature's mean level, the prior is a smooth function of it (Law et al. 2014).
    """
    from scipy.optimize import brentq

    is_usable = ~np.isnan(variance)
    if is_usable.sum() < 3 or not np.median(variance[is_usable]) > 0:
        return variance, freedom
    # A variance that is zero but for rounding would dominate the moments of the logarithms.
    floored = np.maximum(variance[is_usable], 1e-5 * np.median(variance[is_usable]))
    halves, which = np.unique(freedom[is_usable] / 2, return_inverse=True)
    unbiased = np.log(floored) + (np.log(halves) - digamma(halves))[which]
    basis = np.ones((len(variance), 1)) if trend_on is None else _natural_spline(trend_on, trend_on[is_usable])
    coefficients, _, rank, _ = np.linalg.lstsq(basis[is_usable], unbiased, rcond=None)
    expected = basis @ coefficients
    scatter = ((unbiased - expected[is_usable]) ** 2).sum() / (len(unbiased) - rank)
    excess = scatter - polygamma(1, halves)[which].mean()
    total = freedom[is_usable].sum()
    if excess <= 1e-8:
        prior = np.full(len(variance), floored.mean()) if trend_on is None else np.exp(expected)
        return prior, np.full(len(variance), total)
    half = brentq(lambda x: polygamma(1, x) - excess, 1e-4, 1e9)
    prior = np.exp(expected + digamma(half) - np.log(half))
    posterior = (2 * half * prior + freedom * np.nan_to_num(variance)) / (2 * half + freedom)
    return posterior, np.minimum(freedom + 2 * half, total)


def _natural_spline(x: Floats, fitted_to: Floats) -> Floats:
    """A basis of the cubic splines with knots at quantiles of `fitted_to`, which go on straight beyond them."""
    n_terms = 1 + sum(len(fitted_to) >= least for least in _SPLINE_TERMS_FROM)
    knots = np.unique(np.quantile(fitted_to, np.linspace(0, 1, n_terms)))
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones(len(x)), x, bends[:, :-1] - bends[:, -1:]])
