"""Setting a model's levels for a new lab from a few of its samples of known status."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, moments
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.models.shift import Distribution
from panelhouse.analysis.vocabulary import Aim

KEPT_SEPARATION = 0.6
"""The share of its training difference between the classes that a marker is expected to keep in another lab."""
LEAST_DRIFT = 0.02


def reference_offsets(training: Distribution, values: Floats, is_case: Bools, cut: Cut | None) -> Floats:
    """How much higher each marker lies in the references' lab than in training. Controls alone suffice.

    Few references are noisy, so their means are weighed against the frozen levels by James and Stein's (1961) rule:
    they count as far as they have moved by more than chance. A cut for a specificity is tied to the controls, and
    one for a sensitivity to the cases. Any other lies between the classes, which are expected to be closer than in
    training.
    """
    half_gap = (training.case_mean - training.control_mean) / 2
    side = np.where(is_case, 1.0, -1.0)[:, None]
    count, moved, _ = moments(values - (training.control_mean + half_gap) - side * half_gap)
    anchors = {Aim.SENSITIVITY: 1.0, Aim.SPECIFICITY: -1.0}
    anchor = anchors.get(cut.aim, 0.0) if cut else 0.0
    moved += (1 - KEPT_SEPARATION) * half_gap * (side.mean() - anchor)

    is_judged = (count > 0) & (training.sd > 0)
    if not is_judged.any():
        return moved
    noise = 1 / np.maximum(count, 1)
    drift = max(float(np.mean((moved[is_judged] / training.sd[is_judged]) ** 2 - noise[is_judged])), LEAST_DRIFT)
    return (count > 0) * drift / (drift + noise) * moved
