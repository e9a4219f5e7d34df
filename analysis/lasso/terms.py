"""The matrices that coordinate descent reads, each made in one pass. They are terms by samples."""

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Floats, Ints


@njit(cache=True, nogil=True)
def terms_of(free: Floats, by_feature: Floats, columns: Ints, centres: Floats, factors: Floats) -> Floats:
    """The `free` terms, and then these columns in standard units."""
    terms = np.empty((len(free) + len(columns), by_feature.shape[1]))
    for place in range(len(free)):
        _standardise(free[place], 0.0, 1.0, terms[place])
    for place, column in enumerate(columns):
        _standardise(by_feature[column], centres[column], factors[column], terms[len(free) + place])
    return terms


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def residuals_of(terms: Floats, scales: Floats, free: Floats, inverse: Floats) -> tuple[Floats, Floats]:
    """Each term times `scales`, less its least-squares fit on `free`; and the fits' coefficients, a row for each term.

    `inverse` is that of `free @ free.T`.
    """
    n_free, n_samples = free.shape
    residuals, coefficients = np.empty(terms.shape), np.zeros((len(terms), n_free))
    for place in range(len(terms)):
        term, residual = terms[place], residuals[place]
        for sample in range(n_samples):
            residual[sample] = scales[sample] * term[sample]
        for one in range(n_free):
            product = 0.0
            for sample in range(n_samples):
                product += free[one, sample] * residual[sample]
            for other in range(n_free):
                coefficients[place, other] += inverse[other, one] * product
        for one in range(n_free):
            coefficient = coefficients[place, one]
            for sample in range(n_samples):
                residual[sample] -= coefficient * free[one, sample]
    return residuals, coefficients


@njit(nogil=True)
def _standardise(values: Floats, centre: float, factor: float, into: Floats) -> None:
    for sample in range(len(values)):
        into[sample] = (values[sample] - centre) * factor
