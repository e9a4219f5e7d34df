"""The penalised likelihood of glmnet (Friedman, Hastie and Tibshirani 2010), on scikit-learn's coordinate descent."""

from collections.abc import Sequence

import numpy as np
from sklearn import config_context
from sklearn.linear_model import enet_path

from panelhouse.analysis.arrays import Floats, Ints, column_blocks
from panelhouse.analysis.likelihoods import Likelihood

_MOST_ROUNDS = 200
_LEAST_CURVATURE = 1e-5


class Solver:
    """Minimises loss / n + penalty * sum(l1_ratio * |b| + (1 - l1_ratio) * b^2 / 2) over standardised columns.

    The intercept, the `nuisance` terms and the `forced` columns have no penalty. With several scores, |b| is the
    length of a column's coefficients, so that it is in or out for all classes. Each solution starts from the last.
    """

    def __init__(
        self,
        values: Floats,
        nuisance: Floats,
        likelihood: Likelihood,
        *,
        l1_ratio: float,
        forced: Sequence[int],
        tolerance: float,
    ) -> None:
        self.values, self.likelihood, self.l1_ratio, self.tolerance = values, likelihood, l1_ratio, tolerance
        self.forced = np.array(forced, dtype=np.intp)
        self.size = float(likelihood.weights.sum())
        shares = likelihood.weights / self.size
        self.centres = shares @ values
        blocks = column_blocks(*values.shape)
        spreads = np.sqrt(np.concatenate([shares @ (values[:, block] - self.centres[block]) ** 2 for block in blocks]))
        self.factors = 1 / np.where(spreads > 1e-12 * np.abs(self.centres), spreads, np.inf)
        self._free = np.column_stack([np.ones(len(values)), self._inputs(self.forced), nuisance - shares @ nuisance])
        self._free_coefficients = np.zeros((self._free.shape[1], likelihood.n_scores))
        self._coefficients = np.zeros((values.shape[1], likelihood.n_scores))
        self.scores = np.zeros((len(values), likelihood.n_scores))
        self._descend(np.empty(0, np.intp), 0.0)
        self._pulls = self._measure_pulls()
        self.first_penalty = self._penalty = float(self._pulls.max())
        """The weakest at which no penalised column is in."""

    @property
    def coefficients(self) -> Floats:
        """Columns by scores, for the inputs (value - centres) * factors."""
        found = self._coefficients.copy()
        found[self.forced] = self._free_coefficients[1 : len(self.forced) + 1]
        return found

    @property
    def active(self) -> Ints:
        """The penalised columns that are in, from the largest coefficient to the least."""
        sizes = np.abs(self._coefficients).max(axis=1)
        columns = np.flatnonzero(sizes > 1e-9)
        return columns[np.argsort(-sizes[columns], kind="stable")]

    def solve(self, penalty: float) -> None:
        """Among the columns of the strong rule (Tibshirani et al. 2012), and then any that it was wrong about."""
        is_working = self._coefficients.any(axis=1) | (self._pulls > max(2 * penalty - self._penalty, 0.0))
        while True:
            self._descend(np.flatnonzero(is_working), penalty)
            self._pulls = self._measure_pulls()
            is_missed = ~is_working & (self._pulls > penalty)
            if not is_missed.any():
                break
            is_working |= is_missed
        self._penalty = penalty

    def _inputs(self, columns: Ints) -> Floats:
        return (self.values[:, columns] - self.centres[columns]) * self.factors[columns]

    def _measure_pulls(self) -> Floats:
        """The penalty below which each column would enter, given the present scores."""
        gradient = self.likelihood.slopes(self.scores)[0]
        products = gradient.T @ self.values - np.outer(gradient.sum(axis=0), self.centres)
        pulls = np.linalg.norm(products, axis=0) * self.factors / (self.size * self.l1_ratio)
        pulls[self.forced] = 0.0
        return pulls

    def _descend(self, columns: Ints, penalty: float) -> None:
        """Iteratively reweighted least squares. A step that makes things worse is halved."""
        inputs, n_free = self._inputs(columns), self._free.shape[1]
        terms = np.column_stack([self._free, inputs])

        def objective(both: Floats) -> float:
            sizes = np.linalg.norm(both[n_free:], axis=1)
            cost = self.l1_ratio * sizes.sum() + (1 - self.l1_ratio) * (sizes @ sizes) / 2
            return self.likelihood.loss(terms @ both) / self.size + penalty * float(cost)

        found = np.vstack([self._free_coefficients, self._coefficients[columns]])
        reached = objective(found)
        for _ in range(_MOST_ROUNDS):
            proposed = self._least_squares(terms, found, penalty)
            before = reached
            for _ in range(30):
                reached = objective(proposed)
                if reached <= before + self.tolerance:
                    break
                proposed = (proposed + found) / 2
            found = proposed
            if before - reached < self.tolerance:
                break
        self._free_coefficients, self._coefficients[columns] = found[:n_free], found[n_free:]
        self.scores = terms @ found

    def _least_squares(self, terms: Floats, start: Floats, penalty: float) -> Floats:
        """The minimum of the quadratic approximation at `start`. The free terms are projected out first."""
        scores, n_free = terms @ start, self._free.shape[1]
        gradient, curvature = self.likelihood.slopes(scores)
        root = np.sqrt(np.maximum(curvature, _LEAST_CURVATURE * self.likelihood.weights))[:, None]
        target = root * scores + gradient / np.where(root > 0, root, 1.0)
        free = root * self._free
        rest = np.column_stack([root * terms[:, n_free:], target])
        explained = np.linalg.lstsq(free.T @ free, free.T @ rest, rcond=1e-12)[0]
        width, found = terms.shape[1] - n_free, start[n_free:]
        if width:
            rest = np.asfortranarray(rest - free @ explained)
            is_single = target.shape[1] == 1
            with config_context(skip_parameter_validation=True):
                path = enet_path(
                    rest[:, :width],
                    rest[:, width] if is_single else rest[:, width:],
                    l1_ratio=self.l1_ratio,
                    alphas=[penalty * self.size / len(terms)],
                    coef_init=found[:, 0].copy() if is_single else found.T.copy(order="F"),
                    precompute=False,
                    check_input=False,
                    tol=100 * self.tolerance,
                    max_iter=1_000_000,
                )[1]
            found = path.reshape(-1, width).T
        return np.vstack([explained[:, width:] - explained[:, :width] @ found, found])
