"""The penalised likelihood of glmnet (Friedman, Hastie and Tibshirani 2010), on scikit-learn's coordinate descent."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn import config_context
from sklearn.linear_model import enet_path

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.lasso.terms import residuals_of, terms_of
from panelhouse.analysis.likelihoods import Likelihood
from panelhouse.analysis.sums import levelled_sums

_MOST_ROUNDS = 200
_MOST_HALVINGS = 30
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
        given = self._terms(np.ones((1, len(values))), self.forced)
        self._free = np.ascontiguousarray(np.vstack([given, (nuisance - shares @ nuisance).T]))
        self._free_coefficients = np.zeros((len(self._free), likelihood.n_scores))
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

    def _terms(self, free: Floats, columns: Ints) -> Floats:
        return terms_of(free, self.values.T, columns, self.centres, self.factors)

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
        terms, n_free = self._terms(self._free, columns), len(self._free)

        def objective(both: Floats, scores: Floats) -> float:
            sizes = np.sqrt(np.square(both[n_free:]).sum(axis=1))
            cost = self.l1_ratio * sizes.sum() + (1 - self.l1_ratio) * (sizes @ sizes) / 2
            return self.likelihood.loss(scores) / self.size + penalty * float(cost)

        found, scores = np.vstack([self._free_coefficients, self._coefficients[columns]]), self.scores
        reached = objective(found, scores)
        for _ in range(_MOST_ROUNDS):
            proposed = self._least_squares(terms[n_free:], found[n_free:], scores, penalty)
            before = reached
            for halvings_left in range(_MOST_HALVINGS, -1, -1):
                scores = terms.T @ proposed
                reached = objective(proposed, scores)
                if reached <= before + self.tolerance or not halvings_left:
                    break
                proposed = (proposed + found) / 2
            found = proposed
            if before - reached < self.tolerance:
                break
        self._free_coefficients, self._coefficients[columns] = found[:n_free], found[n_free:]
        self.scores = scores

    def _least_squares(self, inputs: Floats, start: Floats, scores: Floats, penalty: float) -> Floats:
        """The minimum of the quadratic approximation at `scores`. The free terms are projected out first."""
        gradient, curvature = self.likelihood.slopes(scores)
        root = np.sqrt(np.maximum(curvature, _LEAST_CURVATURE * self.likelihood.weights))
        responses = np.ascontiguousarray(scores.T + gradient.T / np.where(root > 0, root * root, 1.0))
        free = root * self._free
        inverse = np.linalg.lstsq(free @ free.T, np.eye(len(free)), rcond=1e-12)[0].astype(np.float64)
        rest, of_inputs = residuals_of(inputs, root, free, inverse)
        targets, of_responses = residuals_of(responses, root, free, inverse)
        found = start
        if len(inputs):
            is_single = len(targets) == 1
            with config_context(skip_parameter_validation=True):
                path = enet_path(
                    rest.T,
                    targets[0] if is_single else targets.T,
                    l1_ratio=self.l1_ratio,
                    alphas=[penalty * self.size / len(root)],
                    coef_init=start[:, 0].copy() if is_single else start.T.copy(order="F"),
                    precompute=False,
                    check_input=False,
                    tol=100 * self.tolerance,
                    max_iter=1_000_000,
                )[1]
            found = path.reshape(-1, len(inputs)).T
        return np.vstack([of_responses.T - of_inputs.T @ found, found])
