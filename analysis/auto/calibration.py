"""From a standardised score to log odds."""

import numpy as np
from scipy.special import expit, logit

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.likelihoods import Likelihood

# Where the score shows no worth, probabilities stay near the share of cases but still rank the samples.
LEAST_SLOPE = 0.01
SLOPE_PRIOR_VARIANCE = 25.0


def calibrate(scores: Floats, is_case: Bools, weights: Floats) -> tuple[float, float, float]:
    """Log odds are `prior + slope * (score - middle)`; returns these three.

    The middle lies halfway between the classes' means, so a score there changes nothing. The slope is that of
    Platt's (1999) logistic curve, whose softened labels keep it finite.
    """
    cases, controls = weights[is_case].sum(), weights[~is_case].sum()
    prior = float(logit(cases / (cases + controls)))
    middle = float(scores @ (weights / np.where(is_case, cases, controls)) / 2)
    targets = np.where(is_case, (cases + 1) / (cases + 2), 1 / (controls + 2))
    distances = scores - middle
    slope, weighted = 0.0, weights * distances
    weighted_squares = weighted * distances
    for _ in range(100):
        fitted = expit(prior + slope * distances)
        gradient = weighted @ (targets - fitted) - slope / SLOPE_PRIOR_VARIANCE
        curvature = weighted_squares @ (fitted * (1 - fitted)) + 1 / SLOPE_PRIOR_VARIANCE
        step = min(max(float(gradient / curvature), -0.5), 0.5)
        slope += step
        if abs(step) < 1e-10:
            break
    return prior, max(slope, LEAST_SLOPE), middle


def calibrate_by_likelihood(likelihood: Likelihood, scores: Floats) -> tuple[float, Floats]:
    """For other outcomes: one slope, with a standard normal prior, and an intercept for each score of mean 0."""
    width = likelihood.n_scores
    constants = np.tile(np.eye(width), (len(scores), 1, 1))
    found = likelihood.maximise(np.dstack([scores, constants]), np.append(1.0, np.zeros(width)))
    if found[0] >= LEAST_SLOPE:
        return float(found[0]), found[1:]
    return LEAST_SLOPE, likelihood.best_intercepts(np.zeros_like(scores))
