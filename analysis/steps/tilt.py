"""How steeply a sample follows the reference profile.

On the training platform the slope is near 1. Another platform compresses the range, or gives ratios and has no
profile at all. Subtracting the whole reference would then push bright markers down and dim ones up.
"""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.tasks import single_threaded

FREE_TILT = 0.2
"""A slope may differ from 1 by this much. Only the excess is taken out."""
STEADY = 0.1
"""The most that the slopes of one cohort's training samples may scatter, for the profile to be the platform's."""


@single_threaded()
def slopes_on(references: Floats, values: Floats) -> Floats:
    """References by samples: the least-squares slope over the features that both have, or 1 if there is none."""
    is_used, is_known = np.isfinite(references), np.isfinite(values)
    levels = np.where(is_used, references, 0.0)
    levels = is_used * (levels - levels.sum(axis=1, keepdims=True) / np.maximum(is_used.sum(axis=1, keepdims=True), 1))
    powers = np.vstack([is_used, levels, levels**2])
    if is_known.all():
        count, total, squares = np.split(powers.sum(axis=1, keepdims=True), 3)
    else:
        count, total, squares = np.split(powers @ is_known.T.astype(np.float64), 3)
        values = np.where(is_known, values, 0.0)
    sums, products = np.split(powers[: 2 * len(references)] @ values.T, 2)
    spread = count * squares - total**2
    has_slope = spread > 1e-9 * count**2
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
