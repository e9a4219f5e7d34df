"""Measured values to the scale on which they are analysed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelhouse.analysis.arrays import Floats, column_medians
from panelhouse.analysis.cohort import Cohort, Samples, Some
from panelhouse.analysis.steps.base import Recipe, Step
from panelhouse.analysis.vocabulary import Scale

WHOLE_ASSAY = 100
"""Fewer features are a targeted panel."""

SENTENCES = {
    Scale.LOG2: "Values were taken to log2.",
    Scale.FLOOR_LOG2: "Values below 1 were set to 1 and all were taken to log2.",
    Scale.COUNTS: "Read counts were taken to log2 counts per million (Law et al. 2014).",
    Scale.NONE: "Values were used on the scale on which they were loaded.",
}


@dataclass(frozen=True)
class Rescale(Step):
    """It learns nothing from samples, so it runs once, as values are read, and not in each fold.

    `log2` leaves minus infinity for zeros and negatives, since their floor is learned from training samples.
    `floor-log2` is Long et al.'s rule, and `counts` gives log2 counts per million as in voom (Law et al. 2014).
    """

    name = "scale"

    scale: Scale

    @classmethod
    def fit(cls, train: Cohort, recipe: Recipe) -> Self:
        return cls(train.scale)

    def apply(self, samples: Samples) -> Floats:
        return self.in_place(samples.values.copy(), samples.library_sizes)

    def in_place(self, values: Floats, library_sizes: Floats | None = None) -> Floats:
        """Convert samples-by-features `values` without a copy."""
        if self.scale == Scale.NONE:
            return values
        np.maximum(values, 1.0 if self.scale == Scale.FLOOR_LOG2 else 0.0, out=values)
        if self.scale == Scale.COUNTS:
            assert library_sizes is not None
            values += 0.5
            values *= 1e6 / (np.maximum(library_sizes, 0.0)[:, None] + 1.0)
        with np.errstate(divide="ignore"):
            return np.log2(values, out=values)

    @classmethod
    def sentence(cls, train: Cohort, recipe: Recipe) -> str:
        return SENTENCES[train.scale]


def zero_counts(library_sizes: Floats) -> Floats:
    """What no reads become in each sample, on the scale `counts`."""
    return Rescale(Scale.COUNTS).in_place(np.zeros((len(library_sizes), 1)), library_sizes)[:, 0]


def shares_unit(markers: Samples, scale: Scale, levels: Floats) -> bool:
    """Whether markers are in the unit of others that have these `levels` on `scale`, though only one took logarithms.

    The values that were left as they are then lie nearer to the other side's logarithms once theirs are taken too.
    """
    if (markers.scale == Scale.NONE) == (scale == Scale.NONE) or Scale.COUNTS in (markers.scale, scale):
        return False
    is_measured = np.isfinite(markers.values).any(axis=0)
    own, levels = column_medians(markers.values)[is_measured], levels[is_measured]
    plain, logarithms = (own, levels) if markers.scale == Scale.NONE else (levels, own)
    if not len(plain) or (plain < 0).any():
        return False
    with np.errstate(divide="ignore"):
        return bool(np.median(np.abs(np.log2(plain) - logarithms)) < np.median(np.abs(plain - logarithms)))


def rescaled(samples: Some, scale: Scale) -> Some:
    """Samples on log2 or as measured, on another of the scales that need no library size."""
    measured = samples.values.copy() if samples.scale == Scale.NONE else np.exp2(samples.values)
    return replace(samples, values=Rescale(scale).in_place(measured), scale=scale)
