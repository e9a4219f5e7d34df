"""Many markers' sums under a few rows of multipliers.

For so few rows, BLAS spends most of its time on repacking the markers. Here each is read once.
"""

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Floats

_SAMPLES_PER_TILE = 1024
"""Four markers of this many samples stay in a core's nearest cache."""


@njit(cache=True, nogil=True)
def levelled_sums(by_feature: Floats, rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """`rows` times the markers, and `weights` times their squares. Each marker first loses its first value.

    So it loses no digits to its level.
    """
    n_markers, n_samples = by_feature.shape
    # With room for a last, incomplete tile.
    products, squares = np.zeros((len(rows) + 1, n_markers + 3)), np.zeros((len(weights) + 1, n_markers + 3))
    for start in range(0, n_samples, _SAMPLES_PER_TILE):
        width = min(_SAMPLES_PER_TILE, n_samples - start)
        levelled, squared = np.zeros((4, width)), np.zeros((4, width))
        for first in range(0, n_markers, 4):
            for place in range(min(4, n_markers - first)):
                own, level = by_feature[first + place][start:], by_feature[first + place, 0]
                for sample in range(width):
                    value = own[sample] - level
                    levelled[place, sample], squared[place, sample] = value, value * value
            _add_products(levelled, rows, start, products, first)
            _add_products(squared, weights, start, squares, first)
    return products[:-1, :n_markers].copy(), squares[:-1, :n_markers].copy()


@njit(nogil=True, fastmath={"reassoc", "contract"})
def _add_products(tile: Floats, rows: Floats, start: int, totals: Floats, first: int) -> None:
    """Of four markers with two rows at a time, so that six numbers that are read serve eight sums."""
    a, b, c, d = tile[0], tile[1], tile[2], tile[3]
    for row in range(0, len(rows), 2):
        x, y = rows[row][start:], rows[min(row + 1, len(rows) - 1)][start:]
        xa = xb = xc = xd = ya = yb = yc = yd = 0.0
        for sample in range(len(a)):
            xa += x[sample] * a[sample]
            xb += x[sample] * b[sample]
            xc += x[sample] * c[sample]
            xd += x[sample] * d[sample]
            ya += y[sample] * a[sample]
            yb += y[sample] * b[sample]
            yc += y[sample] * c[sample]
            yd += y[sample] * d[sample]
        for place, (of_x, of_y) in enumerate(((xa, ya), (xb, yb), (xc, yc), (xd, yd))):
            totals[row, first + place] += of_x
            totals[row + 1, first + place] += of_y
