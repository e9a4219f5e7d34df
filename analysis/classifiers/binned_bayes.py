"""Naive Bayes on features discretised by Fayyad and Irani's method."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.classifiers.base import TwoClassClassifier
from panelhouse.analysis.discretise import cut_points


class Bins:
    """The intervals of all the features that have a cut, side by side. Other features tell nothing."""

    def __init__(self, values: Floats, is_case: Bools) -> None:
        intervals = [
            (feature, low, high, len(cuts) + 1)
            for feature, cuts in enumerate(cut_points(values, is_case))
            if len(cuts)
            for low, high in zip([-np.inf, *cuts], [*cuts, np.inf], strict=True)
        ]
        features, self.lows, self.highs, self.n_siblings = np.reshape(intervals, (-1, 4)).T
        self.features: Ints = features.astype(np.intp)

    def indicators(self, values: Floats) -> Floats:
        """Samples by intervals: one where the sample lies in the interval."""
        columns = values[:, self.features]
        return ((self.lows < columns) & (columns <= self.highs)).astype(np.float64)

    def evidence(
        self, indicators: Floats, is_case: Bools, is_training: Bools, pseudocount: float
    ) -> tuple[Floats, Floats]:
        """For each training set (a row of `is_training`), each interval's log-ratio and the prior log-odds."""
        members = np.array([is_training & ~is_case, is_training & is_case], dtype=np.float64)
        sizes = members.sum(axis=2, keepdims=True)
        control, case = (members @ indicators + pseudocount) / (sizes + pseudocount * self.n_siblings)
        return np.log(case / control), np.log((sizes[1] + pseudocount) / (sizes[0] + pseudocount))[:, 0]


@dataclass(frozen=True)
class BinnedBayes:
    """A fitted model: the log-odds are the prior's plus those of the intervals that a sample lies in."""

    bins: Bins
    log_ratios: Floats
    prior_log_odds: float

    @classmethod
    def learn(cls, values: Floats, is_case: Bools, *, pseudocount: float) -> "BinnedBayes":
        bins = Bins(values, is_case)
        everyone = np.ones((1, len(values)), dtype=bool)
        log_ratios, priors = bins.evidence(bins.indicators(values), is_case, everyone, pseudocount)
        return cls(bins, log_ratios[0], priors[0])

    def case_probability(self, values: Floats) -> Floats:
        # Rounded so that evidence that cancels exactly is a tie, in whatever order it was summed.
        return expit((self.bins.indicators(values) @ self.log_ratios + self.prior_log_odds).round(12))


class BayesNet(TwoClassClassifier):
    """The network that K2 (Cooper and Herskovits 1992) finds under Weka's defaults.

    The search starts with the class as every feature's parent and allows one parent, so it can add no arc.
    The result is naive Bayes on the discretised features, with half a sample added to every count.
    """

    def _learn(self, values: Floats, is_case: Bools) -> None:
        self.model_ = BinnedBayes.learn(values, is_case, pseudocount=0.5)

    def _case_probability(self, values: Floats) -> Floats:
        return self.model_.case_probability(values)
