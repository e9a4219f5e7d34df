"""How steeply a sample follows the reference profile.

On the training platform the slope is near 1. Another platform compresses the range, or gives ratios and has no
profile at all. Subtracting the whole reference would then push bright markers down and dim ones up.
"""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, column_blocks
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.tasks import single_threaded

FREE_TILT = 0.2
"""A slope may differ from 1 by this much. Only the excess is taken out."""
STEADY = 0.1
"""The most that the slopes of one cohort's training samples may scatter, for the profile to be the platform's."""


@single_threaded()
def slopes_on(references: Floats, values: Floats) -> Floats:
    """References by samples: the least-squares slope over the features that both have, or 1 if there is none."""
    is_used = np.isfinite(references)
    levels = np.where(is_used, references, 0.0)
    levels -= levels.sum(axis=1, keepdims=True) / np.maximum(is_used.sum(axis=1, keepdims=True), 1)
    levels *= is_used
    powers = np.vstack([is_used, levels, levels**2])
    of_levels = np.repeat(powers.sum(axis=1, keepdims=True), len(values), axis=1)
    of_values = np.zeros((2 * len(references), len(values)))
    for block in column_blocks(*values.shape):
        part = values[:, block].T
        is_known = np.isfinite(part)
        if not is_known.all():
            of_levels -= powers[:, block] @ (~is_known).astype(np.float64)
            part = np.where(is_known, part, 0.0)
        of_values += powers[: len(of_values), block] @ part
    count, total, squares = np.split(of_levels, 3)
    sums, products = np.split(of_values, 2)
    spread = count * squares - total**2
    has_slope = (count > 1) & (spread > 1e-9 * count**2)
    return np.where(has_slope, (count * products - total * sums) / np.where(has_slope, spread, 1.0), 1.0)


def tilts(slopes: Floats) -> Floats:
    """The part of each slope that is taken out."""
    return slopes - np.clip(slopes, 1 - FREE_TILT, 1 + FREE_TILT)


def are_steady(slopes: Floats, cohort: Cohort, is_train: Bools) -> Bools:
    """For each split. Where the reference is mostly noise or disease, as in centred data, the slopes scatter."""
    parts = [cohort.strata == name for name in cohort.stratum_names()] if cohort.is_pooled else [True]
    squares = np.zeros(len(is_train))
    for part in parts:
        counted = is_train & part
        means = (slopes * counted).sum(axis=1, keepdims=True) / np.maximum(counted.sum(axis=1, keepdims=True), 1)
        squares += ((slopes - means) ** 2 * counted).sum(axis=1)
    return np.asarray(squares <= STEADY**2 * (is_train.sum(axis=1) - len(parts)))
