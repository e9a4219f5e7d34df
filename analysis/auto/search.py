"""The forward search of method `auto`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.auto.discriminant import Discriminant
from panelhouse.analysis.auto.effects import MarkerEffects, trust
from panelhouse.analysis.auto.regression import Regression

DRIFT = 2.0
"""Between cohorts, a marker's level is taken to vary by this many times the assay's median residual variance."""
WHOLE_ASSAY = 100
"""With fewer candidates, they need not share a unit, and no drift is assumed."""
SHORTLIST = 200
COPY_CORRELATION = 0.98
ENOUGH = 0.95


@dataclass(frozen=True)
class Path:
    """`order` has the markers of `discriminant` as they entered, and `markers` the same as columns of the values.

    The first `size` are the panel. `trust` covers all candidates.
    """

    discriminant: Discriminant
    order: list[int]
    markers: Ints
    size: int
    trust: Floats
    drift: float


def search(
    values: Floats, regression: Regression, effects: MarkerEffects, max_size: int, forced: Sequence[int]
) -> Path:
    """Shortlist the markers by their own worth, then add them one at a time, starting with `forced`."""
    varies, believed_share = effects.variance > 0, trust(effects, regression)
    drift = DRIFT * float(np.median(effects.variance[varies])) if varies.sum() >= WHOLE_ASSAY else 0.0
    noise = np.where(varies, effects.variance + effects.scatter + drift, 1.0)
    worth = np.where(varies, (believed_share * effects.slope) ** 2 / noise, -1.0)
    length = min(max(SHORTLIST, max_size), len(worth))
    least = np.partition(worth, -length)[-length]
    is_listed = (worth >= least - 1e-9 * abs(least)) & (varies | ~varies.any())
    is_listed[list(forced)] = True
    listed = np.flatnonzero(is_listed)

    discriminant = Discriminant.of(values[:, listed], regression, believed_share[listed], drift)
    order, gains = _forward(discriminant, max_size, np.searchsorted(listed, forced).tolist())
    distances = np.cumsum(gains)
    size = max(int(np.argmax(distances >= ENOUGH * distances[-1])) + 1, len(forced))
    return Path(discriminant, order, listed[order], size, believed_share, drift)


def _forward(discriminant: Discriminant, max_size: int, opening: list[int]) -> tuple[list[int], list[float]]:
    """Add the marker that most raises the squared Mahalanobis distance. Returns them, and each one's gain.

    The chosen rows of the covariance's Cholesky factor are kept. Sweeping each out of all candidates leaves
    their slopes and variances given the panel, and a candidate's gain is that slope squared over that variance.
    """
    regression, damped = discriminant.regression, discriminant.damped
    slopes, variances = discriminant.believed, discriminant.noise
    own_spreads = np.sqrt(discriminant.effects.variance)
    order: list[int] = []
    gains: list[float] = []
    factor: list[Floats] = []
    is_open = np.ones(len(slopes), dtype=bool)
    for step in range(max_size):
        if step < len(opening):
            best = opening[step]
        elif is_open.any():
            best = _best(np.where(is_open, slopes**2 / variances, -1.0), damped)
        else:
            break
        order.append(best)
        gains.append(slopes[best] ** 2 / variances[best])
        [covariances] = regression.covariances(damped[:, [best]], damped)
        # A copy would seem to average out the drift, which in truth it shares.
        is_open &= np.abs(covariances) <= COPY_CORRELATION * own_spreads * own_spreads[best]
        is_open[best] = False
        row = discriminant.kept_correlation * covariances - sum(earlier * earlier[best] for earlier in factor)
        row /= np.sqrt(variances[best])
        slopes = slopes - row * slopes[best] / np.sqrt(variances[best])
        variances = np.maximum(variances - row**2, 1e-9 * discriminant.noise)
        factor.append(row)
    return order, gains


def _best(gains: Floats, values: Floats) -> int:
    """Ties are settled by the markers' values, so that column order does not matter."""
    tied = np.flatnonzero(gains >= gains.max() * (1 - 1e-9))
    return int(tied[np.lexsort(values[:, tied])[0]] if len(tied) > 1 else tied[0])
