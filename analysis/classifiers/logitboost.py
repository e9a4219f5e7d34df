"""LogitBoost (Friedman, Hastie and Tibshirani 2000) over one-feature regressions, and SimpleLogistic."""

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Bools, Floats, slices
from panelhouse.analysis.classifiers.base import LinearClassifier
from panelhouse.analysis.classifiers.folds import held_out_masks
from panelhouse.analysis.classifiers.scaling import standard_scaling

N_FOLDS = 5
PATIENCE = 50
MAX_RESPONSE = 3.0
CELLS_PER_CALL = 100_000_000


class SimpleLogistic(LinearClassifier):
    """Logistic regression boosted for a cross-validated `n_rounds_` (Landwehr, Hall and Frank 2005)."""

    def __init__(self, *, seed: int = 1) -> None:
        self.seed = seed

    def _learn(self, values: Floats, is_case: Bools) -> None:
        centre, scale = standard_scaling(values)
        values = (values - centre) / scale
        folds = held_out_masks(is_case, N_FOLDS, np.random.default_rng(self.seed))
        self.n_rounds_ = choose_rounds(values, is_case, folds, limit=500)
        line = boost(values, is_case, np.zeros(values.shape[1] + 1), self.n_rounds_)
        self._set_line(line[:-1], line[-1], centre, scale)


def line_values(values: Floats, line: Floats) -> Floats:
    """A line is its slopes followed by its intercept."""
    return values @ line[:-1] + line[-1]


def boost(values: Floats, is_case: Bools, line: Floats, n_rounds: int) -> Floats:
    """The line after `n_rounds` further rounds on these standardised samples."""
    line = line.copy()
    _run(values, is_case, len(values), line_values(values, line), line, n_rounds)
    return line


def choose_rounds(values: Floats, is_case: Bools, folds: Bools, *, limit: int) -> int:
    """The first number of rounds with the least cross-validated error.

    A fold is followed until it has not improved for 50 rounds, and no later fold goes further than that.
    """
    total = np.zeros(limit + 1)
    for held_out in folds:
        order = np.argsort(held_out, kind="stable")
        n_train = int((~held_out).sum())
        fold_values, labels = values[order], is_case[order]
        scores, line = np.zeros(len(values)), np.zeros(values.shape[1] + 1)
        errors = np.array([np.count_nonzero(~labels[n_train:])])
        while True:
            n_followed = min(int(errors.argmin()) + PATIENCE + 2, len(total))
            if len(errors) >= n_followed:
                break
            errors = np.append(errors, _run(fold_values, labels, n_train, scores, line, n_followed - len(errors)))
        total = total[: len(errors)] + errors / (len(values) - n_train)
    return int(total.round(12).argmin())


def _run(values: Floats, is_case: Bools, n_train: int, scores: Floats, line: Floats, n_rounds: int) -> Floats:
    """Boost on the first `n_train` samples, in place. Returns the errors on the others after each round."""
    errors = np.zeros(n_rounds)
    batch = max(1, CELLS_PER_CALL // values.size)
    for rounds in slices(n_rounds, batch):
        _rounds(values, is_case, n_train, scores, line, errors[rounds])
    return errors


@njit(cache=True, nogil=True, error_model="numpy")
def _rounds(values: Floats, is_case: Bools, n_train: int, scores: Floats, line: Floats, errors: Floats) -> None:
    n, n_features = values.shape
    for step in range(len(errors)):
        sums, squares, products = np.zeros(n_features), np.zeros(n_features), np.zeros(n_features)
        weight_sum = residual_sum = 0.0
        for row in range(n_train):
            # The working response is 1 / P(own class), capped. Weight times response stays the residual,
            # so the cap shortens a step without moving the maximum of the likelihood.
            sign = 1.0 if is_case[row] else -1.0
            miss = max(1 / (1 + np.exp(sign * scores[row])), 1e-100)
            weight, residual = miss * max(1 - miss, 1 / MAX_RESPONSE), sign * miss
            weight_sum += weight
            residual_sum += residual
            for feature in range(n_features):
                value = values[row, feature]
                sums[feature] += weight * value
                squares[feature] += weight * value * value
                products[feature] += residual * value
        best, best_gain, slope = 0, 0.0, 0.0
        for feature in range(n_features):
            variance = squares[feature] - sums[feature] * sums[feature] / weight_sum
            covariance = products[feature] - sums[feature] * residual_sum / weight_sum
            if variance > 1e-10 * squares[feature] and covariance * covariance > best_gain * variance:
                best, best_gain, slope = feature, covariance * covariance / variance, covariance / variance
        intercept = (residual_sum - slope * sums[best]) / weight_sum
        line[best] += slope
        line[n_features] += intercept
        for row in range(n):
            scores[row] += intercept + slope * values[row, best]
        for row in range(n_train, n):
            errors[step] += (scores[row] >= 0) != is_case[row]
