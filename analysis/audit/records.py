"""What an audit returns."""

from dataclasses import dataclass

from panelhouse.analysis.findings import Band, Finding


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
    banded_markers: tuple[Band, ...] = ()
    marker_correlations: tuple[MarkerCorrelation, ...] = ()
