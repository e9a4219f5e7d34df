"""The linear support vector machine that Weka calls SMO (Platt 1998)."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.classifiers.base import LinearClassifier
from panelhouse.analysis.classifiers.scaling import range_scaling
from panelhouse.analysis.svm.solver import solve


class LinearSVM(LinearClassifier):
    """Features are scaled to [0, 1]. Probabilities are 0 or 1; rank samples by `decision_function`."""

    is_log_odds = False

    def __init__(self, *, cost: float = 1.0) -> None:
        self.cost = cost

    def _learn(self, values: Floats, is_case: Bools) -> None:
        minimum, spread = range_scaling(values)
        scaled = (values - minimum) / spread
        solution = solve(scaled @ scaled.T, is_case, cost=self.cost)
        self._set_line(solution.dual_coef @ scaled, solution.intercept, minimum, spread)

    def _case_probability(self, values: Floats) -> Floats:
        return (self._score(values) >= 0).astype(np.float64)
