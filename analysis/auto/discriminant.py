"""A linear discriminant whose correlations between markers are shrunk, and the separation expected of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.design import Design
from panelhouse.analysis.auto.terms import Terms

# The share of a term's variance that is assumed to come on top as noise in the next cohort.
NOISE = 0.15
PRIOR_SAMPLES = 25
CLEAR_Z = 3.5


def within_variance(correlation: Floats) -> Floats:
    """The variance within classes of a unit term that has this correlation with the label."""
    return np.maximum(1 - correlation**2, 1e-9)


def shrink(within: Floats, variances: Floats, other_variances: Floats, n_samples: float) -> Floats:
    """Covariances within classes, less one standard error and then pulled towards zero.

    Shrinking on Fisher's scale removes chance correlations but still shows two copies of a marker as copies.
    """
    scale = np.sqrt(np.outer(variances, other_variances))
    fisher = np.arctanh(np.clip(within / scale, -1 + 1e-9, 1 - 1e-9))
    kept = np.maximum(np.abs(fisher) - n_samples**-0.5, 0) * n_samples / (n_samples + PRIOR_SAMPLES)
    return scale * np.tanh(np.copysign(kept, fisher))


@dataclass(frozen=True)
class Discriminant:
    """A panel's terms (markers by samples), and their covariance within classes as observed and as shrunk."""

    design: Design
    values: Floats
    observed: Floats
    shrunk: Floats

    @classmethod
    def of(cls, terms: Terms, design: Design) -> Self:
        """From the terms of the panel."""
        values, variances = terms.values(), within_variance(terms.correlation)
        observed = design.covariances(values, values) - np.outer(terms.correlation, terms.correlation)
        shrunk = shrink(observed, variances, variances, design.size)
        np.fill_diagonal(shrunk, variances)
        # Shrinking entry by entry can leave a negative eigenvalue.
        eigenvalues, vectors = np.linalg.eigh(shrunk)
        return cls(design, values, observed, (vectors * (np.maximum(eigenvalues, 0) + NOISE)) @ vectors.T)

    def weights(self, effects: Floats) -> Floats:
        """The weights of the first `len(effects)` terms."""
        size = len(effects)
        return np.asarray(np.linalg.solve(self.shrunk[:size, :size], effects), dtype=np.float64)

    def separation(self, weights: Floats, effects: Floats) -> float:
        """The distance between the classes' mean scores in standard deviations, if `effects` are true."""
        size, share = len(weights), self.design.case_share
        observed = self.observed[:size, :size]
        parts = np.outer(weights, weights) * observed
        # The search favours markers whose noise cancels by chance, so only clear cancelling is credited.
        is_clear = observed**2 * self.design.size > CLEAR_Z**2 * np.outer(observed.diagonal(), observed.diagonal())
        variance = np.max([parts[(parts > 0) | is_clear].sum(), 1e-9 * weights @ weights, np.finfo(float).tiny])
        return float(weights @ effects / np.sqrt(share * (1 - share) * variance))

    def standard_score(self, weights: Floats) -> tuple[Floats, float, float]:
        """Every sample's score, at mean 0 and variance 1 in training; and the factor and offset that gave it."""
        raw = np.einsum("m,ms->s", weights, self.values[: len(weights)])
        mean = float(np.average(raw, weights=self.design.weights))
        deviation = float(np.sqrt(np.average((raw - mean) ** 2, weights=self.design.weights))) or 1.0
        return (raw - mean) / deviation, 1 / deviation, -mean / deviation

    def optimism(self) -> Floats:
        """How far each training sample's raw score moved towards its class because the weights were fitted on it.

        The effects err with covariance `observed / n`, and the weights are `shrunk` inverted times the effects.
        """
        design, share = self.design, self.design.case_share
        standard_label = (design.is_case - share) / np.sqrt(share * (1 - share))
        return standard_label * np.trace(np.linalg.solve(self.shrunk, self.observed)) / design.size**1.5
