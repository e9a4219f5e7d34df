"""Whether gaps, once filled, move the scores of new samples."""

from dataclasses import dataclass

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.links import Softmax
from panelhouse.analysis.locked.counts import training_gaps
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.models.shift import Distribution, detect_shift
from panelhouse.analysis.steps.impute import Impute


@dataclass(frozen=True)
class UsualGaps:
    """`pulls` are what a gap in each marker adds to the markers' weighted sum.

    `shares` of gaps are those of the two training groups that they pulled furthest down and up. `added` is what they
    added to the sum, as if it were one marker with the spread of the whole sum.
    """

    pulls: Floats
    shares: Floats
    added: Distribution


def usual_gaps(locked: LockedModel) -> UsualGaps:
    """What the filled gaps of training added to the markers' weighted sum."""
    training, impute = locked.training, locked.steps[-1]
    assert isinstance(impute, Impute)
    weights = training.weights()
    pulls = weights * (impute.fills - training.mean_at(training.case_share))
    gaps = training_gaps(locked)
    shares = gaps.shares
    if isinstance(locked.classifier.formula.link, Softmax):
        # Each marker has extreme classes of its own, so the groups are those that would pull furthest down and up.
        shares = np.where(pulls > 0, shares, shares[::-1])
    extremes = np.argsort(shares @ pulls, kind="stable")[[0, -1]]
    shares, sizes = shares[extremes], gaps.sizes[extremes]
    sums = shares @ pulls
    variance = np.sum((weights * training.sd) ** 2) + np.mean(shares * (1 - shares) @ pulls**2)
    added = Distribution(
        case_mean=sums[:1],
        control_mean=sums[1:],
        sd=np.sqrt([variance]),
        minimum=np.array([-np.inf]),
        maximum=np.array([np.inf]),
        n_cases=sizes[:1],
        n_controls=sizes[1:],
    )
    return UsualGaps(pulls, shares, added)


def shifting_gaps(locked: LockedModel, is_gap: Bools) -> Bools:
    """The markers whose gaps shift the scores; none unless all gaps together do. `is_gap` is samples by markers.

    A lab that loses more low values can keep the mean of the rest. So this tests only what the gaps add to the
    markers' weighted sum, against what they added in either training class. No share of cases explains more.
    """
    nothing = np.zeros(len(locked.markers), dtype=bool)
    # Calibrating has allowed for the gaps of its lab, and has replaced the counts of training.
    if locked.calibration or not is_gap.any():
        return nothing
    usual = usual_gaps(locked)
    shift = detect_shift(usual.added, (is_gap @ usual.pulls)[:, None])
    if not shift.is_detected:
        return nothing
    excess = is_gap.mean(axis=0) - usual.shares
    is_beyond_group = excess * usual.pulls * shift.size[0] > 0
    is_beyond_both = is_beyond_group.all(axis=0)
    # The sum can lie beyond both groups though no marker does, if each has its gaps in another group.
    return np.asarray(is_beyond_both if is_beyond_both.any() else is_beyond_group.any(axis=0))
