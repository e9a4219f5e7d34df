"""Scores of a panel with each of many candidates added, as tasks over one shared matrix."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from panelhouse.analysis.cohort import Bools, Floats, Ints
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.svm.compiled import padded_rows
from panelhouse.analysis.svm.folds import FINEST, count_errors
from panelhouse.analysis.svm.inputs import standardised_features
from panelhouse.analysis.svm.radial import fill_distances, fill_kernel
from panelhouse.analysis.svm.solver import STATE_ROWS, solve
from panelhouse.analysis.tasks import run_tasks

Panel = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Problem:
    """What every task of a search reads. Subject s has the samples `members[bounds[s] : bounds[s + 1]]`."""

    features: Floats
    is_case: Bools
    members: Ints
    bounds: Ints
    fewest_errors: dict[Panel, Ints] = field(default_factory=dict)

    @classmethod
    def of(cls, values: Floats, is_case: Bools, groups: ArrayLike | None = None) -> Self:
        """Standardise once over all the samples, as `e1071::svm(cross = n)` does."""
        n = len(values)
        subjects = np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]
        if subjects.shape != (n,):
            raise AnalysisError(f"groups has {subjects.size} entries for {n} samples. Give one per sample.")
        if min(len(np.unique(subjects[side])) for side in (is_case, ~is_case)) < 2:
            unit = "samples" if groups is None else "subjects"
            raise AnalysisError(
                f"Leaving one out needs at least 2 {unit} in each class, and one class has 1."
            )
        bounds = np.concatenate([[0], np.bincount(subjects).cumsum()])
        return cls(standardised_features(values)[0], is_case, np.argsort(subjects, kind="stable"), bounds)

    @property
    def n(self) -> int:
        return len(self.is_case)

    @property
    def labels(self) -> Floats:
        return np.where(self.is_case, 1.0, -1.0)

    def distances(self, panel: Panel) -> Floats:
        distances = padded_rows(self.n, self.n)
        fill_distances(distances, self.features[list(panel)])
        return distances


@dataclass(frozen=True, eq=False)
class Block:
    """Candidates to add to a panel, one at a time, and the coefficients from which each fit starts."""

    panel: Panel
    candidates: Ints
    coefficients: Floats
    prune: bool = False


def block_correct(problem: Problem, block: Block) -> Ints:
    """Each candidate's count of correct samples; -1 if it was pruned."""
    n = problem.n
    fewest = np.array([n])
    if block.prune:
        fewest = problem.fewest_errors.setdefault(block.panel, fewest)
    errors = np.empty_like(block.candidates)
    count_errors(
        problem.features,
        block.candidates,
        problem.distances(block.panel),
        1.0 / (len(block.panel) + 1),
        block.coefficients,
        problem.labels,
        problem.members,
        problem.bounds,
        fewest,
        block.prune,
        errors,
        padded_rows(n, n),
        padded_rows(STATE_ROWS, n),
        padded_rows(STATE_ROWS, n),
        np.empty(n, dtype=np.intp),
    )
    return n - errors


def panel_correct(problem: Problem, panel: Panel) -> int:
    """One panel's count of correct samples."""
    return int(block_correct(problem, Block(panel[:-1], np.array(panel[-1:]), np.zeros(problem.n)))[0])


def full_fit(problem: Problem, panel: Panel) -> tuple[Floats, float]:
    """The coefficients and the hinge loss of the panel's SVM on all samples."""
    n = problem.n
    kernel = padded_rows(n, n)
    fill_kernel(kernel, problem.distances(panel[:-1]), problem.features[panel[-1]], 1.0 / len(panel))
    solution = solve(kernel[:, :n], problem.is_case, tolerance=FINEST)
    margins = problem.labels * (kernel[:, :n] @ solution.dual_coef + solution.intercept)
    return solution.dual_coef, round(float(np.maximum(1.0 - margins, 0.0).sum()), 6)


def candidates_correct(
    problem: Problem, panel: Panel, candidates: Ints, *, prune: bool, n_jobs: int | None
) -> Ints:
    coefficients = full_fit(problem, panel)[0] if panel else np.zeros(problem.n)
    size = max(1, 4_000_000 // problem.n**2)
    blocks = [
        Block(panel, candidates[i : i + size], coefficients, prune) for i in range(0, len(candidates), size)
    ]
    return np.concatenate(
        run_tasks(block_correct, problem, blocks, stage=f"Feature {len(panel) + 1}", n_jobs=n_jobs)
    )
