"""95% intervals that count subjects, however often each was predicted."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import betaincinv

from panelhouse.analysis.cohort import Floats, Ints
from panelhouse.analysis.estimates.results import FROZEN_PROTOCOLS, Predictions

Interval = tuple[float, float, str]
"""The two limits and the name of their method."""

Z = 1.959963984540054

RESAMPLING_INFLATION = 2.0
"""Under resampling a subject acts twice: as a test sample, and through the models that it helps to train.

Without signal the two parts are equal, which doubles the variance; with signal the second is smaller.
"""
NESTED_UPPER_INFLATION = 4.0
"""Folds select on fewer samples than the final panel did, so a nested estimate errs on the low side."""


class SubjectCounter:
    """Kish's number of independent subjects behind a proportion among the predictions of some cells.

    The samples of one subject are taken to be right or wrong together, and so are the repeats of a sample.
    """

    def __init__(self, predictions: Predictions, cell: Ints, *, n_cells: int) -> None:
        n = predictions.sample.max() + 1
        self._times = np.bincount(predictions.sample * n_cells + cell, minlength=n * n_cells).reshape(n, -1)
        self._subject = np.zeros(n, dtype=np.intp)
        self._subject[predictions.sample] = predictions.subject

    def __call__(self, cells: Sequence[int]) -> float:
        times_counted = self._times[:, cells].sum(axis=1)
        counted = np.bincount(self._subject, times_counted)
        tested = np.bincount(self._subject, self._times.sum(axis=1) * (times_counted > 0))
        return float(counted.sum() ** 2 / (counted @ tested))


def proportion_interval(value: float, count: float, protocol: str, *, chance: float = 0.0) -> Interval:
    """Clopper and Pearson (1934) for a frozen model; Wilson (1927), widened, under resampling."""
    if protocol not in FROZEN_PROTOCOLS:
        return *_widened(lambda at, by: _wilson(at, count / by), value, chance, protocol), "Wilson, widened"
    hits, misses = value * count, (1 - value) * count
    low = betaincinv(hits, misses + 1, 0.025) if hits > 1e-9 else 0.0
    high = betaincinv(hits + 1, misses, 0.975) if misses > 1e-9 else 1.0
    return float(low), float(high), "Clopper-Pearson"


def resampled_auc_interval(auc: float, n_cases: float, n_controls: float, protocol: str) -> Interval:
    """The score interval, widened."""
    limits = _widened(lambda at, by: auc_score_interval(at, n_cases, n_controls, by), auc, 0.5, protocol)
    return *limits, "Newcombe score, widened"


def _widened(
    limits: Callable[[float, float], tuple[float, float]], value: float, chance: float, protocol: str
) -> tuple[float, float]:
    """Limits for a score that is better when higher, from `limits(value, inflation of the variance)`.

    Taking a sample out tilts the training set against it, so a useless panel can score far below chance.
    That says nothing of new samples, and the upper limit starts from chance.
    """
    upper = NESTED_UPPER_INFLATION if protocol == "nested" else RESAMPLING_INFLATION
    return limits(value, RESAMPLING_INFLATION)[0], limits(max(value, chance), upper)[1]


def _wilson(value: float, count: float) -> tuple[float, float]:
    spread = Z**2 / count
    centre, half = value + spread / 2, np.sqrt(spread * value * (1 - value) + spread**2 / 4)
    low, high = np.clip(np.array([centre - half, centre + half]) / (1 + spread), [0, value], [value, 1])
    return float(low), float(high)


def auc_variance(auc: Floats | float, n_cases: float, n_controls: float) -> Floats:
    """Hanley and McNeil's (1982) variance at a true AUC, made symmetric as in Newcombe (2006), method 5."""
    others = (n_cases + n_controls) / 2 - 1
    shape = 1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    return np.asarray(auc * (1 - auc) * shape / (n_cases * n_controls))


def auc_score_interval(auc: float, n_cases: float, n_controls: float, inflation: float) -> tuple[float, float]:
    """The true AUCs that a z test would not reject. Unlike DeLong's, it has a width at an AUC of 1."""
    inside, outside = np.array([auc, auc]), np.array([0.0, 1.0])
    for _ in range(30):
        middle = (inside + outside) / 2
        is_kept = (middle - auc) ** 2 <= Z**2 * inflation * auc_variance(middle, n_cases, n_controls)
        inside, outside = np.where(is_kept, middle, inside), np.where(is_kept, outside, middle)
    return float(inside[0]), float(inside[1])
