"""What is learned about each marker without the labels: a robust scale, and its standing among the others."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelhouse.analysis.cohort import Floats

# The mean absolute deviation of normal values clipped at 5% and 95% is 0.756 standard deviations, so the
# scale is about 1.5 standard deviations: asinh is nearly linear within it and logarithmic far beyond it.
SCALE_PER_DEVIATION = 2.0
CLIPPED_SHARE = 0.05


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

        cut = np.round(CLIPPED_SHARE * last).astype(np.intp)
        low, high = (np.nan_to_num(ordered[rows, end] - center)[:, None] for end in (cut, last - cut))
        clipped = np.clip(deviations, low, high, out=ordered)
        typical = np.abs(clipped, out=clipped).sum(axis=1) / (last + 1)
        shift = deviations.mean(axis=1)
        spread = np.sqrt(np.maximum(np.einsum("ms,ms->m", deviations, deviations) / len(values) - shift**2, 0))
        # A marker that is at its detection limit in nearly all samples has no clipped deviation.
        scale = SCALE_PER_DEVIATION * np.where(typical > 0, typical, np.where(spread > 0, spread, 1.0))

        deviations /= scale[:, None]
        unit = float(np.median(spread)) or float(spread.max()) or 1.0
        standing = np.array([_centred_ranks(moment / unit) for moment in (center + shift, spread)])
        return cls(center, scale, np.arcsinh(deviations, out=deviations), standing)


def _centred_ranks(values: Floats) -> Floats:
    # Rounding makes standardised markers tie, where rounding errors would otherwise rank them.
    _, place, counts = np.unique(values.round(3), return_inverse=True, return_counts=True)
    return ((counts.cumsum() - counts / 2) / len(values) - 0.5)[place]
