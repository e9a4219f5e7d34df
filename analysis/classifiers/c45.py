"""C4.5 decision trees with error-based pruning (Quinlan 1993)."""

from functools import lru_cache
from math import sqrt

import numpy as np
from scipy.special import ndtri

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.classifiers.base import TwoClassClassifier
from panelhouse.analysis.classifiers.c45_splits import Splitter
from panelhouse.analysis.classifiers.tree import Node

# The simpler tree is kept unless it is expected to make this many more errors.
PRUNING_SLACK = 0.1


@lru_cache(maxsize=2**16)
def pessimistic_errors(size: int, errors: int, confidence: float) -> float:
    """The upper confidence limit of the errors in a leaf: exact for none, else Wilson's with continuity."""
    if errors == 0:
        return size * (1 - confidence ** (1 / size))
    z, seen = ndtri(1 - confidence), errors + 0.5
    return (seen + z**2 / 2 + z * sqrt(seen * (1 - seen / size) + z**2 / 4)) / (1 + z**2 / size)


def leaf_errors(leaf: Node) -> int:
    """The training errors of a node whose model is its share of cases, were it a leaf."""
    return round(leaf.size * min(leaf.model, 1 - leaf.model))


class TreeBuilder:
    """Grows and prunes C4.5 trees on one training set. A node's model is its share of cases."""

    def __init__(self, values: Floats, is_case: Bools, *, confidence: float = 0.25, min_leaf: int = 2) -> None:
        self.values, self.is_case, self.confidence = values, is_case, confidence
        self.splitter = Splitter(values, is_case, min_leaf=min_leaf)

    def build(self) -> Node:
        """The pruned tree of all the samples."""
        rows = np.arange(len(self.values))
        root, _ = self._grow(rows)
        self._prune(root, rows)
        return root

    def leaf(self, rows: Ints) -> Node:
        return Node(len(rows), np.count_nonzero(self.is_case[rows]) / len(rows))

    def expected_errors(self, leaf: Node) -> float:
        return pessimistic_errors(leaf.size, leaf_errors(leaf), self.confidence)

    def _grow(self, rows: Ints) -> tuple[Node, int]:
        """A tree and its training errors. A subtree that saves no error is dropped."""
        node = self.leaf(rows)
        errors = leaf_errors(node)
        split = self.splitter.best(rows) if errors else None
        if split:
            (low, low_errors), (high, high_errors) = map(self._grow, split.divide(self.values, rows))
            if low_errors + high_errors < errors:
                node.split = split
                node.children = (low, high)
                errors = low_errors + high_errors
        return node, errors

    def _prune(self, node: Node, rows: Ints) -> float:
        """Keep the best of the subtree, a leaf, and the larger branch alone. Returns the expected errors."""
        if node.size != len(rows):
            node.size, node.model = len(rows), self.leaf(rows).model
        as_leaf = self.expected_errors(node)
        if not node.split:
            return as_leaf
        as_tree = sum(self._prune(*branch) for branch in node.branches(self.values, rows))
        larger = max(reversed(node.children), key=lambda child: child.size)
        as_branch = sum(self.expected_errors(self.leaf(part)) for _, part in larger.route(self.values, rows))
        if as_leaf <= min(as_tree, as_branch) + PRUNING_SLACK:
            node.cut()
            return as_leaf
        if as_branch <= as_tree + PRUNING_SLACK:
            node.split, node.children = larger.split, larger.children
            return self._prune(node, rows)
        return as_tree


class J48(TwoClassClassifier):
    """C4.5 release 8. A smaller `confidence` prunes more."""

    def __init__(self, *, confidence: float = 0.25, min_leaf: int = 2) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf

    def _builder(self, values: Floats, is_case: Bools) -> TreeBuilder:
        return TreeBuilder(values, is_case, confidence=self.confidence, min_leaf=self.min_leaf)

    def _learn(self, values: Floats, is_case: Bools) -> None:
        self.tree_ = self._builder(values, is_case).build()

    def _case_probability(self, values: Floats) -> Floats:
        return self.tree_.predict(values)
