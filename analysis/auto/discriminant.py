"""A linear discriminant for each response, whose markers are expected to drift in the next cohort."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.auto.damping import Damped
from panelhouse.analysis.auto.effects import MarkerEffects, effects_of
from panelhouse.analysis.auto.regression import Regression

PRIOR_SAMPLES = 100
"""Correlations between markers count half at this many samples."""


@dataclass(frozen=True)
class Discriminant:
    """Of some damped markers. Arrays are responses by markers, or by samples.

    `believed` are their slopes after shrinkage. `noise` is the variance that each is to have in the next cohort.
    """

    regression: Regression
    damped: Damped
    effects: MarkerEffects
    believed: Floats
    noise: Floats

    @classmethod
    def of(cls, by_feature: Floats, regression: Regression, trust: Floats | None, drift: float) -> Self:
        """It overwrites `by_feature`. Without `trust`, each slope is shrunk by its own z score alone."""
        damped = Damped.of(by_feature, regression.weights.nonzero()[0])
        effects = effects_of(regression, damped.values)
        if trust is None:
            trust = effects.z**2 / (1 + effects.z**2)
        noise = effects.noise + (drift + damped.detection) if drift else np.where(effects.noise > 0, effects.noise, 1.0)
        return cls(regression, damped, effects, trust * effects.slope, noise)

    @property
    def kept_correlation(self) -> float:
        return self.regression.size / (self.regression.size + PRIOR_SAMPLES)

    def weights_and_scores(self, panel: Ints) -> tuple[Floats, Floats]:
        """The scores are those of all samples, held-out ones too. In training they have mean 0 and variance 1."""
        chosen = self.damped.values[panel]
        correlations, units = self._correlations(chosen, panel)
        weights = np.linalg.solve(correlations, (self.believed[:, panel] / units)[:, :, None])[:, :, 0] / units
        return weights, _standard_scores(weights, chosen, self.damped.spreads[panel], self.regression.weights)

    def expected_separations(self, panel: Ints) -> Floats:
        """The believed slope of each score, in its residual standard deviations."""
        weights, scores = self.weights_and_scores(panel)
        variances = effects_of(self.regression, scores).variance.diagonal()
        return np.asarray((weights * self.believed[:, panel]).sum(axis=1) / np.sqrt(np.maximum(variances, 1e-9)))

    def _correlations(self, chosen: Floats, panel: Ints) -> tuple[Floats, Floats]:
        levelled, regression = chosen - chosen[:, :1], self.regression
        products = (levelled * regression.weights) @ levelled.T
        share = self.kept_correlation / regression.freedom
        effects = self.effects
        return _correlations(
            products, panel, effects.on_nuisance, effects.slope, regression.precisions, self.noise, share
        )


@njit(cache=True, nogil=True, error_model="numpy")
def _correlations(
    products: Floats, panel: Ints, on_nuisance: Floats, slopes: Floats, precisions: Floats, noise: Floats, share: float
) -> tuple[Floats, Floats]:
    """For each response, `share` times the products of the markers' residuals, in the units that it also returns."""
    size = len(panel)
    correlations, units = np.ones((len(slopes), size, size)), np.empty((len(slopes), size))
    for response in range(len(slopes)):
        for row, one in enumerate(panel):
            units[response, row] = np.sqrt(noise[response, one])
            for column in range(row):
                other = panel[column]
                rest = products[row, column] - precisions[response] * slopes[response, one] * slopes[response, other]
                for term in range(len(on_nuisance)):
                    rest -= on_nuisance[term, one] * on_nuisance[term, other]
                correlation = share * rest / (units[response, row] * units[response, column])
                correlations[response, row, column] = correlations[response, column, row] = correlation
    return correlations, units


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc"})
def _standard_scores(weights: Floats, chosen: Floats, spreads: Floats, sample_weights: Floats) -> Floats:
    """It scales `weights` to match."""
    n_markers, n_samples = chosen.shape
    scores = np.zeros((len(weights), n_samples))
    for response in range(len(weights)):
        own, largest = scores[response], 0.0
        for marker in range(n_markers):
            weight = weights[response, marker]
            largest = max(largest, abs(weight * spreads[marker]))
            for sample in range(n_samples):
                own[sample] += weight * chosen[marker, sample]
        size = total = squares = 0.0
        for sample in range(n_samples):
            size += sample_weights[sample]
            total += sample_weights[sample] * own[sample]
        for sample in range(n_samples):
            own[sample] -= total / size
            squares += sample_weights[sample] * own[sample] ** 2
        spread = np.sqrt(squares / size)
        factor = 1 / spread if spread > 1e-9 * largest else 0.0
        for sample in range(n_samples):
            own[sample] *= factor
        for marker in range(n_markers):
            weights[response, marker] *= factor
    return scores
