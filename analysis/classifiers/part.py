"""PART: a decision list whose rules are the largest leaves of partial C4.5 trees (Frank and Witten 1998)."""

from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.classifiers.c45 import J48, PRUNING_SLACK, TreeBuilder, leaf_errors
from panelhouse.analysis.classifiers.tree import Node, Split


@dataclass(frozen=True)
class DecisionRule:
    """The way to a leaf: each split, with the side taken (0 for low, 1 for high)."""

    conditions: tuple[tuple[Split, int], ...]
    leaf: Node

    def covered(self, values: Floats, rows: Ints) -> Ints:
        for split, side in self.conditions:
            rows = split.divide(values, rows)[side]
        return rows


class PART(J48):
    """Each rule is learned from the samples that the earlier rules leave. The first that applies decides."""

    def _learn(self, values: Floats, is_case: Bools) -> None:
        builder = self._builder(values, is_case)
        rows = np.arange(len(values))
        self.rules_: list[DecisionRule] = []
        while len(rows):
            self.rules_.append(_best_rule(builder, rows))
            rows = np.setdiff1d(rows, self.rules_[-1].covered(values, rows), assume_unique=True)

    def _case_probability(self, values: Floats) -> Floats:
        shares, rows = np.empty(len(values)), np.arange(len(values))
        for rule in reversed(self.rules_):
            shares[rule.covered(values, rows)] = rule.leaf.model
        return shares


def _best_rule(builder: TreeBuilder, rows: Ints) -> DecisionRule:
    """Expand the purer side first, and stop at the first subtree that does not prune back to a leaf."""
    leaf = builder.leaf(rows)
    split = builder.splitter.best(rows) if leaf_errors(leaf) else None
    if not split:
        return DecisionRule((), leaf)
    parts = split.divide(builder.values, rows)
    leaves = [builder.leaf(part) for part in parts]
    rules = {}
    # With two classes, entropy rises with the error rate.
    for side in sorted((0, 1), key=lambda side: leaf_errors(leaves[side]) / leaves[side].size):
        rules[side] = _best_rule(builder, parts[side])
        if rules[side].conditions:
            break
    else:
        if builder.expected_errors(leaf) <= sum(map(builder.expected_errors, leaves)) + PRUNING_SLACK:
            return DecisionRule((), leaf)
    side = max(sorted(rules), key=lambda side: rules[side].leaf.size)
    return DecisionRule(((split, side), *rules[side].conditions), rules[side].leaf)
