"""From a standardised score to log odds."""

import numpy as np
from scipy.special import expit, logit

from panelhouse.analysis.arrays import Bools, Floats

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
    slope = 0.0
    for _ in range(100):
        fitted = expit(prior + slope * distances)
        gradient = weights @ (distances * (targets - fitted)) - slope / SLOPE_PRIOR_VARIANCE
        curvature = weights @ (distances**2 * fitted * (1 - fitted)) + 1 / SLOPE_PRIOR_VARIANCE
        step = float(np.clip(gradient / curvature, -0.5, 0.5))
        slope += step
        if abs(step) < 1e-10:
            break
    return prior, max(slope, LEAST_SLOPE), middle
