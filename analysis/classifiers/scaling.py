"""Centres and scales of training columns. A constant column has an infinite scale, which switches it off."""

import numpy as np

from panelhouse.analysis.arrays import Floats


def range_scaling(values: Floats) -> tuple[Floats, Floats]:
    """Each column's minimum and range."""
    spread = np.ptp(values, axis=0)
    return values.min(axis=0), np.where(spread > 0, spread, np.inf)


def standard_scaling(values: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation (n - 1)."""
    return values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0, ddof=1), np.inf)
