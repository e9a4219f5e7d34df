"""The forward search of method `auto`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from panelhouse.analysis.arrays import Bools, Floats, Ints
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
    values: Floats,
    regression: Regression,
    effects: MarkerEffects,
    max_size: int,
    forced: Sequence[int],
    same_unit: bool = True,
) -> Path:
    """Shortlist the markers by their own worth, then add them one at a time, starting with `forced`."""
    return search_together(values, [regression], [effects], max_size, forced, same_unit)[0]


def search_together(
    values: Floats,
    regressions: Sequence[Regression],
    effects: Sequence[MarkerEffects],
    max_size: int,
    forced: Sequence[int],
    same_unit: bool,
) -> list[Path]:
    """One order of markers for several responses, each with its own discriminant. The panel is enough for all."""
    shares = list(map(trust, effects, regressions))
    variances = np.mean([each.variance for each in effects], axis=0)
    varies = variances > 0
    drift = DRIFT * float(np.median(variances[varies])) if same_unit and varies.sum() >= WHOLE_ASSAY else 0.0
    is_listed = np.any([_shortlist(*each, drift, max_size) for each in zip(effects, shares, strict=True)], axis=0)
    is_listed[list(forced)] = True
    listed = np.flatnonzero(is_listed)

    discriminants = [
        Discriminant.of(values[:, listed], regression, share[listed], drift)
        for regression, share in zip(regressions, shares, strict=True)
    ]
    sweeps = [_Sweep(each) for each in discriminants]
    order = _forward(sweeps, max_size, np.searchsorted(listed, forced).tolist())
    enough = [int(np.argmax(np.array(each.distances) >= ENOUGH * each.distances[-1])) for each in sweeps]
    size = max(*enough, len(forced), 1)
    return [
        Path(discriminant, order, listed[order], size, share, drift)
        for discriminant, share in zip(discriminants, shares, strict=True)
    ]


def _shortlist(effects: MarkerEffects, believed_share: Floats, drift: float, max_size: int) -> Bools:
    varies = effects.variance > 0
    noise = np.where(varies, effects.variance + effects.scatter + drift, 1.0)
    worth = np.where(varies, (believed_share * effects.slope) ** 2 / noise, -1.0)
    length = min(max(SHORTLIST, max_size), len(worth))
    least = np.partition(worth, -length)[-length]
    return np.asarray((worth >= least - 1e-9 * abs(least)) & (varies | ~varies.any()))


class _Sweep:
    """One discriminant's candidates, given the markers taken so far.

    The chosen rows of the covariance's Cholesky factor are kept. Sweeping each out of all candidates leaves
    their slopes and variances given the panel, and a candidate's gain is that slope squared over that variance.
    `distances` are the squared Mahalanobis distances of the panels, from the empty one.
    """

    def __init__(self, discriminant: Discriminant) -> None:
        self.discriminant = discriminant
        self.slopes, self.variances = discriminant.believed, discriminant.noise
        self.factor: list[Floats] = []
        self.distances = [0.0]

    @property
    def gains(self) -> Floats:
        return self.slopes**2 / self.variances

    def take(self, best: int) -> Bools:
        """Returns which candidates are no copies of it."""
        discriminant, spread = self.discriminant, np.sqrt(self.variances[best])
        self.distances.append(self.distances[-1] + self.gains[best])
        [covariances] = discriminant.regression.covariances(discriminant.damped[:, [best]], discriminant.damped)
        row = discriminant.kept_correlation * covariances - sum(earlier * earlier[best] for earlier in self.factor)
        row /= spread
        self.slopes = self.slopes - row * self.slopes[best] / spread
        self.variances = np.maximum(self.variances - row**2, 1e-9 * discriminant.noise)
        self.factor.append(row)
        own_spreads = np.sqrt(discriminant.effects.variance)
        return np.asarray(np.abs(covariances) <= COPY_CORRELATION * own_spreads * own_spreads[best])


def _forward(sweeps: Sequence[_Sweep], max_size: int, opening: list[int]) -> list[int]:
    """Add the marker that most raises the distance or, with several classes, the sum of their expected AUCs."""
    order: list[int] = []
    is_open = np.ones(len(sweeps[0].slopes), dtype=bool)
    for step in range(max_size):
        if step < len(opening):
            best = opening[step]
        elif is_open.any():
            gains = sweeps[0].gains
            if len(sweeps) > 1:
                gains = np.sum([ndtr(np.sqrt((each.distances[-1] + each.gains) / 2)) - 0.5 for each in sweeps], axis=0)
            best = _best(np.where(is_open, gains, -1.0), sweeps[0].discriminant.damped)
        else:
            break
        order.append(best)
        # A copy would seem to average out the drift, which in truth it shares.
        for sweep in sweeps:
            is_open &= sweep.take(best)
        is_open[best] = False
    return order


def _best(gains: Floats, values: Floats) -> int:
    """Ties are settled by the markers' values, so that column order does not matter."""
    tied = np.flatnonzero(gains >= gains.max() * (1 - 1e-9))
    return int(tied[np.lexsort(values[:, tied])[0]] if len(tied) > 1 else tied[0])
