"""Decision stumps on weighted samples, and AdaBoost.M1 over them (Freund and Schapire 1996)."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.special import expit

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.classifiers.base import TwoClassClassifier
from panelhouse.analysis.discretise import cut_between
from panelhouse.analysis.sorting import order_by_feature, sorted_by_feature


@dataclass(frozen=True)
class Stump:
    """One test, and the share of cases on each side of it."""

    feature: int
    threshold: float
    low_share: float
    high_share: float

    def case_share(self, values: Floats) -> Floats:
        return np.where(values[..., self.feature] <= self.threshold, self.low_share, self.high_share)


class StumpLearner:
    """Sorts the training samples once, to fit many weightings of them."""

    def __init__(self, values: Floats, is_case: Bools) -> None:
        self.order = order_by_feature(values)
        self.ascending = sorted_by_feature(values)
        self.is_case = is_case

    def fit(self, weights: Floats) -> Stump:
        """The stump that leaves the least class entropy; of equals, the first."""
        return Stump(*_best_stump(self.ascending, self.order, self.is_case, weights))


@njit(cache=True, nogil=True)
def _weighted_entropy(cases: float, controls: float) -> float:
    if cases <= 0 or controls <= 0:
        return 0.0
    total = cases + controls
    return -cases * np.log(cases / total) - controls * np.log(controls / total)


@njit(cache=True, nogil=True)
def _best_stump(ascending: Floats, order: Ints, is_case: Bools, weights: Floats) -> tuple[int, float, float, float]:
    n = len(weights)
    cases = controls = 0.0
    for row in range(n):
        cases += weights[row] * is_case[row]
        controls += weights[row] * (not is_case[row])
    best_feature, threshold, least = 0, np.inf, np.inf
    low_share = high_share = cases / (cases + controls)
    for feature in range(len(order)):
        column, rows = ascending[feature], order[feature]
        low_cases = low_controls = 0.0
        for i in range(n - 1):
            low_cases += weights[rows[i]] * is_case[rows[i]]
            low_controls += weights[rows[i]] * (not is_case[rows[i]])
            if column[i] == column[i + 1]:
                continue
            # Entropy is concave along a run of one class, so no minimum lies inside a run of untied values.
            inside = 0 < i < n - 2 and column[i - 1] < column[i] and column[i + 1] < column[i + 2]
            if inside and is_case[rows[i]] == is_case[rows[i + 1]]:
                continue
            high_cases, high_controls = max(cases - low_cases, 0.0), max(controls - low_controls, 0.0)
            entropy = _weighted_entropy(low_cases, low_controls) + _weighted_entropy(high_cases, high_controls)
            if entropy < least - 1e-12 * (cases + controls) and high_cases + high_controls > 0:
                best_feature, least = feature, entropy
                threshold = cut_between(column[i], column[i + 1])
                low_share = low_cases / (low_cases + low_controls)
                high_share = high_cases / (high_cases + high_controls)
    return best_feature, threshold, low_share, high_share


class AdaBoostM1(TwoClassClassifier):
    """Boosting by reweighting. It ends early at a stump that is perfect or no better than chance."""

    def __init__(self, *, n_rounds: int = 10) -> None:
        self.n_rounds = n_rounds

    def _learn(self, values: Floats, is_case: Bools) -> None:
        learner = StumpLearner(values, is_case)
        weights = np.ones(len(values))
        self.stumps_: list[Stump] = []
        self.votes_: list[float] = []
        for _ in range(self.n_rounds):
            stump = learner.fit(weights)
            is_wrong = (stump.case_share(values) >= 0.5) != is_case
            error = weights[is_wrong].sum() / weights.sum()
            if not 0 < error < 0.5 - 1e-6:
                self.stumps_ = self.stumps_ or [stump]
                break
            self.stumps_.append(stump)
            self.votes_.append(np.log((1 - error) / error))
            weights /= 2 * np.where(is_wrong, error, 1 - error)

    def _case_probability(self, values: Floats) -> Floats:
        shares = np.array([stump.case_share(values) for stump in self.stumps_])
        if len(shares) == 1:
            return shares[0]
        return expit(self.votes_ @ np.where(shares >= 0.5, 1.0, -1.0))
