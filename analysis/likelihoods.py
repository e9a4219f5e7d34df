"""The likelihood of each kind of outcome as a function of linear scores, which are samples by `n_scores`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax, softmax

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.cox import RiskSets

_NEWTON_STEPS = 100


@dataclass(frozen=True)
class Likelihood(ABC):
    """A sample of weight 0 has no part in it."""

    weights: Floats

    @property
    def n_scores(self) -> int:
        return 1

    @abstractmethod
    def loss(self, scores: Floats) -> float:
        """Minus the log likelihood."""

    @abstractmethod
    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        """The log likelihood's gradient in the scores, and for each sample its curvature or a bound on that."""

    def information(self, scores: Floats, design: Floats) -> Floats:
        """Of the coefficients of `design`, which is samples by scores by terms."""
        terms = design[:, 0]
        return (terms.T * self.slopes(scores)[1]) @ terms

    def in_own_unit(self, weights: Floats, intercepts: Floats) -> tuple[Floats, Floats]:
        """A linear model of the scores, as one of the outcome."""
        return weights, intercepts

    def best_intercepts(self, scores: Floats) -> Floats:
        """Those that fit best when they are added to `scores`."""
        design = np.broadcast_to(np.eye(self.n_scores), (len(scores), self.n_scores, self.n_scores))
        return self.maximise(design, np.zeros(self.n_scores), scores)

    def maximise(self, design: Floats, ridge: Floats, offsets: Floats | float = 0.0) -> Floats:
        """The coefficients of `design`, under normal priors of precision `ridge`, by Newton's method."""
        ridge = np.maximum(ridge, 1e-8)

        def objective(coefficients: Floats) -> float:
            return self.loss(offsets + design @ coefficients) + float(ridge @ coefficients**2) / 2

        found = np.zeros(design.shape[2])
        for _ in range(_NEWTON_STEPS):
            scores, before = offsets + design @ found, objective(found)
            gradient = np.tensordot(self.slopes(scores)[0], design) - ridge * found
            step = np.linalg.solve(self.information(scores, design) + np.diag(ridge), gradient)
            if gradient @ step < 1e-10:
                return found + step
            while objective(found + step) > before and gradient @ step > 1e-10:
                step /= 2
            found = found + step
        return found


@dataclass(frozen=True)
class Binomial(Likelihood):
    is_case: Bools

    def loss(self, scores: Floats) -> float:
        return float(self.weights @ np.logaddexp(0, np.where(self.is_case, -scores[:, 0], scores[:, 0])))

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        risk = expit(scores[:, 0])
        return (self.weights * (self.is_case - risk))[:, None], self.weights * risk * (1 - risk)


@dataclass(frozen=True)
class Normal(Likelihood):
    """Its scores are in standard deviations of the outcome, so that no penalty depends on the unit."""

    standardised: Floats
    mean: float
    sd: float

    def loss(self, scores: Floats) -> float:
        return float(self.weights @ (self.standardised - scores[:, 0]) ** 2 / 2)

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        return (self.weights * (self.standardised - scores[:, 0]))[:, None], self.weights

    def in_own_unit(self, weights: Floats, intercepts: Floats) -> tuple[Floats, Floats]:
        return self.sd * weights, self.mean + self.sd * intercepts


@dataclass(frozen=True)
class Multinomial(Likelihood):
    """`is_member` is samples by classes."""

    is_member: Bools

    @property
    def n_scores(self) -> int:
        return self.is_member.shape[1]

    def loss(self, scores: Floats) -> float:
        return float(-self.weights @ log_softmax(scores, axis=1)[self.is_member])

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        shares = softmax(scores, axis=1)
        # By Gershgorin's theorem, no eigenvalue of diag(p) - pp' exceeds 2 max p(1 - p).
        return self.weights[:, None] * (self.is_member - shares), 2 * self.weights * (shares * (1 - shares)).max(axis=1)

    def information(self, scores: Floats, design: Floats) -> Floats:
        shares = softmax(scores, axis=1)[:, :, None]
        centred = design - (shares * design).sum(axis=1, keepdims=True)
        return np.tensordot(self.weights[:, None, None] * shares * centred, centred, axes=([0, 1], [0, 1]))


@dataclass(frozen=True)
class Partial(Likelihood):
    """Cox's."""

    sets: RiskSets

    def best_intercepts(self, scores: Floats) -> Floats:
        return -np.average(scores, axis=0, weights=self.weights)

    def loss(self, scores: Floats) -> float:
        return -float(self.sets.at(scores[:, 0]).log_likelihood)

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        expected = self.sets.at(scores[:, 0]).expected
        return (self.sets.observed - expected)[:, None], expected

    def information(self, scores: Floats, design: Floats) -> Floats:
        return self.sets.information(self.sets.at(scores[:, 0]), design[:, 0])
