"""The penalised likelihood of glmnet (Friedman, Hastie and Tibshirani 2010), on scikit-learn's coordinate descent."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn import config_context
from sklearn.linear_model import enet_path

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.likelihoods import Likelihood
from panelhouse.analysis.sums import levelled_sums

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
        self.values = values = np.asfortranarray(values)
        self.likelihood, self.l1_ratio, self.tolerance = likelihood, l1_ratio, tolerance
        self.forced = np.array(forced, dtype=np.intp)
        self.size = float(likelihood.weights.sum())
        shares = likelihood.weights / self.size
        [self._above_first], [squares] = levelled_sums(values.T, shares[None], shares[None])
        self.centres, variances = values[0] + self._above_first, squares - self._above_first**2
        varies = variances > 1e-13 * squares + (1e-12 * self.centres) ** 2
        self.factors = np.where(varies, variances, np.inf) ** -0.5
        self._free = np.column_stack([np.ones(len(values)), self._inputs(self.forced), nuisance - shares @ nuisance])
        self._free_coefficients = np.zeros((self._free.shape[1], likelihood.n_scores))
        self._coefficients = np.zeros((values.shape[1], likelihood.n_scores))
        self.scores = np.zeros((len(values), likelihood.n_scores))
        self._descend(np.empty(0, np.intp), 0.0)
        self._pulls = np.zeros(values.shape[1])
        self._measure_pulls([self])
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
        self.solve_all([self], penalty)

    @classmethod
    def solve_all(cls, solvers: Sequence[Self], penalty: float) -> None:
        """Among the columns of the strong rule (Tibshirani et al. 2012), and then any that it was wrong about.

        The solvers have the same values, and share each pass over them.
        """
        working = {solver: solver._likely_at(penalty) for solver in solvers}
        while working:
            for solver, is_working in working.items():
                solver._descend(np.flatnonzero(is_working), penalty)
                solver._penalty = penalty
            cls._measure_pulls(list(working))
            wanted = {solver: is_working | (solver._pulls > penalty) for solver, is_working in working.items()}
            working = {solver: is_wanted for solver, is_wanted in wanted.items() if (is_wanted > working[solver]).any()}

    def _likely_at(self, penalty: float) -> Bools:
        return np.asarray(self._coefficients.any(axis=1) | (self._pulls > max(2 * penalty - self._penalty, 0.0)))

    def _inputs(self, columns: Ints) -> Floats:
        return (self.values[:, columns] - self.centres[columns]) * self.factors[columns]

    @classmethod
    def _measure_pulls(cls, solvers: Sequence[Self]) -> None:
        """The penalty below which each column would enter, given the present scores."""
        gradients = np.array([solver.likelihood.slopes(solver.scores)[0].T for solver in solvers])
        rows = gradients.reshape(-1, gradients.shape[2])
        products, _ = levelled_sums(solvers[0].values.T, rows, rows[:0])
        for solver, gradient, levelled in zip(solvers, gradients, np.split(products, len(solvers)), strict=True):
            centred = levelled - np.outer(gradient.sum(axis=1), solver._above_first)
            lengths = np.abs(centred[0]) if len(centred) == 1 else np.linalg.norm(centred, axis=0)
            solver._pulls = lengths * solver.factors / (solver.size * solver.l1_ratio)
            solver._pulls[solver.forced] = 0.0

    def _descend(self, columns: Ints, penalty: float) -> None:
        """Iteratively reweighted least squares. A step that makes things worse is halved."""
        inputs, n_free = self._inputs(columns), self._free.shape[1]
        terms = np.vstack([self._free.T, inputs.T]).T  # by columns, as coordinate descent reads them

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
        rest = np.vstack([(root * terms[:, n_free:]).T, target.T]).T
        explained = np.linalg.lstsq(free.T @ free, free.T @ rest, rcond=1e-12)[0]
        width, found = terms.shape[1] - n_free, start[n_free:]
        if width:
            rest -= (explained.T @ free.T).T
            rest = np.asfortranarray(rest)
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
