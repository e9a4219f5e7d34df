"""How steeply a sample follows the reference profile.

On the training platform the slope is near 1. Another platform compresses the range, or gives ratios and has no
profile at all. Subtracting the whole reference would then push bright markers down and dim ones up.
"""

from typing import NamedTuple

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, column_blocks
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.tasks import single_threaded

FREE_TILT = 0.2
"""A slope may differ from 1 by this much. Only the excess is taken out."""
STEADY = 0.1
"""The profile is the platform's if the slopes of training samples scatter, and new ones' fall short, by no more."""


class Slopes(NamedTuple):
    """References by samples: the least-squares slope over the features that both have, or 1 if there is none.

    `noise` is the variance of the residuals over that of the reference.
    """

    slopes: Floats
    noise: Floats


@single_threaded()
def slopes_on(references: Floats, values: Floats) -> Slopes:
    is_used = np.isfinite(references)
    levels = np.where(is_used, references, 0.0)
    levels -= levels.sum(axis=1, keepdims=True) / np.maximum(is_used.sum(axis=1, keepdims=True), 1)
    levels *= is_used
    of_levels = [is_used.sum(axis=1), levels.sum(axis=1), np.einsum("rf,rf->r", levels, levels)]
    count, total, squares = (np.repeat(each[:, None], len(values), axis=1).astype(np.float64) for each in of_levels)
    # Where all references use the same features, one row gives the sums for all.
    used = (is_used[:1] if (is_used == is_used[0]).all() else is_used).astype(np.float64)
    sums, products, own_squares = np.zeros((len(used), len(values))), np.zeros_like(total), np.zeros(len(values))
    for block in column_blocks(*values.shape):
        part, own_levels = values[:, block].T, levels[:, block]
        is_known = np.isfinite(part)
        if not is_known.all():
            part, is_gap = np.where(is_known, part, 0.0), (~is_known).astype(np.float64)
            count -= used[:, block] @ is_gap
            total -= own_levels @ is_gap
            squares -= own_levels**2 @ is_gap
        sums += used[:, block] @ part
        products += own_levels @ part
        own_squares += np.einsum("fs,fs->s", part, part)
    spread = count * squares - total**2
    has_slope = (count > 1) & (spread > 1e-9 * count**2)
    spread = np.where(has_slope, spread, np.inf)
    slopes = (count * products - total * sums) / spread
    return Slopes(np.where(has_slope, slopes, 1.0), (count * own_squares - sums**2) / spread - slopes**2)


def tilts(slopes: Floats) -> Floats:
    """The part of each slope that is taken out."""
    return slopes - np.clip(slopes, 1 - FREE_TILT, 1 + FREE_TILT)


def are_steady(found: Slopes, cohort: Cohort, is_train: Bools) -> Bools:
    """For each split. Where the reference is mostly disease, the slopes scatter.

    Where it is mostly the training samples' own noise, as in centred data, theirs are near 1 and any other's is less.
    """
    slopes, n_train = found.slopes, is_train.sum(axis=1)
    share_of_noise = np.where(is_train, found.noise, 0.0).sum(axis=1) / n_train / np.maximum(n_train - 1, 1)
    parts = [cohort.strata == name for name in cohort.stratum_names()] if cohort.is_pooled else [True]
    squares = np.zeros(len(is_train))
    for part in parts:
        counted = is_train & part
        means = (slopes * counted).sum(axis=1, keepdims=True) / np.maximum(counted.sum(axis=1, keepdims=True), 1)
        squares += ((slopes - means) ** 2 * counted).sum(axis=1)
    return np.asarray((squares <= STEADY**2 * (n_train - len(parts))) & (share_of_noise <= STEADY))
