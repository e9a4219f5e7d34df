"""A linear discriminant whose markers are expected to drift in the next cohort."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Columns, Floats
from panelhouse.analysis.auto.effects import MarkerEffects, effects_under
from panelhouse.analysis.auto.regression import Regression

PRIOR_SAMPLES = 100
"""Correlations between markers count half at this many samples."""


@dataclass(frozen=True)
class Discriminant:
    """Some markers, damped as t = spread * asinh((value - centre) / spread), which tames outliers and keeps units.

    `believed` are their slopes after shrinkage. `noise` is the variance that each is to have in the next cohort.
    """

    regression: Regression
    centres: Floats
    spreads: Floats
    damped: Floats
    effects: MarkerEffects
    believed: Floats
    noise: Floats

    @classmethod
    def of(cls, values: Floats, regression: Regression, trust: Floats | None, drift: float) -> Self:
        """Without `trust`, each slope is shrunk by its own z score alone."""
        centres, spreads = _centres_and_spreads(values[regression.weights > 0])
        damped = spreads * np.arcsinh((values - centres) / spreads)
        [effects] = effects_under([regression], damped)
        if trust is None:
            trust = effects.z**2 / (1 + effects.z**2)
        noise = effects.variance + effects.scatter
        if drift:
            noise += drift + _variance_of_detection(damped[regression.weights > 0])
        return cls(
            regression, centres, spreads, damped, effects, trust * effects.slope, np.where(noise > 0, noise, 1.0)
        )

    @property
    def kept_correlation(self) -> float:
        return self.regression.size / (self.regression.size + PRIOR_SAMPLES)

    def weights(self, panel: Columns) -> Floats:
        """Of these of its markers."""
        chosen, unit = self.damped[:, panel], np.sqrt(self.noise[panel])
        correlation = self.kept_correlation * self.regression.covariances(chosen, chosen) / np.outer(unit, unit)
        np.fill_diagonal(correlation, 1.0)
        return np.linalg.solve(correlation, self.believed[panel] / unit) / unit

    def standard_weights(self, panel: Columns) -> Floats:
        """The same, scaled so that the training scores have variance 1."""
        weights = self.weights(panel)
        weights /= np.abs(weights * self.spreads[panel]).max() or 1.0
        scores = self.damped[:, panel] @ weights
        spread = np.sqrt(np.cov(scores, aweights=self.regression.weights, ddof=0))
        return weights / spread if spread > 1e-9 else np.zeros_like(weights)

    def scores(self, panel: Columns) -> Floats:
        """Of all samples, held-out ones too, with mean 0 in training."""
        scores = self.damped[:, panel] @ self.standard_weights(panel)
        return scores - np.average(scores, weights=self.regression.weights)

    def expected_separation(self, panel: Columns) -> float:
        """The believed slope of the score, in its residual standard deviations."""
        scores = self.scores(panel)[:, None]
        variance = max(self.regression.covariances(scores, scores).item(), 1e-9)
        return float(self.standard_weights(panel) @ self.believed[panel] / np.sqrt(variance))


def _variance_of_detection(values: Floats) -> Floats:
    """What each column's variance owes to the samples that share its lowest value.

    Those lay below detection, and the next lab's limit will be another.
    """
    lowest = values.min(axis=0)
    count = (values == lowest).sum(axis=0)
    share = np.where((count > 1) & (count < len(values)), count / len(values), 0.0)
    return share / (1 - share) * (values.mean(axis=0) - lowest) ** 2


def _centres_and_spreads(values: Floats) -> tuple[Floats, Floats]:
    """Medians and interquartile ranges. Where the quartiles tie, half the range stands in."""
    ordered, last = np.sort(values, axis=0), len(values) - 1
    quartile = round(last / 4)
    spreads = ordered[last - quartile] - ordered[quartile]
    spreads = np.where(spreads > 0, spreads, (ordered[-1] - ordered[0]) / 2)
    return (ordered[last // 2] + ordered[(last + 1) // 2]) / 2, np.where(spreads > 1e-100, spreads, 1.0)
