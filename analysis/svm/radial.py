"""The radial kernel on standardised features."""

import math

import numpy as np

from panelhouse.analysis.cohort import Floats
from panelhouse.analysis.svm.compiled import compiled, internal

_LN2 = math.log(2.0)
_LOG2_E = 1.0 / _LN2
_TAYLOR = tuple(1.0 / math.factorial(power) for power in range(11, -1, -1))
_FAR = 200.0  # exp(-200) is nothing, yet products of it stay clear of slow subnormal numbers
_CONSTANT = 1e-13  # a deviation this small a share of the mean is rounding error


@internal
def _decay(distance: float) -> float:
    """exp(-distance) to 1e-14, as 2^k exp(r) with |r| < 0.35. Unlike a call to libm, it vectorises."""
    exponent = -distance if distance < _FAR else -_FAR
    k = np.rint(exponent * _LOG2_E)
    r = exponent - k * _LN2
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * r + coefficient
    return series * np.int64((np.int64(np.int32(k)) + 1023) << 52).view(np.float64)


@compiled
def fill_distances(distances: Floats, features: Floats) -> None:
    """Squared distances over `features` (features by samples) from the first samples to every sample."""
    for i in range(len(distances)):
        for t in range(distances.shape[1]):
            distances[i, t] = 0.0
        for f in range(len(features)):
            own = features[f, i]
            for t in range(features.shape[1]):
                distances[i, t] += (own - features[f, t]) * (own - features[f, t])


@compiled
def fill_kernel(kernel: Floats, distances: Floats, feature: Floats, gamma: float) -> None:
    """The kernel of a panel, given by its squared distances, with one more feature."""
    for i in range(len(kernel)):
        own = feature[i]
        for t in range(kernel.shape[1]):
            kernel[i, t] = _decay(gamma * (distances[i, t] + (own - feature[t]) * (own - feature[t])))


@compiled
def standardise(features: Floats, count: int, means: Floats, scales: Floats) -> None:
    """Centre and scale each row in place by its first `count` entries, with the n - 1 deviation.

    A row that is constant there becomes zero there, and has scale 1.
    """
    for f in range(len(features)):
        total = squares = 0.0
        for t in range(count):
            total += features[f, t]
        mean = total / count
        for t in range(count):
            squares += (features[f, t] - mean) * (features[f, t] - mean)
        scale = math.sqrt(squares / (count - 1))
        is_constant = scale <= _CONSTANT * abs(mean)
        means[f], scales[f] = mean, 1.0 if is_constant else scale
        for t in range(features.shape[1]):
            features[f, t] = 0.0 if is_constant and t < count else (features[f, t] - mean) / scales[f]
