"""Classification by M5' model trees (Quinlan 1992; Wang and Witten 1997; Frank et al. 1998)."""

from typing import NamedTuple

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.classifiers.base import TwoClassClassifier
from panelhouse.analysis.classifiers.logitboost import line_values
from panelhouse.analysis.classifiers.scaling import standard_scaling
from panelhouse.analysis.classifiers.tree import Node, Split
from panelhouse.analysis.discretise import cut_between

SMALLEST_SPLIT = 4
LEAST_DEVIATION = 0.05
SMOOTHING = 15
RIDGE = 1e-8
LARGEST_STANDARD_SLOPE = 1.5


class _Subtree(NamedTuple):
    """A pruned subtree, with the features that it `tested` before pruning."""

    root: Node
    tested: set[int]
    squared_error: float
    n_parameters: int


class ClassificationViaRegression(TwoClassClassifier):
    """A model tree regresses the indicator of the case class; its prediction is clipped to [0, 1].

    The tree for the controls' indicator would be one minus this one, so it is not grown.
    """

    def _learn(self, values: Floats, is_case: Bools) -> None:
        target, rows = is_case.astype(np.float64), np.arange(len(values))
        self.tree_ = _grow(values, target, rows).root
        _smooth(self.tree_, np.zeros(values.shape[1] + 1), 1.0)

    def _case_probability(self, values: Floats) -> Floats:
        return self.tree_.predict(values, lambda line, samples: line_values(samples, line)).clip(0, 1)


def _grow(values: Floats, target: Floats, rows: Ints) -> _Subtree:
    n, own_values, own_target = len(rows), values[rows], target[rows]
    can_split = n >= SMALLEST_SPLIT and own_target.std() >= LEAST_DEVIATION * target.std()
    split = _best_split(own_values, own_target) if can_split else None
    branches = [_grow(values, target, part) for part in split.divide(values, rows)] if split else []
    tested = {split.feature}.union(*(branch.tested for branch in branches)) if split else set()
    line = _regress(own_values, own_target, sorted(tested))
    error = ((line_values(own_values, line) - own_target) ** 2).sum()
    n_parameters = int(np.count_nonzero(line[:-1])) + 1
    if split:
        children = tuple(branch.root for branch in branches)
        tree_error = sum(branch.squared_error for branch in branches)
        tree_parameters = sum(branch.n_parameters for branch in branches) + 1
        is_exact = np.sqrt(error / n) < 1e-5 * target.std()
        if not is_exact and _inflated(error, n, n_parameters) > _inflated(tree_error, n, tree_parameters):
            return _Subtree(Node(n, line, split, children), tested, tree_error, tree_parameters)
    return _Subtree(Node(n, line), tested, error, n_parameters)


def _inflated(squared_error: float, n: int, n_parameters: int) -> float:
    """The training deviation, raised to allow for the parameters that were fitted to it."""
    factor = (n + 2 * n_parameters) / (n - n_parameters) if n > n_parameters else 10
    return factor * np.sqrt(squared_error / n)


def _best_split(values: Floats, target: Floats) -> Split | None:
    """The cut that most reduces the fifth root of the variance, leaving a fifth of the samples each side."""
    n = len(values)
    order = np.argsort(values, axis=0)
    ascending = np.take_along_axis(values, order, axis=0)
    low = np.arange(1, n)[:, np.newaxis]
    low_cases = target[order[:-1]].cumsum(axis=0)

    def impurity(size: Ints | int, cases: Floats) -> Floats:
        return size * (cases * (size - cases) / size**2) ** 0.2

    left = impurity(low, low_cases) + impurity(n - low, target.sum() - low_cases)
    margin = max(n // 5, 1)
    left[(ascending[:-1] == ascending[1:]) | (low <= margin) | (n - low <= margin)] = np.inf
    feature, place = divmod(int(left.T.round(9).argmin()), n - 1)
    if left[place, feature] == np.inf:
        return None
    below, above = ascending[place : place + 2, feature]
    return Split(feature, cut_between(below, above))


def _regress(values: Floats, target: Floats, features: list[int]) -> Floats:
    """A least-squares line on some of `features`: slopes for all the columns, then the intercept.

    Collinear features go first. Then the weakest is dropped for as long as Akaike's criterion improves.
    """
    line = np.append(np.zeros(values.shape[1]), target.mean())
    if not features:
        return line
    centre, scale = standard_scaling(values[:, features])
    design = (values[:, features] - centre) / scale
    response = target - target.mean()
    gram = design.T @ design + RIDGE * np.eye(len(features))
    products = response @ design

    def fit(kept: Ints) -> tuple[Floats, float]:
        slopes = np.linalg.solve(gram[kept][:, kept], products[kept])
        return slopes, ((design[:, kept] @ slopes - response) ** 2).sum()

    kept = np.arange(len(features))
    slopes, full_error = fit(kept)
    while (np.abs(slopes) > LARGEST_STANDARD_SLOPE * target.std(ddof=1)).any():
        kept = np.delete(kept, np.abs(slopes).argmax())
        slopes, full_error = fit(kept)
    error, freedom = full_error, len(values) - len(kept) - 1
    while len(kept):
        fewer = np.delete(kept, np.abs(slopes).argmin())
        fewer_slopes, fewer_error = fit(fewer)
        if (fewer_error - error) * freedom >= 2 * full_error:
            break
        kept, slopes, error = fewer, fewer_slopes, fewer_error
    line[np.array(features)[kept]] = slopes / scale[kept]
    line[-1] -= slopes / scale[kept] @ centre[kept]
    return line


def _smooth(node: Node, inherited: Floats, weight: float) -> None:
    """Fold the ancestors' lines into each leaf's. A child of n samples counts n against its parent's 15."""
    for child in node.children:
        share = child.size / (child.size + SMOOTHING)
        _smooth(child, inherited + weight * (1 - share) * node.model, weight * share)
    node.model = inherited + weight * node.model
