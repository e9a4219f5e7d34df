"""The sentences of the audit."""

from panelhouse.analysis.findings import (
    BandedMarker,
    Confounding,
    LevelCounts,
    MatchingSamples,
    Medians,
    NothingInCommon,
    OutlierSample,
    ScaleShift,
    SharedSamples,
    SimilarSamples,
)
from panelhouse.analysis.vocabulary import Measure
from panelhouse.telling.openings import MORAL
from panelhouse.wording.sentences import word

_MOST_PAIRS_NAMED = 3


@word.register
def _confounding(note: Confounding) -> str:
    return (
        f"In {note.cohort}, the label follows {note.subject} ({note.measure} {note.effect:.2f}, "
        f"p = {note.p_value:.2g}): {_contrast(note.contrast, note.as_cases)}. "
        f"{MORAL} {note.subject} can pass for a marker of the disease."
    )


def _contrast(contrast: Medians | LevelCounts, as_cases: str | None) -> str:
    cases, controls = (f"of the group '{as_cases}'", "of the rest") if as_cases else ("cases", "controls")
    if isinstance(contrast, Medians):
        cases, controls = cases.removeprefix("of "), controls.removeprefix("of ")
        return (
            f"the median is {_median(contrast.of_cases)} in {cases} and {_median(contrast.of_controls)} in {controls}"
        )
    return (
        f"{contrast.cases_with} of {contrast.n_cases} {cases} and "
        f"{contrast.controls_with} of {contrast.n_controls} {controls} have the value {contrast.level}"
    )


def _median(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.4g}"


@word.register
def _shared_samples(note: SharedSamples) -> str:
    return _matching_samples(note, "are one specimen, judging by their values")


@word.register
def _similar_samples(note: SimilarSamples) -> str:
    return _matching_samples(note, "are alike enough to come from one donor")


def _matching_samples(note: MatchingSamples, claim: str) -> str:
    count = "Two" if len(note.pairs) == 1 else f"{len(note.pairs):,} pairs of"
    where = f"in {note.cohort}" if note.other_cohort is None else f"across {note.cohort} and {note.other_cohort}"
    named = ", ".join(f"{sample} and {other}" for sample, other in note.pairs[:_MOST_PAIRS_NAMED])
    if len(note.pairs) > _MOST_PAIRS_NAMED:
        named += f"; {len(note.pairs) - _MOST_PAIRS_NAMED:,} more"
    sentences = [
        f"{count} samples {where} {claim} ({named}).",
        "Testing on one after training on the other overstates accuracy.",
    ]
    if note.n_conflicts:
        sentences.append(f"In {note.n_conflicts:,} of them one is a case and the other a control.")
    return " ".join(sentences)


@word.register
def _banded_marker(note: BandedMarker) -> str:
    band = note.band
    controls = f"all but {band.controls_outside} of the" if band.controls_outside else "all"
    sentences = [
        f"{band.feature_id} is banded: {controls} controls lie between {band.lower:.4g} and {band.upper:.4g}, "
        f"and of {band.n_cases} cases {band.cases_below} lie below and {band.cases_above} above "
        f"(p = {band.p_value:.2g}, FDR {band.fdr:.2g})."
    ]
    if band.follows:
        sentences.append(f"The side that a case is on follows {band.follows}, so the band may be an artefact.")
    elif note.n_partners:
        sentences.append(
            f"It correlates with {note.n_partners} of the other banded markers at {note.partner_correlation} or more: "
            "the cases form two groups, which may be subtypes or unrecorded batches."
        )
    if note.rank == 1 and note.n_banded > note.n_reported:
        sentences.append(f"{note.n_banded:,} markers are banded; the first {note.n_reported} are named.")
    return " ".join(sentences)


@word.register
def _outlier_sample(note: OutlierSample) -> str:
    peer = "case" if note.among_cases else "control"
    if note.as_cases:
        peer = "sample"
    if note.measure is Measure.SHARE_MISSING:
        fact = f"has a gap or a zero in {note.effect:.0%} of the usual features, a typical {peer} in {note.typical:.0%}"
    else:
        fact = f"lies {note.effect:.1f} times as far from the other {peer}s as a typical one does"
    return f"Sample {note.subject} {fact}. Check its quality; it has not been removed."


@word.register
def _scale_shift(note: ScaleShift) -> str:
    return (
        f"{note.n_shifted:,} of {note.n_features:,} features sit at other levels in {note.subject} than in "
        f"{note.cohort}, by a median of {note.median_size:.1f} standard deviations. "
        "Cuts and predicted levels from one will not hold in the other; the order of the scores may."
    )


@word.register
def _nothing_in_common(note: NothingInCommon) -> str:
    return f"{note.cohort} and {note.other_cohort} have no feature or gene in common to compare."
