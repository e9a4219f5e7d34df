"""What commands have to say of their inputs and results."""

from dataclasses import dataclass

from panelhouse.analysis.notes import Note
from panelhouse.analysis.vocabulary import Scale


@dataclass(frozen=True)
class PanelOnCohort(Note):
    panel: str
    cohort: str


@dataclass(frozen=True)
class PoolNotCorrected(Note):
    cohort: str
    covariates: tuple[str, ...]


@dataclass(frozen=True)
class ScalesDiffer(Note):
    cohort: str
    scale: Scale
    other: str
    other_scale: Scale


@dataclass(frozen=True)
class SharedWithTraining(Note):
    cohort: str
    n_samples: int
    are_kept: bool


@dataclass(frozen=True)
class CovariateUndeclared(Note):
    cohort: str
    key: str


@dataclass(frozen=True)
class MatchedByGene(Note):
    feature: str
    stand_ins: tuple[str, ...]


@dataclass(frozen=True)
class ReadFrom(Note):
    feature: str
    stand_ins: tuple[str, ...]


@dataclass(frozen=True)
class Unreadable(Note):
    sample_id: str
    problem: str


@dataclass(frozen=True)
class BrightestStandsIn(Note):
    gene: str
    n_features: int
    feature: str


@dataclass(frozen=True)
class WithoutGenes(Note):
    features: tuple[str, ...]


@dataclass(frozen=True)
class CliquesTie(Note):
    n_cliques: int
    size: int


@dataclass(frozen=True)
class Audited(Note):
    cohorts: tuple[str, ...]


@dataclass(frozen=True)
class AmongSignatures(Note):
    panel: str
    cohort: str
    n_samples: int
    errors: float
    n_signatures: int
    size: int
    mean_errors: float
    fewest_errors: float
    most_errors: float
    rank: int
    is_optimistic: bool


@dataclass(frozen=True)
class Compared(Note):
    cohort: str
    panels: tuple[str, str]
    aucs: tuple[float, float]
    difference: tuple[float, float, float]
    p_value: float
    is_optimistic: bool


@dataclass(frozen=True)
class CountedOnce(Note):
    cohort: str
    n_samples: int
    others: tuple[str, ...]
    is_kept: bool


@dataclass(frozen=True)
class ClassifiersDiffer(Note):
    panels: tuple[str, str]
    classifiers: tuple[str, str]


@dataclass(frozen=True)
class OneOfSeveral(Note):
    """The panel's `place` among those tried on a cohort. `best` has the AUC `apparent`; `corrected` allows for that."""

    cohort: str
    place: int
    n_panels: int
    best: str | None = None
    apparent: float | None = None
    corrected: tuple[float, float, float] | None = None
