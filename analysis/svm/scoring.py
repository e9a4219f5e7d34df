"""Leave-one-out scores of many panels, as blocks of work over one shared matrix."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from panelhouse.analysis.arrays import Bools, Floats, Ints, slices
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.inputs import numbered
from panelhouse.analysis.svm.compiled import padded_rows
from panelhouse.analysis.svm.folds import score_panels
from panelhouse.analysis.svm.inputs import standardised_features
from panelhouse.analysis.svm.radial import fill_distances, fill_kernel
from panelhouse.analysis.svm.solver import STATE_ROWS, solve
from panelhouse.analysis.tasks import run_tasks

Panel = tuple[int, ...]

_KERNEL_ENTRIES_PER_BLOCK = 25_000_000  # keeps a compiled call under a second
_MAX_PANELS_PER_BLOCK = 500
_PACESETTERS = 2
_LOSS_DECIMALS = 6  # beyond these, hinge losses differ by the solver's tolerance


@dataclass(frozen=True, eq=False)
class Problem:
    """Standardised features by samples. Subject s has the samples `members[bounds[s] : bounds[s + 1]]`."""

    features: Floats
    labels: Floats
    members: Ints
    bounds: Ints

    @classmethod
    def of(cls, values: Floats, is_case: Bools, groups: ArrayLike | None = None) -> Self:
        """Standardise once over all the samples, as `e1071::svm(cross = n)` does."""
        subjects = np.arange(len(values)) if groups is None else numbered(groups, len(values), name="groups")
        if min(len(np.unique(subjects[side])) for side in (is_case, ~is_case)) < 2:
            unit = "samples" if groups is None else "subjects"
            raise AnalysisError(f"Leaving one out needs at least 2 {unit} in each class, and one class has 1.")
        return cls(
            features=standardised_features(values)[0],
            labels=np.where(is_case, 1.0, -1.0),
            members=np.argsort(subjects, kind="stable"),
            bounds=np.concatenate([[0], np.bincount(subjects).cumsum()]),
        )

    @property
    def n(self) -> int:
        """The number of samples."""
        return len(self.labels)


@dataclass(frozen=True)
class Leaders:
    """The candidates that share the best count of correct samples, and the hinge loss of the first."""

    features: Panel
    correct: int
    hinge_loss: float


@dataclass(frozen=True, eq=False)
class _Round:
    """What the blocks of one round share. Each fit starts from `coefficients`.

    In a contest, `fewest_errors` holds the best count so far. Threads see each other's updates, and a
    cluster's workers do not; that changes how much is pruned, but not who wins.
    """

    problem: Problem
    coefficients: Floats
    is_contest: bool
    fewest_errors: Ints


def count_correct(problem: Problem, panels: Ints, *, stage: str, n_jobs: int | None) -> Ints:
    """The exact count of correct samples of each panel, a row of `panels`."""
    shared = _Round(problem, np.zeros(problem.n), False, np.array([problem.n]))
    results = run_tasks(_score_block, shared, _blocks(panels, problem.n), stage=stage, n_jobs=n_jobs)
    return np.concatenate([correct for correct, _ in results])


def best_additions(problem: Problem, panel: Panel, candidates: Ints, *, n_jobs: int | None) -> Leaders:
    """The candidates that give the best score when added to the panel, the preferred one first.

    Ties go to the lower hinge loss on all samples, then to the lower standardised values in sample order, so
    that the order of the columns decides only between identical ones.
    """
    shared = _Round(problem, _coefficients(problem, panel), True, np.array([problem.n]))
    # A feature that follows what the panel leaves unexplained is likely to win. Early winners prune most.
    unexplained = shared.coefficients if panel else problem.labels
    promise = np.abs(problem.features[:, : problem.n] @ unexplained)
    candidates = candidates[np.argsort(-promise[candidates])]
    panels = np.empty((len(candidates), len(panel) + 1), dtype=np.intp)
    panels[:, :-1], panels[:, -1] = panel, candidates

    # The likeliest go first and here, so that every task starts with a count to beat, wherever it runs.
    results = [_score_block(shared, panels[:_PACESETTERS])]
    if blocks := _blocks(panels[_PACESETTERS:], problem.n):
        stage = f"Choosing feature {len(panel) + 1}"
        results += run_tasks(_score_block, shared, blocks, stage=stage, n_jobs=n_jobs)
    correct, losses = map(np.concatenate, zip(*results, strict=True))

    is_best = correct == correct.max()
    tied = candidates[is_best]
    losses = losses[is_best].round(_LOSS_DECIMALS)
    order = np.lexsort((tied, *problem.features[tied].T[::-1], losses))
    return Leaders(tuple(tied[order].tolist()), int(correct.max()), float(losses.min()))


def _coefficients(problem: Problem, panel: Panel) -> Floats:
    """The panel's own fit, from which a fit with one more feature has little way to go."""
    n = problem.n
    if not panel:
        return np.zeros(n)
    distances, kernel = padded_rows(n, n), padded_rows(n, n)
    fill_distances(distances, problem.features, np.array(panel[:-1], dtype=np.intp))
    fill_kernel(kernel, distances, problem.features[panel[-1]], 1.0 / len(panel))
    return solve(kernel[:, :n], problem.labels > 0, tolerance=1e-3).dual_coef


def _blocks(panels: Ints, n: int) -> list[Ints]:
    size = min(max(_KERNEL_ENTRIES_PER_BLOCK // n**2, 1), _MAX_PANELS_PER_BLOCK)
    return [panels[block] for block in slices(len(panels), size)]


def _score_block(shared: _Round, panels: Ints) -> tuple[Ints, Floats]:
    """Each panel's count of correct samples, -1 where it was pruned, and in a contest its hinge loss."""
    problem, n = shared.problem, shared.problem.n
    correct = np.full(len(panels), -1, dtype=np.intp)
    losses = np.full(len(panels), np.nan)
    data = problem.features, problem.labels, problem.members, problem.bounds
    work = np.array(panels, dtype=np.intp), shared.coefficients, shared.is_contest, shared.fewest_errors
    scratch = [padded_rows(rows, n) for rows in (n, n, STATE_ROWS, STATE_ROWS)]
    score_panels(*data, *work, correct, losses, *scratch, np.empty(n, dtype=np.intp))
    return correct, losses
