"""Telling gaps that lie below the limit of detection from gaps that fall anywhere."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, means_in_splits, moments

CORRELATION = -0.2
ASSAY_Z = 3.0
FEATURE_Z = 2.58
FEW = 3


def assay_loses_dim_values(values: Floats, is_train: Bools) -> Bools:
    """For each split: whether, in its training samples, the dimmer features clearly have more gaps."""
    is_gap = np.isnan(values)
    if not is_gap.any():
        return np.zeros(len(is_train), dtype=bool)
    splits = zip(means_in_splits(values, is_train), means_in_splits(is_gap.astype(np.float64), is_train), strict=True)
    return np.array([_fall_together(levels, shares) for levels, shares in splits])


def features_lose_dim_values(values: Floats, groups: Ints) -> Bools:
    """For each column: whether its gaps gather in a group whose measured values are lower, or too few to tell."""
    is_gap, is_low = np.isnan(values), np.zeros(values.shape[1], dtype=bool)
    gappy = np.flatnonzero(is_gap.any(axis=0))
    values, is_gap = values[:, gappy], is_gap[:, gappy]
    share = is_gap.mean(axis=0)
    for group in np.unique(groups):
        inside = groups == group
        if inside.all():
            continue
        excess = is_gap[inside].mean(axis=0) - is_gap[~inside].mean(axis=0)
        error = np.sqrt(share * (1 - share) * (1 / inside.sum() + 1 / (~inside).sum()))
        n_measured, level, _ = moments(values[inside])
        is_lower = (n_measured < FEW) | (level < moments(values[~inside])[1])
        is_low[gappy] |= (excess > FEATURE_Z * error) & is_lower
    return is_low


def _fall_together(levels: Floats, shares: Floats) -> bool:
    is_known = np.isfinite(levels)
    levels, shares = levels[is_known], shares[is_known]
    if not (len(levels) and np.ptp(levels) and np.ptp(shares)):
        return False
    standard = [(each - each.mean()) / each.std() for each in (levels, shares)]
    correlation = np.mean(standard[0] * standard[1])
    return bool(correlation < min(CORRELATION, -ASSAY_Z / np.sqrt(len(levels) - 1)))
