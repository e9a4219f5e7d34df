"""Weakening the penalty step by step, until the panel is full or held-out samples gain no more."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import NoPanelError
from panelhouse.analysis.lasso.solver import Solver
from panelhouse.analysis.splits import stratified_folds
from panelhouse.analysis.training import predictors_of

N_PENALTIES = 100
FOLDS = 5
PATIENCE = 10
"""Cross-validation stops this many penalties past its best."""
_SATURATED = 0.999
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Stop:
    """The columns that are in at one penalty, and the share of the loss without penalised ones that is gone."""

    penalty: float
    columns: list[int]
    explained: float


def walk(train: Cohort, forced: Sequence[int], *, l1_ratio: float, max_size: int | None, seed: int) -> list[Stop]:
    """The path up to the chosen penalty, which is its last stop."""
    predictors, values = predictors_of(train), np.asfortranarray(train.values)

    def solver(weights: Floats) -> Solver:
        likelihood = train.outcome.likelihood(weights, is_penalised=True)
        return Solver(values, predictors.nuisance, likelihood, l1_ratio=l1_ratio, forced=forced, tolerance=_TOLERANCE)

    whole = solver(predictors.weights)
    # The grid of glmnet.
    least = 0.01 if len(train) < train.values.shape[1] else 1e-4
    penalties = whole.first_penalty * np.geomspace(1, least, N_PENALTIES)
    if whole.first_penalty < 1e-5 or len(forced) == max_size:
        stops = [Stop(2 * whole.first_penalty + 1, list(forced), 0.0)]
    elif max_size is None:
        stops = _cross_validated(train, whole, solver, penalties, seed)
    else:
        stops = _within(whole, penalties, max_size)
    if not stops[-1].columns:
        raise NoPanelError(
            f"No penalty leaves a panel in {train.name}: the covariates explain the outcome, or more markers than "
            "the size limit enter together. Use a larger limit, or another method."
        )
    return stops


class _Trail:
    """The stops of one solver, from its own first penalty on."""

    def __init__(self, solver: Solver, first_penalty: float) -> None:
        self.solver, self._first_loss = solver, solver.likelihood.loss(solver.scores)
        self.stops = [Stop(first_penalty, solver.forced.tolist(), 0.0)]

    @property
    def is_saturated(self) -> bool:
        return self.stops[-1].explained > _SATURATED

    def step(self, penalty: float, beside: Sequence[Solver] = ()) -> None:
        """The solvers `beside` go on even where this one is saturated."""
        solver = self.solver
        if self.is_saturated:
            Solver.solve_all(beside, penalty)
            return
        Solver.solve_all([solver, *beside], penalty)
        explained = 1 - solver.likelihood.loss(solver.scores) / self._first_loss
        self.stops.append(Stop(penalty, [*solver.forced.tolist(), *solver.active.tolist()], explained))


def _within(solver: Solver, penalties: Floats, max_size: int) -> list[Stop]:
    """Where the very first step overshoots, it is taken again in smaller ones."""
    trail = _Trail(solver, float(penalties[0]))
    stops = trail.stops
    for penalty in penalties[1:].tolist():
        trail.step(penalty)
        if len(stops[-1].columns) > max_size:
            stops.pop()
            break
    if len(stops) == 1 and penalties[1] < penalties[0] * (1 - 1e-5):
        solver.solve(2 * penalties[0])
        return _within(solver, np.geomspace(penalties[0], penalties[1], 20), max_size)
    return stops


def _cross_validated(
    train: Cohort, whole: Solver, solver: Callable[[Floats], Solver], penalties: Floats, seed: int
) -> list[Stop]:
    """The stops up to the penalty with the least held-out loss.

    A fold's is the loss of all samples less that of its training ones, which suits a partial likelihood too
    (Verweij and van Houwelingen 1993). With too few subjects for folds, it is the strongest that leaves a panel.
    """
    trail, everyone = _Trail(whole, float(penalties[0])), whole.likelihood
    first = 0 if len(whole.forced) else 1
    if min(train.count_subjects()) < 3:
        trail.step(float(penalties[1]))
        return trail.stops[: first + 1]
    is_train = stratified_folds(train, folds=FOLDS, repeats=1, seed=seed).is_train
    folds = [solver(everyone.weights * rows) for rows in is_train]
    losses: list[float] = []
    for place, penalty in enumerate(penalties[first:].tolist(), first):
        if place:
            trail.step(penalty, folds)
        else:
            Solver.solve_all(folds, penalty)
        losses.append(sum(everyone.loss(fold.scores) - fold.likelihood.loss(fold.scores) for fold in folds))
        if len(losses) - np.argmin(losses) > PATIENCE:
            break
    return trail.stops[: first + int(np.argmin(losses)) + 1]
