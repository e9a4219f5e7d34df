"""Measured values to the scale on which they are analysed. Each sample is converted by itself."""

import numpy as np

from panelhouse.analysis.cohort import Floats


def to_scale(values: Floats, scale: str, library_sizes: Floats) -> Floats:
    """Convert samples-by-features `values` in place.

    `log2` leaves minus infinity for zeros and negatives, since their floor is learned from training samples.
    `floor-log2` is Long et al.'s rule, and `counts` gives log2 counts per million as in voom (Law et al. 2014).
    """
    if scale == "none":
        return values
    np.maximum(values, 1.0 if scale == "floor-log2" else 0.0, out=values)
    if scale == "counts":
        values += 0.5
        values *= 1e6 / (np.maximum(library_sizes, 0.0)[:, None] + 1.0)
    with np.errstate(divide="ignore"):
        return np.log2(values, out=values)
