"""The likelihood of each kind of outcome as a function of linear scores, which are samples by `n_scores`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.cox import RiskSets

_NEWTON_STEPS = 100


class Expansion(NamedTuple):
    """Minus the log likelihood, the log likelihood's gradient, and minus its second derivatives."""

    loss: float
    gradient: Floats
    information: Floats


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

    def expansion(self, scores: Floats, design: Floats) -> Expansion:
        """In the coefficients of `design`, which is samples by scores by terms."""
        terms, (gradient, curvature) = design[:, 0], self.slopes(scores)
        return Expansion(self.loss(scores), gradient[:, 0] @ terms, (terms.T * curvature) @ terms)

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

        def penalised(coefficients: Floats) -> Expansion:
            loss, gradient, information = self.expansion(offsets + design @ coefficients, design)
            pull = ridge * coefficients
            return Expansion(loss + float(pull @ coefficients) / 2, gradient - pull, information + prior)

        prior, found = np.diag(ridge), np.zeros(design.shape[2])
        here = penalised(found)
        for _ in range(_NEWTON_STEPS):
            step = np.linalg.solve(here.information, here.gradient)
            if here.gradient @ step < 1e-10:
                return found + step
            there = penalised(found + step)
            while there.loss > here.loss and here.gradient @ step > 1e-10:
                step /= 2
                there = penalised(found + step)
            found, here = found + step, there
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
        return float(-self.weights @ _log_shares(scores)[self.is_member])

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        shares = np.exp(_log_shares(scores))
        # By Gershgorin's theorem, no eigenvalue of diag(p) - pp' exceeds 2 max p(1 - p).
        return self.weights[:, None] * (self.is_member - shares), 2 * self.weights * (shares * (1 - shares)).max(axis=1)

    def expansion(self, scores: Floats, design: Floats) -> Expansion:
        logarithms = _log_shares(scores)
        shares, n_terms = np.exp(logarithms), design.shape[2]
        centred = (design - shares[:, None] @ design).reshape(-1, n_terms)
        gradient = (self.weights[:, None] * self.is_member).ravel() @ centred
        information = (centred.T * (self.weights[:, None] * shares).ravel()) @ centred
        return Expansion(float(-self.weights @ logarithms[self.is_member]), gradient, information)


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

    def expansion(self, scores: Floats, design: Floats) -> Expansion:
        terms, found = design[:, 0], self.sets.at(scores[:, 0])
        gradient = (self.sets.observed - found.expected) @ terms
        return Expansion(-float(found.log_likelihood), gradient, self.sets.information(found, terms))


def _log_shares(scores: Floats) -> Floats:
    """As `scipy.special.log_softmax`, whose checks take longer than a small fit."""
    lowered = scores - scores.max(axis=1, keepdims=True)
    return lowered - np.log(np.exp(lowered).sum(axis=1, keepdims=True))
