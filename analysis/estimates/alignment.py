"""Offsets that bring a new cohort's markers back to their training levels."""

import numpy as np

from panelhouse.analysis.cohort import Bools, Floats
from panelhouse.analysis.pipeline.shift import Distribution, moments


def reference_offsets(training: Distribution, corrected: Floats, is_case: Bools) -> Floats:
    """How far labelled reference samples lie from the training mean of their class. Controls alone suffice."""
    return moments(corrected - np.where(is_case[:, None], training.case_mean, training.control_mean))[1]


def estimate_case_share(training: Distribution, corrected: Floats) -> float:
    return float(training.case_share.mean())
