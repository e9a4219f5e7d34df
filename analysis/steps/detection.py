"""Telling gaps that lie below the limit of detection from gaps that fall anywhere."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Ints, column_blocks, moments
from panelhouse.analysis.blocks import means_in_splits, split_batches
from panelhouse.analysis.tasks import single_threaded

CORRELATION = -0.2
ASSAY_Z = 3.0
FEATURE_Z = 2.58
FEW = 3


@single_threaded()
def assay_loses_dim_values(values: Floats, is_train: Bools) -> Bools:
    """For each split: whether, in its training samples, the dimmer features clearly have more gaps."""
    is_low = np.zeros(len(is_train), dtype=bool)
    blocks = [block for block in column_blocks(*values.shape) if np.isnan(values[:, block]).any()]
    for batch in split_batches(len(is_train), values.shape[1]) if blocks else ():
        levels = means_in_splits(values, is_train[batch])
        weights, gaps = is_train[batch].astype(np.float64), np.zeros_like(levels)
        for block in blocks:
            gaps[:, block] = weights @ np.isnan(values[:, block]).astype(np.float64)
        is_low[batch] = list(map(_fall_together, levels, gaps))
    return is_low


@single_threaded()
def features_lose_dim_values(values: Floats, groups: Ints) -> Bools:
    """For each column: whether its gaps gather in a group whose measured values are lower, or too few to tell."""
    is_gap, is_low = np.isnan(values), np.zeros(values.shape[1], dtype=bool)
    if not is_gap.any():
        return is_low
    is_member = groups == np.flatnonzero(np.bincount(groups))[:, None]
    counts = is_member.astype(np.float64) @ is_gap.astype(np.float64)
    total = counts.sum(axis=0)
    share = total / len(values)
    for inside, count in zip(is_member, counts, strict=True) if len(is_member) > 1 else ():
        n_inside, n_outside = inside.sum(), (~inside).sum()
        excess = count / n_inside - (total - count) / n_outside
        error = np.sqrt(share * (1 - share) * (1 / n_inside + 1 / n_outside))
        gathered = np.flatnonzero(excess > FEATURE_Z * error)
        if len(gathered):
            n_measured, level, _ = moments(values[:, gathered][inside])
            is_low[gathered] |= (n_measured < FEW) | (level < moments(values[:, gathered][~inside])[1])
    return is_low


def _fall_together(levels: Floats, gaps: Floats) -> bool:
    is_known = np.isfinite(levels)
    levels, gaps = levels[is_known], gaps[is_known]
    if not (len(levels) and np.ptp(levels) and np.ptp(gaps)):
        return False
    standard = [(each - each.mean()) / each.std() for each in (levels, gaps)]
    correlation = np.mean(standard[0] * standard[1])
    return bool(correlation < min(CORRELATION, -ASSAY_Z / np.sqrt(len(levels) - 1)))
