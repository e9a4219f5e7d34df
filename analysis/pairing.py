"""Linear models in which some subjects give two observations, one of each class."""

import math
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.linear import Fits, least_squares

_MOST_CORRELATION = 0.99
_GRID = np.linspace(-1, 1, 41) * np.arctanh(_MOST_CORRELATION)
_TRIM = 0.15
_MOST_FEATURES = 2000
"""An evenly spaced sample of this many features settles the consensus."""


@dataclass(frozen=True)
class Pairing:
    """The rows of the subjects that have two, and the other rows."""

    first: Ints
    second: Ints
    single: Ints


def find_pairs(subjects: Ints) -> Pairing:
    """A subject's rows are next to each other."""
    first = np.flatnonzero(subjects[1:] == subjects[:-1])
    return Pairing(first, first + 1, np.setdiff1d(np.arange(len(subjects)), [first, first + 1]))


def within_pairs(values: Floats, design: Floats, pairs: Pairing) -> Fits:
    """As with a term for each subject: least squares on the differences."""
    first, second = design[pairs.first], design[pairs.second]
    differences = np.where(np.isclose(first, second, rtol=1e-12, atol=1e-12), 0.0, first - second)
    return least_squares(values, differences, lambda some: some[pairs.first] - some[pairs.second])


def with_correlation(values: Floats, design: Floats, pairs: Pairing, correlation: float) -> Fits:
    """Generalised least squares. A pair's second row is made independent of its first, unless that is a gap."""

    def independent(table: Floats, unpaired: Floats) -> Floats:
        news = (table[pairs.second] - correlation * table[pairs.first]) / np.sqrt(1 - correlation**2)
        return np.vstack([table[pairs.single], table[pairs.first], news, unpaired])

    def of_values(some: Floats) -> Floats:
        return independent(some, np.where(np.isnan(some[pairs.first]), some[pairs.second], np.nan))

    return least_squares(values, independent(design, design[pairs.second]), of_values)


def consensus_correlation(values: Floats, design: Floats, pairs: Pairing) -> float:
    """The trimmed mean of the features' REML correlations within subjects, as in limma's `duplicateCorrelation`."""
    is_known = ~np.isnan(values)
    n_pairs = (is_known[pairs.first] & is_known[pairs.second]).sum(axis=0)
    usable = np.flatnonzero((n_pairs > 1) & (is_known.sum(axis=0) > design.shape[1] + 2))
    if not len(usable):
        return 0.0
    usable = usable[:: math.ceil(len(usable) / _MOST_FEATURES)]
    values, n_pairs = values[:, usable], n_pairs[usable]

    def deviance(correlation: float) -> Floats:
        fits = with_correlation(values, design, pairs, correlation)
        of_residuals = fits.freedom * np.log(np.maximum(fits.variance, np.finfo(float).tiny))
        return np.asarray(of_residuals + fits.log_determinant + n_pairs * np.log(1 - correlation**2))

    deviances = np.array([deviance(correlation) for correlation in np.tanh(_GRID)])
    best = np.clip(deviances.argmin(axis=0), 1, len(_GRID) - 2)
    before, at, after = (deviances[best + step, np.arange(len(best))] for step in (-1, 0, 1))
    # The lowest point of the parabola through the three, which at an end of the grid is that end.
    steps = np.clip((before - after) / (2 * np.maximum(before - 2 * at + after, 1e-12)), -1, 1)
    ordered = np.sort(_GRID[best] + steps * (_GRID[1] - _GRID[0]))
    n_trimmed = int(_TRIM * len(ordered))
    return float(np.tanh(ordered[n_trimmed : len(ordered) - n_trimmed].mean()))
