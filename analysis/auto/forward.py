"""Adding a discriminant's markers one at a time.

The chosen rows of the covariance's Cholesky factor are kept. Sweeping each out of all candidates leaves their slopes
and variances given the panel, and a candidate's gain is that slope squared over that variance.
"""

import math

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.auto.discriminant import Discriminant

COPY_CORRELATION = 0.98
ENOUGH = 0.95


def forward(discriminant: Discriminant, max_size: int, opening: Ints) -> tuple[Ints, int]:
    """The markers as they entered, and how many of them give nearly all of the distance of every response."""
    regression, effects = discriminant.regression, discriminant.effects
    return _forward(
        discriminant.damped.values,
        regression.weights,
        effects.on_nuisance,
        effects.slope,
        effects.variance,
        regression.precisions,
        regression.freedom,
        discriminant.believed,
        discriminant.noise,
        discriminant.kept_correlation,
        opening,
        int(max_size),
    )


@njit(cache=True, nogil=True, error_model="numpy")
def _forward(
    damped: Floats,
    weights: Floats,
    on_nuisance: Floats,
    seen_slopes: Floats,
    seen_variances: Floats,
    precisions: Floats,
    freedom: float,
    believed: Floats,
    noise: Floats,
    kept_correlation: float,
    opening: Ints,
    max_size: int,
) -> tuple[Ints, int]:
    n_responses, n_markers = believed.shape
    slopes, variances, factor = believed.copy(), noise.copy(), np.empty((n_responses, max_size, n_markers))
    distances = np.zeros((max_size + 1, n_responses))  # Mahalanobis's, squared, from the empty panel on
    order, is_open, size = np.empty(max_size, np.intp), np.ones(n_markers, np.bool_), 0
    while size < max_size:
        best = opening[size] if size < len(opening) else _best(slopes, variances, distances[size], is_open, damped)
        if best < 0:
            break
        products = _products_with(best, damped, weights, on_nuisance)
        for response in range(n_responses):
            spread = np.sqrt(variances[response, best])
            gain = slopes[response, best] / spread
            distances[size + 1, response] = distances[size, response] + gain**2
            explained = precisions[response] * seen_slopes[response, best]
            copy_limit = COPY_CORRELATION * np.sqrt(seen_variances[response, best])
            for marker in range(n_markers):
                covariance = (products[marker] - explained * seen_slopes[response, marker]) / freedom
                # A copy would seem to average out the drift, which in truth it shares.
                is_open[marker] &= abs(covariance) <= copy_limit * np.sqrt(seen_variances[response, marker])
                entry = kept_correlation * covariance
                for earlier in range(size):
                    entry -= factor[response, earlier, marker] * factor[response, earlier, best]
                entry /= spread
                factor[response, size, marker] = entry
                slopes[response, marker] -= entry * gain
                variances[response, marker] = max(
                    variances[response, marker] - entry**2, 1e-9 * noise[response, marker]
                )
        order[size], is_open[best] = best, False
        size += 1
    enough = 0
    for response in range(n_responses):
        while distances[enough, response] < ENOUGH * distances[size, response]:
            enough += 1
    return order[:size], enough


@njit(nogil=True, error_model="numpy", fastmath=True)
def _products_with(best: int, damped: Floats, weights: Floats, on_nuisance: Floats) -> Floats:
    """Of each marker with that one, given the covariates and sites."""
    n_markers, n_samples = damped.shape
    weighted, products = np.empty(n_samples), np.empty(n_markers)
    for sample in range(n_samples):
        weighted[sample] = weights[sample] * (damped[best, sample] - damped[best, 0])
    for marker in range(n_markers):
        total, first = 0.0, damped[marker, 0]
        for sample in range(n_samples):
            total += weighted[sample] * (damped[marker, sample] - first)
        for term in range(len(on_nuisance)):
            total -= on_nuisance[term, best] * on_nuisance[term, marker]
        products[marker] = total
    return products


@njit(nogil=True, error_model="numpy")
def _best(slopes: Floats, variances: Floats, distances: Floats, is_open: Bools, damped: Floats) -> int:
    """The marker that most raises the distance or, with several classes, the sum of their expected AUCs; else -1."""
    n_responses, n_markers = slopes.shape
    gains, largest = np.zeros(n_markers), 0.0
    for marker in range(n_markers):
        for response in range(n_responses if is_open[marker] else 0):
            gain = slopes[response, marker] ** 2 / variances[response, marker]
            gains[marker] += gain if n_responses == 1 else math.erf(np.sqrt(distances[response] + gain) / 2)
        largest = max(largest, gains[marker])
    best = -1
    for marker in range(n_markers):
        is_tied = is_open[marker] and gains[marker] >= largest * (1 - 1e-9)
        if is_tied and (best < 0 or _comes_before(damped[marker], damped[best])):
            best = marker
    return best


@njit(nogil=True)
def _comes_before(values: Floats, others: Floats) -> bool:
    """Ties are settled by the markers' values, so that column order does not matter."""
    for sample in range(len(values) - 1, -1, -1):
        if values[sample] != others[sample]:
            return values[sample] < others[sample]
    return False
