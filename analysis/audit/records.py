"""What an audit returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """One thing to know about a cohort.

    `kind` is `confounding`, `shared_samples`, `similar_samples`, `banded_marker`, `outlier_sample` or
    `scale_shift`. `subject` is the attribute, feature, sample or cohort concerned. `measure` names `effect`.
    """

    kind: str
    message: str
    subject: str
    measure: str
    effect: float
    p_value: float | None = None


@dataclass(frozen=True)
class SampleMatch:
    """Two samples that are too alike to be independent, by id and by row.

    Unless `is_same_specimen`, they may also be two draws from one donor. `correlation` is that of their
    deviations from their cohorts' averages.
    """

    sample_id: str
    other_sample_id: str
    row: int
    other_row: int
    correlation: float
    is_same_specimen: bool


@dataclass(frozen=True)
class BandedMarker:
    """A feature whose controls lie between `lower` and `upper`, and whose cases lie on both sides.

    `follows` names the batch or other attribute that decides which side a case is on, if one does.
    """

    feature_id: str
    lower: float
    upper: float
    cases_below: int
    cases_inside: int
    cases_above: int
    controls_outside: int
    p_value: float
    fdr: float
    follows: str | None


@dataclass(frozen=True)
class MarkerCorrelation:
    """Pearson's correlation of two banded markers, over cases and controls."""

    feature_id: str
    other_feature_id: str
    correlation: float


@dataclass(frozen=True)
class Audit:
    """The findings, and the details behind them."""

    findings: tuple[Finding, ...]
    matches: tuple[SampleMatch, ...] = ()
    banded_markers: tuple[BandedMarker, ...] = ()
    marker_correlations: tuple[MarkerCorrelation, ...] = ()
