"""Classifiers that weigh training samples by Euclidean distance, each feature scaled to its range."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.classifiers.base import TwoClassClassifier
from panelhouse.analysis.classifiers.stumps import StumpLearner


class _DistanceClassifier(TwoClassClassifier):
    """A range covers the training samples and the one sample that is being classified.

    Weka also carries the widened ranges on to the next sample, so its answers depend on the other test
    samples and their order. That would let one test sample reach the prediction of another.
    """

    def _learn(self, values: Floats, is_case: Bools) -> None:
        self.values_, self.is_case_ = values.copy(), is_case

    def _vote(self, sample: Floats, distances: Floats) -> float:
        raise NotImplementedError

    def _bounds(self, values: Floats) -> tuple[Floats, Floats]:
        return np.maximum(self.values_.max(axis=0), values), np.minimum(self.values_.min(axis=0), values)

    def _case_probability(self, values: Floats) -> Floats:
        ranges = np.subtract(*self._bounds(values))
        ranges[ranges == 0] = np.inf
        return np.array(
            [
                self._vote(sample, np.sqrt((((self.values_ - sample) / scale) ** 2).sum(axis=1)))
                for sample, scale in zip(values, ranges, strict=True)
            ]
        )


class IB1(_DistanceClassifier):
    """The label of the nearest sample; of equally near ones, the first (Aha, Kibler and Albert 1991)."""

    def _vote(self, sample: Floats, distances: Floats) -> float:
        return float(self.is_case_[distances.argmin()])


class IBk(_DistanceClassifier):
    """A vote of the nearest samples and all that tie with them. Each class starts with 1/n of a vote."""

    def __init__(self, *, n_neighbours: int = 1) -> None:
        self.n_neighbours = n_neighbours

    def _vote(self, sample: Floats, distances: Floats) -> float:
        n = len(distances)
        last = min(self.n_neighbours, n) - 1
        votes = self.is_case_[distances <= np.partition(distances, last)[last]]
        return (n * np.count_nonzero(votes) + 1) / (n * len(votes) + 2)


class LWL(_DistanceClassifier):
    """Locally weighted learning (Atkeson, Moore and Schaal 1997): a decision stump for each new sample.

    Weights fall linearly with distance, to almost nothing at the farthest training sample.
    """

    def _learn(self, values: Floats, is_case: Bools) -> None:
        super()._learn(values, is_case)
        self.learner_ = StumpLearner(values, is_case)

    def _vote(self, sample: Floats, distances: Floats) -> float:
        weights = 1.0001 - distances / (distances.max() or 1)
        return float(self.learner_.fit(weights).case_share(sample))
