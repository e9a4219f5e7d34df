"""What is learned about each marker without the labels: a robust scale, and its standing among the others."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Floats

# For normal values the scale is 1.5 standard deviations. asinh is nearly linear within it and logarithmic beyond.
SCALE_PER_IQR = 1.1
# The floor of the scale, for markers that are at their detection limit in most samples.
SCALE_PER_MEAN_DEVIATION = 0.15


@dataclass(frozen=True)
class Markers:
    """`scaled` is markers by samples: `asinh((value - center) / scale)`, and 0 at a gap.

    `standing` is 2 by markers: the ranks of their means and standard deviations, from -0.5 to 0.5.
    """

    center: Floats
    scale: Floats
    scaled: Floats
    standing: Floats

    @classmethod
    def learn(cls, values: Floats) -> Self:
        """From samples by markers, with NaN for gaps."""
        deviations = np.array(values.T, order="C")
        gaps = np.isnan(deviations)
        ordered = np.sort(deviations, axis=1)
        rows, last = np.arange(len(ordered)), np.maximum((~gaps).sum(axis=1) - 1, 0)
        center = np.nan_to_num((ordered[rows, last // 2] + ordered[rows, (last + 1) // 2]) / 2)
        deviations -= center[:, None]
        deviations[gaps] = 0.0

        cut = np.round(last / 4).astype(np.intp)
        quartile_range = np.nan_to_num(ordered[rows, last - cut] - ordered[rows, cut])
        mean_deviation = np.abs(deviations, out=ordered).mean(axis=1)
        scale = np.maximum(SCALE_PER_IQR * quartile_range, SCALE_PER_MEAN_DEVIATION * mean_deviation)
        scale[scale == 0] = 1.0

        shift = deviations.mean(axis=1)
        spread = np.sqrt(np.maximum(np.einsum("ms,ms->m", deviations, deviations) / len(values) - shift**2, 0))
        unit = float(np.median(spread)) or float(spread.max()) or 1.0
        standing = np.array([_centred_ranks(moment / unit) for moment in (center + shift, spread)])
        deviations /= scale[:, None]
        return cls(center, scale, np.arcsinh(deviations, out=deviations), standing)


def _centred_ranks(values: Floats) -> Floats:
    # Rounding makes standardised markers tie, where rounding errors would otherwise rank them.
    _, place, counts = np.unique(values.round(3), return_inverse=True, return_counts=True)
    return ((counts.cumsum() - counts / 2) / len(values) - 0.5)[place]
