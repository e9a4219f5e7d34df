"""Nearest shrunken centroids, or PAM (Tibshirani, Hastie, Narasimhan and Chu 2002)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.classifiers.base import LinearClassifier
from panelhouse.analysis.classifiers.folds import held_out_masks

N_THRESHOLDS = 30
N_FOLDS = 10


@dataclass(frozen=True)
class _Centroids:
    """With two classes the standardised differences d of the paper are equal and opposite: one is kept."""

    centre: Floats
    scale: Floats
    difference: Floats
    case_factor: float
    control_factor: float
    prior_log_odds: float

    @classmethod
    def of(cls, values: Floats, is_case: Bools) -> Self:
        n, n_cases = len(values), int(is_case.sum())
        centre, case_mean = values.mean(axis=0), values[is_case].mean(axis=0)
        residuals = values - np.where(is_case[:, np.newaxis], case_mean, values[~is_case].mean(axis=0))
        within = np.sqrt((residuals**2).sum(axis=0) / max(n - 2, 1))
        # The floor matters only where most features are constant within both classes.
        spread = np.ptp(values, axis=0)
        scale = np.where(spread > 0, np.maximum(within + np.median(within), 1e-6 * spread), np.inf)
        case_factor, control_factor = np.sqrt(1 / np.array([n_cases, n - n_cases]) - 1 / n)
        difference = (case_mean - centre) / (case_factor * scale)
        return cls(centre, scale, difference, case_factor, control_factor, np.log(n_cases / (n - n_cases)))

    def lines(self, thresholds: Floats) -> tuple[Floats, Floats]:
        """For each threshold, the slopes and intercept of the log-odds on standardised values."""
        shrunk = np.sign(self.difference) * np.maximum(np.abs(self.difference) - thresholds[:, np.newaxis], 0)
        offset = (self.case_factor**2 - self.control_factor**2) * (shrunk**2).sum(axis=1) / 2
        return (self.case_factor + self.control_factor) * shrunk, self.prior_log_odds - offset


class ShrunkenCentroids(LinearClassifier):
    """`threshold_` is the largest of 30 with the fewest errors in a stratified ten-fold cross-validation."""

    def __init__(self, *, seed: int = 1) -> None:
        self.seed = seed

    def _learn(self, values: Floats, is_case: Bools) -> None:
        centroids = _Centroids.of(values, is_case)
        thresholds = np.linspace(np.abs(centroids.difference).max(), 0, N_THRESHOLDS)
        errors = np.zeros(N_THRESHOLDS)
        for held_out in held_out_masks(is_case, N_FOLDS, np.random.default_rng(self.seed)):
            if is_case[~held_out].all() or not is_case[~held_out].any():
                continue
            fold = _Centroids.of(values[~held_out], is_case[~held_out])
            slopes, intercepts = fold.lines(thresholds)
            scores = (values[held_out] - fold.centre) / fold.scale @ slopes.T + intercepts
            errors += ((scores >= 0) != is_case[held_out, np.newaxis]).sum(axis=0)
        # The top threshold erases every feature, so it has to beat the others, not merely tie with them.
        errors[0] += 0.5
        best = errors.argmin()
        self.threshold_ = thresholds[best]
        slopes, intercepts = centroids.lines(thresholds)
        self._set_line(slopes[best], intercepts[best], centroids.centre, centroids.scale)
