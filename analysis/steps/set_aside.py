"""Which features are candidates. It decides what a search sees, and so leaves no parameter in a model."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Texts
from panelhouse.analysis.cohort import Samples
from panelhouse.analysis.vocabulary import SetAside

MAX_MISSING = 0.2

REASONS = {SetAside.SPARSE: f"missing in over {MAX_MISSING:.0%} of samples", SetAside.CONSTANT: "constant"}
SENTENCE = f"Features that were constant or {REASONS[SetAside.SPARSE]} were set aside."


def set_aside_reasons(train: Samples) -> Texts:
    """A `SetAside` for each feature that cannot be a candidate; empty where it can."""
    values = train.values
    is_constant = np.fmin.reduce(values, axis=0) == np.fmax.reduce(values, axis=0)
    is_sparse = np.isnan(values).sum(axis=0) > MAX_MISSING * len(values) + 1e-9
    return np.select([is_sparse, is_constant], [SetAside.SPARSE.value, SetAside.CONSTANT.value], "")


def is_usable(train: Samples) -> Bools:
    """Which features are not set aside."""
    return np.asarray(set_aside_reasons(train) == "")
