"""Weakening the penalty step by step, until the panel is full or held-out samples gain no more."""

from collections.abc import Callable, Iterator, Sequence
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
    predictors = predictors_of(train)

    def solver(weights: Floats) -> Solver:
        likelihood = train.outcome.likelihood(weights, is_penalised=True)
        return Solver(
            train.values, predictors.nuisance, likelihood, l1_ratio=l1_ratio, forced=forced, tolerance=_TOLERANCE
        )

    whole = solver(predictors.weights)
    # The grid of glmnet.
    least = 0.01 if len(train) < train.values.shape[1] else 1e-4
    penalties = whole.first_penalty * np.geomspace(1, least, N_PENALTIES)
    if whole.first_penalty < 1e-5 or len(forced) == max_size:
        stops = [Stop(2 * whole.first_penalty + 1, list(forced), 0.0)]
    elif max_size is None:
        best = _cross_validated(train, solver, predictors.weights, penalties, seed, may_be_first=bool(forced))
        stops = list(_stops(whole, penalties[: best + 1]))
    else:
        stops = _within(whole, penalties, max_size)
    if not stops[-1].columns:
        raise NoPanelError(
            f"No penalty leaves a panel in {train.name}: the covariates explain the outcome, or more markers than "
            "the size limit enter together. Use a larger limit, or another method."
        )
    return stops


def _stops(solver: Solver, penalties: Floats) -> Iterator[Stop]:
    """The first of the `penalties` is the solver's own first."""
    at_first = solver.likelihood.loss(solver.scores)
    yield Stop(float(penalties[0]), solver.forced.tolist(), 0.0)
    for penalty in penalties[1:].tolist():
        solver.solve(penalty)
        explained = 1 - solver.likelihood.loss(solver.scores) / at_first
        yield Stop(penalty, [*solver.forced.tolist(), *solver.active.tolist()], explained)
        if explained > _SATURATED:
            return


def _within(solver: Solver, penalties: Floats, max_size: int) -> list[Stop]:
    """Where the very first step overshoots, it is taken again in smaller ones."""
    stops: list[Stop] = []
    for stop in _stops(solver, penalties):
        if len(stop.columns) > max_size:
            break
        stops.append(stop)
    if len(stops) == 1 and penalties[1] < penalties[0] * (1 - 1e-5):
        solver.solve(2 * penalties[0])
        return _within(solver, np.geomspace(penalties[0], penalties[1], 20), max_size)
    return stops


def _cross_validated(
    train: Cohort,
    solver: Callable[[Floats], Solver],
    weights: Floats,
    penalties: Floats,
    seed: int,
    *,
    may_be_first: bool,
) -> int:
    """The place of the penalty with the least held-out loss.

    A fold's is the loss of all samples less that of its training ones, which suits a partial likelihood too
    (Verweij and van Houwelingen 1993). With too few subjects for folds, it is the strongest that leaves a panel.
    """
    first = 0 if may_be_first else 1
    if min(train.count_subjects()) < 3:
        return first
    everyone = train.outcome.likelihood(weights, is_penalised=True)
    folds = [solver(weights * mask) for mask in stratified_folds(train, folds=FOLDS, repeats=1, seed=seed).is_train]
    losses: list[float] = []
    for penalty in penalties[first:].tolist():
        for fold in folds:
            fold.solve(penalty)
        losses.append(sum(everyone.loss(fold.scores) - fold.likelihood.loss(fold.scores) for fold in folds))
        if len(losses) - np.argmin(losses) > PATIENCE:
            break
    return first + int(np.argmin(losses))
