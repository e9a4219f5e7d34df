"""The score that the searches of Long et al. 2016 maximise, for given panels."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y

from panelhouse.analysis.cohort import Floats
from panelhouse.analysis.svm.inputs import column_indices, two_classes
from panelhouse.analysis.svm.scoring import Problem, panel_correct
from panelhouse.analysis.tasks import run_tasks


def svm_loocv_accuracy(
    X: ArrayLike,
    y: ArrayLike,
    panels: Iterable[Iterable[int]],
    *,
    groups: ArrayLike | None = None,
    n_jobs: int | None = None,
) -> Floats:
    """One leave-one-out accuracy per panel (a list of column indices), as `e1071::svm(x, y, cross = n)` gives.

    With `groups`, all the samples of a subject are left out together.
    """
    values, labels = check_X_y(X, y, dtype=np.float64, ensure_all_finite="allow-nan")
    columns = [column_indices(panel, values.shape[1], name="A panel") for panel in panels]
    problem = Problem.of(values, two_classes(labels)[1], groups)
    return (
        np.array(run_tasks(panel_correct, problem, columns, stage="Scoring panels", n_jobs=n_jobs))
        / problem.n
    )
