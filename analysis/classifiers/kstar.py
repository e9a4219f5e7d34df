"""K*, an instance-based learner with an entropic distance (Cleary and Trigg 1995)."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, slices
from panelhouse.analysis.classifiers.base import TwoClassClassifier

BLOCK_CELLS = 50_000
MAX_STEPS = 100


class KStar(TwoClassClassifier):
    """A training sample's vote is the product over features of exp(-rate * distance).

    Each feature's rate is chosen anew for each sample to be classified, so that the effective number of
    neighbours lies the share `blend` of the way from the nearest ones alone to all of them.
    """

    def __init__(self, *, blend: float = 0.2) -> None:
        self.blend = blend

    def _learn(self, values: Floats, is_case: Bools) -> None:
        self.columns_, self.is_case_ = values.T.copy(), is_case

    def _case_probability(self, values: Floats) -> Floats:
        size = max(1, BLOCK_CELLS // self.columns_.size)
        return np.concatenate([self._block(values[rows]) for rows in slices(len(values), size)])

    def _block(self, values: Floats) -> Floats:
        gaps = np.abs(values[:, :, np.newaxis] - self.columns_)
        # Shifting a feature's distances multiplies all votes alike, and keeps the exponentials in range.
        gaps -= gaps.min(axis=2, keepdims=True)
        rates = _rates(gaps.reshape(-1, gaps.shape[2]), self.blend).reshape(values.shape)
        cost = np.einsum("sf,sfn->sn", rates, gaps)
        votes = np.exp(cost.min(axis=1, keepdims=True) - cost)
        cases = votes[:, self.is_case_].sum(axis=1)
        controls = votes[:, ~self.is_case_].sum(axis=1)
        return cases / (cases + controls)


def _rates(gaps: Floats, blend: float) -> Floats:
    """For each row, the rate at which (sum w)^2 / sum w^2 meets its target, where w = exp(-rate * gap)."""
    n = gaps.shape[1]
    n_nearest = (gaps == 0).sum(axis=1)
    target = np.log(n_nearest + blend * (n - n_nearest))
    rates = np.zeros(len(gaps))
    low = np.zeros(len(gaps))
    high = np.full(len(gaps), np.inf)
    rows = np.flatnonzero(n_nearest < n)
    rates[rows] = 2 / (blend * gaps[rows].mean(axis=1))
    for _ in range(MAX_STEPS):
        exponents = gaps[rows] * -rates[rows, np.newaxis]
        weights = np.exp(exponents)
        squares = weights**2
        total, square_total = weights.sum(axis=1), squares.sum(axis=1)
        excess = np.log(total**2 / square_total) - target[rows]
        slope = 2 * (np.vecdot(weights, exponents) / total - np.vecdot(squares, exponents) / square_total)
        # The effective number falls as the rate rises. Newton's method works on both logarithms,
        # and bisects where a step would leave the bracket.
        unsolved = np.abs(excess) > 1e-7
        rows, excess, slope = rows[unsolved], excess[unsolved], slope[unsolved]
        if not len(rows):
            break
        low[rows] = np.where(excess > 0, rates[rows], low[rows])
        high[rows] = np.where(excess < 0, rates[rows], high[rows])
        step = rates[rows] * np.exp(np.clip(-excess / np.minimum(slope, -1e-12), -2, 2))
        rates[rows] = np.where((low[rows] < step) & (step < high[rows]), step, (low[rows] + high[rows]) / 2)
    return rates
