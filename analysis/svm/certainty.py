"""A proof, from an unfinished fit, of the side on which sample i falls when it is left out.

Let (w, b) be the current model, f its decision values, and r_j = y_j - f_j. Suppose that f_i > 0 but that an
optimal model without sample i has f*_i <= 0. Raise other coefficients by amounts s_j within their room, and
lower beta_i by their sum. Weak duality bounds the optimum from below with the new coefficients, the current
model bounds it from above, and both objectives are strongly convex in w. Together,

    sum(s_j (f_i + r_j)) - |sum(s_j (phi_j - phi_i))|^2 / 4  <=  gap + beta_i f_i,

where gap is the duality gap summed over the other samples. So amounts that break this inequality prove that
f*_i > 0; for f_i < 0 everything is mirrored. Nothing here assumes a free support vector.

Two familiar rules are the limit gap -> 0: a training error stays an error (the right side is negative, so
s = 0 will do), and a sample with beta_i = 0 stays right as long as the intercept is held in place.
"""

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.svm.compiled import internal
from panelhouse.analysis.svm.solver import FALL, GRADIENT, RISE, alpha

BOUNDARY = 1e-7  # a decision value nearer to zero than this favours neither class, and counts as wrong
_ROUNDING = 1e-10


@internal
def margin(state: Floats, offset: float, i: int, label: float) -> float:
    """How far sample i is on its own side of the boundary, with intercept `offset`."""
    return 1.0 - BOUNDARY - label * (state[GRADIENT, i] - offset)


@internal
def _gap_term(state: Floats, offset: float, t: int) -> float:
    residual = state[GRADIENT, t] - offset
    rise, fall = state[RISE, t], state[FALL, t]
    return residual * (rise if residual > 0.0 else -fall)


@internal
def duality_gap(state: Floats, offset: float) -> float:
    """The primal objective with intercept `offset`, less the dual objective."""
    gap = _ROUNDING
    for t in range(state.shape[1]):
        gap += _gap_term(state, offset, t)
    return gap


@internal
def burden(state: Floats, offset: float, gap: float, i: int, label: float) -> float:
    """The right side of the inequality. Where it is negative, sample i is certainly wrong."""
    return gap - _gap_term(state, offset, i) + alpha(state, i, label) * margin(state, offset, i, label)


@internal
def is_certain(kernel: Floats, state: Floats, offset: float, gap: float, i: int, label: float) -> bool:
    """Whether sample i, left out, provably stays on its present side. The kernel's diagonal must be one.

    For amounts that total at most S, the squared norm is at most S sum(s_j |phi_j - phi_i|^2), which makes
    the left side linear in s. S = 2 burden / |f_i| is the best total for a single partner on the margin. The
    partners that count are those worth more than burden / S a unit, so that S of them would be enough.
    """
    needed = burden(state, offset, gap, i, label)
    if needed < 0.0:
        return True
    own = margin(state, offset, i, label)
    lead, side = abs(own), label if own > 0.0 else -label
    room = RISE if side > 0.0 else FALL
    half_total = needed / lead
    proof = 0.0
    for t in range(state.shape[1]):
        worth = lead + side * (state[GRADIENT, t] - offset) - half_total * (1.0 - kernel[i, t])
        share = worth * state[room, t]
        proof += share if (worth > 0.5 * lead) & (t != i) else 0.0
    return proof > needed
