"""Each feature's class means and AUC, without its gaps."""

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Bools, Floats, column_blocks
from panelhouse.analysis.sorting import sorted_by_feature
from panelhouse.analysis.tasks import run_tasks


def describe_classes(values: Floats, is_case: Bools) -> Floats:
    """Five rows: the counts of cases and controls, their means, and the AUC. NaN where a class has no value."""
    parts = [values[:, block] for block in column_blocks(*values.shape)]
    return np.vstack(run_tasks(_describe_block, is_case, parts, stage="Describing features", local=True)).T


def _describe_block(is_case: Bools, values: Floats) -> Floats:
    cases = sorted_by_feature(values[is_case])
    controls = sorted_by_feature(values[~is_case])
    described = np.full((values.shape[1], 5), np.nan)
    _describe(cases, controls, described)
    return described


@njit(cache=True, nogil=True)
def _describe(cases: Floats, controls: Floats, described: Floats) -> None:
    """Each feature's values are sorted, gaps last, so one pass counts the controls below each case."""
    for feature in range(len(cases)):
        own, others = without_gaps(cases[feature]), without_gaps(controls[feature])
        described[feature, 0], described[feature, 1] = len(own), len(others)
        if len(own):
            described[feature, 2] = own.mean()
        if len(others):
            described[feature, 3] = others.mean()
        if len(own) and len(others):
            described[feature, 4] = _wins(own, others) / (len(own) * len(others))


@njit(cache=True, nogil=True, inline="always")
def without_gaps(ordered: Floats) -> Floats:
    """Of sorted values, whose gaps come last."""
    count = len(ordered)
    while count and np.isnan(ordered[count - 1]):
        count -= 1
    return ordered[:count]


@njit(cache=True, nogil=True, inline="always")
def _wins(cases: Floats, controls: Floats) -> float:
    below = up_to = doubled = 0
    for value in cases:
        while below < len(controls) and controls[below] < value:
            below += 1
        up_to = max(up_to, below)
        while up_to < len(controls) and controls[up_to] == value:
            up_to += 1
        doubled += below + up_to
    return doubled / 2
