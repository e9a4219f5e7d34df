"""How far each marker's effect is believed, given all the markers that were measured with it."""

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.effects import MarkerEffects

# Under the prior, a z score is normal with one of these variances. The first is the null.
VARIANCES = 1 + np.append(0, 0.25 * 2.0 ** np.arange(10))
NULL_PSEUDOCOUNT = 10
EM_STEPS = 100
GRID_POINTS = 60


def trust(effects: MarkerEffects, freedom: float) -> Floats:
    """Responses by markers: the share of each slope that is expected to be real."""
    # Fisher's transform of the partial correlation, which is standard normal where there is no effect.
    shares = np.arcsinh(effects.z * freedom**-0.5)
    shares *= max(freedom - 1, 1) ** 0.5
    for normal, variance in zip(shares, effects.variance, strict=True):
        varying = slice(None) if variance.all() else variance > 0
        normal[varying] = retained_share(normal[varying])
    return shares


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc"})
def retained_share(z_scores: Floats) -> Floats:
    """The posterior mean of each effect over its estimate, by adaptive shrinkage (Stephens 2017).

    The prior is a mixture of centred normals, fitted to a histogram of all the z scores.
    """
    largest = 1.0
    for z in z_scores:
        largest = max(largest, abs(z))
    points_per_unit, counts = (GRID_POINTS - 1) / largest, np.zeros(GRID_POINTS)
    for z in z_scores:
        counts[int(abs(z) * points_per_unit + 0.5)] += 1

    density, shares = np.empty((len(VARIANCES), GRID_POINTS)), np.full(len(VARIANCES), 0.01)
    for part, variance in enumerate(VARIANCES):
        for point in range(GRID_POINTS):
            # Dividing by the widest component's exponential keeps large scores from underflowing.
            exponent = -0.5 * (point / points_per_unit) ** 2 * (1 / variance - 1 / VARIANCES[-1])
            density[part, point] = np.exp(exponent) / np.sqrt(variance)
    shares[0] = 0.9
    for _ in range(EM_STEPS):
        # An EM step does not depend on the sum of the shares, so they need no normalising.
        ratios = _mixed(density, shares)
        for point in range(GRID_POINTS):
            ratios[point] = counts[point] / ratios[point]
        for part in range(len(shares)):
            total = 0.0
            for point in range(GRID_POINTS):
                total += ratios[point] * density[part, point]
            shares[part] *= total
        shares[0] += NULL_PSEUDOCOUNT

    on_grid = _mixed(density, shares * (1 - 1 / VARIANCES)) / _mixed(density, shares)
    retained = np.empty(len(z_scores))
    for index, z in enumerate(z_scores):
        place = abs(z) * points_per_unit
        below = min(int(place), GRID_POINTS - 2)
        retained[index] = on_grid[below] + (place - below) * (on_grid[below + 1] - on_grid[below])
    return retained


@njit(nogil=True)
def _mixed(density: Floats, shares: Floats) -> Floats:
    total = np.zeros(GRID_POINTS)
    for part in range(len(shares)):
        for point in range(GRID_POINTS):
            total[point] += shares[part] * density[part, point]
    return total
