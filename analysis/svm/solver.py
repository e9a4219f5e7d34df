"""Sequential minimal optimisation, with the second-order pair selection of Fan, Chen and Lin 2005.

With labels y = +-1 and coefficients beta = y alpha, the dual problem is to maximise y'beta - beta'K beta / 2
subject to sum(beta) = 0 and 0 <= alpha <= cost. The decision function is K beta + b.

A fit's state is one array with a column per sample. Its rows are the gradient y - K beta, how far each
coefficient may still rise and fall, and K's diagonal. A column that can move neither way takes no part in the
fit, which is how both padding and left-out samples are expressed.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.svm.compiled import compiled, internal, padded_rows

GRADIENT, RISE, FALL, DIAGONAL = range(4)
STATE_ROWS = 4
TOLERANCE = 1e-6
_LIBSVM_TOLERANCE = 1e-3
_POLISHING_STEPS_PER_SAMPLE = 30
FLAT = 1e-12  # stands in for the curvature between identical samples, which is zero
RESIDUE = 1e-11  # room this small is rounding error: the coefficient is at its bound
INDEX_MASK = 0xFFFF
NOBODY = -(2**63)
_STEPS_PER_CALL = 20_000
_MAX_CALLS = 500
MAX_STEPS = _STEPS_PER_CALL * _MAX_CALLS


@dataclass(frozen=True)
class Fit:
    """The decision function `kernel @ dual_coef + intercept`, positive for cases."""

    dual_coef: Floats
    intercept: float


def solve(kernel: Floats, is_case: Bools, *, cost: float = 1.0, tolerance: float = TOLERANCE) -> Fit:
    """Fit a C-SVM on any positive semi-definite kernel matrix; `tolerance` means what it does in LIBSVM."""
    n = len(is_case)
    matrix, state = padded_rows(n, n), padded_rows(STATE_ROWS, n)
    if kernel.shape != (n, n) or not np.isfinite(kernel).all():
        raise AnalysisError(f"The kernel of {n} samples must be a {n} by {n} matrix of finite numbers.")
    if not (0 < cost < np.inf and tolerance > 0):
        raise AnalysisError(f"The cost and the tolerance must be above zero, not {cost} and {tolerance}.")
    if is_case.all() or not is_case.any():
        raise AnalysisError("An SVM needs cases and controls, but its training samples are of one class.")
    matrix[:, :n] = kernel
    labels = np.where(is_case, 1.0, -1.0)
    start(matrix, state, labels, np.zeros(n), float(cost))
    for _ in range(_MAX_CALLS):
        if optimise(matrix, state, float(tolerance), _STEPS_PER_CALL):
            return Fit(np.where(is_case, state[FALL, :n], -state[RISE, :n]), intercept(state))
    raise AnalysisError("The SVM did not converge. Standardise the features or lower the cost.")


@internal
def _bits(value: float) -> Any:
    """The same bits as an integer. Values of zero and above keep their order, and exceed negative ones."""
    return np.float64(value).view(np.int64)


@internal
def ranked(value: float, index: int) -> int:
    """An integer that sorts as `value` does and ends in `index`: a maximum vectorises, an argmax does not."""
    bits = _bits(value)
    return (bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)) & ~INDEX_MASK | index


@internal
def alpha(state: Floats, i: int, label: float) -> float:
    """The size of sample i's coefficient, which is its distance from the bound at zero."""
    rise, fall = state[RISE, i], state[FALL, i]
    return fall if label > 0.0 else rise


@compiled
def start(kernel: Floats, state: Floats, labels: Floats, coefficients: Floats, cost: float) -> None:
    """Set the state to any feasible coefficients: the constraints do not depend on the kernel."""
    for t in range(state.shape[1]):
        state[GRADIENT, t] = state[RISE, t] = state[FALL, t] = 0.0
    for i in range(len(labels)):
        state[GRADIENT, i] += labels[i]
        state[RISE, i] = max(labels[i], 0.0) * cost - coefficients[i]
        state[FALL, i] = max(-labels[i], 0.0) * cost + coefficients[i]
        state[DIAGONAL, i] = kernel[i, i]
    for i in range(len(labels)):
        coefficient = coefficients[i]
        if coefficient != 0.0:
            for t in range(state.shape[1]):
                state[GRADIENT, t] -= coefficient * kernel[i, t]


@internal
def transfer(kernel: Floats, state: Floats, i: int, j: int, amount: float) -> int:
    """Raise coefficient i and lower j by `amount`. Returns the sample that now gains most by rising."""
    state[RISE, i] -= amount
    state[FALL, i] += amount
    state[RISE, j] += amount
    state[FALL, j] -= amount
    best = NOBODY
    for t in range(state.shape[1]):
        gradient = state[GRADIENT, t] - amount * (kernel[i, t] - kernel[j, t])
        state[GRADIENT, t] = gradient
        best = max(best, ranked(gradient, t) if state[RISE, t] > RESIDUE else NOBODY)
    return best & INDEX_MASK


@internal
def steepest(state: Floats, room: int, sign: float) -> float:
    """The largest of sign * gradient among the samples with `room` (RISE or FALL)."""
    best = NOBODY
    for t in range(state.shape[1]):
        key = ranked(sign * state[GRADIENT, t], t)
        best = max(best, key if state[room, t] > RESIDUE else NOBODY)
    return sign * state[GRADIENT, best & INDEX_MASK]


@compiled
def intercept(state: Floats) -> float:
    """The middle of the optimal intercepts. One free support vector narrows that interval to a point."""
    return (steepest(state, np.intp(RISE), 1.0) - steepest(state, np.intp(FALL), -1.0)) / 2


@compiled
def optimise(kernel: Floats, state: Floats, tolerance: float, max_steps: int) -> bool:
    """Take steps until no pair violates optimality by `tolerance`. False if `max_steps` came first."""
    first = np.intp(0)
    i = transfer(kernel, state, first, first, 0.0)
    for _ in range(max_steps):
        top, diagonal = state[GRADIENT, i], state[DIAGONAL, i]
        best = violations = 0
        for t in range(state.shape[1]):
            # Along the pair (i, t) the objective is a parabola, whose peak is slope^2 / (2 curvature) higher.
            slope = top - state[GRADIENT, t]
            slope = slope if state[FALL, t] > RESIDUE else 0.0
            curvature = diagonal + state[DIAGONAL, t] - 2.0 * kernel[i, t]
            gain = slope * abs(slope) / (curvature if curvature > FLAT else FLAT)
            best = max(best, _bits(gain) & ~INDEX_MASK | t)
            violations |= slope > tolerance
        if not violations:
            return True
        j = best & INDEX_MASK
        curvature = max(diagonal + state[DIAGONAL, j] - 2.0 * kernel[i, j], FLAT)
        amount = min((top - state[GRADIENT, j]) / curvature, state[RISE, i], state[FALL, j])
        i = transfer(kernel, state, i, j, amount)
    return False


@internal
def polish(kernel: Floats, state: Floats, tolerance: float) -> None:
    """Meet LIBSVM's default tolerance, then go on towards `tolerance` for a limited number of steps.

    Most fits get there. One whose optimum is almost flat, as on a single useless feature with unequal classes,
    would need millions of steps to move its decision values in the fourth decimal.
    """
    optimise(kernel, state, _LIBSVM_TOLERANCE, np.intp(MAX_STEPS))
    optimise(kernel, state, tolerance, _POLISHING_STEPS_PER_SAMPLE * state.shape[1])
