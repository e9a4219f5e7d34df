"""Huber's robust regression of every feature on the same few terms (Long et al. 2016)."""

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import NORMAL_MAD, Floats
from panelhouse.analysis.kernels import middle_of

HUBER_K = 1.345
MAX_STEPS = 20
TOLERANCE = 1e-4


def fit_block(shared: tuple[Floats, Floats], block: slice) -> Floats:
    """The coefficients of a block of columns, given all values and the design with its terms in rows."""
    values, design = shared
    features = np.array(values[:, block].T, dtype=np.float64, order="C")
    coefficients = np.zeros((len(features), len(design)))
    _fit_features(features, design, coefficients)
    return coefficients


@njit(cache=True, nogil=True, error_model="numpy")
def _fit_features(features: Floats, design: Floats, coefficients: Floats) -> None:
    n_terms, n_samples = design.shape
    gapped, system = np.empty((n_terms, n_samples)), np.empty((n_terms, n_terms + 2))
    work = np.empty((5, n_samples + 1))
    y, weights, residuals, fresh, scratch = work[0], work[1], work[2], work[3], work[4]
    for feature in range(len(features)):
        n = 0
        for sample in range(n_samples):
            y[n] = features[feature, sample]
            n += np.isfinite(y[n])
        beta = coefficients[feature]
        if n == 0:
            beta[0] = np.nan
            continue
        if n < n_samples:
            for term in range(n_terms):
                kept = 0
                for sample in range(n_samples):
                    if np.isfinite(features[feature, sample]):
                        gapped[term, kept] = design[term, sample]
                        kept += 1
        x = gapped if n < n_samples else design
        # Measured from one of its own values, a constant feature has residuals of exactly zero.
        origin = y[0]
        for sample in range(n):
            y[sample] -= origin
            weights[sample] = 1.0
            residuals[sample] = 0.0
        used = n_terms if n > n_terms else 1
        median = 0.0
        for step in range(MAX_STEPS + 1):
            _weighted_fit(x, y, weights, used, n, system, beta)
            if _update_residuals(x, y, beta, n, residuals, fresh) <= TOLERANCE and step > 0:
                break
            median = _median_size(residuals, n, median, scratch)
            if median == 0.0:
                break
            bend = HUBER_K * median / NORMAL_MAD
            for sample in range(n):
                weights[sample] = bend / max(abs(residuals[sample]), bend)
        beta[0] += origin


@njit(nogil=True, error_model="numpy", fastmath=True)
def _weighted_fit(x: Floats, y: Floats, weights: Floats, used: int, n: int, system: Floats, beta: Floats) -> None:
    """Solve the normal equations. Each row of `system` ends in its right side and its first diagonal."""
    for row in range(used):
        for column in range(row, used):
            total = 0.0
            for sample in range(n):
                total += weights[sample] * x[row, sample] * x[column, sample]
            system[row, column] = total
        total = 0.0
        for sample in range(n):
            total += weights[sample] * x[row, sample] * y[sample]
        system[row, used] = total
        system[row, used + 1] = system[row, row]
    for row in range(used):
        # The pivot is the term's sum of squares that earlier terms leave unexplained: none, if it is aliased.
        if system[row, row] <= 1e-10 * system[row, used + 1]:
            system[row, row] = 0.0
            continue
        for below in range(row + 1, used):
            factor = system[row, below] / system[row, row]
            for column in range(below, used + 1):
                system[below, column] -= factor * system[row, column]
    for row in range(used - 1, -1, -1):
        total = system[row, used]
        for column in range(row + 1, used):
            total -= system[row, column] * beta[column]
        beta[row] = total / system[row, row] if system[row, row] > 0.0 else 0.0


@njit(nogil=True, error_model="numpy", fastmath=True)
def _update_residuals(x: Floats, y: Floats, beta: Floats, n: int, residuals: Floats, fresh: Floats) -> float:
    """Replace the residuals, and return how far they moved relative to their length."""
    for sample in range(n):
        fresh[sample] = y[sample] - beta[0]
    for term in range(1, len(beta)):
        slope = beta[term]
        for sample in range(n):
            fresh[sample] -= slope * x[term, sample]
    moved = length = 0.0
    for sample in range(n):
        moved += (fresh[sample] - residuals[sample]) ** 2
        length += residuals[sample] ** 2
        residuals[sample] = fresh[sample]
    return np.sqrt(moved / max(length, 1e-20))


@njit(nogil=True, error_model="numpy")
def _median_size(residuals: Floats, n: int, guess: float, scratch: Floats) -> float:
    """The exact median absolute residual, found by narrowing a bracket that starts around `guess`."""
    lower, upper = (n - 1) // 2, n // 2
    if guess == 0.0:
        for sample in range(n):
            guess += 0.8 * abs(residuals[sample]) / n
    # The median moves little between steps, so counting usually shows it to be among a few near values.
    low, high = 0.93 * guess, 1.07 * guess
    for attempt in range(8):
        below = within = 0
        for sample in range(n):
            below += abs(residuals[sample]) < low
            within += abs(residuals[sample]) <= high
        if below <= lower and within > upper:
            break
        if below > lower:
            low, high = (0.8 * low if attempt < 5 else 0.0), (low if below > upper else high)
        else:
            low, high = (high if within < lower else low), (1.25 * high if attempt < 5 else np.inf)
    else:
        low, high = 0.0, np.inf
    below = count = 0
    for sample in range(n):
        size = abs(residuals[sample])
        scratch[count] = size
        count += (size >= low) & (size <= high)
        below += size < low
    return middle_of(scratch, count, lower - below, upper - below)
