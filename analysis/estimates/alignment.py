"""Offsets that bring a new cohort's markers back to their training levels.

Centring a cohort assumes that it has the training share of cases, and moves the threshold where it has not.
So the share is estimated first, from something that no shift can change: the shape of the cohort.
"""

import numpy as np
from scipy.special import logsumexp, softmax

from panelhouse.analysis.arrays import Floats, moments
from panelhouse.analysis.cohort import Samples
from panelhouse.analysis.models.model import Model
from panelhouse.analysis.models.shift import Distribution

GUIDE_FEATURES = 100
_SHARES = np.linspace(0.05, 0.95, 19)[:, None]
_SLIDES = sorted(np.arange(-20, 21) / 20, key=abs)
_EXPLAINED = np.linspace(0.02, 0.96, 24)[:, None, None]


def level_offsets(model: Model, training: Distribution, samples: Samples, case_share: float) -> Floats:
    """Offsets that put unlabelled samples where a training cohort with this share of cases would be.

    A model's threshold also carries the training share, so the samples are then slid along the line from
    controls to cases, as little as it takes for the model to call that share of them cases.
    """
    model, samples = model.on_markers(), model.pipeline.markers(samples)
    mean = moments(model.pipeline.with_gaps(samples))[1]
    wanted = round(case_share * len(samples))
    best, least = mean, np.inf
    for slide in _SLIDES:
        offsets = mean - training.mean_at(case_share + slide)
        called = model.shifted(offsets).predict(samples).predicted_case.sum()
        if abs(called - wanted) < least:
            best, least = offsets, abs(called - wanted)
        if not least:
            break
    return best


def estimate_case_share(training: Distribution, corrected: Floats) -> float:
    """The posterior mean share of cases among unlabelled samples.

    Samples are scored along the features that differed most in training. The scores are a mixture of two
    normals of one width; a cohort without two visible groups gets a share near one half.
    """
    weights = training.weights()
    guides = np.argsort(-weights * (training.case_mean - training.control_mean), kind="stable")[:GUIDE_FEATURES]
    values = corrected[:, guides]
    scores = np.nan_to_num(values - moments(values)[1]) @ weights[guides]
    if not scores.std() > 0:
        return 0.5
    scores /= scores.std()
    # With mean 0 and variance 1, a mixture is fixed by its share and by the variance between its two groups.
    share, within = _SHARES, 1 - _EXPLAINED
    gap = np.sqrt(_EXPLAINED / (share * (1 - share)))
    as_case = np.log(share) - (scores - (1 - share) * gap) ** 2 / (2 * within)
    as_control = np.log(1 - share) - (scores + share * gap) ** 2 / (2 * within)
    likelihood = logsumexp((np.logaddexp(as_case, as_control) - np.log(within) / 2).sum(axis=2), axis=0)
    shares = share.ravel()
    return float(softmax(likelihood + np.log(shares * (1 - shares))) @ shares)
