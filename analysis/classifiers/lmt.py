"""Logistic model trees (Landwehr, Hall and Frank 2005)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.classifiers.base import TwoClassClassifier
from panelhouse.analysis.classifiers.c45_splits import Splitter
from panelhouse.analysis.classifiers.folds import held_out_masks
from panelhouse.analysis.classifiers.logitboost import N_FOLDS, boost, choose_rounds, line_values
from panelhouse.analysis.classifiers.scaling import standard_scaling
from panelhouse.analysis.classifiers.tree import Node

LARGEST_UNSPLIT = 15
SMALLEST_BOOSTED = 5


@dataclass(frozen=True)
class _Fit:
    line: Floats
    training_errors: int

    def scores(self, values: Floats) -> Floats:
        return line_values(values, self.line)


class LMT(TwoClassClassifier):
    """C4.5 splits, with a logistic model in each node that boosts its parent's further.

    The number of rounds is cross-validated once, at the root. The same folds prune the tree, by CART's
    cost-complexity.
    """

    def __init__(self, *, seed: int = 1) -> None:
        self.seed = seed

    def _learn(self, values: Floats, is_case: Bools) -> None:
        folds = held_out_masks(is_case, N_FOLDS, np.random.default_rng(self.seed))
        self.centre_, self.scale_ = standard_scaling(values)
        values = (values - self.centre_) / self.scale_
        self.n_rounds_ = choose_rounds(values, is_case, folds, limit=200)
        splitter = Splitter(values, is_case)
        start = np.zeros(values.shape[1] + 1)
        self.tree_ = self._grow(splitter, np.arange(len(values)), start)
        prices = _prices(self.tree_)
        # Each tree of the pruning sequence is represented by the geometric middle of its range of prices.
        steps = np.unique([0, *prices.values()])
        candidates = np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)
        errors = np.zeros(len(candidates))
        for held_out in folds if len(candidates) > 1 else ():
            tree = self._grow(splitter, np.flatnonzero(~held_out), start)
            fold_prices = _prices(tree)
            for i, price in enumerate(candidates):
                _prune(tree, fold_prices, price)
                errors[i] += np.mean((tree.predict(values[held_out], _Fit.scores) >= 0) != is_case[held_out])
        _prune(self.tree_, prices, candidates[errors <= errors.min() + 1e-12][-1])

    def _grow(self, splitter: Splitter, rows: Ints, line: Floats) -> Node:
        values, is_case = splitter.values[rows], splitter.is_case[rows]
        if len(rows) >= SMALLEST_BOOSTED or len(rows) == len(splitter.values):
            line = boost(values, is_case, line, self.n_rounds_)
        errors = int(np.count_nonzero((line_values(values, line) >= 0) != is_case))
        node = Node(len(rows), _Fit(line, errors))
        # A subtree cannot better a model without errors, so it would be pruned at any price.
        split = splitter.best(rows) if errors and len(rows) > LARGEST_UNSPLIT else None
        if split:
            node.split = split
            node.children = tuple(self._grow(splitter, part, line) for part in split.divide(splitter.values, rows))
        return node

    def _case_probability(self, values: Floats) -> Floats:
        return expit(self.tree_.predict((values - self.centre_) / self.scale_, _Fit.scores))


def _prices(root: Node) -> dict[Node, float]:
    """The price of a leaf, as an error rate, at which weakest-link pruning cuts each node that it cuts."""
    prices: dict[Node, float] = {}
    worths: dict[Node, float] = {}

    def measure(node: Node) -> tuple[int, int]:
        if not node.split or node in prices:
            return node.model.training_errors, 1
        errors, leaves = map(sum, zip(*map(measure, node.children), strict=True))
        worths[node] = (node.model.training_errors - errors) / (leaves - 1) / root.size
        return errors, leaves

    while measure(root)[1] > 1:
        weakest = min(worths, key=worths.__getitem__)
        prices[weakest] = max(worths[weakest], 0)
        worths.clear()
    return prices


def _prune(root: Node, prices: dict[Node, float], price: float) -> None:
    for node in root.nodes():
        if node in prices and prices[node] <= price:
            node.cut()
