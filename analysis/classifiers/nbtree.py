"""NBTree: a decision tree with naive Bayes in its leaves (Kohavi 1996)."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.classifiers.base import TwoClassClassifier
from panelhouse.analysis.classifiers.binned_bayes import BinnedBayes, Bins
from panelhouse.analysis.classifiers.c45_splits import Splitter
from panelhouse.analysis.classifiers.folds import held_out_masks
from panelhouse.analysis.classifiers.tree import Node

N_FOLDS = 5
N_REPEATS = 10
SMALLEST_SPLIT = 30
LEAST_SAVING = 0.05
PSEUDOCOUNT = 1.0


class NBTree(TwoClassClassifier):
    """A node of 30 samples or more is split where that saves over 5% of its cross-validated errors.

    Candidates often differ by one error, so the five-fold estimate is averaged over ten shuffles.
    """

    max_features = 1_000

    def __init__(self, *, seed: int = 1) -> None:
        self.seed = seed

    def _learn(self, values: Floats, is_case: Bools) -> None:
        self.tree_ = _grow(Splitter(values, is_case), np.arange(len(values)), np.random.default_rng(self.seed))

    def _case_probability(self, values: Floats) -> Floats:
        return self.tree_.predict(values, BinnedBayes.case_probability)


def _grow(splitter: Splitter, rows: Ints, rng: np.random.Generator) -> Node:
    values, is_case = splitter.values, splitter.is_case

    def errors(part: Ints) -> float:
        return _cross_validated_errors(values[part], is_case[part], rng)

    unsplit = errors(rows) if len(rows) >= SMALLEST_SPLIT else 0.0
    if unsplit:
        after = {split: sum(map(errors, split.divide(values, rows))) for split in splitter.candidates(rows)}
        if after and min(after.values()) < (1 - LEAST_SAVING) * unsplit:
            split = min(after, key=after.__getitem__)
            children = tuple(_grow(splitter, part, rng) for part in split.divide(values, rows))
            return Node(len(rows), None, split, children)
    return Node(len(rows), BinnedBayes.learn(values[rows], is_case[rows], pseudocount=PSEUDOCOUNT))


def _cross_validated_errors(values: Floats, is_case: Bools, rng: np.random.Generator) -> float:
    """The cuts come from the whole node. A node too small to fill the folds counts as wholly wrong."""
    if len(values) < N_FOLDS:
        return len(values)
    bins = Bins(values, is_case)
    held_out = held_out_masks(is_case, N_FOLDS, rng, n_repeats=N_REPEATS)
    indicators = bins.indicators(values)
    log_ratios, priors = bins.evidence(indicators, is_case, ~held_out, PSEUDOCOUNT)
    scores = (log_ratios @ indicators.T + priors[:, np.newaxis]).round(12)
    return np.count_nonzero(((scores >= 0) != is_case) & held_out) / N_REPEATS
