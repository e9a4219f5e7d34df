"""95% intervals that count subjects, however often each was predicted."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import betaincinv

from panelhouse.analysis.arrays import Floats, Ints
from panelhouse.analysis.metrics.results import PredictionRows
from panelhouse.analysis.vocabulary import Protocol

Interval = tuple[float, float, str]
"""The two limits and the name of their method."""

Z = 1.959963984540054

RESAMPLING_INFLATION = 2.0
"""Under resampling a subject acts twice: as a test sample, and through the models that it helps to train.

Without signal the two parts are equal, which doubles the variance; with signal the second is smaller, and it
vanishes as the model settles. These factors are those of an `instability` of 1; at 0 they are 1.
"""
NESTED_UPPER_INFLATION = 4.0
"""Folds select on fewer samples than the final panel did, so a nested estimate errs on the low side."""


class SubjectCounter:
    """Kish's number of independent subjects behind a proportion among the predictions of some cells.

    The samples of one subject are taken to be right or wrong together, and so are the repeats of a sample.
    """

    def __init__(self, predictions: PredictionRows, cell: Ints, *, n_cells: int) -> None:
        n = predictions.sample.max() + 1
        self._times = np.bincount(predictions.sample * n_cells + cell, minlength=n * n_cells).reshape(n, -1)
        self._subject = np.zeros(n, dtype=np.intp)
        self._subject[predictions.sample] = predictions.subject

    def __call__(self, cells: Sequence[int]) -> float:
        times_counted = self._times[:, cells].sum(axis=1)
        counted = np.bincount(self._subject, times_counted)
        tested = np.bincount(self._subject, self._times.sum(axis=1) * (times_counted > 0))
        return float(counted.sum() ** 2 / (counted @ tested))


def proportion_interval(
    value: float, count: float, protocol: Protocol, *, chance: float = 0.0, instability: float = 1.0
) -> Interval:
    """Clopper and Pearson (1934) for a frozen model; Wilson (1927), widened, under resampling."""
    if not protocol.is_frozen:
        limits = _widened(lambda at, by: _wilson(at, count / by), value, chance, protocol, instability)
        return *limits, "Wilson, widened"
    return *_clopper_pearson(value, count), "Clopper-Pearson"


def resampled_auc_interval(
    auc: float, n_cases: float, n_controls: float, protocol: Protocol, instability: float = 1.0
) -> Interval:
    """The score interval, widened."""
    limits = _widened(lambda at, by: auc_score_interval(at, n_cases, n_controls, by), auc, 0.5, protocol, instability)
    return *limits, "Newcombe score, widened"


def widened(
    limits: Callable[[float, float], tuple[float, float]], value: float, chance: float, protocol: Protocol, name: str
) -> Interval:
    """`limits(value, inflation of the variance)` as they are for a frozen model, and otherwise widened in full."""
    if protocol.is_frozen:
        return *limits(value, 1.0), name
    return *_widened(limits, value, chance, protocol, 1.0), f"{name}, widened"


def _widened(
    limits: Callable[[float, float], tuple[float, float]],
    value: float,
    chance: float,
    protocol: Protocol,
    instability: float,
) -> tuple[float, float]:
    """Limits for a score that is better when higher, from `limits(value, inflation of the variance)`.

    Taking a sample out tilts the training set against it, so a useless panel can score far below chance.
    That says nothing of new samples, and the upper limit starts from chance. A useless model can look settled,
    so the lower limit narrows only for a score that beats chance without that.
    """
    upper = NESTED_UPPER_INFLATION if protocol == Protocol.NESTED else RESAMPLING_INFLATION
    low = limits(value, RESAMPLING_INFLATION)[0]
    if low > chance:
        low = limits(value, 1 + (RESAMPLING_INFLATION - 1) * instability)[0]
    return low, limits(max(value, chance), min(1 + (NESTED_UPPER_INFLATION - 1) * instability, upper))[1]


def _wilson(value: float, count: float) -> tuple[float, float]:
    pull = Z**2 / count
    middle = value + pull / 2
    reach = (pull * value * (1 - value) + pull**2 / 4) ** 0.5
    return _around(value, (middle - reach) / (1 + pull), (middle + reach) / (1 + pull))


def _clopper_pearson(value: float, count: float) -> tuple[float, float]:
    hits, misses = value * count, (1 - value) * count
    low = betaincinv(hits, misses + 1, 0.025) if hits else 0.0
    return _around(value, low, betaincinv(hits + 1, misses, 0.975) if misses else 1.0)


def _around(value: float, low: float, high: float) -> tuple[float, float]:
    """Rounding can leave a limit just to either side of a value of 0 or 1."""
    return float(min(max(low, 0.0), value)), float(max(min(high, 1.0), value))


def auc_variance(auc: Floats | float, n_cases: float, n_controls: float) -> Floats:
    """Hanley and McNeil's (1982) variance at a true AUC, made symmetric as in Newcombe (2006), method 5."""
    others = (n_cases + n_controls) / 2 - 1
    shape = 1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    return np.asarray(auc * (1 - auc) * shape / (n_cases * n_controls))


def auc_score_interval(auc: float, n_cases: float, n_controls: float, inflation: float) -> tuple[float, float]:
    """The true AUCs that a z test would not reject. Unlike DeLong's, it has a width at an AUC of 1."""
    # At a limit t, (t - auc)^2 = Z^2 * inflation * auc_variance(t). Times (2 - t)(1 + t) both sides are quartics,
    # whose other two roots lie outside 0 to 1, one on each side.
    others = (n_cases + n_controls) / 2 - 1
    denominator = np.array([-1, 1, 2])
    variance = np.convolve([-1, 1, 0], denominator + others * np.array([-2, 2, 1])) / (n_cases * n_controls)
    quartic = np.convolve([1, -2 * auc, auc**2], denominator) - Z**2 * inflation * variance
    _, low, high, _ = np.sort(np.roots(quartic).real)
    return _around(auc, low, high)
