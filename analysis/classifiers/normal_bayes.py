"""Naive Bayes with a normal distribution for each feature and class (John and Langley 1995)."""

import numpy as np
from scipy.special import expit, ndtr

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.classifiers.base import TwoClassClassifier

LEAST_PROBABILITY = 1e-75


class NaiveBayesSimple(TwoClassClassifier):
    """Normal densities with the n - 1 deviation, and Laplace's estimate of the class shares.

    Constant features are ignored. The resolution of a feature is the mean gap between its distinct values;
    no deviation is taken as less than a sixth of it, which keeps three deviations within half a gap.
    """

    def _learn(self, values: Floats, is_case: Bools) -> None:
        self.columns_ = np.flatnonzero(np.ptp(values, axis=0) > 0)
        values = values[:, self.columns_]
        n_gaps = np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0), axis=0)
        self.resolution_ = np.ptp(values, axis=0) / n_gaps
        controls, cases = values[~is_case], values[is_case]
        self.means_, deviations = np.stack([self._moments(controls), self._moments(cases)], axis=1)
        self.deviations_ = np.maximum(deviations, self.resolution_ / 6)
        self.prior_log_odds_ = np.log((len(cases) + 1) / (len(controls) + 1))

    def _moments(self, values: Floats) -> tuple[Floats, Floats]:
        return values.mean(axis=0), values.std(axis=0, ddof=min(1, len(values) - 1))

    def _log_likelihood(self, values: Floats, mean: Floats, deviation: Floats) -> Floats:
        return -(((values - mean) / deviation) ** 2) / 2 - np.log(deviation)

    def _case_probability(self, values: Floats) -> Floats:
        control, case = (
            self._log_likelihood(values[:, self.columns_], mean, deviation)
            for mean, deviation in zip(self.means_, self.deviations_, strict=True)
        )
        return expit(self.prior_log_odds_ + (case - control).sum(axis=1))


class NaiveBayes(NaiveBayesSimple):
    """Values are rounded to their feature's resolution, and a likelihood is the normal mass of that step."""

    def _rounded(self, values: Floats) -> Floats:
        return np.rint(values / self.resolution_) * self.resolution_

    def _moments(self, values: Floats) -> tuple[Floats, Floats]:
        rounded = self._rounded(values)
        return rounded.mean(axis=0), rounded.std(axis=0)

    def _log_likelihood(self, values: Floats, mean: Floats, deviation: Floats) -> Floats:
        # Mirrored into the lower tail, where the difference of two probabilities does not cancel.
        distance = np.abs(self._rounded(values) - mean)
        half = self.resolution_ / 2
        mass = ndtr((half - distance) / deviation) - ndtr((-half - distance) / deviation)
        return np.log(np.maximum(mass, LEAST_PROBABILITY))
