"""Each marker's term in the score: its scaled value, or a V where one class lies on both sides of the other."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.auto.design import Design, dot

BAND_LEVEL = 0.05
# A fixed panel usually comes out of a search, so its few markers are held to the level of this many tests.
FEWEST_BAND_TESTS = 100
ARM_Z = 2.75


@dataclass(frozen=True)
class Shapes:
    """A scaled value t and its size |t|, markers by samples, with the products that every fold needs."""

    scaled: Floats
    sizes: Floats
    squares: Floats
    signed_squares: Floats

    @classmethod
    def of(cls, scaled: Floats) -> Self:
        """From the scaled values."""
        sizes = np.abs(scaled)
        return cls(scaled, sizes, scaled * scaled, scaled * sizes)


@dataclass(frozen=True)
class Terms:
    """The term `slope * t + bend * |t|` of each marker has unit variance, and this correlation with the label.

    A marker that is constant in the training samples has zeros throughout.
    """

    scaled: Floats
    slope: Floats
    bend: Floats
    correlation: Floats

    def take(self, markers: Ints) -> Self:
        """These markers only."""
        return type(self)(*(getattr(self, field.name)[markers] for field in fields(self)))

    def values(self) -> Floats:
        """Markers by samples."""
        return self.slope[:, None] * self.scaled + self.bend[:, None] * np.abs(self.scaled)


def learn_terms(shapes: Shapes, design: Design, is_banded: Bools | None = None) -> Terms:
    """Regress the label on t, and on |t| as well for banded markers. Those are found unless they are given.

    A marker is banded if |t| adds to t at a family-wise level of 5%, and both arms of the V point one way.
    """
    mean_t, mean_size = dot(shapes.scaled, design.means), dot(shapes.sizes, design.means)
    squares = np.einsum("ms,s->m", shapes.squares, design.weights)
    var_t, var_size = squares - (mean_t**2).sum(axis=1), squares - (mean_size**2).sum(axis=1)
    shared = np.einsum("ms,s->m", shapes.signed_squares, design.weights) - (mean_t * mean_size).sum(axis=1)

    # Gram-Schmidt: t, then the part of |t| that t leaves. Either can be nothing but rounding error.
    per_t = _inverse_root(var_t, 1e-9 * squares)
    overlap = shared * per_t
    per_rest = _inverse_root(var_size - overlap**2, 1e-9 * squares)
    linear = design.with_label(shapes.scaled) * per_t
    extra = (design.with_label(shapes.sizes) - overlap * linear) * per_rest
    bend = extra * per_rest
    slope = (linear - bend * overlap) * per_t

    both = np.hypot(linear, extra)
    if is_banded is None:
        partial = extra * _inverse_root(1 - linear**2, 1e-9)
        hurdle = -ndtri(BAND_LEVEL / 2 / max(len(linear), FEWEST_BAND_TESTS))
        is_banded = (np.abs(design.z_scores(partial)) > hurdle) & (np.abs(bend) > np.abs(slope))
        if is_banded.any():
            is_banded[is_banded] = _has_two_arms(shapes.scaled[is_banded], np.sign(bend[is_banded]), design)
    per_both = _inverse_root(both**2, 0.0)
    return Terms(
        shapes.scaled,
        np.where(is_banded, slope * per_both, per_t),
        np.where(is_banded, bend * per_both, 0.0),
        np.where(is_banded, both, linear),
    )


def _has_two_arms(scaled: Floats, direction: Floats, design: Design) -> Bools:
    """Whether a rank test on each side of the median finds the outer class further out.

    Least squares alone would take a marker with one arm and a single stray sample for a band.
    """
    confirmed = np.ones(len(scaled), dtype=bool)
    for outward in (scaled, -scaled):
        weights = (outward >= 0) * design.weights
        count = np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        ranks, label = (
            rows - (weights * rows).sum(axis=1, keepdims=True) / count
            for rows in (rankdata(outward, axis=1), design.is_case)
        )
        variance = (weights * ranks**2).sum(axis=1) * (weights * label**2).sum(axis=1) / count[:, 0]
        confirmed &= direction * (weights * ranks * label).sum(axis=1) * _inverse_root(variance, 1e-9) > ARM_Z
    return confirmed


def _inverse_root(variance: Floats, negligible: Floats | float) -> Floats:
    return np.where(variance > negligible, variance, np.inf) ** -0.5
