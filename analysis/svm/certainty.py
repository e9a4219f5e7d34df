"""Proofs, from an unfinished fit, of the side on which the finished fit puts a sample.

Let (w, b) be the current model, (w*, b*) any optimal one with decision values f*, and u = |w - w*|. Both the
primal and the dual objective are strongly convex in w, so for every sample j whose coefficient can rise by s,

    u^2 + s (y_j - f*_j) <= duality gap.

At a distance d from j in feature space, f*_i - f*_j is within u d of its current value. Eliminating u,

    s f*_i >= s (y_i - gradient_i + gradient_j) - s^2 d^2 / 4 - gap.

The bound from above is the mirror image. Neither assumes that a free support vector exists.
"""

import numpy as np

from panelhouse.analysis.cohort import Floats
from panelhouse.analysis.svm.compiled import internal
from panelhouse.analysis.svm.solver import FALL, FLAT, GRADIENT, RISE

BOUNDARY = 1e-7  # a decision value nearer to zero than this favours neither class


@internal
def duality_gap(state: Floats, offset: float) -> float:
    """The primal objective at this intercept less the dual one, with an allowance for rounding."""
    gap = 1e-10
    for t in range(state.shape[1]):
        residual = state[GRADIENT, t] - offset
        rise, fall = state[RISE, t], state[FALL, t]
        gap += residual * (rise if residual > 0.0 else -fall)
    return gap


@internal
def allowed_gap(kernel: Floats, state: Floats, i: int, label: float, side: float) -> float:
    """The duality gap below which sample i certainly has a decision value of sign `side`."""
    room = RISE if side > 0 else FALL
    own = side * (label - state[GRADIENT, i]) - BOUNDARY
    best = 0
    for t in range(state.shape[1]):
        lead = own + side * state[GRADIENT, t]
        lead = lead if lead > 0.0 else 0.0
        spread = 1.0 + FLAT - kernel[i, t]  # d^2 / 2, for a kernel whose diagonal is one
        peak, limit = lead / spread, state[room, t]
        s = peak if peak < limit else limit
        best = max(best, np.float64(s * (lead - 0.5 * s * spread)).view(np.int64))
    return np.int64(best).view(np.float64)
