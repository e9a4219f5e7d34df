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
        for first in range(0, n_markers, 4):
            _add_products(by_feature, first, start, rows, False, products)
            _add_products(by_feature, first, start, weights, True, squares)
    return products[:-1, :n_markers].copy(), squares[:-1, :n_markers].copy()


@njit(nogil=True, fastmath={"reassoc", "contract"})
def _add_products(by_feature: Floats, first: int, start: int, rows: Floats, is_squared: bool, totals: Floats) -> None:
    """Of a tile of four markers with two rows at a time, so that six numbers that are read serve eight sums."""
    last = len(by_feature) - 1
    a, b = by_feature[first], by_feature[min(first + 1, last)]
    c, d = by_feature[min(first + 2, last)], by_feature[min(first + 3, last)]
    level_a, level_b, level_c, level_d = a[0], b[0], c[0], d[0]
    a, b, c, d = a[start:], b[start:], c[start:], d[start:]
    for row in range(0, len(rows), 2):
        x, y = rows[row][start:], rows[min(row + 1, len(rows) - 1)][start:]
        xa = xb = xc = xd = ya = yb = yc = yd = 0.0
        for sample in range(min(_SAMPLES_PER_TILE, len(a))):
            of_a = _levelled(a[sample], level_a, is_squared)
            of_b = _levelled(b[sample], level_b, is_squared)
            of_c = _levelled(c[sample], level_c, is_squared)
            of_d = _levelled(d[sample], level_d, is_squared)
            xa += x[sample] * of_a
            xb += x[sample] * of_b
            xc += x[sample] * of_c
            xd += x[sample] * of_d
            ya += y[sample] * of_a
            yb += y[sample] * of_b
            yc += y[sample] * of_c
            yd += y[sample] * of_d
        for place, (of_x, of_y) in enumerate(((xa, ya), (xb, yb), (xc, yc), (xd, yd))):
            totals[row, first + place] += of_x
            totals[row + 1, first + place] += of_y


@njit(nogil=True, fastmath=False)  # so that the level is taken off first
def _levelled(value: float, level: float, is_squared: bool) -> float:
    difference = value - level
    return difference * difference if is_squared else difference
