"""Whether markers sit at other levels in a new cohort than in training, whatever its share of cases."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from panelhouse.analysis.arrays import Bools, Floats, Ints, moments
from panelhouse.analysis.cohort import Cohort, require_matched
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.steps.pipeline import fit_steps, steps_for, through

MIN_SIZE = 0.75
FALSE_ALARMS = 0.01
MIN_SHARE = 0.1

_VALUES_PER_BLOCK = 1_000_000
_LEAST_WIDTH = round(1 / MIN_SHARE)
"""From this many markers on, their number does not change the test of each."""


@dataclass(frozen=True)
class Distribution:
    """Each marker in the training samples. `sd` is pooled within the two classes."""

    case_mean: Floats
    control_mean: Floats
    sd: Floats
    minimum: Floats
    maximum: Floats
    n_cases: Ints
    n_controls: Ints

    def mean_at(self, case_share: Floats | float) -> Floats:
        """The mean of a cohort like the training one, but with this share of cases."""
        return self.control_mean + case_share * (self.case_mean - self.control_mean)

    def weights(self) -> Floats:
        """A diagonal discriminant. Variances are drawn towards their median, lest a quiet marker dominate."""
        variance = 0.8 * self.sd**2 + 0.2 * np.median(self.sd) ** 2
        return (self.case_mean - self.control_mean) / np.where(variance > 0, variance, np.inf)

    @property
    def case_share(self) -> Floats:
        """The share of cases among the training samples in which each marker was measured."""
        return self.n_cases / np.maximum(self.n_cases + self.n_controls, 1)


@dataclass(frozen=True)
class Shift:
    """Per marker, the signed distance of its mean from the expected range, in standard deviations.

    `is_joint` says that a panel's markers have moved as a whole towards the cases or the controls.
    """

    size: Floats
    p_value: Floats
    is_shifted: Bools
    is_joint: bool = False

    @property
    def share(self) -> float:
        """The share of markers that have shifted."""
        return float(self.is_shifted.mean())

    @property
    def is_detected(self) -> bool:
        """One marker of a panel of up to ten; a tenth of a whole assay."""
        return self.is_joint or self.share >= MIN_SHARE


def learn_distribution(corrected: Floats, is_case: Bools) -> Distribution:
    """Summarise training values. A class without any value of a marker takes the other's mean."""
    n_cases, case_mean, case_squares = moments(corrected[is_case])
    n_controls, control_mean, control_squares = moments(corrected[~is_case])
    return Distribution(
        case_mean=np.where(n_cases > 0, case_mean, control_mean),
        control_mean=np.where(n_controls > 0, control_mean, case_mean),
        sd=np.sqrt((case_squares + control_squares) / np.maximum(n_cases + n_controls - 2, 1)),
        minimum=np.fmin.reduce(corrected, axis=0),
        maximum=np.fmax.reduce(corrected, axis=0),
        n_cases=n_cases,
        n_controls=n_controls,
    )


def distribution_by_outcome(corrected: Floats, train: Cohort) -> Distribution:
    """For any outcome. Its first group stands for the cases or, of several, each marker's highest and lowest do."""
    each = [learn_distribution(corrected, part.is_case) for part in train.against_the_rest().values()]
    if len(each) == 1:
        return each[0]
    means, counts = np.array([own.case_mean for own in each]), np.array([own.n_cases for own in each])
    highest, lowest = ((rows, np.arange(means.shape[1])) for rows in (means.argmax(axis=0), means.argmin(axis=0)))
    return replace(
        each[0],
        case_mean=means[highest],
        control_mean=means[lowest],
        sd=np.min([own.sd for own in each], axis=0),
        n_cases=counts[highest],
        n_controls=counts[lowest],
    )


def detect_shift(training: Distribution, corrected: Floats, *, case_share: float | None = None) -> Shift:
    """Welch's test of each marker's mean against the nearest mean that would need no shift to explain it.

    Without labels that is anything from all controls to all cases. With a known `case_share` it runs from
    the mean at that share (the marker works as in training) to the training mean (it does not work at all).
    """
    count, mean, squares = moments(corrected)
    shares = (0.0, 1.0) if case_share is None else (case_share, training.case_share)
    first, second = (training.mean_at(share) for share in shares)
    excess = mean - np.clip(mean, np.minimum(first, second), np.maximum(first, second))
    n_train = np.maximum(training.n_cases + training.n_controls, 3)
    with np.errstate(divide="ignore", invalid="ignore"):
        nearest = np.where(np.abs(mean - first) <= np.abs(mean - second), shares[0], shares[1])
        weights = nearest**2 / training.n_cases + (1 - nearest) ** 2 / training.n_controls
        old = training.sd**2 * weights
        # A handful of new samples says little about their spread, so it is pooled with the training one.
        variance = (squares + 2 * training.sd**2) / (count + 1)
        new = variance / count
        freedom = (old + new) ** 2 / (old**2 / (n_train - 2) + new**2 / (count + 1))
        p_value = np.nan_to_num(2 * stdtr(freedom, -np.abs(excess) / np.sqrt(old + new)), nan=1.0)
        size = np.where(count > 0, excess / np.where(training.sd > 0, training.sd, np.sqrt(variance)), 0.0)
    size = np.nan_to_num(size, posinf=0.0, neginf=0.0)
    is_significant = p_value <= FALSE_ALARMS / min(len(size), 1 / MIN_SHARE)
    return Shift(size, p_value, (np.abs(size) >= MIN_SIZE) & is_significant)


def panel_shift(train: Floats, is_case: Bools, test: Floats, *, case_share: float) -> Shift:
    """`detect_shift` for each corrected marker, and for their weighted sum, in which small shifts add up."""
    training = learn_distribution(train, is_case)
    old, new = (
        (np.nan_to_num(values - training.mean_at(training.case_share)) @ training.weights())[:, None]
        for values in (train, test)
    )
    joint = detect_shift(learn_distribution(old, is_case), new, case_share=case_share)
    return replace(detect_shift(training, test, case_share=case_share), is_joint=joint.is_detected)


def cohort_shift(train: Cohort, test: Cohort, *, recipe: Recipe = CORRECTED) -> Shift:
    """`detect_shift` for every matched column of two labelled cohorts, after the steps learned from `train`."""
    require_matched(train, test)
    case_share = float(test.is_case.mean()) if train.has_two_classes and test.has_two_classes else None
    of_assay, (*of_markers, _impute) = steps_for(train, recipe)
    assay_steps, train = fit_steps(of_assay, train, recipe)
    test, shifts = through(assay_steps, test), []
    n_blocks = min(train.values.size // _VALUES_PER_BLOCK, len(train.feature_ids) // _LEAST_WIDTH) or 1
    for block in np.array_split(np.arange(len(train.feature_ids)), n_blocks):
        steps, corrected = fit_steps(of_markers, train.columns(block), recipe)
        training = distribution_by_outcome(corrected.values, train.columns([]))
        shifts.append(detect_shift(training, through(steps, test.columns(block)).values, case_share=case_share))
    sizes, p_values, are_shifted = zip(*((each.size, each.p_value, each.is_shifted) for each in shifts), strict=True)
    return Shift(np.concatenate(sizes), np.concatenate(p_values), np.concatenate(are_shifted))
