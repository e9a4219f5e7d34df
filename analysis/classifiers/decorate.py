"""DECORATE: a committee of C4.5 trees made diverse by artificial samples (Melville and Mooney 2003)."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.classifiers.base import TwoClassClassifier
from panelhouse.analysis.classifiers.c45 import TreeBuilder


class Decorate(TwoClassClassifier):
    """Tries up to `n_rounds` trees for a committee of at most `n_trees`.

    Each new tree also learns from as many normally distributed samples as there are real ones, labelled
    against the committee's opinion. It joins unless it raises the committee's training error.
    """

    def __init__(self, *, n_trees: int = 15, n_rounds: int = 10, seed: int = 1) -> None:
        self.n_trees = n_trees
        self.n_rounds = n_rounds
        self.seed = seed

    def _learn(self, values: Floats, is_case: Bools) -> None:
        rng = np.random.default_rng(self.seed)
        mean, deviation = values.mean(axis=0), values.std(axis=0, ddof=1)
        self.trees_ = [TreeBuilder(values, is_case).build()]
        votes = self.trees_[0].predict(values)
        errors = np.count_nonzero((votes >= 0.5) != is_case)
        for _ in range(self.n_rounds - 1):
            if len(self.trees_) == self.n_trees:
                break
            artificial = mean + deviation * rng.standard_normal(values.shape)
            # Labels are drawn in inverse proportion to their probability, which for two classes is 1 - p.
            labels = rng.random(len(values)) >= self._case_probability(artificial)
            tree = TreeBuilder(np.vstack([values, artificial]), np.append(is_case, labels)).build()
            new_votes = votes + tree.predict(values)
            new_errors = np.count_nonzero((new_votes >= (len(self.trees_) + 1) / 2) != is_case)
            if new_errors <= errors:
                self.trees_.append(tree)
                votes, errors = new_votes, new_errors

    def _case_probability(self, values: Floats) -> Floats:
        return np.mean([tree.predict(values) for tree in self.trees_], axis=0)
