"""Whether gaps, once filled, move the scores of new samples."""

import numpy as np

from panelhouse.analysis.arrays import Bools
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.models.shift import Distribution, detect_shift
from panelhouse.analysis.steps.impute import Impute


def shifting_gaps(locked: LockedModel, is_gap: Bools) -> Bools:
    """The markers whose gaps shift the scores; none unless all gaps together do. `is_gap` is samples by markers.

    A lab that loses more low values can keep the mean of the rest. So this tests only what the gaps add to the
    markers' weighted sum, against what they added in either training class. No share of cases explains more.
    """
    training, origin, impute = locked.training, locked.origin, locked.steps[-1]
    assert isinstance(impute, Impute)
    nothing = np.zeros(len(locked.markers), dtype=bool)
    # A calibrated model no longer has the numbers of measured values in training.
    if locked.classifier.formula.link or locked.calibration or not is_gap.any():
        return nothing
    weights = training.weights()
    pulls = weights * (impute.fills - training.mean_at(training.case_share))
    in_cases = 1 - training.n_cases / max(origin.n_cases, 1)
    in_controls = 1 - training.n_controls / max(origin.n_controls, 1)
    usual = Distribution(
        case_mean=np.array([in_cases @ pulls]),
        control_mean=np.array([in_controls @ pulls]),
        sd=np.array([np.linalg.norm(weights * training.sd)]),
        minimum=np.array([-np.inf]),
        maximum=np.array([np.inf]),
        n_cases=np.array([origin.n_cases]),
        n_controls=np.array([origin.n_controls]),
    )
    shift = detect_shift(usual, (is_gap @ pulls)[:, None])
    if not shift.is_detected:
        return nothing
    excess = is_gap.mean(axis=0) - np.clip(is_gap.mean(axis=0), *np.sort([in_cases, in_controls], axis=0))
    return np.asarray(excess * pulls * shift.size[0] > 0)
