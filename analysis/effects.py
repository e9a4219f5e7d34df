"""Standardised effects of an outcome on each feature, which can be compared between assays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import gammaln

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.linear import Fits, least_squares

MIN_PER_CLASS = 2
_NO_SPREAD = 1e-12
"""Below this share of a feature's mean square, its residual variance is rounding."""


@dataclass(frozen=True)
class Effects:
    """One entry for each feature; NaN where it has no effect size. `n_subjects` have a value."""

    size: Floats
    variance: Floats
    n_subjects: Ints

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.size for part in parts]),
            np.concatenate([part.variance for part in parts]),
            np.concatenate([part.n_subjects for part in parts]),
        )


def hedges_g(values: Floats, is_case: Bools, adjusters: Floats) -> Effects:
    """Cases minus controls in residual standard deviations, without its small-sample bias (Hedges 1981).

    Both come from least squares on the `adjusters`, which include the intercept, and the class.
    """
    fits = least_squares(values, np.column_stack([adjusters, is_case]))
    is_known = ~np.isnan(values)
    n_cases = is_known[is_case].sum(axis=0)
    n_controls = is_known[~is_case].sum(axis=0)
    n_subjects = n_cases + n_controls
    has_spread = _has_spread(values, fits)
    is_usable = has_spread & (np.minimum(n_cases, n_controls) >= MIN_PER_CLASS) & (fits.freedom > 1)
    half = np.where(is_usable, fits.freedom / 2, np.nan)
    unbiasing = np.exp(gammaln(half) - gammaln(half - 0.5)) / np.sqrt(half)
    size = unbiasing * fits.coefficient / np.sqrt(np.where(is_usable, fits.variance, np.nan))
    return Effects(size, fits.unscaled + size**2 / (2 * np.maximum(n_subjects, 1)), n_subjects)


def fisher_z(values: Floats, number: Floats, adjusters: Floats) -> Effects:
    """The inverse tanh of each column's correlation with `number`, given the `adjusters`."""
    fits = least_squares(values, np.column_stack([adjusters, number]))
    has_spread = _has_spread(values, fits)
    freedom = np.where(has_spread & (fits.freedom > 1), fits.freedom, np.nan)
    size = np.arcsinh(fits.coefficient / np.sqrt(fits.variance * fits.unscaled * freedom))
    return Effects(size, np.where(np.isnan(size), np.nan, 1 / (freedom - 1)), (~np.isnan(values)).sum(axis=0))


def _has_spread(values: Floats, fits: Fits) -> Bools:
    return fits.variance * fits.freedom > _NO_SPREAD * np.nansum(values**2, axis=0)
