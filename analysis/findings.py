"""What an audit can find, as notes. They stand apart from `audit`, so that wording them imports no statistics."""

from dataclasses import dataclass

from panelhouse.analysis.notes import Note
from panelhouse.analysis.vocabulary import FindingKind, Measure


@dataclass(frozen=True, kw_only=True)
class Finding(Note):
    """One thing to know about a cohort. Each subclass is named for its kind.

    `subject` is the attribute, feature, sample or cohort concerned, and `measure` says what `effect` is. Where the
    outcome has no cases, `as_cases` names the group that stood for them.
    """

    subject: str
    measure: Measure
    effect: float
    p_value: float | None = None
    as_cases: str | None = None

    @property
    def kind(self) -> FindingKind:
        return FindingKind(super().kind)


@dataclass(frozen=True)
class Medians:
    """Where each class lies on a number, or on a date as it was written."""

    of_cases: float | str
    of_controls: float | str


@dataclass(frozen=True)
class LevelCounts:
    """The category whose share differs most between the classes, and how many of each class have it."""

    level: str
    cases_with: int
    n_cases: int
    controls_with: int
    n_controls: int


@dataclass(frozen=True, kw_only=True)
class Confounding(Finding):
    """The label follows the attribute `subject`."""

    cohort: str
    contrast: Medians | LevelCounts


@dataclass(frozen=True, kw_only=True)
class MatchingSamples(Finding):
    """Pairs of ids, the first from `cohort` and the second from `other_cohort`, which is None within one cohort.

    In `n_conflicts` of the pairs the labels differ.
    """

    cohort: str
    other_cohort: str | None
    pairs: tuple[tuple[str, str], ...]
    n_conflicts: int


@dataclass(frozen=True, kw_only=True)
class SharedSamples(MatchingSamples):
    """Each pair is one specimen."""


@dataclass(frozen=True, kw_only=True)
class SimilarSamples(MatchingSamples):
    """Each pair may be two draws from one donor."""


@dataclass(frozen=True)
class Band:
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

    @property
    def n_cases(self) -> int:
        return self.cases_below + self.cases_inside + self.cases_above


@dataclass(frozen=True, kw_only=True)
class BandedMarker(Finding):
    """The band at `rank`, from 1, among the cohort's `n_banded`. Only the first `n_reported` become findings.

    `n_partners` of the others correlate with it at `partner_correlation` or more.
    """

    band: Band
    rank: int
    n_banded: int
    n_reported: int
    n_partners: int
    partner_correlation: float


@dataclass(frozen=True, kw_only=True)
class OutlierSample(Finding):
    """The sample `subject` is far from its class or largely missing. `typical` is the effect of the median sample."""

    among_cases: bool
    typical: float


@dataclass(frozen=True, kw_only=True)
class ScaleShift(Finding):
    """Features sit at other levels in the cohort `subject` than in `cohort`, by `median_size` standard deviations."""

    cohort: str
    n_shifted: int
    n_features: int
    median_size: float


@dataclass(frozen=True)
class NothingInCommon(Note):
    """Two cohorts could not be compared, as they share no feature or gene."""

    cohort: str
    other_cohort: str
