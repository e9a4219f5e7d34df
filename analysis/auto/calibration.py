"""From a standardised score to log odds."""

import numpy as np
from scipy.special import expit, logit

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.design import Design

# Where the score shows no worth, probabilities stay near the share of cases but still rank the samples.
LEAST_SLOPE = 0.01
SLOPE_PRIOR_VARIANCE = 25.0


def calibrate(scores: Floats, design: Design) -> tuple[float, float]:
    """The slope and intercept of Platt's (1999) logistic curve, whose softened labels keep it finite."""
    weights, is_case = design.weights, design.is_case
    cases, controls = weights[is_case].sum(), weights[~is_case].sum()
    targets = np.where(is_case, (cases + 1) / (cases + 2), 1 / (controls + 2))
    base = float(logit(design.case_share))
    columns = np.array([scores, np.ones(len(scores))])
    penalty = np.diag([1 / SLOPE_PRIOR_VARIANCE, 1e-9])

    def loss(line: Floats) -> float:
        odds = line[0] * scores + line[1]
        return float((weights * (np.logaddexp(0, odds) - targets * odds)).sum() + line @ penalty @ line / 2)

    line = np.array([0.0, base])
    current = loss(line)
    for _ in range(50):
        fitted = expit(line[0] * scores + line[1])
        descent = np.einsum("as,s->a", columns, weights * (targets - fitted)) - penalty @ line
        curvature = np.einsum("as,bs->ab", columns * weights * fitted * (1 - fitted), columns) + penalty
        step = np.linalg.solve(curvature, descent)
        if descent @ step < 1e-10:
            break
        while (trial := loss(line + step)) > current:
            step /= 2
        line, current = line + step, trial
    return (float(line[0]), float(line[1])) if line[0] > LEAST_SLOPE else (LEAST_SLOPE, base)
