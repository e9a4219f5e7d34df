"""Each marker's effect, and how far it is believed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.regression import Regression

# Under the prior, a z score is normal with one of these variances. The first is the null.
VARIANCES = 1 + np.append(0, 0.25 * 2.0 ** np.arange(10))
NULL_PSEUDOCOUNT = 10
EM_STEPS = 100
GRID_POINTS = 60

_VALUES_PER_BLOCK = 100_000


@dataclass(frozen=True)
class MarkerEffects:
    """Per marker: its slope on the response, its residual variance, and that slope's z score.

    `scatter` is the variance of its level between sites plus that of its slope. A constant marker has only zeros.
    """

    slope: Floats
    variance: Floats
    z: Floats
    scatter: Floats

    @classmethod
    def of(cls, regression: Regression, products: Floats, squares: Floats) -> Self:
        """From `regression.rows @ values` and `regression.weights @ values**2`."""
        ends = np.cumsum([1, len(regression.nuisance), len(regression.site_levels)])
        (slope,), nuisance, levels, slopes = np.split(products, ends)
        total = squares - (nuisance**2).sum(axis=0)
        varies = total > 1e-10 * squares
        # A marker that the response explains entirely keeps a trace of variance, so that it has a z score.
        variance = np.maximum(total - regression.precision * slope**2, 1e-9 * total) / regression.freedom
        variance, slope = np.where(varies, variance, 0.0), np.where(varies, slope, 0.0)
        z = slope * np.sqrt(regression.precision) / np.sqrt(np.where(variance > 0, variance, np.inf))
        scatter = sum((each.var(axis=0, ddof=1) for each in (levels, slopes) if len(each) > 1), np.zeros_like(z))
        return cls(slope, variance, z, scatter)


def effects_under(regressions: Sequence[Regression], values: Floats) -> list[MarkerEffects]:
    """For several folds in one pass over the values, a block of columns at a time so that it stays in the cache."""
    rows = [regression.rows for regression in regressions]
    stacked, weights = np.vstack(rows), np.array([regression.weights for regression in regressions])
    products, squares = np.empty((len(stacked), values.shape[1])), np.empty((len(regressions), values.shape[1]))
    width = max(16, _VALUES_PER_BLOCK // len(values))
    for start in range(0, values.shape[1], width):
        block = slice(start, start + width)
        # Measured from one of its own values, a marker loses no digits to its level.
        part = values[:, block] - values[0, block]
        products[:, block] = stacked @ part
        squares[:, block] = weights @ np.square(part, out=part)
    by_regression = np.split(products, np.cumsum([len(each) for each in rows])[:-1])
    return [MarkerEffects.of(*each) for each in zip(regressions, by_regression, squares, strict=True)]


def trust(effects: MarkerEffects, regression: Regression) -> Floats:
    """The share of each slope that is expected to be real, given all the markers that were measured with it."""
    varies, shares = effects.variance > 0, np.zeros(len(effects.z))
    if varies.any():
        # Fisher's transform of the partial correlation, which is standard normal where there is no effect.
        normal = np.arcsinh(effects.z[varies] / np.sqrt(regression.freedom)) * np.sqrt(max(regression.freedom - 1, 1))
        shares[varies] = retained_share(normal)
    return shares


def retained_share(z_scores: Floats) -> Floats:
    """The posterior mean of each effect over its estimate, by adaptive shrinkage (Stephens 2017).

    The prior is a mixture of centred normals, fitted to a histogram of all the z scores.
    """
    sizes = np.abs(z_scores)
    grid = np.linspace(0, max(sizes.max(), 1.0), GRID_POINTS)
    counts = np.bincount(np.rint(sizes / grid[1]).astype(np.intp), minlength=GRID_POINTS)
    # Dividing by the widest component's exponential keeps large scores from underflowing.
    density = np.exp(-0.5 * grid[:, None] ** 2 * (1 / VARIANCES - 1 / VARIANCES[-1])) / np.sqrt(VARIANCES)
    shares = np.where(VARIANCES == 1, 0.9, 0.01)
    for _ in range(EM_STEPS):
        # An EM step does not depend on the sum of the shares, so they need no normalising.
        shares *= (counts / density.dot(shares)).dot(density)
        shares[0] += NULL_PSEUDOCOUNT
    return np.interp(sizes, grid, density.dot(shares * (1 - 1 / VARIANCES)) / density.dot(shares))
