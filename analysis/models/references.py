"""Setting a model's levels and fills for a new lab from a few of its samples of known status."""

from dataclasses import replace

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, moments
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.models.model import Model
from panelhouse.analysis.models.shift import Distribution
from panelhouse.analysis.steps.impute import Impute
from panelhouse.analysis.vocabulary import Aim

KEPT_SEPARATION = 0.6
"""The share of its training difference between the classes that a marker is expected to keep in another lab."""
LEAST_DRIFT = 0.02


def for_lab(
    model: Model, training: Distribution, class_sizes: tuple[int, int], values: Floats, is_case: Bools, cut: Cut | None
) -> Model:
    """`values` are the references' markers, with their gaps. `class_sizes` count training's cases and controls."""
    shifted = model.shifted(reference_offsets(training, values, is_case, cut))
    *steps, impute = shifted.pipeline.marker_steps
    assert isinstance(impute, Impute)
    usual = 1 - np.array([training.n_cases, training.n_controls]) / np.array(class_sizes)[:, None]
    fills = _raised_fills(impute.fills, training, usual, np.isnan(values), is_case)
    return replace(shifted, pipeline=replace(shifted.pipeline, marker_steps=(*steps, Impute(fills))))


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


def _raised_fills(fills: Floats, training: Distribution, usual: Floats, is_gap: Bools, is_case: Bools) -> Floats:
    """In a lab that detects fewer values, most gaps are values that training would have measured.

    So a fill below the training range moves towards the lower class's mean, by the share of the gaps that are new.
    `usual` are the shares of gaps in training's cases and controls. The excess is weighed as the offsets are.
    """
    is_low = fills < training.minimum
    if not is_low.any():
        return fills
    seen = is_gap.mean(axis=0)
    expected = np.where(is_case[:, None], usual[0], usual[1]).mean(axis=0)
    excess = np.maximum(seen - expected, 0) * is_low
    share = (seen + expected) / 2
    noise = share * (1 - share) / len(is_gap)
    drift = float(np.mean(excess**2 - noise, where=is_low))
    if drift <= 0:
        return fills
    new = excess * drift / (drift + noise)
    step = np.divide(new, new + usual.max(axis=0), out=np.zeros_like(new), where=new > 0)
    lower_class = np.minimum(training.case_mean, training.control_mean)
    return np.asarray(fills + step * (lower_class - fills))
