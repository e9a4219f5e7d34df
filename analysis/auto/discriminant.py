"""A linear discriminant for each response, whose markers are expected to drift in the next cohort."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Columns, Floats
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

    def covariances(self, panel: Columns) -> Floats:
        """Responses by markers by markers: of the residuals of these of its markers."""
        regression, chosen = self.regression, self.damped.values[panel]
        on_nuisance, slopes = chosen @ regression.nuisance.T, regression.contrasts @ chosen.T
        products = (chosen * regression.weights) @ chosen.T - on_nuisance @ on_nuisance.T
        explained = (regression.precisions[:, None] * slopes)[:, :, None] * slopes[:, None, :]
        return (products - explained) / regression.freedom

    def weights_and_scores(self, panel: Columns) -> tuple[Floats, Floats]:
        """The scores are those of all samples, held-out ones too. In training they have mean 0 and variance 1."""
        units, diagonal = np.sqrt(self.noise[:, panel]), np.arange(len(panel))
        correlations = self.kept_correlation * self.covariances(panel) / (units[:, :, None] * units[:, None, :])
        correlations[:, diagonal, diagonal] = 1.0
        weights = np.linalg.solve(correlations, (self.believed[:, panel] / units)[:, :, None])[:, :, 0] / units
        largest = np.abs(weights * self.damped.spreads[panel]).max(axis=1, keepdims=True)
        weights /= np.where(largest > 0, largest, 1.0)
        scores, shares = weights @ self.damped.values[panel], self.regression.weights[:, None] / self.regression.size
        scores -= scores @ shares
        spreads = np.sqrt(scores**2 @ shares)
        spreads[spreads <= 1e-9] = np.inf
        return weights / spreads, scores / spreads

    def expected_separations(self, panel: Columns) -> Floats:
        """The believed slope of each score, in its residual standard deviations."""
        weights, _ = self.weights_and_scores(panel)
        variances = np.einsum("ra,rab,rb->r", weights, self.covariances(panel), weights)
        return np.asarray((weights * self.believed[:, panel]).sum(axis=1) / np.sqrt(np.maximum(variances, 1e-9)))
