"""One panel's SVM on many training sets in one compiled loop."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, slices
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.svm.compiled import compiled, padded_rows
from panelhouse.analysis.svm.radial import fill_distances, fill_kernel, standardise
from panelhouse.analysis.svm.solver import STATE_ROWS, TOLERANCE, alpha, intercept, polish, start

_KERNEL_ENTRIES_PER_CALL = 20_000_000


def split_scores(values: Floats, is_case: Bools, is_train: Bools) -> Floats:
    """Every sample's decision value in each split, from `RadialSVM` fitted on that split's training rows.

    `values` is splits by samples by features, and may be a broadcast view. `is_train` is splits by samples.
    """
    splits, n, size = values.shape
    is_case, is_train = np.asarray(is_case, dtype=bool), np.asarray(is_train, dtype=bool)
    if is_case.shape != (n,) or is_train.shape != (splits, n) or not size:
        raise AnalysisError(
            f"Values of shape {values.shape} need at least one feature, {n} labels and a {splits} by {n} "
            f"training mask, not {is_case.shape} and {is_train.shape}."
        )
    if not ((is_train & is_case).any(axis=1) & (is_train & ~is_case).any(axis=1)).all():
        raise AnalysisError("A split trains on one class only. Put cases and controls in every training set.")
    counts = is_train.sum(axis=1)
    most = counts.max(initial=0)
    orders = np.argsort(~is_train, axis=1, kind="stable")
    labels = np.where(is_case, 1.0, -1.0)
    matrices = padded_rows(most, n), padded_rows(most, n)
    work = padded_rows(size, n), padded_rows(STATE_ROWS, most), padded_rows(3, n), np.empty((2, size))
    scores = np.empty((splits, n))
    batch = max(1, _KERNEL_ENTRIES_PER_CALL // (n * n * size))
    for part in slices(splits, batch):
        block = np.array(values[part], dtype=np.float64, order="C")
        if not np.isfinite(block).all():
            raise AnalysisError("The panel's values hold a gap or an infinity. Impute them before fitting.")
        _score(
            block,
            labels,
            np.ascontiguousarray(orders[part]),
            counts[part],
            scores[part],
            *matrices,
            *work,
            np.arange(size - 1),
        )
    return scores


@compiled
def _score(
    values: Floats,
    labels: Floats,
    orders: Ints,
    counts: Ints,
    scores: Floats,
    distances: Floats,
    kernel: Floats,
    features: Floats,
    state: Floats,
    vectors: Floats,
    moments: Floats,
    stem: Ints,
) -> None:
    """Each order lists a split's training samples first, so the solver sees the kernel's top left corner."""
    splits, n, size = values.shape
    ordered_labels, zeros, decisions = vectors[0], vectors[1], vectors[2]
    for split in range(splits):
        count = counts[split]
        for t in range(n):
            ordered_labels[t] = labels[orders[split, t]]
            for f in range(size):
                features[f, t] = values[split, orders[split, t], f]
        for t in range(n, features.shape[1]):
            for f in range(size):
                features[f, t] = 0.0
        standardise(features, count, moments[0], moments[1])
        fill_distances(distances[:count], features, stem)
        fill_kernel(kernel[:count], distances, features[size - 1], 1.0 / size)
        start(kernel, state, ordered_labels[:count], zeros, 1.0)
        polish(kernel, state, TOLERANCE)
        offset = intercept(state)
        for t in range(len(decisions)):
            decisions[t] = offset
        for i in range(count):
            coefficient = ordered_labels[i] * alpha(state, i, ordered_labels[i])
            for t in range(len(decisions)):
                decisions[t] += coefficient * kernel[i, t]
        for t in range(n):
            scores[split, orders[split, t]] = decisions[t]
