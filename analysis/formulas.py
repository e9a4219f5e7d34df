"""The scores of the classifiers that can be locked. Their estimators and model files share these, and need no more."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.links import Link, Softmax
from panelhouse.analysis.metrics.results import Scores
from panelhouse.analysis.parameters import Numbers, Parameters, PerFeature


@dataclass(frozen=True, kw_only=True)
class Formula(Parameters):
    """`intercept` plus a sum over the inputs z = (value - centres) * factors. A case scores above `threshold`.

    An outcome without cases has a `link` instead. With several classes, each has its own intercept and weights.
    """

    centres: PerFeature
    factors: PerFeature
    intercept: float | tuple[float, ...]
    threshold: float = 0.0
    is_tie_a_case: bool = False
    is_log_odds: bool = False
    link: Link | None = None

    def decision_function(self, values: Floats) -> Floats:
        """One score for each row."""
        return np.asarray(self.intercept) + self._sum((values - self.centres) * self.factors)

    def scores(self, values: Floats) -> Scores:
        """The scores with their calls, and probabilities if they are log odds."""
        score = self.decision_function(values)
        if self.link:
            return self.link.read(score)
        is_called = score >= self.threshold if self.is_tie_a_case else score > self.threshold
        return Scores(score, is_called, expit(score) if self.is_log_odds else None)

    def fits(self, n_features: int) -> bool:
        has_intercepts = np.shape(self.intercept) == self._score_shape
        if isinstance(self.link, Softmax) and not self.link.is_whole:
            return False
        return has_intercepts and self.centres.shape == self.factors.shape == (n_features,)

    @property
    def _score_shape(self) -> tuple[int, ...]:
        return (len(self.link.classes),) if isinstance(self.link, Softmax) else ()

    def _sum(self, inputs: Floats) -> Floats:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Linear(Formula):
    """sum(weights * z)"""

    kind: Literal["linear"] = "linear"
    weights: PerFeature

    def fits(self, n_features: int) -> bool:
        return super().fits(n_features) and self.weights.shape == (n_features, *self._score_shape)

    def _sum(self, inputs: Floats) -> Floats:
        return inputs @ self.weights


@dataclass(frozen=True, kw_only=True)
class Arcsinh(Formula):
    """sum(weights * t + band_weights * |t|), where t = asinh(z)"""

    kind: Literal["arcsinh"] = "arcsinh"
    weights: PerFeature
    band_weights: PerFeature

    def fits(self, n_features: int) -> bool:
        shape = (n_features, *self._score_shape)
        return super().fits(n_features) and self.weights.shape == self.band_weights.shape == shape

    def _sum(self, inputs: Floats) -> Floats:
        damped = np.arcsinh(inputs)[..., None] if self._score_shape else np.arcsinh(inputs)
        return (damped * self.weights + np.abs(damped) * self.band_weights).sum(axis=1)


@dataclass(frozen=True, kw_only=True)
class Radial(Formula):
    """sum(dual_weights[i] * exp(-gamma * |z - support_vectors[i]|^2))"""

    kind: Literal["radial"] = "radial"
    gamma: float
    dual_weights: Numbers
    support_vectors: Numbers

    def fits(self, n_features: int) -> bool:
        shape = (*self.dual_weights.shape, n_features)
        is_whole = self.dual_weights.ndim == 1 and self.support_vectors.shape == shape
        return super().fits(n_features) and is_whole and self.gamma >= 0 and not self.link

    def _sum(self, inputs: Floats) -> Floats:
        return radial_kernel(inputs, self.support_vectors, self.gamma) @ self.dual_weights


def radial_kernel(samples: Floats, others: Floats, gamma: float) -> Floats:
    """Samples by others."""
    from scipy.spatial.distance import cdist

    return np.exp(-gamma * cdist(samples, others, "sqeuclidean"))
