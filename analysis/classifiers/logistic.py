"""Ridge logistic regression (le Cessie and van Houwelingen 1992)."""

import numpy as np
from scipy.special import expit

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.classifiers.base import LinearClassifier
from panelhouse.analysis.classifiers.scaling import standard_scaling

MAX_STEPS = 200


class Logistic(LinearClassifier):
    """Minimises the negative log-likelihood plus `ridge` times the squared standardised slopes.

    The default ridge is so small that it only keeps the slopes finite when the classes are separable.
    scikit-learn's solvers stop short of that optimum or warn about its conditioning; Newton steps reach it.
    """

    def __init__(self, *, ridge: float = 1e-8) -> None:
        self.ridge = ridge

    def _learn(self, values: Floats, is_case: Bools) -> None:
        centre, scale = standard_scaling(values)
        # A ridge solution lies in the span of the samples, so at most n directions need fitting.
        left, singular, directions = np.linalg.svd((values - centre) / scale, full_matrices=False)
        design = np.column_stack([np.ones(len(values)), left * singular])
        penalty = np.append(0, np.full(len(singular), float(self.ridge)))
        weights = _minimise(design * np.where(is_case, 1, -1)[:, np.newaxis], penalty)
        self._set_line(weights[1:] @ directions, weights[0], centre, scale)


def _minimise(signed: Floats, penalty: Floats) -> Floats:
    """Newton's method with step halving. Each row of `signed` carries the sign of its label."""

    def loss(weights: Floats) -> float:
        return np.logaddexp(0, -signed @ weights).sum() + penalty @ weights**2

    weights = np.zeros(len(penalty))
    current = loss(weights)
    for _ in range(MAX_STEPS):
        miss = expit(-signed @ weights)
        descent = miss @ signed - 2 * penalty * weights
        curvature = (signed.T * (miss * (1 - miss))) @ signed + np.diag(2 * penalty)
        step = np.linalg.lstsq(curvature, descent)[0]
        if descent @ step <= 1e-14 * current:
            break
        trial = loss(weights + step)
        while trial > current:
            step /= 2
            trial = loss(weights + step)
        weights, current = weights + step, trial
    return weights
