"""A table that turns the entropy of whole counts into look-ups."""

import numpy as np

from panelhouse.analysis.arrays import Floats


def count_entropies(n: int) -> Floats:
    """t[k] = k log2 k for k up to n. A set of a cases and b controls holds t[a + b] - t[a] - t[b] bits."""
    counts = np.arange(n + 1, dtype=np.float64)
    return counts * np.log2(np.maximum(counts, 1))
