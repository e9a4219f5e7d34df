"""Telling values on another scale, or in other units, from samples that are merely unusual."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, column_medians
from panelhouse.analysis.errors import AnalysisError, RefusalError
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.locked.records import Covariate
from panelhouse.analysis.models.shift import Distribution
from panelhouse.analysis.steps.scale import WHOLE_ASSAY
from panelhouse.analysis.vocabulary import Remedy, Scale

# Laboratories differ by a factor of two or three. Units differ by ten or more.
FOLD = 8.0
LOG_FOLD = float(np.log2(FOLD))
FEW = 3
SEVERAL = 16
WHOLE_LIBRARY = 5000
LARGEST_LOGARITHM = 40
BRIGHT = 1000


def plausible_limits(values: Floats, scale: Scale) -> tuple[Floats, Floats]:
    """Each column's training range, widened by a factor of `FOLD`, or by more where the range is wide."""
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    if scale != Scale.NONE:
        margin = np.maximum(LOG_FOLD, (high - low) / 2)
        return low - margin, high + margin
    # These may be logarithms, where the factor is a distance, or small concentrations, where it is not.
    margin = np.maximum(np.minimum(LOG_FOLD, (FOLD - 1) * np.maximum(-low, high)), high - low)
    is_positive = (low > 0).all()
    return np.maximum(low - margin, low / FOLD if is_positive else -np.inf), high + margin


def plausible_range(covariate: Covariate) -> tuple[float, float]:
    """Beyond it, a numeric covariate must be in another unit."""
    low, high = covariate.minimum, covariate.maximum
    room = 3 * max(high - low, abs(low), abs(high)) if low < high else np.inf
    return low - room, high + room


def implausible(model: LockedModel, values: Floats) -> Bools:
    """Which values, on the model's scale, lie beyond their limits. Zero is a value below detection."""
    lowest, highest = model.limits
    is_outside = (values < lowest) | (values > highest)
    return is_outside & np.isfinite(values) & (values != 0 if model.scale == Scale.NONE else True)


def require_same_logarithm(name: str, scale: Scale, training: Distribution, taken: Floats, otherwise: Floats) -> None:
    """Refuse corrected values that misfit as `taken`, and fit with the logarithm left out or put in."""
    misfit, other = (_squared_distances(training, values) for values in (taken, otherwise))
    is_known = np.isfinite(misfit) & np.isfinite(other)
    misfit, other = misfit[is_known], other[is_known]
    if misfit.size and np.median(misfit) > max(4, 4 * np.median(other)) and (misfit - other).sum() > 12:
        raise _wrong_logarithm(name, scale)


def fits_as_logarithms(training: Distribution, taken: Floats, undone: Floats) -> bool:
    """Whether nearly all corrected values lie below both classes as `taken`, and fit once a logarithm is `undone`.

    It is all that shows of dim markers, which are much like their own logarithms.
    """
    is_known, lower = np.isfinite(taken), np.minimum(training.case_mean, training.control_mean)
    if is_known.sum() < SEVERAL:
        return False
    is_inside = (undone >= training.minimum) & (undone <= training.maximum)
    return bool((taken < lower)[is_known].mean() >= 0.9 and is_inside[is_known].mean() >= 0.75)


def require_same_assay(name: str, model: LockedModel, measured: Floats) -> None:
    """Judge a file by all its features, which come in rows. A dim marker is much like its own logarithm."""
    n_features, largest = len(measured), np.fmax.reduce(measured, axis=None, initial=-np.inf)
    if model.scale == Scale.COUNTS:
        if n_features < min(model.origin.n_features / 2, WHOLE_LIBRARY):
            raise AnalysisError(
                f"The model divides read counts by each sample's total, and {name} has only {n_features:,} "
                f"features where training had {model.origin.n_features:,}. Give the counts of all genes."
            )
        if (measured < 0).any() or largest < LARGEST_LOGARITHM:
            raise AnalysisError(f"The values of {name} are not read counts, which the model expects. Give raw counts.")
    elif min(n_features, model.origin.n_features) >= WHOLE_ASSAY:
        if model.scale == Scale.NONE:
            is_other_scale = model.origin.largest < LARGEST_LOGARITHM and largest > BRIGHT
        else:
            is_other_scale = largest < LARGEST_LOGARITHM and model.origin.largest > np.log2(BRIGHT)
        if is_other_scale:
            raise _wrong_logarithm(name, model.scale)


def _wrong_logarithm(name: str, scale: Scale) -> RefusalError:
    if scale == Scale.NONE:
        cause = f"The values of {name} are on a linear scale, but the model was trained on logarithms."
        return RefusalError(cause, Remedy.TAKE_LOGARITHM)
    cause = f"The values of {name} look like logarithms, but the model expects them on a linear scale."
    return RefusalError(cause, Remedy.TAKE_NO_LOGARITHM)


def require_same_units(name: str, model: LockedModel, values: Floats, corrected: Floats) -> None:
    """Refuse a marker whose median is implausible, and a panel that has moved as one by a factor of `FOLD`."""
    counts, medians = np.isfinite(values).sum(axis=0), column_medians(values)
    is_far = implausible(model, medians) & (counts > 0)
    if is_far.mean() <= 0.5:
        # One marker of one or two samples can be extreme by nature, so it gets twice the room.
        lowest, highest = model.limits
        above, below, room = medians - highest, lowest - medians, highest - lowest
        is_far &= (counts >= FEW) | (np.maximum(above, below) > np.minimum(LOG_FOLD, room / 2))
    if model.scale != Scale.NONE and counts.sum() >= FEW:
        middle, training = column_medians(corrected), model.training
        means = np.array([training.case_mean, training.control_mean])
        for has_moved in (
            middle > np.maximum(means.max(axis=0) + LOG_FOLD, training.maximum),
            middle < np.minimum(means.min(axis=0) - LOG_FOLD, training.minimum),
        ):
            if (has_moved & (counts > 0)).mean() > 0.5:
                is_far |= has_moved & (counts > 0)
    if is_far.any():
        raise _wrong_units(name, model, is_far, medians, column_medians(corrected))


def _wrong_units(name: str, model: LockedModel, is_far: Bools, medians: Floats, corrected: Floats) -> AnalysisError:
    """It sets the first such marker's median beside what training would give samples with the same covariates."""
    first, training = int(is_far.argmax()), model.training
    found = medians[first]
    usual = found - corrected[first] + training.mean_at(training.case_share)[first]
    if model.scale != Scale.NONE:
        found, usual = np.exp2(found), np.exp2(usual)
    unit = " per million reads" if model.scale == Scale.COUNTS else ""
    markers = np.array(model.feature_ids)[is_far].tolist()
    return AnalysisError(
        f"{name} is not on the model's scale in {', '.join(markers[:12])}: {markers[0]} is about {found:.3g}{unit} "
        f"here and about {usual:.3g} in training. Give the values in the units of the training data."
    )


def _squared_distances(training: Distribution, corrected: Floats) -> Floats:
    """From the nearer class's mean, in standard deviations."""
    nearest = np.minimum(np.abs(corrected - training.case_mean), np.abs(corrected - training.control_mean))
    return np.minimum(nearest / np.where(training.sd > 0, training.sd, np.nan), 1e100) ** 2
