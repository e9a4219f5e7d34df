"""New samples through a locked model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats, Texts
from panelhouse.analysis.cohort import Samples
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.links import Softmax
from panelhouse.analysis.locked.gaps import shifting_gaps
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.locked.notes import (
    CallWithheld,
    CovariateOutside,
    FarOutside,
    GapsShiftScores,
    Imputed,
    LacksCovariate,
    LevelsShifted,
    MayBeLogarithms,
    NotScored,
    Uncalibrated,
)
from panelhouse.analysis.locked.plausibility import (
    fits_as_logarithms,
    implausible,
    plausible_range,
    require_same_logarithm,
    require_same_units,
)
from panelhouse.analysis.metrics.results import of_the_call
from panelhouse.analysis.models.shift import detect_shift
from panelhouse.analysis.notes import Note
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Scale


@dataclass(frozen=True)
class Scored:
    """Per sample, but for `notes`. `score` and `probability` are NaN where there is none.

    `is_gap` and `is_implausible` are samples by markers. `predicted_case` counts only where `has_call`, and so do
    `predicted_group` and `class_probabilities`, which other outcomes have in its place.
    """

    score: Floats
    probability: Floats
    predicted_case: Bools
    is_gap: Bools
    is_implausible: Bools
    sample_notes: list[tuple[Note, ...]]
    notes: tuple[Note, ...] = ()
    is_uncalibrated: bool = False
    predicted_group: Texts | None = None
    class_probabilities: Floats | None = None

    @property
    def has_call(self) -> Bools:
        """Not without a score, and for no sample once levels have shifted."""
        return ~np.isnan(self.score) & (not self.is_uncalibrated)


def score(locked: LockedModel, samples: Samples) -> Scored:
    """`score_each`, unless the samples as a whole are on another scale or in other units.

    Where their levels have shifted, calls and probabilities are withheld.
    """
    pipeline = locked.model.pipeline
    require_readable(locked, samples)
    is_judged = ~_is_other_assay(locked, samples)
    if is_judged.any():
        markers = pipeline.markers(samples)
        corrected = locked.model.on_markers().pipeline.with_gaps(markers)
        require_same_units(samples.name, locked, markers.values[is_judged], corrected[is_judged])

    scored = score_each(locked, samples)
    is_scored = ~np.isnan(scored.score)
    shifted, doubts = find_shift(locked, samples if is_scored.all() else samples.rows(is_scored))
    scored = replace(scored, notes=(*pipeline.notes(samples), *doubts))
    return _after_shift(locked, scored, shifted) if shifted else scored


def find_shift(locked: LockedModel, samples: Samples) -> tuple[tuple[str, ...], tuple[Note, ...]]:
    """The markers whose levels or gaps have moved, if enough to unsettle the threshold, and notes on a likely cause."""
    if not len(samples):
        return (), ()
    if _may_be_logarithms(locked, samples):
        return tuple(locked.feature_ids), (MayBeLogarithms(),)
    corrected = locked.model.pipeline.with_gaps(samples)
    shift = detect_shift(locked.training, corrected)
    if shift.is_detected:
        return _markers(locked, shift.is_shifted), ()
    by_gaps = _markers(locked, shifting_gaps(locked, np.isnan(corrected)))
    if not by_gaps:
        return (), ()
    return by_gaps, (GapsShiftScores(by_gaps, has_threshold=not locked.classifier.formula.link),)


def _after_shift(locked: LockedModel, scored: Scored, shifted: tuple[str, ...]) -> Scored:
    withheld = replace(scored, probability=np.full(len(scored.score), np.nan), is_uncalibrated=True)
    notes = scored.notes
    is_by_gaps = any(isinstance(note, GapsShiftScores) for note in notes)
    if locked.classifier.formula.link:
        marked = [(Uncalibrated(is_by_gaps=is_by_gaps), *own) for own in scored.sample_notes]
        return replace(withheld, sample_notes=marked, notes=notes if is_by_gaps else (*notes, Uncalibrated(shifted)))
    is_scored = ~np.isnan(scored.score)
    if not is_by_gaps:
        with_gaps = _markers(locked, np.any(scored.is_gap[is_scored], axis=0))
        notes += (LevelsShifted(shifted, with_gaps, are_calls_withheld=not locked.calls_when_shifted),)
    if locked.calls_when_shifted:
        return replace(scored, notes=notes)
    sample_notes = [
        (CallWithheld(is_by_gaps), *own) if has_score else own
        for own, has_score in zip(scored.sample_notes, is_scored, strict=True)
    ]
    return replace(withheld, sample_notes=sample_notes, notes=notes)


def require_readable(locked: LockedModel, samples: Samples) -> None:
    """Refuse covariates in another unit and values on another scale, which no offset mends."""
    _require_plausible_covariates(locked, samples)
    _require_same_logarithm(locked, samples)


def score_each(locked: LockedModel, samples: Samples) -> Scored:
    """Score samples that have the columns `locked.reads`, and are on a scale that suits the model.

    A sample gets no score if it has no value for any marker, or if most of its values are implausible.
    """
    model = locked.model
    markers = model.pipeline.markers(samples)
    is_gap, is_far = np.isnan(markers.values), implausible(locked, markers.values)
    is_plausible = 2 * is_far.sum(axis=1) <= (~is_gap).sum(axis=1)
    is_scored = ~is_gap.all(axis=1) & (is_plausible | _is_other_assay(locked, samples))
    scores, link = model.on_markers().predict(markers), locked.classifier.formula.link
    if isinstance(link, Softmax):
        of_class, probability = of_the_call(scores.score, scores.details, link.classes)
        scores = replace(scores, score=of_class, probability=probability)
    sample_notes = [
        tuple(_notes(locked, markers, row, is_far[row])) if is_scored[row] else (NotScored(_markers(locked, far)),)
        for row, far in enumerate(is_far)
    ]
    return Scored(
        np.where(is_scored, scores.score, np.nan),
        np.where(is_scored, np.nan if scores.probability is None else scores.probability, np.nan),
        scores.predicted_case,
        is_gap,
        is_far,
        sample_notes,
        predicted_group=scores.details.get("predicted_group"),
        class_probabilities=scores.details.get("class_probabilities"),
    )


def _is_other_assay(locked: LockedModel, samples: Samples) -> Bools:
    """Whole assays of another kind. Normalising has settled their unit, and their markers have levels of their own."""
    return locked.model.pipeline.is_normalised(samples) & (samples.scale != locked.scale)


def _without_assay(locked: LockedModel, samples: Samples) -> Samples:
    """The samples whose scale cannot be judged by their whole assay."""
    return samples.rows(~locked.model.pipeline.is_normalised(samples) & (locked.scale != Scale.COUNTS))


def _logarithm_undone(locked: LockedModel, samples: Samples) -> Floats:
    with np.errstate(over="ignore"):
        return locked.model.pipeline.with_gaps(samples.with_values(np.exp2(samples.values)))


def _require_same_logarithm(locked: LockedModel, samples: Samples) -> None:
    pipeline, samples = locked.model.pipeline, _without_assay(locked, samples)
    if not len(samples):
        return
    if locked.scale == Scale.NONE:
        otherwise = pipeline.with_gaps(samples.with_values(Rescale(Scale.LOG2).apply(samples)))
    else:
        otherwise = _logarithm_undone(locked, samples)
    require_same_logarithm(samples.name, locked.scale, locked.training, pipeline.with_gaps(samples), otherwise)


def _may_be_logarithms(locked: LockedModel, samples: Samples) -> bool:
    samples = _without_assay(locked, samples)
    if not len(samples):
        return False
    taken = locked.model.pipeline.with_gaps(samples)
    return fits_as_logarithms(locked.training, taken, _logarithm_undone(locked, samples))


def _require_plausible_covariates(locked: LockedModel, samples: Samples) -> None:
    for covariate in locked.covariates:
        if covariate.levels or covariate.name not in samples.covariates:
            continue
        values, (low, high) = samples.covariates[covariate.name], plausible_range(covariate)
        is_far = (values < low) | (values > high)
        if is_far.any():
            raise AnalysisError(
                f"{samples.name} gives {covariate.name} as {values[is_far][0]:g} for {samples.sample_ids[is_far][0]}, "
                f"and training had {covariate.minimum:g} to {covariate.maximum:g}. Give it in the same unit."
            )


def _markers(locked: LockedModel, which: Bools) -> tuple[str, ...]:
    return tuple(locked.markers[index].feature_id for index in np.flatnonzero(which))


def _notes(locked: LockedModel, markers: Samples, row: int, is_far: Bools) -> Iterator[Note]:
    is_gap = np.isnan(markers.values[row])
    if is_gap.any():
        yield Imputed(_markers(locked, is_gap))
    if is_far.any():
        yield FarOutside(_markers(locked, is_far))
    for covariate in locked.covariates:
        if covariate.name not in markers.covariates:
            yield LacksCovariate(covariate.name)
            continue
        value = markers.covariates[covariate.name][row]
        if covariate.levels:
            if value not in covariate.levels:
                yield LacksCovariate(covariate.name, str(value) or None)
        elif np.isnan(value):
            yield LacksCovariate(covariate.name)
        elif not covariate.minimum <= value <= covariate.maximum:
            yield CovariateOutside(covariate.name, float(value))
