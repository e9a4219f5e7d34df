"""The score that the searches of Long et al. 2016 maximise, for given panels."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.inputs import column_indices, refusing_bad_input, two_classes
from panelhouse.analysis.svm.scoring import Problem, count_correct


def svm_loocv_accuracy(
    X: ArrayLike,
    y: ArrayLike,
    panels: Iterable[Iterable[int]],
    *,
    groups: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Floats:
    """One leave-one-out accuracy per panel, as `e1071::svm(x, y, cross = n)` gives.

    A panel is a list of column indices. With `groups`, all the samples of a subject are left out together.
    """
    with refusing_bad_input("The SVM"):
        values, labels = check_X_y(X, y, dtype=np.float64, ensure_all_finite="allow-nan")
    chosen = [column_indices(panel, values.shape[1], name="A panel") for panel in panels]
    if not all(chosen):
        raise AnalysisError(f"Panel {chosen.index(())} is empty. Give each panel at least one column index.")
    used = np.array(sorted(set().union(*chosen)), dtype=np.intp)
    problem = Problem.of(values[:, used], two_classes(labels)[1], groups)
    sizes = np.array([len(panel) for panel in chosen])
    correct = np.empty(len(chosen))
    for size in np.unique(sizes):
        places = np.flatnonzero(sizes == size)
        alike = np.searchsorted(used, [chosen[place] for place in places])
        correct[places] = count_correct(problem, alike, stage=f"Scoring panels of {size}", n_jobs=n_jobs)
    return correct / problem.n
