"""The radial kernel on standardised features."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.svm.compiled import compiled, internal

_LOG2_E = 1.0 / math.log(2.0)
# 2^r on [-1/2, 1/2] to 3e-14, highest power first.
_POWER_OF_TWO = tuple(Chebyshev.interpolate(np.exp2, 9, (-0.5, 0.5)).convert(kind=Polynomial).coef[::-1].tolist())
_FAR = -300.0  # 2^-300 is nothing, yet products of it stay clear of slow subnormal numbers
_CONSTANT = 1e-13  # a deviation this small a share of the mean is rounding error


@internal
def _exp2(exponent: float) -> float:
    """2^exponent for exponent <= 0, as 2^k 2^r with k whole. Unlike a call to libm, it vectorises."""
    exponent = exponent if exponent > _FAR else _FAR
    k = np.rint(exponent)
    r = exponent - k
    series = 0.0
    for coefficient in _POWER_OF_TWO:
        series = series * r + coefficient
    return np.int64(np.float64(series).view(np.int64) + (np.int64(np.int32(k)) << 52)).view(np.float64)


@compiled
def fill_distances(distances: Floats, features: Floats, columns: Ints) -> None:
    """Squared distances from the first samples to every sample. `features` is features by samples."""
    for i in range(len(distances)):
        for t in range(distances.shape[1]):
            distances[i, t] = 0.0
        for f in columns:
            own = features[f, i]
            for t in range(features.shape[1]):
                distances[i, t] += (own - features[f, t]) * (own - features[f, t])


@compiled
def fill_kernel(kernel: Floats, distances: Floats, feature: Floats, gamma: float) -> None:
    """The kernel of a panel, given by its squared distances, with one more feature."""
    rate = -gamma * _LOG2_E
    for i in range(len(kernel)):
        own = feature[i]
        for t in range(kernel.shape[1]):
            kernel[i, t] = _exp2(rate * (distances[i, t] + (own - feature[t]) * (own - feature[t])))


@compiled
def standardise(features: Floats, count: int, means: Floats, scales: Floats) -> None:
    """Centre and scale each row in place by its first `count` entries, with the n - 1 deviation.

    A row that is constant there becomes zero there, and has scale 1.
    """
    for f in range(len(features)):
        total = squares = 0.0
        for t in range(count):
            total += features[f, t] - features[f, 0]  # exact for a constant row
        mean = features[f, 0] + total / count
        for t in range(count):
            squares += (features[f, t] - mean) * (features[f, t] - mean)
        scale = math.sqrt(squares / (count - 1))
        is_constant = scale <= _CONSTANT * abs(mean)
        means[f], scales[f] = mean, 1.0 if is_constant else scale
        for t in range(features.shape[1]):
            features[f, t] = 0.0 if is_constant and t < count else (features[f, t] - mean) / scales[f]
