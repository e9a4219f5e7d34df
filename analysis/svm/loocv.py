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
    """Score panels by leave-one-out accuracy, as `e1071::svm(x, y, cross = n)` does.

    Parameters
    ----------
    X
        Samples by features. A gap (NaN) takes its column's median.
    y
        Any two labels.
    panels
        Lists of column indices.
    groups
        Each sample's subject. All the samples of a subject are left out together.
    n_jobs
        Threads, by default every core. The result does not depend on it.

    Returns
    -------
    numpy.ndarray
        One accuracy for each panel.

    Examples
    --------
    >>> from panelhouse.analysis import svm_loocv_accuracy
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(n_samples=60, n_features=30, random_state=0)  # synthetic
    >>> svm_loocv_accuracy(X, y, [[0], [0, 1]])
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
