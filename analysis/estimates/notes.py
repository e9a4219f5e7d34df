"""What estimates have to say."""

from dataclasses import dataclass, field
from typing import Self

from panelhouse.analysis.metrics.results import AddedValue, Ranged
from panelhouse.analysis.notes import Note
from panelhouse.analysis.vocabulary import Measure, Metric


@dataclass(frozen=True)
class Confounded(Note):
    """The `covariates` alone reach this `value` of the outcome's main metric."""

    cohort: str
    covariates: tuple[str, ...]
    metric: Metric
    value: float


@dataclass(frozen=True)
class TechnicallyConfounded(Confounded):
    """The label follows a fact that is no covariate, such as a plate. `value` is of the audit's `measure`."""

    measure: Measure


@dataclass(frozen=True)
class Gain(Note):
    """What the panel adds to `covariates`, which reach `alone` by themselves."""

    covariates: tuple[str, ...]
    metric: Metric
    alone: float
    gain: Ranged
    p_value: float

    @classmethod
    def of(cls, added: AddedValue | None) -> Self | None:
        if added is None:
            return None
        metric = added.metric
        gain = added.gain, added.ci_low, added.ci_high
        return cls(added.covariates, metric, added.covariates_only.metrics[metric], gain, added.p_value)

    @property
    def is_shown(self) -> bool:
        return self.gain[1] > 0


@dataclass(frozen=True)
class PriceOfSize(Note):
    """The nested `values` of panels of these `sizes`, and of all features together."""

    metric: Metric
    sizes: tuple[int, ...]
    values: tuple[float, ...]
    n_features: int
    of_all: float


@dataclass(frozen=True)
class NestedResult(Note):
    """`uncorrected` is given if it is much higher. `others` are the further metrics of an outcome without cases."""

    metric: Metric
    result: Ranged
    beats_chance: bool
    balanced_accuracy: float
    gain: Gain | None
    uncorrected: float | None
    confounded: Confounded | None
    others: dict[str, float] = field(default_factory=dict)
    horizon: float | None = None


@dataclass(frozen=True)
class ChoiceStability(Note):
    index: float


@dataclass(frozen=True)
class FoldsWithoutPanel(Note):
    n_empty: int
    n_folds: int


@dataclass(frozen=True)
class FeaturesSetAside(Note):
    n_features: int


@dataclass(frozen=True)
class TransferResult(Note):
    """`shifted` names the markers that moved: none if they did so as a whole, and None without a shift."""

    train_cohort: str
    left_out: str | None
    auc: Ranged
    accuracy: float
    balanced_accuracy: float
    gain: Gain | None
    shifted: tuple[str, ...] | None
    aligned_accuracy: Ranged | None
    is_optimistic: bool
    with_gaps: tuple[str, ...] = ()


@dataclass(frozen=True)
class CorrectedApart(Note):
    pass


@dataclass(frozen=True)
class LevelsFromReferences(Note):
    n_samples: int


@dataclass(frozen=True)
class LevelsWithoutLabels(Note):
    case_share: float
    is_estimated: bool = True


@dataclass(frozen=True)
class Aside(Note):
    """A note on an estimate or on scores, as a sentence of its own."""

    note: Note
    is_labelled: bool = True


@dataclass(frozen=True)
class Skipped(Note):
    """A stratum, or else a protocol, that has too few samples. `reason` is the refusal."""

    stratum: str | None
    reason: str


@dataclass(frozen=True)
class PermutationResult(Note):
    p_value: float
    n_shuffles: int
    is_confounded: bool


@dataclass(frozen=True)
class PoolRank(Note):
    rank: int
    n_pools: int
